"""Dividing a long document into parts that each fit one request, with nothing left out."""

import re
from bisect import bisect_right
from itertools import accumulate, groupby, islice

from sourcemark.domain.documents import CELL, Page
from sourcemark.domain.pictures import Picture
from sourcemark.extract.content import Content

Slice = tuple[int, int, int]  # a page's number, and a span of its text
Part = tuple[Slice, ...]

# Less of one page than this is never what made a request or its reply too long.
MIN_HALVED_CHARS = 1000
# With more, the API has tighter limits on each picture, and a request could pass 32 MB.
MAX_PICTURES = 20
# A table's header is among its first lines, after any title.
_LINES_TO_HEADER = 5

_LINE = re.compile(r"[^\n]*\S[^\n]*\n?")
_FIGURE = re.compile(r"[\W\d]*\d[\W\d]*")
_YEAR = re.compile(r"(?:19|20)\d\d")
# Where to cut, best first. A space beside a digit comes last, since it may lie inside a value.
_CUTS = tuple(
    re.compile(rf"(?s:.*){cut}")
    for cut in (r"\n", r"\t", r"[^\W\d]{4}[.;!?] (?=\D)", r"(?<=\D{20}) (?=\D{20})", r"\s")
)


def split(content: Content, max_chars: int) -> list[Part]:
    """The fewest runs of whole pages within `max_chars`. A longer page is cut at its lines."""
    if max_chars < 1:
        raise ValueError("max_chars must be at least 1")
    parts: list[list[Slice]] = [[]]
    room = max_chars
    for page in content.pages:
        for piece in _pieces(page, max_chars):
            if parts[-1] and (_size(piece) > room or parts[-1][-1][0] == page.number):
                parts.append([])
                room = max_chars
            parts[-1] += piece
            room -= _size(piece)
    return [tuple(part) for part in parts]


def by_pictures(content: Content, part: Part) -> list[Part]:
    """The part, cut between pages so that no request has more than `MAX_PICTURES`."""
    parts: list[list[Slice]] = [[]]
    count = 0
    for number, slices in groupby(part, key=lambda piece: piece[0]):
        count += number in content.pictures
        if count > MAX_PICTURES:
            parts.append([])
            count = 1
        parts[-1] += slices
    return [tuple(each) for each in parts]


def pictures_of(content: Content, part: Part) -> tuple[Picture, ...]:
    """Those that go with a part. One that was cut before pictures were sent may have too many."""
    pages = dict.fromkeys(number for number, _, _ in part)
    own = tuple(content.pictures[number] for number in pages if number in content.pictures)
    return own if len(own) <= MAX_PICTURES else ()


def halve(content: Content, part: Part) -> list[Part] | None:
    """Two parts that cover this one, or None when it is too small to be worth it."""
    pages = [tuple(slices) for _, slices in groupby(part, key=lambda piece: piece[0])]
    # A scan with no text counts too.
    sizes = [_size(slices) or int(slices[0][0] in content.pictures) for slices in pages]
    if sum(size > 0 for size in sizes) > 1:
        before, total = list(accumulate(sizes)), sum(sizes)
        at = 1 + min(range(len(pages) - 1), key=lambda i: abs(2 * before[i] - total))
        return [_joined(pages[:at]), _joined(pages[at:])]
    if not any(sizes):
        return None
    at = sizes.index(max(sizes))
    *header, (number, start, end) = pages[at]
    if end - start < MIN_HALVED_CHARS:
        return None
    page = content.page(number)
    cut = _cut(page.text, start, (start + end) // 2)
    repeated = _header_at(_headers(page), cut, (end - start) // 4)
    return [
        (*_joined(pages[:at]), *header, (number, start, cut)),
        (*repeated, (number, cut, end), *_joined(pages[at + 1 :])),
    ]


def page_texts(content: Content, part: Part) -> list[tuple[int, str]]:
    """Each page's number, and as much of its text as is in the part."""
    return [
        (number, "".join(content.page(number).text[start:end] for _, start, end in slices))
        for number, slices in groupby(part, key=lambda piece: piece[0])
    ]


def _pieces(page: Page, max_chars: int) -> list[Part]:
    length = len(page.text)
    if length <= max_chars:
        return [((page.number, 0, length),)]
    headers = _headers(page)
    pieces, start = [], 0
    while start < length:
        header = _header_at(headers, start, max_chars // 2)
        limit = start + max_chars - _size(header)
        end = length if limit >= length else _cut(page.text, start, limit)
        pieces.append((*header, (page.number, start, end)))
        start = end
    return pieces


def _cut(text: str, start: int, limit: int) -> int:
    for pattern in _CUTS:
        if match := pattern.match(text, start, limit):
            return match.end()
    return limit


def _headers(page: Page) -> list[tuple[Slice, int]]:
    """Each table's header line, and where its rows end."""
    headers = []
    lines = _LINE.finditer(page.text)
    for tabular, run in groupby(lines, key=lambda line: page.sheet is not None or CELL in line[0]):
        if not tabular:
            continue
        first = list(islice(run, _LINES_TO_HEADER))
        end = max((line.end() for line in run), default=first[-1].end())  # noqa: B031
        header = max(first, key=lambda line: len(_cells(line[0])))
        cells = _cells(header[0])
        # A row of figures is data, and repeating it would have it reported twice.
        if not any(_FIGURE.fullmatch(cell) and not _YEAR.fullmatch(cell) for cell in cells):
            headers.append(((page.number, *header.span()), end))
    return headers


def _header_at(headers: list[tuple[Slice, int]], start: int, longest: int) -> Part:
    at = bisect_right(headers, start, key=lambda header: header[0][2])
    if at == 0:
        return ()
    header, end = headers[at - 1]
    return (header,) if start < end and _size((header,)) <= longest else ()


def _cells(line: str) -> list[str]:
    return [cell.strip() for cell in line.split(CELL) if cell.strip()]


def _size(part: Part) -> int:
    return sum(end - start for _, start, end in part)


def _joined(pages: list[Part]) -> Part:
    return tuple(piece for slices in pages for piece in slices)
