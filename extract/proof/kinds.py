"""The finding that gives a document's kind, and what that kind means for its other findings."""

from collections.abc import Sequence
from dataclasses import replace

from sourcemark.domain.findings import BY_RULES, Answer, Citation, Finding, Pointer, doubted
from sourcemark.domain.spec import KIND, OTHER, Field, Spec
from sourcemark.domain.values import Money, Value
from sourcemark.extract.content import Content
from sourcemark.extract.kinds.titles import ShownKind, contradiction, shown_kind
from sourcemark.extract.labels.phrase_index import key_of
from sourcemark.extract.proof.evidence import ambiguous
from sourcemark.extract.proof.pictures import seen_on, with_seen
from sourcemark.extract.proof.places import Locator

_NONE = "it is none of the spec's kinds"


def find_kind(content: Content, spec: Spec, answers: Sequence[Answer], silence: Finding) -> Finding:
    """The kind that the first part's answer gives; or else the titles'; or else its fields'."""
    silence = replace(silence, field=KIND)
    shown = shown_kind(content, spec.kinds)
    if answers and (claims := answers[0].pointers.get(KIND)):
        return _claimed(content, spec, claims[0], shown, silence)
    if shown:
        return _by_titles(shown, replace(silence, answered_by=BY_RULES, custom_id=None))
    first = answers[0] if answers else Answer({}, {}, "")
    given = {name: each for name, each in first.pointers.items() if each}
    tables = {name: rows for name, rows in first.tables.items() if rows}
    own = ({*given, *tables} - {field.name for field in spec.of(OTHER).fields}).intersection
    kind = max(spec.kinds, key=lambda k: (len(own(f.name for f in k.fields)), -len(k.fields)))
    cells = (cell for rows in tables.values() for cell in rows[0].values())
    quotes = (_cite(content, each[0]) for each in (*given.values(), *cells) if each)
    if own(field.name for field in kind.fields) and (cited := next(filter(None, quotes), None)):
        why = "no title shows it; it was taken from the fields answered"
        return _found(silence, kind.name, cited, "Taken from the fields answered.", why)
    return replace(silence, reason=silence.reason or f"{_NONE}, as far as its words show")


def _cite(content: Content, pointer: Pointer) -> Citation | None:
    for page, start, end in Locator(content).places(pointer):
        return Citation(page, start, end, content.page(page).text[start:end])
    return None


def _found(origin: Finding, kind: str, cited: Citation, basis: str, doubt: str = "") -> Finding:
    found = replace(origin, status="found", value=kind, citation=cited, basis=basis, reason=None)
    return doubted(found, doubt) if doubt else replace(found, confidence="inferred")


def _by_titles(shown: ShownKind, origin: Finding) -> Finding:
    if shown.sort.kind == OTHER:
        why = f"{_NONE}: it reads as {_named(shown)}"
        return replace(origin, citation=shown.cited, reason=origin.reason or why)
    basis = "Read from its title." if shown.titled else "Judged from the words that it uses."
    doubt = "no title shows it plainly" if shown.confidence == "to_verify" else ""
    found = _found(origin, shown.sort.kind, shown.cited, basis, doubt)
    return replace(found, confidence=shown.confidence)


def _named(shown: ShownKind) -> str:
    name = (shown.sort.known or shown.sort.kind).replace("_", " ")
    return f"{'an' if name[0] in 'aeiou' else 'a'} {name}"


def _claimed(
    content: Content, spec: Spec, claim: Pointer, shown: ShownKind | None, origin: Finding
) -> Finding:
    kind = next((k.name for k in spec.kinds if key_of(k.name) == key_of(claim.value)), None)
    cited = _cite(content, claim)
    if shown and shown.sort.kind == kind and (shown.confidence == "established" or not cited):
        return _by_titles(shown, origin)
    against = shown if shown and shown.confidence == "established" else None
    doubt = f"its title is that of {_named(against)}" if against else ""
    if kind == OTHER and against:
        why = f"it was judged to be none of the spec's kinds, but {doubt}"
        return ambiguous(replace(origin, citation=against.cited), why, against.sort.kind, OTHER)
    if kind == OTHER:
        return replace(origin, citation=cited, reason=origin.reason or _NONE)
    if kind and cited:
        return _found(origin, kind, cited, "Judged from the quote.", doubt)
    why = "the quote is not in the document" if kind else "the value is not one of the kinds"
    unverified = replace(origin, status="unverified", reason=why)
    return with_seen(content, spec.leaves[KIND], unverified, [replace(claim, value=kind or "")])


def in_kind(
    content: Content, spec: Spec, findings: list[Finding], kind: Finding | None
) -> list[Finding]:
    """Amounts with the sign that their kind gives them, and in doubt where that kind is."""
    findings = [signed(spec.leaves.get(each.field), each) for each in findings]
    amounts = [isinstance(each.value, Money) for each in findings]
    if kind and (kind.confidence == "to_verify" or seen_on(kind)) and spec.asked.kinds:
        why = f"the document's kind is in doubt: {kind.reason}"
    elif any(amounts) and (other := contradiction(content, spec)):
        shows = "says that it is" if other.titled else "reads as"
        why = f'the document {shows} {_named(other)}: "{other.cited.quote}"'
    else:
        return findings
    return [doubted(f, why) if amount else f for f, amount in zip(findings, amounts, strict=True)]


def signed(field: Field | None, finding: Finding) -> Finding:
    """A credit note's total is negative, whether or not it is printed so."""
    if not (field and field.negative):
        return finding

    def negated(value: Value) -> Value:
        return replace(value, amount=0 - abs(value.amount)) if isinstance(value, Money) else value

    if finding.value is None:
        return replace(finding, candidates=tuple(dict.fromkeys(map(negated, finding.candidates))))
    basis = f"{finding.basis} In this kind of document it counts as negative."
    return replace(finding, value=negated(finding.value), basis=basis)
