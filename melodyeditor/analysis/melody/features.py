"""What the melody scorer sees of each performer."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Mapping, Sequence
from math import log, log1p

import numpy as np

from melodyeditor.analysis.melody.ensemble import ensemble_features
from melodyeditor.analysis.melody.manner import manner_features
from melodyeditor.analysis.melody.performers import OPENING_CONTROLS, Performer
from melodyeditor.music.midi import (
    CHANNEL_PRESSURE,
    CONTROLLER,
    DEFAULT_VOLUME,
    DRUM_CHANNEL,
    KIND,
    PAN,
    PITCH_BEND,
    PROGRAM,
    VOLUME,
)
from melodyeditor.music.notes import Floats
from melodyeditor.music.song import Control, Song

# General MIDI programs at which a family of sounds with its own habits begins.
_FAMILIES = (8, 16, 24, 32, 40, 48, 52, 56, 64, 72, 80, 88)
_MODULATION, _EXPRESSION, _SUSTAIN, _REVERB, _CHORUS = 1, 11, 64, 91, 93  # controller numbers
_CENTRE, _DEFAULT_REVERB = 64, 40

Controls = Mapping[tuple[int, int, int], list[Control]]  # by port, status and controller number


def melody_features(song: Song, performers: Sequence[Performer]) -> Floats:
    """A row for each: how it plays, alone and with the others, and how it stands out in that."""
    controls = _sorted_controls(song)
    mix = np.array([_mix(each, controls) for each in performers])
    loudness = mix[:, 0]
    family = np.searchsorted(_FAMILIES, [each.main.program for each in performers], "right")
    own = np.column_stack(
        [
            manner_features(song, performers),
            ensemble_features(performers, loudness),
            mix,
            loudness == loudness.max(),
            np.maximum(loudness - loudness.max(), -1),
            np.eye(len(_FAMILIES) + 1)[family],
            _places(performers),
        ]
    )
    return np.hstack([own, (own - own.mean(axis=0)) / (3 * own.std(axis=0) + 0.15)])


def _places(performers: Sequence[Performer]) -> list[list[float]]:
    """Where each stands in the file. Sequencers put the tune first, or on channel 4."""
    channels = [each.main.channel for each in performers]
    programs, order = [each.main.program for each in performers], sorted(set(channels))
    return [
        [
            *(rank == place for place in (0, 1, len(performers) - 1)),
            rank / len(performers),
            1 / (1 + rank),
            *(channel == number for number in (0, 3, order[0])),
            channel > DRUM_CHANNEL,
            order.index(channel) / len(order),
            channels.count(channel) > 1,
            programs.count(program) > 1,
        ]
        for rank, (channel, program) in enumerate(zip(channels, programs, strict=True))
    ]


def _sorted_controls(song: Song) -> Controls:
    """The opening ones and, so that a flood of them costs no time, a sample of the rest."""
    stride = 1 + len(song.controls) // OPENING_CONTROLS
    found = defaultdict(list)
    for control in song.controls[:OPENING_CONTROLS] + song.controls[OPENING_CONTROLS::stride]:
        status, number = control.message[:2]
        found[control.port, status, number if status & KIND == CONTROLLER else 0].append(control)
    return found


def _mix(performer: Performer, controls: Controls) -> list[float]:
    """Its loudness first; then its place in the mix, and how much care its expression was given."""
    onsets, velocities = performer.attacks.onsets, performer.table[:, 3]
    moments = onsets[len(onsets) // 6 :: 1 + len(onsets) // 3].tolist()

    def sent(kind: int, number: int = 0) -> list[Control]:
        return controls.get((performer.main.port, kind | performer.main.channel, number), [])

    def level(number: int, default: int) -> float:
        """While it plays."""
        if not (changes := sent(CONTROLLER, number)):
            return default / 127
        places = [bisect_left(changes, (time + 0.2,)) for time in moments]
        return (
            sum(changes[at - 1].message[2] if at else default for at in places) / len(places) / 127
        )

    velocity, volume = velocities.sum() / len(velocities) / 127, level(VOLUME, DEFAULT_VOLUME)
    aside, bends = abs(2 * level(PAN, _CENTRE) - 1), len(sent(PITCH_BEND))
    swells = len(sent(CONTROLLER, _EXPRESSION)) + len(sent(CONTROLLER, VOLUME))
    return [
        sum(log(gain + 0.04) for gain in (velocity, volume, level(_EXPRESSION, 127))),
        velocity * volume,
        velocity,
        volume,
        aside,
        aside < 0.08,
        level(_REVERB, _DEFAULT_REVERB),
        level(_CHORUS, 0),
        min(velocities.std(), 20) / 10,
        *(log1p(10 * count / len(onsets)) / 2 for count in (bends, swells)),
        bends > 5,
        len(sent(CONTROLLER, _MODULATION)) > 3,
        len(sent(CONTROLLER, _SUSTAIN)) > 4,
        len(sent(CHANNEL_PRESSURE)) > 3,
        len({control.message for control in sent(PROGRAM)}) > 1,
    ]
