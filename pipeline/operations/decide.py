"""Recording what a person decides about a finding, a conflict or a failed check."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from sourcemark.cases.review import OPEN_FLAGS, ReviewedDocument, content, open_document
from sourcemark.domain.anchors import Rows
from sourcemark.domain.cases import CaseFinding
from sourcemark.domain.decisions import Action, Decision, field_named, meaning, subject_of
from sourcemark.domain.findings import Citation, Finding, place_json
from sourcemark.domain.keys import dumps
from sourcemark.domain.spec import Field, Spec
from sourcemark.domain.values import Value, from_json, to_json
from sourcemark.extract.content import Content
from sourcemark.extract.proof import selection
from sourcemark.ledger.database import Db, Ledger
from sourcemark.ledger.queries import findings
from sourcemark.ledger.records import Record
from sourcemark.ledger.stamps import now
from sourcemark.ledger.store import decisions, flags, runs
from sourcemark.ledger.store.runs import Run
from sourcemark.normalize import compare
from sourcemark.pipeline.stages import assess

LONGEST_NAME = 200
LONGEST_REASON = 2000
LONGEST_SELECTION = 5000
# The value that a person gives, and the words that state it.
_Outcome = tuple[Value | None, Citation | None]


class DecisionRefused(Exception):
    """Nothing was recorded. The message tells the person why."""


class StaleDecision(DecisionRefused):
    """What the person was shown is no longer so. `decision` is the one that came first, if any."""

    def __init__(self, decision: Decision | None = None) -> None:
        super().__init__(
            f"{decision.by} decided this while your page was open."
            if decision
            else "The findings changed while your page was open."
        )
        self.decision = decision


@dataclass(frozen=True)
class DecisionInput:
    """What a person sends. `seen` is the id of the decision that they saw standing, or 0."""

    action: Action
    by: str
    reason: str
    seen: int = 0
    value: str = ""  # as JSON: a candidate, or one reading of selected words
    page: int = 1
    span: tuple[int, int] | None = None  # of words selected on that page
    words: str = ""  # typed instead

    def check(self) -> None:
        for what, text, most in (
            ("your name", self.by, LONGEST_NAME),
            ("a reason", self.reason, LONGEST_REASON),
        ):
            if not any(map(str.isalnum, text)):
                raise DecisionRefused(f"Give {what}.")
            if len(text) > most:
                raise DecisionRefused(f"Give {what} in at most {most:,} characters.")

    def pointed(self, text: Content) -> tuple[str, int | None]:
        """The words, and where they start if they were selected."""
        if not self.span:
            return self.words.strip(), None
        page = next((each.text for each in text.pages if each.number == self.page), "")
        selected = page[slice(*self.span)]
        return selected.strip(), self.span[0] + len(selected) - len(selected.lstrip())

    def follows(self, earlier: Sequence[Decision]) -> None:
        last = earlier[-1].id if earlier else 0
        if last != self.seen:
            raise StaleDecision(earlier[-1] if last > self.seen else None)


def actions(opened: ReviewedDocument, about: CaseFinding) -> list[Action]:
    """What can be done about a finding. Only what the machine has proved can be accepted."""
    finding = about.finding
    possible: dict[Action, object] = {
        "accept": finding.status == "found",
        "pick": finding.candidates,
        "select": finding.field in opened.spec.leaves,
        "reject": finding.status in ("found", "ambiguous", "unverified") or about.decision,
    }
    return [action for action, can in possible.items() if can]


def read_words(text: Content, field: Field, submitted: DecisionInput) -> Finding:
    """What the selected words state: one value, or several to choose from."""
    words, start = submitted.pointed(text)
    if not words:
        raise DecisionRefused("Select the words in the document, or type them.")
    if len(words) > LONGEST_SELECTION:
        raise DecisionRefused(f"Select at most {LONGEST_SELECTION:,} characters.")
    choice = submitted.value.strip('"')
    found = selection.read(text, field, submitted.page, words, start, choice)
    if found.status == "unverified":
        raise DecisionRefused(f"Those words cannot be used: {found.reason}.")
    return found


def decide_finding(ledger: Ledger, run: Run, name: str, submitted: DecisionInput) -> None:
    with ledger.reading() as db:  # the proof may be slow, so it does not hold up writers
        opened, finding = _unchanged(db, run, name, submitted)
        submitted.check()
        outcome = _outcome(db, opened, finding, submitted)
    with ledger.writing() as db:
        opened, finding = _unchanged(db, run, name, submitted)
        _store(db, run, [_on_finding(db, run, opened, finding, submitted, outcome)])


def _unchanged(
    db: Db, run: Run, name: str, submitted: DecisionInput
) -> tuple[ReviewedDocument, CaseFinding]:
    opened = open_document(db, run, name)
    if not opened or not (finding := opened.finding(name)):
        raise StaleDecision
    submitted.follows(opened.history.get(name, []))
    return opened, finding


def _outcome(
    db: Db, opened: ReviewedDocument, about: CaseFinding, submitted: DecisionInput
) -> _Outcome:
    finding = about.finding
    if submitted.action not in actions(opened, about):
        status = finding.status.replace("_", " ")
        raise DecisionRefused(f"You cannot {submitted.action} here: the finding is {status}.")
    if submitted.action in ("accept", "reject"):
        return _as_found(finding, submitted.action)
    text, field = content(db, opened), opened.spec.leaves[finding.field]
    doubt = "Pick one of the candidates."
    if submitted.action == "select":
        finding = read_words(text, field, submitted)
        doubt = "Those words can be read in more than one way. Choose one."
    if not finding.candidates:
        return finding.value, finding.citation
    value = next((e for e in finding.candidates if dumps(to_json(e)) == submitted.value), None)
    if value is None:
        raise DecisionRefused(doubt)
    if submitted.action == "select" and submitted.span:  # typed words may stand in several places
        return value, finding.citation
    return value, finding.citation and selection.stating(text, field, value, finding.citation)


def _as_found(finding: Finding, action: Action) -> _Outcome:
    return (None, None) if action == "reject" else (finding.value, finding.citation)


def _on_finding(
    db: Db,
    run: Run,
    opened: ReviewedDocument,
    about: CaseFinding,
    submitted: DecisionInput,
    outcome: _Outcome,
) -> Decision:
    finding, document, (value, cited) = about.finding, about.document, outcome
    field = field_named(opened.spec, finding.field)
    assert field is not None
    pointed = cited._replace(written=None) if cited and submitted.action != "accept" else None
    listed = finding.row is not None
    named = {"id": about.id, "document": document.path, "row": finding.row}
    return Decision(
        case=document.case,
        kind="finding",
        subject=document.source_id,
        topic=finding.field,
        about={
            "run": run.name,
            "finding": named | finding.to_json("status", "value"),
            "meaning": meaning(opened.spec, field),
            "anchor": Rows(document.machine).anchor(finding, pointed) if listed else None,
            "text_sha256": findings.text_sha256(db, document.document_id),
        },
        action=submitted.action,
        by=submitted.by,
        at=now(),
        reason=submitted.reason,
        value=to_json(value),
        **place_json(cited),
    )


def find_flag(db: Db, run: Run, case: str, subject: str) -> Record | None:
    """The conflict or failed check of that name, if the run still has it."""
    every = (
        flag
        for kind, outcomes in OPEN_FLAGS.items()
        for flag in flags.listed(db, run, kind, outcomes=outcomes, case=case)
    )
    return next((each for each in every if subject_of(case, each) == subject), None)


def bearing_on(db: Db, subject: str, flag: Record | None) -> list[Decision]:
    """The decisions on a flag and, since a pick would replace them, on a conflict's findings."""
    sources = [each["source_id"] for each in flag.get("values", ())] if flag else []
    made = decisions.on(db, [subject, *sources])
    own = made.pop(subject, [])
    others = (d for group in made.values() for d in group if flag and _is_of(d, flag["topic"]))
    return sorted([*own, *others], key=lambda each: each.id)


def _is_of(decision: Decision, field: str) -> bool:
    return decision.topic.partition(".")[0] == field


def decide_flag(
    ledger: Ledger, run: Run, case: str, subject: str, submitted: DecisionInput
) -> None:
    """Accept a conflict (its values all stand) or pick a `source_id`'s value; accept a failed
    check as an exception, or reject the document or case that failed it.
    """
    with ledger.writing() as db:
        flag = find_flag(db, run, case, subject)
        submitted.follows(bearing_on(db, subject, flag))
        if flag is None:
            raise StaleDecision
        submitted.check()
        conflict = "topic" in flag
        if submitted.action not in (("accept", "pick") if conflict else ("accept", "reject")):
            raise DecisionRefused(f"You cannot {submitted.action} here.")
        decision = Decision(
            case=case,
            kind="conflict" if conflict else "check",
            subject=subject,
            topic=flag["topic"] if conflict else flag["id"],
            about={"run": run.name, "flag": flag},
            action=submitted.action,
            by=submitted.by,
            at=now(),
            reason=submitted.reason,
        )
        if submitted.action != "pick":
            _store(db, run, [decision])
            return
        taken = next((each for each in flag["values"] if side_name(each) == submitted.value), None)
        if taken is None:
            raise DecisionRefused("Pick one of the values.")
        following = list(_following(db, run, flag, taken, submitted))
        _store(db, run, [*following, replace(decision, value=taken["value"])])


def side_name(stated: Record) -> str:
    """Names a conflict's value by its `source_id` and, for a copy of a file, its number."""
    return "-".join(stated["finding_ids"][0].split("-")[::2])


def against(spec: Spec, conflict: Record, taken: Record) -> list[Record]:
    """The conflict's values that are rejected if this one is taken."""
    field = field_named(spec, conflict["topic"]) or Field(conflict["topic"], "text")  # an account
    stated = conflict["values"]
    sides = compare.sides(field, [from_json(field, each["value"]) for each in stated])
    own = sides[stated.index(taken)]
    # A conflict with no period sets a value that gives none beside those of every period.
    strays_only = conflict["period"] is None and taken["period"] is not None
    return [
        each
        for each, side in zip(stated, sides, strict=True)
        if side != own and not (strays_only and each["period"] not in (None, taken["period"]))
    ]


def _following(
    db: Db, run: Run, conflict: Record, taken: Record, submitted: DecisionInput
) -> Iterator[Decision]:
    """A pick accepts the findings that state the value, and rejects those that state another."""
    rejected = against(runs.spec_of(db, run), conflict, taken)
    for stated in (taken, *rejected):
        action: Action = "accept" if stated is taken else "reject"
        opened = open_document(db, run, stated["finding_ids"][0])
        for name in stated["finding_ids"]:
            if not opened or not (finding := opened.finding(name)):
                raise StaleDecision
            if action == "reject" or not finding.decision:
                own, outcome = replace(submitted, action=action), _as_found(finding.finding, action)
                yield _on_finding(db, run, opened, finding, own, outcome)


def _store(db: Db, run: Run, made: Sequence[Decision]) -> None:
    decisions.add(db, made)
    if made[0].kind != "check":
        for each in {run.id: run, (latest := runs.find(db)).id: latest}.values():
            assess.refresh(db, each, made[0].case)
