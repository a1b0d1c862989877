"""One document put to a model: part by part, halved if too long, with a fallback. Pure."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial, reduce

from sourcemark.domain.findings import Answer, Finding
from sourcemark.domain.messages import subjects
from sourcemark.domain.messages.models import LEAST_ROOM, default_effort, reply_room
from sourcemark.domain.messages.wire import request
from sourcemark.domain.requests import Envelope, Failure, Outcome, Reply, Request, too_long
from sourcemark.domain.spec import KIND, Spec
from sourcemark.extract.content import Content
from sourcemark.extract.engines import Outcomes
from sourcemark.extract.engines.model.parts import Part, by_pictures, halve, page_texts, pictures_of
from sourcemark.extract.engines.model.prompt import user_message
from sourcemark.extract.engines.model.repair import CUT, Try, repair_loop
from sourcemark.extract.engines.model.reply import OffSchema, parse_reply
from sourcemark.extract.proof.pictures import seen_on
from sourcemark.extract.proof.prove import prove
from sourcemark.extract.proof.rows import CELL_LEFT_OUT

# A part that still does not fit is halved at most this often, into 16 pieces.
MAX_HALVINGS = 4
# A document may have this many billed replies for each attempt allowed and each part it began with.
BILLED_PER_ATTEMPT = 4

_CAPPED = Failure(
    "validation",
    "no usable reply came within the cap on a document's billed replies; "
    "raise max_tokens if they were cut off, or else --max-attempts",
    False,
)
_NO_ROOM = Failure("validation", "it does not fit in the model's context window", False)


@dataclass
class PartProgress:
    """Where a part stands: what is answered, what failed, and what must still be asked."""

    answers: list[Answer] = field(default_factory=list)
    failures: list[tuple[Failure, str | None]] = field(default_factory=list)  # with the custom_id
    needs: list[Request] = field(default_factory=list)
    unverified: list[Finding] = field(default_factory=list)

    @classmethod
    def of_all(cls, parts: Sequence["PartProgress"]) -> "PartProgress":
        return cls(
            [each for part in parts for each in part.answers],
            [each for part in parts for each in part.failures],
            [each for part in parts for each in part.needs],
            [each for part in parts for each in part.unverified],
        )


@dataclass
class DocumentWalk:
    """Goes through the known outcomes to what is needed next.

    `envelope(model, roomy)` gives the shared parameters.
    """

    content: Content
    spec: Spec
    endpoint: str
    envelope: Callable[[str, bool], Envelope]
    effort: str | None
    outcomes: Outcomes
    max_attempts: int
    fields: frozenset[str] = frozenset()  # if any, the only ones wanted
    attempts: int = 0
    unaffordable: list[Request] = field(default_factory=list)  # what the cap kept from being asked
    _known: Outcomes = field(default_factory=dict)
    _billed: set[str] = field(default_factory=set)
    _capped: bool = False
    _retest_length: bool = False  # "too long" holds only for the very request that got it
    _proved: tuple[list[Answer], list[Finding]] | None = None

    def prove(self, answers: list[Answer]) -> list[Finding]:
        # Most documents are one part, whose check and final proof are the same work.
        if self._proved is None or self._proved[0] != answers:
            self._proved = answers, prove(self.content, self.spec, answers)
        return self._proved[1]

    def ask(self, parts: Sequence[Part], model: str, fallback: str | None) -> PartProgress:
        """Go by all that is known. If size defeats that, go by what had today's room and words."""
        self._known = self.outcomes
        parts = [each for part in parts for each in self._with_pictures(part, model)]
        progress = self._within_cap(parts, model, fallback)
        failures = (failure for failure, _ in progress.failures)
        oversize = any(f in (CUT, _CAPPED, _NO_ROOM) or too_long(f) for f in failures)
        if progress.needs or not oversize:
            return progress
        usual, most = (self.envelope(model, roomy).max_tokens for roomy in (False, True))
        if usual == reply_room(self.spec, self.effort or default_effort(model)):
            most = LEAST_ROOM  # only the user's own max_tokens pays again, never a new default
        self._known = {
            subject: {
                key: each
                for key, each in known.items()
                if not _oversize(each) or each.max_tokens == usual or each.max_tokens >= most
            }
            for subject, known in self.outcomes.items()
        }
        self._retest_length = True
        return self._within_cap(parts, model, fallback)

    def _with_pictures(self, part: Part, model: str) -> list[Part]:
        """Cut a part that has too many pictures, unless its text was paid for whole."""
        if len(parts := by_pictures(self.content, part)) == 1:
            return parts
        whole = self._request(part, self.envelope(model, False), (), False)
        if whole.subject in self.outcomes:
            return [part]
        self.unaffordable.append(replace(whole, affordable=False))
        return parts

    def _within_cap(self, parts: Sequence[Part], model: str, fallback: str | None) -> PartProgress:
        """Ask for all that is needed next or, past the cap, for none: some would not mend it."""

        def walk(*, capped: bool) -> PartProgress:
            self._capped, self._billed, self.attempts = capped, set(), 0
            return PartProgress.of_all([self._ask_both(part, model, fallback) for part in parts])

        progress = walk(capped=False)
        billed = self._billed | {each.key for each in progress.needs}
        if progress.needs and len(billed) > BILLED_PER_ATTEMPT * self.max_attempts * len(parts):
            self.unaffordable += (replace(each, affordable=False) for each in progress.needs)
            return walk(capped=True)
        return progress

    def _ask_both(self, part: Part, model: str, fallback: str | None) -> PartProgress:
        first = self._ask(part, model, repair=False)
        if first.needs or not fallback or not (first.failures or first.unverified):
            return first
        second = self._ask(part, fallback, repair=True)
        if first.failures and not second.failures:
            return second
        return self._mend(first, second)

    def _ask(
        self,
        part: Part,
        model: str,
        *,
        repair: bool,
        roomy: bool = False,
        halvings: int = 0,
        after: str | None = None,
    ) -> PartProgress:
        """`after` is the custom_id of the reply that led here, which a rerun can name."""
        used: set[str] = set()

        def ask(this: Try) -> Outcome | Request:
            shared = self.envelope(model, this.roomy)
            known = self._known.get(self._subject(part, shared, this.complaints), {})
            # Wording the request means scanning every page, and only tells several outcomes apart.
            if not (key := _only_reply(known, used)):
                asked = self._request(part, shared, this.complaints, repair or not this.first)
                key = _reply_to(asked, known, used, cut_first=not (this.roomy or this.last))
                if not (key := key or self._failure_of(asked, known)):
                    return asked
            used.add(key)
            if isinstance(known[key].result, Reply):
                self._billed.add(key)
            self.attempts += known[key].attempts
            return known[key]

        read = partial(self._read, part, model)
        chain = repair_loop(ask, read, self.max_attempts, roomy=roomy)
        answered = [each for _, each in chain.steps if isinstance(each, PartProgress)]
        after = chain.steps[-1][0].custom_id if chain.steps else after
        if chain.needs and not self._capped:
            return PartProgress(needs=[chain.needs])
        if answered:
            return reduce(self._mend, answered)
        if chain.needs:
            return PartProgress(failures=[(_CAPPED, after)])
        outcome, failure = chain.steps[-1]
        assert isinstance(failure, Failure)
        if _oversize(outcome) and self.max_attempts > 1 and halvings < MAX_HALVINGS:
            again = partial(self._ask, repair=True, roomy=chain.roomy, halvings=halvings + 1)
            if halves := halve(self.content, part):
                return PartProgress.of_all([again(half, model, after=after) for half in halves])
        return PartProgress(failures=[(failure, after)])

    def _subject(self, part: Part, shared: Envelope, complaints: Sequence[str]) -> str:
        whole = subjects.subject(
            subjects.asked_by(self.spec),
            page_texts(self.content, part),
            endpoint=self.endpoint,
            model=shared.model,
            effort=self.effort,
            locale=self.content.locale,
            complained=bool(complaints),
        )
        return subjects.narrowed(whole, self.fields)

    def _request(
        self, part: Part, shared: Envelope, complaints: Sequence[str], repair: bool
    ) -> Request:
        content, subject = self.content, self._subject(part, shared, complaints)
        message = user_message(content, part, complaints, sorts=self.spec.sorts, fields=self.fields)
        pictures = pictures_of(content, part)
        shown = (content.pictures[n].sha256 for n, _, _ in part if n in content.pictures)
        return replace(
            request(self.endpoint, shared, message, repair=repair, pictures=pictures),
            subject=subject,
            background=subjects.background(content.metadata, shown),
            seen=tuple(self.outcomes.get(subject, ())),
        )

    def _failure_of(self, asked: Request, known: Mapping[str, Outcome]) -> str | None:
        """Another request's rejection may have been of its wording, and trying costs nothing."""
        for key, each in known.items():
            if isinstance(failure := each.result, Failure) and (
                key == asked.key
                or failure.retryable  # this run has used up its tries
                or (too_long(failure) and not self._retest_length)
            ):
                return key
        return None

    def _read(
        self, part: Part, model: str, reply: Reply, custom_id: str | None
    ) -> tuple[PartProgress | Failure, list[str]]:
        if reply.stop_reason == "model_context_window_exceeded":
            return _NO_ROOM, []
        try:
            if reply.stop_reason != "end_turn":
                raise OffSchema(f"it stopped with {str(reply.stop_reason)[:40]!r}")
            answer = parse_reply(reply.text, self.spec, answered_by=model, custom_id=custom_id)
        except OffSchema as error:
            failure = Failure("validation", f"the reply was off the schema: {error}", False)
            return failure, [f"the reply did not follow the schema: {error}"]
        answer = replace(answer, spans=part)
        progress = self._checked([answer.only(self.fields) if self.fields else answer])
        return progress, list(dict.fromkeys(f"{f.field}: {f.reason}" for f in progress.unverified))

    def _checked(self, answers: list[Answer]) -> PartProgress:
        # Asking again cannot prove what only a picture shows.
        doubtful = (each for each in self.prove(answers) if not seen_on(each))
        unverified = [each for each in doubtful if each.status == "unverified"]
        # The first release looked for no missing rows or cells, and an upgrade must not pay again.
        if all(answer.first_format for answer in answers):
            unverified = [each for each in unverified if not self._is_omission(each)]
        return PartProgress(answers, unverified=unverified)

    def _is_omission(self, finding: Finding) -> bool:
        tables = (each.name for each in self.spec.fields if each.columns)
        return finding.field in tables or finding.reason == CELL_LEFT_OUT

    def _mend(self, first: PartProgress, second: PartProgress) -> PartProgress:
        """Take from the second only the fields that the first left unverified."""
        if second.needs:
            return second
        if first.failures or second.failures:
            return first
        if self.spec.sorts and any(each.field == KIND for each in first.unverified):
            return second
        # A list that came back shorter may have dropped the very rows that were in doubt.
        lists = {each.name for each in self.spec.fields if each.many or each.columns}
        taken = {
            name
            for name in {each.whole for each in first.unverified}
            if name not in lists or _length(second, name) >= _length(first, name)
        }
        kept = {name.partition(".")[0] for name in self.spec.leaves} - taken
        answers = [answer.only(kept) for answer in first.answers if kept]
        return self._checked(answers + [answer.only(taken) for answer in second.answers if taken])


def _only_reply(known: Mapping[str, Outcome], used: set[str]) -> str | None:
    """The key of a subject's one unused reply, which serves its request in any wording."""
    keys = [key for key in known.keys() - used if isinstance(known[key].result, Reply)]
    return keys[0] if len(keys) == 1 else None


def _reply_to(
    asked: Request, known: Mapping[str, Outcome], used: set[str], *, cut_first: bool
) -> str | None:
    """The key of the paid reply that serves a request: its own, or another's on its subject."""
    stops = {
        key: each.result.stop_reason
        for key, each in known.items()
        if isinstance(each.result, Reply) and key not in used
    }
    whole = [key for key, stop in stops.items() if stop == "end_turn"]
    if asked.key in whole:
        return asked.key
    # A cut reply comes before the whole one that followed it, so the steps count as they did.
    cut = sorted((k for k in stops if stops[k] == "max_tokens"), key=lambda k: known[k].max_tokens)
    if cut and cut_first:
        return cut[0]
    if whole:
        return whole[-1]
    if asked.key in stops:
        return asked.key
    return max(reversed(stops), key=lambda key: known[key].max_tokens, default=None)


def _oversize(outcome: Outcome) -> bool:
    if isinstance(outcome.result, Failure):
        return too_long(outcome.result)
    return outcome.result.stop_reason in ("max_tokens", "model_context_window_exceeded")


def _length(progress: PartProgress, name: str) -> int:
    return sum(
        len(answer.pointers.get(name) or answer.tables.get(name) or ())
        for answer in progress.answers
    )
