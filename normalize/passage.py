"""A text being read, with all that the grammar needs to read it."""

from decimal import Context

from sourcemark.normalize.conventions import Conventions
from sourcemark.normalize.currencies import Currency, currency_phrases
from sourcemark.normalize.folding import Phrases
from sourcemark.normalize.lexicon import lexicon_for
from sourcemark.normalize.values import Kind

# Readings never depend on the caller's decimal context. A numeral has fewer digits than this,
# so only a fraction such as 1/3 is ever rounded.
ARITHMETIC = Context(prec=34)


class Passage:
    """When a kind is `wanted`, forms too risky to pick out of running text are read too."""

    def __init__(
        self,
        text: str,
        folded: str,
        conventions: Conventions,
        wanted: Kind | None = None,
        *,
        alone: bool = False,
    ) -> None:
        self.text = text
        self.folded = folded
        self.conventions = conventions
        self.wanted = wanted
        self.alone = alone  # the whole text is one value
        self.lexicon = lexicon_for(conventions.language, every=alone)
        self._currencies: Phrases[Currency] | None = None

    @property
    def currencies(self) -> Phrases[Currency]:
        if self._currencies is None:
            self._currencies = currency_phrases(self.lexicon.languages, self.conventions.locale)
        return self._currencies

    def at(self, position: int) -> str:
        """The folded character there, or a line end beyond either end of the text."""
        return self.folded[position] if 0 <= position < len(self.folded) else "\n"

    def behind(self, position: int, most: int = 40) -> str:
        """Up to so many folded characters before a position, on the same line."""
        return self.folded[max(0, position - most) : position].rpartition("\n")[2]

    def follows_reference(self, position: int) -> bool:
        """Whether a word such as "version", "Tel:" or "No." comes just before."""
        before = self.behind(position)
        bare = before.rstrip(" .:°")
        if bare.endswith(("#", "§")):
            return True
        return self.lexicon.references.before(bare, len(bare)) is not None
