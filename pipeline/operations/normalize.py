"""Writing every date, amount and quantity in some files, with no spec and nothing stored."""

from collections.abc import Iterator, Sequence
from typing import Any

from sourcemark.domain.errors import ConfigError
from sourcemark.domain.urls import public
from sourcemark.exports.destination import name_of
from sourcemark.exports.findings.files import check_file, write_file
from sourcemark.exports.findings.sheets import of_mentions
from sourcemark.ingest.sources.discover import discover
from sourcemark.pipeline.context import Observer, usable_cores
from sourcemark.pipeline.operations.read import read_files
from sourcemark.pipeline.options import absolute, resolve
from sourcemark.pipeline.settings import load_settings, workspace_folder


def normalize(
    paths: Sequence[str], out: str, *, workspace: str | None, observer: Observer, **given: object
) -> dict[str, Any]:
    """Write every mention in the files. Gives the `normalize` command's JSON."""
    folder, roots, destination = workspace_folder(workspace), absolute(paths), check_file(out)
    options = resolve(load_settings(folder), roots, engine="rules", **given)
    sources = discover(
        roots,
        locale=options.locale,
        case_pattern=options.case_pattern,
        leave_out={*absolute(folder), name_of(destination)},
        warn=observer.warn,
    )
    if not sources:
        raise ConfigError(f"there are no files in {', '.join(options.paths)}")
    done: dict[str, Any] = {"out": public(out), "files": len(sources), "mentions": 0, "missing": []}

    def within(path: str, case: str, seen: dict[str, Any]) -> Iterator[dict[str, Any]]:
        if seen["error"] or seen["partial"]:
            done["missing"].append({"source": path, "reason": "; ".join(seen["warnings"])})
        done["mentions"] += len(seen["mentions"])
        yield from ({"document": path, "case": case} | each for each in seen["mentions"])
        for inner in seen["attachments"]:
            yield from within(f"{path}/{inner['metadata']['name']}", case, inner)

    def mentions() -> Iterator[dict[str, Any]]:
        every = read_files(sources, workers=options.workers or usable_cores())
        for number, (source, seen) in enumerate(every, 1):
            yield from within(source.path, source.case, seen)
            observer.progress("read", number, len(sources))

    write_file(of_mentions(mentions()), destination)
    return done
