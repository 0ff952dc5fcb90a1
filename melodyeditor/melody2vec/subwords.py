"""Note n-grams, through which any phrase gets a vector.

Each note ends one n-gram at each level: its pitch class, its pitch, the note (pitch and length
class), the note with the one before, and with the two before. An n-gram's key is a bit field, and
a coarser one is the same key under a mask. The table holds each n-gram's vector already summed
with its coarser ones, and with those of its contours, so a note costs one row: that of the finest
n-gram known.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from melodyeditor.melody2vec.words import LONGEST, Word, playable, unpack
from melodyeditor.music.harmony.scales import degrees_of
from melodyeditor.music.notes import Ints

Vectors = NDArray[np.float32]

MASKS = (0xF00_000_000, 0xFF0_000_000, 0xFFF_000_000, 0xFFF_FFF_000, 0xFFF_FFF_FFF)
_BEFORE_THE_START = 1
_OCTAVE = 7  # steps of the scale; a wider interval counts as this one
_WHITENING = 0.75  # at 1, too little is left of what a phrase's company has taught
# Last note, sixteenth, eighth, dotted eighth, quarter, dotted quarter, longer. Triplets go with
# their nearest, as the corpora confuse them.
_LENGTH_CLASSES = np.digitize(np.arange(LONGEST + 1), [1, 5, 8, 11, 15, 21]) + 1
_PITCH_CODES = (np.arange(128) % 12 + 1) << 8 | (np.arange(128) // 12 + 1) << 4


def finest_ngrams(pitches: Ints, gaps: Ints, starts: Ints) -> Ints:
    """The key for each note of phrases laid end to end. A phrase's last gap is ignored."""
    gaps = np.clip(gaps, 1, LONGEST)
    gaps[starts - 1] = 0
    notes = _PITCH_CODES[playable(pitches)] | _LENGTH_CLASSES[gaps]
    previous = np.roll(notes, 1)
    previous[starts] = _BEFORE_THE_START
    earlier = np.roll(previous, 1)
    earlier[starts] = 0
    return np.asarray(notes << 24 | previous << 12 | earlier)


def contours(ngrams: Ints) -> Ints:
    """For each of `ngrams`, four keys that it keeps at any height, or -1 where it is too short:
    its last move, by direction and by steps of the scale, and then its last two moves."""
    notes = ngrams >> np.array([[24], [12], [0]]) & 0xFFF
    octaves, length = notes >> 4 & 0xF, notes[1] & 0xF
    moves = -np.diff(degrees_of(12 * octaves + (notes >> 8) - 1), axis=0).clip(-_OCTAVE, _OCTAVE)
    (step, earlier_step), (way, earlier_way) = moves + _OCTAVE, np.sign(moves) + 1
    keys = np.column_stack(
        [
            way << 4 | length,
            step << 4 | length,
            earlier_way << 8 | way << 4,
            earlier_step << 8 | step << 4 | length,
        ]
    )
    return np.where(octaves[[1, 1, 2, 2]].T > 0, np.arange(4) << 12 | keys, -1)


def find(keys: Ints, wanted: Ints) -> Ints:
    """Where each of `wanted` is in the sorted `keys`, or len(keys) if it is not."""
    rows = np.searchsorted(keys, wanted)
    return np.where(keys.take(rows, mode="clip") == wanted, rows, len(keys))


def with_coarser(ngrams: Ints) -> Ints:
    """The sorted keys of `ngrams` at every level."""
    keys = np.sort(ngrams[:, None] & np.array(MASKS), axis=None)
    return keys[np.diff(keys, prepend=0) > 0]


def levels(keys: Ints, ngrams: Ints) -> Ints:
    """For each of `ngrams`, its row in `keys` at every level; len(keys) where there is none."""
    masked = ngrams[:, None] & np.array(MASKS)
    masked[:, 1:][masked[:, 1:] == masked[:, :-1]] = -1  # it has no finer level
    return find(keys, masked)


def unit(vectors: Vectors) -> Vectors:
    norms = np.sqrt(np.einsum("...i,...i", vectors, vectors))
    return np.asarray(vectors / np.maximum(norms, 1e-12)[..., None], np.float32)


@dataclass(frozen=True, eq=False)
class Subwords:
    keys: Ints  # sorted
    table: NDArray[np.float16]  # a row for each key, summed over its levels
    centre: Vectors  # the mean phrase, which all share and which would swamp their cosines

    @classmethod
    def summed(cls, keys: Ints, parts: Ints, vectors: Vectors) -> Self:
        """`parts` has the rows of `vectors` that make up each key, and len(vectors) for none."""
        padded = np.vstack([vectors, np.zeros_like(vectors[:1])])
        table = sum(padded[rows] for rows in parts.T)
        return cls(keys, np.asarray(table, np.float16), padded[-1])

    def __add__(self, other: Self) -> Self:
        keys = np.union1d(self.keys, other.keys)
        table = self.rows[self.finest_known(keys)] + other.rows[other.finest_known(keys)]
        return replace(self, keys=keys, table=table.astype(np.float16))

    def centred_on(self, counts: Mapping[Word, int], prior: int = 0) -> Self:
        """Centred on the mean of a corpus's shapes, counting the old centre as `prior` more."""
        pitches, gaps, starts = unpack(list(counts))
        sizes = np.diff(starts, append=len(pitches))
        shares = np.fromiter(counts.values(), float) / sizes
        rows = self.finest_known(finest_ngrams(pitches, gaps, starts))
        weights = np.bincount(rows, np.repeat(shares, sizes), len(self.rows))
        total = weights.astype(np.float32) @ self.rows + prior * self.centre
        return replace(self, centre=np.asarray(total / (sum(counts.values()) + prior), np.float32))

    def whitened(self, shapes: Sequence[Word]) -> Self:
        """Stretched until `shapes` vary nearly alike in every direction. Otherwise a cosine tells
        of little but register and pace, as those say most about a phrase's company."""
        vectors = self.direction(self.of_shapes(shapes))
        # As if one more shape lay along each axis, or a few shapes would all be made unlike.
        doubt = len(shapes) / len(set(shapes)) * np.eye(len(self.centre), dtype=np.float32)
        variances, axes = np.linalg.eigh(vectors.T @ vectors + doubt)
        stretch = axes * (variances.mean() / variances) ** (_WHITENING / 2)
        table = (self.rows[:-1] @ stretch).astype(np.float16)
        return replace(self, table=table, centre=self.centre @ stretch)

    @cached_property
    def rows(self) -> Vectors:
        """The table ready for arithmetic, with a last row of zeros for what it lacks."""
        rows = np.zeros((len(self.table) + 1, len(self.centre)), np.float32)
        rows[:-1] = self.table
        return rows

    def finest_known(self, ngrams: Ints) -> Ints:
        """The row that stands for each of `ngrams`."""
        distinct, places = np.unique(ngrams, return_inverse=True)
        rows = find(self.keys, distinct)
        for mask in MASKS[-2::-1]:
            unknown = np.flatnonzero(rows == len(self.keys))
            rows[unknown] = find(self.keys, distinct[unknown] & mask)
        return rows[places]

    def of_arrays(self, pitches: ArrayLike, onsets: ArrayLike, sizes: ArrayLike) -> Vectors:
        """The mean row of each padded phrase, neither centred nor of unit length."""
        pitches, sizes = np.asarray(pitches, np.int64), np.asarray(sizes, np.int64)
        sung = np.arange(pitches.shape[1]) < sizes[:, None]
        steps = np.asarray(onsets, np.int64)[sung]
        starts = np.cumsum(sizes) - sizes
        return self._means(pitches[sung], np.diff(steps, append=0), starts, sizes)

    def of_shapes(self, shapes: Sequence[Word]) -> Vectors:
        """The same, from words without rests."""
        pitches, gaps, starts = unpack(shapes)
        return self._means(pitches, gaps, starts, np.diff(starts, append=len(pitches)))

    def direction(self, means: Vectors) -> Vectors:
        """Centres `means` and makes them unit vectors."""
        return unit(means - self.centre)

    def _means(self, pitches: Ints, gaps: Ints, starts: Ints, sizes: Ints) -> Vectors:
        rows = self.finest_known(finest_ngrams(pitches, gaps, starts[sizes > 0]))
        means = np.zeros((len(sizes), len(self.centre)), np.float32)
        for size in np.unique(sizes[sizes > 0]).tolist():
            alike = np.flatnonzero(sizes == size)
            weights = np.full(size, 1 / size, np.float32)
            for first in range(0, len(alike), 256):  # a batch that stays in the cache
                batch = alike[first : first + 256]
                notes = rows[starts[batch, None] + np.arange(size)]
                means[batch] = weights @ self.rows.take(notes, axis=0)
        return means
