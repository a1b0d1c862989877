"""Which of a case's documents are copies of one, and which share a number but disagree."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any

from sourcemark.cases.matching.references import accounts, reference
from sourcemark.domain.cases import CaseDocument, CaseFinding
from sourcemark.domain.findings import CONFIDENCES, Citation
from sourcemark.domain.flags import ACCOUNT, Conflict, ConflictSide, Duplicate
from sourcemark.domain.spec import DocumentKind, Spec
from sourcemark.domain.values import Value, canonical
from sourcemark.extract.content import Content
from sourcemark.extract.kinds.titles import shown_kind
from sourcemark.normalize import compare, names

SELLERS = ("seller", "supplier", "vendor")
# Under one key a document meets no more than this many others, so that no input costs every pair.
_MOST_RIVALS = 8
_STANDINGS = (*CONFIDENCES, "ambiguous", "unverified", "failed", "rejected")


@lru_cache(64)
def compared(spec: Spec, kind: str) -> dict[str, str]:
    """The fields that tell two documents of a kind apart, by their part in it. Empty if none do."""
    own = {each.name: each for each in spec.of(kind).fields if not (each.many or each.columns)}
    seller = next((name for name in SELLERS if name in own), "")
    numbers = [f"{word}_number" for word in (kind, *kind.split("_"))]
    numbers += ["number", "invoice_number"] * bool(seller and "total" in own)
    number = next((name for name in numbers if name in own and own[name].type == "text"), "")
    day = "issue_date" if "issue_date" in own else "date"
    parts = {"number": number, "seller": seller, "total": "total", "date": day}
    return {part: name for part, name in parts.items() if name in own} if number else {}


def inputs(spec: Spec) -> set[str]:
    kinds = [kind.name for kind in spec.kinds] or [spec.kind]
    return {name for kind in kinds for name in compared(spec, kind).values()}


@dataclass(eq=False)
class Copies:
    """One document, however often it came."""

    documents: list[CaseDocument]
    parts: dict[str, str]
    near: list[str] = field(default_factory=list)  # the near matches that joined them
    disputed: str | None = None  # the field of an open conflict with another
    repeats: bool = False  # it is the later of the two in that conflict
    _accounts: set[str] = field(default_factory=set)
    _best: dict[str, tuple[list[CaseFinding], int]] = field(default_factory=dict)
    _read: int = 0  # how many of the copies were read for accounts

    @property
    def first(self) -> CaseDocument:
        return self.documents[0]

    def about(self, name: str) -> list[CaseFinding]:
        """A field's findings in the copy that states it best. A person's word comes first."""
        # Each copy is looked at once, however many come after it.
        best, seen = self._best.get(name, ([], 0))
        for each in self.documents[seen:]:
            own = each.about(name)
            best = own if own and (not best or _rank(own) < _rank(best)) else best
            self._best[name] = best, len(self.documents)
        return best

    def finding(self, part: str) -> CaseFinding | None:
        return next(iter(self.about(self.parts.get(part, part))), None)

    def value(self, part: str) -> Any:
        return finding.current.value if (finding := self.finding(part)) else None

    def text(self, part: str) -> str:
        """A name or a number, whatever type the spec gives it. Empty if there is none."""
        return "" if (value := self.value(part)) is None else canonical(value)

    def accounts(self) -> set[str]:
        """Those that its copies name, but for one whose total a person has rejected."""
        for each in self.documents[self._read :]:
            if {f.current.status for f in each.about("total")} - {"rejected"}:
                self._accounts.update(accounts(each.pages()))
        self._read = len(self.documents)
        return self._accounts

    @cached_property
    def title(self) -> str:
        """Under a spec of one kind, a credit note or a reminder may give an invoice's number."""
        shown = shown_kind(Content(self.first.pages(), {}, None), (DocumentKind(self.first.kind),))
        return shown.sort.known if shown and shown.sort.kind != self.first.kind else ""


def _rank(findings: list[CaseFinding]) -> tuple[bool, bool, int]:
    now = findings[0].current
    standing = now.confidence or now.status
    place = _STANDINGS.index(standing) if standing in _STANDINGS else len(_STANDINGS)
    return now.value is None, not findings[0].decision, place


@dataclass
class Matches:
    distinct: list[Copies] = field(default_factory=list)
    conflicts: list[Conflict] = field(default_factory=list)

    def duplicates(self) -> list[Duplicate]:
        return [
            Duplicate(
                case=each.case,
                document=each.path,
                source_id=each.source_id,
                duplicate_of=copies.first.path,
                near_match="; ".join(dict.fromkeys(copies.near)) or None,
            )
            for copies in self.distinct
            for each in copies.documents[1:]
        ]


def match(spec: Spec, sources: Sequence[CaseDocument]) -> Matches:
    made, same_file = Matches(), dict[str, Copies]()
    index = defaultdict[Hashable, list[Copies]](list)
    disputes: list[tuple[Copies, Copies, str, str | None]] = []
    parts = {kind: compared(spec, kind) for kind in {each.kind for each in sources}}
    for source in sorted(sources, key=lambda each: each.copy):
        if source.source_id in same_file:
            same_file[source.source_id].documents.append(source)
            continue
        own = Copies([source], parts[source.kind])
        keys = _keys(own)
        rivals = dict.fromkeys(each for key in keys for each in index.get(key, ()))
        judged = [(each, *found) for each in rivals if (found := _judge(spec, each, own))]
        if agreed := next((each for each in judged if not each[1]), None):
            own, _, near = agreed
            own.documents.append(source)
            own.near += filter(None, [near])
        else:
            made.distinct.append(own)
            disputes += ((each, own, part, near) for each, part, near in judged[:1])
        same_file[source.source_id] = own
        for key in keys:
            if len(index[key]) < _MOST_RIVALS and own not in index[key]:
                index[key].append(own)
    for earlier, later, part, near in disputes:  # now that each side has all its copies
        made.conflicts.append(conflict := _conflict(earlier, later, part, near))
        if conflict.subject not in later.first.decided_subjects:
            earlier.disputed = later.disputed = conflict.topic
            later.repeats = True
    return made


def _keys(own: Copies) -> list[Hashable]:
    if not own.parts or not (number := own.text("number")):
        return []
    seller, total = own.text("seller"), own.value("total")
    others = (names.name_of(seller).base if seller else None, getattr(total, "amount", None), None)
    return [(own.first.kind, key, each) for each in others for key in reference(number).keys]


def _judge(spec: Spec, one: Copies, other: Copies) -> tuple[str, str | None] | None:
    """None for two documents. Else the part in dispute, empty for a copy, and any near match."""
    if not reference(one.text("number")).same(reference(other.text("number"))):
        return None
    sellers, near = [each.text("seller") for each in (one, other)], None
    known = all(sellers) and bool(names.spellings(sellers[0]) & names.spellings(sellers[1]))
    if all(sellers) and not known:
        if not (how := names.nearly(*sellers)):
            return None
        near = f'"{sellers[0]}" and "{sellers[1]}" are a near match: {how}'
    total, day = (_agree(spec, part, one, other) for part in ("total", "date"))
    if (day is False and not known) or (not spec.kinds and one.title != other.title):
        return None
    if total is False or day is False:
        return "total" if total is False else "date", near
    rejected = any(f.current.status == "rejected" for c in (one, other) for f in c.about("total"))
    if not (known or total or day or rejected):
        return None
    if _other_account(one, other) and _other_account(other, one):
        return ACCOUNT, near
    if near and not (total and (near.endswith(names.NO_FORM) or _misread(near, one, other))):
        return "seller", near
    return "", near


def _agree(spec: Spec, part: str, one: Copies, other: Copies) -> bool | None:
    stated = [each.value(part) for each in (one, other)]
    if None in stated or part not in one.parts:
        return None
    return len(set(compare.sides(spec.leaves[one.parts[part]], stated))) == 1


def _misread(near: str, *both: Copies) -> bool:
    """Whether OCR read the name that is a letter out."""
    cited = ((f.document, f.current.citation) for each in both if (f := each.finding("seller")))
    return near.endswith(names.ONE_LETTER) and any(
        page.read_by_ocr(place.start or 0, place.end or 0)
        for document, place in cited
        for page in document.pages()
        if place and page.number == place.page
    )


def _other_account(one: Copies, other: Copies) -> str | None:
    """An account that only the first names. An IBAN ends in its account's number."""
    theirs = tuple(other.accounts())
    lone = (
        a for a in one.accounts() if not (a.endswith(theirs) or any(b.endswith(a) for b in theirs))
    )
    return min(lone, default=None)


def _conflict(one: Copies, other: Copies, part: str, near: str | None) -> Conflict:
    topic, number = one.parts.get(part, part), one.value("number")
    what = f"{one.first.kind.replace('_', ' ')} {number}"
    reason = f"two documents are {what}, each with its own {topic.replace('_', ' ')}"
    return Conflict(
        case=other.first.case,
        topic=topic,
        number=number,
        status="open",
        values=[*_side(one, other, part), *_side(other, one, part)],
        reason=f"{reason}; {near}" if near else reason,
        near_match=bool(near),
    )


def _side(own: Copies, other: Copies, part: str) -> list[ConflictSide]:
    """An account is no finding, so a decision on it falls on the total that would go to it."""
    account = (_other_account(own, other) or min(own.accounts())) if part == ACCOUNT else None
    name = "total" if account else own.parts[part]
    return [
        side_of(account or each.current.value, [each], cited)
        for source in own.documents
        for each in source.about(name)
        for cited in [accounts(source.pages()).get(account) if account else each.current.citation]
        if (cited if account else each.current.value is not None)
    ]


def side_of(
    value: Any, findings: list[CaseFinding], cited: Citation | None, period: Value | None = None
) -> ConflictSide:
    source = findings[0].document
    return ConflictSide(
        value=value,
        source_id=source.source_id,
        published=source.published,
        document=source.path,
        period=period,
        quote=cited.quote if cited else None,
        page=cited.page if cited else None,
        finding_ids=[each.id for each in findings],
        decided=any(each.decision for each in findings),
        by_hand=any(each.by_hand for each in findings),
    )
