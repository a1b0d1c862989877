"""Whether a document is of the kind that a spec is for."""

from itertools import islice
from typing import Literal

from sourcemark.extract.rules.layout import Layout
from sourcemark.extract.rules.vocabulary import lexicon, phrases

Match = Literal["same", "other", "unknown"]

# A title is a short cell within this many lines of the top.
_TITLE_LINES = 30
_TITLE_LENGTH = 60
# A document that says what it is does so within this many characters.
_OPENING = 6000


def match_kind(kind: str | None, layout: Layout) -> Match:
    """Judge by the first page's title or, where it has none, by the words that it uses."""
    own, others = f"kinds.{kind}.titles", f"kinds.{kind}.others"
    if not phrases(own):
        return "unknown"
    text, titles = layout.text, lexicon(others, own)
    verdict: Match = "unknown"
    for row in islice(filter(layout.cells, range(layout.line_count)), _TITLE_LINES):
        for cell in layout.cells(row)[:6]:
            if cell.end - cell.start > _TITLE_LENGTH:
                continue
            for hit in titles.find(text, *cell):
                if hit.meaning == own and (hit.start - cell.start < 12 or hit.end == cell.end):
                    return "same"
                # "Purchase order: 4471" is a reference, which any document may make.
                rest = text[hit.end : cell.end]
                alone = hit.start == cell.start and not rest
                heading = row < 3 and ":" not in rest and (hit.start == cell.start or not rest)
                if hit.meaning == others and (alone or heading):
                    verdict = "other"
    if verdict == "unknown":
        signs = lexicon(own, f"kinds.{kind}.signs").find(text, 0, min(len(text), _OPENING))
        return "same" if any(signs) else "unknown"
    return verdict
