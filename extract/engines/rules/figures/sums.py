"""Arithmetic that tells a total from the amounts around it."""

import re
from collections.abc import Iterator, Mapping, Set
from decimal import Decimal
from itertools import combinations, islice, pairwise, product
from typing import NamedTuple

from sourcemark.domain.spec import Field
from sourcemark.extract.engines.rules import weights
from sourcemark.extract.engines.rules.candidates import Candidate, ranked
from sourcemark.extract.engines.rules.captions import lead, weigh
from sourcemark.extract.engines.rules.figures.labelled import is_price, key_of_mention, only_value
from sourcemark.extract.engines.rules.weights import FLOOR
from sourcemark.extract.labels.phrase_index import words_of
from sourcemark.extract.labels.targets import PhraseRole, Target
from sourcemark.extract.labels.vocabulary import lexicon, names_of, phrases
from sourcemark.extract.layout import REACH, Layout, Span

# Tills round to the smallest coin.
_ROUNDING = Decimal("0.05")
_CENT = Decimal("0.01")
_RATE = re.compile(r"(\d\d?(?:[.,]\d{1,3})?) ?%")
_NOUN = re.compile(r" [A-Za-z]{4}")
# No tax is a larger share of the total that includes it.
_HIGHEST_TAX = Decimal("0.25")
# A block of totals is no taller than this, in lines.
_BLOCK = 8
# Only a document's last few totals are compared, which keeps the work linear.
_MOST_TOTALS = 12
_SAYS = ("change", "settled", "owed", "discount", "tendered", "card", "subtotal", "tax", "total")
_PAYMENTS = ("settled", "tendered", "card")
_APART = ("settled", "owed")
# A bare whole number below this, on a page of prices, is more likely a count of items.
_MOST_ITEMS = 100
# A summary by month or by account has no more rows than this.
_MOST_ROWS = 40


class _Entry(NamedTuple):
    """A line that ends in an amount, and the concept that its words name."""

    amount: Decimal
    value: Span
    line: Span
    says: str | None


def _entries(layout: Layout, first: int, last: int) -> Iterator[_Entry]:
    concepts = lexicon(*(name for concept in _SAYS for name in names_of(concept)))
    for row in range(max(0, first), min(last + 1, layout.line_count)):
        line = layout.line(row)
        if line.end - line.start > REACH:
            continue
        prices = [one for one in layout.mentions(*line) if is_price(layout, one)]
        if prices and isinstance(amount := key_of_mention(prices[-1]), Decimal):
            named = {hit.meaning.split(".")[0] for hit in concepts.find(layout.text, *line)}
            says = next((concept for concept in _SAYS if concept in named), None)
            yield _Entry(amount, Span(prices[-1].start, prices[-1].end), line, says)


def weigh_totals(candidates: list[Candidate]) -> list[Candidate]:
    """Raise the totals that arithmetic confirms, and drop those that are a step on the way."""
    totals = sorted((one for one in candidates if one.amount is not None), key=lambda c: c.position)
    totals = totals[-_MOST_TOTALS:]
    dropped: set[Candidate] = set()
    confirmed: set[Candidate] = set()
    for total in totals:
        amount, row = total.size, total.layout.row(total.value.start)
        above = list(_entries(total.layout, row - _BLOCK, row - 1))
        below = list(_entries(total.layout, row + 1, row + _BLOCK))
        total.summed = total.summed or _adds_up(amount, above, below)
        if total.role is PhraseRole.HINT and _is_balance(amount, above):
            dropped.add(total)
        elif amount in _paid(below):
            total.score += weights.PAID
            total.doubt = None
            confirmed.add(total)
        elif total.summed or _charged(amount, below):
            confirmed.add(total)
            total.score += weights.TOTAL_ADDS_UP
            total.doubt = None if total.score >= weights.SURE_TOTAL else total.doubt
        elif total.role is not PhraseRole.LABEL and _awaits_tax(total.layout, amount, below):
            dropped.add(total)
        elif not amount:
            total.score += weights.ZERO_TOTAL
        elif _is_count(total, [*above, *below]):
            dropped.add(total)
        if any(one.says == "subtotal" and one.amount == amount for one in above):
            confirmed.add(total)
        elif amount not in _paid(below) and _follows_payment(amount, above, below):
            total.doubt = total.doubt or "a payment or an earlier balance may be counted in it"
    # "Total includes VAT 1.09" gives the tax.
    largest = max((one.size for one in totals if one.score >= FLOOR), default=Decimal())
    for one in totals:
        small = one.size < largest * _HIGHEST_TAX and one not in confirmed
        if small and one.layout.says(*one.quote, "words.including"):
            dropped.add(one)
    credible = [one for one in totals if one.score >= FLOOR and one not in dropped]
    steps = {a.key for a, b in combinations(credible, 2) if _leads_to(a, b)}
    finals = {one.key for one in credible} - steps
    return [one for one in candidates if one not in dropped and not (finals and one.key in steps)]


def as_qualified(field: Field, candidates: list[Candidate]) -> list[Candidate]:
    """For `gross_amount`, a total that says "gross" comes first; none is net of a rival."""
    marks = phrases("words.ranks").intersection(words_of(field.name))
    if not marks:
        return candidates
    marked = [
        one
        for one in candidates
        if one.label and not one.doubt and marks <= set(words_of(one.layout.of(one.label)))
    ]
    rivals = {word for rival in field.rivals for word in words_of(rival)[-1:]}
    rivals -= phrases("words.general")
    return marked or [one for one in candidates if not is_net_of(rivals, one)]


def is_net_of(rivals: Set[str], total: Candidate) -> bool:
    """Whether it is an amount above it, less one whose line has any of these words."""
    layout, row = total.layout, total.layout.row(total.value.start)
    return any(
        base.amount - abs(less.amount) == total.amount != base.amount
        and not rivals.isdisjoint(words_of(layout.of(less.line)))
        for base, less in combinations(_entries(layout, row - _BLOCK, row - 1), 2)
    )


def _awaits_tax(layout: Layout, amount: Decimal, below: list[_Entry]) -> bool:
    """Whether the next line is a tax on top of this amount, rather than one within it."""
    if not below or below[0].says != "tax" or not below[0].amount:
        return False
    tax = below[0].amount
    if any(one.amount == amount + tax and one.says not in _PAYMENTS for one in below[1:3]):
        return True
    written = _RATE.search(layout.text, *below[0].line)
    rate = Decimal(written[1].replace(",", ".")) / 100 if written else 0
    return abs(amount * rate - tax) < _CENT < abs(amount * rate / (1 + rate) - tax) / 2


def _is_count(total: Candidate, prices: list[_Entry]) -> bool:
    plain = not total.layout.is_sheet and not total.layout.path(total.quote.start)
    # "Total boxes 340" counts boxes, however many.
    counts = total.label and _NOUN.match(total.layout.text, total.label.end)
    small = total.size < _MOST_ITEMS
    return bool(plain and prices and (small or counts)) and total.layout.of(total.value).isdigit()


def _charged(amount: Decimal, below: list[_Entry]) -> bool:
    """Whether the next payment is by card, and for just this amount."""
    paid = next((one for one in below[:3] if one.says in ("card", "total")), None)
    return paid is not None and paid.says == "card" and abs(paid.amount) == amount


def _is_balance(amount: Decimal, above: list[_Entry]) -> bool:
    """Whether something already paid or owed has changed what is due."""
    settled = [one for one in above[-4:] if one.says in _PAYMENTS and one.amount]
    return bool(settled) and (not amount or all(abs(one.amount) != amount for one in settled))


def _follows_payment(amount: Decimal, above: list[_Entry], below: list[_Entry]) -> bool:
    """Whether something paid or owed before stands among the amounts that lead to this one."""
    settled = [one for one in above[-5:] if one.says in _APART and one.amount]
    taxed = amount - sum(one.amount for one in above if one.says == "tax")
    if not sum(one.amount for one in settled):  # as when the last bill was paid in full
        return False
    if any(abs(one.amount) in (amount, taxed) for one in settled):  # it is the item
        return False
    own = [one for one in above if one.says not in (*_PAYMENTS, *_APART)]
    return not _adds_up(amount, own, below)


def _paid(below: list[_Entry]) -> set[Decimal]:
    """What was handed over, less the change."""
    return {
        abs(given.amount) - abs(change.amount)
        for index, change in enumerate(below)
        if change.says == "change"
        for given in below[max(0, index - 2) : index]
        if abs(given.amount) > abs(change.amount) and (change.amount or given is below[index - 1])
    }


def _adds_up(amount: Decimal, above: list[_Entry], below: list[_Entry]) -> bool:
    """Whether it is a subtotal and its additions, or two amounts of which one is a tax."""
    for index, entry in enumerate(above):
        rest = [one.amount for one in above[index + 1 :] if one.says not in ("total", "subtotal")]
        if entry.says == "subtotal" and amount - abs(entry.amount) in _sums(rest) - {0}:
            return True
    sections = [one.amount for one in above if one.says in ("total", "subtotal")]
    taxes = sum(one.amount for one in above[-2:] if one.says == "tax")
    if len(sections) > 1 and all(sections) and amount in (sum(sections), sum(sections) + taxes):
        return True
    near = [one for one in (*above, *below) if one.amount]
    pairs = ((a, b) for a, b in combinations(near, 2) if "tax" in (a.says, b.says))
    return any(abs(a.amount + b.amount) == amount for a, b in pairs)


def _sums(amounts: list[Decimal]) -> set[Decimal]:
    """All that the last few amounts can come to, each added, taken away or left out."""
    sums = {Decimal()}
    for amount in [amount for amount in amounts if amount][-5:]:
        sums |= {known + sign * amount for known in sums for sign in (1, -1)}
    return sums


def _leads_to(earlier: Candidate, later: Candidate) -> bool:
    """Whether the lines between two totals turn the first into the second."""
    layout = earlier.layout
    if later.layout is not layout or earlier.key == later.key or not later.amount:
        return False
    first, last = layout.row(earlier.value.start), layout.row(later.value.start)
    if not 0 < last - first <= _BLOCK:
        return False
    step = abs(later.amount) - earlier.size
    between = [one for one in _entries(layout, first + 1, last - 1) if one.amount]
    if any(one.says in (*_PAYMENTS, "change") for one in between):
        return False
    if abs(step) <= _ROUNDING:
        return True
    if step < 0 and not any(one.says == "discount" for one in between):
        return False
    return step in _sums([one.amount for one in between])


def paid_amount(layout: Layout, labelled: list[Candidate]) -> list[Candidate]:
    """An amount with no good label that is the total rounded, or just what the customer paid."""
    best = next((one for one in ranked(labelled) if one.amount), None)
    if best and best.amount:
        layout, row = best.layout, best.layout.row(best.value.start)
        match list(_entries(layout, row + 1, row + 2)):
            case [step, end] if end.says not in (*_PAYMENTS, "change"):
                if 0 < abs(step.amount) == abs(end.amount - best.amount) <= _ROUNDING:
                    score = best.score + weights.ROUNDED_TOTAL
                    return [_unlabelled(layout, end, score, "it is the total after rounding")]
        return []
    entries = list(_entries(layout, layout.line_count - REACH // 2, layout.line_count))
    says = [one.says for one in entries]
    if "change" in says:
        at = max(0, says.index("change") - 1)
        paid = _paid(entries[max(0, at - 1) : at + 2])
    elif "tendered" in says:
        at = says.index("tendered")
        paid = {entries[at].amount}
    else:
        return []
    for entry in reversed(entries[max(0, at - 4) : at]):
        if entry.amount in paid and entry.says != "tendered":
            return [_unlabelled(layout, entry, weights.PAID_SCORE, "it is what was paid")]
    return []


def _unlabelled(layout: Layout, entry: _Entry, score: float, why: str) -> Candidate:
    quote = Span(layout.cells(layout.row(entry.line.start))[0].start, entry.value.end)
    doubt = f"it has no label of its own, but {why}"
    return Candidate(layout, quote, entry.value, entry.amount, score, doubt=doubt)


def doubt_split_tax(candidates: list[Candidate]) -> None:
    """Two taxes on lines that follow each other are parts of the tax, even where they are equal."""
    parts = [one for one in candidates if one.role is PhraseRole.SHORT and one.amount]
    for one, other in pairwise(parts):
        rows = [each.layout.row(each.value.start) for each in (one, other)]
        names = {each.label and each.layout.key(each.label) for each in (one, other)}
        if one.layout is other.layout and 0 < rows[1] - rows[0] <= len(names):
            one.doubt = other.doubt = "it may be only one of several taxes"


def doubt_part_paid(candidates: list[Candidate]) -> None:
    """A deposit with another payment on the next line is not all that was paid."""
    for one in candidates:
        row = one.layout.row(one.value.start)
        near = (*_entries(one.layout, row - 1, row - 1), *_entries(one.layout, row + 1, row + 1))
        if any(each.says in _PAYMENTS and abs(each.amount) not in (0, one.size) for each in near):
            one.doubt = one.doubt or "it may be only one of several payments"


def confirm_sums(field: Field, found: Mapping[str, list[Candidate]]) -> None:
    """Raise the candidates that make a `sum_of` come out. If none does, doubt its terms."""
    failed: list[list[Candidate]] = []
    for terms in field.sum_of:
        names = [field.name, *(term.removeprefix("-") for term in terms)]
        signs = [-1, *(-1 if term.startswith("-") else 1 for term in terms)]
        options = [[c for c in ranked(found.get(name, []))[:4] if c.amount] for name in names]
        for picked in islice(product(*options), 256):
            if sum(s * (c.amount or 0) for s, c in zip(signs, picked, strict=True)) == 0:
                for candidate in picked:
                    candidate.score += weights.SUM_HOLDS
                    candidate.summed = True
                    candidate.doubt = None if candidate.role > PhraseRole.HINT else candidate.doubt
                return
        if all(options) and all(len(term) == 1 for term in options[1:]):
            failed.append([term[0] for term in options])
        elif options[0] and not all(options):
            _doubt_gross(options[0][0], [one for term in options[1:] for one in term])
    for total, *parts in failed:
        base = max(parts, key=lambda one: one.size)
        # A subtotal that equals the total is gross, if a tax is then said to be within it.
        gross = base.size == total.size and any(
            one.position > total.position or one.layout.says(*one.quote, "words.including")
            for one in parts
            if one is not base
        )
        if gross or (total.summed and _has_extras(base, total)):
            base.score = 0
        else:
            for one in parts:
                one.doubt = one.doubt or f"it does not add up to {field.name}"


def _doubt_gross(total: Candidate, parts: list[Candidate]) -> None:
    """A subtotal that equals the total may hold a tax, though none could be read."""
    row = total.layout.row(total.value.start)
    if any(one.says == "tax" and one.amount for one in _entries(total.layout, row, row + _BLOCK)):
        for one in parts:
            if one.size == total.size:
                one.doubt = one.doubt or "it equals the total, which may include a tax"


def _has_extras(base: Candidate, total: Candidate) -> bool:
    """Whether shipping or a discount follows a subtotal, which is then not the net amount."""
    layout = base.layout
    rows = (layout.row(base.value.start) + 1, layout.row(total.value.start) - 1)
    if total.layout is not layout or rows[1] - rows[0] > _BLOCK:
        return False
    between = [one for one in _entries(layout, *rows) if one.amount]
    extra = bool(between) and between[0].says != "tax"
    return extra and total.size - base.size in _sums([one.amount for one in between])


def column_total(target: Target, layout: Layout, label: Span) -> list[Candidate]:
    """Where a column that the field's label heads meets a row of totals."""
    cell = layout.cell(label.start)
    if layout.mentions(*cell) or layout.text[cell.end - 1] == ":":
        return []
    caption = weigh(target, layout, lead(layout, label), label, cell.end)
    if not caption or caption.role is not PhraseRole.LABEL or caption.strays:
        return []
    parts: list[Decimal] = []
    totals = phrases(*names_of("total"), "words.totals")
    for under in islice(layout.column(cell), _MOST_ROWS):
        mention = only_value(target.field, layout, under)
        if mention is None or not isinstance(amount := key_of_mention(mention), Decimal):
            break
        row = layout.cells(layout.row(under.start))
        names = [one for one in row if one < under and layout.key(one) in totals]
        if names and parts:
            found = caption.candidate(layout, names[-1].start, Span(mention.start, mention.end))
            found.key, found.label, found.summed = amount, label, sum(parts) == amount
            found.score += weights.COLUMN_ADDS_UP * found.summed
            found.doubt = None if found.summed else "the amounts above it do not add up to it"
            return [found]
        parts.append(amount)
    return []
