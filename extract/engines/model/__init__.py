"""The engine that asks a model: its prompt, its reply, and asking again."""
