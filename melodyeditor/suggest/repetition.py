"""How finished tunes repeat the bars around them, and their own."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from melodyeditor.music.harmony.scales import degrees_of
from melodyeditor.music.notes import Floats, Ints
from melodyeditor.suggest.chart import Mask
from melodyeditor.suggest.context import Context
from melodyeditor.suggest.tunes import FREE, Tunes, joined

BARS_BACK = np.array([1, 2, 4, 8, -1, -2, -4])[:, None, None]
FIGURE = 3  # notes; bars with fewer are alike by chance


@dataclass(frozen=True, eq=False)
class Repetition:
    """Sets each note beside its model: what is sung whole bars earlier, or later once the span has
    ended. Arrays are by BARS_BACK, tune and note."""

    context: Context
    tunes: Tunes

    @cached_property
    def in_song(self) -> Mask:
        """The model lies outside the span."""
        return (self._steps < self.context.start) | (self._steps >= self.context.end)

    @cached_property
    def struck(self) -> Mask:
        """A note starts there."""
        is_model = (BARS_BACK > 0) | self.in_song
        return np.asarray((self._pitches != FREE) & is_model & self.tunes.real)

    @cached_property
    def literal(self) -> Mask:
        return np.asarray(self.struck & (self._pitches == self.tunes.pitches))

    @cached_property
    def parallel(self) -> Mask:
        """The note is reached by the same steps of the scale as its model."""
        scale = self.context.chart.scale[self.tunes.steps]
        apart = degrees_of(self.tunes.pitches - scale) - degrees_of(self._pitches - scale)
        return self._paired(np.diff(apart) == 0)

    @cached_property
    def same_direction(self) -> Mask:
        return self._paired(np.sign(np.diff(self.tunes.pitches)) == np.sign(np.diff(self._pitches)))

    @cached_property
    def same_chord(self) -> Mask:
        tones = self.context.chart.tones
        return np.asarray(tones[self._steps] == tones[self.tunes.steps])

    @cached_property
    def bar_sizes(self) -> Ints:
        """The number of notes in each note's bar, by tune and note alone."""
        first, end = self._bars
        return end - first

    @cached_property
    def rhythm(self) -> Floats:
        """The share of their onsets that each note's bar and its model have in common."""
        edges = self.context.chart.clipped(self._edges[:, None] - self.context.bar * BARS_BACK - 1)
        first, end = np.cumsum(self._song != FREE, axis=1, dtype=np.int16)[self._rows, edges]
        return np.asarray(2 * self.in_bar(self.struck) / (self.bar_sizes + end - first))

    def in_bar(self, marks: Mask) -> Ints:
        """How many notes of each note's bar are marked."""
        totals = np.zeros((*marks.shape[:2], marks.shape[2] + 1), np.int16)
        np.cumsum(marks, axis=2, out=totals[..., 1:])
        first, end = self._bars
        return np.asarray(totals[:, self._rows, end] - totals[:, self._rows, first])

    def throughout_bar(self, moves: Mask) -> Mask:
        """Whether the bar is a figure in its model's rhythm, and all moves within it are marked."""
        within = np.arange(moves.shape[2]) > self._bars[0]
        is_whole = self.in_bar(moves & within) == self.bar_sizes - 1
        return np.asarray(is_whole & (self.rhythm == 1) & (self.bar_sizes >= FIGURE))

    def _paired(self, moves: Mask) -> Mask:
        """Marks the note that each move reaches, if the model has both of its notes."""
        marks = np.zeros_like(self.struck)
        marks[..., 1:] = moves & self.struck[..., 1:] & self.struck[..., :-1]
        return marks

    @cached_property
    def _rows(self) -> Ints:
        return np.arange(len(self.tunes.sizes))[:, None]

    @cached_property
    def _song(self) -> NDArray[np.int8]:
        """By tune and step: the pitch that starts there with the tune in place."""
        context = self.context
        around = joined(context.before, context.after).by_step(len(context.chart))
        song = np.tile(around.astype(np.int8), (len(self._rows), 1))
        song[self._rows, self.tunes.steps] = self.tunes.pitches
        return song

    @cached_property
    def _steps(self) -> Ints:
        return self.context.chart.clipped(self.tunes.steps - self.context.bar * BARS_BACK)

    @cached_property
    def _pitches(self) -> Ints:
        return self._song[self._rows, self._steps].astype(np.int64)

    @cached_property
    def _edges(self) -> Ints:
        """Where each note's bar starts and ends, as far as it lies in the span."""
        context, steps = self.context, self.tunes.steps
        first = steps - context.chart.place[steps]
        return np.stack([first, first + context.chart.bar[steps]]).clip(context.start, context.end)

    @cached_property
    def _bars(self) -> tuple[Ints, Ints]:
        """The same in notes of the tune."""
        notes, lines = np.arange(self.tunes.steps.shape[1]), self._edges[0]
        first = np.maximum.accumulate(notes * (np.diff(lines, prepend=0) != 0), axis=1)
        bars = first + len(notes) * self._rows
        return first, first + np.bincount(bars[self.tunes.real])[bars]
