"""Whether a song has a tune at all, and whether it hides on the drum channel."""

from collections.abc import Sequence

import numpy as np

from melodyeditor.analysis.melody.names import named_melody
from melodyeditor.analysis.melody.performers import Performer
from melodyeditor.analysis.melody.topline import ROLL, highest_notes
from melodyeditor.music.harmony.tonality import MAJOR_SCALE
from melodyeditor.music.notes import Floats, median
from melodyeditor.music.song import Part, Song
from melodyeditor.music.tolerances import TOGETHER

LEAST_CHORDS = 0.85  # of a part's attacks, bass notes aside
# Quarter notes that the top voice holds a pitch. A hymn's is nearly always under the first.
A_BAR, A_SHORT_BAR, HALF_A_BAR = 3.9, 2.9, 1.9
CLOSE_POSITION = 12  # semitones that one hand spans
FEW_VOICINGS = 8  # as in a loop; a hymn has more
BASS_PROGRAMS = range(32, 40)
BASS_RANGE, LOW_RANGE = 48, 55  # mean pitches under which a line is a bass, and may be one
FEWEST_TUNE_PITCHES = 5
LEAST_IN_SCALE, LEAST_STEPS = 0.95, 0.3  # of a tune's notes, and of its moves
LEAST_HELD = 0.5  # of the time to the next note; drums are given a token length
HIGHEST_KIT = 51  # General MIDI's kicks, snares, toms, hi-hats and ride end here

_SCALES = np.array([np.isin((np.arange(12) - tonic) % 12, MAJOR_SCALE) for tonic in range(12)])


def has_tune(performers: Sequence[Performer]) -> bool:
    """False for block chords or a pad, with or without a bass. A bass alone is its own tune."""
    if any(each.is_line and not _is_bass(each) for each in performers):
        return True
    upper = [each for each in performers if not _is_bass(each)]
    return not upper or not all(_is_chords(each.table) for each in upper)


def tune_on_drums(song: Song) -> tuple[int, ...]:
    """A drum part that plainly plays a tune, as in a game's music that knew no General MIDI."""
    for index, part in enumerate(song.parts):
        if part.drums and not is_kit(part):
            performer = Performer(song, (index,))
            if performer.is_line and (named_melody(part.name) or _is_melodic(performer)):
                return (index,)
    return ()


def is_kit(part: Part) -> bool:
    """Whether a drum part is beyond doubt one, so that it cannot be meant as the melody."""
    if not part.drums or not part.notes or part.generated:
        return part.drums
    return not named_melody(part.name) and bool(median(part.table[:, 2]) <= HIGHEST_KIT)


def _is_bass(performer: Performer) -> bool:
    onsets, _, pitches, _ = performer.attacks
    height, is_slow = pitches.mean(), _hold(onsets, pitches) >= HALF_A_BAR
    may_be = performer.main.program in BASS_PROGRAMS or "bass" in performer.main.name.lower()
    return bool(height < (LOW_RANGE if may_be or is_slow else BASS_RANGE)) and _is_thin(performer)


def _is_thin(performer: Performer) -> bool:
    """Single notes or octaves."""
    return len(performer.table) <= 2 * len(performer.attacks.onsets)


def _is_chords(notes: Floats) -> bool:
    onsets, _, tops, _ = notes[highest_notes(notes)].T
    first, stop = notes[:, 0].searchsorted([onsets - ROLL, onsets + ROLL])
    sounding = stop - np.sort(notes[:, 0] + notes[:, 1]).searchsorted(onsets + TOGETHER / 4)
    upper = np.flatnonzero((tops >= LOW_RANGE) | (stop - first > 2))
    if 3 * len(upper) < len(tops) or (sounding[upper] > 2).mean() < LEAST_CHORDS:
        return False
    hold = _hold(onsets[upper], tops[upper])
    if hold >= A_BAR or hold < HALF_A_BAR:
        return hold >= A_BAR
    # Between those, a harmonised tune repeats its notes or is spread over four voices.
    voicings = [frozenset(notes[first[at] : stop[at], 2].tolist()) for at in upper.tolist()]
    spread = median([max(voicing) - min(voicing) for voicing in voicings])
    is_plain = spread <= CLOSE_POSITION or len(set(voicings)) <= FEW_VOICINGS
    is_slow = hold >= A_SHORT_BAR or median(np.diff(onsets[upper])) >= HALF_A_BAR
    return bool(is_plain and is_slow)


def _hold(onsets: Floats, pitches: Floats) -> float:
    """The mean time from one change of pitch to the next, in which a long rest counts little."""
    changes = onsets[np.append(True, pitches[1:] != pitches[:-1])]
    return float(np.minimum(np.diff(changes), 2 * A_BAR).mean()) if len(changes) > 1 else np.inf


def _is_melodic(performer: Performer) -> bool:
    onsets, durations, pitches, _ = performer.attacks
    if len(set(pitches.tolist())) < FEWEST_TUNE_PITCHES:
        return False
    classes = np.bincount(pitches.astype(np.int64) % 12, minlength=12) / len(pitches)
    steps = np.isin(np.abs(np.diff(pitches)), (1, 2))
    held = median(durations[:-1] / np.diff(onsets))
    in_scale = (_SCALES @ classes).max()
    return bool(in_scale >= LEAST_IN_SCALE and steps.mean() >= LEAST_STEPS and held >= LEAST_HELD)
