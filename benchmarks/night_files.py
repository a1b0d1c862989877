"""A night's input: client files of 6 kB, ten to a case, and a spec with a 3,200-token policy."""

import random
from datetime import date, timedelta
from pathlib import Path

DOCUMENT_BYTES = 6000
POLICY_CHARACTERS = 8000  # 3,200 tokens, at 2.5 characters each
CASE_SIZE = 10

SPEC = """\
name = "night"
policy = "policy.md"

[fields.client]
type = "text"
description = "The client's registered name"
scope = "case"

[fields.reference]
type = "text"
description = "The statement's reference"

[fields.issue_date]
type = "date"
description = "The day on which the statement was issued"

[fields.total]
type = "money"
description = "The total to pay"

[fields.revenue]
type = "money"
description = "The client's annual revenue"
scope = "case"

[[checks]]
id = "within-limit"
message = "A statement may not pass 99,000"
expression = "total <= 99000"
"""

_CLAUSES = (
    "The client confirms that the details held on file remain accurate and complete.",
    "Any change of ownership or control must be notified to the firm without delay.",
    "Fees are charged in arrears and may be deducted from the balance of the account.",
    "The firm may ask for further papers before it acts on an instruction.",
    "Neither party is liable for a delay that is caused by events beyond its control.",
    "Records of this relationship are kept for as long as the law requires.",
    "The signatory declares that the funds come from the ordinary course of business.",
    "This statement is no offer, and gives no advice on tax or on investment.",
)


def write(folder: Path, count: int) -> None:
    """Put `inbox`, `spec.toml` and `policy.md` in the folder."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "spec.toml").write_text(SPEC)
    rules = (f"Rule {n}. {_CLAUSES[n % len(_CLAUSES)]}\n" for n in range(1, 200))
    (folder / "policy.md").write_text("".join(rules)[:POLICY_CHARACTERS])
    for number in range(count):
        case = folder / "inbox" / f"client-{number // CASE_SIZE:05}"
        case.mkdir(parents=True, exist_ok=True)
        (case / f"statement-{number:06}.txt").write_text(_statement(number))


def _statement(number: int) -> str:
    draw, case = random.Random(number), number // CASE_SIZE

    def day() -> date:
        return date(2024, 1, 1) + timedelta(draw.randrange(1000))

    def amount() -> str:
        return f"EUR {draw.randrange(100, 10_000_000) / 100:,.2f}"

    # One document in 500 disagrees with its case, so that there are conflicts to find.
    revenue = 1_000_000 + case * 1000 + (number % 500 == 0) * 50_000
    lines = [
        f"Client: Client {case} Trading Ltd",
        f"Reference: ST-{number:06}",
        f"Issue date: {day():%d %B %Y}",
        f"Revenue: EUR {revenue:,}",
        "",
        *(f"{day()}\tTransfer {draw.randrange(10**8):08}\t{amount()}" for _ in range(12)),
        "",
        f"Total: {amount()}",
        "",
    ]
    while sum(map(len, lines)) + len(lines) < DOCUMENT_BYTES:
        dated = f"A payment of {amount()} fell due on {day():%d %B %Y}."
        lines.append(" ".join([*draw.sample(_CLAUSES, 5), dated]))
    return "\n".join(lines)[:DOCUMENT_BYTES]
