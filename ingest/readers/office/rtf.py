"""Rich Text: the body with its tables, then headers, notes and text boxes.

The libraries for this keep deleted and hidden text, and drop headers and footnotes.
"""

import codecs
import re
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import pairwise

from sourcemark.domain.documents import CELL
from sourcemark.ingest.readers import COMMENTS, ReaderOutput
from sourcemark.ingest.readers.dates import iso_date
from sourcemark.ingest.readers.lines import raised, table_row
from sourcemark.ingest.readers.office.output import OBJECT, OfficeOutput

_TOKEN = re.compile(
    rb"\\(?P<word>[a-zA-Z]+)(?P<number>-?\d{1,10})? ?|(?P<hex>(?:\\'[0-9a-fA-F]{2}[\r\n]*)+)"
    rb"|\\(?P<symbol>.)|(?P<brace>[{}])|(?P<text>[^\\{}\r\n]+)",
    re.DOTALL,
)
_CHARACTERS = {
    **dict.fromkeys(("par", "line", "sect", "page", "nestrow", "\n", "\r"), "\n"),
    **{"tab": CELL, "nestcell": CELL, "emdash": "—", "endash": "–", "bullet": "•"},
    **{"lquote": "‘", "rquote": "’", "ldblquote": "“", "rdblquote": "”", "emspace": " "},
    **{"enspace": " ", "~": "\xa0", "_": "-", "\\": "\\", "{": "{", "}": "}"},
}
_UNSEEN = {
    *("fonttbl", "colortbl", "stylesheet", "info", "fldinst", "sp", "nonshppict", "shprslt"),
    "annotation",
}
# All that counts in the Rich Text around a mail's HTML.
_AROUND_MARKUP = {*_CHARACTERS, *_UNSEEN, "*", "u", "uc", "f", "fcharset", "ansicpg"}
_ASIDES = re.compile(r"(header|footer)[lrf]?|footnote|shptxt|dptxbxtext|pict")
_STARRED_YET_SEEN = {"shpinst", "shppict", "do"}
_PROPERTIES = ("title", "author")
_DATES = {"creatim": "created", "revtim": "modified"}
_LEFT_OUT = {"v": "hidden", "deleted": "deleted", "strike": "struck-out", "striked": "struck-out"}
_CHARSETS = {
    **{77: "mac_roman", 128: "cp932", 129: "cp949", 134: "gbk", 136: "cp950", 161: "cp1253"},
    **{162: "cp1254", 177: "cp1255", 178: "cp1256", 186: "cp1257", 204: "cp1251", 238: "cp1250"},
}
_BACKDROP = re.compile(
    rb"\\((cl|ch|tr)?c[bf]pat|highlight|cb)[1-9]|\\(shp|do|background)\b|shdng[1-9]|shading[1-9]"
)
_TWIPS_PER_CM = 567
_SLACK = 40  # twips by which the edges of one column may differ
_UNSET = 25  # a form field's result, when it is left at its default


@dataclass
class _Story:
    """A run of text with a place of its own: the body, a header, a footnote."""

    kind: str
    done: list[str] = field(default_factory=list)
    pending: list[str] = field(default_factory=list)  # the open paragraph or cell
    cells: list[str] = field(default_factory=list)
    in_table: bool = False
    lift: int = 0  # of the last text
    edges: list[int] = field(default_factory=list)  # where the open row's cells end
    grid: list[int] = field(default_factory=list)  # and those of the table's fullest row so far
    words: dict[str, int] = field(default_factory=dict)  # a picture's or a date's control words

    def take(self) -> str:
        text, self.pending = "".join(self.pending), []
        return text

    def end_row(self) -> None:
        """Close the row, with empty cells where one of its own spans several columns."""
        self.grid = max(self.edges, self.grid, key=len)
        cells = self.cells
        if len(cells) == len(self.edges) < len(self.grid):
            cells = []
            for text, (left, right) in zip(self.cells, pairwise([0, *self.edges]), strict=True):
                spanned = sum(left + _SLACK < edge < right - _SLACK for edge in self.grid)
                cells += [text, *[""] * spanned]
        self.done.append(table_row(cells) + "\n")
        self.cells, self.in_table = [], False

    def text(self) -> str:
        text = "".join([*self.done, *(cell + CELL for cell in self.cells), *self.pending])
        # A character past U+FFFF is written as two halves.
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


@dataclass
class _Group:
    """What holds until the closing brace."""

    story: _Story | None
    left_out: frozenset[str] = frozenset()
    superscript: bool = False
    lift: int = 0  # half-points above the line
    font: int = 0
    stand_ins: int = 1  # how many characters follow each Unicode one, for older programs


def read(data: bytes) -> ReaderOutput:
    return _Parser().reading(data)


def markup_in(data: bytes) -> str:
    """The HTML that Outlook keeps inside Rich Text ([MS-OXRTFEX]), or nothing."""
    return _Unwrapper().reading(data).pages[0].text if b"\\fromhtml1" in data[:200] else ""


class _Parser:
    def __init__(self) -> None:
        self._stories = [_Story("body")]
        self._group = _Group(self._stories[0])
        self._output = OfficeOutput()
        self._encoding = "cp1252"
        self._fonts: dict[int, str] = {}
        self._whites: set[int] = set()  # the colours in which text cannot be seen
        self._to_skip = 0
        self._starred = False
        self._field: dict[str, int] = {}  # the open form field's settings
        self._choices: list[_Story] = []

    def reading(self, data: bytes) -> ReaderOutput:
        if not _BACKDROP.search(data) and (table := re.search(rb"\\colortbl([^}]*)", data)):
            colours = enumerate(table[1].split(b";"))
            self._whites = {at for at, colour in colours if colour.count(b"255") >= 3}
        outer: list[_Group] = []
        position = data.index(b"{")
        while token := _TOKEN.search(data, position):
            position = token.end()
            if token["brace"] == b"{":
                outer.append(self._group)
                self._group, self._to_skip = replace(self._group), 0
            elif token["brace"]:
                self._group, self._to_skip = outer.pop(), 0
                if not outer:
                    break
            elif token["word"] == b"bin":
                position += max(0, int(token["number"] or 0))
            elif word := token["word"] or token["symbol"]:
                self._control(word.decode("latin-1"), int(token["number"] or 1))
            elif self._group.story is not None:
                raw = token["text"] or bytes.fromhex(token["hex"].replace(b"\\'", b"").decode())
                raw, self._to_skip = raw[self._to_skip :], max(0, self._to_skip - len(raw))
                self._add(raw.decode(self._fonts.get(self._group.font, self._encoding), "replace"))
        if outer or re.search(rb"\\par\b", data[position:]):
            self._output.lacks("it is cut short or damaged, so its end may be missing")
        return self._assembled()

    def _control(self, word: str, number: int) -> None:
        group, story = self._group, self._group.story
        starred, self._starred = self._starred, word == "*"
        if word in (*_PROPERTIES, *_DATES) or (story is not None and _ASIDES.fullmatch(word)):
            group.story = _Story(word)
            self._stories.append(group.story)
        elif word in ("fftype", "ffres", "ffdefres"):
            self._field[word] = number
        elif word == "ffl":
            group.story = _Story(word)
            self._choices.append(group.story)
        elif word == "fldrslt":
            self._add(self._answer())
        elif word in _UNSEEN or (starred and word not in _STARRED_YET_SEEN):
            group.story = None
            if word == "objdata":
                self._output.lacks(OBJECT)
            elif word == "annotation":
                self._output.remark(COMMENTS)
        elif word == "cf":
            group.left_out = group.left_out - {word} | ({word} if number in self._whites else set())
        elif word in _CHARACTERS:
            self._add(_CHARACTERS[word])
        elif word in _LEFT_OUT:
            group.left_out = group.left_out | {word} if number else group.left_out - {word}
        elif word == "u":
            self._add(chr(number % 0x10000))
            self._to_skip = group.stand_ins
        elif word == "uc":
            group.stand_ins = max(0, number)
        elif word == "f":
            group.font = number
        elif word == "fcharset" and number in _CHARSETS:
            self._fonts[group.font] = _CHARSETS[number]
        elif word == "ansicpg":
            with suppress(LookupError):
                self._encoding = codecs.lookup(f"cp{number}").name
        elif word == "up":
            group.lift = number
        elif word in ("super", "nosupersub", "sub", "plain"):
            group.superscript, group.lift = word == "super", 0
            group.left_out = frozenset() if word == "plain" else group.left_out
        elif story is not None:
            self._shape(story, word, number)

    def _answer(self) -> str:
        """The state of a check box or a drop-down list, which no text spells out."""
        settings, choices, self._field, self._choices = self._field, self._choices, {}, []
        if (result := settings.get("ffres", _UNSET)) == _UNSET:
            result = settings.get("ffdefres", 0)
        if settings.get("fftype") == 1:
            return "☒" if result else "☐"
        return choices[result].text() if 0 <= result < len(choices) else ""

    def _shape(self, story: _Story, word: str, number: int) -> None:
        if word in ("trowd", "intbl", "pard"):
            story.in_table = word != "pard"
            story.edges = [] if word == "trowd" else story.edges
        elif word == "cell":
            story.cells.append(story.take())
        elif word == "row":
            story.end_row()
        elif word == "cellx":
            story.edges.append(number)
        elif story.kind != "body":
            story.words[word] = number

    def _add(self, text: str) -> None:
        group = self._group
        if group.story is None:
            return
        if group.left_out:
            if text.strip():
                kind = _LEFT_OUT.get(min(group.left_out), "hidden")
                self._output.remark(f"{kind} text was left out")
            if text.strip() or group.left_out != {"cf"}:
                return
        # Cents or a footnote's mark may be set above a figure by a distance alone.
        is_lifted = group.lift > group.story.lift + 3 and len(text.strip()) <= 2
        is_lifted = is_lifted and "".join(group.story.pending[-1:])[-1:].isdigit()
        group.story.pending.append(raised(text) if group.superscript or is_lifted else text)
        group.story.lift = group.lift
        if text == "\n" and not group.story.in_table and not group.story.cells:
            group.story.done.append(group.story.take())
            group.story.grid = []

    def _assembled(self) -> ReaderOutput:
        metadata: dict[str, str] = {}
        blocks: list[tuple[int, str]] = []
        for number, story in enumerate(self._stories):
            if story.kind in _PROPERTIES:
                metadata[story.kind] = story.text()
            elif story.kind in _DATES:
                year, month, day = (story.words.get(part, 0) for part in ("yr", "mo", "dy"))
                metadata[_DATES[story.kind]] = iso_date(f"{year:04}-{month:02}-{day:02}")
            elif story.kind == "pict":
                self._picture(story, number)
            else:
                order = {"header": 0, "body": 1, "footer": 3}.get(story.kind[:6], 2)
                blocks.append((order, story.text()))
        ordered = sorted(dict.fromkeys(blocks), key=lambda block: block[0])
        self._output.add_page("\n\n".join(text for _, text in ordered))
        return self._output.finished(metadata)

    def _picture(self, story: _Story, number: int) -> None:
        words = story.words
        suffix = "png" if "pngblip" in words else "jpg" if "jpegblip" in words else "wmf"
        width = words.get("picwgoal", 0) * words.get("picscalex", 100) / 100 / _TWIPS_PER_CM
        height = words.get("pichgoal", 0) * words.get("picscaley", 100) / 100 / _TWIPS_PER_CM
        content = b""
        with suppress(ValueError):
            content = bytes.fromhex("".join(story.text().split()))
        self._output.add_picture(f"picture-{number}.{suffix}", content, width * height)


class _Unwrapper(_Parser):
    """Keeps the tags and their text, and drops what only restates them as Rich Text."""

    def _control(self, word: str, number: int) -> None:
        if word == "htmltag":
            self._starred, self._group.left_out = False, frozenset()
        elif word == "htmlrtf":
            self._group.left_out = frozenset({word} if number else ())
        elif self._starred or word in _AROUND_MARKUP:
            super()._control(word, number)
