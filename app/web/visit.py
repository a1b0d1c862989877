"""One request's view of the site, and turning a template into its response."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache, cached_property, partial
from typing import Annotated, Any
from urllib.parse import quote, unquote

from fastapi import Depends, HTTPException, Query, Request
from fastapi.responses import HTMLResponse, RedirectResponse

from sourcemark.cases.review import ReviewedDocument, open_document
from sourcemark.cases.search import SearchIndex
from sourcemark.domain.decisions import display_stored
from sourcemark.ledger.database import Db
from sourcemark.ledger.store import decisions, runs
from sourcemark.ledger.store.runs import Run
from sourcemark.web import roles
from sourcemark.web.cache import NotReady
from sourcemark.web.display import address, templates
from sourcemark.web.site import Site

PAGE_SIZE = 50
PageNumber = Annotated[int, Query(ge=1, le=10**7)]

_NAME_COOKIE = "sourcemark-name"
_QUEUE = ("kind", "q", "within", "at")


@dataclass(frozen=True)
class Pager:
    total: int
    asked: int

    @property
    def last(self) -> int:
        return max(1, -(-self.total // PAGE_SIZE))

    @property
    def number(self) -> int:
        return min(self.asked, self.last)

    @property
    def rows(self) -> slice:
        return slice((self.number - 1) * PAGE_SIZE, min(self.number * PAGE_SIZE, self.total))


class Visitor:
    def __init__(self, request: Request, site: Site, db: Db) -> None:
        self.request, self.site, self.db = request, site, db
        self.behind = False  # something on the page is from before the run's last change
        self._spec_of = cache(partial(runs.spec_of_named, db))

    @cached_property
    def run(self) -> Run:
        """The one that the address names; or else the latest, of those with its case."""
        name, case = map(self.request.query_params.get, ("run", "case"))
        with_case = runs.last_with_case(self.db, case) if case and not name else None
        return with_case or runs.find(self.db, name or None)

    @cached_property
    def search_index(self) -> SearchIndex:
        index, current = self.site.search_index(self.db, self.run)
        self.behind |= not current
        return index

    def shown(self, stored: Any, field: str | None, run: str | None = None) -> str:
        """A value's JSON for a person, as a field of this run or of the one that is named."""
        return display_stored(self._spec_of(run or self.run.name), field or "", stored)

    def document(self, name: str) -> ReviewedDocument:
        """By its `source_id`, or by the id of one of its findings."""
        if opened := open_document(self.db, self.run, name):
            return opened
        raise HTTPException(404, f"run {self.run.name} has no such document")

    @contextmanager
    def afresh(self) -> Iterator["Visitor"]:
        """The same request, seeing what others have written since it began."""
        with self.site.ledger.reading() as db:
            yield Visitor(self.request, self.site, db)

    @property
    def signed_in(self) -> str | None:
        return self.site.access.signed_in(self.request)

    @property
    def name(self) -> str:
        """Who is deciding: the proxy's word for it, or else what they typed last time."""
        return self.signed_in or unquote(self.request.cookies.get(_NAME_COOKIE, ""))

    def may(self, role: str) -> bool:
        """For a page to leave out a form that the server would refuse."""
        return role in roles.held(self.site.access.settings, self.request)

    @property
    def form_secret(self) -> str:
        return self.site.access.form_secret(self.request)

    def to(self, path: str, **query: object) -> str:
        """An address within the same run, even if a later one starts meanwhile."""
        return address(path, **{"run": self.run.name, **query})

    def here(self, **changes: object) -> str:
        """This page's address with some parameters changed. None drops one."""
        kept = dict(self.request.query_params) | {"token": None, "saved": None}
        return address(self.request.url.path, **(kept | changes))

    def in_queue(self, path: str, **changes: object) -> str:
        """An address that keeps the person's place in the queue."""
        kept = {key: self.request.query_params.get(key) for key in _QUEUE}
        return self.to(path, **(kept | changes))

    def waiting(self) -> int | None:
        """How much is in the queue, if that is known without waiting."""
        with suppress(NotReady):
            index = self.site.search_index(self.db, self.run)[0]
            return index.waiting() + len(decisions.awaiting(self.db))
        return None

    def page(self, template: str, status: int = 200, **context: Any) -> HTMLResponse:
        recent = runs.newest(self.db, limit=12)
        html = templates().get_template(template).render(visit=self, recent=recent, **context)
        return HTMLResponse(self.site.access.linked(self.request, html), status)

    def onward(self, target: str, name: str) -> RedirectResponse:
        """The response to a decision, which remembers who made it."""
        self.site.decided(self.db, self.run)
        response = RedirectResponse(target, 303)
        if not self.signed_in:
            root = self.site.access.root
            response.set_cookie(_NAME_COOKIE, quote(name), path=root, httponly=True)
        return response


def _visiting(request: Request) -> Iterator[Visitor]:
    site: Site = request.state.site
    with site.ledger.reading() as db:
        yield Visitor(request, site, db)


Visit = Annotated[Visitor, Depends(_visiting, scope="function")]
