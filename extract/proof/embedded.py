"""Holding a PDF's pages against the XML invoice that is embedded in it."""

from dataclasses import replace
from functools import cached_property

from sourcemark.domain.findings import Finding, doubted, weaker
from sourcemark.domain.spec import Field, Spec
from sourcemark.domain.values import Date, Money, Number, Quantity, Value
from sourcemark.extract import summaries
from sourcemark.extract.content import Content
from sourcemark.extract.labels.phrase_index import key_of
from sourcemark.extract.labels.targets import plan
from sourcemark.extract.proof.evidence import Evidence, ambiguous, examine, settle
from sourcemark.extract.proof.places import Locator


class EmbeddedInvoice:
    """Whichever of the two an engine pointed at, the other has its say."""

    def __init__(self, content: Content, spec: Spec, locator: Locator) -> None:
        self._content, self._spec, self._locator = content, spec, locator
        self._printed = {page.number for page in content.printed}

    def compare(self, field: Field, evidence: list[Evidence]) -> Finding | None:
        """The field's finding, if the document is such a PDF and its XML states the field."""
        content, answer = self._content, evidence[0].answer
        if not (content.summary and self._printed):
            return None
        target = plan(self._spec).targets[self._spec.fields.index(field)]
        pointers = summaries.facts(content.summary, target)
        tags = [examine(content, field, one, answer, self._locator.places(one)) for one in pointers]
        if not any(piece.statements for piece in tags):
            return None
        tagged = settle(content, field, tags)
        seen = [
            replace(piece, statements=printed)
            for piece in evidence
            if (printed := [pair for pair in piece.statements if pair[0].page in self._printed])
        ]
        if not seen:
            return self.unless_unseen(tagged)
        page, named = settle(content, field, seen), target.concept.shape == "name"
        agreed = [any(_agree(a, b, named) for b in tagged.readings) for a in page.readings]
        # A page that states two values conflicts; one that can be read in two ways need not.
        if all(agreed) or (any(agreed) and len(seen) == 1):
            sure = page.value == tagged.value and page.confidence == "established"
            return page if sure else tagged
        guessed = all(piece.pointer.ceiling != "established" for piece in seen)
        if tagged.confidence and (guessed or any(agreed)) and self._is_shown(tagged):
            why = "the page shows it too, but also another value that may be meant"
            return replace(tagged, confidence=weaker(tagged.confidence, "inferred"), reason=why)
        why = "the PDF's page and its embedded XML disagree"
        return ambiguous(page, why, *page.readings, *tagged.readings)

    def unless_unseen(self, finding: Finding) -> Finding:
        """The finding, in doubt if only the XML has its value."""
        cited = finding.citation
        tagged = self._printed and cited and cited.page not in self._printed
        if not tagged or finding.value is None or self._is_shown(finding):
            return finding
        return doubted(finding, "the embedded XML states it, but the PDF's pages do not show it")

    def _is_shown(self, finding: Finding) -> bool:
        key = _key(finding.readings[0])
        return not key or key in (self._words if isinstance(finding.value, str) else self._figures)

    @cached_property
    def _words(self) -> str:
        return "".join(key_of(page.text) for page in self._content.printed)

    @cached_property
    def _figures(self) -> set[str]:
        mentions = (one for page in self._printed for one in self._content.mentions(page))
        return {_key(v) for one in mentions for v in one.readings}


def _key(value: Value) -> str:
    """A value less its sign, which a credit note may print and its XML leave out."""
    match value:
        case Money(amount) | Number(amount) | Quantity(amount):
            return f"{abs(amount).normalize():f}" if amount else ""
        case Date(iso):
            return iso[:10]
    return key_of(str(value))


def _agree(printed: Value, tagged: Value, named: bool) -> bool:
    """A letterhead may give more or less of a name."""
    currency = getattr(tagged, "currency", None)
    if isinstance(printed, Money) and printed.currency not in (None, currency):
        return False
    one, other = _key(printed), _key(tagged)
    return one == other or (named and (one in other or other in one))
