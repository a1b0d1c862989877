"""What `explain` says of a request's pictures."""

from sourcemark.testing import Server
from support import paper
from support.desk import SPEC


def test_a_picture_that_a_model_cannot_take_is_not_said_to_be_sent(desk, monkeypatch):
    desk.write("spec.toml", f'pictures = "all"\n{SPEC}')
    desk.write("inbox/acme/bill.pdf", paper.pdf(paper.lines("Total: EUR 5.00")))
    with Server(llama_cpp="small.gguf") as local:
        monkeypatch.setenv("ANTHROPIC_BASE_URL", local.url)
        desk.run(engine="direct")
    links = desk.json("explain", desk.findings()[0]["source_id"])["links"]
    [picture] = (each["detail"] for each in links if each["name"] == "picture")
    assert picture.endswith("was not sent: the model takes no pictures")
