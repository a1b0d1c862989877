"""An image block: the limits by which the real service refuses one, and its tokens."""

import base64
import io
import math

from sourcemark.testing.calls import Json

MAX_IMAGES = 600
MAX_BASE64_BYTES = 10_000_000
# A token is a square of this many pixels a side.
_PATCH = 28
# A larger picture is scaled down, not refused.
_SCALED_TO_SIDE, _SCALED_TO_TOKENS = 2576, 4784


def image_size(block: Json) -> tuple[int, int]:
    """Raises ValueError, in the words of a refusal, unless the image is what its block says."""
    from PIL import Image

    source = block["source"]
    if source["type"] != "base64" or len(source["data"]) > MAX_BASE64_BYTES:
        raise ValueError("an image must be given as base64, of at most 10 MB")
    try:
        data = io.BytesIO(base64.b64decode(source["data"], validate=True))
        image = Image.open(data, formats=("JPEG", "PNG", "GIF", "WEBP"))
    except (OSError, ValueError, Image.DecompressionBombError):
        raise ValueError("Could not process image") from None
    if image.get_format_mimetype() != source["media_type"]:
        raise ValueError(f"the image is not {source['media_type']}")
    return image.size


def check_images(blocks: list[Json]) -> None:
    if len(blocks) > MAX_IMAGES:
        raise ValueError(f"a request may have at most {MAX_IMAGES} images")
    side = 2000 if len(blocks) > 20 else 8000
    if any(max(image_size(block)) > side for block in blocks):
        raise ValueError(f"image dimensions exceed max allowed size: {side} pixels")


def image_tokens(block: Json) -> int:
    size = image_size(block)
    scale = min(1, _SCALED_TO_SIDE / max(size))
    return min(math.prod(math.ceil(side * scale / _PATCH) for side in size), _SCALED_TO_TOKENS)
