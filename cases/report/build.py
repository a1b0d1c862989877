"""A case's report: its claims, conflicts, gaps, checks and verdict. Nothing here is sent."""

from collections.abc import Sequence
from typing import Any

from sourcemark.cases import conflicts, gaps
from sourcemark.cases.claims import findings, prompt
from sourcemark.cases.matching import duplicates, payables
from sourcemark.domain.cases import CaseDocument
from sourcemark.domain.decisions import subject_of
from sourcemark.domain.spec import Spec
from sourcemark.ledger.database import Db
from sourcemark.ledger.queries import cases
from sourcemark.ledger.queries.summary import NO_VERDICTS, summarise
from sourcemark.ledger.store import decisions, flags, runs, verdicts
from sourcemark.ledger.store.runs import Run, run_date


def sources_of(db: Db, run: Run, case: str) -> list[CaseDocument]:
    """The case's documents in the run. Raises ConfigError if it has none."""
    if sources := list(cases.sources(db, run, case=case)):
        return sources
    raise cases.unknown(db, run, case)


def of_case(db: Db, run: Run, case: str, *, synthesis: bool = True) -> dict[str, Any]:
    """A case's report. Its claims are a model's if one has written them and `synthesis`."""
    spec, sources = runs.spec_of(db, run), sources_of(db, run, case)
    written = None
    if synthesis:
        shown = prompt.of_case(spec, sources, short_names=False).sha256
        written = verdicts.synthesis(db, run.id, case, shown)
    held, rejected = findings.from_synthesis(spec, sources, written["claims"] if written else [])
    matches = duplicates.match(spec, sources)
    return {
        "case": case,
        **_heading(run, spec),
        "claims": held or findings.from_findings(spec, sources),
        "rejected": rejected,
        "synthesis": _synthesis(written, held=bool(held)),
        "conflicts": _decided(db, conflicts.of_case(spec, sources, matches), case),
        "duplicates": matches.duplicates(),
        **({"payables": payables.of_case(matches.distinct)} if payables.applies(spec) else {}),
        "gaps": gaps.of_requirements(spec, sources, run_date(run)) + gaps.of_case(spec, sources),
        "coverage": gaps.coverage(spec, sources),
        "checks": _decided(db, _checks(spec, sources, run), case),
        "verdict": _verdict(db, run, spec, sources),
        "sources": [_source(source) for source in sources],
        "findings": _findings(sources),
    }


def of_run(db: Db, run: Run) -> dict[str, Any]:
    """Every case's conflicts, checks that did not pass, and verdict, as the run stored them."""
    summary = summarise(db, run)
    pending = summary["documents"]["pending"]
    return {
        **_heading(run, runs.spec_of(db, run)),
        "counts": {k: summary[k] for k in ("conflicts", "checks", "verdicts") if k in summary},
        "conflicts": _decided(db, flags.listed(db, run, "conflict")),
        "checks": _decided(db, flags.listed(db, run, "check")),
        "verdicts": [] if pending else verdicts.listed(db, run),
        "pending": pending,
    }


def missing_documents(db: Db, run: Run) -> list[dict[str, Any]]:
    """Every case's gaps in what the spec requires. They are not stored, so this reads the run."""
    spec = runs.spec_of(db, run)
    return [
        {"case": case, **gap}
        for case, own in (cases.by_case(cases.sources(db, run)) if spec.requires else ())
        for gap in gaps.of_requirements(spec, own, run_date(run))
    ]


def _decided(db: Db, listed: list[dict[str, Any]], case: str = "") -> list[dict[str, Any]]:
    """Conflicts or checks, each with a person's last decision on it as a whole, if any."""
    subjects = [subject_of(each.get("case", case), each) for each in listed]
    made = decisions.settled(db, subjects)
    return [
        each | {"decision": made[subject].shown() if subject in made else None}
        for each, subject in zip(listed, subjects, strict=True)
    ]


def _heading(run: Run, spec: Spec) -> dict[str, Any]:
    return {
        "run": run.name,
        "revision": run.revision,
        "status": run.status,
        "spec": spec.name,
        "date": run_date(run).isoformat(),
    }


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


def _checks(spec: Spec, sources: Sequence[CaseDocument], run: Run) -> list[dict[str, Any]]:
    if not spec.checks:
        return []
    from sourcemark.cases import checks  # it imports polars

    return [result.shaped() for result in checks.of_case(spec, sources, run_date(run))]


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


def _source(source: CaseDocument) -> dict[str, Any]:
    return {
        "source_id": source.source_id,
        "document": source.path,
        "kind": source.kind,
        "published": source.published,
        "url": source.url,
        "state": source.state,
    }


def _findings(sources: Sequence[CaseDocument]) -> list[dict[str, Any]]:
    """Those that a claim, a reason or a gap can cite, as they stand after people's decisions."""
    return [
        {
            "id": finding.id,
            "document": source.path,
            "source_id": source.source_id,
            "field": finding.current.field,
            "row": finding.current.row,
            **finding.current.to_json("status", "confidence", "value", "quote", "page"),
            "decision": finding.decision and finding.decision.shown(),
        }
        for source in sources
        for finding in source.findings
        if finding.current.status in ("found", "ambiguous", "unverified", "rejected")
    ]
