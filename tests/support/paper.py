"""Small PDFs and scans, drawn to order."""

import io

import pypdfium2
from PIL import Image
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

WIDTH, HEIGHT = 600, 800


def pdf(*pages, size=(WIDTH, HEIGHT), **options):
    """A PDF with a page for each function, which draws on a ReportLab canvas."""
    file = io.BytesIO()
    canvas = Canvas(file, pagesize=size, invariant=True, **options)
    for draw in pages:
        canvas.setFont("Helvetica", 10)
        draw(canvas)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def lines(*texts, x=50, y=700, step=14):
    """A drawing function that sets the texts one under another."""

    def draw(canvas):
        for index, text in enumerate(texts):
            canvas.drawString(x, y - index * step, text)

    return draw


def scan(draw, size=(300, 150), dpi=200):
    """The drawing as a grey picture."""
    document = pypdfium2.PdfDocument(pdf(draw, size=size))
    try:
        return document[0].render(scale=dpi / 72).to_pil().convert("L")
    finally:
        document.close()


def pasted(picture, x=0, y=0, width=300, height=150):
    """A drawing function that places the picture."""
    return lambda canvas: canvas.drawImage(ImageReader(picture), x, y, width, height)


def saved(picture, kind="PNG", **options):
    file = io.BytesIO()
    picture.save(file, kind, **options)
    return file.getvalue()


def box_of(page, words):
    start = page.text.index(words)
    return next(box for box in page.boxes if box.start <= start < box.end)


def share_of_ink_in(boxes, png):
    """How much of a picture's ink lies within the boxes."""
    ink = Image.open(io.BytesIO(png)).convert("L").point(lambda level: 255 * (level < 128))
    whole = ink.histogram()[255]
    for box in boxes:
        left, right = int(box.left * ink.width) - 2, int(box.right * ink.width) + 3
        ink.paste(0, (left, int(box.top * ink.height) - 2, right, int(box.bottom * ink.height) + 3))
    return 1 - ink.histogram()[255] / whole
