"""From a document's replies to its answers, asking again where a reply will not do. Pure.

Nothing here is remembered between calls. Given the outcomes known so far, the same walk reaches
the same next requests, so a run that dies and carries on makes the choices it would have made.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from sourcemark.batches.requests import request
from sourcemark.batches.results import too_long
from sourcemark.extract.content import Content
from sourcemark.extract.findings import Answer, Finding
from sourcemark.extract.parts import Part, halve
from sourcemark.extract.prompt import user_message
from sourcemark.extract.proof import prove
from sourcemark.extract.reply import OffSchema, parse_reply
from sourcemark.extract.spec import Spec
from sourcemark.ledger.records import Envelope, Failure, Outcome, Reply, Request

# A part that still does not fit is halved at most this often, into 16 pieces.
MAX_HALVINGS = 4

_REFUSED = Failure("business", "the model refused to answer", False)
_CUT = Failure("validation", "the reply was cut off at max_tokens; raise that setting", False)
_NO_ROOM = Failure("validation", "it does not fit in the model's context window", False)


@dataclass
class Standing:
    """Where a part stands: what is answered, what failed, and what must still be asked."""

    answers: list[Answer] = field(default_factory=list)
    failures: list[tuple[Failure, str | None]] = field(default_factory=list)  # with the custom_id
    needs: list[Request] = field(default_factory=list)
    unverified: list[Finding] = field(default_factory=list)

    @classmethod
    def of_all(cls, parts: Sequence["Standing"]) -> "Standing":
        return cls(
            [each for part in parts for each in part.answers],
            [each for part in parts for each in part.failures],
            [each for part in parts for each in part.needs],
            [each for part in parts for each in part.unverified],
        )


@dataclass
class Asking:
    """One document put to a model. `envelope(model, roomy)` gives the shared parameters."""

    content: Content
    spec: Spec
    endpoint: str
    envelope: Callable[[str, bool], Envelope]
    outcomes: Mapping[str, Outcome]
    max_attempts: int
    attempts: int = 0
    _proved: tuple[list[Answer], list[Finding]] | None = None

    def prove(self, answers: list[Answer]) -> list[Finding]:
        # Most documents are one part, whose check and final proof are the same work.
        if self._proved is None or self._proved[0] != answers:
            self._proved = answers, prove(self.content, self.spec, answers)
        return self._proved[1]

    def ask(self, part: Part, model: str, fallback: str | None) -> Standing:
        first = self._ask(part, model, repair=False)
        if first.needs or not fallback or not (first.failures or first.unverified):
            return first
        second = self._ask(part, fallback, repair=True)
        if first.failures and not second.failures:
            return second
        return self._mend(first, second)

    def _ask(
        self, part: Part, model: str, *, repair: bool, roomy: bool = False, halvings: int = 0
    ) -> Standing:
        """Ask, then repair: each repair is made once, and counts against `max_attempts`."""
        complaints: list[str] = []
        doubted: Standing | None = None
        for step in range(1, self.max_attempts + 1):
            text = user_message(self.content, part, complaints)
            asked = request(
                self.endpoint, self.envelope(model, roomy), text, repair=repair or step > 1
            )
            outcome = self.outcomes.get(asked.key)
            if outcome is None:
                return Standing(needs=[asked])
            self.attempts += outcome.attempts
            result = self._read(outcome, model)
            last = step == self.max_attempts

            if isinstance(result, Answer):
                standing = self._checked([result])
                if doubted:
                    return self._mend(doubted, standing)
                if last or complaints or not standing.unverified:
                    return standing
                doubted = standing
                complaints = [f"{each.field}: {each.reason}" for each in standing.unverified]
                complaints = list(dict.fromkeys(complaints))
                continue
            if result is _CUT and not (roomy or last):
                roomy = True
                continue
            if isinstance(result, OffSchema):
                if not (complaints or last):
                    complaints = [f"the reply did not follow the schema: {result}"]
                    continue
                result = Failure("validation", f"the reply was off the schema: {result}", False)
            if doubted:
                return doubted
            oversize = result in (_CUT, _NO_ROOM) or too_long(result)
            if oversize and self.max_attempts > 1 and halvings < MAX_HALVINGS:
                halves = [
                    self._ask(half, model, repair=True, roomy=roomy, halvings=halvings + 1)
                    for half in halve(self.content, part) or ()
                ]
                if halves:
                    return Standing.of_all(halves)
            return Standing(failures=[(result, outcome.custom_id)])
        raise AssertionError("the last step always returns")

    def _read(self, outcome: Outcome, model: str) -> Answer | Failure | OffSchema:
        match outcome.result:
            case Failure() as failure:
                return failure
            case Reply(text, "end_turn"):
                try:
                    return parse_reply(
                        text, self.spec, answered_by=model, custom_id=outcome.custom_id
                    )
                except OffSchema as error:
                    return error
            case Reply(_, "refusal"):
                return _REFUSED
            case Reply(_, "max_tokens"):
                return _CUT
            case Reply(_, "model_context_window_exceeded"):
                return _NO_ROOM
        return OffSchema(f"it stopped with {str(outcome.result.stop_reason)[:40]!r}")

    def _checked(self, answers: list[Answer]) -> Standing:
        unverified = [each for each in self.prove(answers) if each.status == "unverified"]
        return Standing(answers, unverified=unverified)

    def _mend(self, first: Standing, second: Standing) -> Standing:
        """Take from the second only the fields that the first left unverified."""
        if second.needs:
            return second
        if first.failures or second.failures:
            return first
        # A list that came back shorter may have dropped the very rows that were in doubt.
        lists = {each.name for each in self.spec.fields if each.many or each.columns}
        taken = {
            name
            for name in {each.field.partition(".")[0] for each in first.unverified}
            if name not in lists or _length(second, name) >= _length(first, name)
        }
        kept = {each.name for each in self.spec.fields} - taken
        answers = [_only(answer, kept) for answer in first.answers if kept]
        return self._checked(answers + [_only(answer, taken) for answer in second.answers if taken])


def _length(standing: Standing, name: str) -> int:
    return sum(
        len(answer.pointers.get(name) or answer.tables.get(name) or ())
        for answer in standing.answers
    )


def _only(answer: Answer, names: set[str]) -> Answer:
    return replace(
        answer,
        pointers={name: each for name, each in answer.pointers.items() if name in names},
        tables={name: each for name, each in answer.tables.items() if name in names},
    )
