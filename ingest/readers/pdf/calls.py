"""The PDFium functions that run for every word or object, bound to take plain addresses.

pypdfium2's own bindings check and wrap each pointer, which costs more than the call itself.
"""

import ctypes
import struct
from array import array
from collections import deque
from collections.abc import Callable, Sequence
from ctypes import c_float, c_int, c_uint, c_void_p
from itertools import repeat
from typing import Any

import pypdfium2.raw as raw


def address(handle: Any) -> int:
    return ctypes.cast(handle, c_void_p).value or 0


def _bind(function: Any, result: Any, *arguments: Any) -> Callable[..., Any]:
    return ctypes.PYFUNCTYPE(result, *arguments)(address(function))


_P = c_void_p
page_object = _bind(raw.FPDFPage_GetObject, _P, _P, c_int)
form_size = _bind(raw.FPDFFormObj_CountObjects, c_int, _P)
form_object = _bind(raw.FPDFFormObj_GetObject, _P, _P, ctypes.c_ulong)
object_type = _bind(raw.FPDFPageObj_GetType, c_int, _P)
object_matrix = _bind(raw.FPDFPageObj_GetMatrix, c_int, _P, _P)
set_active = _bind(raw.FPDFPageObj_SetIsActive, c_int, _P, c_int)
render_mode = _bind(raw.FPDFTextObj_GetTextRenderMode, c_int, _P)
path_size = _bind(raw.FPDFPath_CountSegments, c_int, _P)
path_segment = _bind(raw.FPDFPath_GetPathSegment, _P, _P, c_int)
segment_type = _bind(raw.FPDFPathSegment_GetType, c_int, _P)
_draw_mode = _bind(raw.FPDFPath_GetDrawMode, c_int, _P, _P, _P)
char_object = _bind(raw.FPDFText_GetTextObject, _P, _P, c_int)
char_code = _bind(raw.FPDFText_GetUnicode, c_uint, _P, c_int)
char_angle = _bind(raw.FPDFText_GetCharAngle, c_float, _P, c_int)
char_is_generated = _bind(raw.FPDFText_IsGenerated, c_int, _P, c_int)
char_is_unmapped = _bind(raw.FPDFText_HasUnicodeMapError, c_int, _P, c_int)
_clip_of = _bind(raw.FPDFPageObj_GetClipPath, _P, _P)
_clip_size = _bind(raw.FPDFClipPath_CountPaths, c_int, _P)
_clip_path_size = _bind(raw.FPDFClipPath_CountPathSegments, c_int, _P, c_int)
_clip_segment = _bind(raw.FPDFClipPath_GetPathSegment, _P, _P, c_int, c_int)
_segment_point = _bind(raw.FPDFPathSegment_GetPoint, c_int, _P, _P, _P)
_text = _bind(raw.FPDFText_GetText, c_int, _P, c_int, c_int, _P)
_bounds = _bind(raw.FPDFPageObj_GetBounds, c_int, _P, _P, _P, _P, _P)
_fill = _bind(raw.FPDFPageObj_GetFillColor, c_int, _P, _P, _P, _P, _P)

# The call made most often converts no argument, and writes through pointers that are made once.
# Like PDFium itself, they serve one thread at a time.
_char_box = _bind(raw.FPDFText_GetLooseCharBox, c_int)
_BATCH = 1024
_BOXES = ctypes.create_string_buffer(16 * _BATCH)
_POINTERS = [ctypes.byref(_BOXES, 16 * index) for index in range(_BATCH)]

Four = tuple[float, float, float, float]


def page_text(text_page: int, count: int) -> str:
    """The text of a page's `count` characters."""
    out, start, _ = _room(4 * count + 2)
    written = _text(text_page, 0, count, start) - 1
    return out[: 2 * written].tobytes().decode("utf-16-le", "replace")


def char_boxes(text_page: int, indices: Sequence[int]) -> list[Four]:
    """Each character's left, top, right and bottom, at its font's full height."""
    boxes: list[Four] = []
    page = ctypes.byref(ctypes.c_char.from_address(text_page))
    for first in range(0, len(indices), _BATCH):
        batch = indices[first : first + _BATCH]
        deque(map(_char_box, repeat(page), batch, _POINTERS), 0)
        boxes += struct.iter_unpack("4f", memoryview(_BOXES)[: 16 * len(batch)])
    return boxes


def bounds(objects: Sequence[int]) -> list[Four]:
    """Each object's left, bottom, right and top."""
    return _answers(_bounds, objects, "ffff")


def fills(objects: Sequence[int]) -> list[Four]:
    """Each object's red, green, blue and opacity, from 0 to 255."""
    return _answers(_fill, objects, "IIII")


def are_filled(paths: Sequence[int]) -> list[bool]:
    return [bool(fill) for fill, _ in _answers(_draw_mode, paths, "ii")]


def clips(objects: Sequence[int]) -> dict[int, Four]:
    """For each object that is clipped, a left, bottom, right and top outside which none shows."""
    found: dict[int, Four] = {}
    known: dict[int, Four] = {}  # by its last path's address, since objects share a clip
    handles = list(map(_clip_of, objects))
    for owner, clip, size in zip(objects, handles, map(_clip_size, handles), strict=True):
        if size > 0 and (key := _clip_segment(clip, size - 1, 0)):
            if key not in known:
                lefts, bottoms, rights, tops = zip(
                    *map(_outline, repeat(clip), range(size)), strict=True
                )
                known[key] = max(lefts), max(bottoms), min(rights), min(tops)
            found[owner] = known[key]
    return found


def _outline(clip: int, path: int) -> Four:
    segments = [_clip_segment(clip, path, index) for index in range(_clip_path_size(clip, path))]
    xs, ys = zip(*_answers(_segment_point, segments, "ff") or [(0, 0)], strict=True)
    return min(xs), min(ys), max(xs), max(ys)


def _answers(function: Callable[..., Any], objects: Sequence[int], layout: str) -> list[Any]:
    """What a function writes to its pointer arguments, each of four bytes, for each object."""
    step = 4 * len(layout)
    out, start, end = _room(step * len(objects))
    slots = [range(first, end, step) for first in range(start, start + step, 4)]
    deque(map(function, objects, *slots), 0)
    return list(struct.iter_unpack(layout, out))


def _room(size: int) -> tuple["array[int]", int, int]:
    """Zeroed bytes, and where they start and end. ctypes would make a class for each size."""
    out = array("B", bytes(size))
    start, _ = out.buffer_info()
    return out, start, start + size
