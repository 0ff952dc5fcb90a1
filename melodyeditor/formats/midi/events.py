"""A track's bytes as timed events, and back. Nothing is interpreted, so nothing is lost."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum, IntEnum, auto
from itertools import accumulate

from melodyeditor.formats.limits import MAX_EVENTS
from melodyeditor.music.midi import PITCH_BEND, PROGRAM, SYSEX

ESCAPE, META = 0xF7, 0xFF
END_OF_TRACK = b"\xff\x2f\x00"

_STATUS = tuple(bytes([status]) for status in range(256))
_SYSTEM_DATA_BYTES = {0xF1: 1, 0xF2: 2, 0xF3: 1}  # out of place in a file, yet they occur


class Meta(IntEnum):
    TEXT = 0x01
    TRACK_NAME = 0x03
    INSTRUMENT = 0x04
    LYRIC = 0x05
    MARKER = 0x06
    DEVICE = 0x09
    CHANNEL_PREFIX = 0x20
    PORT = 0x21
    END = 0x2F
    TEMPO = 0x51
    METER = 0x58
    KEY = 0x59
    SEQUENCER = 0x7F


class TrackEnd(Enum):
    WHOLE = auto()
    CUT = auto()  # in the middle of an event
    GARBLED = auto()  # at bytes that are no event


@dataclass(frozen=True)
class Track:
    ticks: list[int]
    messages: list[bytes]  # each with its status byte; the end-of-track event is left out
    end: int  # the tick at which the track stops
    ending: TrackEnd
    unread: bytes  # whatever follows
    steps_back: bool = False  # it had a negative delta time
    port: int = 0  # of the device that it names, unless a port event says otherwise


def split_track(body: bytes, allowance: int = MAX_EVENTS) -> Track:
    """Reads events for as long as the bytes make sense, but at most one over `allowance`."""
    ticks: list[int] = []
    messages: list[bytes] = []
    tick = at = start = data_bytes = 0
    running = b""  # kept across meta events and sysex, as sequencers do against the standard
    ending, end, steps_back = TrackEnd.WHOLE, None, False
    try:
        for _ in range(allowance + 1):  # the loop that reading spends its time in
            start = at
            delta = body[at]
            if delta < 0x80:
                at += 1
            elif body[at + 1] < 0x80:
                delta = (delta & 0x7F) << 7 | body[at + 1]
                at += 2
            else:
                delta, at = _read_delta(body, at)
                steps_back |= delta < 0
            status = body[at]
            if status < 0x80:
                if not running:
                    raise ValueError("data without a status")
                stop = at + data_bytes
                messages.append(running + body[at:stop])
            elif status < SYSEX:
                running, data_bytes = _STATUS[status], 1 if PROGRAM <= status < PITCH_BEND else 2
                stop = at + 1 + data_bytes
                messages.append(body[at:stop])
            elif status == META and body[at + 1] == Meta.END:
                end, start = tick + delta, at + 3
                break
            else:
                stop = _system_event_end(body, at)
                messages.append(body[at:stop])
            tick += delta
            ticks.append(tick)
            at = stop
    except IndexError:
        if start != len(body):
            ending = TrackEnd.CUT
        if start > len(body):
            del ticks[-1], messages[-1]
    except ValueError:
        ending = TrackEnd.GARBLED
    if steps_back:  # an early event waits for the one before it, and later ones keep their times
        ticks = list(accumulate(ticks, max, initial=0))[1:]
    unread = body[start:] if ending is TrackEnd.GARBLED or end is not None else b""
    return Track(ticks, messages, max([0, end or 0, *ticks[-1:]]), ending, unread, steps_back)


def join_track(events: Iterable[tuple[int, bytes]], end: int = 0) -> bytes:
    """The body of a track that holds `events`, in time order, and stops at `end` or after them."""
    body = bytearray()
    now = 0
    for tick, message in events:
        body += _quantity(tick - now) + message
        now = tick
    return bytes(body + _quantity(max(end - now, 0)) + END_OF_TRACK)


def meta_event(kind: int, data: bytes) -> bytes:
    return bytes([META, kind]) + _quantity(len(data)) + data


def payload(message: bytes) -> bytes:
    """The data of a meta event or sysex packet."""
    return message[_read_quantity(message, 2 if message[0] == META else 1)[1] :]


def to_wire(message: bytes) -> bytes:
    """A channel message as a synth may be sent it: data over 127 means 127."""
    return message[:1] + bytes(min(byte, 0x7F) for byte in message[1:])


def from_wire(message: bytes) -> bytes:
    """A message as a file stores it, where sysex states its length."""
    if message[0] != SYSEX:
        return message
    return message[:1] + _quantity(len(message) - 1) + message[1:]


def _system_event_end(body: bytes, at: int) -> int:
    status = body[at]
    if status not in (META, SYSEX, ESCAPE):
        return at + 1 + _SYSTEM_DATA_BYTES.get(status, 0)
    length, data_start = _read_quantity(body, at + (2 if status == META else 1))
    return data_start + length


def _read_delta(data: bytes, at: int) -> tuple[int, int]:
    """Some DAWs give a note that starts before its clip a negative 32-bit time, in five bytes."""
    if data[at] != 0x8F or min(data[at : at + 4]) < 0x80:
        return _read_quantity(data, at)
    low_bits, at = _read_quantity(data, at + 1)
    return low_bits - (1 << 28), at


def _read_quantity(data: bytes, at: int) -> tuple[int, int]:
    """A variable-length number and the position after it."""
    value = 0
    for position in range(at, at + 4):
        value = value << 7 | data[position] & 0x7F
        if data[position] < 0x80:
            return value, position + 1
    raise ValueError("a number of more than four bytes")


def _quantity(value: int) -> bytes:
    encoded = _STATUS[value & 0x7F]
    while value := value >> 7:
        encoded = _STATUS[value & 0x7F | 0x80] + encoded
    return encoded
