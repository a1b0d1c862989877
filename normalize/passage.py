"""A text being read, with all that the grammar needs to read it."""

import re
from decimal import Context
from typing import Any

from sourcemark.domain.values import Kind
from sourcemark.normalize.context.conventions import Conventions
from sourcemark.normalize.lexicon.folds import Index
from sourcemark.normalize.lexicon.languages import in_any_language
from sourcemark.normalize.lexicon.phrases import Phrases, word_before
from sourcemark.normalize.lexicon.vocabulary import lexicon_for

# Readings never depend on the caller's decimal context. A numeral has fewer digits than this,
# so only a fraction such as 1/3 is ever rounded.
ARITHMETIC = Context(prec=34)

_ENDS_CELL = re.compile(r" *(?:[\t\n]|\Z)|  |(?:\*\*)? ?\|")


class Passage:
    """When a kind is `wanted`, forms too risky to pick out of running text are read too."""

    def __init__(
        self,
        index: Index,
        conventions: Conventions,
        wanted: Kind | None = None,
        *,
        alone: bool = False,
    ) -> None:
        self.index = index
        self.text = index.text
        self.folded = index.folded
        self.conventions = conventions
        self.wanted = wanted
        self.alone = alone  # the whole text is one value
        self.lexicon = lexicon_for(conventions.language, conventions.locale, every=alone)

    def at(self, position: int) -> str:
        """The folded character there, or a line end beyond either end of the text."""
        return self.folded[position] if 0 <= position < len(self.folded) else "\n"

    def behind(self, position: int, most: int = 40) -> str:
        """Up to so many folded characters before a position, on the same line."""
        return self.folded[max(0, position - most) : position].rpartition("\n")[2]

    def ends_cell(self, position: int) -> bool:
        """Whether a tab, a bar, a wide gap or the end of the line comes next."""
        return _ENDS_CELL.match(self.folded, position) is not None

    def opens(self, position: int, *lists: Phrases[Any]) -> bool:
        """Whether a phrase of one of these lists comes next."""
        return any(phrases.after(self.folded, position) for phrases in lists)

    def follows(self, position: int, section: str, key: str) -> bool:
        """Whether the word before is in that list of data/languages, in any language."""
        return word_before(self.folded, position) in in_any_language(section, key)

    def follows_reference(self, position: int) -> bool:
        """Whether a word such as "version", "Section" or "No." comes just before."""
        return word_before(self.folded, position) in self.lexicon.references

    def follows_document(self, position: int) -> bool:
        """Whether such a word comes before, or one like "invoice" that a number may name."""
        word = word_before(self.folded, position)
        return word in self.lexicon.references or word in self.lexicon.documents
