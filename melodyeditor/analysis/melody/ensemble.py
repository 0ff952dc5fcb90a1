"""How each performer plays with the others: who lies above, doubles, harmonises or echoes whom."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from melodyeditor.analysis.melody.performers import Performer
from melodyeditor.music.notes import Floats, Ints

_NOTICED = 6  # sixteenths for which a held note draws the ear
_DELAYS = np.array([0, 1, 2, 3, 4])  # sixteenths by which an echo may follow
_LOUDER = 0.02  # in the log of the loudness; less is a tie
# Shares of a performer's notes that another plays too.
_DOUBLED, _PARALLEL, _CONTAINED, _ECHOED = 0.7, 0.75, 0.85, 0.4

Pitches = NDArray[np.int8]  # by performer and sixteenth; 0 for none


def ensemble_features(performers: Sequence[Performer], loudness: Floats) -> Floats:
    """A row for each performer."""
    struck, heard, columns = _piano_roll(performers)
    counts = np.maximum(np.count_nonzero(struck, axis=1), 1)
    pairs, standing = np.zeros((4, len(performers), len(performers))), []
    for row, count in enumerate(counts.tolist()):
        at = np.flatnonzero(struck[row])
        times, own = columns.times[at], struck[row, at]
        delayed = struck[:, columns.at(times - _DELAYS[:, None])]
        others, same = delayed[:, 0], (delayed == own).sum(axis=2)
        together = others > 0
        pairs[:, row] = (
            together.sum(axis=1),
            (together & ((others - own) % 12 == 0)).sum(axis=1),
            (np.sign(others - own) * together).sum(axis=1),
            same.max(axis=1) - same[:, 0],
        )
        sounding = heard[:, at]
        together[row] = sounding[row] = 0
        above = (sounding > own).sum(axis=0)
        standing.append([
            np.count_nonzero(above == 0) / count,
            above.sum() / count / len(performers),
            np.count_nonzero(~((sounding > 0) & (sounding < own)).any(axis=0)) / count,
            np.count_nonzero(~together.any(axis=0)) / count,
            np.count_nonzero(struck[row, columns.at(times - 16)]) / count,  # a bar's rhythm again
            np.count_nonzero(struck[row, columns.at(times - 32)] == own) / count,
        ])  # fmt: skip
    pairs *= (1 - np.eye(len(performers))) / counts[:, None]
    is_line = np.array([each.is_line for each in performers])
    return np.column_stack([standing, *_partners(pairs, counts, loudness, is_line)])


class _Columns:
    """The sixteenths on which anyone plays, and a last, empty column for all the others."""

    def __init__(self, starts: Ints) -> None:
        self.times = np.flatnonzero(np.bincount(starts))
        self._places = np.full(self.times[-1] + 2, -1)
        self._places[self.times] = np.arange(len(self.times))

    def at(self, times: Ints) -> Ints:
        return self._places[np.maximum(times, -1)]


def _piano_roll(performers: Sequence[Performer]) -> tuple[Pitches, Pitches, _Columns]:
    """The top note that each strikes on each sixteenth, and the one that is heard there."""
    starts = [np.rint(4 * each.attacks.onsets).astype(np.int64) for each in performers]
    columns = _Columns(np.concatenate(starts))
    struck, heard = np.zeros((2, len(performers), len(columns.times) + 1), np.int8)
    for row, (each, own) in enumerate(zip(performers, starts, strict=True)):
        _, lengths, tops, _ = each.attacks
        struck[row, columns.at(own)] = tops
        last = own.searchsorted(columns.times, "right") - 1
        stops = own + np.minimum(4 * lengths, _NOTICED)
        heard[row, :-1] = tops[last] * ((last >= 0) & (columns.times <= stops[last]))
    return struck, heard, columns


def _partners(
    pairs: Floats, counts: Ints, loudness: Floats, is_line: NDArray[np.bool_]
) -> list[ArrayLike]:
    """Of parts that move together, the tune is likelier the first, the louder and the fuller.

    `pairs` has the shares of each row's notes that each column strikes with it, doubles in any
    octave, lies above less below, and has played just before.
    """
    together, doubled, height, echoed = pairs
    rows = np.arange(len(counts))
    twins = (doubled > _DOUBLED) & (doubled.T > _DOUBLED)
    harmonies = (together > _PARALLEL) & (together.T > 0.4) & (doubled < 0.6) & is_line
    leads = rows < rows[:, None], loudness > loudness[:, None] + _LOUDER, height > together / 2
    contains = (together > _CONTAINED) & (together.T > 0.2) & (counts > 1.15 * counts[:, None])
    parallel = 2 * together * counts[:, None] / (counts + counts[:, None])
    double, partner, doubling = doubled.argmax(axis=1), parallel.argmax(axis=1), doubled.max(axis=1)
    return [
        *((kind & lead).any(axis=1) for kind in (twins, harmonies) for lead in (True, *leads)),
        *(contains.any(axis=axis) for axis in (0, 1)),
        *((echoed > _ECHOED).any(axis=axis) for axis in (0, 1)),
        together.max(axis=1),
        doubling,
        doubled.max(axis=0),
        doubling * np.sign(double - rows),
        doubling * np.tanh(2 * np.log(counts[double] / counts)),
        parallel[rows, partner] ** 2 * height[rows, partner],
        (loudness > loudness[:, None]).mean(axis=1),
    ]
