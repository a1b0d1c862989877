"""Who may ask for a page: the host, the token, the origin and the form's own secret."""

import hashlib
import hmac
import os
import re
import secrets
from dataclasses import dataclass
from urllib.parse import unquote

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from sourcemark.domain.errors import ConfigError
from sourcemark.pipeline.settings import TOKEN_VARIABLE, ReviewSettings
from sourcemark.web.roles import vouched

TOKEN_HEADER = "X-Sourcemark-Token"
SHORTEST_TOKEN = 32
# Several times the largest form: a pasted attribution in a script of three-byte characters.
LARGEST_FORM = 256 * 1024

_POLICY = (
    "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self'; "
    "form-action 'self'; frame-ancestors 'none'; base-uri 'none'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
    "Referrer-Policy": "same-origin",  # with none at all, a form's Origin would be "null"
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}
_FORM = "application/x-www-form-urlencoded"
# Other people's text cannot match, since a template escapes its quotation marks.
_OWN_LINK = re.compile(r'\b((?:href|src|action|data-[a-z]+)=")(?=/)')


@dataclass(frozen=True)
class Access:
    """How people get in: with the printed token, or through a single sign-on proxy."""

    token: str
    port: int
    settings: ReviewSettings

    @property
    def address(self) -> str:
        own = f"http://127.0.0.1:{self.port}{self.root}/?token={self.token}"
        return self.settings.public_url or own

    @property
    def root(self) -> str:
        """The secret path to which cookies are confined.

        A browser sends a host's cookies to all its ports, where another user's server may listen.
        """
        return f"/{self.secret('root')[:24]}"

    def root_of(self, request: Request) -> str:
        """A proxy or a program sends the token itself, and needs no cookie."""
        return "" if same(request.headers.get(TOKEN_HEADER), self.token) else self.root

    def linked(self, request: Request, html: str) -> str:
        """The page, with its links under the root."""
        return _OWN_LINK.sub(rf"\g<1>{self.root_of(request)}", html)

    @property
    def hosts(self) -> set[str]:
        local = {f"{name}:{self.port}".removesuffix(":80") for name in ("127.0.0.1", "localhost")}
        public = self.settings.public_url
        return local | ({public.partition("://")[2]} if public else set())

    @property
    def cookie(self) -> str:
        """Browsers share cookies between ports, so each server names its own."""
        return f"sourcemark-{self.port}"

    def secret(self, *purpose: str) -> str:
        return hmac.new(self.token.encode(), repr(purpose).encode(), hashlib.sha256).hexdigest()

    def signed_in(self, request: Request) -> str | None:
        """The name that the proxy vouches for. There is none without a proxy."""
        return vouched(request, self.settings.user_header)

    def form_secret(self, request: Request) -> str:
        return self.secret("form", self.signed_in(request) or "")


def choose_token(settings: ReviewSettings) -> str:
    token = os.environ.get(TOKEN_VARIABLE, "")
    if not token and not settings.public_url:
        return secrets.token_urlsafe(32)
    plain = token.isascii() and token.replace("-", "").replace("_", "").isalnum()
    if len(token) < SHORTEST_TOKEN or not plain:
        raise ConfigError(
            f'{TOKEN_VARIABLE} must hold at least {SHORTEST_TOKEN} random letters, digits, "-" or '
            f'"_"; a single sign-on proxy sends the same in the header {TOKEN_HEADER}'
        )
    return token


def same(given: object, expected: str) -> bool:
    return isinstance(given, str) and hmac.compare_digest(given.encode(), expected.encode())


class Guard:
    """Stands before every route, static files included, and adds the protective headers."""

    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        access, path = self._access, scope["path"]
        if same(path[: len(access.root)], access.root):
            scope = {**scope, "path": path.removeprefix(access.root) or "/"}
        request = Request(scope)
        refusal = self._unwelcome(request) or self._forged(request) or _malformed(request)

        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                headers.setdefault("Cache-Control", "no-store")
                if headers.get("Location", "").startswith("/"):
                    headers["Location"] = access.root_of(request) + headers["Location"]
                if not refusal and self._brings_token(request):
                    pair = f"{access.cookie}={access.secret('session')}; Path={access.root}"
                    headers.append("Set-Cookie", f"{pair}; HttpOnly; SameSite=Lax")
            await send(message)

        app = PlainTextResponse(refusal[1], refusal[0]) if refusal else self._app
        await app(scope, receive, with_headers)

    def _brings_token(self, request: Request) -> bool:
        access = self._access
        return not access.settings.public_url and same(
            request.query_params.get("token"), access.token
        )

    def _unwelcome(self, request: Request) -> tuple[int, str] | None:
        access = self._access
        if request.headers.get("host", "").lower() not in access.hosts:
            return 400, "This is not the host at which the review pages are served."
        by_header = same(request.headers.get(TOKEN_HEADER), access.token)
        if access.settings.public_url:
            if by_header and access.signed_in(request):
                return None
            return 403, f"Sign in at {access.settings.public_url} to see these pages."
        by_cookie = same(request.cookies.get(access.cookie), access.secret("session"))
        if by_header or by_cookie or self._brings_token(request):
            return None
        return 403, "Open the address that `sourcemark review` printed. It changes at each start."

    def _forged(self, request: Request) -> tuple[int, str] | None:
        own = self._access.settings.public_url or f"http://{request.headers['host'].lower()}"
        foreign = request.headers.get("origin", own) != own
        if request.headers.get("sec-fetch-site", "none") not in ("same-origin", "none"):
            # A link from elsewhere may open a page, and that is all.
            opens = request.method == "GET" and request.headers.get("sec-fetch-dest") == "document"
            foreign |= not opens
        return (403, "The request came from another site.") if foreign else None


def _malformed(request: Request) -> tuple[int, str] | None:
    if "\0" in request.scope["path"] + unquote(request.scope["query_string"]):
        return 400, "The address holds a null character."
    if request.method != "POST":
        return None
    length = request.headers.get("content-length", "")
    if not length.isdecimal() or "transfer-encoding" in request.headers:
        return 411, "A form must state its length."
    if int(length) > LARGEST_FORM:
        return 413, f"A form may hold at most {LARGEST_FORM // 1024} KiB."
    if not request.headers.get("content-type", "").startswith(_FORM):
        return 403, "Only the pages' own forms can make a change."
    return None
