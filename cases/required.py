"""The documents that a spec requires of a case, and that it lacks."""

from collections.abc import Iterator, Sequence
from datetime import date

from sourcemark.cases.matching.holders import holder_of
from sourcemark.domain.cases import CaseDocument, CaseFinding, unsorted
from sourcemark.domain.spec import KIND, Check, Requirement, Spec
from sourcemark.domain.values import display
from sourcemark.exports.text import few
from sourcemark.normalize import compare, names

# The requirement, why it is not met, the documents that came close, and whom or what it is for.
Lack = tuple[Requirement, str, list[CaseDocument], CaseFinding | None]
_DOUBTED = ("ambiguous", "unverified", "failed")


def lacking(spec: Spec, sources: Sequence[CaseDocument], today: date) -> Iterator[Lack]:
    for wanted in spec.requires:
        stated = [each for source in sources for each in source.about(wanted.for_each)]
        subjects: dict[object, CaseFinding | None] = {} if wanted.for_each else {None: None}
        for each in (each for each in stated if each.current.value is not None):
            subjects.setdefault(compare.key(spec.leaves[wanted.for_each], each.current.value), each)
        if not subjects or any(each.current.status in _DOUBTED for each in stated):
            subject = wanted.for_each.replace("_", " ")
            yield wanted, f"it is not known who or what each {subject} is", [], None
        yield from _unmet(spec, wanted, sources, list(subjects.values()), today)


def _unmet(
    spec: Spec,
    wanted: Requirement,
    sources: Sequence[CaseDocument],
    subjects: list[CaseFinding | None],
    today: date,
) -> Iterator[Lack]:
    papers = [each for each in sources if each.kind in wanted.kinds]
    faults, hidden = _faults(spec, wanted, papers, today), unsorted(sources)[:3]
    known = [display(each.current.value) for each in subjects if each]
    named = {each: _names(wanted, each, known) for each in papers}
    by_name = dict[object, list[CaseDocument]]()
    for paper, own in named.items():
        for key in (key for name in own for key in _keys(name)):
            by_name.setdefault(key, []).append(paper)
    for subject in subjects:
        name = display(subject.current.value) if subject else ""
        theirs = [*dict.fromkeys(p for key in _keys(name) for p in by_name.get(key, ()))]
        theirs = theirs if subject else papers
        if not theirs:
            near = [p for p in papers[:50] if not named[p] or any(_near(name, n) for n in named[p])]
            kinds = " or ".join(wanted.kinds).replace("_", " ")
            absent = f"there is no {kinds} for {name}" if name else f"there is no {kinds}"
            notes = (_whose(paper, named[paper]) for paper in near)
            yield wanted, "; ".join([absent, *notes, *hidden]), near, subject
        elif all(faults[each] for each in theirs):
            why = few([faults[each] for each in theirs])
            yield wanted, f"for {name}, {why}" if name else why, theirs, subject
        elif name and theirs[1:] and any(map(faults.get, theirs)) and _are_namesakes(theirs):
            yield wanted, f"papers for {name} are of people born on different days", theirs, subject


def _whose(paper: CaseDocument, named: list[str]) -> str:
    said = f"is a near match: it names {named[0]}" if named else "names nobody"
    return f"{paper.path} {said}"


def _faults(
    spec: Spec, wanted: Requirement, papers: list[CaseDocument], today: date
) -> dict[CaseDocument, str]:
    """Why each does not meet the condition; empty if it does."""
    faults = dict.fromkeys(papers, "")
    for paper in papers:
        if any(each.current.confidence == "to_verify" for each in paper.about(KIND)):
            faults[paper] = f"the kind of {paper.path} is still to verify"
    if wanted.where and papers:
        from sourcemark.cases.checks import evaluate  # it imports polars

        for result in evaluate(spec, Check(wanted.id, "", wanted.where), [papers], today):
            if result.outcome != "pass":
                quotes = (
                    f'"{f.current.citation.quote}"' for f in result.used if f.current.citation
                )
                how = "fails" if result.outcome == "fail" else "is not known to meet"
                said = "; ".join(filter(None, (result.reason, *quotes)))
                faults[result.sources[0]] = f"{result.sources[0].path} {how} {wanted.where}: {said}"
    return faults


def _names(wanted: Requirement, paper: CaseDocument, known: list[str]) -> list[str]:
    if wanted.match:
        return [display(f.current.value) for f in paper.about(wanted.match) if f.current.value]
    return [holder.name] if wanted.for_each and (holder := holder_of(paper, known)) else []


def _are_namesakes(papers: list[CaseDocument]) -> bool:
    return len({holder.born for each in papers if (holder := holder_of(each))} - {None}) > 1


def _keys(name: str) -> set[object]:
    return {*names.spellings(name), *names.person(name)}


def _near(one: str, other: str) -> bool:
    first, second = (set(names.words(each)) for each in (one, other))
    return first <= second or second <= first or bool(names.nearly(one, other))
