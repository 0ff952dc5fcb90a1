"""The rhythms that a round of the search sets pitches to."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np

from melodyeditor.music.grid import STEPS
from melodyeditor.music.notes import Floats, Ints
from melodyeditor.suggest.chart import Mask
from melodyeditor.suggest.forms import add_forms
from melodyeditor.suggest.melody_model import MelodyModel
from melodyeditor.suggest.pitch_model import BREATH
from melodyeditor.suggest.prosody import Prosody
from melodyeditor.suggest.request import Request
from melodyeditor.suggest.retrieval import PhraseIndex
from melodyeditor.suggest.sampling import Rhythms, Templates, sample
from melodyeditor.suggest.tunes import FREE

VARIED, COMPOSED = 26, 128  # rhythms drawn in a round
RETRIEVED = 6  # of them are those of melody2vec's neighbours, and as many those of bars nearby
OWN_ONSET, KEEPING_UP = 0.7, 5.0  # nats, in drawing a new rhythm
REDRAWN = 0.3  # of the figures of a line, in each new rhythm
NEW = 0.3  # nats a note, for not being the original's rhythm
ODD = 4.0  # times its surprise, as beside the original an odd rhythm sounds like a slip
FEW = 6  # notes; an odd rhythm is no less odd for being shorter
FAULT = 3.0  # nats, for each bar too long without a breath, or a fault as bad


@dataclass(frozen=True, eq=False)
class RhythmSource:
    model: MelodyModel
    index: PhraseIndex
    request: Request
    random: np.random.Generator
    check: Callable[[], None]

    def best(self, count: int) -> tuple[Rhythms, Floats]:
        """Up to `count` different rhythms with their scores."""
        request, prosody = self.request, Prosody(self.request)
        drawn = self._composed(prosody) if request.empty.any() else self._varied()
        sizes = drawn.struck.sum(axis=1)
        allowed = sizes >= request.fewest
        if request.steering.keep_count and request.context.notes:
            allowed &= sizes == len(request.rhythm)
        steered = (sizes - request.usual_count) * (request.count - request.usual_count) > 0
        if (allowed & steered).any() and abs(request.steering.density) >= 0.5:
            allowed &= steered
        firsts = {row.tobytes(): at for at, row in reversed(list(enumerate(drawn.struck)))}
        drawn = drawn.take(np.array(sorted(at for at in firsts.values() if allowed[at]), np.int64))
        if not len(drawn.struck):
            return drawn, drawn.surprise
        scores = _scores(request, drawn)
        rows = np.argsort(-scores, kind="stable")[: 2 * count]
        scores[rows] -= [prosody.cost(np.flatnonzero(drawn.struck[row])) for row in rows]
        rows = rows[np.argsort(-scores[rows], kind="stable")[:count]]
        return drawn.take(rows), scores[rows]

    def _varied(self) -> Rhythms:
        request, steering = self.request, self.request.steering
        # Few of those drawn will do if the number of notes matters.
        is_strict = (
            steering.keep_count or request.fewest > 1 or request.count != request.usual_count
        )
        templates = self._original(1 if steering.keep_rhythm else COMPOSED if is_strict else VARIED)
        grid = request.context.on_grid(finer=request.count > request.usual_count) & request.usable
        change = abs(np.log2(request.count / request.usual_count))
        figures, loose = _figures(request), _loose(request, change)
        for forced, free, lags in list(zip(*templates, strict=True))[1:]:
            chosen = self.random.random(len(figures)) < REDRAWN + change + steering.keep_count / 2
            chosen[self.random.integers(len(figures))] = True
            for first, *repeats in (figures[figure] for figure in np.flatnonzero(chosen)):
                free[first] = (loose & (grid | forced))[first]
                for repeat in repeats:
                    lags[repeat] = (repeat.start - first.start) * loose[repeat]
                for stretch in (first, *repeats):
                    forced[stretch] &= ~loose[stretch]
        if not steering.keep_rhythm and not change:
            for row, steps in enumerate(self._retrieved(grid), start=1):
                templates.forced[row] = templates.open[row] = templates.lags[row] = False
                templates.forced[row, steps] = True
            for row, lag in enumerate(request.context.echoes, start=1 + RETRIEVED):
                templates.forced[row], templates.open[row] = templates.forced[0] & ~loose, False
                templates.lags[row] = lag * loose
        bias = partial(self._bias, loose)
        return sample(self.model, request, templates, self.random, self.check, bias)

    def _bias(self, loose: Mask, sung: Ints, _now: Ints, steps: Ints) -> Floats:
        """Away from the original's onsets, which the model would mostly choose again, and towards
        its number of notes where that matters."""
        request, own = self.request, self.request.rhythm
        reached = np.searchsorted(own, steps)
        is_own = own.take(reached, mode="clip") == steps
        # It may run a note ahead or behind on the way, but not at a breath or at the end.
        behind, settles = reached - sung[:, None], ~loose[steps]
        astray = np.abs(behind) if request.steering.keep_count else np.maximum(behind, 0)
        counts = request.steering.keep_count or request.fewest > 1
        return np.asarray(
            -OWN_ONSET * is_own - KEEPING_UP * counts * np.maximum(astray - ~settles, 0)
        )

    def _retrieved(self, grid: Mask) -> list[Ints]:
        """The rhythms of the nearest phrases that are as long as the original."""
        request, own = self.request, self.request.rhythm
        kept = np.flatnonzero(request.fixed != FREE)
        found = own[0] + self.index.rhythms(request.target, int(own[-1] - own[0]), RETRIEVED)
        playable = grid | np.isin(np.arange(len(grid)), own)
        return [steps for steps in found if playable[steps].all() and np.isin(kept, steps).all()]

    def _composed(self, prosody: Prosody) -> Rhythms:
        request = self.request
        is_quick = request.empty.sum() / request.count < 0.55 * STEPS
        grid = request.context.on_grid(finer=is_quick and request.count > request.usual_count)
        templates = self._original(COMPOSED // 2 if request.new_idea else COMPOSED)
        if prosody.leads:
            templates.open[:] = grid & request.empty
            return sample(self.model, request, templates, self.random, self.check, prosody.bias)
        add_forms(request, templates, grid, self.random)
        return sample(self.model, request, templates, self.random, self.check)

    def _original(self, count: int) -> Templates:
        templates = Templates.blank(count, len(self.request.context.chart))
        templates.forced[:, self.request.rhythm] = True
        return templates


def _figures(request: Request) -> list[list[slice]]:
    """The span in half bars or bars, grouped so that a figure and its repeats change together."""
    context, steps = request.context, request.rhythm
    chart, figures = context.chart, dict[bytes, list[slice]]()
    edges = np.flatnonzero(chart.strength[context.start + 1 : context.end] >= 3) + context.start + 1
    for first, end in pairwise([context.start, *edges.tolist(), context.end]):
        inside = steps[(steps >= first) & (steps < end)] - first
        pattern = np.append(inside, [chart.place[first], end - first])
        figures.setdefault(pattern.tobytes(), []).append(slice(first, end))
    return list(figures.values())


def _loose(request: Request, change: float) -> Mask:
    """The steps that a new rhythm may change: it starts, and mostly breathes, where the old did."""
    context, steps = request.context, request.rhythm
    loose = request.fixed == FREE
    loose[: steps[0] + 1] = False
    gaps = np.diff(steps, append=max(context.closing, steps[-1] + BREATH))
    for step, gap in zip(steps[gaps >= BREATH], gaps[gaps >= BREATH], strict=True):
        # A slow tune has long notes that are not breaths, and a busier one needs their room.
        if gap > 1.5 * np.median(gaps) or step == steps[-1]:
            is_counted = request.steering.keep_count or request.fewest > 1
            roomy = change > 0.5 or len(steps) < 4 or is_counted
            room = 1 + min(gap // 2, BREATH) * roomy
            loose[step + room : step + gap + (change < 0.5)] = False
    loose[steps[-1] + BREATH :] = False
    return np.asarray(loose)


def _scores(request: Request, rhythms: Rhythms) -> Floats:
    """In nats. Each term but the first is a fault that the model overlooks."""
    context, weights, sizes = request.context, request.weights, rhythms.struck.sum(axis=1)
    steered = abs(np.log2(request.count / request.usual_count))
    surprise = np.maximum(rhythms.surprise, weights.plain * request.empty.any())
    is_own = (sizes == len(request.rhythm)) & rhythms.struck[:, request.rhythm].all(axis=1)
    if is_own.any() and not request.empty.any():
        # The composer's rhythm has its reasons, so a plainer one is no better.
        surprise = ODD * np.where(is_own, surprise.min() - NEW, surprise)
    scores = -max(request.count, FEW) * surprise
    scores -= (
        (weights.density + 6 * steered) * request.count * np.abs(np.log(sizes / request.count))
    )
    if not request.empty.any():
        return scores
    bars = (context.end - context.start) / context.bar
    # An idea that the composer has just written counts for more than the rest of the song.
    models = context.before.steps[-context.idea :] if context.idea else context.nearby.steps
    known = _bar_rhythms(request, models) - {b""}
    for row, struck in enumerate(rhythms.struck):
        steps = np.flatnonzero(struck)
        gaps = np.diff(steps, append=context.closing)
        breath = min(max(BREATH, 1.5 * np.median(gaps)), context.bar)
        breaths = np.r_[context.start, steps[gaps >= breath], context.end]
        waits = np.r_[2 * (steps[0] - context.start), np.diff(steps, append=context.end)]
        faults = (
            np.maximum(np.diff(breaths) / max(context.bar, 3 * STEPS) - 4, 0).sum(),  # breathless
            np.maximum(waits / context.bar - 1.75, 0).sum() * 5,  # silent
            max(np.bincount(gaps).max() / len(gaps) - 0.65, 0) * request.count / 2,  # monotonous
            max(1 - gaps[-1] / context.bar, 0) * (context.finality - 1),  # cut off
            max(weights.variety * bars**0.75 - len(_bar_rhythms(request, steps)), 0),  # mechanical
        )
        strangers = len(_bar_rhythms(request, steps) - known) if known else 0
        scores[row] -= FAULT * sum(faults) + weights.stranger * strangers
    return scores


def _bar_rhythms(request: Request, steps: Ints) -> set[bytes]:
    places = request.context.chart.place[steps]
    return {bar.tobytes() for bar in np.split(places, np.flatnonzero(np.diff(steps - places)) + 1)}
