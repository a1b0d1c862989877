"""What an agent knows and where it stands: the content of its state file."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from sourcemark.domain.findings import Confidence
from sourcemark.domain.keys import Json

Phase = Literal["survey", "examine", "verify", "report"]

COORDINATOR = "coordinator"


class CitedSource(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    tool: str
    call_id: str
    record_id: str


Sources = Annotated[list[CitedSource], Field(max_length=12)]
Statement = Annotated[str, Field(min_length=1, max_length=500)]


class RecordedClaim(BaseModel):
    text: Statement
    confidence: Confidence
    sources: Sources


class RecordedDecision(BaseModel):
    text: str
    reason: str
    at: str


class Notes(BaseModel):
    """The scratchpad. Code keeps it, and no model rewrites it."""

    phase: Phase = "survey"
    so_far: str = "Nothing yet."
    next: str = "Survey the case."
    facts: dict[str, Json] = {}  # checked claims, by id
    retired: dict[str, Json] = {}  # those that gave up their room
    leads: dict[str, str] = {}
    leads_opened: int = 0
    decisions: list[RecordedDecision] = []
    updated: int = 0  # the agent's round when it last wrote here


class RoundsSummary(BaseModel):
    """Earlier rounds as the cheaper model tells them, once code has taken the figures out."""

    goal: str = ""
    decisions: list[str] = []
    verified_facts: list[str] = []
    open_gaps: list[str] = []
    failed_attempts: list[str] = []
    next_steps: list[str] = []
    documents_touched: list[str] = []


class AnsweredCall(BaseModel):
    """What an agent was shown for one of its calls."""

    call_id: str
    text: str
    failed: bool


class PendingRound(BaseModel):
    """A reply whose calls are not all answered yet."""

    round: int
    content: list[Json]
    cut_off: bool
    answered: list[AnsweredCall] = []


class Turn(BaseModel):
    """A round as text, for a later conversation."""

    text: str
    summarised: bool = False


class AgentState(BaseModel):
    version: Literal[1] = 1
    name: str
    task: str
    status: Literal["running", "complete", "partial", "paused"] = "running"
    fault: Json | None = None  # why it stopped, unless it is complete
    rounds: int = 0
    notes: Notes = Notes()

    conversation: int = 0
    prefix: str = ""  # a hash of what the conversation's requests share
    messages: list[Json] = []
    logged: int = 0  # how many of the messages are in the log
    tokens: int = 0  # the most that the next prompt can be
    excess: int = 0  # what the server counts in an opening beyond what was thought possible
    pending: PendingRound | None = None
    compact: str | None = None  # why a new conversation is due, whatever the budget says
    warned: bool = False  # that this conversation is nearly full

    turns: list[Turn] = []
    summary: RoundsSummary | None = None
    summaries: int = 0  # requests made of the summariser
    calls: int = 0
    index: dict[str, str] = {}  # a line for each of the latest calls, by its id
    touched: dict[str, list[int]] = {}  # the pages of each document that results have shown
    faults: list[str] = []  # tools' faults that trying again did not mend

    idle: int = 0  # rounds in a row without a call that could be made
    hurried: str | None = None  # the limit for which it was told to report now
    notice: str | None = None  # what was wrong with the last reply
    last_text: str | None = None  # of a reply that made no call
    submissions: int = 0
    draft: Json | None = None  # the last report submitted, as checked
    withdrawn: list[Json] = []  # claims rejected from earlier ones
