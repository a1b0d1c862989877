"""What a PDF holds beside its pages' own drawing: form fields, typed notes and attached files."""

import io
import re
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from sourcemark.ingest.readers.pdf.calls import Four

if TYPE_CHECKING:
    from pypdf import PdfReader

CHECKED, UNCHECKED = "[x]", "[ ]"

_NOT_SHOWN = 0b100010  # the annotation flags Hidden and NoView
_MULTILINE, _PASSWORD, _PUSH_BUTTON = 1 << 12, 1 << 13, 1 << 16  # field flags
_MAX_FIELD_DEPTH = 32  # fields can name each other as parents


class FormEntry(NamedTuple):
    text: str
    box: Four  # left, top, right and bottom, in PDF space
    from_top: bool  # the text starts at the box's top, and is not centred in it


class PdfExtras:
    """Parses the file with pypdf on first use, which most PDFs never need."""

    def __init__(self, data: bytes) -> None:
        self._data = data

    @cached_property
    def _reader(self) -> "PdfReader":
        from pypdf import PdfReader

        return PdfReader(io.BytesIO(self._data))

    def entries(self, index: int) -> list[FormEntry]:
        """What is filled in on a page."""
        entries = []
        for note in self._annotations(index):
            if not _is_shown(note) or "/Rect" not in note:
                continue
            x0, y0, x1, y1 = (float(number.get_object()) for number in note["/Rect"])
            if x0 != x1 and y0 != y1 and (text := _written(note).strip()):
                box = min(x0, x1), max(y0, y1), max(x0, x1), min(y0, y1)
                multiline = int(_inherited(note, "/Ff") or 0) & _MULTILINE
                from_top = bool(multiline) or note["/Subtype"] != "/Widget"
                entries.append(FormEntry(text, box, from_top))
        return entries

    def comments(self, index: int) -> list[int]:
        """Which of a page's annotations are a reviewer's boxes of text."""
        notes = (note.get_object() for note in self._reader.pages[index].annotations or ())
        return [at for at, note in enumerate(notes) if isinstance(note, dict) and _is_comment(note)]

    def strikes(self, index: int) -> list[Four]:
        """The left, bottom, right and top of each stretch that a reviewer struck out."""
        places = []
        for note in self._annotations(index):
            if _is_shown(note) and note.get("/Subtype") in ("/StrikeOut", "/Line"):
                points = _inherited(note, "/QuadPoints") or _inherited(note, "/L") or note["/Rect"]
                numbers = [float(number.get_object()) for number in points]
                for at in range(0, len(numbers), 8):
                    xs, ys = numbers[at : at + 8 : 2], numbers[at + 1 : at + 8 : 2]
                    places.append((min(xs), min(ys), max(xs), max(ys)))
        return places

    def files(self, pinned_on: list[int]) -> list[tuple[str, bytes]]:
        """The document's attachments, then the files pinned to the pages with these indices."""
        files = [
            (file.alternative_name or file.name, file.content)
            for file in self._reader.attachment_list
        ]
        for index in pinned_on:
            for note in self._annotations(index):
                if note.get("/Subtype") == "/FileAttachment" and "/EF" in note["/FS"]:
                    name = _text(_inherited(note["/FS"], "/UF") or _inherited(note["/FS"], "/F"))
                    files.append((name, note["/FS"]["/EF"]["/F"].get_data()))
        return list(dict.fromkeys(files))

    def has_layers(self) -> bool:
        """Whether some of what is drawn may be switched off."""
        if b"/Catalog" in self._data:  # it is not compressed, so there is no need to parse
            return b"/OCProperties" in self._data
        try:
            return "/OCProperties" in self._reader.root_object
        except Exception:  # pypdf raises many kinds on a damaged file
            return True

    def is_damaged(self, index: int) -> bool:
        """Whether a page on which nothing is drawn holds a drawing that cannot be unpacked."""
        from pypdf.generic import StreamObject

        try:
            contents = self._reader.pages[index].get("/Contents")
            contents = [] if contents is None else contents.get_object()
            for part in contents if isinstance(contents, list) else [contents]:
                stream = part.get_object()
                packed, drawing = StreamObject.get_data(stream), stream.get_data()
                if len(drawing) < len(packed) / 2 - 20 or re.search(rb"[\x80-\xff]", drawing):
                    return True
        except Exception:  # pypdf raises many kinds on a damaged file
            return True
        return False

    def _annotations(self, index: int) -> Iterator[Any]:
        notes = (note.get_object() for note in self._reader.pages[index].annotations or ())
        return (note for note in notes if isinstance(note, dict))


def _is_shown(note: Any) -> bool:
    return not int(_inherited(note, "/F") or 0) & _NOT_SHOWN


def _is_comment(note: Any) -> bool:
    """A callout or a tinted or framed box, unlike the bare text with which a form is filled in."""
    intent = str(note.get("/IT", "")).lower()
    if note.get("/Subtype") != "/FreeText" or "typewriter" in intent:
        return False
    tint = [float(part.get_object()) for part in _inherited(note, "/C") or ()]
    is_framed = "/BS" in note and float(_inherited(note["/BS"], "/W") or 0) > 0
    is_tinted = len(tint) == 3 and 0 < sum(tint) < 3
    return "callout" in intent or "/CL" in note or is_framed or is_tinted


def _written(note: Any) -> str:
    if note.get("/Subtype") == "/FreeText" and "/AP" not in note and not _is_comment(note):
        return _text(_inherited(note, "/Contents"))
    if note.get("/Subtype") != "/Widget":
        return ""
    kind, value = _inherited(note, "/FT"), _inherited(note, "/V")
    flags = int(_inherited(note, "/Ff") or 0)
    if kind == "/Btn" and not flags & _PUSH_BUTTON:
        state = _inherited(note, "/AS") or value
        return UNCHECKED if state in (None, "", "/", "/Off", "Off") else CHECKED
    if kind == "/Ch":
        options = (option.get_object() for option in _inherited(note, "/Opt") or ())
        labels = {_text(pair[0]): _text(pair[-1]) for pair in options if isinstance(pair, list)}
        chosen = map(_text, value if isinstance(value, list) else [value])
        return ", ".join(labels.get(choice, choice) for choice in chosen)
    return _text(value) if kind == "/Tx" and not flags & _PASSWORD else ""


def _inherited(field: Any, key: str) -> Any:
    for _ in range(_MAX_FIELD_DEPTH):
        if key in field:
            return field[key]
        if "/Parent" not in field:
            break
        field = field["/Parent"]
    return None


def _text(value: Any) -> str:
    from pypdf.generic import NullObject, StreamObject, create_string_object

    value = None if value is None else value.get_object()
    if isinstance(value, StreamObject):
        value = create_string_object(value.get_data())
    return "" if value is None or isinstance(value, NullObject) else str(value)
