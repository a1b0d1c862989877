"""The dates, amounts, quantities and numbers that stand by a label."""

import re
from collections.abc import Hashable
from itertools import islice

from sourcemark.domain.spec import Field
from sourcemark.domain.values import Date, Mention, Money, Number, Quantity
from sourcemark.extract.engines.rules import weights
from sourcemark.extract.engines.rules.candidates import Candidate
from sourcemark.extract.engines.rules.captions import Caption, defines_term, lead, weigh
from sourcemark.extract.labels.phrase_index import key_of
from sourcemark.extract.labels.targets import PhraseRole, Target
from sourcemark.extract.labels.vocabulary import lexicon, names_of, phrases
from sourcemark.extract.layout import REACH, Layout, Span
from sourcemark.normalize.units import convert

_TIME = re.compile(r"(?:T|,? +(?:[^\W\d]{1,3} |- )?)\d\d?(?::\d\d| ?h ?\d\d| ?[ap]\.?m\b).*", re.I)
_DECIMALS = re.compile(r"[.,]\d\d\b")
_YEAR = re.compile(r"(?<![\d.,])(?:19|20)\d\d(?![.,]?\d)")
_PERCENT = re.compile(r" ?%")
_TWO_CAPTIONS = re.compile(r":[^:]*[A-Za-z]{3}[^:]*:")
_BEFORE_NOUN = re.compile(r" (?:[a-z-]{5,} )?")
_LETTERS = re.compile(r"[A-Za-z]{4}")
# How many unknown words may part a label from its value in a sentence.
_MOST_STRAYS = 8
# How far up a column its heading may be, in lines.
_TABLE_HEIGHT = 60


def key_of_mention(mention: Mention) -> Hashable:
    match mention.value:
        case Money(amount) | Number(amount):
            return amount
        case Date(iso):
            return iso[:10]
        case None:
            return tuple(v.iso[:10] if isinstance(v, Date) else v for v in mention.candidates)
        case other:
            return other


def words_of_mention(layout: Layout, mention: Mention) -> Span:
    """The mention's words; for a date, without its time."""
    time = mention.kind == "date" and _TIME.search(layout.text, mention.start, mention.end)
    return Span(mention.start, time.start() if time else mention.end)


def is_price(layout: Layout, mention: Mention) -> bool:
    """Whether it is written as money is: with a currency, or with two decimals."""
    if mention.kind != "number":
        return mention.kind == "money"
    text = layout.text
    decimals = _DECIMALS.search(text, mention.start, mention.end)
    return bool(decimals) and not _PERCENT.match(text, mention.end)


def fits(field: Field, layout: Layout, mention: Mention, *, bare: bool) -> bool:
    """Whether a field of this type can read the mention. `bare` lets any number through."""
    if mention.kind == field.type:
        if field.type == "number":
            return bare or not _YEAR.fullmatch(layout.text, mention.start, mention.end)
        return not isinstance(mention.value, Quantity) or _convertible(mention.value, field.unit)
    if field.type == "number":
        return bare and mention.kind != "date"
    if mention.kind != "number" or _PERCENT.match(layout.text, mention.end):
        return False
    if field.type == "money":
        return bare or is_price(layout, mention)
    if not bare or field.type not in ("date", "quantity"):
        return False
    return bool(layout.content.read_at(field.type, layout.page.number, mention.start, mention.end))


def _convertible(quantity: Quantity, unit: str | None) -> bool:
    if unit is None or unit == quantity.unit:
        return True
    try:
        convert(quantity, unit)
    except ValueError:
        return False
    return True


def figures(target: Target, layout: Layout, label: Span) -> list[Candidate]:
    """The values that this label may name."""
    if defines_term(layout, label):
        return _defined(target, layout, label)
    start = lead(layout, label)
    counted = _counted(target, layout, label)
    found = (
        [one for one in counted if one.prose]  # "900 employees in 14 countries"
        or _to_the_right(target, layout, start, label)
        or _below(target, layout, start, label)
        or counted
    )
    for one in found:
        one.label = label
    return found


def _candidate(layout: Layout, start: int, mention: Mention, caption: Caption) -> Candidate:
    value = words_of_mention(layout, mention)
    key = key_of_mention(mention)
    quote = Span(start, mention.end)
    return Candidate(layout, quote, value, key, caption.score, caption.role, caption.doubt)


def _defined(target: Target, layout: Layout, label: Span) -> list[Candidate]:
    """`1 May 2026 (the "Effective Date")`: the last value before the bracket."""
    caption = weigh(target, layout, label.start, label, label.end)
    opens = layout.sentence(label.start).start
    before = (one for one in layout.mentions(opens - REACH, label.start) if one.end > opens)
    values = [one for one in before if fits(target.field, layout, one, bare=False)]
    if not values or not caption or caption.role is not PhraseRole.LABEL:
        return []
    found = _candidate(layout, values[-1].start, values[-1], caption)
    found.quote = Span(found.value.start, layout.text.index(")", label.end) + 1)
    bracket = layout.text.rfind("(", found.value.end, label.start)
    if _LETTERS.search(layout.text, values[-1].end, bracket):
        why = "other words stand between it and the term that names it"
        found.weaken(weights.DEFINED_TERM_APART, why)
    else:
        found.score += weights.DEFINED_TERM
    return [found]


def _to_the_right(target: Target, layout: Layout, start: int, label: Span) -> list[Candidate]:
    text, field = layout.text, target.field
    prose = layout.is_prose(label.start)
    line_end = layout.line_at(label.end - 1).end
    end = layout.sentence(label.end).end if prose else min(line_end, label.end + REACH)
    mentions = layout.mentions(label.end, end)
    for index, mention in enumerate(mentions):
        if not fits(field, layout, mention, bare=True):
            continue
        gap = text[label.end : mention.start]
        if _TWO_CAPTIONS.search(gap) and "\t" not in gap and len(gap) > 24:
            break
        if mention.start > line_end and not _runs_on(layout, line_end, mention.start):
            break
        caption = weigh(target, layout, start, label, mention.start)
        if caption is None or caption.after > _MOST_STRAYS:
            break
        # A stray word in another cell is another caption, and the value is that one's.
        if caption.after and not prose and _other_caption(target, layout, label, mention):
            break
        later = mentions[index + 1 :]
        typed = fits(field, layout, mention, bare=False)
        if not typed and not _will_do(field, layout, caption, mention, later):
            continue
        if prose and _parted(target, layout, Span(label.end, mention.start), caption):
            break
        moved = prose and _is_movement(target, layout, label, mention)
        if moved or _is_base(layout, label, mention):
            continue
        found = _candidate(layout, start, mention, caption)
        found.prose = prose
        if field.type == "date" and later and text[mention.end : later[0].start] == " / ":
            # "Date / due date: 1 May 2026 / 31 May 2026" does not say which is this label's.
            pair = [one for one in (mention, later[0]) if one.kind == "date"]
            return [_candidate(layout, start, one, caption) for one in pair]
        if not field.many and (prose or field.type == "date"):
            return [found]
        rest = _rest_of_row(field, layout, mention, later)
        if field.many:
            return [found, *(_candidate(layout, start, one, caption) for one in rest)]
        return _pick_in_row(target, layout, found, rest)
    return []


def _will_do(
    field: Field, layout: Layout, caption: Caption, mention: Mention, later: list[Mention]
) -> bool:
    """Whether a figure that is not written as the field's type is its value all the same."""
    if caption.after or caption.role is PhraseRole.HINT:
        return False
    measured = field.type == "number" and mention.kind == "quantity"
    if layout.is_prose(caption.start) and (measured or field.type == "money"):
        return measured
    better = any(fits(field, layout, one, bare=False) for one in later[:3])
    return not better and (measured or _stands_alone(layout, mention))


def _parted(target: Target, layout: Layout, between: Span, caption: Caption) -> bool:
    """Whether a sentence has moved on to something else between a label and a value."""
    if target.field.type == "date":
        return layout.says(*between, "words.clauses")
    joined = layout.says(*between, "words.clauses", "words.and")
    return caption.after > _MOST_STRAYS // 2 or (joined and caption.after > 0)


def _runs_on(layout: Layout, line_end: int, value: int) -> bool:
    """Whether a sentence goes on past the end of its line, as far as the value."""
    rest = layout.text[line_end:value]
    return "\t" not in rest and ":" not in rest and layout.text[line_end - 1] != "."


def _other_caption(target: Target, layout: Layout, label: Span, mention: Mention) -> bool:
    own_end = layout.cell(label.end - 1).end
    colon = layout.text.find(":", label.end, mention.start)
    edge = min(own_end, colon) if colon >= 0 else own_end
    words = target.roles.read(layout.text, edge, max(edge, mention.start))
    return any(
        word.meaning in (None, PhraseRole.OTHER) and _LETTERS.match(layout.text, word.start)
        for word in words
    )


def _stands_alone(layout: Layout, mention: Mention) -> bool:
    """Whether a bare number is all that is left of its cell, as `30 days` is not."""
    return not layout.text[mention.end : layout.cell(mention.start).end][:8].strip(" .,;-/*)")


def _is_base(layout: Layout, label: Span, mention: Mention) -> bool:
    """`10 % of £5,000`, `21 % VAT on 1,200.00`: the amount from which the value is worked out."""
    text, low = layout.text, layout.cell(label.start).start
    if mention.kind == "date" or "%" not in text[max(low, label.start - 3) : mention.start]:
        return False
    if layout.says(label.end, mention.start, "words.movements"):
        return False
    bases = lexicon("words.base").find(text, label.end, mention.start)
    return any(text[hit.end : mention.start] == " " for hit in bases)


def _is_movement(target: Target, layout: Layout, label: Span, mention: Mention) -> bool:
    words = target.roles.read(layout.text, label.end, mention.start)
    words = [word for word in words if word.meaning is not PhraseRole.FILLER]
    before = layout.text[label.end : mention.start].split()[-1:]
    if before and key_of(before[0]) in phrases("words.reaching"):
        return False
    close = bool(words) and mention.start - words[-1].end < 8
    return close and words[-1].meaning is PhraseRole.MOVEMENT


def _rest_of_row(
    field: Field, layout: Layout, first: Mention, later: list[Mention]
) -> list[Mention]:
    """The values that follow the first with no caption of their own."""
    row, edge = [], first.end
    for mention in later:
        between = layout.text[edge : mention.start]
        if _LETTERS.search(between) or re.search(r"[(:]|[A-Z]{3}\s|, [A-Z]|\n", between):
            break
        if key_of(between) in phrases("words.links") - phrases("words.until"):  # "3 of 12"
            break
        edge = mention.end
        if fits(field, layout, mention, bare=not is_price(layout, first)):
            row.append(mention)
    return row


def _pick_in_row(
    target: Target, layout: Layout, first: Candidate, rest: list[Mention]
) -> list[Candidate]:
    """Which of a row's values is meant: the latest year's, the row's own total, or any of them."""
    row = [first]
    for mention in rest:
        value, key = Span(mention.start, mention.end), key_of_mention(mention)
        quote = Span(first.quote.start, mention.end)
        row.append(Candidate(layout, quote, value, key, first.score, first.role, first.doubt))
    if len({one.key for one in row}) == 1:
        return [first]
    years = {one: year for one in row if (year := year_above(layout, one.value))}
    planned = {one for one, year in years.items() if _is_planned(target, layout, year)}
    years = {one: year for one, year in years.items() if one not in planned}
    if planned and len(years) == 1:
        return list(years)
    headings = {layout.row(year.start) for year in years.values()}
    if len(headings) == 1 < len(set(map(layout.of, years.values()))):
        latest = max(years, key=lambda one: layout.of(years[one]))
        latest.doubt = "its row has several years, and this is the latest"
        return [latest]
    if not target.concept.last:
        return row
    picked = max(row, key=lambda one: one.size) if target.concept.closes else row[-1]
    picked.weaken(weights.ONE_OF_ROW, "its row holds other amounts")
    return [picked]


def _is_planned(target: Target, layout: Layout, year: Span) -> bool:
    cell = layout.cell(year.start)
    words = lexicon("words.elsewhere", "words.supposing").find(layout.text, *cell)
    return any(not target.uses(layout.text[word.start : word.end]) for word in words)


def year_above(layout: Layout, value: Span) -> Span | None:
    """The year that heads a value's column."""
    for cell in islice(layout.column(layout.cell(value.start), -1), _TABLE_HEIGHT):
        if cell.end - cell.start < 32 and (year := _YEAR.search(layout.text, *cell)):
            return Span(*year.span())
    return None


def _below(target: Target, layout: Layout, start: int, label: Span) -> list[Candidate]:
    cell = layout.cell(label.start)
    if cell.end - cell.start > 60 or layout.path(label.start):
        return []
    caption = weigh(target, layout, start, label, cell.end)
    line = layout.line_at(cell.start)
    if caption is None or start > cell.start or caption.after > 1:
        return []
    beside = layout.after(cell.start)
    if beside and layout.text[beside.start].isdigit() and not _YEAR.fullmatch(layout.of(beside)):
        return []
    general = layout.key(label) in phrases("words.general") and not layout.is_sheet
    if caption.role is PhraseRole.HINT and (general or target.field.type == "date"):
        return []

    found: list[Candidate] = []
    for under in layout.under_heading(cell, many=target.field.many):
        mention = only_value(target.field, layout, under)
        if target.field.many and layout.is_total(layout.row(under.start)):
            break
        if mention is None:
            if target.field.many and layout.is_sheet:
                continue
            break
        near = mention.end - cell.start < REACH // 2 and len(layout.cells(layout.row(start))) == 1
        found.append(_candidate(layout, cell.start if near else under.start, mention, caption))
        found[-1].score += weights.UNDER_LABEL
    if found and general and target.concept.closes and len(layout.cells(layout.row(start))) > 2:
        found[0].weaken(
            weights.ITEM_HEADING, "it stands under a heading that may be that of one item's amount"
        )
    heads_items = lexicon(*names_of("item_quantity"), *names_of("item_price"), "item.labels")
    if found and not target.field.many and line.end - line.start < REACH:
        # The "Total" of a table of items heads each item's own amount.
        vague = target.field.type != "date" or caption.role is PhraseRole.SHORT
        if vague and any(heads_items.find(layout.text, *line)):
            if not layout.is_sheet or len({one.key for one in found}) > 1:
                return []
            found[0].doubt = "its column may hold one item's amount"
            return found[:1]
        following = list(islice(layout.column(cell), 1, 2))
        again = following and only_value(target.field, layout, following[0])
        if again and not layout.is_sheet and key_of_mention(again) != found[0].key:
            return []
    return found


def only_value(field: Field, layout: Layout, cell: Span) -> Mention | None:
    """The value that a cell holds, if it holds no caption too."""
    if cell.end - cell.start > REACH:
        return None
    for mention in layout.mentions(*cell):
        if fits(field, layout, mention, bare=True):
            before = layout.text[cell.start : mention.start]
            typed = fits(field, layout, mention, bare=False)
            if _LETTERS.search(before) or ":" in before:
                return None
            return mention if typed or _stands_alone(layout, mention) else None
    return None


def _counted(target: Target, layout: Layout, label: Span) -> list[Candidate]:
    """`250 employees`: a number just before its label."""
    if target.field.type != "number":
        return []
    before = layout.mentions(max(0, label.start - 32), label.start)
    if not before or not _BEFORE_NOUN.fullmatch(layout.text, before[-1].end, label.start):
        return []
    caption = weigh(target, layout, before[-1].end + 1, label, label.end)
    if not caption or not fits(target.field, layout, before[-1], bare=False):
        return []
    found = _candidate(layout, before[-1].start, before[-1], caption)
    found.quote = Span(before[-1].start, label.end)
    found.weaken(weights.IN_SENTENCE, "its label follows it in a sentence")
    found.prose = layout.is_prose(label.start)
    return [found]
