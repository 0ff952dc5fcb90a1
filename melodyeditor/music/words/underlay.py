"""Setting syllables to notes."""

from collections.abc import Mapping, Sequence

import numpy as np

from melodyeditor.music.lyrics import Lyrics, sung_in
from melodyeditor.music.notes import Floats, Note, Notes, Span
from melodyeditor.music.tolerances import EARLY
from melodyeditor.music.words.stress import guessed_stresses, runs_on

PAUSE = 1.5  # quarter notes from one note to the next that leave room for a breath
# What a setting loses, beside one for each quarter note that a sung syllable moves.
UNSUNG_MOVE = 0.1  # the same for a syllable that had no note, and so only a provisional time
WEAK_STRESS = 1.0  # a stressed syllable on a light note, or the other way round
BROKEN_WORD = 6.0  # a pause inside a word or a syllable
RUN_ON = 3.0  # no pause at the end of a line
LAST_NOTE = 1.0  # the last syllable before the last note, unless it was so
MELISMA = 0.1  # times the square of a syllable's extra notes, which spreads them out


def reset(lyrics: Lyrics, span: Span, old: Notes, new: Notes) -> Lyrics:
    """Sets the syllables of `span`, which `old` sang, to `new`. None is lost."""
    indices = sung_in(lyrics, span)
    if not new or not indices:
        return lyrics
    onsets = np.unique([note.onset for note in new])
    # A syllable may have been sung in the middle of a held note, and still can be.
    if len(indices) > len(onsets) and set(onsets) == {note.onset for note in old}:
        return lyrics
    notes = setting(lyrics[indices.start : indices.stop], old, onsets)
    return retimed(lyrics, dict(zip(indices, onsets[notes].tolist(), strict=True)))


def setting(syllables: Lyrics, old: Notes, onsets: Floats) -> list[int]:
    """The index of the onset that each syllable starts on: its own, if there are enough."""
    times, count = np.array([syllable.time for syllable in syllables]), len(onsets)
    old_onsets = np.unique([note.onset for note in old])
    was_sung = np.isin(times, old_onsets)
    if was_sung.all() and np.array_equal(onsets, old_onsets):
        return list(np.searchsorted(onsets, times).tolist())
    if len(syllables) >= count:
        return [index * count // len(syllables) for index in range(len(syllables))]

    pauses = np.append(np.diff(onsets) >= PAUSE, False)
    passed = np.append(0, np.cumsum(pauses))  # pauses before each note
    weights, notes = _weights(onsets), np.arange(count)
    lengths = np.arange(1, max(8, 2 * count // len(syllables)) + 1)[:, None]
    earlier = np.maximum(notes - lengths, 0)  # where the syllable before may have started
    spread = np.where(notes >= lengths, MELISMA * (lengths - 1) ** 2, np.inf)
    spread += BROKEN_WORD * (passed[np.maximum(notes - 1, 0)] - passed[earlier])

    # Viterbi. Notes may come before the first syllable only where they did before.
    totals = BROKEN_WORD * notes * (not old or times[0] <= old[0].onset)
    trail = []
    for index, stress in enumerate(stresses(syllables, old)):
        if index:
            previous, paused = syllables[index - 1], pauses[notes - 1]
            paths = totals[earlier] + spread
            trail.append(paths.argmin(axis=0).astype(np.int16) + 1)
            totals = paths.min(axis=0) + BROKEN_WORD * runs_on(previous) * paused
            totals += RUN_ON * previous.ends_line * ~paused
        moved = np.abs(onsets - times[index]) * (1 if was_sung[index] else UNSUNG_MOVE)
        totals = totals + moved + WEAK_STRESS * np.abs(weights - stress)
    tails = MELISMA * (count - 1 - notes) ** 2 + BROKEN_WORD * (passed[-1] - passed[:-1])
    tails += LAST_NOTE * (notes < count - 1) * (not old or times[-1] >= old[-1].onset)
    found = [int((totals + tails).argmin())]
    for steps in reversed(trail):
        found.append(found[-1] - int(steps[found[-1]]))
    return found[::-1]


def stresses(syllables: Lyrics, old: Notes) -> list[float]:
    """From 0 to 1. A tune shows which syllables are stressed, in any language; those that it does
    not sing are guessed from their spelling."""
    onsets = np.unique([note.onset for note in old])
    shown = dict(zip(onsets.tolist(), _weights(onsets).tolist(), strict=True)) if old else {}
    guesses = guessed_stresses(syllables)
    return [shown.get(s.time, guess) for s, guess in zip(syllables, guesses, strict=True)]


def _weights(onsets: Floats) -> Floats:
    """From 0 to 1: how much each note stands out, by being on a quarter note and by its length."""
    gaps = np.diff(onsets, append=onsets[-1] + PAUSE)
    on_beat = np.abs(onsets - np.rint(onsets)) < EARLY
    length = np.clip(np.log2(gaps / np.median(gaps)), -1, 1)
    return np.asarray(np.clip(0.25 + 0.45 * on_beat + 0.3 * length, 0, 1))


def dragged(lyrics: Lyrics, old: Sequence[Note], new: Sequence[Note]) -> Lyrics:
    """Each note of `old` takes its syllables to where its counterpart in `new` is."""
    heirs = {was.onset: now.onset for was, now in zip(old, new, strict=True)}
    indices = sung_in(lyrics, Span(old[0].onset, old[-1].end)) if old else ()
    return retimed(lyrics, {i: heirs[lyrics[i].time] for i in indices if lyrics[i].time in heirs})


def retimed(lyrics: Lyrics, times: Mapping[int, float]) -> Lyrics:
    """Gives some syllables, by index, new times, as far as the words stay in order."""
    placed = dict(times)
    for index in sorted(times, reverse=True):
        if index + 1 < len(lyrics):
            placed[index] = min(times[index], placed.get(index + 1, lyrics[index + 1].time))
    result = list(lyrics)
    for index in sorted(times):
        result[index] = lyrics[index].at(max(placed[index], result[index - 1].time if index else 0))
    return tuple(result)
