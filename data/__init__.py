"""Built-in specs, prompts, language tables and the sample."""
