"""The embedded engine: it points by labels, layout and arithmetic, with no key and no network."""

from sourcemark.extract.engines.rules.engine import point

# Raise it whenever this package or the label tables can change an answer.
VERSION = "4"

__all__ = ["VERSION", "point"]
