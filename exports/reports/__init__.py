"""A case's report as JSON, Markdown or HTML."""
