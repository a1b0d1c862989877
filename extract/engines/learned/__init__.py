"""The engine that points by a model trained on the user's own examples."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache

from sourcemark.domain.findings import Answer, Finding
from sourcemark.domain.spec import KIND, Spec
from sourcemark.extract.engines import Answered, Outcomes, Task, rules
from sourcemark.extract.engines.learned.candidates import Search
from sourcemark.extract.engines.learned.model import VERSION, LearnedModel, Pick, chosen
from sourcemark.extract.proof.prove import prove

Chosen = Mapping[str, list[dict[str, Pick]]]  # by field

loaded = lru_cache(4)(LearnedModel.from_json)


@dataclass(frozen=True)
class LearnedEngine:
    learned: str  # the model's name
    body: str = ""  # its JSON, which is fetched from the ledger only when there is work to do
    models = ()

    @property
    def name(self) -> str:
        return self.learned

    def key(self, spec: Spec) -> tuple[object, ...]:
        return self.learned, VERSION, rules.VERSION

    def answer(self, task: Task, known: Outcomes) -> Answered:
        return answer(Search(task.content, task.spec), loaded(self.body), self.name)


def answer(search: Search, model: LearnedModel, name: str) -> Answered:
    return answered(*choose(search, model), model, name)


def choose(search: Search, model: LearnedModel) -> tuple[Search, Chosen]:
    picked: dict[str, list[dict[str, Pick]]] = {}
    for field in [] if search.is_for_rules else model.fields(search.spec):
        if (own := search.fields.get(field.name)) and own.leaves[0].name in model.weights:
            picked[field.name] = chosen(search, own, model.weights)
            search = of_kind(search, picked)
    return search, picked


def of_kind(search: Search, picked: Chosen) -> Search:
    """The search for the fields of the kind that was picked."""
    option = picked[KIND][0][KIND].option if search.spec.sorts and KIND in picked else None
    if option and option.judged != search.kind:
        return Search(search.content, search.spec, option.judged)
    return search


def answered(search: Search, picked: Chosen, model: LearnedModel, name: str) -> Answered:
    """The picks, and the rules' answer for every other field, with their proof."""
    ours, ruled = Answer({}, {}, name), search.ruled
    for field in (search.fields[each] for each in picked):
        rows = [
            {leaf.rpartition(".")[2]: model.pointers(leaf, pick) for leaf, pick in row.items()}
            for row in picked[field.name]
        ]
        if field.columns:
            ours.tables[field.name] = rows
        else:
            ours.pointers[field.name] = [one for row in rows for one in row[field.name]]
    theirs = ruled.only((ruled.pointers.keys() | ruled.tables.keys()) - picked.keys())
    findings = []
    for finding in prove(search.content, search.spec, [ours, theirs]):
        if finding.answered_by == name and finding.whole not in picked:
            finding = replace(finding, answered_by=ruled.answered_by)  # that it is not stated
        if finding.answered_by == name and (pick := pick_of(finding, picked)):
            finding = replace(finding, probability=model.probability(finding.field, pick))
        findings.append(finding)
    return Answered([ours, theirs], findings=findings)


def pick_of(finding: Finding, picked: Chosen) -> Pick | None:
    """The pick that a finding came of."""
    rows, cited = picked.get(finding.whole, []), finding.citation
    if finding.row is None:
        return rows[0].get(finding.field) if rows else None
    # The proof drops a list's repeats, so a finding's row is its pick's or an earlier one.
    for at in range(finding.row - 1, len(rows)) if cited else ():
        if (pick := rows[at].get(finding.field)) and (one := pick.option) and cited:
            inside = (cited.start or 0) < one.end and one.start < (cited.end or 0)
            if inside and one.line[0] == cited.page:
                return pick
    return None
