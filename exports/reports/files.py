"""Writing a report as JSON, Markdown or one HTML page, in which documents' text stays text."""

from collections.abc import Iterator, Sequence
from importlib.resources import files
from pathlib import Path

import orjson

from sourcemark.domain.reports import CaseReport, RunReport
from sourcemark.exports.atomic import replacing, writable
from sourcemark.exports.escape import markdown_text, page_text, plain
from sourcemark.exports.reports.outline import Badge, OutlineSection, OutlineTable, as_text

_SUFFIXES = (".md", ".html", ".json")


def check_destination(out: str) -> Path:
    return writable(out, _SUFFIXES)


def write(report: CaseReport | RunReport, sections: Sequence[OutlineSection], out: Path) -> None:
    """Write the report whole or not at all, in the format that the name's ending says."""
    match out.suffix.lower():
        case ".json":
            text = orjson.dumps(report.to_json(), option=orjson.OPT_INDENT_2).decode() + "\n"
        case ".html":
            text = html(sections)
        case _:
            text = markdown(sections)
    with replacing(out) as draft:
        draft.write_text(text, encoding="utf-8")


def markdown(sections: Sequence[OutlineSection]) -> str:
    return "\n\n".join(_markdown_blocks(sections)) + "\n"


def _markdown_blocks(sections: Sequence[OutlineSection]) -> Iterator[str]:
    for number, section in enumerate(sections):
        yield f"{'##' if number else '#'} {markdown_text(section.heading)}"
        for block in section.blocks:
            if isinstance(block, str):
                yield markdown_text(block)
                continue
            lines = [block.headings, ["---"] * len(block.headings)]
            lines += ([markdown_text(as_text(cell)) for cell in row] for row in block.rows)
            yield "\n".join(f"| {' | '.join(line)} |" for line in lines)


def html(sections: Sequence[OutlineSection], template: str = "report.html") -> str:
    from jinja2 import Environment, FunctionLoader, StrictUndefined
    from markupsafe import Markup, escape

    templates = files("sourcemark.exports.reports") / "templates"
    environment = Environment(
        loader=FunctionLoader(lambda name: (templates / name).read_text("utf-8")),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=lambda value: value if isinstance(value, Markup) else plain(value),
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["with_spaces"] = lambda text: escape(page_text(text))
    environment.tests["table"] = lambda block: isinstance(block, OutlineTable)
    environment.tests["badge"] = lambda cell: isinstance(cell, Badge)
    return environment.get_template(template).render(sections=sections)
