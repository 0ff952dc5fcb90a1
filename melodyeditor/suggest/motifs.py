"""Where a tune repeats its own figures, or those of the bars around it."""

import numpy as np

from melodyeditor.music.harmony.scales import degrees_of
from melodyeditor.music.notes import Ints
from melodyeditor.suggest.context import Context
from melodyeditor.suggest.tunes import Tune, joined

HALF_BARS = (2, 4, 8, 1, 16)  # how far apart a motif and its repeat may lie
SHORTEST = 2  # moves in a row that make a motif, in all but the shortest phrases
NEARLY = 0.5  # what a move counts for that is a step wider or narrower
WITHIN = 1.5  # a repeat inside the span matters this much more than one across its edge


def motif_lags(context: Context, example: Tune) -> Ints:
    """By step: how far back the figure lies that the example repeats there, or 0.

    A repeat has the same rhythm and much the same moves along the scale, at any height. A negative
    lag points to the notes after the span.
    """
    chart, by_step = context.chart, np.zeros(len(context.chart), np.int64)
    if example.size < 2:
        return by_step
    steps, pitches = joined(context.before, example, context.after)
    own = context.before.size + np.arange(example.size)
    back = [halves * context.bar // 2 for halves in HALF_BARS]
    lags = np.array([*back, chart.beat[context.start], *np.negative(back)])[:, None]
    partners = np.minimum(np.searchsorted(steps, example.steps - lags), len(steps) - 1)
    found = (steps[partners] == example.steps - lags) & ((lags > 0) | (partners > own[-1]))
    offsets = degrees_of(example.pitches - chart.scale[example.steps])
    offsets = offsets - degrees_of(pitches[partners] - chart.scale[example.steps])
    misses = np.abs(np.diff(offsets))
    same = found[:, 1:] & found[:, :-1] & (np.diff(partners) == 1) & (misses <= 1)

    runs = np.cumsum(~same, axis=1) + example.size * np.arange(len(lags))[:, None]
    lengths = np.bincount(runs.ravel(), (same * np.where(misses, NEARLY, 1)).ravel())[runs] * same
    inside = (partners[:, 1:] > own[0]) & (lags > 0)
    merits = np.where(
        lengths >= min(SHORTEST, example.size // 3), lengths * np.where(inside, WITHIN, 1), 0
    )
    by_note = np.where(merits.max(axis=0) > 0, lags[merits.argmax(axis=0), 0], 0)
    stretch = np.arange(example.steps[0] + 1, example.steps[-1] + 1)
    by_step[stretch] = by_note[np.searchsorted(example.steps, stretch) - 1]
    return by_step
