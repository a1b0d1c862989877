"""Runs the PP-OCR networks that RapidOCR's wheel carries: one finds writing, and one reads it."""

import os
from functools import cache
from importlib.metadata import distribution
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from sourcemark.ingest.readers import Unreadable

Pixels = NDArray[Any]  # grey levels, from 0 to 255

DETECTOR, RECOGNISER = "PP-OCRv6_det_small", "PP-OCRv6_rec_small"
# The recogniser takes a strip this high, and names a character for every step along it.
HEIGHT, STEP = 48, 8
_FULL_WIDTH = {0xFEE0 + code: code for code in range(33, 127)} | {ord("￥"): ord("¥")}

cv2.setNumThreads(1)


@cache
def load(name: str) -> Any:
    # Read as the runtime starts. Without it, the runtime reports its use to Microsoft.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    try:
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # the workers already fill the cores
        options.enable_mem_pattern = False  # no two inputs have the same shape
        # The recogniser's last layer is four times slower with numbers that are all but zero.
        options.add_session_config_entry("session.set_denormal_as_zero", "1")
        file = distribution("rapidocr").locate_file(f"rapidocr/models/{name}.onnx")
        return onnxruntime.InferenceSession(str(file), options, ["CPUExecutionProvider"])
    except Exception as error:  # the runtime's errors share no other class
        reason = "the OCR models could not be loaded; install sourcemark again"
        raise Unreadable(reason, retryable=True) from error


@cache
def alphabet() -> tuple[list[str], Pixels]:
    """The recogniser's characters, from none at all to the space, and how to weigh each."""
    listed = load(RECOGNISER).get_modelmeta().custom_metadata_map["character"]
    characters = ["", *listed.translate(_FULL_WIDTH).removesuffix("\n").split("\n"), " "]
    # Most are Chinese or symbols, which a faint 1 or a dash should not become.
    return characters, np.array([1 if c < "\u2190" else 0.02 for c in characters], np.float32)


def detect(page: Pixels) -> Pixels:
    """For each pixel, the chance that it is in the core of a line. Sides are multiples of 32."""
    return _run(DETECTOR, page)[0]  # type: ignore[no-any-return]


def recognise(strip: Pixels) -> Pixels:
    """For each step along the strip, the chance of each character of the alphabet."""
    return _run(RECOGNISER, strip)


def _run(name: str, grey: Pixels) -> Pixels:
    levels = grey.astype(np.float32) / 127.5 - 1
    return np.asarray(load(name).run(None, {"x": np.stack([levels] * 3)[None]})[0][0])
