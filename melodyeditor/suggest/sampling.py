"""Drawing rhythms from the melody model, each to a template."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from melodyeditor.music.notes import Floats, Ints
from melodyeditor.suggest import rhythm_model
from melodyeditor.suggest.chart import Mask
from melodyeditor.suggest.melody_model import MelodyModel
from melodyeditor.suggest.request import Request
from melodyeditor.suggest.rhythm_model import GAPS

DENSITY_PULL = 1.5  # nats for halving a gap, for each doubling of the notes that is asked for

# Log-odds for the next note, from how many the span has so far, the last one's step, and the
# steps that it might fall on.
Bias = Callable[[Ints, Ints, Ints], Floats]


class Templates(NamedTuple):
    """By rhythm and step."""

    forced: Mask  # a note starts here
    open: Mask  # one may
    lags: Ints  # one does if one did so many steps earlier; 0 where nothing is copied

    @staticmethod
    def blank(count: int, length: int) -> "Templates":
        forced, free = np.zeros((2, count, length), bool)
        return Templates(forced, free, np.zeros((count, length), np.int64))


class Rhythms(NamedTuple):
    struck: Mask  # by rhythm and step, in the span alone
    lags: Ints  # as in their templates
    surprise: Floats  # the model's, in nats a note

    def take(self, rows: Ints | Mask) -> "Rhythms":
        return Rhythms(self.struck[rows], self.lags[rows], self.surprise[rows])


def sample(
    model: MelodyModel,
    request: Request,
    templates: Templates,
    random: np.random.Generator,
    check: Callable[[], None],
    bias: Bias | None = None,
) -> Rhythms:
    context = request.context
    chart, closing, count = context.chart, context.closing, len(templates.forced)
    pace = context.habits.pace * request.usual_count / request.count
    habits = context.habits._replace(pace=pace)
    ahead = np.arange(1, GAPS + 1)
    pull = -DENSITY_PULL * np.log2(request.count / request.usual_count) * np.log2(ahead)

    struck = np.zeros_like(templates.forced)
    struck[:, context.before.steps] = struck[:, context.after.steps] = True
    forced = templates.forced.copy()
    forced[:, closing] = True
    # After a long silence the tune comes in as if its last note had been a bar before.
    lead = context.before.steps[-rhythm_model.RECENT :]
    if not len(lead) or lead[-1] < context.start - 2 * context.bar:
        lead = np.array([max(context.start - chart.place[context.start] - context.bar, 0)])
    recent = np.tile(rhythm_model.recent_onsets(lead)[-1], (count, 1))

    sung, nats = np.zeros(count, np.int64), np.zeros(count)
    while len(rows := np.flatnonzero(recent[:, 0] < closing)):
        check()
        row, now = rows[:, None], recent[rows, 0]
        logs = model.gap_logs(*rhythm_model.inputs(chart, habits, struck, rows, recent[rows]))
        steps = chart.clipped(now[:, None] + ahead)
        lags = templates.lags[row, steps]
        copied = (lags != 0) & struck[row, chart.clipped(steps - lags)] & request.usable[steps]
        due = forced[row, steps] | copied
        allowed = (due | templates.open[row, steps]) & (np.cumsum(due, axis=1) - due == 0)
        odds = logs / request.weights.temperature + pull + random.gumbel(size=logs.shape)
        odds += bias(sung[rows], now, steps) if bias else 0
        # With nowhere to land, it waits as long as it can and looks again.
        lands = allowed.any(axis=1)
        gaps = np.where(lands, np.where(allowed, odds, -np.inf).argmax(axis=1), GAPS - 1)
        onsets = now + gaps + 1
        new = lands & (onsets < closing)
        struck[rows[new], onsets[new]] = True
        sung[rows] += new
        nats[rows] -= logs[np.arange(len(rows)), gaps]
        recent[rows] = np.column_stack([onsets, recent[rows, :-1]])
    struck[:, : context.start] = struck[:, context.end :] = False
    return Rhythms(struck, templates.lags, nats / (sung + 1))
