import io
import sys

from PIL import Image

from sourcemark.ingest.formats import identify
from sourcemark.ingest.pictures import page_png
from sourcemark.ingest.read import read_bytes
from support import needs


def test_an_avif_is_opened_as_a_picture():
    Image.new("RGB", (64, 32), "white").save(saved := io.BytesIO(), "AVIF")
    assert identify(saved.getvalue(), "jpg") == "avif"
    assert Image.open(io.BytesIO(page_png(saved.getvalue(), 1, width=64))).size == (64, 32)


def test_a_heic_is_opened():
    assert page_png((needs.shared("corpus/office") / "DA-1p.heic").read_bytes(), 1, width=64)


def test_a_heic_without_its_decoder_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "pi_heif", None)
    document = read_bytes(b"\0\0\0\x18ftypheic\0\0\0\0mif1heic", "a.heic")
    assert "pip install pi-heif" in document.error
    assert document.retryable
