"""The agent that answers open questions about one case."""
