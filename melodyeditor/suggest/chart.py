"""A chord chart as arrays: the bar, key and chord at every step of a stretch of song."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from melodyeditor.music.grid import STEPS
from melodyeditor.music.notes import Ints
from melodyeditor.music.sheet import Sheet
from melodyeditor.music.tolerances import TOGETHER

Mask = NDArray[np.bool_]

NO_CHORD = 12  # in place of a root
CHORD_TONES = (np.arange(2**12)[:, None] >> np.arange(12) & 1).astype(bool)  # by Chart.tones


@dataclass(frozen=True, eq=False)
class Chart:
    """Every array is indexed by steps from the start of the stretch."""

    place: Ints  # steps into the bar
    bar: Ints  # its length
    beat: Ints  # the length of its felt beat
    scale: Ints  # the tonic of the major key that has the key's notes
    minor: Mask
    root: Ints
    tones: Ints  # of the chord, a bit for each pitch class

    @classmethod
    def of(cls, sheet: Sheet, steps: Ints) -> Self:
        grid, keys, chords = sheet.grid, sheet.keys, sheet.chords
        times = grid.times(steps) + TOGETHER
        in_key, in_chord = keys.indices(times), chords.indices(times)
        key_rows = [
            (key.relative_major, key.mode == "minor")
            for key in keys.values[in_key[0] : in_key[-1] + 1]
        ]
        chord_rows = [
            (chord.root, sum(1 << tone for tone in chord.tones)) if chord else (NO_CHORD, 0)
            for chord in chords.values[in_chord[0] : in_chord[-1] + 1]
        ]
        scale, minor = np.array(key_rows)[in_key - in_key[0]].T
        root, tones = np.array(chord_rows)[in_chord - in_chord[0]].T
        return cls(*grid.place(steps), scale, minor.astype(bool), root, tones)

    def __len__(self) -> int:
        return len(self.place)

    def clipped(self, steps: Ints) -> Ints:
        return np.minimum(np.maximum(steps, 0), len(self) - 1)

    @cached_property
    def tonic(self) -> Ints:
        return (self.scale + 9 * self.minor) % 12

    @cached_property
    def strength(self) -> Ints:
        """4 on a bar line, 3 at the half bar, 2 on a beat, 1 on an eighth, and 0 between."""
        on_beat = self.place % self.beat == 0
        levels = [self.place == 0, on_beat & (2 * self.place == self.bar), on_beat]
        return np.select([*levels, self.place % (STEPS // 2) == 0], [4, 3, 2, 1])

    @cached_property
    def changes(self) -> Mask:
        """Where a chord starts."""
        return np.asarray(np.diff(self.tones, prepend=0) != 0)

    @cached_property
    def until_change(self) -> Ints:
        """Steps until the next chord, or very many if there is none."""
        steps, starts = np.arange(len(self)), np.flatnonzero(self.changes)
        following = np.append(starts, 2 * len(self) + 100)[np.searchsorted(starts, steps, "right")]
        return np.asarray(following - steps)

    @cached_property
    def bar_position(self) -> Ints:
        """The metre and the place in its bar as one number, below BAR_POSITIONS."""
        lengths = np.searchsorted(_BAR_LENGTHS, self.bar).clip(max=len(_BAR_LENGTHS) - 1)
        metre = 2 * lengths + (self.beat % 9 == 0)
        return np.asarray(metre * _BAR_LENGTHS[-1] + self.place % _BAR_LENGTHS[-1])


_BAR_LENGTHS = np.array([24, 36, 48, 72])
BAR_POSITIONS = 2 * len(_BAR_LENGTHS) * int(_BAR_LENGTHS[-1])
