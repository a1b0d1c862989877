"""The PDFium functions that run for every word or object, bound to take plain addresses.

pypdfium2's own bindings check and wrap each pointer, which costs more than the call itself.
"""

import ctypes
import struct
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
draw_mode = _bind(raw.FPDFPath_GetDrawMode, c_int, _P, _P, _P)
char_object = _bind(raw.FPDFText_GetTextObject, _P, _P, c_int)
char_code = _bind(raw.FPDFText_GetUnicode, c_uint, _P, c_int)
char_angle = _bind(raw.FPDFText_GetCharAngle, c_float, _P, c_int)
char_is_generated = _bind(raw.FPDFText_IsGenerated, c_int, _P, c_int)
char_is_unmapped = _bind(raw.FPDFText_HasUnicodeMapError, c_int, _P, c_int)
_char_box = _bind(raw.FPDFText_GetLooseCharBox, c_int, _P, c_int, _P)
_bounds = _bind(raw.FPDFPageObj_GetBounds, c_int, _P, _P, _P, _P, _P)
_fill = _bind(raw.FPDFPageObj_GetFillColor, c_int, _P, _P, _P, _P, _P)

Four = tuple[float, float, float, float]


def char_boxes(text_page: int, indices: Sequence[int]) -> list[Four]:
    """Each character's left, top, right and bottom, at its font's full height."""
    out = ctypes.create_string_buffer(16 * len(indices))
    start = ctypes.addressof(out)
    deque(map(_char_box, repeat(text_page), indices, range(start, start + len(out), 16)), 0)
    return list(struct.iter_unpack("4f", out))


def bounds(objects: Sequence[int]) -> list[Four]:
    """Each object's left, bottom, right and top."""
    return _four_each(_bounds, objects, "4f")


def fills(objects: Sequence[int]) -> list[Four]:
    """Each object's red, green, blue and opacity, from 0 to 255."""
    return _four_each(_fill, objects, "4I")


def _four_each(function: Callable[..., Any], objects: Sequence[int], layout: str) -> list[Four]:
    out = ctypes.create_string_buffer(16 * len(objects))
    start = ctypes.addressof(out)
    slots = (range(start + offset, start + len(out), 16) for offset in (0, 4, 8, 12))
    deque(map(function, objects, *slots), 0)
    return list(struct.iter_unpack(layout, out))
