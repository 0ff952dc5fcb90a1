"""What the ranker knows of a tune: each note, the whole, and how it differs from the original.

Every feature is an array by tune, and those of notes by note too.
"""

from typing import NamedTuple

import numpy as np

from melodyeditor.melody2vec.subwords import Vectors
from melodyeditor.music.notes import Floats, Ints
from melodyeditor.suggest.placement import Placement
from melodyeditor.suggest.rhythm_model import GAPS
from melodyeditor.suggest.scales import degrees_of
from melodyeditor.suggest.tunes import FREE, joined

Named = dict[str, np.ndarray]

NEAR = 12  # notes either side, whose height a tune is heard against
RECENT = 6  # notes, over which a tune may be heard to circle
LONG_GAP = 36  # steps; a motif is the same whichever longer gap it has
THIRD, OCTAVE = 3, 12  # semitones; a note that moves further is no more audibly new, or wide


class TuneFeatures(NamedTuple):
    notes: Vectors  # by tune, note and feature
    whole: Vectors  # by tune and feature
    sizes: Ints


def features(placed: Placement) -> TuneFeatures:
    notes = _motion(placed) | _harmony(placed) | _shape(placed) | _motifs(placed)
    whole = _outline(placed, notes) | _answers(placed) | _change(placed)
    by_note, by_tune = (
        np.stack(np.broadcast_arrays(*named.values()), axis=-1, dtype=np.float32)
        for named in (notes, whole)
    )
    return TuneFeatures(by_note, by_tune, placed.tunes.sizes)


def _motion(placed: Placement) -> Named:
    """How each note is reached and left, in pitch and in time."""
    layout, tunes, count = placed.layout, placed.tunes, placed.tunes.pitches.shape[1]
    reached, left = placed.moves[:, placed.own], _next(placed.moves)[:, placed.own]
    before, after = layout.gaps_before[placed.rows, :count], layout.gaps[placed.rows, :count]
    goes_on = _next(placed.pitches != FREE)[:, placed.own]
    after = np.where(goes_on, after, layout.request.context.end - tunes.steps).clip(1, GAPS)
    return {
        "likelihood": placed.pitch_logs[:, :count],
        "likelihood of the next": _next(placed.pitch_logs)[:, :count],
        "likelihood of the gap": placed.gap_logs[:, :count],
        "repeated": reached == 0,
        "reached by": np.minimum(np.abs(reached), OCTAVE),
        "reached upwards": np.sign(reached),
        "repeats": (left == 0) & goes_on,
        "left by a semitone": np.abs(left) == 1,
        "left by a third": np.isin(np.abs(left), (3, 4)),
        "left by": np.minimum(np.abs(left), OCTAVE),
        "left upwards": np.sign(left),
        "in a run": reached * left > 0,
        "there and back": (reached == -left) & (left != 0),
        "length": np.log2(after),
        "longer than the last": np.sign(after - before),
    }


def _harmony(placed: Placement) -> Named:
    layout, (steps, pitches, _) = placed.layout, placed.tunes
    chart, notes = layout.request.context.chart, np.arange(pitches.shape[1])
    at, classes = (placed.rows[:, None], notes), pitches % 12
    in_chord, foreign = layout.in_chord[*at, classes], ~layout.in_key[*at, classes]
    off_chord, prominence = 1 - in_chord, layout.prominence[at]
    over_root = (pitches - chart.root[steps]) % 12
    earlier, later = (
        chart.tones[chart.clipped(steps + gap)]
        for gap in (-layout.gaps_before[at], layout.gaps[at])
    )
    left, changes = np.abs(_next(placed.moves)[:, placed.own]), later != chart.tones[steps]
    return {
        "prominence": prominence,
        "on the bar line": chart.place[steps] == 0,
        "off the chord": off_chord,
        "prominently so": off_chord * prominence,
        "as the example is": off_chord * layout.tension[at],
        "where the example is not": off_chord * prominence * (1 - layout.tension[at]),
        "next on the chord": _next(in_chord * placed.tunes.real),
        "rubs": off_chord * layout.rubs[*at, classes],
        "false relation": off_chord * layout.false_relations[*at, classes],
        "outside key and chord": off_chord * foreign,
        "the chord's accidental": in_chord * foreign,
        "an accidental that resolves": foreign & (left == 1),
        "new with this chord": in_chord * (earlier >> classes & 1 == 0),
        "usual in the song": layout.request.context.usage[(pitches - chart.scale[steps]) % 12],
        "root": in_chord * (over_root == 0),
        "third": in_chord * np.isin(over_root, (3, 4)),
        "sixth or seventh": in_chord * (over_root >= 9),
        "before a change": changes,
        "steps into it": changes & np.isin(left, (1, 2)),
    }


def _shape(placed: Placement) -> Named:
    """Where each note stands in the tune."""
    request, (_, pitches, sizes) = placed.layout.request, placed.tunes
    context, notes = request.context, np.arange(pitches.shape[1])
    near = np.r_[context.before.pitches[-NEAR:], context.after.pitches[:NEAR], request.centre]
    recent = np.maximum(placed.layout.first + notes - np.arange(RECENT)[:, None], 0)
    uses = _counts(pitches, pitches, placed.tunes.real)
    return {
        "first": notes == 0,
        "last": notes == sizes[:, None] - 1,
        "peak": pitches == pitches.max(axis=1, keepdims=True),
        "height": pitches - near.mean(),
        "above its surroundings": np.clip(pitches - near.max(), 0, 5),
        "uses of its pitch": uses / np.sqrt(sizes[:, None]),
        "recent range": np.minimum(np.ptp(placed.pitches[:, recent], axis=1), OCTAVE),
    }


def _motifs(placed: Placement) -> Named:
    """Whether the figure that each note ends is heard in the song nearby, or again in the tune."""
    layout, pitches, context = placed.layout, placed.pitches, placed.layout.request.context
    gaps = np.minimum(np.diff(layout.onsets, prepend=-GAPS), LONG_GAP)[placed.rows]
    shifts = np.diff(degrees_of(pitches - context.chart.scale[context.start]), prepend=0)
    inside = np.zeros(pitches.shape, bool)
    inside[:, placed.own] = placed.tunes.real
    found = {}
    for name, detail, length in (
        ("rhythm", 0, 3),
        ("contour", np.sign(shifts), 3),
        ("motif", shifts, 2),
        ("notes", pitches, 3),
    ):
        notes = gaps * 2**8 + detail
        figures = np.sum([np.roll(notes, back, axis=1) << 14 * back for back in range(length)], 0)
        own = figures[:, placed.own]
        found[f"{name} of the song"] = _counts(own, figures, ~inside & (pitches != FREE)) > 0
        found[f"{name} that returns"] = _counts(own, own, placed.tunes.real) > 1
    return found


def _outline(placed: Placement, notes: Named) -> Named:
    request, tunes = placed.layout.request, placed.tunes
    real, root = tunes.real, np.sqrt(tunes.sizes)
    density, lengths = np.log(tunes.sizes / request.count), np.sort(notes["length"] * real)
    next_note = np.arange(placed.later.shape[1]) == tunes.sizes[:, None]
    return {
        "density": density,
        "unusual density": np.abs(density),
        "range": np.ptp(tunes.pitches, axis=1) / root,
        "top": (notes["above its surroundings"] * real).max(axis=1),
        "prominence of the peak": (notes["prominence"] * notes["peak"] * real).max(axis=1),
        "commonest pitch": notes["uses of its pitch"].max(axis=1) / root,
        "widest leap": (notes["reached by"] * real)[:, 1:].max(axis=1, initial=0),
        "note values": (np.diff(lengths, prepend=0) > 0).sum(axis=1) / root,
        "likelihood of later pitches": (placed.pitch_logs * placed.later).sum(axis=1),
        "likelihood of later gaps": (placed.gap_logs * placed.later).sum(axis=1),
        "likelihood of the last gap": (placed.gap_logs * next_note).sum(axis=1),
    }


def _answers(placed: Placement) -> Named:
    """How far it follows the likeliest of the bars nearby, at the same place in them."""
    context, tunes = placed.layout.request.context, placed.tunes
    song = joined(context.before, context.after).by_step(len(context.chart))
    there = song[context.chart.clipped(tunes.steps - context.echoes[:, None, None])]
    struck, scale = (there != FREE) & tunes.real, context.chart.scale[tunes.steps]
    apart = degrees_of(there - scale) - degrees_of(tunes.pitches - scale)
    parallel = struck[..., 1:] & struck[..., :-1] & (np.diff(apart) == 0)
    return {
        "answers in rhythm": struck.sum(axis=2).max(axis=0) / tunes.sizes,
        "answers in sequence": parallel.sum(axis=2).max(axis=0) / tunes.sizes,
    }


def _change(placed: Placement) -> Named:
    """From the example. All are 0 if there is none."""
    request, tunes = placed.layout.request, placed.tunes
    example, real = request.example, tunes.real
    contour = placed.layout.contour[placed.rows, : real.shape[1]]
    known = real & (contour != FREE)
    scale = request.context.chart.scale[tunes.steps]
    new, old = (np.diff(degrees_of(pitches - scale)) for pitches in (tunes.pitches, contour))
    paired, apart = known[:, 1:] & known[:, :-1], tunes.pitches - contour
    onsets = (np.isin(tunes.steps, example.steps) & real).sum(axis=1)
    onsets = onsets / np.maximum(tunes.sizes, example.size)
    return {
        "audibly other": _mean(np.minimum(np.abs(apart), THIRD), known),
        "far": _mean(np.abs(apart), known),
        "higher": _mean(apart, known),
        "same onsets": onsets,
        "same rhythm": onsets == 1,
        "same directions": _mean(np.sign(new) == np.sign(old), paired),
        "other repeated notes": _mean((new == 0) != (old == 0), paired),
        "other leaps": _mean((np.abs(new) > 2) != (np.abs(old) > 2), paired),
        "same last note": np.isin(tunes.pitches[:, -1], example.pitches[-1:]),
        "other range": np.abs(np.ptp(tunes.pitches, axis=1) - np.ptp(example.pitches))
        if example.size
        else np.zeros(1),
    }


def _next(values: np.ndarray) -> np.ndarray:
    """Each note's follower's, and 0 for the last."""
    return np.concatenate([values[:, 1:], np.zeros_like(values[:, :1])], axis=1)


def _counts(wanted: Ints, among: Ints, counted: np.ndarray) -> Ints:
    """How often each of `wanted` is among the counted values of its own row."""
    apart = np.arange(len(wanted))[:, None] << 48  # so that one search serves every row
    values, keys = np.sort((among + apart)[counted]), wanted + apart
    return np.searchsorted(values, keys, "right") - np.searchsorted(values, keys)


def _mean(values: np.ndarray, counted: np.ndarray) -> Floats:
    return np.asarray((values * counted).sum(axis=1) / np.maximum(counted.sum(axis=1), 1))
