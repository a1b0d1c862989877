"""`/metrics` on the workspace's own server, behind that server's password."""

import os
import secrets
from base64 import b64encode
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from fastapi import Request, Response
from starlette.routing import Route

from sourcemark.flows.server.password import SERVER_VARIABLE

if TYPE_CHECKING:
    from sourcemark.pipeline.metrics import NightMetrics


def metrics_route(workspace: Path) -> Route:
    expected = b"Basic " + b64encode(os.environ[SERVER_VARIABLE].encode())

    def scrape(request: Request) -> Response:
        if not secrets.compare_digest(request.headers.get("authorization", "").encode(), expected):
            return Response(status_code=401, headers={"WWW-Authenticate": 'Basic realm="metrics"'})
        return Response(_metrics(workspace).text(), media_type="text/plain; version=0.0.4")

    return Route("/metrics", scrape)


@cache
def _metrics(workspace: Path) -> "NightMetrics":
    from sourcemark.pipeline.metrics import NightMetrics

    return NightMetrics(workspace)
