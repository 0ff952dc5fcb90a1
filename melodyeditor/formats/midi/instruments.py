"""What each channel plays: its program, and whether it is drums under GM, GM2, GS or XG."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from melodyeditor.formats.midi.contents import Contents, Voice
from melodyeditor.music.midi import CHANNELS, CONTROLLER, DRUM_CHANNEL, PROGRAM, SYSEX
from melodyeditor.music.song import Control
from melodyeditor.music.timeline import Changes

_GS_CHANNELS = (9, 0, 1, 2, 3, 4, 5, 6, 7, 8, 10, 11, 12, 13, 14, 15)  # by part block
_GM2_DRUMS, _GM2_MELODIC = 120, 121
_DATA, _PARAMETER, _PARAMETER_GROUP = 6, 100, 101  # controllers
_MPE_ZONE = {_PARAMETER_GROUP: 0, _PARAMETER: 6}
_XG_MELODIC = (0, 64)  # the normal voices, and sound effects
_FEWEST_DEALT = 4  # channels in a row before it
_XG_DRUMS = (126, 127)  # in GS these banks hold the MT-32's pitched sounds


class Instrument(NamedTuple):
    program: int
    drums: bool


class Instruments:
    def __init__(self, controls: Iterable[Control]) -> None:
        self._changes: defaultdict[Voice, list[tuple[float, Instrument]]] = defaultdict(list)
        self._banks: dict[Voice, int] = {}
        self._parameters: defaultdict[Voice, dict[int, int]] = defaultdict(dict)
        self._xg = False  # was ever switched on
        self._modes: dict[int, str] = {}  # by port, the standard that it was last reset to
        for time, message, _, port in controls:
            kind = message[0] & 0xF0
            if kind == PROGRAM:
                self._program(time, Voice(port, message[0] & 0x0F), message[1])
            elif kind == CONTROLLER and message[1] == 0:
                self._banks[Voice(port, message[0] & 0x0F)] = message[2]
            elif kind == CONTROLLER and message[1] in (_DATA, _PARAMETER, _PARAMETER_GROUP):
                self._parameter(time, Voice(port, message[0] & 0x0F), *message[1:])
            elif kind == SYSEX:
                self._sysex(time, port, message)

    def at(self, voice: Voice, time: float) -> Instrument:
        return Changes.of(_default(voice), self._changes[voice]).at(time)

    def _now(self, voice: Voice) -> Instrument:
        return self._changes[voice][-1][1] if self._changes[voice] else _default(voice)

    def _program(self, time: float, voice: Voice, program: int) -> None:
        """A bank takes effect with the next program change."""
        bank, drums = self._banks.get(voice), self._now(voice).drums
        if bank == _GM2_DRUMS or (self._xg and bank in _XG_DRUMS):
            drums = True
        elif bank == _GM2_MELODIC or (bank in _XG_MELODIC and self._modes.get(voice.port) == "XG"):
            drums = False
        self._changes[voice].append((time, Instrument(program, drums)))

    def _parameter(self, time: float, voice: Voice, number: int, value: int) -> None:
        """An MPE zone, which grows from the first or last channel, has no drum channel."""
        chosen = self._parameters[voice]
        if number != _DATA:
            chosen[number] = value
        elif chosen == _MPE_ZONE and voice.channel in (0, CHANNELS - 1):
            drums = Voice(voice.port, DRUM_CHANNEL)
            if value >= abs(DRUM_CHANNEL - voice.channel):
                self._changes[drums].append((time, self._now(drums)._replace(drums=False)))

    def _sysex(self, time: float, port: int, message: bytes) -> None:
        if standard := reset_standard(message):
            self._modes[port] = standard
            self._xg |= standard == "XG"
        match list(message[:9]):
            case [_, 0x43, _, 0x4C, 0x08, channel, 0x07, mode, _]:  # XG part mode
                voice = Voice(port, channel)
            case [_, 0x41, _, 0x42, 0x12, 0x40, block, 0x15, mode] if block >> 4 == 1:  # GS rhythm
                voice = Voice(port, _GS_CHANNELS[block & 0x0F])
            case _:
                return
        self._changes[voice].append((time, self._now(voice)._replace(drums=mode > 0)))


def is_dealt_notes(contents: Contents, voice: Voice) -> bool:
    """Whether a channel only has its turn in a track that deals notes to channel after channel."""
    before = range(_FEWEST_DEALT, -1, -1)
    return any(  # upwards or, as in MPE's upper zone, downwards
        _take_turns(contents, [Voice(voice.port, voice.channel - way * back) for back in before])
        for way in (1, -1)
    )


def _take_turns(contents: Contents, turns: Iterable[Voice]) -> bool:
    ons = [contents.notes[turn].ons for turn in turns if turn in contents.notes]
    if len(ons) <= _FEWEST_DEALT or len(ons[0]) - len(ons[-1]) not in (0, 1):
        return False
    dealt = [on for round_of_notes in zip(*ons, strict=False) for on in round_of_notes]
    ticks = {contents.track.ticks[on] for on in dealt}
    return len(dealt) == len(ons) * len(ons[-1]) < 2 * len(ticks) and dealt == sorted(dealt)


def reset_standard(message: bytes) -> str | None:
    """The standard that a sysex message resets a module to, if it is a reset."""
    match list(message[:8]):
        case [0xF0, 0x7E, _, 0x09, 1 | 3, *_]:
            return "GM"
        case [0xF0, 0x41, _, 0x42, 0x12, 0x40 | 0x00, 0x00, 0x7F]:
            return "GS"
        case [0xF0, 0x43, _, 0x4C, 0x00, 0x00, 0x7E | 0x7F, _]:
            return "XG"
    return None


def _default(voice: Voice) -> Instrument:
    return Instrument(0, voice.channel == DRUM_CHANNEL)
