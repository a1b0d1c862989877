"""One case as its tools see it, and the records that they make of its text."""

from collections.abc import Iterator
from functools import cached_property, lru_cache

from sourcemark.cases import conflicts
from sourcemark.cases.claims import figures
from sourcemark.cases.content import content_of
from sourcemark.cases.timeline import mentions_in
from sourcemark.domain.cases import CaseDocument, CaseFinding
from sourcemark.domain.documents import Page
from sourcemark.domain.errors import suggest
from sourcemark.domain.flags import Conflict
from sourcemark.domain.keys import Json, digest
from sourcemark.extract.content import Content
from sourcemark.investigate.tools.tool import invalid
from sourcemark.ledger.database import Ledger
from sourcemark.ledger.queries import case_file, cases, documents
from sourcemark.ledger.queries.case_file import Filed
from sourcemark.ledger.queries.findings import documents_of
from sourcemark.ledger.store import runs
from sourcemark.ledger.store.files.documents import get_pages

# A page is read in passages of about this many characters. A citation names one, so the smaller
# they are, the more it shows that a claim's figures are in it.
PASSAGE = 1000
# How many documents' text is kept between calls.
_CACHED = 500


class Case:
    """The case as those runs left it. Nothing here can reach another."""

    def __init__(self, ledger: Ledger, name: str, run_ids: list[int]) -> None:
        self.name, self._ledger, self._run_ids = name, ledger, run_ids
        with ledger.reading() as db:
            self.documents = case_file.documents(db, name, run_ids)
        self.by_source = {each.source_id: each for each in self.documents}
        # What a search of the whole case depends on.
        self.source_id = f"case:{digest(*sorted(self.by_source))[:12]}"
        self.content = lru_cache(_CACHED)(self._content)

    def _content(self, document: Filed) -> Content:
        with self._ledger.reading() as db:
            return content_of(document.reading, get_pages(db, document.reading_id), document.locale)

    @cached_property
    def rows(self) -> dict[str, Json]:
        """Each document's row of `export --documents`, by its path."""
        with self._ledger.reading() as db:
            each_run = (runs.get(db, run_id) for run_id in sorted(self._run_ids))
            every = (documents.of_run(db, run, pages=False, case=self.name) for run in each_run)
            return {row["document"]: row for own in every for row in own}

    def findings(self) -> list[CaseFinding]:
        """Each field's are from the first run that has it, and the first copy of its document."""
        taken: dict[tuple[str, str], CaseDocument] = {}
        with self._ledger.reading() as db:
            ids = documents_of(db, self.by_source)
            return [
                each
                for run_id in self._run_ids
                for source in cases.of_documents(db, runs.get(db, run_id), ids)
                for each in source.findings
                if taken.setdefault((source.source_id, each.finding.field), source) is source
            ]

    def conflicts(self) -> list[Conflict]:
        found: list[Conflict] = []
        with self._ledger.reading() as db:
            for run in (runs.get(db, run_id) for run_id in self._run_ids):
                every = cases.sources(db, run, case=self.name)
                current = [each for each in every if each.source_id in self.by_source]
                stated = conflicts.of_case(runs.spec_of(db, run), current)
                found += [each for each in stated if each not in found]
        return found

    def named(self, name: str) -> Filed:
        """The document with that id, that path, or that name if only one has it."""
        if name in self.by_source:
            return self.by_source[name]
        matches = [each for each in self.documents if each.path == name] or [
            each for each in self.documents if each.path.endswith(f"/{name}")
        ]
        if len(matches) == 1:
            return matches[0]
        if matches:
            ids = ", ".join(each.source_id for each in matches[:10])
            raise invalid(f"several have that name; give an id: {ids}")
        hint = suggest(name, [each.path for each in self.documents[:20]])
        raise invalid(f"this case has no such document; {hint}")

    def unread(self) -> list[str]:
        """A sentence for each document that no tool can show whole."""
        return [f"{each.path} {why}" for each in self.documents if (why := shortfall(each))]

    def excerpt(self, document: Filed, page: int, start: int, end: int) -> Json:
        """The part of a record that says where a span of text is, and what values it holds."""
        content = self.content(document)
        text = content.page(page).text
        record: Json = {
            "document": document.path,
            "page": page,
            "source_ids": [document.source_id],
            "figures": [
                figures.figure_of(text, each) for each in mentions_in(content, page, start, end)
            ],
        }
        if content.page(page).read_by_ocr(start, end):
            record |= {"ceiling": ("to_verify", "its text was read by OCR"), "about": {"by": "OCR"}}
        return record

    def passages(self, document: Filed, page: Page) -> Iterator[tuple[int, int]]:
        """Spans that end with a line where they can, and never within a value."""
        text, start = page.text, 0
        while start < len(text):
            end = min(start + PASSAGE, len(text))
            if end < len(text):
                breaks = (text.rfind(each, start, end) + 1 for each in "\n\t ")
                end = next((at for at in breaks if at > start + PASSAGE // 4), end)
                if cut := mentions_in(self.content(document), page.number, end - 1, end):
                    end = max(end, cut[0].end)
            yield start, end
            start = end


def shortfall(document: Filed) -> str | None:
    reading = document.reading
    if reading.error:
        return f"could not be read: {reading.error}"
    return "could be read only in part" if reading.partial else None
