"""A run's progress on standard error: bars on a terminal, and a line now and then in a log."""

import time
from typing import Self

from rich.progress import BarColumn, MofNCompleteColumn, Progress, TaskID, TimeElapsedColumn

from sourcemark.cli.render.terminal import console
from sourcemark.exports.escape import plain
from sourcemark.pipeline.context import Observer

_STAGES = {
    "learn": "Learning fields",
    "read": "Reading files",
    "extract": "Extracting",
    "investigate": "Round",
}
_SECONDS_BETWEEN_LINES = 30


class TerminalObserver(Observer):
    def __init__(self) -> None:
        self._console = console(stderr=True)
        columns = (BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
        self._bars = Progress(
            "{task.description}",
            *columns,
            console=self._console,
            transient=True,
            redirect_stdout=False,
            disable=not self._console.is_terminal,
        )
        self._tasks: dict[str, TaskID] = {}
        self._last_line = time.monotonic()

    def __enter__(self) -> Self:
        self._bars.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._console.is_terminal:
            self._bars.stop()

    def progress(self, stage: str, done: int, total: int) -> None:
        title = _STAGES.get(stage, stage.capitalize())
        if self._console.is_terminal:
            if stage not in self._tasks:
                self._tasks[stage] = self._bars.add_task(title)
            self._bars.update(self._tasks[stage], completed=done, total=total)
        elif done == total or time.monotonic() - self._last_line > _SECONDS_BETWEEN_LINES:
            self._last_line = time.monotonic()
            self._console.print(f"{title}: {done:,} of {total:,}")

    def note(self, message: str) -> None:
        self._console.print(f"Waiting: {plain(message)}", style="dim", soft_wrap=True)

    def warn(self, message: str) -> None:
        self._console.print(f"Warning: {plain(message)}", style="yellow", soft_wrap=True)
