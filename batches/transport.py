"""What carries requests to a model, and replies back."""


class Paused(Exception):
    """The run cannot go on until a person acts. The message says why, and what to do."""
