"""The CPU time of reading scanned A4 pages, and the words read right, beside peers.

    python benchmarks/scans.py CORPUS [--before SOURCEMARK]

CORPUS holds invoices/ and contracts/, whose first pages are scanned at 200 dpi, a little askew.
SOURCEMARK is the command of a release that reads with Tesseract. Exits 1 if a target is missed.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import pypdfium2
from PIL import Image

SHARE_OF_TESSERACT = 0.5
PAGES = {"invoices": 7, "contracts": 1}
OURS, BEFORE = "Sourcemark", "The release with Tesseract"
RAPIDOCR = """
import json, sys
from PIL import Image, ImageSequence
from rapidocr import RapidOCR
engine = RapidOCR(params={"EngineConfig.onnxruntime.intra_op_num_threads": 1})
pages = (page.convert("RGB") for page in ImageSequence.Iterator(Image.open(sys.argv[1])))
print(json.dumps({"pages": [{"text": " ".join(engine(page).txts)} for page in pages]}))
"""


def scanned(corpus):
    """Each page as a picture, with the words that were typed on it."""
    for folder, count in PAGES.items():
        files = sorted((corpus / folder).glob("*.pdf"))
        for file in files[:: -(len(files) // count)][:count]:
            page = pypdfium2.PdfDocument(file)[0]
            picture = page.render(scale=200 / 72, grayscale=True).to_pil()
            askew = picture.rotate(0.6, Image.Resampling.BICUBIC, fillcolor=255)
            yield askew, Counter(page.get_textpage().get_text_range().split())


def measure(command, typed):
    """CPU seconds a page, start-up and child processes included, and the share of words right."""
    before = sum(os.times()[2:4])
    output = subprocess.check_output(command, env=os.environ | {"ORT_DISABLE_TELEMETRY": "1"})
    seconds = sum(os.times()[2:4]) - before
    read = [Counter(page["text"].split()) for page in json.loads(output)["pages"]]
    right = sum((ours & theirs).total() for ours, theirs in zip(read, typed, strict=True))
    return seconds / len(typed), right / sum(words.total() for words in typed)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--before", metavar="SOURCEMARK")
    options = parser.parse_args()
    pictures, typed = zip(*scanned(options.corpus), strict=True)
    commands = {
        OURS: [Path(sys.executable).with_name("sourcemark"), "read", "--json"],
        "RapidOCR, as it comes": [sys.executable, "-c", RAPIDOCR],
    } | ({BEFORE: [options.before, "read", "--json"]} if options.before else {})
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "scans.tiff")
        pictures[0].save(file, save_all=True, append_images=pictures[1:], compression="jpeg")
        results = {name: measure([*command, file], typed) for name, command in commands.items()}
    ours = results[OURS][0]
    print("| Reader | CPU seconds a page | Sourcemark's share | Words right |\n|---|---|---|---|")
    for name, (seconds, right) in results.items():
        print(f"| {name} | {seconds:.2f} | {ours / seconds:.2f} | {right:.1%} |")
    return BEFORE in results and ours > SHARE_OF_TESSERACT * results[BEFORE][0]


if __name__ == "__main__":
    sys.exit(main())
