"""A document's number as people and OCR respell it, and the bank accounts that it names."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from sourcemark.domain.documents import Page
from sourcemark.domain.findings import Citation
from sourcemark.normalize.lexicon.languages import table

_RUN = re.compile(r"\d+|[^\W\d_]+")
_WORD = re.compile(r"[^\s,;:()]+")
_LOOKALIKES = str.maketrans("OILSBZ", "011582")
_IBAN = re.compile(r"\b[A-Z]{2}\d\d(?: ?[A-Z\d]{4}){2,7}(?: ?\d{1,3}|[A-Z\d]{1,3})?\b")


class DocumentNumber(NamedTuple):
    series: str  # the letters before the figures, which people leave out
    figures: str  # the rest, without punctuation or leading zeros
    look: str  # the whole, with the letters that OCR takes for digits as digits

    @property
    def keys(self) -> tuple[str, ...]:
        """Two numbers that are the same share one of these."""
        return (self.figures or self.look, f"~{self.look}")

    def same(self, other: "DocumentNumber") -> bool:
        series = self.series.endswith(other.series) or other.series.endswith(self.series)
        return self.look == other.look or (series and self.figures == other.figures != "")


@lru_cache(1 << 14)
def reference(text: str) -> DocumentNumber:
    runs = _RUN.findall(text.upper())
    start = next((place for place, run in enumerate(runs) if run.isdigit()), len(runs))
    figures = "-".join(run.lstrip("0") or "0" for run in runs[start:])
    series = "".join(run for run in runs[:start] if run not in ("NO", "NR", "N", "Nº"))
    return DocumentNumber(series, figures, "".join(runs).translate(_LOOKALIKES))


def references_in(text: str) -> Iterator[DocumentNumber]:
    """Whatever in a payment's reference may be a number. A series is never cut from its figures."""
    words = _WORD.findall(text)
    for place, word in enumerate(words):
        if any(map(str.isdigit, word)):
            parts = re.split(r"[/+&]", word)
            spaced = (" ".join(words[max(place - more, 0) : place + 1]) for more in (1, 2))
            yield from map(reference, {word, *parts, *spaced} - {""})


def accounts(pages: Sequence[Page]) -> dict[str, Citation]:
    """IBANs, and account numbers that stand by a bank's code. OCR's must pass their checksum."""
    found: dict[str, Citation] = {}
    for page in pages:
        for match in _IBAN.finditer(page.text):
            iban = match[0].replace(" ", "")
            valid = int("".join(str(int(each, 36)) for each in iban[4:] + iban[:4])) % 97 == 1
            labelled = "IBAN" in page.text[max(match.start() - 30, 0) : match.start()].upper()
            if len(iban) >= 15 and (valid or (labelled and not page.read_by_ocr(*match.span()))):
                found.setdefault(iban, Citation(page.number, *match.span(), match[0]))
        for match in re.finditer(table("papers")["account"], page.text):
            around = page.text[max(match.start() - 120, 0) : match.end() + 120]
            if re.search(table("papers")["bank"], around):
                cited = Citation(page.number, *match.span(), match[0])
                found.setdefault(match[1].replace(" ", ""), cited)
    return found
