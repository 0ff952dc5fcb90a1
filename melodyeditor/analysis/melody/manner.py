"""How each performer plays, heard alone: its pace, its phrases, its contour and its repetitions."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from melodyeditor.analysis.melody.performers import Attacks, Performer
from melodyeditor.analysis.network import network
from melodyeditor.music.notes import Floats, Ints
from melodyeditor.music.song import Song

_WIDEST = 9  # semitones: wider leaps count alike
_MOVES, _PACES = 2 * _WIDEST + 1, 8
PATTERNS = _MOVES**2 + _PACES**3
_BREATH, _LONG_NOTE = 0.25, 1.0  # seconds: such a rest or such a note ends a phrase
_BAR, _FOUR_BARS = 4.1, 16.1  # quarter notes, with slack for a player
_SUNG_RANGE = 14  # semitones, of a typical song
_HASH = 1_000_003  # a prime, to make one number of a run of values


def patterns(seconds: Floats, pitches: Floats) -> Floats:
    """The share that each pair of intervals, and each run of three note lengths, has in a line."""
    moves = (pitches[1:] - pitches[:-1]).clip(-_WIDEST, _WIDEST).astype(np.int64) + _WIDEST
    lengths = 1.5 * np.log2(np.maximum(seconds[1:] - seconds[:-1], 0.05)) + 5.5
    paces = lengths.astype(np.int64).clip(0, _PACES - 1)
    rhythms = _MOVES**2 + (paces[:-2] * _PACES + paces[1:-1]) * _PACES + paces[2:]
    counts = np.bincount(np.append(moves[:-1] * _MOVES + moves[1:], rhythms), minlength=PATTERNS)
    return counts / (len(pitches) + 20)  # a few notes say little


def singability(song: Song, attacks: Attacks) -> float:
    """How much more its patterns are those of sung tunes than of parts at large, in log-odds."""
    shares = patterns(song.tempo.seconds(attacks.onsets), attacks.pitches)
    return float(network("singing")(shares[None])[0])


def manner_features(song: Song, performers: Sequence[Performer]) -> Floats:
    """A row for each performer."""
    lines = _Lines(song, performers)
    return np.column_stack(
        [
            *_presence(lines, max(song.end, 1)),
            *_touch(lines),
            *_rhythm(lines),
            *_phrasing(lines),
            *_register(lines),
            *_contour(lines),
            *_repetition(lines),
            [singability(song, each.attacks) for each in performers],
        ]
    )


class _Lines:
    """The attacks of all the performers end to end, so that one pass measures every one of them."""

    def __init__(self, song: Song, performers: Sequence[Performer]) -> None:
        columns = zip(*(each.attacks for each in performers), strict=True)
        self.onsets, self.durations, self.pitches, self.sizes = map(np.concatenate, columns)
        self.counts = np.array([len(each.attacks.onsets) for each in performers])
        self.owners = np.repeat(np.arange(len(performers)), self.counts)
        self.lasts = self.counts.cumsum() - 1
        self.firsts = self.lasts + 1 - self.counts
        self.starts = song.tempo.seconds(self.onsets)
        self.stops = song.tempo.seconds(self.onsets + self.durations)
        # To the next attack: in quarter notes, in seconds and in semitones.
        self.gaps, self.waits = self.steps(self.onsets, 1), self.steps(self.starts, 0.5)
        self.moves = self.steps(self.pitches, 0)

    def steps(self, values: Floats, last: float) -> Floats:
        """From each value to its performer's next, or `last` where there is none."""
        steps = np.append(values[1:] - values[:-1], last)
        steps[self.lasts] = last
        return steps

    def mean(self, values: ArrayLike) -> Floats:
        return np.asarray(np.add.reduceat(values, self.firsts, dtype=float) / self.counts)

    def spread(self, values: Floats) -> Floats:
        return np.sqrt(self.mean((values - self.mean(values)[self.owners]) ** 2))

    def lags(self, values: Ints, length: int) -> Floats:
        """For each attack, how long ago its performer played the same run of values; 0 if never."""
        keys = self.owners
        for step in range(length):
            keys = keys * _HASH + np.append(values[step:], values[:step])
        order = keys.argsort(kind="stable")
        again = np.flatnonzero(keys[order[1:]] == keys[order[:-1]])
        earlier, later = order[again], order[again + 1]
        lags = np.zeros(len(keys))
        lags[later] = self.onsets[later] - self.onsets[earlier]
        return lags


def _presence(lines: _Lines, end: float) -> list[ArrayLike]:
    """How much of the song it plays in, and when it comes in."""
    share = lines.mean(np.minimum(lines.gaps, 4)) * lines.counts / end
    entry = lines.onsets[lines.firsts]
    return [
        share,
        np.log(share + 0.05),
        lines.mean(np.minimum(lines.gaps, lines.durations)) * lines.counts / end,
        entry / end,
        np.minimum(entry, 32) / 32,
        (entry > 4) & (entry < end / 4),  # after an introduction
        np.log(lines.counts) / 4,
        np.maximum(np.log(60 / lines.counts), 0),
    ]


def _touch(lines: _Lines) -> list[ArrayLike]:
    """Chords or single notes, held or short."""
    thickness, held = lines.mean(lines.sizes), lines.stops - lines.starts
    return [
        1 / thickness,
        np.minimum(thickness, 4) / 2,
        thickness < 1.07,
        lines.mean(lines.durations > lines.gaps + 0.25),
        lines.mean(np.minimum(lines.durations / lines.gaps, 1)),
        lines.mean(lines.gaps - lines.durations > 0.75),
        lines.mean(held < 0.1),
        lines.mean(np.log(held + 0.05)) / 2,
    ]


def _rhythm(lines: _Lines) -> list[ArrayLike]:
    waits, sixteenths = lines.waits, np.rint(4 * lines.onsets).astype(np.int64)
    pace, place = np.log2(waits.clip(0.05, 4)), sixteenths & 3
    speed = lines.mean(pace)
    lingers = (pace > speed[lines.owners] + 0.85) & (waits > 0.7)
    return [
        speed / 2,
        np.abs(speed + 1.3),  # from the pace of singing
        lines.spread(pace),
        lines.mean(np.abs(lines.steps(pace, 1)) < 0.2),  # evenness, as of an ostinato
        np.log1p(lines.mean(lingers) * lines.counts) / 4,
        lines.mean(waits < 0.13),
        lines.mean((waits > 0.15) & (waits < 0.7)),
        lines.mean(waits > 1.5),
        lines.mean(sixteenths & 15 == 0),
        lines.mean(place == 0),
        lines.mean(place == 2),
        lines.mean(place & 1),
        lines.mean((place > 0) & (lines.durations > 0.7)),  # syncopation
        4 * lines.mean(np.abs(12 * lines.onsets - np.rint(12 * lines.onsets))),  # looseness
    ]


def _phrasing(lines: _Lines) -> list[ArrayLike]:
    """The share of its notes in phrases that one breath could sing, and in others."""
    breathes = (lines.starts + lines.waits - lines.stops > _BREATH) | (lines.waits > _LONG_NOTE)
    breathes[lines.lasts] = True
    lasts = np.flatnonzero(breathes)
    firsts = np.append(0, lasts[:-1] + 1)
    notes, seconds = lasts + 1 - firsts, lines.stops[lasts] - lines.starts[firsts]
    kinds = (notes >= 4) & (notes <= 20), (seconds > 1) & (seconds < 7), notes <= 2, notes > 40
    return [lines.mean(kind.repeat(notes)) for kind in kinds]


def _register(lines: _Lines) -> list[ArrayLike]:
    height = lines.mean(lines.pitches)
    cells = 132 * lines.owners + lines.pitches.astype(np.int64)  # eleven octaves each
    shares = np.bincount(cells, minlength=132 * len(height)).reshape(-1, 132)
    shares = shares / lines.counts[:, None]
    classes = shares.reshape(len(height), -1, 12).sum(axis=1)
    span = (np.abs(shares.cumsum(axis=1) - 0.5) < 0.45).sum(axis=1)  # but for a few outliers
    return [
        (height - 66) / 12,
        np.abs(height - 70) / 12,
        np.maximum(55 - height, 0) / 12,
        np.maximum(height - 80, 0) / 6,
        lines.spread(lines.pitches) / 6,
        np.abs(np.log((span + 2) / _SUNG_RANGE)),
        np.log((shares > 0).sum(axis=1)) / 2,
        np.minimum((classes > 0).sum(axis=1), 8) / 4,
        (classes**2).sum(axis=1),
    ]


def _contour(lines: _Lines) -> list[ArrayLike]:
    moves, sizes = lines.moves, np.abs(lines.moves)
    steps, moving = lines.mean((sizes == 1) | (sizes == 2)), lines.mean(sizes > 0)
    following = moves + lines.steps(moves, 0)
    return [
        1 - moving,
        steps,
        steps / (moving + 3 / lines.counts),
        lines.mean(sizes == 1),
        lines.mean((sizes >= 3) & (sizes <= 5)),
        lines.mean(sizes >= 8),
        lines.mean(sizes == 12),
        lines.mean(moves * following < 0) / (moving + 1 / lines.counts),  # turns
        lines.mean(moves == -following),  # trills and tremolos
    ]


def _repetition(lines: _Lines) -> list[ArrayLike]:
    """A tune has many figures and returns to them after a verse; a riff loops a few."""
    sixteenths, octaves = np.rint([4 * lines.gaps, 2 * np.log2(lines.gaps)]).astype(np.int64)
    lags = lines.lags(128 * sixteenths + lines.pitches.astype(np.int64), 4)
    fresh, distant = lines.mean(lags == 0), lines.mean(lags > _FOUR_BARS)
    figures = (lines.lags(values, 3) == 0 for values in (lines.moves.astype(np.int64), octaves))
    return [
        fresh,
        fresh > 0.85,  # as in an improvised solo
        lines.mean((lags > 0) & (lags <= _BAR)),
        lines.mean((lags > _BAR) & (lags <= _FOUR_BARS)),
        distant,
        np.log1p(distant * lines.counts) / 4,
        *(np.log1p(lines.mean(new) * lines.counts) / 4 for new in figures),
    ]
