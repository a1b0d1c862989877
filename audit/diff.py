"""What changed between two runs: values and verdicts, each with what caused it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from sourcemark.domain.chunks import chunks
from sourcemark.domain.spec import KIND, Spec
from sourcemark.domain.values import from_json
from sourcemark.ledger.database import Db
from sourcemark.ledger.queries import diff
from sourcemark.ledger.queries.diff import ComparedDocument, Stated
from sourcemark.ledger.queries.findings import finding_id
from sourcemark.ledger.store import runs
from sourcemark.ledger.store.runs import Run

Change = dict[str, Any]
Pair = tuple[ComparedDocument | None, ComparedDocument | None]

_DOCUMENTS_AT_ONCE = 500
_MODEL_OPTIONS = ("endpoint", "model", "fallback_model", "effort")


@dataclass(frozen=True)
class _Side:
    run: Run
    spec: Spec
    members: Sequence[ComparedDocument]

    @cached_property
    def files(self) -> set[tuple[str, str]]:
        return {(each.case, each.file) for each in self.members}

    @cached_property
    def source_ids(self) -> set[str]:
        return {each.source_id for each in self.members}

    @cached_property
    def policies(self) -> set[str]:
        return {self.spec.policy, *(kind.policy for kind in self.spec.kinds)} - {""}

    @cached_property
    def questions(self) -> tuple[str, str]:
        """What the spec asks of a document, apart from its policies and periods."""
        kinds = tuple(
            replace(kind, policy="", fields=tuple(replace(f, period=None) for f in kind.fields))
            for kind in self.spec.kinds
        )
        return replace(self.spec, policy="", kinds=kinds).fields_version, self.spec.pictures

    @property
    def answerer(self) -> tuple[Any, ...]:
        """`batch` and `direct` send the same requests, so they are one."""
        options = self.run.options
        first = ["engine"] if options.get("fallback_engine") or not self.run.asks_model else []
        return tuple(map(options.get, [*first, *(_MODEL_OPTIONS if self.run.asks_model else ())]))


def changes(db: Db, before: Run, after: Run) -> Iterator[Change]:
    """Stream the values that differ, in the later run's order, and then the verdicts."""
    old, new = (
        _Side(run, runs.spec_of(db, run), diff.members(db, run.id)) for run in (before, after)
    )
    pairs = _paired(old.members, new.members)
    unlike = [(a, b) for a, b in pairs if not (a and b and a.proof_id == b.proof_id)]
    causes: dict[str, set[str]] = defaultdict(set)  # of changes to each case's values
    for chunk in chunks(unlike, _DOCUMENTS_AT_ONCE):
        stated = diff.stated(db, {m.proof_id for pair in chunk for m in pair if m})
        for pair in chunk:
            for change in _of_document(old, new, pair, stated):
                causes[change["case"]].update(change["causes"])
                yield change
    for a, b in pairs:
        if not (a and b and (a.source_id, a.published) == (b.source_id, b.published)):
            causes[_either(a, b).case].add(_file_or_cut(old, new, (a, b)))
    yield from _of_verdicts(db, old, new, causes)


def _either(before: ComparedDocument | None, after: ComparedDocument | None) -> ComparedDocument:
    member = after or before
    assert member
    return member


def _paired(before: Sequence[ComparedDocument], after: Sequence[ComparedDocument]) -> list[Pair]:
    """Each document with its earlier self: the same content in its case, or else the same path."""
    partners: list[ComparedDocument | None] = [None] * len(after)
    free = list(before)
    for name in (
        lambda each: (each.source_id, each.path),
        lambda each: each.source_id,
        lambda each: (each.case, each.path),
    ):
        waiting = defaultdict(list)
        for member in reversed(free):
            waiting[name(member)].append(member)
        for place, member in enumerate(after):
            if partners[place] is None and (alike := waiting.get(name(member))):
                partners[place] = alike.pop()
        free = sorted(member for left in waiting.values() for member in left)
    return [*zip(partners, after, strict=True), *((member, None) for member in free)]


def _of_document(
    old: _Side, new: _Side, pair: Pair, stated: dict[int | None, list[Stated]]
) -> Iterator[Change]:
    was, now = (
        _findings(side.spec, member, stated) for side, member in zip((old, new), pair, strict=True)
    )
    document = _either(*pair)
    kinds = [
        own[KIND, None].value if side.spec.sorts and own else side.spec.kind
        for side, own in ((old, was), (new, now))
    ]
    for field, row in now | was:
        a, b = was.get((field, row)), now.get((field, row))
        if _saying(old.spec, a) == _saying(new.spec, b):
            continue
        yield {
            "kind": "value",
            "case": document.case,
            "document": document.path,
            "field": field,
            "row": row,
            "change": "changed" if a and b else "added" if b else "removed",
            "before": _shown(pair[0], a),
            "after": _shown(pair[1], b),
            "causes": _causes(old, new, pair, field, other_kind=kinds[0] != kinds[1]),
        }


def _findings(
    spec: Spec, member: ComparedDocument | None, stated: dict[int | None, list[Stated]]
) -> dict[tuple[str, int | None], Stated]:
    if member is None:
        return {}
    if member.proof_id is None:
        return {(field.name, None): Stated(None, field.name) for field in spec.first_asked}
    return {(each.field, each.row): each for each in stated[member.proof_id]}


def _saying(spec: Spec, finding: Stated | None) -> object:
    """What must differ for there to be a change. A new quote, or a trailing zero, is none."""
    if finding is None or finding.status == "not_stated":
        return None
    leaf = spec.leaves.get(finding.field)
    value = from_json(leaf, finding.value) if leaf and leaf.type != "date" else finding.value
    return finding.status, value, finding.candidates


def _shown(member: ComparedDocument | None, finding: Stated | None) -> dict[str, Any] | None:
    if member is None or finding is None:
        return None
    return {
        "id": finding.digest and finding_id(member.source_id, finding.digest, member.copy),
        "status": finding.status,
        "value": finding.value,
        "candidates": finding.candidates,
    }


def _file_or_cut(old: _Side, new: _Side, pair: Pair) -> str:
    """It is the cut if both runs have the file, and only one of them has this part of it."""
    recut = all(
        (own.case, own.file) in other.files and own.source_id not in other.source_ids
        for own, other in zip(pair, (new, old), strict=True)
        if own
    )
    return "cut" if recut else "file"


def _of_runs(old: _Side, new: _Side) -> dict[str, bool]:
    """Whether each input that all documents share differs. Only a model reads the policy."""
    learned = [side.run.options.get("learned") for side in (old, new)]
    modelled = old.run.asks_model or new.run.asks_model
    return {
        "policy": modelled and old.policies != new.policies,
        "model": old.answerer != new.answerer,
        "learned_model": all(learned) and learned[0] != learned[1],
    }


def _causes(old: _Side, new: _Side, pair: Pair, name: str, *, other_kind: bool) -> list[str]:
    """Every input of the finding that differs; if none does, whatever must have."""
    before, after = pair
    if not (before and after):
        return [_file_or_cut(old, new, pair)]
    modelled = old.run.asks_model or new.run.asks_model
    respecified = old.questions != new.questions
    own = [f for side in (old, new) for f in side.spec.fields if f.name == name.partition(".")[0]]
    same_entry = len(own) == 2 and replace(own[0], period=own[1].period) == own[1]
    differing = {
        _file_or_cut(old, new, pair): before.source_id != after.source_id,
        # A model sees the whole spec, but the rules go mostly by the field's own entry.
        "spec": respecified and (modelled or not same_entry),
        "kind": other_kind and name != KIND,
        "period": len(own) == 2 and own[0].period != own[1].period,
        **_of_runs(old, new),
        "locale": before.locale != after.locale,
        "software": before.software != after.software
        and None not in (before.proof_id, after.proof_id),
    }
    causes = [cause for cause, differs in differing.items() if differs]
    if causes or respecified:
        return causes or ["spec"]
    if before.reading_id != after.reading_id:
        return ["reading"]
    if name == KIND and before.given_kinds != after.given_kinds:
        return ["kind"]
    return ["model" if modelled else "software"]


def _of_verdicts(db: Db, old: _Side, new: _Side, by_case: dict[str, set[str]]) -> Iterator[Change]:
    was, now = (diff.verdicts_of(db, side.run.id) for side in (old, new))
    asked = [(side.questions, side.spec.verdict) for side in (old, new)]
    shared = {"spec"} if asked[0] != asked[1] else set()
    shared |= {cause for cause, differs in _of_runs(old, new).items() if differs}
    for case in sorted(was | now):
        a, b = was.get(case), now.get(case)
        if a and b and (a.status, a.verdict) == (b.status, b.verdict):
            continue
        causes = shared | by_case.get(case, set())
        if not causes and a and b and a.dossier and b.dossier and a.dossier != b.dossier:
            fields = list(zip(old.spec.fields, new.spec.fields, strict=True))
            causes = {"spec" for f, g in fields if f.scope != g.scope}
            causes = causes | {"period" for f, g in fields if f.period != g.period} or {"findings"}
        yield {
            "kind": "verdict",
            "case": case,
            "document": None,
            "field": None,
            "row": None,
            "change": "changed" if a and b else "added" if b else "removed",
            "before": a and {"status": a.status, "value": a.verdict},
            "after": b and {"status": b.status, "value": b.verdict},
            "causes": sorted(causes or {"model"}),
        }
