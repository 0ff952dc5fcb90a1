"""Steering, spelled out for one span: what new tunes must do, and what they should lean to."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from melodyeditor.analysis.melody.reduction import structural_notes
from melodyeditor.melody2vec.subwords import Vectors, unit
from melodyeditor.music.grid import STEPS
from melodyeditor.music.notes import Ints, Notes, moved, within
from melodyeditor.music.tolerances import EPSILON
from melodyeditor.suggest.chart import Mask
from melodyeditor.suggest.context import Context
from melodyeditor.suggest.embedding import Embedding
from melodyeditor.suggest.motifs import motif_lags
from melodyeditor.suggest.steering import Steering
from melodyeditor.suggest.tunes import FREE, Tune
from melodyeditor.suggest.weights import (
    FOR_A_GAP,
    FOR_A_LINE,
    FOR_A_NEW_IDEA,
    FOR_EMPTY_BARS,
    WEIGHTS,
    Weights,
)

LIKE_DISTANCE = 0.8  # how much closer "more like this" and an analogy keep to their example
PHRASE_NOTES = 8  # more make a line
BUSIEST = 2.0  # times as many notes
LIFT = 5  # semitones, with the height at its end
NARROWEST = 12  # semitones that the default range has at least
NARROWEST_NEW = 16  # the same where a tune is written from nothing
WIDEST = 36  # semitones of a singer's range that are searched


@dataclass(frozen=True, eq=False)
class Request:
    context: Context
    steering: Steering
    embedding: Embedding
    new_idea: bool = False  # empty bars are to bring figures of their own, and not the song's

    @cached_property
    def weights(self) -> Weights:
        by_example = bool(self.steering.like or self._analogy)
        distance = self.steering.distance - LIKE_DISTANCE * by_example
        changes = FOR_A_GAP if self.context.after.size else FOR_EMPTY_BARS
        if self.new_idea:
            changes = changes | FOR_A_NEW_IDEA
        if self.example.size:
            changes = FOR_A_LINE if self.example.size > PHRASE_NOTES else {}
        return replace(WEIGHTS, **changes).steered(distance, self.steering.height)

    @cached_property
    def example(self) -> Tune:
        """The tune to vary: the original, unless the composer gave another."""
        context, like = self.context, self.steering.like
        if like:
            start = context.span.start
            like = like if context.span.holds(like[0].onset) else moved(like, start - like[0].onset)
            example = context.tune_of(like)
        elif self._analogy:
            example = _varied(context, *self._analogy)
        else:
            return context.written
        return example if example.size else context.written

    @cached_property
    def motifs(self) -> Ints:
        return motif_lags(self.context, self.example)

    @cached_property
    def rhythm(self) -> Ints:
        """The onsets that new rhythms start from."""
        steering, written = self.steering, self.context.written
        if steering.keep_rhythm or steering.keep_count or steering.locked:
            return written.steps
        steps = self.example.steps
        return np.union1d(steps[self.usable[steps]], np.flatnonzero(self.fixed != FREE))

    @cached_property
    def empty(self) -> Mask:
        """The steps for which a tune is to be written from nothing."""
        context, steering = self.context, self.steering
        if len(self.rhythm) and (steering.like or steering.keep_rhythm or steering.keep_count):
            return np.zeros(len(context.chart), bool)
        if steering.locked and (self.fixed[context.written.steps] != FREE).all():
            return context.silences(0.25) & self.usable
        return context.empty & self.usable

    @cached_property
    def locked(self) -> Notes:
        """Those of the span, one an onset."""
        onsets = {note.onset for note in self.context.notes}
        locked = sorted(within(self.steering.locked, self.context.span), key=lambda n: n.pitch)
        return tuple(sorted({n.onset: n for n in locked if n.onset in onsets}.values()))

    @cached_property
    def fixed(self) -> Ints:
        """By step: the pitch that must start there, or FREE."""
        context, steering = self.context, self.steering
        notes = context.notes
        kept = [*notes[: steering.keep_first], *notes[len(notes) - steering.keep_last :]]
        kept += self.skeleton if steering.keep_skeleton else ()
        steps = {note.onset: step for note, step in zip(notes, context.written.steps, strict=True)}
        fixed = np.full(len(context.chart), FREE)
        for note in (*kept, *self.locked):
            fixed[steps[note.onset]] = note.pitch
        return fixed

    @cached_property
    def skeleton(self) -> Notes:
        """The structural notes of each phrase."""
        draft, notes = self.context.draft, self.context.notes
        phrases = [draft.phrases[index] for index in draft.phrases_in(self.context.span)]
        parts = [within(notes, phrase) for phrase in phrases] or [notes]
        return tuple(note for part in parts for note in structural_notes(part, draft.sheet))

    @cached_property
    def usable(self) -> Mask:
        """The steps on which a note may start."""
        context, steering = self.context, self.steering
        usable, times, written = context.playable.copy(), context.times, context.written.steps
        for note in self.locked:
            under = (times > note.onset + EPSILON) & (times < note.end - EPSILON)
            usable[under] = False
        if len(written):
            usable[: written[0]] &= not steering.keep_first
            usable[written[-1] :] &= not steering.keep_last
        usable[written] = True
        return usable

    @cached_property
    def usual_count(self) -> float:
        """How many notes the span would have at the song's own pace."""
        return float(max(len(self.rhythm) + self.empty.sum() / self.context.habits.pace, 1))

    @cached_property
    def count(self) -> float:
        """How many notes to aim for."""
        count = self.usual_count
        if self._analogy and np.array_equal(self.rhythm, self.context.written.steps):
            count *= len(self._analogy[1]) / len(self._analogy[0])
        return float(max(count * BUSIEST**self.steering.density, self.fewest, 1))

    @cached_property
    def fewest(self) -> int:
        """A note for every syllable, unless the composer asks for fewer."""
        syllables = self.context.draft.syllables_in(self.context.span)
        if self.steering.density < 0:
            return 1
        if self.empty.any():
            return max(min(len(syllables), self.usable.sum() * 4 // STEPS), 1)
        if self.steering.keep_rhythm or self.steering.keep_count:
            return 1
        return max(min(len(syllables), len(self.context.notes)), 1)

    @cached_property
    def range(self) -> tuple[int, int]:
        if given := self.steering.pitch_range:
            middle = int(np.clip(self.context.centre, *given))
            return max(given[0], middle - WIDEST // 2), min(given[1], middle + WIDEST // 2)
        voice, lift = self.context.sung_nearby, round(LIFT * self.steering.height)
        if self.example is not self.context.written:
            voice = np.append(voice, self.example.pitches)
        low, high = int(voice.min()), int(voice.max())
        lacking = max((NARROWEST_NEW if self.empty.any() else NARROWEST) - (high - low), 0)
        # What the song sings elsewhere is a safer place to find room.
        pitches = [note.pitch for note in self.context.around] or [low]
        below = np.clip(lacking // 2, lacking - (max(pitches) - high), low - min(pitches))
        below = below if max(pitches) - min(pitches) >= high - low + lacking else lacking // 3
        low, high = low - int(below) + min(lift, 0), high + lacking - int(below) + max(lift, 0)
        return int(np.clip(low, 0, 127 - NARROWEST)), int(np.clip(high, NARROWEST, 127))

    @cached_property
    def lift(self) -> float:
        """Semitones from the example to where new tunes should lie."""
        low, high = self.range
        level = self.example.pitches.mean() if self.example.size else self.context.centre
        margin = min((high - low) / 2, 4) if self.steering.pitch_range else -np.inf
        wanted = np.clip(level + LIFT * self.steering.height, low + margin, high - margin)
        return float(wanted - level)

    @cached_property
    def centre(self) -> float:
        return float(np.clip(self.context.centre + self.lift, *self.range))

    @property
    def feasible(self) -> bool:
        """Whether the notes to keep are in the singer's range."""
        low, high = self.steering.pitch_range or (0, 127)
        kept = self.fixed[self.fixed != FREE]
        return bool(((kept >= low) & (kept <= high)).all())

    @cached_property
    def shift(self) -> int:
        """Semitones from the song to melody2vec's key and octave."""
        notes = self.context.notes
        return self.embedding.shift(
            notes[len(notes) // 2].onset if notes else self.context.span.start
        )

    @cached_property
    def target(self) -> Vectors:
        """The vector to stay near: the example's, or else that of the phrases either side."""
        context = self.context
        if self._analogy and not self.steering.like:
            before, after, own = self.embedding.of_notes([*self._analogy, context.notes])
            return unit(own - before + after)
        tunes = [context.before.part(slice(-12, None)), context.after.part(slice(12))]
        tunes = [self.example] if self.example.size else [tune for tune in tunes if tune.size]
        zero = np.zeros_like(self.embedding.model.subwords.centre)
        return unit(sum((self.embedding.of_tune(tune, self.shift) for tune in tunes), zero))

    @property
    def _analogy(self) -> tuple[Notes, Notes] | None:
        """An empty phrase has no vector and no contour, so it makes none."""
        analogy = self.steering.analogy
        return analogy if analogy and all(analogy) and self.context.notes else None


def _varied(context: Context, before: Notes, after: Notes) -> Tune:
    """The span's tune, risen and fallen as `before` did, in the new rhythm if it had the old."""
    written = context.written
    old, new = (Tune.of(context.draft.sheet.grid, notes) for notes in (before, after))
    own, steps = written.steps - written.steps[0], written.steps
    if np.array_equal(old.steps - old.steps[0], own):
        steps = context.chart.clipped(new.steps - new.steps[0] + steps[0])
        steps = steps[context.playable[steps]]
    through = (steps - steps[0]) * np.ptp(old.steps) // max(own[-1], 1)
    rise = new.sounding(new.steps[0] + through) - old.sounding(old.steps[0] + through)
    return Tune(steps, (written.sounding(steps) + rise).clip(0, 127))
