"""Forms as a browser sends them."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, get_args

from fastapi import Form
from pydantic import BaseModel, BeforeValidator, Field

from sourcemark.domain.decisions import Action
from sourcemark.pipeline.operations.decide.submitted import (
    DecisionInput,
    DecisionRefused,
    StaleDecision,
)
from sourcemark.web.visit import Visitor

_WHOLE = re.compile(r"\d{1,12}|[1-9]\d{0,2}(?:[,.'’_\s]\d{3}){1,3}")

Offset = Annotated[
    Annotated[int, Field(ge=0, lt=2**31)] | None,
    BeforeValidator(lambda given: None if given == "" else given),
]


class SelectionFields(BaseModel):
    """Words by their place on a page, or as typed; `value` is a reading or a judgement of them."""

    page: int = Field(default=1, ge=1, lt=2**31)
    start: Offset = None
    end: Offset = None
    words: str = ""
    value: str = ""

    def selection(self) -> dict[str, Any]:
        span = None if self.start is None or self.end is None else (self.start, self.end)
        return {"page": self.page, "span": span, "words": self.words, "value": self.value}


class DecisionFields(SelectionFields):
    choice: str = ""  # an action; for a pick, followed by a colon and what was picked
    by: str = ""
    reason: str = ""
    seen: int = 0
    entered: str = ""
    cells: list[str] = []

    def decision_input(self, visit: Visitor) -> DecisionInput:
        name, _, picked = self.choice.partition(":")
        action = next((each for each in get_args(Action) if each == name), None)
        if action is None:
            raise DecisionRefused("Choose what to do.")
        selection = self.selection()
        if action == "pick":
            selection["value"] = picked
        return DecisionInput(
            action,
            by=" ".join((visit.signed_in or self.by).split()),
            reason=self.reason.replace("\r\n", "\n").strip(),
            seen=self.seen,
            entered=self.entered,
            **selection,
        )


DecisionForm = Annotated[DecisionFields, Form()]


def status_of(refusal: DecisionRefused | None) -> int:
    return 200 if refusal is None else 409 if isinstance(refusal, StaleDecision) else 422


def after_decision(visit: Visitor, own_page: str, *, waits: bool = False) -> str:
    """Within the queue, whatever has moved into the decided item's place; else its own page.

    An item that `waits` for a second person keeps its place, so the next one is opened.
    """
    asked, saved = visit.request.query_params, "pending" if waits else 1
    if asked.get("at", "").isdecimal() and "kind" in asked:
        return visit.in_queue("/queue/open", saved=saved, at=int(asked["at"][:9]) + waits)
    return visit.to(own_page, case=asked.get("case"), saved=saved)


def whole_numbers(entered: Mapping[str, str]) -> dict[str, int]:
    """Counts as people type them, with or without marks between the thousands."""
    numbers = {}
    for name, text in entered.items():
        if not _WHOLE.fullmatch(text.strip()):
            raise ValueError(f"{name.replace('_', ' ')} must be a whole number, such as 50,000")
        numbers[name] = int(re.sub(r"\D", "", text))
    return numbers
