"""Read a 200,000-row sheet within 1 GiB, beside openpyxl's streaming reader.

Run `python benchmarks/sheet.py [ROWS]`. Each reading has a fresh process, so that its peak memory
is its own. Exits 1 if a reading lacks rows or is over the target.
"""

import csv
import json
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path

TARGET_MIB = 1024
HEADER = ["Date", "Reference", "Counterparty", "Description", "Debit", "Credit", "Balance", "Rate"]


def ledger(count: int) -> Iterator[list[object]]:
    for n in range(count):
        amount = n * 37 % 900_000 / 100
        debit, credit = (amount, None) if n % 3 else (None, amount)
        day = date(2025, 1, 1) + timedelta(n % 365)
        words = [f"TX-{n:07}", f"Supplier {n % 977}", f"Payment of invoice {n * 7}"]
        yield [day, *words, debit, credit, n * 1.25, n % 21 / 100]


def write_xlsx(path: Path, count: int) -> None:
    import xlsxwriter

    # Strings go to the shared table, as Excel puts them, which a reader must hold in memory.
    with xlsxwriter.Workbook(path, {"default_date_format": "dd/mm/yyyy"}) as book:
        sheet = book.add_worksheet("Ledger")
        sheet.set_column("E:G", 14, book.add_format({"num_format": "#,##0.00 [$€-40C]"}))
        sheet.set_column("H:H", 8, book.add_format({"num_format": "0%"}))
        sheet.write_row(0, 0, HEADER)
        for number, row in enumerate(ledger(count), 1):
            sheet.write_row(number, 0, row)


def write_csv(path: Path, count: int) -> None:
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(HEADER)
        writer.writerows(ledger(count))


def with_sourcemark(path: Path) -> int:
    from sourcemark.ingest.reading import read_bytes

    pages = read_bytes(path.read_bytes(), path.name).pages
    return sum(row > 0 for page in pages for row in page.rows)


def with_openpyxl(path: Path) -> int:
    import openpyxl

    sheet = openpyxl.load_workbook(path, read_only=True, data_only=True).worksheets[0]
    return len(["\t".join(map(str, row)) for row in sheet.iter_rows(values_only=True)])


def step(name: str, path: str, *count: str) -> None:
    """Run one of the functions above, and print what it took."""
    rows = globals()[name](Path(path), *map(int, count))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    mib = peak / (1024**2 if sys.platform == "darwin" else 1024)
    print(json.dumps([rows, time.process_time(), mib]))


def apart(*arguments: object) -> tuple[int, float, float]:
    command = [sys.executable, __file__, "--step", *map(str, arguments)]
    rows, seconds, mib = json.loads(subprocess.check_output(command))
    return rows, seconds, mib


def main(count: int) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        book, table = Path(folder, "ledger.xlsx"), Path(folder, "ledger.csv")
        apart("write_xlsx", book, count)
        apart("write_csv", table, count)
        peer = apart("with_openpyxl", book)
        ours = {"XLSX": apart("with_sourcemark", book), "CSV": apart("with_sourcemark", table)}
    print(f"{count:,} rows of {len(HEADER)} columns; the target is {TARGET_MIB:,} MiB")
    for name, (rows, seconds, mib) in {"XLSX by openpyxl": peer, **ours}.items():
        figures = f"{seconds:5.1f} CPU s ({seconds / peer[1]:.2f} of openpyxl's), {mib:4.0f} MiB"
        print(f"{name:17} {rows:,} lines, {figures}")
    return all(rows == count + 1 and mib < TARGET_MIB for rows, _, mib in ours.values())


if __name__ == "__main__":
    if sys.argv[1:2] == ["--step"]:
        step(*sys.argv[2:])
    else:
        sys.exit(not main(int(sys.argv[1]) if sys.argv[1:] else 200_000))
