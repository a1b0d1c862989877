"""The pictures, charts and objects set in an office document: which are read, which reported."""

import re
from dataclasses import dataclass, field

from sourcemark.domain.documents import Page
from sourcemark.ingest.readers import ReaderOutput

HIDDEN_SLIDE = "slide {} is hidden, and was left out"
NOTES = "speaker notes were not read"

# In square centimetres, an eighth of an A4 page. Above it a picture may be a pasted scan.
_SCAN_AREA = 75
_DRAWN = (".emf", ".wmf", ".svg", ".svm")
_CENTIMETRES = {"cm": 1, "mm": 0.1, "in": 2.54, "pt": 2.54 / 72}


def centimetres(written: str) -> float:
    match = re.fullmatch(r"(\d*\.?\d+)(cm|mm|in|pt)", written.strip())
    return float(match[1]) * _CENTIMETRES[match[2]] if match else 0


@dataclass
class EmbeddedFigures:
    """Gathers what a document holds beside its text."""

    files: dict[str, bytes] = field(default_factory=dict)
    _pictures: dict[str, tuple[bytes, float]] = field(default_factory=dict)
    _warnings: dict[str, bool] = field(default_factory=dict)

    def add_picture(self, name: str, data: bytes, area: float) -> None:
        self._pictures[name.rpartition("/")[2]] = data, area

    def remark(self, warning: str) -> None:
        self._warnings.setdefault(warning, False)

    def lacks(self, warning: str) -> None:
        """Note that something a person would read is not in the text."""
        self._warnings[warning] = True

    def reading(self, pages: list[Page], metadata: dict[str, str]) -> ReaderOutput:
        has_text = any(page.text.strip() for page in pages)
        scans, passed_over = [], 0
        for name, (data, area) in self._pictures.items():
            if has_text and area < _SCAN_AREA:
                passed_over += 1
            elif name.lower().endswith(_DRAWN):
                self.lacks(f'the drawing "{name}" was not read')
            else:
                scans.append((name, data))
        if passed_over:
            self.remark(f"pictures beside the text were not read ({passed_over})")
        return ReaderOutput(
            tuple(pages),
            metadata,
            tuple(self._warnings),
            partial=any(self._warnings.values()),
            files=list(self.files.items()),
            pictures=scans,
        )
