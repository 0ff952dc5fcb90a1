"""From steps and pitches to notes that are played the way the song's own are."""

from bisect import bisect_left
from itertools import pairwise
from math import ceil
from statistics import median

import numpy as np

from melodyeditor.music.edits.melody import storable
from melodyeditor.music.grid import STEPS
from melodyeditor.music.notes import Note, Notes, nearest
from melodyeditor.music.tolerances import EPSILON
from melodyeditor.music.words import underlay
from melodyeditor.suggest.context import Context
from melodyeditor.suggest.pitch_model import BREATH
from melodyeditor.suggest.tunes import Tune

LEGATO = 0.95  # of the gap to the next note, in a song that has no melody yet
STACCATO = 0.55  # a note that sounds for less stays short, however long the gap after it
SHORTEST_BREATH, LONGEST_BREATH = 0.5, 1.0  # quarter notes
LONGEST_HELD = 6.0
SIXTEENTH = 0.25


class Interpreter:
    """Gives new notes the dynamics, articulation and feel of those that they replace or follow."""

    def __init__(self, context: Context, locked: Notes = ()) -> None:
        self._context, self._locked = context, {note.onset: note for note in locked}
        self._times: list[float] = context.times.tolist()
        self._steps: list[int] = context.written.steps.tolist()
        self._syllables = context.draft.syllables_in(context.span)
        self._share = median(_shares(context.notes) or _shares(context.around) or [LEGATO])
        self._velocity = round(median([note.velocity for note in context.around] or [80]))

    def play(self, tune: Tune) -> Notes:
        context, steps = self._context, tune.steps.tolist()
        onsets = [self._times[step] for step in steps]
        limits, in_word = [*onsets[1:], context.span.end], self._in_word(onsets)
        notes = []
        for index, pitch in enumerate(tune.pitches.tolist()):
            onset, following = onsets[index], steps[index + 1] if index + 1 < len(steps) else None
            end = min(self._end(steps[index], following, index in in_word), limits[index])
            for held in context.held:
                if held.pitch == pitch and held.onset > onset + EPSILON:
                    end = min(end, held.onset)
            velocity = nearest(context.notes, onset).velocity if context.notes else self._velocity
            notes.append(self._locked.get(onset) or Note(onset, end - onset, pitch, velocity))
        return storable(context.draft.song, notes)

    def _end(self, step: int, following: int | None, in_word: bool) -> float:
        context = self._context
        # The old note that came last before the following one says when to breathe.
        index = bisect_left(self._steps, context.end if following is None else following) - 1
        old = context.notes[index] if index >= 0 else None
        old_following = self._steps[index + 1] if index + 1 < len(self._steps) else None
        if old and (self._steps[index], old_following) == (step, following):
            return old.end
        end = self._new_end(step, following, old if old_following == following else None, in_word)
        if context.draft.song.bar_lines:  # a score needs lengths that can be written
            return ceil(end / SIXTEENTH - EPSILON) * SIXTEENTH
        return end

    def _new_end(self, step: int, following: int | None, old: Note | None, in_word: bool) -> float:
        context, onset = self._context, self._times[step]
        limit = self._times[context.end if following is None else following]
        gap = limit - onset
        if old and not context.empty[step] and not in_word:
            return max(old.end, onset + min(old.duration, 0.5, gap * self._share))
        if gap * STEPS >= BREATH + STEPS / 2 and not in_word:
            breath = min(max(gap // 2 / 2, SHORTEST_BREATH), LONGEST_BREATH)
            return onset + min(gap - breath, LONGEST_HELD)
        return onset + self._share * (
            min(gap, 1) if self._share < STACCATO and not in_word else gap
        )

    def _in_word(self, onsets: list[float]) -> set[int]:
        """The notes after which a word goes on, so that there must be no breath."""
        if not self._syllables:
            return set()
        firsts = underlay.setting(self._syllables, self._context.notes, np.array(onsets))
        sung = zip(self._syllables, pairwise([*firsts, len(onsets)]), strict=True)
        return {
            note for syllable, (a, b) in sung for note in range(a, b - (not syllable.continues))
        }


def _shares(notes: Notes) -> list[float]:
    """How much of the gap to the next note each note sounds for, where that is not a breath."""
    gaps = ((a.duration, b.onset - a.onset) for a, b in pairwise(notes))
    return [min(duration / gap, 1) for duration, gap in gaps if 0 < gap * STEPS < BREATH]
