"""Training the `learned` engine for a spec, and putting a model to use."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import partial
from typing import Any, Literal

from sourcemark.batches.endpoint import configured_endpoint
from sourcemark.domain.errors import ConfigError
from sourcemark.domain.keys import digest, dumps
from sourcemark.domain.spec import Spec
from sourcemark.domain.values import to_json
from sourcemark.extract.engines.learned import answer, loaded
from sourcemark.extract.engines.learned.candidates import askable
from sourcemark.extract.engines.learned.model import VERSION
from sourcemark.extract.spec.load import load_spec
from sourcemark.ledger.database import Ledger
from sourcemark.ledger.records import Record
from sourcemark.ledger.store import models
from sourcemark.ledger.store.files import documents
from sourcemark.pipeline.context import Observer
from sourcemark.pipeline.evaluation.scores import Score, score
from sourcemark.pipeline.learn import sources
from sourcemark.pipeline.learn.examples import Example
from sourcemark.pipeline.learn.sources import MOST_EXAMPLES
from sourcemark.pipeline.learn.train import Trained, marks_of, train
from sourcemark.pipeline.operations.accuracy.evaluate import evaluate
from sourcemark.pipeline.options import PathLike
from sourcemark.pipeline.settings import load_settings, workspace_folder

# "unless-doubted" also holds back a first model that is worse than the rules, and one that lacks
# some of the examples of the model in use.
Use = Literal["unless-worse", "unless-doubted", "always", "never"]
FEWEST_EXAMPLES = 3  # fewer leave nothing to test on


@dataclass(frozen=True)
class Learning:
    """A stored model, and how it did on examples that it had not seen."""

    model: str
    spec: Spec
    examples: int
    in_use: bool
    replaces: str  # what was in use: a model, or the rules
    before: dict[str, int]  # how many of each field's labels that gets right
    trained: Trained

    @property
    def marks(self) -> list[Score]:
        return [each for own in self.trained.marks for each in own]

    def to_json(self) -> dict[str, Any]:
        fields = {
            name: score(each for each in self.marks if each.field.name == name) | {"before": right}
            for name, right in self.before.items()
        }
        lost = self.trained.lost
        return {
            "model": self.model,
            "spec": self.spec.name,
            "examples": self.examples,
            "in_use": self.in_use,
            "replaces": self.replaces,
            "fields": fields,
            "overall": score(self.marks) | {"before": sum(self.before.values())},
            "established_from": sure if (sure := self.trained.model.sure) <= 1 else None,
            "without_examples": [
                each.name for each in self.spec.fields if each.name not in self.trained.model.asked
            ],
            "follows_rules": self.trained.followed,
            "not_found": [dict(file=file, field=name, label=to_json(v)) for file, name, v in lost],
        }


def learn(
    truth: PathLike | None,
    *,
    spec: PathLike,
    workspace: PathLike | None,
    observer: Observer,
    use: Use = "unless-worse",
    from_findings: bool = False,
    **given: Any,
) -> Learning:
    """From a truth file or, with none, from the workspace's decisions."""
    read = None
    if truth is not None:
        # Whatever the settings say, since it only has the files read.
        given |= {"engine": "rules", "fallback_engine": "none"}
        read = evaluate(truth, spec=spec, workspace=workspace, observer=observer, **given)
    loaded_spec = read.asked.spec if read else load_spec(spec)
    with Ledger(workspace_folder(workspace), create=False) as ledger:
        with ledger.reading() as db:
            if read:
                examples = list(sources.of_truth(db, read.summary["run"], read.documents))
            else:
                examples = list(sources.of_decisions(db, loaded_spec))
            if from_findings:
                endpoint = configured_endpoint(load_settings(ledger.workspace).service)
                examples = sources.with_findings(db, loaded_spec, examples, endpoint)
        return learn_from(ledger, loaded_spec, examples, observer, use)


def learn_from(
    ledger: Ledger, spec: Spec, given: Sequence[Example], observer: Observer, use: Use
) -> Learning:
    """Train on any examples of the ledger's documents, and store the model."""
    examples = [each for each in given if any(page.text.strip() for page in each.content.pages)]
    if unread := len(given) - len(examples):
        observer.warn(f"{unread:,} of the examples could not be read, and are left out")
    if len(examples) < FEWEST_EXAMPLES:
        raise ConfigError(
            f'learning needs at least {FEWEST_EXAMPLES} examples for the spec "{spec.name}", and '
            f"has {len(examples)}; give a truth file, or decide findings in `sourcemark review`"
        )
    examples.sort(key=lambda each: (each.sha256, each.file))
    if len(examples) > MOST_EXAMPLES:
        observer.warn(f"{MOST_EXAMPLES:,} of the {len(examples):,} examples are used")
        del examples[MOST_EXAMPLES:]
    trained = train(spec, examples, partial(observer.progress, "learn"))
    if not trained.model.asked:
        raise ConfigError(
            "there is nothing to learn: no label was found in its document, or the rules read "
            "these files by their tags"
        )
    records = list(map(_record, examples, trained.marks))
    with ledger.reading() as db:
        old = models.in_use(db, spec.name)
    if old and (loaded(old.body).version != VERSION or not loaded(old.body).fields(spec)):
        old = None
    before = _before(spec, examples, records, old, trained)
    worse = sum(sum(each["right"].values()) for each in records) < sum(before.values())
    with ledger.writing() as db:
        if not all(documents.get_document(db, each.document_id) for each in examples):
            raise ConfigError("a case was erased while its documents were learned; learn again")
        name = models.add(db, spec.name, dumps(asdict(trained.model)), records)
    had = {each["sha256"] for each in old.examples} if old else set()
    if old and (lacked := len(had - {each.sha256 for each in examples})):
        observer.warn(
            f"the new model lacks {lacked:,} of the {len(had):,} files that {old.name} learned "
            "from, and was not tested on them"
        )
    held = {"unless-worse": old and worse, "unless-doubted": worse or (old and lacked)}
    if in_use := not held.get(use, use == "never"):
        put_to_use(ledger, name)
    replaces = old.name if old else "rules"
    return Learning(
        name, spec, len(examples), in_use or name == replaces, replaces, before, trained
    )


def put_to_use(ledger: Ledger, name: str) -> None:
    """From the next run on, this model answers for its spec."""
    with ledger.writing() as db:
        if (stored := models.get(db, name)) is None:
            raise ConfigError(f'there is no model "{name}"')
        models.use(db, stored)


def _record(example: Example, marks: Sequence[Score]) -> Record:
    known = {**example.rejected, **example.labels}
    return {
        "sha256": example.sha256,
        "labels": {name: digest(example.sha256, to_json(known[name]))[:16] for name in known},
        "right": {each.field.name: each.outcome == "right" for each in marks},
    }


def _before(
    spec: Spec,
    examples: Sequence[Example],
    records: Sequence[Record],
    old: models.StoredModel | None,
    trained: Trained,
) -> dict[str, int]:
    """An earlier model has seen some of these labels, so on those its own test stands."""
    tested = {
        (name, each["labels"][name]): right
        for each in (old.examples if old else ())
        for name, right in each["right"].items()
    }
    counts: dict[str, int] = {}
    for example, record, search in zip(examples, records, trained.searches, strict=True):
        findings = answer(search, loaded(old.body), old.name).findings if old else search.findings
        for each in marks_of(example, spec, findings or ()):
            name = each.field.name
            right = tested.get((name, record["labels"][name]), each.outcome == "right")
            counts[name] = counts.get(name, 0) + right
    return {
        name: counts[name] for name in sorted(counts, key=[f.name for f in askable(spec)].index)
    }
