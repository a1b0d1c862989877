"""OpenDocument texts: headers, the body, notes and footers."""

from sourcemark.domain.documents import Page
from sourcemark.ingest.readers import ReaderOutput, Unreadable
from sourcemark.ingest.readers.lines import tidy
from sourcemark.ingest.readers.markup import name
from sourcemark.ingest.readers.office.opendocument import OpenDocument


def read(data: bytes) -> ReaderOutput:
    document = OpenDocument(data)
    margins: dict[str, list[str]] = {"header": [], "footer": []}
    if (styles := document.xml("styles.xml")) is not None:
        document.learn_styles(styles)
        for margin in styles.iterfind(".//{*}master-page/*"):
            margins.get(name(margin).partition("-")[0], []).append(document.text(margin))
    if (content := document.xml("content.xml")) is None:
        raise Unreadable("it is corrupt: one of its parts is missing")
    document.learn_styles(content)
    body = "".join(map(document.inside, content.iterfind("{*}body")))
    if content.find(".//{*}changed-region") is not None:
        document.figures.remark("it has tracked changes, and was read as if they were accepted")
    headers, footers = (dict.fromkeys(texts) for texts in margins.values())
    text = tidy("\n\n".join([*headers, body, *document.notes, *footers]))
    return document.reading([Page(1, text)])
