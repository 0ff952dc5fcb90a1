"""JSON values as music. Anything amiss raises here, and not later in the middle of the work."""

from collections.abc import Callable
from math import isfinite
from typing import TypeVar, get_args

import numpy as np

from melodyeditor.formats.project import Json
from melodyeditor.music.harmony.chords import Chord
from melodyeditor.music.harmony.tonality import Key
from melodyeditor.music.lyrics import LyricEvent, Syllable
from melodyeditor.music.notes import Note, Notes, Span
from melodyeditor.music.ordering import CONTROL_BY_ORDER
from melodyeditor.music.sheet import Origin
from melodyeditor.music.song import MAX_QUARTERS, Control, Marker, Part, Song
from melodyeditor.music.timeline import Changes, Meter, Tempo, TimeEdit

Value = TypeVar("Value")

_NOTE_LIMITS = (MAX_QUARTERS, MAX_QUARTERS, 127, 127)


def require(sound: object) -> None:
    if not sound:
        raise ValueError("a value is out of range")


def note_runs(rows: np.ndarray, counts: list[int]) -> list[Notes]:
    require(len(rows) == sum(counts) and ((rows >= 0) & (rows <= _NOTE_LIMITS)).all())
    return [
        tuple(map(Note, *run[:, :2].T.tolist(), *run[:, 2:].T.astype(int).tolist()))
        for run in np.split(rows, np.cumsum(counts)[:-1])
    ]


def number(value: Json) -> float:
    require(isfinite(value))
    return float(value)


def span(value: Json) -> Span:
    return Span(*map(number, value))


def key(value: Json) -> Key:
    return Key.checked(value)


def chord(value: Json) -> Chord | None:
    return None if value is None else Chord.checked(value)


def meter(value: Json) -> Meter:
    require(min(value) > 0)
    return Meter(*value)


def origin(value: Json) -> Origin:
    origins: tuple[Origin, ...] = get_args(Origin)
    return origins[origins.index(value)]


def changes(value: Json, convert: Callable[[Json], Value]) -> Changes[Value]:
    times, values = zip(*value, strict=True)
    return Changes(tuple(map(number, times)), tuple(map(convert, values)))


def markers(value: Json) -> tuple[Marker, ...]:
    return tuple(Marker(number(time), str(text)) for time, text in value)


def controls(value: Json) -> tuple[Control, ...]:
    return tuple(
        CONTROL_BY_ORDER[order[0] if order else 0](float(time), bytes.fromhex(message), track, port)
        for time, message, track, port, *order in value  # version 1 has no order
    )


def syllable(value: Json) -> Syllable:
    time, text, continues, ends_line, event, *stanza = value
    event = event and LyricEvent(number(event[0]), str(event[1]))
    return Syllable(number(time), str(text), bool(continues), bool(ends_line), event, any(stanza))


def time_edit(value: Json) -> TimeEdit:
    at, length, source = value
    return TimeEdit(number(at), number(length), None if source is None else number(source))


def song(value: Json, runs: list[Notes], source: bytes) -> Song:
    """What every version of the format stores alike."""
    times, tempos = zip(*value["tempo"], strict=True)
    require(value["resolution"] > 0 and min(tempos) > 0)
    return Song(
        parts=tuple(Part(**part | {"notes": runs[part["notes"]]}) for part in value["parts"]),
        tempo=Tempo(tuple(map(number, times)), tempos),
        meters=changes(value["meters"], meter),
        signatures=changes(value["signatures"], lambda stored: stored and key(stored)),
        symbols=changes(value["symbols"], chord),
        bar_lines=tuple(map(number, value["bar_lines"])),
        title=str(value["title"]),
        resolution=value["resolution"],
        encoding=value["encoding"],
        warnings=tuple(map(str, value["warnings"])),
        source=source,
    )
