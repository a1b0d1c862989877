"""A value that belongs to another label, or to the other side of a pair such as net and gross."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import takewhile

from sourcemark.domain.spec import SUMMABLE, Field
from sourcemark.extract.labels.phrase_index import PhraseIndex, key_of, unaccented, words_of
from sourcemark.extract.labels.qualifiers import Word, asked_for, nearest, read_words, wording
from sourcemark.extract.labels.targets import concept_of
from sourcemark.extract.labels.variants import own_labels, rewordings
from sourcemark.extract.labels.vocabulary import concepts, lexicon, names_of, phrases
from sourcemark.extract.proof.objections.surroundings import Surroundings

# The field's own label is looked for this many characters either way.
NEARBY = 1200
_CAPTIONED = re.compile(r"(?m)^[^\n\t:]{3,40}: +([^\n\t]+)")
_TEXT_FOLLOWS = re.compile(r" ?[:\t][ \t]*\w")
_FIGURE_FOLLOWS = re.compile(r"(?: ?[:\t][ \t]*| +(?:[^\W\d]+ ){0,2})(?:[A-Z]{0,3}[^\w\s]? ?)\d")


def _sides(words: list[Word]) -> list[tuple[str, str]]:
    names = (name.partition(".") for word in words for name in sorted(word.meaning))
    return [(pair, side) for pair, _, side in names if side]


@lru_cache(maxsize=512)
def _own_sides(field: Field) -> dict[str, set[str]]:
    """For each pair, the sides that its name takes, or else its description or its labels."""
    taken: dict[str, set[str]] = {}
    for said in wording(field)[::-1]:
        sides = _sides(read_words(said))
        taken |= {pair: {s for p, s in sides if p == pair} for pair, _ in sides}
    return taken


def other_side(field: Field, around: Surroundings) -> str | None:
    own = _own_sides(field)
    if not own:
        return None
    hits = list(_labels(field, ()).find(around.before, 0, len(around.before)))
    # The "net" of "net à payer" is part of a label for the total.
    lead = [
        w
        for w in around.lead
        if not any(a <= w.start and w.end <= b and w[:2] != (a, b) for a, b, _ in hits)
    ]
    lead = lead[::-1] if around.captioned or field.type != "text" else nearest(lead[::-1])
    # A block's heading may stand over several lines of `Name: …` and `Address: …`.
    block = next((x for x in around.lines_above[:6] if not re.search(r":\s*\w", x[:80])), "")
    title = (
        read_words(unaccented(block))
        if around.captioned and len(block) < 30 and field.type == "text"
        else []
    )
    if field.type == "text" and not around.labelled:
        lines = (
            read_words(unaccented(x))
            for x in takewhile(str.strip, around.lines_above[:3])
            if len(x) < 30
        )
        title = next((words for words in lines if len(words) == 1 and _sides(words)), title)
    trail = nearest(around.trail)
    if trail and _FIGURE_FOLLOWS.match(around.after, trail[-1].end):
        trail = []  # the next figure's label
    settled: set[str] = set()
    for words in (trail, lead, read_words(around.headings[0]), title):
        sides = [(pair, side) for pair, side in _sides(words) if pair in own.keys() - settled]
        settled |= {pair for pair, side in sides if side in own[pair]}
        for pair, side in sides:
            if pair not in settled:
                return f'the words round it say "{side}", which is not what the field asks for'
    return None


@lru_cache(maxsize=512)
def _labels(field: Field, peers: tuple[Field, ...]) -> PhraseIndex[str]:
    """The labels of the fields of its type, each meaning a field's name; its own mean nothing."""
    concept = concept_of(field, column=False)
    # A contract's date and its effective date often stand in for each other.
    twins = (
        c.name
        for c in concepts().values()
        if concept.name == c.otherwise or c.name == concept.otherwise
    )
    own = label_keys(field) | phrases(*(name for twin in twins for name in names_of(twin)))
    hints = phrases(f"{concept.name}.hints", f"{concept.name}.short")
    theirs = {
        key: peer.name for peer in peers if peer.type == field.type for key in label_keys(peer)
    }
    return PhraseIndex(theirs | dict.fromkeys(own | hints, ""))


@lru_cache(maxsize=512)
def label_keys(field: Field) -> frozenset[str]:
    usual = phrases(f"{concept_of(field, column=False).name}.labels")
    return usual.union(map("".join, own_labels(field)), rewordings(field), [key_of(field.name)])


def labels_in(field: Field, peers: tuple[Field, ...], words: str) -> set[str]:
    """The fields whose labels the words hold. Its own name is empty."""
    return {hit.meaning for hit in _labels(field, peers).find(words, 0, len(words))}


def names_field(field: Field, words: str) -> bool:
    return "" in labels_in(field, (), words)


def other_label(field: Field, peers: tuple[Field, ...], around: Surroundings) -> str | None:
    """Another field's label governs it, or some other words do while its own label has a value."""
    labels, clause = _labels(field, peers), around.before[around.opening :]
    after = around.after[: around.trail[-1].end if around.trail else 0]
    said = f"{clause}; {around.headings[0]}; {after}"
    hits = list(labels.find(said, 0, len(said)))
    concept = concept_of(field, column=False)
    if any(side in _own_sides(field).get("basis", ()) for _, side in _sides(nearest(around.trail))):
        return None  # "Total 800 plus VAT" is the net
    # "Amount" alone may be the total, but not in "Amount tendered".
    opposed = lexicon(*(f"{name}.labels" for name in concept.against))
    if last := max((hit.end for hit in opposed.find(clause, 0, len(clause))), default=0):
        own = label_keys(field)
        hits = [h for h in hits if h.meaning or h.end >= last or key_of(said[h[0] : h[1]]) in own]
    if not all(hit.meaning for hit in hits) or set(words_of(field.name)) <= set(words_of(said)):
        return None
    rivals = lexicon(f"{concept.name}.rivals" if concept.shape == "jurisdiction" else "")
    against = phrases(*(f"{name}.hints" for name in concept.against if concept.shape == "name"))
    if any(rivals.find(clause, 0, len(clause))) or (around.captioned and key_of(clause) in against):
        return "the words before it speak of something else"
    if not around.lead or (field.type in ("text", "boolean", "choice") and not around.captioned):
        return None
    if theirs := [hit.meaning for hit in hits if hit.end <= len(said) - len(after)]:
        return f'it stands under a label of the field "{theirs[-1]}"'
    if len(around.left) > 1 and key_of(around.above) in label_keys(field):
        return None  # its column's heading outweighs the cell before it
    if around.labelled and not (
        around.kinds & {"current", "changing"} or field.many or field.range
    ):
        values = list(_under_own_label(field, around))
        if values and not any(key_of(around.value) in key_of(value) for value in values):
            return "it stands under another label, and the field's own label has another value"
    return None


def _under_own_label(field: Field, around: Surroundings) -> Iterator[str]:
    """What follows each of its labels near the value."""
    text = unaccented(around.page.text[max(around.start - NEARBY, 0) : around.end + NEARBY])
    follows = _FIGURE_FOLLOWS if field.type in (*SUMMABLE, "date") else _TEXT_FOLLOWS
    for start, end, _ in _labels(field, ()).find(text, 0, len(text)):
        ahead = re.split(r"[\n\t.;,]", text[max(start - 20, 0) : start])[-1]
        whole = all(word.meaning & {"links", "stops"} for word in read_words(ahead)[-1:])
        if whole and key_of(text[start:end]) in label_keys(field) and follows.match(text, end):
            yield text[end : end + 120].partition("\n")[0]


@lru_cache(maxsize=512)
def _terms(text: str) -> frozenset[str]:
    """What a caption is about: each word's name in the lists of any language, or else its stem."""
    terms: set[str] = set()
    vague = phrases("words.filler", "words.general")
    for start, end, meaning in read_words(text):
        words = () if meaning & {"links", "verbs"} else words_of(text[start:end])
        stems = {w[:5] for w in words if w[2:].isalpha() and w not in vague}
        terms |= {name for name in meaning if "." in name or name.startswith("noun_")} or stems
    return frozenset(terms)


def better_caption(field: Field, around: Surroundings) -> str | None:
    """Another value's caption says more of what the field asks, says it plainly, or corrects."""
    page, low, high = around.page, max(around.start - 400, 0), around.end + 400
    near = () if field.type == "text" else around.content.mentions_in(page.number, low, high)
    spans = [(one.start, one.end) for one in near if one.kind == field.type]
    if field.type == "text" and around.captioned and around.labelled and len(around.left) == 1:
        spans = [found.span(1) for found in _CAPTIONED.finditer(page.text, low, high)]
    if field.many or field.range or around.kinds & {"current", "changing"}:
        return None
    wanted, said = _terms("; ".join(wording(field))), _terms(around.caption)
    shared = (said | _terms(around.after[:60].partition(":")[0])) & wanted
    known = names_field(field, around.caption)
    # A field's bare name may be part of another caption. A listed label or a sum is left alone.
    listed = known and (field.labels or concept_of(field, column=False).name)
    settled = listed or phrases("words.totals", *names_of("total")) & set(words_of(around.caption))
    plainest = settled or said <= wanted  # then only a correction further on can count
    for span in sorted(spans, key=lambda span: abs(span[0] - around.start))[:7]:
        if plainest and span[0] <= around.start:
            continue
        other = Surroundings(around.content, page, span, around.kind)
        if plainest and "correcting" not in other.kinds:
            continue
        theirs = (terms := _terms(other.caption)) & wanted
        if key_of(around.value) in key_of(other.value) or not theirs >= shared:
            continue
        if "correcting" in other.kinds and span[0] > around.start and (theirs or len(terms) < 3):
            return None if "former" in asked_for(field) else "a later value corrects it"
        plainer = theirs and len(terms - wanted) < len(said - wanted) and not settled
        bare = terms == theirs and other.captioned and around.captioned and len(other.left) < 2
        if plainer and (bare or (theirs > shared and not known)) and "former" not in other.kinds:
            return "another value has a caption that fits the field better"
    return None
