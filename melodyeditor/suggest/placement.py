"""Finished tunes in their place in the song, and how likely the melody model finds them there."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from melodyeditor.music.notes import Floats, Ints
from melodyeditor.suggest import pitch_model, rhythm_model
from melodyeditor.suggest.chart import Mask
from melodyeditor.suggest.layout import Layout
from melodyeditor.suggest.melody_model import MelodyModel
from melodyeditor.suggest.request import Request
from melodyeditor.suggest.sampling import Rhythms
from melodyeditor.suggest.tunes import FREE, Tunes

FOLLOWING = 8  # notes after the span, enough to hear whether a tune prepares the next phrase
BATCH = 512  # notes at a time, which stay in the cache and take little memory
UNLIKELY = -8.0  # nats; a note that is less likely is no worse for it


@dataclass(frozen=True, eq=False)
class Placement:
    """Arrays are by tune, then by note as in the layout."""

    model: MelodyModel
    layout: Layout
    tunes: Tunes
    rows: Ints  # each tune's rhythm in the layout

    @classmethod
    def of(cls, model: MelodyModel, request: Request, tunes: Tunes) -> Self:
        rhythms = {steps.tobytes(): steps for steps in tunes.steps}
        order = {key: row for row, key in enumerate(rhythms)}
        struck = np.zeros((len(rhythms), len(request.context.chart)), bool)
        np.put_along_axis(struck, np.array(list(rhythms.values())), True, axis=1)
        unplanned = Rhythms(struck, np.zeros(struck.shape, np.int64), np.zeros(len(struck)))
        rows = np.array([order[steps.tobytes()] for steps in tunes.steps])
        tunes = tunes.trimmed()
        return cls(model, Layout(request, unplanned, FOLLOWING), tunes, rows)

    @cached_property
    def own(self) -> slice:
        """The span's notes among `pitches`."""
        return slice(self.layout.first, self.layout.first + self.tunes.pitches.shape[1])

    @cached_property
    def pitches(self) -> Ints:
        """With the notes before and after, and FREE past the last."""
        pitches: Ints = self.layout.given[self.rows]
        np.copyto(pitches[:, self.own], self.tunes.pitches, where=self.tunes.real)
        return pitches

    @cached_property
    def moves(self) -> Ints:
        """Semitones to each of `pitches`, or 0 where there is no move."""
        pitches = self.pitches
        return np.where(pitches == FREE, 0, np.diff(pitches, prepend=pitches[:, :1]))

    @cached_property
    def later(self) -> Mask:
        """Which of the scored notes come after the span."""
        return (self.layout.scored & ~self.layout.inside)[self.rows]

    @cached_property
    def pitch_logs(self) -> Floats:
        """The log-probability of each scored note's pitch."""
        places, found = self.layout.places, np.zeros(self.later.shape)
        embedded, scored = self.model.embed_places(places), self.layout.scored[self.rows]
        for batch in np.array_split(np.argwhere(scored), scored.sum() // BATCH + 1):
            tune, note = batch.T
            at = self.rows[tune], note
            heard, base = places.heard[at].T, places.base[at]
            heard = pitch_model.from_base(self.pitches[tune, heard], base, heard >= 0)
            logs = self.model.pitch_logs(embedded[at], places.profiles[at], heard[..., None])[:, 0]
            sung = pitch_model.from_base(self.pitches[tune, self.layout.first + note], base)
            found[tune, note] = logs[np.arange(len(sung)), sung]
        return np.maximum(found, UNLIKELY)

    @cached_property
    def gap_logs(self) -> Floats:
        """The log-probability of the gap before each scored note."""
        layout, context = self.layout, self.layout.request.context
        struck = layout.rhythms.struck.copy()
        struck[:, context.before.steps] = struck[:, context.after.steps] = True
        row, note = np.nonzero(layout.scored)
        recent = rhythm_model.recent_onsets(layout.onsets)[
            row, np.maximum(layout.first + note - 1, 0)
        ]
        inputs = rhythm_model.inputs(context.chart, context.habits, struck, row, recent)
        gaps = layout.gaps_before[row, note].clip(1, rhythm_model.GAPS)
        found = np.zeros(layout.scored.shape)
        found[row, note] = self.model.gap_logs(*inputs)[np.arange(len(gaps)), gaps - 1]
        found[:, 0] *= layout.first > 0  # a song's first note has no gap before it
        return np.maximum(found, UNLIKELY)[self.rows]
