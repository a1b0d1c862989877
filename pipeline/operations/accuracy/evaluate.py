"""An ordinary run over a truth file's documents, scored against its labels."""

import os
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path
from typing import Any

from sourcemark.domain.documents import printable
from sourcemark.domain.errors import ConfigError, suggest
from sourcemark.domain.findings import Finding
from sourcemark.domain.spec import KIND, OTHER, Spec
from sourcemark.domain.urls import on_disk
from sourcemark.extract.spec.load import load_spec
from sourcemark.ingest.sources.discover import discover
from sourcemark.ingest.sources.inputs import InputFile
from sourcemark.ledger.queries import cases
from sourcemark.ledger.store import runs
from sourcemark.ledger.store.custody import retention
from sourcemark.pipeline.context import Observer, RunContext
from sourcemark.pipeline.evaluation.scores import Score, mark, score
from sourcemark.pipeline.evaluation.truth_file import Labelled, load_truth, scored
from sourcemark.pipeline.operations import run
from sourcemark.pipeline.options import PathLike, RunOptions, absolute
from sourcemark.pipeline.settings import load_settings, workspace_folder
from sourcemark.pipeline.stages.loop import drive
from sourcemark.pipeline.summary import Summary

_PART = re.compile(r"(.+)/pages? \d+(?:-\d+)?", re.DOTALL)
_MINIMUM = re.compile(r"(?:(?P<field>[^=]+)=)? *(?P<number>\d*[.,]?\d+) *(?P<percent>%)?")


@dataclass(frozen=True)
class Evaluation:
    """A run, and a mark for each label. It has no marks while the run is paused."""

    asked: run.RunRequest
    summary: Summary
    marks: list[Score]
    minimums: dict[str, Fraction]
    documents: dict[str, Labelled]  # each row of the truth file, by its document

    def to_json(self) -> dict[str, Any]:
        by_field = {
            field.name: score(own)
            for field in scored(self.asked.spec)
            if (own := [each for each in self.marks if each.field is field])
        }
        below = [
            name
            for name, tally in by_field.items()
            if Fraction(tally["right"], tally["labelled"]) < self.minimums.get(name, 0)
        ]
        options = self.asked.options
        about = ("run", "status", "reason", "documents", "requests", "cost", "missing")
        return {
            "spec": self.asked.spec.name,
            "engine": options.engine,
            "model": next(iter(options.make_engine().models), None),
            **{key: self.summary[key] for key in about},
            "fields": by_field,
            "overall": score(self.marks),
            "min": {name: float(least) for name, least in self.minimums.items()},
            "below_min": below,
            "passed": (bool(self.marks) and not below) if self.minimums else None,
            "misses": [each.to_json() for each in self.marks if each.outcome != "right"],
        }


def evaluate(
    truth: PathLike,
    *,
    spec: PathLike,
    workspace: PathLike | None,
    observer: Observer,
    minimums: Sequence[str] = (),
    **given: object,
) -> Evaluation:
    """Everything about the truth file is checked before anything is read or sent."""
    folder, path = workspace_folder(workspace), on_disk(truth)
    settings, loaded = load_settings(folder), load_spec(spec)
    options = run.options_for(folder, settings, loaded, absolute(truth), observer, **given)
    rows = load_truth(path, loaded)
    if unknown := sorted({name for row in rows for name in row.unknown}):
        observer.warn(f"these labels are not scored, as the spec lacks them: {', '.join(unknown)}")
    rows = [row for row in rows if row.fields]
    least = _minimums(minimums, loaded, rows)
    sources, documents = _locate(path, rows, options, observer)

    asked = run.RunRequest(folder, settings, loaded, options, sources, None)
    run.check_sending(asked, observer)
    with run.open_context(asked, observer) as context:
        run_id = run.start_run(context, asked)
        with context.ledger.writing() as db:
            # By this name, other commands know not to take the run as the latest.
            name = runs.get(db, run_id).name.removeprefix(runs.EVALUATION)
            runs.change(db, run_id, name=runs.EVALUATION + name)
        drive(context, run_id, options)
        summary = run.finish_run(context, run_id, None)
        with context.ledger.reading() as db:  # the run has warned that it left these out
            barred = retention.barred(db, {source.case for source in sources})
        for file in (source.path for source in sources if source.case in barred):
            documents = {k: v for k, v in documents.items() if not f"{k}/".startswith(f"{file}/")}
        ended = summary.status not in runs.UNFINISHED
        marks = _marks(context, run_id, loaded, documents, path) if ended else []
    return Evaluation(asked, summary, marks, least, documents)


def _minimums(given: Sequence[str], spec: Spec, rows: Sequence[Labelled]) -> dict[str, Fraction]:
    """The least share right for each field. One that names its field overrides one for all."""
    labelled = [f.name for f in scored(spec) if any(f.name in row.fields for row in rows)]
    general: dict[str, Fraction] = {}
    named: dict[str, Fraction] = {}
    for written in given:
        found = _MINIMUM.fullmatch(written.strip())
        if not found or (least := Fraction(found["number"].replace(",", "."))) > 100:
            raise ConfigError(f'--min "{written}" is no share; write 0.95, 95% or total=0.95')
        if found["percent"] or least > 1:
            least /= 100
        if found["field"] is None:
            general = dict.fromkeys(labelled, least)
        elif (name := found["field"].strip()) in labelled:
            named[name] = least
        else:
            raise ConfigError(
                f'--min names "{name}", which has no labels; {suggest(name, labelled)}'
            )
    return general | named


def _locate(
    truth: Path, rows: Sequence[Labelled], options: RunOptions, observer: Observer
) -> tuple[list[InputFile], dict[str, Labelled]]:
    """The files, as a run over their folder would find them; and each row by its document."""
    folder = Path(absolute(truth)[0]).parent
    places = [_place(folder, row, truth) for row in rows]
    files = {file for file, _ in places}
    if not all(file.is_relative_to(folder) for file in files):
        folder = Path(os.path.commonpath([file.parent for file in files]))
    on_the_way = {above for file in files for above in file.parents if above.is_relative_to(folder)}
    others = {entry for above in on_the_way for entry in above.iterdir()} - files - on_the_way
    found = discover(
        [str(folder)],
        locale=options.locale,
        case_pattern=options.case_pattern,
        leave_out=set(map(str, others)),
        warn=observer.warn,
    )
    sources = {Path(source.location): source for source in found}
    # In inbox/acme and inbox/brun the cases are the clients, or `forget` would miss these copies.
    top = Path(os.path.commonpath([file.parent for file in files]))
    if not options.case_pattern and all(file.parent != top for file in files):
        for file, source in sources.items():
            if source.case == source.path.partition("/")[0]:  # so no sidecar gave it
                sources[file] = replace(source, case=printable(file.relative_to(top).parts[0]))
    documents: dict[str, Labelled] = {}
    locales: dict[Path, str] = {}
    for row, (file, inner) in zip(rows, places, strict=True):
        where = f'{truth}, line {row.line}: "{row.file}"'
        if file not in sources:
            raise ConfigError(f"{where} is a sidecar or a system file, which no run reads")
        if (first := documents.setdefault(sources[file].path + inner, row)) is not row:
            raise ConfigError(f"{where} is on line {first.line} too; keep one row")
        if row.locale:
            if locales.setdefault(file, row.locale) != row.locale:
                raise ConfigError(f"{where} must have the locale of the rest of {file.name}")
            sources[file] = replace(sources[file], locale=row.locale)
    return list(sources.values()), documents


def _place(folder: Path, row: Labelled, truth: Path) -> tuple[Path, str]:
    """The row's file, and for an attachment the rest of its path."""
    for name in (row.file, row.file.replace("\\", "/")):
        path = Path(os.path.normpath(folder / name))
        for file in (path, *path.parents):
            if os.path.isfile(file):  # noqa: PTH113 (Path.is_file raises on a name that is too long)
                return file, printable(str(path).removeprefix(str(file)))
    raise ConfigError(
        f'{truth}, line {row.line}: there is no file "{row.file}"; '
        "give its path from the truth file's folder"
    )


def _marks(
    context: RunContext, run_id: int, spec: Spec, documents: dict[str, Labelled], truth: Path
) -> list[Score]:
    found: dict[tuple[str, str], dict[str, Finding]] = defaultdict(dict)
    with context.ledger.reading() as db:
        for source in cases.of_documents(db, runs.get(db, run_id)):
            for name, finding in source.machine.items():
                if spec.kinds and (finding.field, finding.status) == (KIND, "not_stated"):
                    finding = replace(finding, status="found", value=OTHER)
                found[source.path, finding.field.partition(".")[0]][name] = finding
            # What its kind does not ask, it does not answer.
            for field in (each for each in spec.fields if not source.about(each.name)):
                unasked = Finding(field.name, "not_stated", reason=f"its kind is {source.kind}")
                found[source.path, field.name][source.findings[0].id] = unasked
    # A label on a file that was cut is held against its first part that says anything of the field.
    for (path, name), own in list(found.items()):
        if (part := _PART.fullmatch(path)) and part[1] in documents:
            earlier = found[part[1], name].values()
            if all(each.status == "not_stated" for each in earlier):
                found[part[1], name] = own
    marks = []
    for document, row in documents.items():
        for field in (field for field in scored(spec) if field.name in row.fields):
            if (document, field.name) not in found:
                raise ConfigError(
                    f'{truth}, line {row.line}: the run has no document "{row.file}". '
                    "Name what is inside a file as in mail.eml/invoice.pdf"
                )
            marks.append(mark(row.file, field, row.fields[field.name], found[document, field.name]))
    return marks
