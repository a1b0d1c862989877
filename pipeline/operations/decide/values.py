"""Recording what a person decides about a finding."""

from sourcemark.cases.review import ReviewedDocument, content, open_document
from sourcemark.domain.anchors import Rows
from sourcemark.domain.cases import CaseFinding
from sourcemark.domain.decisions import Action, Decision, field_named, meaning
from sourcemark.domain.findings import Citation, Finding, place_json
from sourcemark.domain.keys import dumps
from sourcemark.domain.spec import Field
from sourcemark.domain.values import Value, display, to_json
from sourcemark.extract.content import Content
from sourcemark.extract.proof import selection
from sourcemark.extract.proof.fieldtypes import FIELD_TYPES
from sourcemark.ledger.database import Db, Ledger
from sourcemark.ledger.queries import findings
from sourcemark.ledger.store.runs import Run
from sourcemark.pipeline.operations.decide.approvals import record
from sourcemark.pipeline.operations.decide.submitted import (
    DecisionInput,
    DecisionRefused,
    StaleDecision,
)

LONGEST_SELECTION = 5000
# The value that a person gives, and the words that state it.
_Outcome = tuple[Value | None, Citation | None]


def actions(opened: ReviewedDocument, about: CaseFinding) -> list[Action]:
    """What can be done about a finding. Only what the machine has proved can be accepted."""
    finding = about.finding
    possible: dict[Action, object] = {
        "accept": finding.status == "found",
        "pick": finding.candidates,
        "select": finding.field in opened.spec.leaves,
        "enter": finding.field in opened.spec.leaves,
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
    if FIELD_TYPES[field.type].allowed and not selection.bears_on(field, words, choice or words):
        raise DecisionRefused(
            "Those words name neither that choice nor the field. Select words that do, "
            "or enter the value by hand."
        )
    return found


def read_entered(text: Content, field: Field, entered: str) -> Value:
    """The one value that all of what a person typed comes to."""
    if not (words := " ".join(entered.split())) or len(words) > LONGEST_SELECTION:
        raise DecisionRefused(f"Type the value, in at most {LONGEST_SELECTION:,} characters.")
    found = selection.typed(text, field, words)
    if found.candidates:
        readings = " or ".join(map(display, found.candidates))
        raise DecisionRefused(f"“{words}” could be {readings}. Type it so that it can be only one.")
    if found.value is None or not found.citation:
        raise DecisionRefused(f"“{words}” cannot be read: {found.reason}.")
    if any(map(str.isalnum, words.replace(found.citation.words, "", 1))):
        raise DecisionRefused(f"Of “{words}”, only “{found.citation.words}” can be read.")
    return found.value


def decide_finding(ledger: Ledger, run: Run, name: str, submitted: DecisionInput) -> bool:
    """Says whether the decision waits for a second person."""
    with ledger.reading() as db:  # the proof may be slow, so it does not hold up writers
        opened, finding = still_shown(db, run, name, submitted)
        submitted.check()
        outcome = _outcome(db, opened, finding, submitted)
    with ledger.writing() as db:
        opened, finding = still_shown(db, run, name, submitted)
        return record(db, run, [on_finding(db, run, opened, finding, submitted, outcome)])


def still_shown(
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
        return as_found(finding, submitted.action)
    text, field = content(db, opened), opened.spec.leaves[finding.field]
    if submitted.action == "enter":
        return read_entered(text, field, submitted.entered), None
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


def as_found(finding: Finding, action: Action) -> _Outcome:
    return (None, None) if action == "reject" else (finding.value, finding.citation)


def on_finding(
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
    listed = finding.row is not None and not about.added
    named = {"id": about.id, "document": document.path, "row": finding.row}
    return submitted.decision(
        case=document.case,
        kind="finding",
        subject=document.source_id,
        topic=finding.field,
        about={
            "run": run.name,
            "finding": named | finding.to_json("status", "value"),
            "copy": document.copy,
            "meaning": meaning(opened.spec, field),
            "anchor": Rows(document.machine).anchor(finding, pointed) if listed else None,
            "text_sha256": findings.text_sha256(db, document.document_id),
            **({"added": {}} if about.added else {}),
            **({"entered": submitted.entered} if submitted.action == "enter" else {}),
        },
        value=to_json(value),
        **place_json(cited),
    )
