"""Pitches and keys, and their names."""

import re
from collections.abc import Sequence
from functools import cache
from typing import Literal, NamedTuple

from melodyeditor.errors import UserError

Mode = Literal["major", "minor"]

MODES: tuple[Mode, ...] = ("major", "minor")
MAJOR_SCALE = (0, 2, 4, 5, 7, 9, 11)
LETTERS = dict(zip("CDEFGAB", MAJOR_SCALE, strict=True))
NOTE_NAME = r"([A-Ga-g][#b♯♭]?)"
MOST_SHARPS = 7  # or flats, in a key signature

_FIFTHS = "FCGDAEB"
_MINOR_TONIC = 3  # fifths above that of the relative major


def accidental(name: str) -> int:
    """The sharps after a note's letter; flats count down."""
    return sum(1 if sign in "#♯" else -1 for sign in name[1:])


def pitch_class(name: str) -> int:
    """From a letter and its accidental, such as "F#" or "B♭"."""
    return (LETTERS[name[0].upper()] + accidental(name)) % 12


def fifths_of(name: str) -> int:
    """A note's place on the line of fifths: F is -1, C is 0, F# is 6."""
    return _FIFTHS.index(name[0].upper()) - 1 + 7 * accidental(name)


def name_at(fifths: int) -> str:
    """The note at a place on the line of fifths."""
    sharps, letter = divmod(fifths + 1, 7)
    return _FIFTHS[letter] + "#" * sharps + "b" * -sharps


def parse_pitch(text: str) -> int:
    """From scientific pitch notation or a MIDI note number."""
    if match := re.fullmatch(NOTE_NAME + r"(-1|\d)", text.strip()):
        pitch = 12 * (int(match[2]) + 1) + LETTERS[match[1][0].upper()] + accidental(match[1])
    else:
        pitch = int(text) if text.strip().isdecimal() else -1
    if not 0 <= pitch <= 127:
        raise UserError(f"{text!r} is not a pitch; write it like C4, F#3 or 60")
    return pitch


class Key(NamedTuple):
    tonic: int
    mode: Mode = "major"
    enharmonic: bool = False  # the rarer of two ways to write it: Gb major, D# minor, C# major

    @staticmethod
    def parse(text: str) -> "Key":
        match = re.fullmatch(NOTE_NAME + r"[ :_-]*(m|(?i:maj|major|min|minor))?", text.strip())
        if not match:
            raise UserError(f"{text!r} is not a key; write it like C, F#m or 'Bb minor'")
        minor = (match[2] or "").lower() in ("m", "min", "minor")
        return Key.from_signature(fifths_of(match[1]) - _MINOR_TONIC * minor, minor)

    @staticmethod
    def from_signature(sharps: int, minor: bool) -> "Key":
        key = Key(7 * (sharps + _MINOR_TONIC * minor) % 12, MODES[minor])
        return key._replace(enharmonic=sharps != key.sharps and abs(sharps) <= MOST_SHARPS)

    @staticmethod
    def checked(fields: Sequence[object]) -> "Key":
        """From `list(key)` as a file has it. Raises ValueError unless that is a key."""
        for key in WRITTEN_KEYS:
            if list(fields) in (list(key), [key.tonic, key.mode]):  # version 1 has two fields
                return key
        raise ValueError(f"{fields!r} is not a key")

    @property
    def usual(self) -> "Key":
        """The one of KEYS that sounds the same."""
        return Key(self.tonic, self.mode)

    @property
    def relative_major(self) -> int:
        """The tonic of the major key with the same scale."""
        return self.tonic if self.mode == "major" else (self.tonic + 3) % 12

    @property
    def sharps(self) -> int:
        """The key signature: sharps count up, flats down."""
        most_flats = 5 if self.mode == "major" else 6  # F# major, but Eb minor
        sharps = (7 * self.relative_major + most_flats) % 12 - most_flats
        return sharps + (12 if sharps < 0 else -12) * self.enharmonic

    @property
    def scale(self) -> frozenset[int]:
        return frozenset((self.relative_major + step) % 12 for step in MAJOR_SCALE)

    @cache  # noqa: B019 (there are only thirty keys)
    def spell(self, pitch: int, flattest: int | None = None) -> str:
        """A pitch class's name: leading notes take sharps, borrowed notes flats.

        `flattest` is the first of the twelve names in use, in fifths from the relative major.
        """
        if flattest is None:
            flattest = -4 if self.mode == "major" else -3
        place = (7 * pitch - self.sharps - flattest) % 12 + flattest
        in_key = -1 <= place <= 5 or (self.mode, place) == ("minor", 8)  # or its leading note
        name = name_at(self.sharps + place)
        if pitch % 12 in MAJOR_SCALE and not (in_key and len(name) == 2):
            return "CDEFGAB"[MAJOR_SCALE.index(pitch % 12)]  # Cb and E# only where the key has them
        return name if len(name) <= 2 else name_at(fifths_of(name) - 6 * accidental(name))

    def note_name(self, pitch: int) -> str:
        name = self.spell(pitch)
        return f"{name}{(pitch - accidental(name)) // 12 - 1}"

    def step(self, pitch: int, steps: int) -> int:
        """The pitch `steps` notes of the scale above `pitch`, or below if negative."""
        scale, direction = self.scale, 1 if steps > 0 else -1
        for _ in range(abs(steps)):
            pitch += direction
            while pitch % 12 not in scale:
                pitch += direction
        return pitch

    def transposed(self, semitones: int) -> "Key":
        return Key((self.tonic + semitones) % 12, self.mode) if semitones % 12 else self

    def __str__(self) -> str:
        return f"{self.spell(self.tonic)} {self.mode}"


KEYS = tuple(Key(tonic, mode) for mode in MODES for tonic in range(12))
# All thirty that have a signature: each of KEYS, and after it any other way to write it.
WRITTEN_KEYS = tuple(
    key
    for usual in KEYS
    for key in (usual, usual._replace(enharmonic=True))
    if abs(key.sharps) <= MOST_SHARPS
)
