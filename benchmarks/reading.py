"""How fast and how faithfully PDFs are read, beside pypdf, pypdfium2 and pdfplumber.

    python benchmarks/reading.py CORPUS            speed, and item rows kept whole
    python benchmarks/reading.py CORPUS --large    a 2,000-page PDF and a 200,000-row sheet
    python benchmarks/reading.py CORPUS --formats  other formats, at two sizes; needs LibreOffice
    python benchmarks/reading.py CORPUS --cores    two workers beside one; needs an idle machine

CORPUS holds invoices/ and contracts/. Exits 1 if a target is missed.
"""

import argparse
import io
import logging
import re
import sys
import time
from collections import defaultdict
from contextlib import closing
from decimal import Decimal
from itertools import combinations
from pathlib import Path

import pdfplumber
import pypdf
import pypdfium2
import reading_formats
import reading_large

from sourcemark.ingest.read import read_bytes
from sourcemark.ingest.workers import Workers
from sourcemark.normalize.context.conventions import survey
from sourcemark.normalize.mentions import scan

TIMES_PYPDF = {"invoices": 2.5, "contracts": 1.0}
TIMES_ONE_CORE = 1.7
OURS, PLAIN, LAYOUT = "Sourcemark, read and normalised", "pypdf", "pypdf, layout mode"
NUMBER = re.compile(r"(?<![\w.,])-?(\d{1,3}(?:[.,]\d{3})+(?=[.,])|\d+)(?:[.,](\d+))?(?![\d.,]*\d)")


def read(data):
    return [page.text for page in read_bytes(data, "file.pdf").pages]


def read_and_normalise(data):
    pages = read(data)
    conventions = survey(pages, None)
    for page in pages:
        scan(page, conventions)
    return pages


def by_pypdf(data, mode="plain"):
    pages = pypdf.PdfReader(io.BytesIO(data)).pages
    return [page.extract_text(extraction_mode=mode) for page in pages]


def by_pypdfium2(data):
    with closing(pypdfium2.PdfDocument(data)) as document:
        return [page.get_textpage().get_text_range() for page in document]


def by_pdfplumber(data):
    with pdfplumber.open(io.BytesIO(data)) as document:
        return [page.extract_text() for page in document.pages]


READERS = {
    OURS: read_and_normalise,
    "Sourcemark, read only": read,
    PLAIN: by_pypdf,
    LAYOUT: lambda data: by_pypdf(data, "layout"),
    "pypdfium2": by_pypdfium2,
    "pdfplumber": by_pdfplumber,
}


def item_rows(documents):
    """Lines with a description, then a quantity and a price, and their product last.

    Arithmetic tells an item's row without labels, and favours no reader.
    """
    rows = set()
    for index, pages in enumerate(documents):
        for line in "\n".join(pages).splitlines():
            parts = NUMBER.findall(line)
            numbers = [Decimal(re.sub("[.,]", "", whole) + "." + cents) for whole, cents in parts]
            if len(numbers) > 2 and numbers[-1] and re.search(r"[^\W\d]{5}", line):
                factors = combinations(numbers[:-1], 2)
                if any(abs(a * b - numbers[-1]) < Decimal("0.01") for a, b in factors):
                    rows.add((index, numbers[-1]))
    return rows


def measure(files, rounds):
    """Each reader's texts, and its pages a CPU second at each file's best time."""
    for reader in READERS.values():
        reader(files[0])  # imports and tables are paid for once a night
    texts, seconds = defaultdict(list), defaultdict(float)
    for data in files:
        for name, reader in READERS.items():
            times = []
            for _ in range(rounds if name in (OURS, PLAIN) else 1):
                started = time.process_time()
                pages = reader(data)
                times.append(time.process_time() - started)
            texts[name].append(pages)
            seconds[name] += min(times)
    return texts, {name: sum(map(len, texts[name])) / seconds[name] for name in READERS}


def pdfs(folder):
    return [path.read_bytes() for path in sorted(folder.glob("*.pdf"))]


def speed_and_rows(corpus, rounds):
    met = True
    for folder, target in TIMES_PYPDF.items():
        texts, speeds = measure(pdfs(corpus / folder), rounds)
        rows = {name: item_rows(texts[name]) for name in READERS if folder == "invoices"}
        known = set().union(*rows.values())
        print(f"\n{folder}: {len(texts[OURS])} files, {sum(map(len, texts[OURS]))} pages;", end=" ")
        print(f"the target is {target} times pypdf")
        for name, speed in speeds.items():
            whole = f", {len(rows[name])} of {len(known)} rows whole" if rows else ""
            print(
                f"{name:32} {speed:5.0f} pages a CPU s, {speed / speeds[PLAIN]:5.2f} times{whole}"
            )
        met &= speeds[OURS] >= target * speeds[PLAIN]
        met &= not rows or len(rows[OURS]) >= len(rows[LAYOUT])
    return met


def two_cores(corpus):
    from reading import read_and_normalise  # workers import a function by its module's name

    files = pdfs(corpus / "invoices") + pdfs(corpus / "contracts")
    seconds = {}
    for count in (1, 2):
        with Workers(count) as workers:
            list(workers.map(read_and_normalise, files))  # start them, and let them import
            started = time.perf_counter()
            list(workers.map(read_and_normalise, files * 10))
            seconds[count] = time.perf_counter() - started
    ratio = seconds[1] / seconds[2]
    print(f"{10 * len(files)} files: {seconds[1]:.1f} s on one core, {seconds[2]:.1f} s on two")
    print(f"{ratio:.2f} times as fast; the target is {TIMES_ONE_CORE}")
    return ratio >= TIMES_ONE_CORE


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--large", action="store_true")
    parser.add_argument("--formats", action="store_true")
    parser.add_argument("--cores", action="store_true")
    parser.add_argument("--rounds", type=int, default=3, help="timings of each file, for the ratio")
    options = parser.parse_args()
    logging.getLogger("pypdf").setLevel(logging.ERROR)
    logging.getLogger("pdfminer").setLevel(logging.ERROR)
    if options.cores:
        return two_cores(options.corpus)
    if options.formats:
        return reading_formats.in_proportion()
    if options.large:
        return reading_large.within_memory(options.corpus)
    return speed_and_rows(options.corpus, options.rounds)


if __name__ == "__main__":
    sys.exit(not main())
