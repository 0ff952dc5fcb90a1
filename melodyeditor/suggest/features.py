"""What the ranker knows of a tune: each note, the whole, and how it differs from the original.

Every feature is an array by tune, and those of notes by note too.
"""

from typing import NamedTuple

import numpy as np

from melodyeditor.melody2vec.subwords import Vectors
from melodyeditor.music.harmony.scales import FIFTH, LEAP, OCTAVE, THIRD, degrees_of
from melodyeditor.music.notes import Floats, Ints
from melodyeditor.suggest.placement import Placement
from melodyeditor.suggest.repetition import BARS_BACK, FIGURE, Repetition
from melodyeditor.suggest.rhythm_model import GAPS
from melodyeditor.suggest.tunes import FREE

Named = dict[str, np.ndarray]

NEAR = 12  # notes either side, whose height a tune is heard against
RECENT = 6  # notes, over which a tune may be heard to circle


class TuneFeatures(NamedTuple):
    notes: Vectors  # by note of all the tunes, laid end to end, and feature
    whole: Vectors  # by tune and feature
    sizes: Ints


def features(placed: Placement) -> TuneFeatures:
    tunes = placed.tunes
    repetition = Repetition(placed.layout.request.context, tunes)
    notes = _motion(placed) | _harmony(placed) | _shape(placed) | _bars(repetition)
    notes |= _departures(placed)
    whole = _outline(placed, notes) | _answers(repetition) | _change(placed, notes)
    by_note = _table(notes, tunes.real.shape)[:, tunes.real]
    return TuneFeatures(by_note.T, _table(whole, tunes.sizes.shape).T, tunes.sizes)


def _motion(placed: Placement) -> Named:
    """How each note is reached and left, in pitch and in time."""
    layout, tunes, count = placed.layout, placed.tunes, placed.tunes.pitches.shape[1]
    context = layout.request.context
    reached, left = placed.moves[:, placed.own], _next(placed.moves)[:, placed.own]
    goes_on = _next(placed.pitches != FREE)[:, placed.own]
    length = np.where(goes_on, layout.gaps[placed.rows, :count], context.end - tunes.steps)
    return {
        "likelihood": placed.pitch_logs[:, :count],
        "likelihood of the next": _next(placed.pitch_logs)[:, :count],
        "repeated": reached == 0,
        "reached by step": (reached != 0) & (np.abs(reached) < THIRD),
        "reached by": np.minimum(np.abs(reached), OCTAVE),
        "reached upwards": np.sign(reached),
        "repeats": (left == 0) & goes_on,
        "left by a semitone": np.abs(left) == 1,
        "left by a third": (np.abs(left) >= THIRD) & (np.abs(left) < LEAP),
        "left by": np.minimum(np.abs(left), OCTAVE),
        "left upwards": np.sign(left),
        "in a run": reached * left > 0,
        "there and back": (reached == -left) & (left != 0),
        "between leaps": np.minimum(np.abs(reached), np.abs(left)) >= LEAP,
        "length": np.log2(length.clip(1, GAPS)),
        "held over a change": context.chart.until_change[tunes.steps] < length - 6,
        "the song's pace": np.log(context.habits.pace),
    }


def _harmony(placed: Placement) -> Named:
    layout, (steps, pitches, _) = placed.layout, placed.tunes
    chart, notes = layout.request.context.chart, np.arange(pitches.shape[1])
    at, classes = (placed.rows[:, None], notes), pitches % 12
    in_chord, foreign = layout.in_chord[*at, classes], ~layout.in_key[*at, classes]
    off_chord, prominence = 1 - in_chord, layout.prominence[at]
    over_root, in_scale = (pitches - chart.root[steps]) % 12, (pitches - chart.scale[steps]) % 12
    earlier, later = (
        chart.tones[chart.clipped(steps + gap)]
        for gap in (-layout.gaps_before[at], layout.gaps[at])
    )
    left, changes = np.abs(_next(placed.moves)[:, placed.own]), later != chart.tones[steps]
    return {
        "prominence": prominence,
        "on the bar line": chart.place[steps] == 0,
        "strength": chart.strength[steps],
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
        "usual in the song": layout.request.context.usage[in_scale],
        "root": in_chord * (over_root == 0),
        "third": in_chord * ((over_root == 3) | (over_root == 4)),
        "sixth or seventh": in_chord * (over_root >= 9),
        **{f"{interval} over the root": over_root == interval for interval in (2, 5, 7, 9)},
        **{f"{interval} in the scale": in_scale == interval for interval in (0, 5, 9, 11)},
        "before a change": changes,
        "steps into it": changes & (left > 0) & (left < THIRD),
    }


def _shape(placed: Placement) -> Named:
    """Where each note stands in the tune."""
    request, (steps, pitches, sizes) = placed.layout.request, placed.tunes
    context, notes = request.context, np.arange(pitches.shape[1])
    near = np.r_[context.before.pitches[-NEAR:], context.after.pitches[:NEAR], request.centre]
    recent = np.maximum(placed.layout.first + notes - np.arange(RECENT)[:, None], 0)
    codes = pitches + 128 * np.arange(len(sizes))[:, None]
    sounding = placed.layout.notes_sounding(context.bar)[placed.rows, : len(notes)]
    earlier = np.take_along_axis(placed.pitches, sounding, axis=1)
    return {
        "first": notes == 0,
        "last": notes == sizes[:, None] - 1,
        "through": (steps - context.start) / (context.end - context.start),
        "ends a line": (steps - context.first_bar) // context.bar % 4 == 3,
        "peak": pitches == pitches.max(axis=1, keepdims=True),
        "height": pitches - near.mean(),
        "above its surroundings": np.clip(pitches - near.max(), 0, LEAP),
        "uses of its pitch": np.bincount(codes[placed.tunes.real])[codes] / np.sqrt(sizes[:, None]),
        "recent range": np.minimum(np.ptp(placed.pitches[:, recent], axis=1), OCTAVE),
        "as a bar before": pitches == earlier,
        "from a bar before": np.minimum(np.abs(pitches - earlier), OCTAVE),
        "in new bars": np.array(not request.example.size),
        "nothing follows": np.array(not context.after.size),
    }


def _bars(repetition: Repetition) -> Named:
    """How each note's bar repeats another."""
    context, sizes, rhythm = repetition.context, repetition.bar_sizes, repetition.rhythm
    is_figure, is_close = sizes >= FIGURE, np.abs(BARS_BACK) <= 2
    literal = repetition.in_bar(repetition.literal) / sizes * is_figure
    copy, same_rhythm = (literal == 1) & (rhythm == 1), (rhythm == 1) & is_figure
    sequence = repetition.throughout_bar(repetition.parallel) & ~copy
    same_contour = repetition.throughout_bar(repetition.same_direction).any(axis=0)
    parallel = repetition.parallel
    restated = same_rhythm & repetition.literal & repetition.same_chord
    return {
        "notes in the bar": np.log(sizes * context.habits.pace / context.bar),
        "rhythm of the next bar": (rhythm * (np.abs(BARS_BACK) == 1)).max(axis=0),
        "rhythm of the song": (rhythm * repetition.in_song).max(axis=0),
        "rhythm that returns": (rhythm == 1).any(axis=0),
        "uses of the rhythm": (rhythm == 1).sum(axis=0),
        "contour": same_contour,
        "rhythm without contour": same_rhythm.any(axis=0) & ~same_contour,
        "sequence": sequence.any(axis=0),
        "close sequence": (sequence & is_close).any(axis=0),
        "copy": copy.any(axis=0),
        "close copy": (copy & is_close).any(axis=0),
        "copied notes": literal.max(axis=0),
        "restated with its chord": restated.any(axis=0),
        "note of the song": (repetition.literal & repetition.in_song).any(axis=0),
        "parallel": parallel.any(axis=0),
        "parallel moves": (repetition.in_bar(parallel) / sizes * is_figure).max(axis=0),
        "amid parallel moves": (parallel & _next(parallel) & _next(_next(parallel))).any(axis=0),
    }


def _departures(placed: Placement) -> Named:
    """Of each note from the example. All are 0 if there is none."""
    request, (steps, pitches, _) = placed.layout.request, placed.tunes
    known, scale = placed.contour != FREE, request.context.chart.scale[steps]
    apart = (pitches - placed.contour) * known
    shifts = degrees_of(pitches - scale) - degrees_of(placed.contour - scale)
    return {
        "kept": known & (apart == 0),
        "moved by": np.minimum(np.abs(apart), FIFTH),
        "moved upwards": np.sign(apart),
        "moves as the example": known & (np.diff(shifts, prepend=shifts[:, :1] + 1) == 0),
        "onset of the example": np.isin(steps, request.example.steps),
    }


def _outline(placed: Placement, notes: Named) -> Named:
    request, tunes = placed.layout.request, placed.tunes
    context, real, root = request.context, tunes.real, np.sqrt(tunes.sizes)
    density, last = np.log(tunes.sizes / request.count), tunes.steps[:, -1]
    ending = np.minimum((context.end - last) / context.bar, 1) * (not request.example.size)
    return {
        "size": np.log(tunes.sizes),
        "density": density,
        "unusual density": np.abs(density),
        "range": np.ptp(tunes.pitches, axis=1) / root,
        "commonest pitch": notes["uses of its pitch"].max(axis=1) / root,
        "widest leap": (notes["reached by"] * real)[:, 1:].max(axis=1, initial=0),
        "least likely note": (notes["likelihood"] * real).min(axis=1),
        "likelihood of later notes": placed.later_logs,
        "rest before the song goes on": ending * bool(context.after.size),
        "rest at the end": ending * (not context.after.size),
        "ends on the tonic": tunes.pitches[:, -1] % 12 == context.chart.tonic[last],
        "in new bars": notes["in new bars"],
    }


def _answers(repetition: Repetition) -> Named:
    """How far the whole tune follows the song, at the distance where it does so most."""
    return {
        f"answers in {name}": (marks & repetition.in_song).sum(axis=2).max(axis=0)
        / repetition.tunes.sizes
        for name, marks in (("rhythm", repetition.struck), ("sequence", repetition.parallel))
    }


def _change(placed: Placement, notes: Named) -> Named:
    """Of the whole tune from the example. All are 0 if there is none."""
    request, tunes, contour = placed.layout.request, placed.tunes, placed.contour
    example, known = request.example, tunes.real & (contour != FREE)
    new, old = np.diff(tunes.pitches), np.diff(contour)
    paired, apart = known[:, 1:] & known[:, :-1], tunes.pitches - contour
    onsets = (notes["onset of the example"] & tunes.real).sum(axis=1)
    return {
        "audibly other": placed.contrast,
        "far": _mean(np.abs(apart), known),
        "higher": _mean(apart, known),
        "same rhythm": onsets == np.maximum(tunes.sizes, example.size),
        "same directions": _mean(np.sign(new) == np.sign(old), paired),
        "other repeated notes": _mean((new == 0) != (old == 0), paired),
        "other leaps": _mean((np.abs(new) >= LEAP) != (np.abs(old) >= LEAP), paired),
        "same last note": np.isin(tunes.pitches[:, -1], example.pitches[-1:]),
    }


def _table(named: Named, shape: tuple[int, ...]) -> Vectors:
    table = np.empty((len(named), *shape), np.float32)
    for row, values in zip(table, named.values(), strict=True):
        row[:] = values
    return table


def _next(values: np.ndarray) -> np.ndarray:
    """Each note's follower's, and 0 for the last."""
    return np.concatenate([values[..., 1:], np.zeros_like(values[..., :1])], axis=-1)


def _mean(values: np.ndarray, counted: np.ndarray) -> Floats:
    return np.asarray((values * counted).sum(axis=1) / np.maximum(counted.sum(axis=1), 1))
