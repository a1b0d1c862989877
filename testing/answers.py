"""The default answer: a match of labels that knows only the request. It is not a model."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Any

import orjson

from sourcemark.testing.calls import Call, Json, Reply, blocks_of
from sourcemark.testing.refusals import output_schema, resolve

NOTICE = "This is Sourcemark's test server, not a model."
# Before a colon, more words than this are a sentence.
MAX_LABEL_WORDS = 8

_WORD = re.compile(r"[^\W_]+")
_PAGE = re.compile(r'<page number="(\d+)"[^>]*>')
_KIND = re.compile(r'<kind name="([^"]+)">(.*?)</kind>', re.DOTALL)
_COLON = re.compile(r"(?<!\d):(?!//)|:(?!\d)(?<=\d:)")  # not that of a time or a URL
_CHOICE = re.compile(r"^- (.+?)(?: \(also written: .*)?$", re.MULTILINE)
_BOOLEANS = {"yes": "true", "no": "false", "true": "yes", "false": "no"}
_FORMATS = {"date": "1970-01-01", "date-time": "1970-01-01T00:00:00Z", "time": "00:00:00Z"}
_EXACT = 3


@dataclass(frozen=True)
class _Page:
    number: int
    lines: list[str]
    folded: str

    def lines_with(self, word: str) -> Iterator[list[str]]:
        """Each with the line below. It searches the page whole, which is far quicker."""
        index = start = 0
        while (found := self.folded.find(word, start)) >= 0:
            index += self.folded.count("\n", start, found)
            yield self.lines[index : index + 2]
            if (start := self.folded.find("\n", found)) < 0:
                return


@dataclass(frozen=True)
class _Field:
    """A field, with the only values that it admits; or a table, with its columns."""

    name: str
    words: str
    choices: tuple[str, ...]
    columns: tuple["_Field", ...] = ()


def default_reply(call: Call, /, **instead: list[Json]) -> Reply:
    """What the server answers when `respond` returns None.

    For an extraction, `.answer` points at the lines whose label has a field's name, except that a
    field named in `instead` gets those answers. A verdict or a synthesis restates what it is
    shown. For another schema it is the least value that fits, and with no schema a notice.
    """
    schema = output_schema(call.params)
    if schema is None:
        return Reply(NOTICE)
    asked = schema.get("properties", {})
    if asked.keys() == {"reasons", "verdict"} and "enum" in asked["verdict"]:
        return Reply(_verdict(call, asked["verdict"]["enum"]))
    if asked.keys() == {"claims"}:
        return Reply({"claims": _claims(call)})
    if asked.keys() >= {"answers", "not_stated"}:
        return Reply(_least(schema, schema) | _extraction(call, instead))
    least = _least(schema, schema)
    return Reply(least if isinstance(least, dict | list) else orjson.dumps(least).decode())


def _system(call: Call) -> str:
    return "".join(block["text"] for block in blocks_of(call.params.get("system") or []))


def _extraction(call: Call, instead: dict[str, list[Json]]) -> Json:
    described, pages = _system(call).rpartition("<fields>")[2], _pages(call.text)
    answers, silent = list[Json](), list[str]()
    if kinds := dict(_KIND.findall(_system(call))):
        given_kind = instead.get("kind", [_kind(list(kinds), call.text)])
        answers += [{"field": "kind", "row": 0} | each for each in given_kind]
        described = kinds.get(answers[0]["value"], "") if answers else "".join(kinds.values())
    fields = tuple({field.name: field for field in _fields(described, "field")}.values())
    names = {field.words for field in fields}
    for field in fields:
        if field.name in instead:
            own = [{"field": field.name, "row": 0} | each for each in instead[field.name]]
        else:
            own = _cells(field, pages) if field.columns else _pointers(field, pages, names)
        answers += own
        given = {each["field"] for each in own}
        silent += [c.name for c in field.columns if c.name not in given] if own else [field.name]
    return {"answers": answers, "not_stated": silent}


def _kind(names: list[str], message: str) -> Json:
    """The kind whose name opens the earliest line or cell, or else the last kind."""
    lines = html.unescape(message.partition("<client_data")[2]).split("\n")[:40]
    for line in "\t".join(lines).split("\t"):
        if named := [each for each in names if f"{_words(line)} ".startswith(f"{_words(each)} ")]:
            return {"page": 1, "quote": [line.strip()], "value": max(named, key=len)}
    return {"page": 1, "quote": [], "value": names[-1]}


@lru_cache(maxsize=64)
def _fields(described: str, tag: str) -> tuple[_Field, ...]:
    """The fields or the columns that the system prompt describes."""
    fields = []
    pattern = rf'<{tag} name="([^"]+)" type="(\w+)"[^>]*>(.*?)</{tag}>'
    for name, kind, body in re.findall(pattern, described, re.DOTALL):
        listed = _CHOICE.findall(html.unescape(body.rpartition("\nValue: ")[2]))
        choices = {"choice": tuple(listed), "boolean": ("true", "false")}.get(kind, ())
        columns = _fields(body, "column") if kind == "table" else ()
        fields.append(_Field(name, _words(name.rpartition(".")[2]), choices, columns))
    return tuple(fields)


def _pages(text: str) -> list[_Page]:
    data = text.partition("<client_data")[2].rpartition("</client_data>")[0]
    pieces = _PAGE.split(data)
    texts = [html.unescape(piece.partition("</page>")[0]) for piece in pieces[2::2]]
    return [
        _Page(int(number), page.split("\n"), page.casefold())
        for number, page in zip(pieces[1::2], texts, strict=True)
    ]


def _words(label: str) -> str:
    return " ".join(_WORD.findall(label.casefold()))


def _closeness(label: str, words: str) -> int:
    """3 if the label is those words, 2 if it ends with them, 1 if it holds them, else 0."""
    if label == words:
        return _EXACT
    if label.count(" ") >= MAX_LABEL_WORDS:
        return 0
    return 2 if label.endswith(f" {words}") else int(f" {words} " in f" {label} ")


def _labelled(names: set[str], line: str, below: str = "") -> Iterator[tuple[str, str, str]]:
    """Each label of a line, with its value and a quote. Under a header, the value is below."""
    cells = line.split("\t")
    if any(_words(a) in names and _words(b) in names for a, b in pairwise(cells)):
        under = zip(cells, below.split("\t"), strict=False)
        yield from ((label, value.strip(), below.strip()) for label, value in under)
        return
    for index, cell in enumerate(cells):
        label, *rest = _COLON.split(cell, maxsplit=1)
        if rest and rest[0].strip():
            yield label, rest[0].strip(), cell.strip()
        elif beside := next((i for i in range(index + 1, len(cells)) if cells[i].strip()), None):
            yield label, cells[beside].strip(), "\t".join(cells[index : beside + 1]).strip()


def _pointers(field: _Field, pages: list[_Page], names: set[str]) -> list[Json]:
    """Pointers at the lines whose label is closest to the field's name."""
    best, pointers = 1, list[Json]()
    clue = max(field.words.split(" "), key=len)
    lines = [(page.number, line) for page in pages if clue for line in page.lines_with(clue)]
    for number, line in lines:
        for label, written, quote in _labelled(names, *line):
            words = _words(label)
            closeness = _closeness(words, field.words)
            if closeness < best or (closeness < _EXACT and words in names):
                continue
            if pointer := _pointer(field, number, quote, written):
                if closeness > best:
                    best, pointers = closeness, []
                pointers.append(pointer)
    return pointers


def _pointer(field: _Field, page: int, quote: str, written: str) -> Json | None:
    value = written or None
    if field.choices:
        by_words = {_words(choice): choice for choice in field.choices}
        words = _words(written)
        value = by_words.get(words, by_words.get(_BOOLEANS.get(words, words)))
    answer = {"field": field.name, "row": 0, "page": page, "quote": [quote], "value": value}
    return None if value is None else answer


def _cells(table: _Field, pages: list[_Page]) -> list[Json]:
    """The rows under each header line that names at least half of the table's columns."""
    answers: list[Json] = []
    for page in pages:
        places: dict[str, int] = {}
        width = 0
        for line in page.lines:
            cells = line.split("\t")
            if places and len(cells) == width:
                row = answers[-1]["row"] + 1 if answers else 1
                for column in table.columns:
                    written = cells[places[column.name]].strip() if column.name in places else ""
                    if pointer := _pointer(column, page.number, line.strip(), written):
                        answers.append(pointer | {"row": row})
            else:
                places, width = _header(table, cells), len(cells)
    return answers


def _header(table: _Field, cells: list[str]) -> dict[str, int]:
    if len(cells) < 2:
        return {}
    labels = [_words(cell) for cell in cells]
    places = {}
    for column in table.columns:
        closeness = [_closeness(label, column.words) for label in labels]
        if any(closeness):
            places[column.name] = closeness.index(max(closeness))
    return places if 2 * len(places) >= len(table.columns) else {}


def _listed(call: Call, tag: str) -> list[Json]:
    """A case's findings, conflicts or gaps."""
    lines = call.text.partition(f"<{tag}>\n")[2].partition(f"</{tag}>")[0].split("\n")
    return [orjson.loads(html.unescape(line)) for line in lines if line.startswith("{")]


def _verdict(call: Call, choices: list[str]) -> Json:
    """The last choice if a document is missing, or a field that the policy names has a conflict or
    a gap. Otherwise the first."""
    context = _system(call).rpartition("<system_context>\n")[2]
    policy = _words(context.partition("</system_context>")[0])
    faults = [
        (each, f"{each.get('field', 'a document')} is {each.get('status', 'in conflict')}")
        for each in _listed(call, "conflicts") + _listed(call, "gaps")
        if "field" not in each or f" {_words(each['field'])} " in f" {policy} "
    ]
    reasons = [{"text": _sentence(words), "source_ids": [each["id"]]} for each, words in faults]
    if reasons:
        return {"reasons": reasons, "verdict": choices[-1]}
    cited = [each["id"] for each in _listed(call, "findings") or _listed(call, "gaps")]
    reason = {"text": "No field that the policy names is in doubt.", "source_ids": cited}
    return {"reasons": [reason], "verdict": choices[0]}


def _claims(call: Call) -> list[Json]:
    sources: dict[str, list[str]] = {}
    for each in _listed(call, "findings"):
        text = f"{_sentence(each['field'])[:-1]} is {each['value']}."
        sources.setdefault(text, []).append(each["source"])
    return [{"text": text, "source_ids": ids} for text, ids in sources.items()]


def _sentence(words: str) -> str:
    return f"{words.replace('_', ' ').capitalize()}."


def _least(schema: Json, root: Json) -> Any:
    schema = resolve(schema, root)
    if "const" in schema:
        return schema["const"]
    if schema.get("enum"):
        return schema["enum"][0]
    if options := schema.get("anyOf") or schema.get("allOf"):
        return _least(options[0], root)
    kind = schema.get("type", "object" if "properties" in schema else "null")
    match kind[0] if isinstance(kind, list) else kind:
        case "object":
            members = schema.get("properties", {})
            return {key: _least(members.get(key, {}), root) for key in schema.get("required", ())}
        case "array":
            return [_least(schema.get("items", {}), root)] * schema.get("minItems", 0)
        case "string":
            return _FORMATS.get(schema.get("format", ""), NOTICE)
        case "integer" | "number":
            return 0
        case "boolean":
            return False
        case _:
            return None
