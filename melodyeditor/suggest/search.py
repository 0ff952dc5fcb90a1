"""A beam search for pitches, run side by side in many lanes, each with its rhythm and proposal."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from melodyeditor.music.harmony.scales import degrees_of
from melodyeditor.music.notes import Floats, Ints
from melodyeditor.suggest.constraints import BY_HISTORY, BY_PLACE, FORBIDDEN, Beams, Guidance
from melodyeditor.suggest.layout import Layout
from melodyeditor.suggest.melody_model import MelodyModel
from melodyeditor.suggest.pitch_model import from_base
from melodyeditor.suggest.proposals import Proposals
from melodyeditor.suggest.tunes import FREE, Tunes


class Found(NamedTuple):
    """By tune."""

    tunes: Tunes
    lanes: Ints
    scores: Floats  # the model's log-likelihood and the constraints', in nats


def search(
    model: MelodyModel,
    layout: Layout,
    proposals: Proposals,
    width: int,
    noise: Callable[[tuple[int, ...]], Floats],
    check: Callable[[], None],
) -> Found:
    """Up to `width` tunes from each lane. `noise` is added to the choice of each note."""
    request, options, first = layout.request, layout.options, layout.first
    listener, rhythm = model.listening(layout.places), proposals.rhythm
    by_place = np.sum([constraint(layout) for constraint in BY_PLACE], axis=0)
    constraints = [constraint(layout, proposals) for constraint in BY_HISTORY]
    guidance = Guidance(layout, proposals)

    trust = np.where(layout.inside, request.weights.likelihood, request.weights.leading_on)

    lanes = np.arange(len(rhythm))
    lane = lanes[:, None]
    pitches = np.repeat(layout.given[rhythm].T[..., None], width, axis=2)
    scores = np.where(np.arange(width) == 0, 0.0, FORBIDDEN) * np.ones((len(lanes), 1))
    steered = scores.copy()
    tune = np.repeat(rhythm[:, None], width, axis=1)  # the same number for the same notes so far
    for note in range(layout.scored.shape[1]):
        check()
        # Lanes often arrive at the same tune, which the model need hear only once.
        _, distinct, tune = np.unique(tune, return_index=True, return_inverse=True)
        at, row = first + note, rhythm[distinct // width]
        logs = listener.logs(row, note, pitches.reshape(len(pitches), -1).T, distinct)
        logs = np.take_along_axis(logs, from_base(options, layout.places.base[row, note, None]), 1)
        gains = (trust[row, note, None] * logs + by_place[row, note])[tune]

        recent = pitches[np.maximum(at - np.arange(1, 4), 0), ..., None]
        recent[recent == FREE] = round(request.centre)
        scale = layout.scale[rhythm, note, None, None]
        shifts = degrees_of(options - scale) - degrees_of(recent[0] - scale)
        beams = Beams(note, pitches, recent, options - recent[0], shifts)
        for constraint in constraints:
            gains += constraint.scores(beams)
        leads = gains + guidance.scores(beams) + noise((len(lanes), 1, len(options)))
        # A lane that has finished carries its tunes on unchanged.
        done = ~layout.scored[rhythm, note]
        gains[done] = leads[done] = np.where(options == options[0], 0, FORBIDDEN)

        totals = (steered[..., None] + leads).reshape(len(lanes), -1)
        best = np.argpartition(-totals, width - 1, axis=1)[:, :width]
        parents, chosen = np.divmod(best, len(options))
        steered, scores = totals[lane, best], scores[lane, parents] + gains[lane, parents, chosen]
        tune = tune[lane, parents] * len(options) + chosen
        pitches[first:at] = pitches[first:at, lane, parents]
        pitches[at] = np.where(layout.inside[rhythm, note, None], options[chosen], pitches[at])

    rows, beams_kept = np.nonzero(scores > FORBIDDEN / 2)
    sizes = layout.sizes[rhythm[rows]]
    notes = np.minimum(np.arange(layout.sizes.max()), sizes[:, None] - 1)
    tunes = Tunes(
        layout.steps[rhythm[rows, None], notes],
        pitches[first + notes, rows[:, None], beams_kept[:, None]],
        sizes,
    )
    return Found(tunes, rows, scores[rows, beams_kept])
