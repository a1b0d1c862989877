"""What office files hold beside their text: pictures, charts, objects, and sheets not on show."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from sourcemark.domain.documents import Page
from sourcemark.ingest.readers import ReaderOutput
from sourcemark.ingest.readers.lines import sheet_page, tidy

HIDDEN_SLIDE = "slide {} is hidden, and was left out"
NOTES = "speaker notes were not read"
CHARTS = "charts were not read"
OBJECT = "an embedded object was not read"
TRACKED = "it has tracked changes, and was read as if they were accepted"

# In square centimetres, an eighth of an A4 page. Above it a picture may be a pasted scan.
_SCAN_AREA = 75
_DRAWN = (".emf", ".wmf", ".svg", ".svm")
_CENTIMETRES = {"cm": 1, "mm": 0.1, "in": 2.54, "pt": 2.54 / 72}

SheetRows = Iterable[tuple[int, list[str]]]  # each row's number, or 0 for a text box, and its cells


def centimetres(written: str) -> float:
    match = re.fullmatch(r"(\d*\.?\d+)(cm|mm|in|pt)", written.strip())
    return float(match[1]) * _CENTIMETRES[match[2]] if match else 0


@dataclass
class OfficeOutput(ReaderOutput):
    # By name, since one part may be shown in several places.
    _embedded: dict[str, bytes] = field(default_factory=dict)
    _placed: dict[str, tuple[bytes, float]] = field(default_factory=dict)

    def add_file(self, part: str, data: bytes) -> None:
        self._embedded[part.rpartition("/")[2]] = data

    def add_picture(self, part: str, data: bytes, area: float) -> None:
        self._placed[part.rpartition("/")[2]] = data, area

    @property
    def number(self) -> int:
        """That of the slide or sheet being read."""
        return len(self.pages) + 1

    def add_page(self, text: str) -> None:
        self.pages.append(Page(self.number, tidy(text)))

    def add_sheet(self, name: str, rows: SheetRows, *, hidden: bool) -> None:
        if hidden:
            self.remark(f"sheet {self.number} is hidden, and was left out")
        self.pages.append(sheet_page(self.number, name, () if hidden else rows))

    def remark_hidden_cells(self) -> None:
        self.remark(f"sheet {self.number} has hidden rows or columns, which were left out")

    def lacks_filtered_rows(self) -> None:
        self.lacks(f"a filter hides rows of sheet {self.number}; clear it and save the file")

    def finished(self, metadata: dict[str, str]) -> ReaderOutput:
        """With the pictures that are worth reading, which depends on whether there is text."""
        has_text = any(page.text.strip() for page in self.pages)
        passed_over = 0
        for name, (data, area) in self._placed.items():
            if has_text and area < _SCAN_AREA:
                passed_over += 1
            elif name.lower().endswith(_DRAWN):
                self.lacks(f'the drawing "{name}" was not read')
            else:
                self.pictures.append((name, data))
        if passed_over:
            self.remark(f"pictures beside the text were not read ({passed_over})")
        self.metadata, self.files = metadata, list(self._embedded.items())
        return self
