"""Time the normaliser beside dateparser, dateutil, price-parser and pint, in one run.

Run `python benchmarks/normalize_speed.py [SHARED]`, where SHARED holds cases/values and
corpus/contracts. Times are CPU time, the best of three warm rounds. Exits 1 if a target is missed.
"""

import subprocess
import sys
import time
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import night_files
from dateparser.search import search_dates
from normalize_accuracy import CASES, READERS, cases_of

from sourcemark.normalize import find_mentions

TARGETS = {"dateparser": 10, "search_dates": 20, "price-parser": 1 / 3}
CONTRACT_CHARACTERS = 6000  # of each contract, as search_dates would take minutes over the whole
START_UP = """
import time
started = time.process_time()
from sourcemark.normalize import find_mentions
find_mentions("The invoice of 12 March 2026 is for $5,000 and 12 kg")
print(time.process_time() - started)
"""


def seconds_each(read: Callable[[Any], object], inputs: Sequence[Any], rounds: int = 3) -> float:
    times = []
    for _ in range(rounds + 1):
        started = time.process_time()
        for given in inputs:
            with suppress(Exception):  # a refusal takes time too
                read(given)
        times.append(time.process_time() - started)
    return min(times) / len(inputs)


def compare(job: str, ours: float, peer: str, theirs: float) -> bool:
    print(
        f"| {job} | {ours * 1e6:,.0f} µs | {peer} | {theirs * 1e6:,.0f} µs | {theirs / ours:.2f} |"
    )
    return theirs / ours >= TARGETS.get(peer, 0)


def main() -> int:
    shared = Path(sys.argv[1]) if sys.argv[1:] else CASES.parents[1]
    warnings.simplefilter("ignore")
    print("| Job | Sourcemark | Peer | Its time | Ratio |\n" + "|---" * 5 + "|")
    met = []
    for kind, readers in READERS.items():
        cases = [c for c in cases_of(shared / "cases" / "values", kind) if c["mode"] == "parse"]
        times = {name: seconds_each(reader, cases) for name, reader in readers.items()}
        ours = times.pop("sourcemark")
        met += [compare(f"parse_{kind}", ours, *peer) for peer in times.items()]

    files = sorted((shared / "corpus" / "contracts").glob("*.txt"))
    texts = [file.read_text(encoding="utf-8")[:CONTRACT_CHARACTERS] for file in files]
    theirs = seconds_each(lambda text: search_dates(text, languages=["en"]), texts, rounds=1)
    ours = seconds_each(find_mentions, texts)
    met.append(compare("find_mentions, 6 kB of a contract", ours, "search_dates", theirs))

    with TemporaryDirectory() as folder:
        night_files.write(Path(folder), 100)
        statements = [file.read_text() for file in Path(folder).glob("inbox/*/*.txt")]
    print(f"\nA 6 kB statement: {seconds_each(find_mentions, statements) * 1e3:.2f} ms")
    started = subprocess.check_output([sys.executable, "-c", START_UP], text=True)
    print(f"Import and first call: {float(started):.2f} s")
    for unit in ("1,2.3-4/5 ", "1 "):
        tenth, whole = (
            seconds_each(find_mentions, [unit * (size // len(unit))], rounds=0)
            for size in (10**5, 10**6)
        )
        print(f"A megabyte of {unit!r}: {whole:.1f} s, {whole / tenth:.1f} times a tenth of it")
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
