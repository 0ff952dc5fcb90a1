"""Notes and spans. Every time is in quarter notes from the start of the file, as played."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from itertools import chain, repeat
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from melodyeditor.music.tolerances import EPSILON

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Item = TypeVar("Item", bound=Hashable)

PITCH_NAMES = ("C", "C#", "D", "D#", "E", "F", "F#", "G", "G#", "A", "A#", "B")


class Note(NamedTuple):
    onset: float
    duration: float
    pitch: int
    velocity: int = 80

    @property
    def end(self) -> float:
        return self.onset + self.duration


Notes = tuple[Note, ...]  # always sorted


class Span(NamedTuple):
    start: float
    end: float

    @property
    def length(self) -> float:
        return self.end - self.start

    def holds(self, time: float) -> bool:
        return self.start - EPSILON <= time < self.end - EPSILON

    def contains(self, other: "Span") -> bool:
        return self.start - EPSILON <= other.start and other.end <= self.end + EPSILON

    def overlaps(self, other: "Span") -> bool:
        return self.start < other.end - EPSILON and other.start < self.end - EPSILON


def index_at(notes: Sequence[Note], time: float) -> int:
    """The index of the first note that starts at `time` or later."""
    return bisect_left(notes, (time - EPSILON,))


def nearest(notes: Sequence[Note], time: float) -> Note:
    """The note that starts closest to `time`."""
    after = index_at(notes, time)
    return min(notes[max(after - 1, 0) : after + 1], key=lambda note: abs(note.onset - time))


def has(notes: Notes, note: Note) -> bool:
    index = bisect_left(notes, note)
    return index < len(notes) and notes[index] == note


def within(notes: Notes, span: Span) -> Notes:
    """The notes that start in `span`."""
    return notes[index_at(notes, span.start) : index_at(notes, span.end)]


def extent(notes: Sequence[Note]) -> Span:
    """From the first onset to the last release."""
    return Span(notes[0].onset, max(note.end for note in notes))


def moved(notes: Iterable[Note], time: float = 0.0, semitones: int = 0) -> Notes:
    return as_notes([(onset + time, length, p + semitones, v) for onset, length, p, v in notes])


def as_notes(rows: Iterable[tuple[float, float, int, int]]) -> Notes:
    """Twice as quick as calling `Note` for each."""
    return tuple(map(tuple.__new__, repeat(Note), rows))


def without(items: Iterable[Item], removed: Iterable[Item]) -> tuple[Item, ...]:
    """`items` in order, less one occurrence of each of `removed`."""
    owed = Counter(removed)
    if not owed:
        return tuple(items)
    kept = []
    for item in items:
        if owed.get(item):
            owed[item] -= 1
        else:
            kept.append(item)
    return tuple(kept)


def exchanged(notes: Notes, removed: Sequence[Note], added: Sequence[Note]) -> Notes:
    """`notes` with `added` in place of `removed`, looking only at the stretch that changes."""
    onsets = [note.onset for note in chain(removed, added)]
    if not onsets:
        return notes
    first, last = index_at(notes, min(onsets)), index_at(notes, max(onsets) + 2 * EPSILON)
    return (*notes[:first], *sorted([*without(notes[first:last], removed), *added]), *notes[last:])


def table(notes: Sequence[Note]) -> Floats:
    """One row a note: onset, duration, pitch, velocity."""
    return np.fromiter(chain.from_iterable(notes), np.float64, 4 * len(notes)).reshape(-1, 4)


def span_table(spans: Sequence[Span]) -> Floats:
    """One row a span: start, end."""
    return np.fromiter(chain.from_iterable(spans), np.float64, 2 * len(spans)).reshape(-1, 2)


def median(values: ArrayLike) -> float:
    """np.median would import numpy.ma, which takes longer than opening a song."""
    ordered = np.sort(np.asarray(values, float)).tolist() or [np.nan]
    return float(ordered[(len(ordered) - 1) // 2] + ordered[len(ordered) // 2]) / 2


def pitch_name(pitch: int) -> str:
    """Scientific pitch notation: 60 is C4."""
    return f"{PITCH_NAMES[pitch % 12]}{pitch // 12 - 1}"
