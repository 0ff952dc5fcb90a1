"""Things that hold until they change: tempo, metre, key and chord."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from math import inf
from typing import Generic, NamedTuple, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from melodyeditor.errors import UserError
from melodyeditor.music.notes import Floats, Ints, Span
from melodyeditor.music.tolerances import EPSILON

Value = TypeVar("Value")


@dataclass(frozen=True)
class Changes(Generic[Value]):
    """A value at every time. The first also holds before its own time."""

    times: tuple[float, ...]
    values: tuple[Value, ...]

    @classmethod
    def of(cls, opening: Value, changes: Iterable[tuple[float, Value]] = ()) -> Self:
        """`opening` from time 0, then `changes`. Of two at one time, the later given wins."""
        times: list[float] = []
        values: list[Value] = []
        for time, value in sorted({0.0: opening, **dict(changes)}.items()):
            if not values or value != values[-1]:
                times.append(time)
                values.append(value)
        return cls(tuple(times), tuple(values))

    def __iter__(self) -> Iterator[tuple[float, Value]]:
        return zip(self.times, self.values, strict=True)

    def index(self, time: float) -> int:
        return max(bisect_right(self.times, time + EPSILON) - 1, 0)

    def indices(self, times: ArrayLike) -> Ints:
        return np.maximum(np.searchsorted(self._times, np.add(times, EPSILON)) - 1, 0)

    def at(self, time: float) -> Value:
        return self.values[self.index(time)]

    def at_each(self, times: ArrayLike) -> list[Value]:
        return [self.values[index] for index in self.indices(times).tolist()]

    def during(self, span: Span) -> Iterator[tuple[Span, Value]]:
        """Each value that holds in `span`, with the part of the span that it covers."""
        first, last = self.index(span.start), self.index(span.end - 2 * EPSILON)
        edges = (span.start, *self.times[first + 1 : last + 1], span.end)
        for offset, value in enumerate(self.values[first : last + 1]):
            yield Span(edges[offset], edges[offset + 1]), value

    def overridden(self, span: Span, value: Value) -> Self:
        """The same, but with `value` throughout `span`, which may be endless."""
        outside = [change for change in self if not span.holds(change[0])]
        after = [(span.end, self.at(span.end))] if span.end < inf else []
        return self.of(self.values[0], [*outside, (max(span.start, 0.0), value), *after])

    def mapped(self, change: Callable[[Value], Value]) -> Self:
        return self.of(change(self.values[0]), ((time, change(value)) for time, value in self))

    @cached_property
    def _times(self) -> Floats:
        return np.array(self.times)


class TimeEdit(NamedTuple):
    """Whole bars put into a song at a bar line, or taken out of it."""

    at: float
    length: float  # negative to remove
    copied_from: float | None = None  # where the new bars come from, before the edit; or empty

    @property
    def removed(self) -> Span:
        return Span(self.at, self.at + max(-self.length, 0))

    @property
    def seams(self) -> tuple[float, float]:
        """Where, after the edit, stretches meet that did not before."""
        return self.at, self.at + max(self.length, 0)

    def shifts(self, time: float) -> list[float]:
        """How far what was at `time` moves, and then its copy. Empty if it is removed."""
        if self.removed.holds(time):
            return []
        shifts = [self.length if time >= self.at - EPSILON else 0.0]
        if (source := self.copied_from) is not None and Span(0, self.length).holds(time - source):
            shifts.append(self.at - source)
        return shifts

    def position(self, time: float) -> float:
        """Where `time` is afterwards. Removed time closes up."""
        return next((time + shift for shift in self.shifts(time)), self.at)


class Meter(NamedTuple):
    numerator: int = 4
    denominator: int = 4

    @staticmethod
    def parse(text: str) -> "Meter":
        match = re.fullmatch(r"([1-9]|[12]\d|3[0-2]) */ *(1|2|4|8|16)", text.strip())
        if not match:
            raise UserError(f"{text!r} is not a metre; write it like 4/4, 3/4 or 6/8")
        return Meter(int(match[1]), int(match[2]))

    @property
    def bar(self) -> float:
        """A bar's length in quarter notes."""
        return 4 * self.numerator / self.denominator

    @property
    def compound(self) -> bool:
        return self.denominator >= 8 and self.numerator % 3 == 0

    @property
    def beat(self) -> float:
        """A felt beat's length in quarter notes: a dotted quarter in 6/8."""
        return (12 if self.compound else 4) / self.denominator

    def __str__(self) -> str:
        return f"{self.numerator}/{self.denominator}"


class Tempo(Changes[float]):
    """Quarter notes a minute, and with that the clock."""

    def seconds(self, times: ArrayLike) -> Floats:
        quarters, seconds = self._knots
        return np.asarray(np.interp(np.asarray(times, float), quarters, seconds))

    def quarters(self, seconds: ArrayLike) -> Floats:
        quarters, knots = self._knots
        return np.asarray(np.interp(np.asarray(seconds, float), knots, quarters))

    @cached_property
    def _knots(self) -> tuple[Floats, Floats]:
        quarters = np.array([*self.times, self.times[-1] + 1e7])
        return quarters, np.r_[0, np.cumsum(np.diff(quarters) * 60 / np.array(self.values))]
