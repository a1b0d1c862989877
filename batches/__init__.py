"""The Anthropic client: submit, collect, reconcile, retry and cost."""
