"""What is painted on a PDF page: where its pictures are, and which text cannot be seen."""

import ctypes
import re
from bisect import bisect_left
from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from itertools import repeat
from typing import cast

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from sourcemark.ingest.readers.pdf import calls
from sourcemark.ingest.readers.pdf.calls import Four

# Brightness (0 to 255) by which text must differ from its background. Below the first it is
# rendered to find out; below the second, once rendered, nobody can read it.
_CLEAR_CONTRAST = 48
_LEAST_CONTRAST = 12
# A shape thinner than this, in points, is a rule, which hides nothing.
_RULE = 3.0
_BOX_SEGMENTS = 6
# A slanted line that rises more than this, in points, crosses more than one line of text.
_SLASH = 30.0
# The share of a character's place that may be dark while pale ink there is still illegible.
_RULED_SHARE = 0.4
# Pixels along the page's longer side when text is rendered to see whether it shows.
_CHECK_PIXELS = 1400
# And when a picture is rendered to see whether it holds writing: sharp edges on this share of it.
_GLANCE_PIXELS, _WRITING_SHARE = 800, 0.001

_TEXT_OR_FORM = {raw.FPDF_PAGEOBJ_TEXT, raw.FPDF_PAGEOBJ_FORM}
_UNPAINTED = {raw.FPDF_TEXTRENDERMODE_INVISIBLE, raw.FPDF_TEXTRENDERMODE_CLIP}

# An object's address, its type, its place, and the window that it is clipped to.
_Object = tuple[int, int, Four, Four | None]
# An object's place in the painting order, its address, and its left, bottom, right and top.
_Placed = tuple[int, int, Four]
# A shape's place in the painting order and on the page, and its brightness if that is known.
_Shape = tuple[int, Four, float | None]


@dataclass(slots=True)
class Paint:
    """A page's objects, by address. Places are in PDF space: left, bottom, right, top."""

    pictures: list[Four] = field(default_factory=list)
    curves: int = 0  # the segments of every path that is more than a rule or a box
    unpainted: set[int] = field(default_factory=set)  # text that puts no ink on the page
    doubtful: set[int] = field(default_factory=set)  # text that may be covered or too faint
    clipped: dict[int, Four] = field(default_factory=dict)  # text, and the window that cuts it
    struck: dict[int, list[Four]] = field(default_factory=dict)  # text, and the lines through it
    walls: list[Four] = field(default_factory=list)  # upright rules, from left to right
    rules: list[Four] = field(default_factory=list)  # level ones


def survey(page: pdfium.PdfPage, strikes: list[Four], *, layered: bool) -> Paint:
    """Sort a page's objects without rendering it. In a `layered` file any text may be off.

    `strikes` are the places that a reviewer struck out.
    """
    count = raw.FPDFPage_CountObjects(page)
    objects = list(map(calls.page_object, repeat(calls.address(page.raw)), range(count)))
    paint = Paint()
    texts, slashes, shapes = _sorted_out(_flatten(objects), paint)
    texts.sort(key=lambda text: text[2][1] + text[2][3])
    middles = [(box[1] + box[3]) / 2 for _, _, box in texts]
    paint.struck = _struck(texts, middles, [*paint.rules, *slashes, *strikes])

    handles = [handle for _, handle, _ in texts]
    colours = calls.fills(handles)
    inks = {colour: _brightness(colour) for colour in set(colours)}
    modes = list(map(calls.render_mode, handles))
    if not _UNPAINTED.isdisjoint(modes):
        paint.unpainted = {h for h, mode in zip(handles, modes, strict=True) if mode in _UNPAINTED}
    grounds, covered = _backgrounds(texts, middles, shapes)
    if grounds or any(ink > 255 - _CLEAR_CONTRAST for ink in inks.values()):
        for handle, colour in zip(handles, colours, strict=True):
            ground, ink = grounds.get(handle, 255.0), inks[colour]
            # Dark text on a picture is a letterhead or a filled-in scan; pale text there may hide.
            if ink > 128 if ground is None else abs(ink - ground) < _CLEAR_CONTRAST:
                covered.add(handle)
    paint.doubtful = set(handles) if layered else covered
    paint.doubtful -= paint.unpainted
    return paint


def _sorted_out(
    objects: list[_Object], paint: Paint
) -> tuple[list[_Placed], list[Four], list[_Shape]]:
    """The texts, slanted lines, and shapes that may hide a text. The rest goes in `paint`."""
    texts: list[_Placed] = []
    areas: list[_Placed] = []
    slashes: list[Four] = []
    shapes: list[_Shape] = []
    for order, (handle, kind, box, window) in enumerate(objects):
        if kind == raw.FPDF_PAGEOBJ_TEXT:
            texts.append((order, handle, box))
            if window and _overlap(box, window) != box:
                paint.clipped[handle] = window
        elif kind != raw.FPDF_PAGEOBJ_PATH:
            shapes.append((order, box, None))
            if kind == raw.FPDF_PAGEOBJ_IMAGE:
                paint.pictures.append(box)
        elif box[2] - box[0] <= _RULE:
            paint.walls.append(box)
        elif box[3] - box[1] <= _RULE:
            paint.rules.append(box)
        else:
            areas.append((order, handle, box))
    if paths := [handle for _, handle, _ in areas]:
        paint.curves = sum(size for size in map(calls.path_size, paths) if size > _BOX_SEGMENTS)
        painted = zip(areas, calls.are_filled(paths), calls.fills(paths), strict=True)
        for (order, handle, box), filled, colour in painted:
            if filled:
                shapes.append((order, box, _brightness(colour) if colour[3] > 250 else None))
            else:  # a frame
                if box[3] - box[1] < min(_SLASH, box[2] - box[0]) and _is_straight(handle):
                    slashes.append(box)
                paint.walls += [(x, box[1], x, box[3]) for x in (box[0], box[2])]
    paint.walls.sort()
    return texts, slashes, sorted(shapes)


def _is_straight(path: int) -> bool:
    """Whether a path is one line, or the two of a cross."""
    size = calls.path_size(path)
    if size == 4:
        return bool(calls.segment_type(calls.path_segment(path, 2)) == raw.FPDF_SEGMENT_MOVETO)
    return bool(size == 2)


def unseen(
    page: pdfium.PdfPage, text_page: pdfium.PdfTextPage, text: str, paint: Paint
) -> set[int]:
    """The indices of the characters that leave no mark on the page."""
    if not (paint.unpainted or paint.doubtful or paint.clipped):
        return set()
    handle = calls.address(text_page.raw)
    owners = list(map(calls.char_object, repeat(handle), range(len(text))))
    inked = [index for index, char in enumerate(text) if not char.isspace()]
    hidden = {index for index in inked if owners[index] in paint.unpainted}
    doubtful = [index for index in inked if owners[index] in paint.doubtful]
    if paint.clipped:
        hidden.update(_clipped_away(handle, text, list(map(paint.clipped.get, owners))))
    if doubtful:
        hidden.update(_without_effect(page, text_page, doubtful, paint.doubtful))
    return hidden


def struck_out(text_page: pdfium.PdfTextPage, text: str, paint: Paint) -> set[int]:
    """The indices of the characters with a line through them, as in a printed redline."""
    if not paint.struck:
        return set()
    handle = calls.address(text_page.raw)
    lines = list(map(paint.struck.get, map(calls.char_object, repeat(handle), range(len(text)))))
    indices = [index for index, char in enumerate(text) if lines[index] and not char.isspace()]
    boxes = calls.char_boxes(handle, indices)
    return {
        index
        for index, (left, _, right, _) in zip(indices, boxes, strict=True)
        if any(line[0] < (left + right) / 2 < line[2] for line in lines[index] or ())
    }


def is_letterhead(page: pdfium.PdfPage) -> bool:
    """Whether the page's pictures, without what is drawn over them, leave its middle blank."""
    from PIL import ImageFilter

    with without(page, raw.FPDF_PAGEOBJ_TEXT, raw.FPDF_PAGEOBJ_PATH):
        scale = _GLANCE_PIXELS / max(page.get_size())
        picture = page.render(scale=scale, grayscale=True, draw_annots=False).to_pil()
    width, height = picture.size
    edges = picture.convert("L").filter(ImageFilter.FIND_EDGES)
    middle = edges.crop((width // 10, height // 5, width * 9 // 10, height * 4 // 5))
    return bool(sum(middle.histogram()[128:]) < _WRITING_SHARE * middle.width * middle.height)


def without(page: pdfium.PdfPage, *kinds: int) -> AbstractContextManager[None]:
    """While this is open, the page is rendered without its objects of these kinds."""
    return _hiding([calls.address(each.raw) for each in page.get_objects(kinds)])


@contextmanager
def _hiding(objects: Collection[int]) -> Iterator[None]:
    for handle in objects:
        calls.set_active(handle, False)
    try:
        yield
    finally:
        for handle in objects:
            calls.set_active(handle, True)


def _clipped_away(text_page: int, text: str, windows: list[Four | None]) -> Iterator[int]:
    """The words that lie outside their windows. One cut short stays whole, and so true."""
    for word in re.finditer(r"\S+", text):
        indices = range(*word.span())
        cut = list(filter(None, windows[word.start() : word.end()]))
        if len(cut) == len(indices):
            places = zip(calls.char_boxes(text_page, indices), cut, strict=True)
            if not any(
                x0 < (left + right) / 2 < x1 and y0 < (top + bottom) / 2 < y1
                for (left, top, right, bottom), (x0, y0, x1, y1) in places
            ):
                yield from indices


def _without_effect(
    page: pdfium.PdfPage, text_page: pdfium.PdfTextPage, indices: list[int], objects: set[int]
) -> Iterator[int]:
    """The characters at whose place the page looks the same with and without their objects."""
    from PIL import ImageChops

    scale = _CHECK_PIXELS / max(page.get_size())
    bitmap = page.render(scale=scale, draw_annots=False)
    with _hiding(objects):
        bare = page.render(scale=scale, draw_annots=False)
    change = ImageChops.difference(bitmap.to_pil(), bare.to_pil()).convert("L")
    marks = change.point(lambda level: 255 * (level >= _LEAST_CONTRAST))
    ground = bare.to_pil().convert("L")
    darkened = ImageChops.subtract(ground, bitmap.to_pil().convert("L"))
    darkened = darkened.point(lambda level: 255 * (level >= _LEAST_CONTRAST))
    to_pixels = bitmap.get_posconv(page).to_bitmap

    def place(left: float, bottom: float, right: float, top: float) -> tuple[int, int, int, int]:
        (x0, y0), (x1, y1) = to_pixels(left, top), to_pixels(right, bottom)
        return min(x0, x1), min(y0, y1) - 1, max(x0, x1) + 1, max(y0, y1) + 1

    for index in indices:
        ink = place(*text_page.get_charbox(index))
        if marks.crop(ink).getbbox() is None:
            yield index
        elif darkened.crop(ink).getbbox() is None:  # white ink, which may only nick a rule
            levels = ground.crop(place(*text_page.get_charbox(index, loose=True))).histogram()
            if sum(levels[:-_LEAST_CONTRAST]) < _RULED_SHARE * sum(levels):
                yield index


def _flatten(objects: list[int]) -> list[_Object]:
    """The objects in painting order, with nested forms opened."""
    kinds = list(map(calls.object_type, objects))
    clippable = [one for one, kind in zip(objects, kinds, strict=True) if kind in _TEXT_OR_FORM]
    windows = map(calls.clips(clippable).get, objects)
    found = list(zip(objects, kinds, calls.bounds(objects), windows, strict=True))
    if raw.FPDF_PAGEOBJ_FORM not in kinds:
        return found
    flat: list[_Object] = []
    for each in found:
        flat += _opened(each) if each[1] == raw.FPDF_PAGEOBJ_FORM else [each]
    return flat


def _opened(form: _Object) -> Iterator[_Object]:
    address, _, _, outer = form
    numbers = (ctypes.c_float * 6)()
    calls.object_matrix(address, ctypes.addressof(numbers))
    a, b, c, d, e, f = numbers

    def moved(box: Four) -> Four:
        left, bottom, right, top = box
        if b == c == 0 and a > 0 < d:
            return a * left + e, d * bottom + f, a * right + e, d * top + f
        return cast("Four", pdfium.PdfMatrix(a, b, c, d, e, f).on_rect(*box))

    inner = [calls.form_object(address, index) for index in range(calls.form_size(address))]
    for handle, kind, box, own in _flatten(inner):
        window = own and moved(own)
        window = _overlap(window, outer) if window and outer else window or outer
        yield handle, kind, moved(box), window


def _overlap(a: Four, b: Four) -> Four:
    return max(a[0], b[0]), max(a[1], b[1]), min(a[2], b[2]), min(a[3], b[3])


def _brightness(colour: Four) -> float:
    """How bright a colour looks on white paper."""
    red, green, blue, opacity = colour
    return 255 - (255 - 0.299 * red - 0.587 * green - 0.114 * blue) * opacity / 255


def _struck(texts: list[_Placed], middles: list[float], rules: list[Four]) -> dict[int, list[Four]]:
    """Rules that run through the middle of text and no further, unlike a line to write on."""
    struck: dict[int, list[Four]] = {}
    for rule in rules:
        left, y, right = rule[0], (rule[1] + rule[3]) / 2, rule[2]
        level = texts[bisect_left(middles, y - 4) : bisect_left(middles, y + 4)]
        if not level:
            continue
        crossed = [
            (handle, box)
            for _, handle, box in level
            if box[0] < right - 1 and box[2] > left + 1
            if box[3] - box[1] > _RULE and 0.28 < (y - box[1]) / (box[3] - box[1]) < 0.75
        ]
        inked = sum(min(box[2], right) - max(box[0], left) for _, box in crossed)
        if inked > 0.7 * (right - left):
            for handle, _ in crossed:
                struck.setdefault(handle, []).append(rule)
    return struck


def _backgrounds(
    texts: list[_Placed], middles: list[float], shapes: list[_Shape]
) -> tuple[dict[int, float | None], set[int]]:
    """The brightness behind each text on a shape (None if unknown), and the texts under one."""
    grounds: dict[int, float | None] = {}
    covered: set[int] = set()
    for order, (left, bottom, right, top), brightness in shapes:
        level = texts[bisect_left(middles, bottom) : bisect_left(middles, top)]
        for its_order, handle, box in level:
            if box[0] < right - _RULE and box[2] > left + _RULE:
                if its_order < order:
                    covered.add(handle)
                else:
                    grounds[handle] = brightness
    return grounds, covered
