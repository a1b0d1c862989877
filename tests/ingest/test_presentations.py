from sourcemark.ingest.read import read_bytes
from support.wrappers import pptx, slide_table, text_box

WHITE = '<r><rPr><solidFill><srgbClr val="ffffff"/></solidFill></rPr><t>White</t></r>'
BLUE = '<solidFill><srgbClr val="000080"/></solidFill>'


def pages(*slides, **options):
    return [page.text for page in read_bytes(pptx(slides, **options), "a.pptx").pages]


def test_each_slide_is_a_page_and_a_hidden_one_is_empty():
    table = slide_table([["Tea", "", "12"], ["Cake", "2", "3"]])
    assert pages(text_box("Draft"), table, hidden=[0]) == ["", "Tea\t\t12\nCake\t2\t3"]


def test_shapes_are_read_from_the_top_with_those_of_the_layout():
    shapes = text_box("€12", top=5, left=9) + text_box("Fees", top=2) + text_box("Total", top=5)
    assert pages(shapes, layout=text_box("Acme")) == ["Acme\nFees\nTotal\t€12"]


def test_what_the_audience_does_not_see_is_left_out():
    runs = '<r><rPr strike="sngStrike"/><t>€200</t></r><r><t>€149</t></r>'
    runs += '<r><rPr baseline="30000"/><t>95</t></r>' + WHITE
    unseen = text_box("Hidden", marks='hidden="1"') + text_box("Beside", left=40)
    assert pages(text_box(runs) + unseen) == ["€149⁹⁵"]


def test_white_text_on_a_colour_is_read():
    on_a_band, on_blue = text_box(" ", fill=BLUE) + text_box(WHITE), f"<bg><bgPr>{BLUE}</bgPr></bg>"
    assert [page.strip() for page in pages(on_a_band, on_blue + text_box(WHITE))] == ["White"] * 2
