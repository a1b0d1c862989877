"""The other formats at a usual size and at ten times that, for `reading.py --formats`.

Each file holds the same ledger rows, and is timed beside those rows as CSV. LibreOffice writes
the DOC and PPT files, and 7-Zip the 7z; a format is passed over if its program is missing.
"""

import binascii
import bz2
import gzip
import io
import lzma
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from PIL import Image, ImageDraw
from reading_large import HEADER, ledger

from sourcemark.ingest.read import read_bytes

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support import standards, wrappers

XML_TIMES_CSV = 3
# Ten times the rows may cost this many times as much.
MOST_GROWTH = 15


def as_csv(rows):
    return "\n".join(map(",".join, [HEADER, *rows])).encode()


def as_xml(rows):
    record = "".join(f"\n  <{name}>{{}}</{name}>" for name in HEADER)
    records = "".join(f"\n<Row>{record.format(*row)}\n</Row>" for row in rows)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n<Ledger>{records}</Ledger>'.encode()


def as_pptx(rows):
    return wrappers.pptx([wrappers.slide_table(rows[n : n + 10]) for n in range(0, len(rows), 10)])


def as_html(rows):
    return "<table>" + "".join("<tr><td>" + "<td>".join(row) for row in rows) + "</table>"


def as_flat_slides(rows):
    kinds = {"o": "office", "d": "drawing", "t": "text"}
    names = (f'xmlns:{k}="urn:oasis:names:tc:opendocument:xmlns:{v}:1.0"' for k, v in kinds.items())
    slide = "<d:page><d:frame><d:text-box>{}</d:text-box></d:frame></d:page>"
    lines = [f"<t:p>{' '.join(row)}</t:p>" for row in rows]
    slides = "".join(slide.format("".join(lines[n : n + 10])) for n in range(0, len(rows), 10))
    return (
        f'<?xml version="1.0"?><office:document {" ".join(names).replace(":o=", ":office=")} '
        'office:mimetype="application/vnd.oasis.opendocument.presentation"><office:body>'
        f"<office:presentation>{slides}</office:presentation></office:body></office:document>"
    )


def as_uuencoded(rows):
    data = as_csv(rows)
    lines = b"".join(binascii.b2a_uu(data[at : at + 45]) for at in range(0, len(data), 45))
    return b"From: a@example.com\nMIME-Version: 1.0\n\nbegin 644 a.csv\n" + lines + b"`\nend\n"


def as_avif(rows):
    picture, saved = Image.new("L", (1400, 40 * len(rows) + 80), "white"), io.BytesIO()
    ImageDraw.Draw(picture).text(
        (40, 40), "\n".join(map("  ".join, rows)), font_size=26, spacing=14
    )
    picture.save(saved, "AVIF", speed=10)
    return saved.getvalue()


def by_program(command, name, content, suffix):
    if not shutil.which(command.split()[0]):
        return None
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, name).write_text(content)
        subprocess.run([*command.split(), name], cwd=folder, check=True, capture_output=True)
        return Path(folder, name).with_suffix(suffix).read_bytes()


SAVE_AS = "soffice --headless --convert-to"
# Each format's usual number of rows, and what writes it.
FORMATS = {
    "xml": (2000, as_xml),
    "xlsb": (2000, wrappers.xlsb),
    "doc": (
        100,
        lambda rows: by_program(f"{SAVE_AS} doc --writer", "a.html", as_html(rows), ".doc"),
    ),
    "ppt": (100, lambda rows: by_program(f"{SAVE_AS} ppt", "a.fodp", as_flat_slides(rows), ".ppt")),
    "pptx": (100, as_pptx),
    "tar": (2000, lambda rows: wrappers.tarred({"a.csv": as_csv(rows)})),
    "gz": (2000, lambda rows: gzip.compress(as_csv(rows))),
    "bz2": (2000, lambda rows: bz2.compress(as_csv(rows))),
    "xz": (2000, lambda rows: lzma.compress(as_csv(rows), preset=1)),
    "7z": (2000, lambda rows: by_program("7z a a.7z", "a.csv", as_csv(rows).decode(), ".7z")),
    "p7m": (2000, lambda rows: wrappers.signed(as_csv(rows))),
    "tnef": (2000, lambda rows: wrappers.winmail({"a.csv": as_csv(rows)})),
    "uuencoded": (2000, as_uuencoded),
    "avif": (4, as_avif),
    # These hold as many items or entries, though not the same words.
    "ubl": (20, lambda rows: standards.ubl(lines=len(rows)).encode()),
    "cii": (20, lambda rows: standards.cii(lines=len(rows)).encode()),
    "fatturapa": (20, lambda rows: standards.fattura(lines=len(rows)).encode()),
    "mt940": (300, lambda rows: standards.mt940(len(rows) // 3).encode()),
    "camt": (300, lambda rows: standards.camt(len(rows) // 3).encode()),
    "ofx": (300, lambda rows: standards.ofx(len(rows) // 3).encode()),
}


def seconds(files, rounds):
    """The best CPU time of each file. They take turns, so that all meet the same load."""
    times = {name: [] for name in files}
    for _ in range(rounds):
        for name, data in files.items():
            started = time.process_time()
            document = read_bytes(data, name)
            times[name].append(time.process_time() - started)
            if document.error or any(each.document.error for each in document.attachments):
                sys.exit(f"{name} was not read: {document.error}")
    return map(min, times.values())


def in_proportion(kinds=FORMATS):
    met = True
    print("format       rows  CPU ms  times CSV")
    for kind in kinds:
        usual, write = FORMATS[kind]
        taken = []
        for count in (usual, 10 * usual):
            rows = [["" if cell is None else str(cell) for cell in row] for row in ledger(count)]
            if data := write(rows):
                rounds = {"xml": 9, "avif": 2}.get(kind, 3)
                own, csv = seconds({f"a.{kind}": data, "a.csv": as_csv(rows)}, rounds)
                print(f"{kind:9} {count:7,} {1000 * own:7.1f} {own / csv:10.1f}")
                taken.append(own)
                met &= kind != "xml" or own <= XML_TIMES_CSV * csv
        met &= not taken or taken[1] <= MOST_GROWTH * taken[0]
    return met
