"""The half of the melody model that says how likely each pitch is for a note of a known rhythm.

It goes by the last eight notes, the bar, key and chords, the rhythm on both sides, and the notes
that stood in the same place of the same rhythm some bars earlier: the note's *partners*.
Pitches here count from a *base*, a tonic about two octaves under the middle of the tune.
"""

from typing import NamedTuple

import numpy as np

from melodyeditor.melody2vec.subwords import Vectors
from melodyeditor.music.harmony.scales import degrees_of, pitches_of
from melodyeditor.music.notes import Floats, Ints
from melodyeditor.suggest.chart import BAR_POSITIONS, CHORD_TONES, NO_CHORD, Chart, Mask

PITCHES = 48
UNKNOWN = PITCHES  # in place of the pitch of a note that is not there
WIDEST = 13  # semitones; wider leaps count as this one
MOVES = 2 * WIDEST + 1
RECENT, PARTNERS, RUN = 8, 3, 4  # notes; each partner comes with the three before it
HALF_BARS = np.array([2, 4, 8, 16, 1, 6, 12])  # how far back a partner may be, likeliest first
BREATH = 18  # steps to the next note that end a phrase
POINTERS = RECENT - 1 + 3 * PARTNERS
PROFILES = 5  # four chords, and the song's use of each pitch class
OUTPUTS = PITCHES + MOVES + POINTERS + PROFILES

_GAP_EDGES = [2, 3, 4, 5, 7, 9, 10, 13, 18, 19, 25, 31, 37, 49]
_GAP_CLASSES = np.digitize(np.arange(_GAP_EDGES[-1] + 1), _GAP_EDGES)
GAP_CLASSES = len(_GAP_EDGES) + 1
_LIKENESS = np.array([1, 1, 2, 3, 2, 1])  # of the gaps around a partner, the fourth being its own
_PARTNER_KINDS = 2 * (int(_LIKENESS.sum()) + 1) + 1

# How many values each column takes: those that the rhythm settles, then those of the pitches.
_PLACE_SIZES = [
    *[GAP_CLASSES] * 4, BAR_POSITIONS, 5, 5, 13, 13, 13, GAP_CLASSES, 24, 9, 9,
    *[_PARTNER_KINDS] * PARTNERS, *[len(HALF_BARS) + 1] * PARTNERS,
]  # fmt: skip
_HISTORY_SIZES = [
    *[PITCHES + 1] * 3, *[MOVES + 1] * 5, WIDEST + 1, WIDEST + 1,
    *[MOVES + 1] * PARTNERS, *[3 * 16] * PARTNERS,
]  # fmt: skip
*_offsets, INPUTS = np.cumsum([0, *_PLACE_SIZES, *_HISTORY_SIZES]).tolist()
_PLACE_OFFSETS, _HISTORY_OFFSETS = np.split(np.array(_offsets), [len(_PLACE_SIZES)])

_KNOWN = np.arange(PITCHES + 1) < UNKNOWN
_FROM, _TO = np.ogrid[: PITCHES + 1, : PITCHES + 1]
# By the pitch left and the pitch reached: the move in semitones, and in steps of the scale.
MOVE = np.where(_KNOWN[_FROM] & _KNOWN[_TO], (_TO - _FROM).clip(-WIDEST, WIDEST) + WIDEST, MOVES)
_SHIFT = np.where(MOVE < MOVES, (degrees_of(_TO) - degrees_of(_FROM)).clip(-7, 7) + 7, 15)
# By a pitch and such a move: where it leads.
_MOVED = np.arange(PITCHES + 1)[:, None] + np.arange(-WIDEST, WIDEST + 2)
_SHIFTED = pitches_of(degrees_of(_FROM) + np.arange(-7, 9))
for _table in (_MOVED, _SHIFTED):
    _table[(_table < 0) | (_table > UNKNOWN)] = _table[:, -1] = _table[-1] = UNKNOWN


class Places(NamedTuple):
    """All that is known of notes before their pitches are. Arrays are by rhythm, then note."""

    columns: Ints
    profiles: Vectors  # PROFILES rows of twelve pitch classes, counted from the base
    base: Ints
    heard: Ints  # the indices of the recent notes and of the partners' runs; -1 for none
    likeness: Floats  # of each partner's rhythm, from 0 to 1


def gap_classes(gaps: Ints) -> Ints:
    return _GAP_CLASSES.take(gaps, mode="clip")


def from_base(pitches: Ints, base: Ints, known: Mask | bool = True) -> Ints:
    return np.where(known, (pitches - base).clip(0, PITCHES - 1), UNKNOWN)


def places(chart: Chart, onsets: Ints, own: slice, centre: Floats, usage: Floats) -> Places:
    """For the `own` notes of each row of `onsets`. `centre` is the pitch that the tune
    lies around, and `usage` how much the song uses each pitch class, counted from its scale."""
    count = onsets.shape[1]
    notes = np.arange(count)[own]
    # The gap before note i is at i + 2.
    gaps = np.pad(np.diff(onsets), [(0, 0), (3, 3)], constant_values=_GAP_EDGES[-1])
    around = np.lib.stride_tricks.sliding_window_view(gaps, len(_LIKENESS), axis=1)
    at, near = chart.clipped(onsets[:, own]), around[:, own]
    before, after = near[..., 2], near[..., 3]
    # A note tied over a change of chord belongs to the new one.
    held, following, previous = (
        chart.clipped(at + offset) for offset in (np.minimum(after - 1, 12), after, -before)
    )
    scale = chart.scale[at]
    base = scale + 12 * ((np.rint(centre).astype(np.int64) - scale - 18) // 12)

    index = np.arange(count)
    last_breath = np.maximum.accumulate(np.where(gaps[:, 2:-3] >= BREATH, index, 0), axis=1)
    breaths = np.where(gaps[:, 3:-2] >= BREATH, index, count)[:, ::-1]
    next_breath = np.minimum.accumulate(breaths, axis=1)[:, ::-1]

    partners, likeness, lags = _partners(onsets, own, chart.bar[at], gap_classes(around))
    rows = np.arange(len(onsets))[:, None, None]
    same_chord = chart.tones[chart.clipped(onsets[rows, partners])] == chart.tones[at][..., None]
    found = partners >= 0
    roots = chart.root[np.stack([at, held, following], axis=-1)]
    columns = np.dstack(
        [
            gap_classes(near[..., 1:5]),
            chart.bar_position[at],
            chart.strength[at],
            chart.strength[following],
            np.where(roots == NO_CHORD, NO_CHORD, (roots - scale[..., None]) % 12),
            gap_classes(chart.until_change[at]),
            np.rint(centre).astype(np.int64) - base - 18 + 12 * chart.minor[at],
            np.minimum(notes - last_breath[:, own], 8),
            np.minimum(next_breath[:, own] - notes, 8),
            np.where(found, 1 + 2 * likeness + same_chord, 0),
            np.where(found, 1 + lags, 0),
        ]
    )
    tones = chart.tones[np.stack([at, held, following, previous], axis=-1)]
    profiles = np.empty((*at.shape, PROFILES, 12), np.float32)
    profiles[..., :-1, :] = CHORD_TONES[(tones | tones << 12) >> scale[..., None] & 0xFFF]
    profiles[..., -1, :] = usage
    recent = np.broadcast_to(notes[:, None] - np.arange(1, RECENT + 1), (*at.shape, RECENT))
    runs = (partners[..., None] - np.arange(RUN)).reshape(*at.shape, -1)
    heard = np.maximum(np.dstack([recent, runs]), -1)
    return Places(
        columns + _PLACE_OFFSETS, profiles, base, heard, found * likeness / _LIKENESS.sum()
    )


def _partners(onsets: Ints, own: slice, bars: Ints, around: Ints) -> tuple[Ints, Ints, Ints]:
    """The earlier notes whose rhythm is most like each of the `own` notes': their indices, how
    like they are, and which of HALF_BARS away they lie."""
    count = onsets.shape[1]
    rows = np.arange(len(onsets))[:, None, None]
    apart = onsets + rows[..., 0] * 2**32  # so that one search serves every row
    wanted = apart[:, own, None] - bars[..., None] * HALF_BARS // 2
    flat = np.searchsorted(apart.ravel(), wanted)
    found = (apart.ravel()[flat] == wanted) & (wanted < apart[:, own, None])
    partners = flat - rows * count
    likeness = (around[rows, partners] == around[:, own, None]) @ _LIKENESS
    lags = np.argsort(np.where(found, -likeness, 1), axis=-1, kind="stable")[..., :PARTNERS]
    partners = np.take_along_axis(np.where(found, partners, -1), lags, axis=-1)
    return partners, np.take_along_axis(likeness, lags, axis=-1), lags


def history(heard: Ints) -> tuple[Ints, Ints]:
    """From the pitches of `Places.heard`, along the first axis: the network's other columns, and
    the pitches that it may point to, which repeat a recent note or follow a partner."""
    recent, runs = heard[:RECENT], heard[RECENT:].reshape(PARTNERS, RUN, *heard.shape[1:])
    last = recent[0]
    known = np.where(recent == UNKNOWN, last, recent)
    moves = MOVE[runs[:, 1], runs[:, 0]]
    shifts = _SHIFT[runs[:, 1:].swapaxes(0, 1), recent[: RUN - 1, None]]
    kept_up = (shifts[1] == shifts[0]) * (1 + (shifts[2] == shifts[0]))
    columns = np.concatenate(
        [
            recent[:3],
            MOVE[recent[1:6], recent[:5]],
            np.minimum([known.max(axis=0) - last, last - known.min(axis=0)], WIDEST),
            moves,
            3 * shifts[0] + kept_up,
        ]
    )
    sequences = _SHIFTED[last, _SHIFT[runs[:, 1], runs[:, 0]]]
    pointers = np.concatenate([recent[1:], runs[:, 0], sequences, _MOVED[last, moves]])
    return columns + _HISTORY_OFFSETS.reshape(-1, *[1] * last.ndim), pointers


def usage_of(classes: Ints) -> Floats:
    """From the pitch classes of a song's notes, counted from its scale. Zeros if it has few."""
    counts = np.bincount(classes, minlength=12)
    return np.asarray(np.log(12 * (counts + 1) / (counts.sum() + 12)) / 2 * (len(classes) >= 16))
