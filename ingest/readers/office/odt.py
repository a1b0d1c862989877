"""OpenDocument texts: headers, the body, notes and footers."""

from sourcemark.ingest.readers import ReaderOutput
from sourcemark.ingest.readers.markup import name
from sourcemark.ingest.readers.office.opendocument import OpenDocument
from sourcemark.ingest.readers.office.output import TRACKED


def read(data: bytes) -> ReaderOutput:
    document = OpenDocument(data)
    margins: dict[str, list[str]] = {"header": [], "footer": []}
    if document.has("styles.xml"):
        document.learn_styles(styles := document.xml("styles.xml"))
        for margin in styles.iterfind(".//{*}master-page/*"):
            margins.get(name(margin).partition("-")[0], []).append(document.text(margin))
    document.learn_styles(content := document.xml("content.xml"))
    body = "".join(map(document.inside, content.iterfind("{*}body")))
    if content.find(".//{*}changed-region") is not None:
        document.output.remark(TRACKED)
    headers, footers = (dict.fromkeys(texts) for texts in margins.values())
    document.output.add_page("\n\n".join([*headers, body, *document.notes, *footers]))
    return document.finished("meta.xml")
