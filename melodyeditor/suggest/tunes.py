"""Tunes as arrays of steps and pitches, one at a time or in padded batches."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from melodyeditor.music.grid import Grid
from melodyeditor.music.notes import Ints, Note
from melodyeditor.suggest.chart import Mask

FREE = -1  # in place of a pitch that is not given


class Tune(NamedTuple):
    steps: Ints
    pitches: Ints

    @staticmethod
    def of(grid: Grid, notes: Sequence[Note]) -> "Tune":
        """Every note on a step of its own, grace notes too."""
        order = np.arange(len(notes))
        steps = np.maximum.accumulate(grid.steps([note.onset for note in notes]) - order) + order
        return Tune(steps, np.array([note.pitch for note in notes], np.int64))

    @property
    def size(self) -> int:
        return len(self.steps)

    def part(self, notes: slice | Mask) -> "Tune":
        return Tune(self.steps[notes], self.pitches[notes])

    def by_step(self, length: int) -> Ints:
        """The pitch that starts on each step, or FREE."""
        pitches = np.full(length, FREE)
        pitches[self.steps] = self.pitches
        return pitches

    def sounding(self, steps: Ints) -> Ints:
        """The pitch last struck at each of `steps`, or the first one."""
        return self.pitches[np.searchsorted(self.steps[1:], steps, "right")]


def joined(*tunes: Tune) -> Tune:
    return Tune(*map(np.concatenate, zip(*tunes, strict=True)))


class Tunes(NamedTuple):
    """A row for each tune, padded with its last note."""

    steps: Ints
    pitches: Ints
    sizes: Ints

    @staticmethod
    def of(tunes: Sequence[Tune]) -> "Tunes":
        sizes = np.array([tune.size for tune in tunes])
        notes = np.minimum(np.arange(sizes.max()), sizes[:, None] - 1)
        notes += (np.cumsum(sizes) - sizes)[:, None]
        steps, pitches = joined(*tunes)
        return Tunes(steps[notes], pitches[notes], sizes)

    @property
    def real(self) -> Mask:
        return np.arange(self.steps.shape[1]) < self.sizes[:, None]

    def tune(self, row: int) -> Tune:
        return Tune(self.steps[row, : self.sizes[row]], self.pitches[row, : self.sizes[row]])

    def take(self, rows: Ints | Mask) -> "Tunes":
        return Tunes(self.steps[rows], self.pitches[rows], self.sizes[rows])

    def trimmed(self) -> "Tunes":
        """Padded no further than the longest needs."""
        width = self.sizes.max()
        return Tunes(self.steps[:, :width], self.pitches[:, :width], self.sizes)

    def shared_with(self, pitch_by_step: Ints) -> Ints:
        """How many notes of each tune another tune has too."""
        return np.asarray(((pitch_by_step[self.steps] == self.pitches) & self.real).sum(axis=1))
