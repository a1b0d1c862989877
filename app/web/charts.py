"""The geometry of the charts. Templates draw it as SVG, since the policy allows no inline style."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

_RIGHT, _TOP, _BOTTOM = 12, 10, 22
_WIDEST_BAR = 34
_LABEL_WIDTH = 70


class Bar(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    series: int
    place: int


def compact(number: float) -> str:
    for size, letter in ((1e6, "M"), (1e3, "k")):
        if number >= size:
            return f"{number / size:g}{letter}"
    return f"{number:g}"


@dataclass(frozen=True)
class Chart:
    """A place along the bottom for each label, and a scale from zero to at least `peak`."""

    labels: Sequence[str]
    peak: float
    width: int = 1000
    height: int = 260
    spell: Callable[[float], str] = compact
    left: int = 52

    @property
    def right(self) -> int:
        return self.width - _RIGHT

    @property
    def slot(self) -> float:
        return (self.right - self.left) / max(len(self.labels), 1)

    @property
    def _step(self) -> float:
        rough = (self.peak or 1) / 4
        power = 10.0 ** math.floor(math.log10(rough))
        return next(each * power for each in (1, 2, 2.5, 5, 10) if each * power >= rough)

    @property
    def _steps(self) -> int:
        return math.ceil(round((self.peak or 1) / self._step, 9))

    def x(self, place: float) -> float:
        return round(self.left + (place + 0.5) * self.slot, 1)

    def y(self, value: float) -> float:
        share = value / (self._step * self._steps)
        return round(_TOP + (self.height - _TOP - _BOTTOM) * (1 - share), 1)

    def grid(self) -> list[tuple[float, str]]:
        levels = (each * self._step for each in range(self._steps + 1))
        return [(self.y(level), self.spell(level)) for level in levels]

    def ticks(self) -> list[tuple[float, str]]:
        every = math.ceil(_LABEL_WIDTH / self.slot)
        return [(self.x(place), self.labels[place]) for place in range(0, len(self.labels), every)]

    def bars(self, stacks: Sequence[Sequence[float]]) -> Iterator[Bar]:
        width = round(min(self.slot * 0.78, _WIDEST_BAR), 1)
        for place, stack in enumerate(stacks):
            below = 0.0
            for series, value in enumerate(stack):
                top, x = self.y(below + value), round(self.x(place) - width / 2, 1)
                if value > 0:
                    yield Bar(x, top, width, round(self.y(below) - top, 1), series, place)
                below += value

    def line(self, values: Sequence[float]) -> str:
        return " ".join(f"{self.x(place)},{self.y(value)}" for place, value in enumerate(values))
