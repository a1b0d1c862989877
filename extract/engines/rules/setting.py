"""Where a good label gives another's value: an earlier message's, document's or party's."""

import re
from collections.abc import Iterator
from functools import lru_cache

from sourcemark.domain.spec import DocumentKind
from sourcemark.domain.values import Money
from sourcemark.extract.engines.rules import weights
from sourcemark.extract.engines.rules.candidates import Candidate, ranked
from sourcemark.extract.engines.rules.figures.agreements import dateline
from sourcemark.extract.engines.rules.figures.sums import is_net_of
from sourcemark.extract.kinds.titles import shown_kind
from sourcemark.extract.labels.phrase_index import key_of, unaccented
from sourcemark.extract.labels.targets import Target
from sourcemark.extract.labels.vocabulary import lexicon, phrases, says
from sourcemark.extract.layout import Layout, Span

_QUOTED = re.compile(r"^>.*\n>", re.MULTILINE)
_ENDS_IN_COLON = re.compile(r"^.{0,200}:[ \r]*$", re.MULTILINE)
_OPENS_MESSAGE = re.compile(r"^(?:-{2,} ?([^\n-]{8,40})-{2}|(.{1,4}): .+\n([^\n:]{4,12}):)", re.M)
_NUMBERED = re.compile(r"\d\d?\.?\d?[.)]?\s")
_REMARK = re.compile(r": ?[a-z]")
_PRICED = re.compile(r"\d[.,]\d\d(?: ?(?:[^\w\s%]|[A-Z]{3}))?[ \t\r]*\Z")
_TITLE_LINES = 8
_LONGEST_TITLE = 120
_LONGEST_HEADING = 48
_MOST_TITLE_WORDS = 8
# Words further from a value than this, in characters, say nothing of it.
_NEAR = 200
# A heading speaks for this many lines.
_SECTION = 4
_OF_CLIENT = ("company_name", "registration_number", "incorporation_date", "revenue", "status")
_OF_AGREEMENT = ("agreement_date", "effective_date", "expiration_date")


def weigh_corrected(target: Target, first: Layout, candidates: list[Candidate]) -> None:
    """A credit note gives the `Invoice date` and the `Invoice total` of what it corrects."""
    if target.concept.name not in ("issue_date", "total") or not _is_credit_note(first):
        return
    for one in candidates:
        key = one.layout.key(one.label) if one.label else ""
        named = any(word in key for word in phrases("setting.invoices"))
        if named and not one.layout.says(*one.quote, "sorts.credit_note.titles"):
            one.weaken(weights.OF_CORRECTED, "it may be that of the invoice that this corrects")


def suspect_others(target: Target, layouts: list[Layout], candidates: list[Candidate]) -> None:
    """The suspicions that no arithmetic lifts, since another's figures add up just as well."""
    first, name = layouts[0], target.concept.name
    currencies = {_currency(one) for one in ranked(candidates)} - {None}
    amends = name in _OF_AGREEMENT and _is_titled(first, "setting.amendments")
    bills_part = target.concept.closes and _is_titled(first, "setting.part_invoices")
    unpaid = target.concept.closes and _is_stamped(first) and not _is_credit_note(first)
    renamed = name == "company_name" and _is_titled(first, "setting.renamings")
    sublet = name == "governing_law" and _is_titled(first, "setting.subleases")
    reminds = name == "issue_date" and _charges_for_delay(first)
    replies = not _only_forwards(first)
    for one in candidates:
        if replies and one.value.start >= _quoted_from(one.layout.text):
            one.suspicion = "it is in an earlier message, which this one may correct"
        elif len(currencies) > 1 and not target.field.many:
            one.suspicion = "the document gives it in another currency too"
        elif amends and one.label and not _is_own(one):
            one.suspicion = "it may be that of the agreement that this amends"
        elif bills_part and not one.summed:
            one.suspicion = "this bills a part of a job, and it may be the price of the whole"
        elif unpaid and (one.amount or 0) > 0:
            one.suspicion = "the document says that it was refunded or refused"
        elif target.concept.closes and _is_refunded(one) and not _is_credit_note(first):
            one.suspicion = "the words beside it say that the buyer receives it"
        elif name == "tax" and one.amount and any(_headings(one, "setting.reverse_charge")):
            one.suspicion = "it may be a tax that the buyer declares, and is not billed"
        elif name == "tax" and is_net_of(phrases("setting.withheld"), one):
            one.suspicion = "it is what is left of the tax once another is withheld"
        elif target.concept.closes and _under_title(one, "setting.whole_agreement"):
            one.suspicion = "it may be the price of the whole agreement"
        elif target.concept.closes and one.prose and one.layout.offset and not one.summed:
            one.suspicion = "it is in a later page's running text, which may be about another sum"
        elif reminds and _precedes_invoice(one):
            one.suspicion = "it may be the date of a reminder, and not of the invoice"
        elif sublet and one.layout.says(
            *one.layout.sentence(one.value.start), "setting.head_leases"
        ):
            one.suspicion = "it may be that of the head lease"
        elif renamed:
            one.suspicion = "the document changes the name, so this may be the old one"
        elif target.concept.titled and _under_earlier(one):
            one.suspicion = "it is under a heading for another document"
        elif name in _OF_CLIENT and _under_third_party(one):
            one.suspicion = "it is under a heading for another party"
    if amends and target.concept.signed and all(one.suspicion for one in candidates):
        candidates[:] = dateline(layouts) or candidates


def _is_credit_note(first: Layout) -> bool:
    shown = shown_kind(first.content, (DocumentKind("invoice"),))
    return shown is not None and shown.sort.known == "credit_note"


def _lines(layout: Layout, first: int, last: int) -> list[Span]:
    return [layout.line(row) for row in range(max(first, 0), min(last, layout.line_count))]


def _is_titled(first: Layout, titles: str) -> bool:
    """A sentence, a clause's heading and `Lease renewal: annual` are no titles."""
    lines = (unaccented(first.of(line)).strip() for line in _lines(first, 0, _TITLE_LINES))
    return any(
        not _REMARK.match(one, hit.end)
        and (one[hit.start].isupper() or len(one.split()) <= _MOST_TITLE_WORDS)
        for one in lines
        if len(one) < _LONGEST_TITLE and one[-1:] != "." and not _NUMBERED.match(one)
        for hit in lexicon(titles).find(one)
    )


def _is_stamped(layout: Layout) -> bool:
    hits = lexicon("setting.unpaid").find(layout.text) if not layout.is_sheet else ()
    return any(
        layout.key(line) in phrases("setting.unpaid")
        and not says(
            layout.text[line.end + 1 : line.end + _NEAR].partition("\n")[0], "setting.policy"
        )
        for line in {layout.line_at(hit.start) for hit in hits}
    )


def _only_forwards(first: Layout) -> bool:
    """Whether a mail passes a message on, with no amount or date of its own to set against it."""
    subject = first.content.metadata.get("subject", "").partition(":")[0]
    if key_of(subject) not in phrases("setting.forwards"):
        return False
    body = first.text.find("\n\n") + 1
    own = first.mentions(body, max(_quoted_from(first.text), body))
    return all(one.kind not in ("money", "date") for one in own)


@lru_cache(4)
def _quoted_from(text: str) -> int:
    """Where a reply starts to quote the message that it answers, or else the end of the text."""
    starts = [found.start() for found in [_QUOTED.search(text)] if found]
    for line in _ENDS_IN_COLON.finditer(text):
        if any(map(str.isdigit, line[0])) and says(line[0], "setting.wrote"):
            starts.append(line.start())
    for line in _OPENS_MESSAGE.finditer(text):
        headed = line[1] or key_of(line[2]) in phrases("setting.senders")
        if line.start() and headed and key_of(line[1] or line[3]) in phrases("setting.replies"):
            starts.append(line.start())
    return min(starts, default=len(text))


def _currency(one: Candidate) -> str | None:
    values = (mention.value for mention in one.layout.mentions(*one.value))
    return next((value.currency for value in values if isinstance(value, Money)), None)


def _is_own(one: Candidate) -> bool:
    """Whether the words before a date in its sentence are the amendment's, about itself."""
    layout, at = one.layout, one.value.start
    start = layout.sentence(at).start if one.prose else layout.line_at(one.quote.start).start
    if not one.prose and layout.says(start, at, "setting.amendments"):
        return True
    start = max(start, layout.text.rfind(".\n", start, one.quote.start))
    if layout.says(start, at, "setting.itself"):
        return True
    own = lexicon("setting.this").find(layout.text, start, one.quote.end)
    return any(layout.says(hit.end, hit.end + 32, "setting.amendments") for hit in own)


def _is_refunded(one: Candidate) -> bool:
    line = one.layout.line_at(one.value.start)
    near = max(line.start, one.value.start - _NEAR), min(line.end, one.value.end + _NEAR)
    return (one.amount or 0) > 0 and not one.prose and one.layout.says(*near, "setting.in_favour")


def _headings(one: Candidate, words: str) -> Iterator[str]:
    """The lines just above it that have one cell, and a phrase of this list."""
    layout, row = one.layout, one.layout.row(one.quote.start)
    for line in _lines(layout, row - _SECTION, row):
        short = line.end - line.start < 2 * _NEAR
        if short and len(layout.cells(layout.row(line.start))) == 1 and layout.says(*line, words):
            yield layout.of(line).strip()


def _under_earlier(one: Candidate) -> bool:
    return any(line.endswith(":") for line in _headings(one, "setting.earlier"))


def _charges_for_delay(first: Layout) -> bool:
    """Whether a line bills it. An invoice's terms go on after the price, or list several."""
    lines = {first.line_at(hit.start) for hit in lexicon("setting.late").find(first.text)}
    return any(
        not first.is_prose(at)
        and _PRICED.search(first.text, at, to)
        and len(list(lexicon("owed.labels").find(first.text, at, to))) < 2
        for at, to in lines
    )


@lru_cache(4)
def _first_invoice(text: str) -> int:
    return next((hit.start for hit in lexicon("setting.invoices").find(text)), len(text))


def _precedes_invoice(one: Candidate) -> bool:
    layout = one.layout
    return not layout.offset and layout.line_at(one.value.start).end <= _first_invoice(layout.text)


def _under_third_party(one: Candidate) -> bool:
    """`Pike Inc. and Subsidiaries` and `Report to shareholders` head the client's own facts."""
    lines = _headings(one, "setting.third_parties")
    return any(_is_title(line) and not says(line, "setting.own_papers") for line in lines)


def _under_title(one: Candidate, words: str) -> bool:
    return any(map(_is_title, _headings(one, words)))


def _is_title(line: str) -> bool:
    return len(line) < _LONGEST_HEADING and ":" not in line[:-1]
