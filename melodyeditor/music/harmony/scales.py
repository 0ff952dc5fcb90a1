"""Pitches as steps of a major scale on C, which is how a motif stays itself when it moves."""

import numpy as np

from melodyeditor.music.harmony.tonality import MAJOR_SCALE
from melodyeditor.music.notes import Ints

THIRD, FIFTH, OCTAVE = 3, 7, 12  # semitones
LEAP = 5  # semitones; a smaller move is a step or a skip

# The usual accidentals are C#, Eb, F#, G# and Bb, so each counts as that letter.
_LETTERS = np.array([0, 0, 1, 2, 2, 3, 3, 4, 4, 5, 6, 6])
_SCALE = np.array(MAJOR_SCALE)
IN_SCALE = np.isin(np.arange(12), MAJOR_SCALE)


def degrees_of(pitches: Ints) -> Ints:
    return np.asarray(7 * (pitches // 12) + _LETTERS[pitches % 12])


def pitches_of(degrees: Ints) -> Ints:
    return np.asarray(12 * (degrees // 7) + _SCALE[degrees % 7])
