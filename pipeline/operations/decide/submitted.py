"""What a person sends as a decision, and how it is refused."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sourcemark.domain.decisions import Action, Decision
from sourcemark.extract.content import Content
from sourcemark.ledger.stamps import now

LONGEST_NAME = 200
LONGEST_REASON = 2000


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
    entered: str = ""  # a value that no words of the document's text need state

    def check(self) -> None:
        for what, text, most in (
            ("your name", self.by, LONGEST_NAME),
            ("a reason", self.reason, LONGEST_REASON),
        ):
            if not any(map(str.isalnum, text)):
                raise DecisionRefused(f"Give {what}.")
            if len(text) > most:
                raise DecisionRefused(f"Give {what} in at most {most:,} characters.")

    def decision(self, **what: Any) -> Decision:
        """This person's decision, made now. `what` has its other fields."""
        return Decision(action=self.action, by=self.by, at=now(), reason=self.reason, **what)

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
