"""What a person may do: the roles that their groups hold, and the one that a request needs."""

from typing import get_args

from starlette.requests import Request

from sourcemark.pipeline.settings import EVERYONE, ReviewSettings, Role, RoleSettings

# A form that is not listed here needs `operate`, so a new one is never open by oversight.
_FORMS: dict[str, Role] = {
    "/case/check": "read",  # it changes nothing
    "/findings/{name}": "decide",
    "/findings/{name}/rows": "decide",
    "/flags/{subject}": "decide",
    "/documents/{source_id}/cuts": "decide",
    "/approvals/{name}": "decide",
}


def vouched(request: Request, header: str | None) -> str | None:
    """What the proxy says in a header. If it comes twice, one of them is not the proxy's."""
    given = request.headers.getlist(header) if header else []
    # Headers are decoded as Latin-1, but proxies write names in UTF-8.
    return given[0].encode("latin-1").decode(errors="replace") if len(given) == 1 else None


def held(settings: ReviewSettings, request: Request) -> set[str]:
    """Without a proxy, the token's holder has every role."""
    if not settings.public_url:
        return set(get_args(Role))
    listed = vouched(request, settings.groups_header) or ""
    groups = {EVERYONE, *map(str.strip, listed.split(","))}
    holders = settings.roles or RoleSettings(read=[EVERYONE])
    roles = {role for role, own in holders if groups.intersection(own)}
    return roles and roles | {"read"}


def needed(request: Request) -> Role:
    if request.method == "GET":
        return "read"
    return _FORMS.get(request.scope["route"].path, "operate")
