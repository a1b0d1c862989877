"""How many documents are cut exactly out of packets joined from a corpus, with no key.

    python benchmarks/packets.py CORPUS --cache DIR [--part development|held-out] [--misses]

CORPUS is that of accuracy.py, with quarterlies/. A PDF's pages are read one by one, so each source
is read once and the packets are joined from those readings. `--write DIR` also saves them as PDFs.
"""

import argparse
import hashlib
import io
import json
import pickle
import random
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import pypdfium2 as pdfium

from sourcemark.domain.documents import Page
from sourcemark.extract.content import Content
from sourcemark.extract.kinds.titles import shown_kind
from sourcemark.extract.packets.cuts import find_cuts
from sourcemark.ingest.read import read_bytes

PARTS = ("development", "held-out")
FOLDERS = ("invoices", "adbuys", "contracts", "quarterlies")
# The corpus gives no kinds, so a folder stands for one. It does not say which each ad form is.
KINDS = {
    "invoices": ("invoice", "credit_note"),
    "adbuys": ("invoice", "purchase_order", "contract", "order_confirmation"),
    "contracts": ("contract",),
    "quarterlies": ("financial_report",),
}
PACKETS = 120
RASTERISED = 4  # short sources in each part, which OCR must read


class Source(NamedTuple):
    name: str
    folder: str
    data: bytes
    pages: tuple[Page, ...]


def rasterised(data):
    pictures = [
        page.render(scale=200 / 72).to_pil().convert("L") for page in pdfium.PdfDocument(data)
    ]
    pictures[0].save(
        out := io.BytesIO(), "PDF", save_all=True, append_images=pictures[1:], resolution=200
    )
    return out.getvalue()


def read(name, folder, make, cache):
    kept = cache / f"{name}.pickle"
    if not kept.exists():
        data = make()
        kept.write_bytes(pickle.dumps((data, read_bytes(data, "source.pdf").pages)))
    return Source(name, folder, *pickle.loads(kept.read_bytes()))


def sources(corpus, part, cache):
    """A third of the layouts and filers, or else of the files, are held out as in accuracy.py."""
    found = []
    for folder in FOLDERS:
        truth = corpus / folder / "truth.jsonl"
        rows = map(json.loads, truth.read_text().splitlines()) if truth.exists() else ()
        families = {row["file"]: row.get("family") for row in rows}
        for path in sorted((corpus / folder).glob("*.pdf")):
            name = families.get(path.name) or path.name
            if PARTS[hashlib.sha256(name.encode()).digest()[0] % 3 == 0] == part:
                found.append(read(path.name, folder, path.read_bytes, cache))
    short = [each for each in found if len(each.pages) <= 2]
    return found + [
        read(f"{each.name}.scan", each.folder, lambda e=each: rasterised(e.data), cache)
        for each in random.Random(1).sample(short, RASTERISED)
    ]


def packets(every, seed):
    """Lists of sources, with None for a blank sheet. Every third is of one folder's layouts."""
    dice = random.Random(seed)
    by_folder = {name: [each for each in every if each.folder == name] for name in FOLDERS}
    for number in range(PACKETS):
        folders = dice.choices(FOLDERS, (8, 8, 3, 0.3), k=dice.randint(2, 6))
        if number % 3 == 0:
            folders = [dice.choice(FOLDERS[:2])] * len(folders)
        drawn = [dice.choice(by_folder[name]) for name in folders if by_folder[name]]
        chosen = {each.name.removesuffix(".scan"): each for each in drawn}.values()
        blanks = dice.random() < 0.3
        yield [item for each in chosen for item in (each, *[None] * blanks)]


def joined(packet):
    """The packet's pages, and each source with its first and last page, blank sheets included."""
    pages, spans = [], []
    for each in packet:
        first = len(pages) + 1
        pages += each.pages if each else [Page(0, "")]
        spans.append((each, first, len(pages)) if each else (*spans.pop()[:2], len(pages)))
    return [replace(page, number=number) for number, page in enumerate(pages, 1)], spans


def write(packet, path):
    whole = pdfium.PdfDocument.new()
    for each in packet:
        if each:
            whole.import_pages(pdfium.PdfDocument(each.data))
        else:
            whole.new_page(595, 842)
    whole.save(path)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--cache", type=Path, required=True, help="a folder for the readings")
    parser.add_argument("--part", choices=PARTS, default=PARTS[1])
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--misses", action="store_true", help="list each false or missed cut")
    parser.add_argument("--write", type=Path, help="a folder in which to save the packets")
    options = parser.parse_args()
    options.cache.mkdir(parents=True, exist_ok=True)
    every = sources(options.corpus, options.part, options.cache)
    tally, misses = Counter(), Counter()
    for each in every:
        cuts = find_cuts(each.pages)
        tally.update({(each.folder, "alone"): 1, (each.folder, "whole"): not cuts})
        misses.update(f"alone: {each.name}, page {page}: {why}" for page, why in cuts.items())
    for number, packet in enumerate(packets(every, options.seed)):
        pages, spans = joined(packet)
        cuts = find_cuts(pages)
        for at, (each, first, last) in enumerate(spans):
            inside = [page for page in cuts if first < page <= last]
            exact = not inside and {first, last + 1} <= {1, *cuts, len(pages) + 1}
            tally.update({(each.folder, "joined"): 1, (each.folder, "exact"): exact})
            start = max(page for page in (1, *cuts) if page <= first)
            shown = shown_kind(Content(pages[start - 1 : last], {}, None), ())
            right = start == first and bool(shown) and shown.sort.known in KINDS[each.folder]
            tally[each.folder, "kind"] += right
            misses.update(f"false: {each.name}, page {n - first + 1}: {cuts[n]}" for n in inside)
            if at and first not in cuts:
                misses[f"missed: {each.name} after {spans[at - 1][0].name}"] += 1
        if options.write:
            write(packet, options.write / f"packet-{number:03}.pdf")
    print("| Documents | Cut exactly | Kind right | Left whole when alone |\n|---|---|---|---|")
    for name, own in (*((each, [each]) for each in FOLDERS), ("all", FOLDERS)):
        exact, of, kind, whole, alone = (
            sum(tally[each, what] for each in own)
            for what in ("exact", "joined", "kind", "whole", "alone")
        )
        shares = (f"{each} of {of} ({each / (of or 1):.0%})" for each in (exact, kind))
        print(f"| {name} | {' | '.join(shares)} | {whole} of {alone} |")
    for miss, times in sorted(misses.items()) if options.misses else ():
        print(times, miss)


if __name__ == "__main__":
    main()
