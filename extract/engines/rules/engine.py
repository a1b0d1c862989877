"""The engine's steps in order: find labels, gather candidates, weigh them, choose."""

import re
from collections import defaultdict

from sourcemark.domain.findings import BY_RULES, Answer
from sourcemark.domain.spec import Spec
from sourcemark.domain.values import Money
from sourcemark.extract.content import Content
from sourcemark.extract.engines.rules import setting, weights
from sourcemark.extract.engines.rules.candidates import Candidate, choose, choose_many, ranked
from sourcemark.extract.engines.rules.figures import agreements, dates, sums
from sourcemark.extract.engines.rules.figures.date_ranges import prefer_ranges, range_ends
from sourcemark.extract.engines.rules.figures.hedges import unhedged
from sourcemark.extract.engines.rules.figures.labelled import figures, year_above
from sourcemark.extract.engines.rules.forms import prefer_titled, unwrapped
from sourcemark.extract.engines.rules.known_forms import KnownForms
from sourcemark.extract.engines.rules.tables import FIGURES, TableRows
from sourcemark.extract.engines.rules.texts.codes import title_number
from sourcemark.extract.engines.rules.texts.jurisdictions import jurisdictions
from sourcemark.extract.engines.rules.texts.labelled import texts
from sourcemark.extract.engines.rules.texts.letterheads import letterhead
from sourcemark.extract.kinds.titles import is_described, match_kind
from sourcemark.extract.labels.targets import PhraseRole, SearchPlan, Target, plan
from sourcemark.extract.labels.vocabulary import phrases
from sourcemark.extract.layout import Layout, Span

Found = dict[str, list[Candidate]]

_INNER_ITEM = re.compile(r"\w\[\d+\]")
_PARTIES = 300  # a seller and a buyer are named within this many characters
_REMARK = 40  # characters


def point(content: Content, spec: Spec) -> Answer:
    """Point at the words that state each field. A field that nothing supports gets no pointer."""
    sought = plan(spec := spec.for_engines)
    fields = [target for target in sought.targets if not target.columns]
    found: Found = {target.field.name: [] for target in fields}
    tables = {target.field.name: TableRows(target) for target in sought.targets if target.columns}

    layouts = _layouts(content, sought.words)
    heads = [layout for layout in layouts if layout.page is content.summary] or layouts
    kind = match_kind(heads[0], spec, title_number) if heads else "other"
    if kind == "other":
        return Answer({name: [] for name in found}, {name: [] for name in tables}, BY_RULES)
    known = KnownForms(content, sought)
    for layout in layouts:
        _read_page(known.left_for(layout), layout, found, tables)
    titled = [target for target in fields if target.concept.titled]
    title = title_number(layouts[0]) if titled else None
    for target in titled:
        if title and target.field.type == "text":
            found[target.field.name].append(title)
    _weigh(fields, layouts, found)
    if kind == "same" or _corroborated(found):
        _guess(fields, layouts, found)
    elif is_described(spec.kind.lower()):
        found = {name: [one for one in found[name] if _plainly_named(one)] for name in found}
    for target in fields:
        name = target.field.name
        if found[name]:
            setting.suspect_others(target, layouts, found[name])
        if target.field.type == "text":
            found[name] = [one for one in found[name] if one.is_whole_text]
        found[name] = (choose_many if target.field.many else choose)(found[name])
    _borrow(fields, layouts, found, title)
    pointers = {name: [one.pointer() for one in chosen] for name, chosen in found.items()}
    rows = {name: table.rows() for name, table in tables.items()}
    return known.over(Answer(pointers, rows, BY_RULES))


def _layouts(content: Content, words: frozenset[str]) -> list[Layout]:
    layouts, offset = [], 0
    for page in content.pages:
        if page.text and not page.text.isspace():
            layouts.append(Layout(content, page, offset, words))
            offset += len(page.text)
    return layouts


def _read_page(
    sought: SearchPlan, layout: Layout, found: Found, tables: dict[str, TableRows]
) -> None:
    labels: dict[Target, list[Span]] = defaultdict(list)
    for start, end, targets in sought.labels.find(layout.text):
        for target in () if _heads_other_invoices(layout, start) else targets:
            labels[target].append(Span(start, end))
    for target in sought.targets:
        name = target.field.name
        if target.columns:
            tables[name].read(layout, labels)
            continue
        for label in labels[target]:
            if target.field.range:
                found[name] += range_ends(target, layout, label)
            elif target.field.type in FIGURES:
                summed = target.concept.closes and not target.field.many
                footed = sums.column_total(target, layout, label) if summed else []
                found[name] += footed or figures(target, layout, label)
            elif target.concept.shape == "jurisdiction" and target.field.type == "text":
                found[name] += jurisdictions(target, layout, label)
            else:
                for one in texts(target, layout, label, sought.captions):
                    one.label = label
                    found[name] += filter(None, [unwrapped(target, one)])


def _heads_other_invoices(layout: Layout, at: int) -> bool:
    """Whether this is in the header of a list such as "Outstanding invoices"."""
    row = layout.row(at)
    if not row or len(layout.cells(row)) < 3 or len(title := layout.cells(row - 1)) != 1:
        return False
    return layout.key(title[0]) in phrases("sorts.words.other_invoices")


def _weigh(fields: list[Target], layouts: list[Layout], found: Found) -> None:
    for target in fields:
        name = target.field.name
        if target.field.type in FIGURES:
            found[name] = unhedged(target, found[name])
        if target.concept.shape == "name":
            found[name] = _weigh_names(found[name])
        if target.field.many:
            continue
        _prefer_outer(found[name])
        if found[name]:
            setting.weigh_corrected(target, layouts[0], found[name])
        if target.field.type == "date":
            kept = prefer_ranges(found[name])
            found[name] = agreements.in_context(target, [one for one in kept if not one.ranged])
            found[name] += [one for one in kept if one.ranged]
            found[name] += agreements.period_ends(target, layouts, found[name])
            dates.beside_rivals(target, found[name])
            dates.in_mail_header(target, found[name])
        if target.concept.shape == "identifier":
            prefer_titled(layouts[0], found[name])
        if target.concept.name == "tax":
            sums.doubt_split_tax(found[name])
        if target.concept.name == "settled":
            sums.doubt_part_paid(found[name])
        if target.concept.closes:
            found[name] = sums.weigh_totals(sums.as_qualified(target.field, found[name]))
    for target in fields:
        sums.confirm_sums(target.field, found)


def _weigh_names(names: list[Candidate]) -> list[Candidate]:
    """Drop a code or a denial in a name's place, and doubt a clerk or a past owner."""
    for one in names:
        layout = one.layout
        end = min(layout.line_at(one.value.end - 1).end, one.value.end + _REMARK)
        clerk = one.label and layout.key(one.label) in phrases("seller.clerks")
        clerk = clerk and not layout.says(max(end - _PARTIES, 0), end + _PARTIES, "seller.buyers")
        if layout.says(one.value.end, end, "words.ended"):  # `Ann Cole (ceased on 1 May 2024)`
            one.doubt = "the words after it say that this has ended"
        elif clerk and not layout.says(*one.value, "words.legal_forms", "words.trades"):
            one.role, one.score = PhraseRole.HINT, min(one.score, PhraseRole.HINT)
            one.doubt = "it may be the clerk who made the sale"
    return [one for one in names if not _is_no_name(one.layout.of(one.value).split())]


def _is_no_name(words: list[str]) -> bool:
    if len(words) < 2:
        word = "".join(words)  # `NOL001`, but neither `Studio101` nor `123.example`
        return sum(map(str.isdigit, word)) > 2 and "." not in word and not word.istitle()
    return words[0].lower() in phrases("words.none") and words[1].islower()


def _prefer_outer(candidates: list[Candidate]) -> None:
    """In JSON or XML, an item of an inner list speaks for itself and not for the document."""
    paths = {}
    for one in candidates:
        if one.layout.content.conventions.keyed:
            paths[one] = one.layout.of(one.quote).partition(": ")[0]
    least = min((path.count(".") for path in paths.values()), default=0)
    for one, path in paths.items():
        if _INNER_ITEM.search(path):
            one.score += weights.INNER_ITEM
            one.doubt = one.doubt or "it belongs to one item of a list"
        elif one.role is PhraseRole.SHORT and path.count(".") > least:
            one.score += weights.DEEPER_KEY


def _plainly_named(candidate: Candidate) -> bool:
    """Any letter has a "date" and a "from"; those words alone do not make it an invoice."""
    if candidate.prose or candidate.role is PhraseRole.HINT:
        return False
    readings = candidate.key if isinstance(candidate.key, tuple) else ()  # of an ambiguous value
    priced = candidate.amount is not None or any(isinstance(one, Money) for one in readings)
    return candidate.role is PhraseRole.LABEL or priced


def _corroborated(found: Found) -> bool:
    """Whether labels show that a document with no title is what the spec is for."""
    return len(found) > 1 and any(any(map(_plainly_named, ranked(each))) for each in found.values())


def _guess(fields: list[Target], layouts: list[Layout], found: Found) -> None:
    """Add the values that have no label, but stand where such values do."""
    for target in fields:
        candidates, concept = found[target.field.name], target.concept
        best = ranked(candidates)[:1]
        if concept.closes:
            candidates += sums.paid_amount(layouts[-1], candidates)
        if concept.alone and not best:
            candidates += dates.lone_date(target, layouts)
        if concept.signed and not best:
            candidates += agreements.preamble_date(target, layouts[0]) or agreements.dateline(
                layouts
            )
        if concept.head and not (best and best[0].role > PhraseRole.HINT):
            candidates[:] = ranked(candidates + letterhead(target, layouts))[:1]


def _borrow(
    fields: list[Target], layouts: list[Layout], found: Found, title: Candidate | None
) -> None:
    """Fill the fields that another field's value answers."""
    by_concept = {target.concept.name: target.field.name for target in fields}
    for target in fields:
        name, period = target.field.name, target.field.period
        if not found[name] and (other := by_concept.get(target.concept.otherwise or "?")):
            found[name] = agreements.stand_in(target, found[other], layouts)
        number = found.get(by_concept.get(target.concept.follows or "?", ""), [])
        if title and target.concept.follows and all(one.key == title.key for one in number):
            number = [title]
        if len(number) == 1 and all(one.role <= PhraseRole.HINT for one in found[name]):
            found[name] = dates.beside_number(number[0]) or found[name]
        elif len(number) == 1:
            dates.against_number(number[0], found[name])
        if period and not found[period] and len(found[name]) == 1:
            layout = found[name][0].layout
            if year := year_above(layout, found[name][0].value):
                why = f"it heads the column that holds {name}"
                found[period] = [Candidate(layout, year, year, None, 0, doubt=why)]
