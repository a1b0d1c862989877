"""A page's picture shows its text where the page's boxes say it is."""

import io
from concurrent.futures import ThreadPoolExecutor

import pytest
from PIL import Image
from pypdf import PdfWriter
from pypdf.generic import RectangleObject

from sourcemark.ingest.pictures import page_png
from sourcemark.ingest.read import read_bytes
from support.paper import lines, pdf, saved, share_of_ink_in


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
@pytest.mark.parametrize("text_angle", [0, 90, 180, 270])
def test_boxes_follow_rotation_and_cropping(rotation, text_angle):
    def draw(canvas):
        canvas.translate(250, 450)
        canvas.rotate(text_angle)
        lines("Invoice 7 of 12", "Total 120.00", x=20, y=60)(canvas)

    writer, file = PdfWriter(clone_from=io.BytesIO(pdf(draw))), io.BytesIO()
    writer.pages[0].rotate(rotation).cropbox = RectangleObject((100, 200, 500, 700))
    writer.write(file)
    page = read_bytes(file.getvalue(), "a.pdf").pages[0]
    assert page.text == "Invoice 7 of 12\nTotal 120.00"
    assert share_of_ink_in(page.boxes, page_png(file.getvalue(), 1, width=600)) == 1
    assert all((box.right - box.left) * (box.bottom - box.top) < 0.01 for box in page.boxes)


def test_a_page_comes_at_the_width_asked_for():
    for data in (pdf(lines("a")), saved(Image.new("L", (60, 80)))):
        assert Image.open(io.BytesIO(page_png(data, 1, width=300))).size == (300, 400)


def test_a_filled_field_shows():
    data = pdf(lambda canvas: canvas.acroForm.textfield(name="a", value="Martin", x=50, y=700))
    assert Image.open(io.BytesIO(page_png(data, 1))).convert("L").getextrema()[0] < 50


@pytest.mark.parametrize("number", [0, 2])
def test_a_page_that_is_not_there_has_no_picture(number):
    assert page_png(pdf(lines("a")), number) is None
    assert page_png(saved(Image.new("L", (9, 9))), number) is None


def test_other_formats_have_no_picture():
    assert page_png(b"a,b\n1,2\n", 1) is None


def test_many_threads_may_ask_at_once():
    data = pdf(lines("Total 120.00"))
    with ThreadPoolExecutor(8) as pool:
        assert len(set(pool.map(lambda _: page_png(data, 1, width=200), range(40)))) == 1
