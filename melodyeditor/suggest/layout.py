"""Rhythms laid out as notes, with all that is known of each note before it has a pitch."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from melodyeditor.music.harmony.scales import IN_SCALE
from melodyeditor.music.notes import Floats, Ints
from melodyeditor.suggest import pitch_model
from melodyeditor.suggest.chart import CHORD_TONES, Mask
from melodyeditor.suggest.request import Request
from melodyeditor.suggest.rhythm_model import GAPS
from melodyeditor.suggest.sampling import Rhythms
from melodyeditor.suggest.tunes import FREE

JOINED = 3  # notes after the span whose likelihood counts, which is what makes a tune lead on
RINGING = np.array([0, 3, 6, 9, 12, 18])  # steps into a note at which its harmony is heard


@dataclass(frozen=True, eq=False)
class Layout:
    """The notes of some rhythms, in place between those before and after the span.

    Arrays are by rhythm, then by note. Most run from the span's first note to the last that is
    scored; `onsets` and `given` also hold the context, with the span's first note at `first`.
    """

    request: Request
    rhythms: Rhythms
    following: int = JOINED  # notes after the span that are scored too

    @cached_property
    def sizes(self) -> Ints:
        return np.asarray(self.rhythms.struck.sum(axis=1))

    @property
    def first(self) -> int:
        return self.request.context.before.size

    @cached_property
    def onsets(self) -> Ints:
        """Rows are padded with notes far apart."""
        context, rows = self.request.context, []
        for struck, size in zip(self.rhythms.struck, self.sizes, strict=True):
            steps = np.concatenate(
                [context.before.steps, np.flatnonzero(struck), context.after.steps]
            )
            rows.append(
                np.append(steps, steps[-1] + GAPS * np.arange(1, self.sizes.max() - size + 2))
            )
        return np.array(rows)

    @cached_property
    def given(self) -> Ints:
        """The pitches that are settled, or FREE."""
        context, pitches = self.request.context, self.request.fixed.copy()
        for tune in (context.before, context.after):
            pitches[tune.steps] = tune.pitches
        real = (
            np.arange(self.onsets.shape[1]) < self.first + self.sizes[:, None] + context.after.size
        )
        return np.where(real, pitches[context.chart.clipped(self.onsets)], FREE)

    @cached_property
    def scored(self) -> Mask:
        context = self.request.context
        carries_on = (context.after.steps < context.end + GAPS).any()
        joined = min(self.following, context.after.size) * carries_on
        return np.arange(self.sizes.max() + joined) < self.sizes[:, None] + joined

    @cached_property
    def own(self) -> slice:
        return slice(self.first, self.first + self.scored.shape[1])

    @cached_property
    def inside(self) -> Mask:
        return np.arange(self.scored.shape[1]) < self.sizes[:, None]

    @cached_property
    def steps(self) -> Ints:
        return self.request.context.chart.clipped(self.onsets[:, self.own])

    @cached_property
    def gaps(self) -> Ints:
        """To the next note."""
        return np.diff(self.onsets)[:, self.own]

    @cached_property
    def gaps_before(self) -> Ints:
        return np.diff(self.onsets, prepend=-GAPS)[:, self.own]

    @cached_property
    def scale(self) -> Ints:
        return self.request.context.chart.scale[self.steps]

    @cached_property
    def in_key(self) -> Mask:
        """By pitch class too."""
        return IN_SCALE[(np.arange(12) - self.scale[..., None]) % 12]

    @cached_property
    def in_chord(self) -> Floats:
        """By pitch class too: the share of the note's time for which that is a chord tone.

        Where there is no chord, every note of the key is one. A short note that is tied over into
        a new chord belongs to that chord.
        """
        chart = self.request.context.chart
        heard = self.gaps[..., None] > RINGING
        early = (chart.until_change[self.steps] <= 6) & (self.gaps > chart.until_change[self.steps])
        moments = (self.steps + early * chart.until_change[self.steps])[..., None] + RINGING
        moments = np.minimum(moments, (self.steps + self.gaps - 1)[..., None])
        tones = chart.tones[chart.clipped(moments)]
        fits = np.where(tones[..., None] > 0, CHORD_TONES[tones], self.in_key[:, :, None])
        return np.asarray((fits * heard[..., None]).sum(axis=2) / heard.sum(axis=2, keepdims=True))

    @cached_property
    def rubs(self) -> Floats:
        """By pitch class too: how far it is a semitone above a chord tone."""
        return np.roll(self.in_chord, 1, axis=2)

    @cached_property
    def false_relations(self) -> Floats:
        """By pitch class too: how far it is the key's own note where the chord has altered that."""
        altered = self.in_chord * ~self.in_key
        return np.maximum(np.roll(altered, 1, axis=2), np.roll(altered, -1, axis=2))

    @cached_property
    def places(self) -> pitch_model.Places:
        """What the melody model knows of each note."""
        context, centre = self.request.context, np.array(self.request.centre)
        return pitch_model.places(context.chart, self.onsets, self.own, centre, context.usage)

    @cached_property
    def prominence(self) -> Floats:
        """How much a note's harmony matters: about 1 for a half note or on a bar line."""
        strength = self.request.context.chart.strength[self.steps]
        length = (self.gaps.clip(5, 30) - 5) / 25
        return np.asarray(length + np.array([0, 0, 0.05, 0.4, 0.65])[strength])

    @cached_property
    def partners(self) -> Ints:
        """The note, counted as in `onsets`, that each repeats the move to; -1 if there is none."""
        rows = np.arange(len(self.steps))[:, None]
        planned = self.rhythms.lags[rows, self.steps]
        lags = np.where(self.request.empty[self.steps], planned, self.request.motifs[self.steps])
        lags = np.where(lags == 0, planned, lags)
        found = self.notes_back(lags)
        linked = self.inside & (lags != 0) & (found > 0)
        linked &= self.onsets[rows, found - 1] == self.steps - lags - self.gaps_before
        linked &= (lags > 0) | (self.given[rows, found] != FREE) & (
            self.given[rows, found - 1] != FREE
        )
        linked[:, 0] = False
        return np.where(linked, found, -1)

    def notes_back(self, lags: Ints | int) -> Ints:
        """The note, counted as in `onsets`, that starts `lags` steps before each, or -1."""
        found = self.notes_sounding(lags)
        return np.where(np.take_along_axis(self.onsets, found, 1) == self.steps - lags, found, -1)

    def notes_sounding(self, lags: Ints | int) -> Ints:
        """The last to have started by then, or the first of all."""
        rows = np.arange(len(self.steps))[:, None]
        apart = rows * 2**32  # so that one search serves every row
        found = np.searchsorted((self.onsets + apart).ravel(), self.steps + apart - lags, "right")
        return np.asarray(np.maximum(found - 1 - rows * self.onsets.shape[1], 0))

    @cached_property
    def contour(self) -> Ints:
        """The example's pitch at each note, or FREE where it has none."""
        example = self.request.example
        if not example.size:
            return np.full(self.steps.shape, FREE)
        return np.where(self.request.empty[self.steps], FREE, example.sounding(self.steps + 2))

    @cached_property
    def tension(self) -> Floats:
        """How far the example is off the chord at each note."""
        fit = np.take_along_axis(self.in_chord, self.contour[..., None] % 12, axis=2)[..., 0]
        return np.where(self.contour == FREE, 0, 1 - fit)

    @cached_property
    def models(self) -> Ints:
        """The same, but where new bars take their rhythm from the song, the song's pitch there."""
        rows = np.arange(len(self.steps))[:, None]
        lags = self.rhythms.lags[rows, self.steps]
        found = self.notes_back(lags)
        borrowed = np.where((found >= 0) & (lags != 0), self.given[rows, found], FREE)
        return np.where(self.contour == FREE, borrowed, self.contour)

    @cached_property
    def options(self) -> Ints:
        """Every pitch that some note may take, rising by semitones."""
        fixed = self.request.fixed
        pitches = [*self.request.range, *fixed[fixed != FREE]]
        low, high = min(pitches), max(pitches)
        following = self.request.context.after.pitches[:JOINED].clip(low - 12, high + 12)
        return np.arange(following.min(initial=low), following.max(initial=high) + 1)
