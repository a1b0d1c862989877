"""A 2,000-page PDF and a 200,000-row sheet, for `reading.py --large`.

Each reading has a fresh process, so that its peak memory is its own. A tenth of each file is read
too, to show how time and memory grow.
"""

import csv
import json
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from datetime import date, timedelta
from itertools import cycle
from pathlib import Path

TARGET_MIB = 1024
PAGES, ROWS = 2_000, 200_000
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


def write_pdf(path: Path, count: int, corpus: str) -> None:
    """The corpus's invoices and contracts, over and over."""
    import pypdfium2

    bundle = pypdfium2.PdfDocument.new()
    for source in map(pypdfium2.PdfDocument, cycle(sorted(Path(corpus).glob("*/*.pdf")))):
        bundle.import_pages(source, list(range(min(len(source), count - len(bundle)))))
        if len(bundle) == count:
            break
    bundle.save(path)


def with_sourcemark(path: Path) -> int:
    """What a worker does with a file: read it, and put it in the form that is stored."""
    from sourcemark.pipeline.stages.read.worker import read_file

    [(_, pages)] = read_file(None, str(path))
    return pages.count('"boxes":') if path.suffix == ".pdf" else pages.count("\\n")


def with_openpyxl(path: Path) -> int:
    import openpyxl

    sheet = openpyxl.load_workbook(path, read_only=True, data_only=True).worksheets[0]
    return len(["\t".join(map(str, row)) for row in sheet.iter_rows(values_only=True)])


def step(name: str, path: str, arguments: str) -> None:
    """Run one of the functions above, and print what it took."""
    count = globals()[name](Path(path), *json.loads(arguments))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    mib = peak / (1024**2 if sys.platform == "darwin" else 1024)
    print(json.dumps([count, time.process_time(), mib]))


def apart(function: Callable[..., object], path: Path, *arguments: object) -> list[float]:
    command = [sys.executable, __file__, function.__name__, path, json.dumps(arguments)]
    return json.loads(subprocess.check_output(command))


def within_memory(corpus: Path) -> bool:
    met = True
    print(f"The target is {TARGET_MIB:,} MiB")
    for kind, write, full, unit, more in (
        ("pdf", write_pdf, PAGES, "pages", [str(corpus)]),
        ("xlsx", write_xlsx, ROWS, "rows", []),
        ("csv", write_csv, ROWS, "rows", []),
    ):
        for count in (full // 10, full):
            with tempfile.TemporaryDirectory() as folder:
                apart(write, path := Path(folder, f"large.{kind}"), count, *more)
                found, seconds, mib = apart(with_sourcemark, path)
                print(f"{kind:4} {count:7,} {unit:5} {seconds:5.1f} CPU s {mib:4.0f} MiB")
                met &= found >= count and mib < TARGET_MIB
                if (kind, count) == ("xlsx", full):
                    _, seconds, mib = apart(with_openpyxl, path)
                    print(f"{'  by openpyxl':18} {seconds:5.1f} CPU s {mib:4.0f} MiB")
    return met


if __name__ == "__main__":
    step(*sys.argv[1:])
