"""Whether a document is of the kind that a spec is for."""

from itertools import islice
from typing import Literal

from sourcemark.domain.spec import OTHER, Spec
from sourcemark.extract.engines.rules.texts.titles import title_number
from sourcemark.extract.labels.vocabulary import lexicon, phrases
from sourcemark.extract.layout import Layout

Match = Literal["same", "other", "unknown"]

# A title is a short cell within this many lines of the top.
_TITLE_LINES = 30
_TOP_LINES = 12
_TITLE_LENGTH = 60
# A document that says what it is does so within this many characters.
_OPENING = 6000


def is_kind(name: str) -> bool:
    """Whether the tables say what a document for the spec of this name looks like."""
    return bool(phrases(f"kinds.{name}.titles"))


def match_kind(spec: Spec, layout: Layout) -> Match:
    """Judge by the first page's title or, where it has none, by the words that it uses."""
    if spec.settled:
        return "unknown" if spec.kind == OTHER else "same"
    kind = spec.kind.lower()
    own, others = f"kinds.{kind}.titles", f"kinds.{kind}.others"
    if not is_kind(kind):
        return "unknown"
    text, titles = layout.text, lexicon(others, own, "buyer.labels", "buyer.hints")
    strength = {own: 0, others: 0}
    rows = islice(filter(layout.cells, range(layout.line_count)), _TITLE_LINES)
    for rank, row in enumerate(rows):
        cells = layout.cells(row)
        for cell in cells[:6]:
            if cell.end - cell.start > _TITLE_LENGTH:
                continue
            for hit in titles.find(text, *cell):
                before, rest = text[cell.start : hit.start], text[hit.end : cell.end].strip(" .*-=")
                if hit.meaning not in strength or (rest and len(before) > 12):
                    continue
                # "Purchase order: 4471" is a reference, which any document may make.
                if hit.meaning == others and (rank >= _TOP_LINES or ":" in before + rest):
                    continue
                alone = not rest and (len(cells) == 1 or text[hit.start : hit.end].isupper())
                numbered = hit.meaning == own and not before and any(map(str.isdigit, rest))
                if numbered or (alone and (len(before) < 4 or rank < 3)):
                    strength[hit.meaning] = 2
                elif hit.meaning == own or (rank < 3 and not before and len(cells) == 1):
                    strength[hit.meaning] = max(strength[hit.meaning], 1)
        if 2 in strength.values():
            break
    if any(strength.values()):
        return "other" if strength[others] > strength[own] else "same"
    if title_number(layout):
        return "other" if "invoice" in phrases(others) else "same"
    signs = lexicon(own, f"kinds.{kind}.signs").find(text, 0, min(len(text), _OPENING))
    return "same" if any(signs) else "unknown"
