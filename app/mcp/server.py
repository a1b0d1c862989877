"""A workspace as read-only tools for an agent."""

import inspect
from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

from mcp.server import MCPServer
from mcp.types import CallToolResult, TextContent, ToolAnnotations

from sourcemark.domain.errors import ConfigError
from sourcemark.domain.keys import Json, dumps
from sourcemark.investigate.tools.case_tools import CaseTools
from sourcemark.investigate.tools.tool import ToolError
from sourcemark.pipeline.operations.mcp import NOTICE, Browser

_OF_A_CASE = (
    "list_documents",
    "findings",
    "search_text",
    "read_pages",
    "values_in_range",
    "timeline",
)
_READ_ONLY = ToolAnnotations(
    read_only_hint=True, destructive_hint=False, idempotent_hint=True, open_world_hint=False
)
_INSTRUCTIONS = (
    "Facts from business documents, each tied to the words that state it. Start with list_cases. "
    "Only a finding whose status is `found` has a proved value. Cite the source ids that records "
    f"carry. While a result has a next_skip, call again with that as skip. {NOTICE}"
)
_LONGEST_ERROR = 2000
_FARTHEST_SKIP = 10**9


def build(workspace: Path) -> MCPServer:
    browser = Browser(workspace)
    server: MCPServer = MCPServer(
        "sourcemark", instructions=_INSTRUCTIONS, version=version("sourcemark"), log_level="WARNING"
    )
    for own in (browser.list_cases, browser.search_cases, browser.case_report, browser.explain):
        _add(server, own, own, [*inspect.signature(own).parameters.values()])
    case = inspect.Parameter("case", inspect.Parameter.POSITIONAL_OR_KEYWORD, annotation=str)
    for name in _OF_A_CASE:
        method = getattr(CaseTools, name)
        _self, *parameters = inspect.signature(method).parameters.values()
        _add(server, method, partial(browser.use_tool, name), [case, *parameters])
    return server


def _add(
    server: MCPServer,
    described: Callable[..., object],
    work: Callable[..., Json],
    parameters: list[inspect.Parameter],
) -> None:
    def call(**arguments: Any) -> CallToolResult:
        arguments["skip"] = min(arguments["skip"], _FARTHEST_SKIP)
        try:
            page = work(**arguments)
        except (ConfigError, ToolError) as error:
            told = TextContent(text=str(error)[:_LONGEST_ERROR])
            return CallToolResult(content=[told], is_error=True)
        return CallToolResult(content=[TextContent(text=dumps(page))], structured_content=page)

    vars(call)["__signature__"] = inspect.Signature(parameters)
    call.__name__ = described.__name__
    description = " ".join(str(described.__doc__).split())
    server.add_tool(call, description=description, annotations=_READ_ONLY, structured_output=False)
