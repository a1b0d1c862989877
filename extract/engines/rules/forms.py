"""What a form's grid says of a text: which cells are captions, and where a value is cut short."""

import re
from itertools import islice

from sourcemark.extract.engines.rules import weights
from sourcemark.extract.engines.rules.candidates import Candidate
from sourcemark.extract.engines.rules.weights import FLOOR
from sourcemark.extract.labels.phrase_index import key_of, words_of
from sourcemark.extract.labels.targets import PhraseRole, Target
from sourcemark.extract.labels.vocabulary import phrases
from sourcemark.extract.layout import REACH, Layout, Span

# A title is within this many lines of the top, and has no more words than this.
_TOP_LINES = 12
_TITLE_WORDS = 3
_CAPTION_WORDS = 4
_CUT_SHORT = re.compile(r"[/&,-]\Z")


def reads_as_caption(words: str) -> bool:
    """`Original Date / Revision`, `Estimate #`: it ends as captions do, and names do not."""
    if any(map(str.isdigit, words)):
        return False
    parts = [words_of(part) for part in words.split(" / ")]
    heads = phrases("words.general", "words.numbered", "words.revisions")
    ends = {part[-1] for part in parts if 0 < len(part) <= _CAPTION_WORDS}
    # A single letter is an initial, though "n" is Italian for "number".
    named = any(end == "#" or len(end) > 1 for end in ends & heads)
    return named and sum(map(len, parts)) > 1


def unwrapped(target: Target, one: Candidate) -> Candidate | None:
    """A value that wraps in its box is given only where the page repeats it whole."""
    layout, (start, end) = one.layout, one.value
    if target.concept.shape or target.field.many or not layout.page.boxes:
        return one
    if _CUT_SHORT.search(layout.text, start, end):
        one.doubt = one.doubt or "it seems to be cut short"
    rest = _next_line(one)
    if rest is None:
        return one
    words = f"{layout.of(one.value)} {layout.of(rest)}".split()
    again = re.search(" ".join(map(re.escape, words)), layout.text, re.IGNORECASE)
    if again is None:
        return None
    one.quote = one.value = Span(*again.span())
    one.key, one.doubt = key_of(again[0]), "it wraps beside its label, and is whole only here"
    return one


def _next_line(one: Candidate) -> Span | None:
    """The words under a value that has no room for them, and with no caption of their own."""
    layout, row = one.layout, one.layout.row(one.value.start)
    beside = layout.after(one.value.end - 1)
    if not beside or one.quote.start == one.value.start or row + 1 == layout.line_count:
        return None
    rest = layout.aligned(one.value, row + 1)
    if not rest or ":" in layout.of(layout.line(row + 1)) or layout.text[rest.start].isdigit():
        return None
    if layout.aligned(layout.cell(one.quote.start), row + 1) not in (None, rest):
        return None
    word_end = rest.start + len(layout.of(rest).split()[0])
    value, first, wall = layout.box(one.value), layout.box(rest), layout.box(beside)
    left, word_right = layout.left_of(one.value.start), layout.left_of(word_end)
    if not (value and first and wall and left and word_right):
        return None
    height = value.bottom - value.top
    close = abs(first.left - left) < height and first.top - value.bottom < height / 2
    # The next caption may be set flush right, some way from the edge of this box.
    full = value.right + word_right - first.left + 4 * height > wall.left
    return rest if close and full else None


def prefer_titled(layout: Layout, candidates: list[Candidate]) -> None:
    """Of an invoice's number and its order's, both under the field's labels, take its own."""
    labelled = [one for one in candidates if one.role > PhraseRole.HINT and one.score >= FLOOR]
    if len({one.key for one in labelled}) < 2:
        return
    titles = _title_words(layout)
    named = {one: set(words_of(one.layout.of(one.label))) for one in labelled if one.label}
    own = [one for one, words in named.items() if words & titles and not one.doubt]
    others = {str(one.key) for one in named if not (named[one] & titles or one.doubt)}
    for one in own if others else ():
        one.score += weights.NAMED_BY_TITLE
        # An invoice's number often extends its order's.
        if not all(str(one.key).startswith(other) for other in others):
            one.doubt = "another of its labels gives another number, but the title names this one"


def _title_words(layout: Layout) -> set[str]:
    rows = islice(filter(layout.cells, range(layout.line_count)), _TOP_LINES)
    cells = (layout.of(cell)[:REACH] for row in rows for cell in layout.cells(row))
    titles = [words_of(one) for one in cells if one.isupper() and one.replace(" ", "").isalpha()]
    words = {word for title in titles if len(title) <= _TITLE_WORDS for word in title}
    return words - phrases("words.numbered", "words.filler")
