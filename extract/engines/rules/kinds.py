"""Whether a document is of the kind that a spec is for."""

from typing import Literal

from sourcemark.domain.spec import OTHER, DocumentKind, Spec
from sourcemark.extract.engines.rules.texts.titles import title_number
from sourcemark.extract.kinds.titles import contradiction, shown_kind
from sourcemark.extract.labels.vocabulary import lexicon, phrases
from sourcemark.extract.layout import Layout

Match = Literal["same", "other", "unknown"]

# These have an invoice's fields, so they are read as one, and the proof doubts their amounts.
_LIKE_INVOICES = ("credit_note", "pro_forma")
_OPENING = 6000


def is_kind(name: str) -> bool:
    """Whether the tables say what a document for the spec of this name looks like."""
    return bool(phrases(f"kinds.{name}.titles"))


def match_kind(spec: Spec, layout: Layout) -> Match:
    """Judge by the first page's title or, where it has none, by the words that it uses."""
    if spec.settled:
        return "unknown" if spec.kind == OTHER else "same"
    if not is_kind(kind := spec.kind.lower()):
        return "unknown"
    if (other := contradiction(layout.content, spec)) and other.titled:
        bills = kind not in ("contract", "bank_statement")
        return "same" if bills and other.sort.known in _LIKE_INVOICES else "other"
    shown = shown_kind(layout.content, (DocumentKind(kind),))
    if shown and (shown.titled or shown.sort.kind == kind):
        return "same"
    if title_number(layout):
        return "other" if kind == "contract" else "same"
    signs = lexicon(f"kinds.{kind}.titles", f"kinds.{kind}.signs")
    return "same" if any(signs.find(layout.text, 0, min(len(layout.text), _OPENING))) else "unknown"
