"""The application, and serving it on loopback."""

import importlib
import pkgutil
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from http import HTTPStatus
from pathlib import Path

import uvicorn
from fastapi import Depends, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Receive, Scope, Send

from sourcemark.domain.errors import ConfigError
from sourcemark.ledger.database import DatabaseError, Ledger
from sourcemark.ledger.queries import listings
from sourcemark.pipeline.settings import FILE, load_settings
from sourcemark.web import pages, roles
from sourcemark.web.cache import NotReady
from sourcemark.web.display import FOLDER, sentence, templates
from sourcemark.web.guard import Access, Guard, choose_token, same
from sourcemark.web.site import Site
from sourcemark.web.visit import Visitor

USUAL_PORT = 8620
_SECONDS_TO_STOP = 3


@dataclass(frozen=True)
class ReviewServer:
    """Already listening, and answering once `run` is called."""

    address: str
    listener: socket.socket
    server: uvicorn.Server

    def run(self) -> None:
        self.server.run([self.listener])


@contextmanager
def opened(workspace: Path, port: int | None) -> Iterator[ReviewServer]:
    settings = load_settings(workspace)
    token = choose_token(settings.review)
    with (
        Ledger(workspace, create=(workspace / FILE).is_file()) as ledger,
        _listen(port, or_any=port is None and not settings.review.public_url) as listener,
    ):
        access = Access(token, listener.getsockname()[1], settings.review)
        with Site(ledger, settings, access) as site:
            config = uvicorn.Config(
                application(site),
                lifespan="off",
                ws="none",
                log_level="warning",
                access_log=False,  # addresses hold the token, names of cases, and searches
                proxy_headers=False,
                server_header=False,
                timeout_graceful_shutdown=_SECONDS_TO_STOP,
            )
            yield ReviewServer(access.address, listener, uvicorn.Server(config))


def _listen(port: int | None, *, or_any: bool) -> socket.socket:
    wanted = USUAL_PORT if port is None else port
    try:
        listener = socket.create_server(("127.0.0.1", wanted))
    except OSError as error:
        if or_any:
            return _listen(0, or_any=False)
        why = (error.strerror or "").partition(" (")[0]
        raise ConfigError(f"cannot listen on port {wanted}: {why}; give another --port") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def application(site: Site) -> ASGIApp:
    app = _routes()

    async def with_site(scope: Scope, receive: Receive, send: Send) -> None:
        await app({**scope, "state": {"site": site}}, receive, send)

    return Guard(with_site, site.access)


@cache
def _routes() -> FastAPI:
    app = FastAPI(openapi_url=None, dependencies=[Depends(_permitted)], redirect_slashes=False)
    for section in pkgutil.iter_modules(pages.__path__, f"{pages.__name__}."):
        app.include_router(importlib.import_module(section.name).router)
    app.mount("/static", StaticFiles(directory=FOLDER / "static"))
    for kind in (HTTPException, RequestValidationError, ConfigError, DatabaseError, Exception):
        app.add_exception_handler(kind, _error)
    app.add_exception_handler(NotReady, _preparing)
    for name in templates().list_templates():
        templates().get_template(name)
    return app


async def _permitted(request: Request) -> None:
    """Every route depends on this: the person must hold its role, and a form must be ours."""
    role, access = roles.needed(request), request.state.site.access
    if role not in roles.held(access.settings, request):
        advice = f"groups are given it under [review.roles] in {FILE}"
        raise HTTPException(403, f'this needs the role "{role}", which you do not hold; {advice}')
    if request.method == "GET":
        return
    form = await request.form()
    if not same(form.get("csrf"), access.form_secret(request)):
        raise HTTPException(403, "The form is out of date. Go back, reload, and send it again.")
    if any("\0" in str(value) for value in form.values()):
        raise HTTPException(400, "The form holds a null character.")


def _preparing(request: Request, _: Exception) -> HTMLResponse:
    site: Site = request.state.site
    with site.ledger.reading() as db:
        return Visitor(request, site, db).page("preparing.html", 202)


def _error(request: Request, error: Exception) -> HTMLResponse:
    site: Site = request.state.site
    match error:
        case HTTPException():
            status, message = error.status_code, error.detail
        case RequestValidationError():
            fault = error.errors()[0]
            status, message = 400, f"{fault['loc'][-1]}: {fault['msg'].lower()}"
        case ConfigError():
            with site.ledger.reading() as db:
                if not listings.count_runs(db):
                    return Visitor(request, site, db).page("welcome.html")
            status, message = 404, str(error)
        case DatabaseError():
            status, message = 503, "the ledger cannot be reached; try again in a moment"
        case _:
            status, message = 500, "this is a fault in Sourcemark; the server's output says where"
    title = HTTPStatus(status).phrase
    said = "There is no page at this address." if message == title else sentence(message)
    html = templates().get_template("error.html").render(title=title.capitalize(), message=said)
    return HTMLResponse(site.access.linked(request, html), status)
