"""A song, whichever file it came from."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from melodyeditor.music.harmony.chords import Chord
from melodyeditor.music.harmony.tonality import Key
from melodyeditor.music.lyrics import Lyrics
from melodyeditor.music.midi import CHANNEL, KIND, PITCH_BEND
from melodyeditor.music.notes import Floats, Notes, table
from melodyeditor.music.timeline import Changes, Meter, Tempo, TimeEdit

MAX_QUARTERS = 250_000  # over thirty hours


class Control(NamedTuple):
    """A MIDI message other than a note: a controller, program, bend, pressure or sysex."""

    time: float
    message: bytes  # as sent down the wire
    track: int = 0
    port: int = 0


class Marker(NamedTuple):
    """A marker or a rehearsal mark."""

    time: float
    text: str


@dataclass(frozen=True)
class Part:
    """The notes of one channel of one track."""

    name: str
    notes: Notes
    track: int = 0
    channel: int = 0
    port: int = 0
    program: int = 0  # in force at the first note
    drums: bool = False
    generated: bool = False  # a backing that we made from chord symbols
    is_melody: bool | None = field(default=None, compare=False)  # if a file of our own says

    @cached_property
    def table(self) -> Floats:
        """One row a note: onset, duration, pitch, velocity."""
        return table(self.notes)

    @cached_property
    def end(self) -> float:
        return float(self.table[:, :2].sum(axis=1).max(initial=0))


@dataclass(frozen=True)
class Song:
    """What sounds, and what its file says of metre, key and chords. A `Sheet` builds on that."""

    parts: tuple[Part, ...]
    tempo: Tempo = field(default_factory=lambda: Tempo.of(120.0))
    meters: Changes[Meter] = field(default_factory=lambda: Changes.of(Meter()))
    signatures: Changes[Key | None] = field(default_factory=lambda: Changes.of(None))
    symbols: Changes[Chord | None] = field(default_factory=lambda: Changes.of(None))
    bar_lines: tuple[float, ...] = ()  # from a score, where they can be trusted
    controls: tuple[Control, ...] = ()  # in time order
    verses: tuple[Lyrics, ...] = ()  # the words as sung, then any further verses under them
    markers: tuple[Marker, ...] = ()  # in time order
    length: float = 0.0  # where it is written to end, which may be after its last note
    backing_style: str = ""  # of the generated parts; empty for the plain one
    title: str = ""
    resolution: float = 480  # ticks a quarter note
    encoding: str | None = None  # of a MIDI file's text
    warnings: tuple[str, ...] = ()
    source: bytes = field(default=b"", repr=False)  # the file as it was opened, if there was one
    time_edits: tuple[TimeEdit, ...] = ()  # made since then, oldest first
    transposition: int = 0  # semitones, since then

    @property
    def lyrics(self) -> Lyrics:
        return self.verses[0] if self.verses else ()

    @cached_property
    def end(self) -> float:
        return max([self.length, *(part.end for part in self.parts)])

    @cached_property
    def bends(self) -> dict[tuple[int, int], tuple[Control, ...]]:
        """Pitch bends by port and channel."""
        found = defaultdict(list)
        for control in self.controls:
            if control.message[0] & KIND == PITCH_BEND:
                found[control.port, control.message[0] & CHANNEL].append(control)
        return {where: tuple(bends) for where, bends in found.items()}

    @cached_property
    def syllable_times(self) -> Floats:
        return np.array([syllable.time for syllable in self.lyrics])

    def on_tick(self, time: float) -> float:
        """The nearest time that the file can store."""
        return round(time * self.resolution) / self.resolution

    def with_part(self, index: int, part: Part) -> Self:
        return replace(self, parts=(*self.parts[:index], part, *self.parts[index + 1 :]))

    def with_notes(self, index: int, notes: Notes) -> Self:
        return self.with_part(index, replace(self.parts[index], notes=notes))
