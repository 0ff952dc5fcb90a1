"""Notes that are in a part without being music: keyswitches, and a transcriber's ghost notes."""

import numpy as np
from numpy.typing import NDArray

from melodyeditor.music.notes import Floats
from melodyeditor.music.tolerances import TOGETHER

Mask = NDArray[np.bool_]

KEYSWITCH_GAP = 12  # semitones with no notes, between the switches and the instrument's range
# From the middle of a part. High ones must be further, as a tune may lie far above a left hand.
LOW_KEYSWITCH, HIGH_KEYSWITCH = 24, 30
NEAR_KEYSWITCH = 18  # so near, only blips that come just before a note are taken for switches
LEAD = 0.26  # quarter notes by which a switch or an overtone may come before its note
MOST_HIGH_KEYSWITCHES = 4  # pitches; more may be a tune
FAINT = 0.5  # of the velocity of the note that a ghost haunts, and of the part's usual velocity
NOISE = 0.33  # of the usual velocity: so faint, it is a ghost at any pitch, or a blip in a rest
OVERTONES = (-12, 12, 19, 24, 28, 31, 36)  # semitones; pitch trackers also slip an octave down
BLIP = 0.2  # quarter notes: a faint note this short is noise at any pitch


def keyswitches(notes: Floats) -> Mask:
    """Notes far outside the range that is played, which come singly before those in it."""
    pitches = notes[:, 2]
    found = np.zeros(len(notes), bool)
    if not len(notes) or pitches.max() - pitches.min() < NEAR_KEYSWITCH:
        return found
    ordered = np.sort(pitches)
    middle = ordered[len(ordered) // 2]
    for gap in np.flatnonzero(ordered[1:] - ordered[:-1] >= KEYSWITCH_GAP).tolist():
        beyond = pitches <= ordered[gap] if ordered[gap] < middle else pitches > ordered[gap]
        if ordered[gap + 1] >= middle + HIGH_KEYSWITCH:
            beyond &= len(set(pitches[beyond].tolist())) <= MOST_HIGH_KEYSWITCHES
        elif ordered[gap] > middle - LOW_KEYSWITCH:
            beyond &= _announce(notes, beyond, middle)
        if 2 * np.count_nonzero(beyond[1:] & beyond[:-1]) <= np.count_nonzero(beyond):
            found |= beyond
    return found


def _announce(notes: Floats, beyond: Mask, middle: float) -> bool:
    """Whether those `beyond` are all far-off blips that come just before one of the others."""
    onsets, durations, pitches, _ = notes[beyond].T
    others = np.append(notes[~beyond, 0], np.inf)
    leads = others[others.searchsorted(onsets)] - onsets
    is_blip = (durations < BLIP) & (np.abs(pitches - middle) >= NEAR_KEYSWITCH)
    return bool(is_blip.all() and leads.max() <= LEAD and leads.any())


def without_keyswitches(notes: Floats) -> Floats:
    switches = keyswitches(notes)
    return notes[~switches] if switches.any() else notes


def without_artefacts(notes: Floats) -> Floats:
    ghosts = ghost_notes(notes := without_keyswitches(notes))
    return notes[~ghosts] if ghosts.any() else notes


def ghost_notes(notes: Floats) -> Mask:
    """Faint notes that sound with a loud one, as its overtone or as a blip."""
    onsets, durations, pitches, velocities = notes.T
    usual = np.sort(velocities)[len(notes) * 3 // 4]
    faint = velocities <= min(FAINT * usual, usual - 1)
    if not faint.any():
        return np.asarray(faint)
    loud = notes[~faint]
    early = np.clip(durations / 2, TOGETHER, LEAD)  # an overtone may be heard before its note
    latest = np.searchsorted(loud[:, 0], onsets + early) - 1
    start, length, pitch, velocity = loud[latest].T
    haunts = (latest >= 0) & (onsets < start + length - TOGETHER) & (velocities <= FAINT * velocity)
    together = np.abs(onsets - start) < TOGETHER
    is_noise, is_blip = velocities <= NOISE * usual, durations < BLIP
    unmusical = np.isin(pitches - pitch, OVERTONES) | is_blip | is_noise | together
    return np.asarray((faint & haunts & unmusical) | (is_noise & is_blip))
