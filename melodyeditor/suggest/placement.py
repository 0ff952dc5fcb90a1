"""Finished tunes in their place in the song, and how likely the melody model finds them there."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from melodyeditor.music.harmony.scales import THIRD
from melodyeditor.music.notes import Floats, Ints
from melodyeditor.suggest import pitch_model
from melodyeditor.suggest.layout import Layout
from melodyeditor.suggest.melody_model import MelodyModel
from melodyeditor.suggest.request import Request
from melodyeditor.suggest.sampling import Rhythms
from melodyeditor.suggest.tunes import FREE, Tunes

FOLLOWING = (5, 12)  # notes that are heard after a span: as many as it has, within these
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
        following = round(np.clip(request.count, *FOLLOWING))
        return cls(model, Layout(request, unplanned, following), tunes, rows)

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
    def pitch_logs(self) -> Floats:
        """The log-probability of each scored note's pitch."""
        places, scored = self.layout.places, self.layout.scored[self.rows]
        listener, found = self.model.listening(places), np.zeros(scored.shape)
        for batch in np.array_split(np.argwhere(scored), scored.sum() // BATCH + 1):
            tune, note = batch.T
            logs = listener.logs(self.rows[tune], note, self.pitches, tune)
            base = places.base[self.rows[tune], note]
            sung = pitch_model.from_base(self.pitches[tune, self.layout.first + note], base)
            found[tune, note] = logs[np.arange(len(sung)), sung]
        return np.maximum(found, UNLIKELY)

    @cached_property
    def later_logs(self) -> Floats:
        """That of the notes after the span, together."""
        later = (self.layout.scored & ~self.layout.inside)[self.rows]
        return np.asarray((self.pitch_logs * later).sum(axis=1))

    @cached_property
    def contour(self) -> Ints:
        """The example's pitch at each of the tune's notes, or FREE."""
        return self.layout.contour[self.rows, : self.tunes.pitches.shape[1]]

    @cached_property
    def contrast(self) -> Floats:
        """How audibly each tune departs from the example: 1 if every note moves a third."""
        known = self.tunes.real & (self.contour != FREE)
        moved = np.minimum(np.abs(self.tunes.pitches - self.contour) / THIRD, 1)
        return np.asarray((moved * known).sum(axis=1) / self.tunes.sizes)
