"""A case's report: its claims, conflicts, gaps, checks and verdict. Nothing here is sent."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, TypeVar

from sourcemark.cases import conflicts, gaps
from sourcemark.cases.claims import findings, prompt
from sourcemark.cases.matching import duplicates, payables
from sourcemark.domain.cases import CaseDocument
from sourcemark.domain.flags import CheckResult, Conflict
from sourcemark.domain.reports import CaseReport, Gap, ReportHeading, RunReport
from sourcemark.domain.spec import Spec
from sourcemark.ledger.database import Db
from sourcemark.ledger.queries import cases
from sourcemark.ledger.queries.summary import NO_VERDICTS, summarise
from sourcemark.ledger.store import decisions, flags, runs, verdicts
from sourcemark.ledger.store.runs import Run, run_date

F = TypeVar("F", Conflict, CheckResult)


def sources_of(db: Db, run: Run, case: str) -> list[CaseDocument]:
    """The case's documents in the run. Raises ConfigError if it has none."""
    if sources := list(cases.sources(db, run, case=case)):
        return sources
    raise cases.unknown(db, run, case)


def of_case(db: Db, run: Run, case: str, *, synthesis: bool = True) -> CaseReport:
    """A case's report. Its claims are a model's if one has written them and `synthesis`."""
    spec, sources = runs.spec_of(db, run), sources_of(db, run, case)
    written = None
    if synthesis:
        shown = prompt.of_case(spec, sources, short_names=False).sha256
        written = verdicts.synthesis(db, run.id, case, shown)
    held, rejected = findings.from_synthesis(spec, sources, written["claims"] if written else [])
    matches = duplicates.match(spec, sources)
    return CaseReport(
        case=case,
        heading=_heading(run, spec),
        claims=held or findings.from_findings(spec, sources),
        rejected=rejected,
        synthesis=_synthesis(written, held=bool(held)),
        conflicts=_decided(db, conflicts.of_case(spec, sources, matches)),
        duplicates=matches.duplicates(),
        payables=payables.of_case(matches.distinct) if payables.applies(spec) else None,
        gaps=gaps.of_requirements(spec, sources, run_date(run)) + gaps.of_case(spec, sources),
        coverage=gaps.coverage(spec, sources),
        checks=_decided(db, _checks(spec, sources, run)),
        verdict=_verdict(db, run, spec, sources),
        sources=sources,
    )


def of_run(db: Db, run: Run, *, missing_documents: bool = False) -> RunReport:
    """Every case's conflicts, checks that did not pass, and verdict, as the run stored them."""
    summary = summarise(db, run)
    pending = summary["documents"]["pending"]
    return RunReport(
        heading=_heading(run, runs.spec_of(db, run)),
        counts={k: summary[k] for k in ("conflicts", "checks", "verdicts") if k in summary},
        conflicts=_decided(db, flags.listed(db, run, Conflict)),
        checks=_decided(db, flags.listed(db, run, CheckResult)),
        verdicts=[] if pending else verdicts.listed(db, run),
        pending=pending,
        missing_documents=_missing_documents(db, run) if missing_documents else None,
    )


def _missing_documents(db: Db, run: Run) -> list[tuple[str, Gap]]:
    """Every case's gaps in what the spec requires. They are not stored, so this reads the run."""
    spec = runs.spec_of(db, run)
    return [
        (case, gap)
        for case, own in (cases.by_case(cases.sources(db, run)) if spec.requires else ())
        for gap in gaps.of_requirements(spec, own, run_date(run))
    ]


def _decided(db: Db, listed: list[F]) -> list[F]:
    """Conflicts or checks, each with a person's last decision on it as a whole, if any."""
    made = decisions.settled(db, [each.subject for each in listed])
    return [replace(e, decision=made[e.subject]) if e.subject in made else e for e in listed]


def _heading(run: Run, spec: Spec) -> ReportHeading:
    return ReportHeading(run.name, run.revision, run.status, spec.name, run_date(run).isoformat())


def _synthesis(written: dict[str, Any] | None, *, held: bool) -> dict[str, Any] | None:
    if written is None:
        return None
    return {
        "status": "written" if held else "failed",
        "model": written["model"],
        "endpoint": written["endpoint"],
        "custom_id": written["custom_id"],
        "reason": None if held else "none of the model's claims holds",
    }


def _checks(spec: Spec, sources: Sequence[CaseDocument], run: Run) -> list[CheckResult]:
    if not spec.checks:
        return []
    from sourcemark.cases import checks  # it imports polars

    return checks.of_case(spec, sources, run_date(run))


def _verdict(
    db: Db, run: Run, spec: Spec, sources: Sequence[CaseDocument]
) -> dict[str, Any] | None:
    if spec.verdict is None:
        return None
    blank: dict[str, Any] = {"question": spec.verdict.question, "verdict": None, "reasons": []}
    if not run.asks_model:
        return blank | {"status": "not_asked", "reason": NO_VERDICTS}
    stored = verdicts.listed(db, run, case=sources[0].case)
    if not stored:
        return blank | {"status": "pending", "reason": "the run has not got that far"}
    verdict = blank | stored[0]
    if verdict["verdict"] and verdict["dossier_sha256"] != prompt.of_case(spec, sources).sha256:
        verdict["status"] = "outdated"
        verdict["reason"] = "the case's findings have changed since; the next run asks again"
    return verdict
