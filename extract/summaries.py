"""Pointers into the summary page of an e-invoice or a bank file, whose form is known exactly."""

import re
from decimal import Decimal

from sourcemark.domain.documents import ADDED_UP, CELL, Page
from sourcemark.domain.findings import Pointer, Row
from sourcemark.domain.values import Money
from sourcemark.extract.content import Content
from sourcemark.extract.labels.phrase_index import key_of
from sourcemark.extract.labels.targets import PhraseRole, Target

_FACT = re.compile(r"^([^\t\n:]+): ([^\t\n]+)$", re.MULTILINE)
_TABLE = re.compile(r"^.*\t.*(?:\n.+)+", re.MULTILINE)
# In OFX, an amount is in the currency of its CURRENCY, whereas ORIGCURRENCY only informs.
_OWN_CURRENCY = re.compile(
    r"^(\S+\.)TRNAMT: [-+]?(\d*[.,]?\d+)\n(?:\1.*\n)*?\1CURRENCY\.CURSYM: (\w+)", re.MULTILINE
)


def facts(page: Page, target: Target) -> list[Pointer]:
    """The values under whichever whole label names the field best."""
    lines = list(_FACT.finditer(page.text))
    best = _best(target, [line[1].removesuffix(ADDED_UP) for line in lines])
    return [
        Pointer(page.number, line[0], line[2], line.start())
        for line in lines
        if line[1].removesuffix(ADDED_UP) == best
    ]


def rows(page: Page, table: Target) -> list[Row]:
    """The summary's rows, if the headings name enough of the table's columns."""
    found: list[Row] = []
    for block in _TABLE.finditer(page.text):
        header, *lines = block[0].split("\n")
        headings, start = header.split(CELL), block.start() + len(header) + 1
        columns = {column.field.name: _best(column, headings) for column in table.columns}
        if 2 * sum(map(bool, columns.values())) < len(columns):
            continue
        for line in lines:
            cells: dict[str | None, list[Pointer]] = {}
            for heading, cell in zip(headings, line.split(CELL), strict=True):
                if any(map(str.isalnum, cell)):
                    cells[heading] = [Pointer(page.number, cell, cell, start)]
                start += len(cell) + 1
            found.append({name: cells.get(heading, []) for name, heading in columns.items()})
    return found


def foreign_amounts(content: Content) -> dict[tuple[int, int], str]:
    """A doubt for each amount, by page and start, that the tags give in another currency."""
    if not (page := content.summary) or content.metadata.get("standard") != "OFX":
        return {}
    tags = (each.text for each in content.pages if "CURRENCY.CURSYM" in each.text)
    stated = (found for text in tags for found in _OWN_CURRENCY.findall(text))
    codes = {(Decimal(amount.replace(",", ".")), code) for _, amount, code in stated}
    others = {code for _, code in codes}
    return {
        (page.number, one.start): f"the file gives this amount in {code}"
        for code in others
        for one in content.mentions_in(page.number, 0, len(page.text))
        if isinstance(money := one.value, Money)
        and money.currency != code
        and (abs(money.amount), code) in codes
    }


def _best(target: Target, labels: list[str]) -> str | None:
    roles = {label: target.roles.meanings.get(key_of(label), 0) for label in labels}
    named = (label for label, role in roles.items() if role >= PhraseRole.SHORT)
    return max(named, key=roles.__getitem__, default=None)
