"""A song being reworked: everything that undo restores and a project file keeps."""

from bisect import bisect_right
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, pairwise
from typing import NamedTuple, Self

from melodyeditor.music.lyrics import Lyrics, sung_in
from melodyeditor.music.notes import Floats, Note, Notes, Span, span_table, table, within, without
from melodyeditor.music.sheet import Section, Sheet
from melodyeditor.music.song import Song
from melodyeditor.music.tolerances import EPSILON

Parts = tuple[int, ...]  # indices into a song's parts


class Star(NamedTuple):
    """A candidate that the composer wants to keep."""

    span: Span
    notes: Notes


class Double(NamedTuple):
    """A part that plays the tune too: in unison or octaves, as an echo, or in thirds or sixths."""

    part: int
    semitones: int
    delay: float = 0.0  # quarter notes by which an echo follows
    degrees: int = 0  # steps of the scale, on top of the semitones


class Twin(NamedTuple):
    """A note of a double."""

    time: float  # the onset of the melody note that it goes with
    double: Double
    note: Note


@dataclass(frozen=True)
class MelodyTrack:
    """How one or more parts serve as the melody."""

    written: Notes  # their tune in the original
    backing: Mapping[int, Notes]  # by part, its other notes now; all the rest are melody
    boundaries: tuple[float, ...] = ()  # where phrases start
    sings: bool = True  # the words are its own, so they follow its notes
    stars: tuple[Star, ...] = ()
    twins_removed: tuple[Twin, ...] = ()  # what the doubles lost by following it
    twins_added: tuple[Twin, ...] = ()  # and what they gained


@dataclass(frozen=True)
class Draft:
    original: Song  # as opened, but with the same parts, bars and transposition as `song`
    song: Song
    sheet: Sheet
    parts: Parts  # which are the melody, the main one first
    tracks: Mapping[Parts, MelodyTrack]  # so that choosing another melody loses nothing
    version: str = ""  # its name, once there are others
    other_versions: tuple["Draft", ...] = ()

    @property
    def part(self) -> int:
        return self.parts[0]

    @property
    def track(self) -> MelodyTrack:
        return self.tracks[self.parts]

    @cached_property
    def melody_by_part(self) -> Mapping[int, Notes]:
        backing = self.track.backing
        return {part: without(self.song.parts[part].notes, backing[part]) for part in self.parts}

    @cached_property
    def melody(self) -> Notes:
        return merged(self.melody_by_part.values())

    @cached_property
    def melody_table(self) -> Floats:
        return table(self.melody)

    @cached_property
    def backing(self) -> Notes:
        """The notes of the melody's own parts that are not melody."""
        return merged(self.track.backing.values())

    @cached_property
    def phrases(self) -> tuple[Span, ...]:
        """Each ends where the next starts, and together they hold every melody note."""
        if not self.track.boundaries:
            return ()
        first, *later = self.track.boundaries
        start = min([first, *(note.onset for note in self.melody[:1])])
        end = max((note.end for note in self.melody[-1:] + self.track.written[-1:]), default=0)
        if end <= (last := max([start, *later])):  # the notes that followed it are gone
            end = last + 1
        return tuple(Span(*edges) for edges in pairwise([start, *later, end]))

    @cached_property
    def phrase_table(self) -> Floats:
        """One row a phrase: start, end."""
        return span_table(self.phrases)

    @cached_property
    def changed_phrases(self) -> frozenset[int]:
        """The indices of those that differ from the original."""
        if self.melody == self.track.written:
            return frozenset()
        return frozenset(self.phrase_at(n.onset) for n in {*self.melody} ^ {*self.track.written})

    @cached_property
    def pitch_range(self) -> tuple[int, int]:
        """The melody's lowest and highest note or, if it has none, an easy octave."""
        pitches = self.melody_table[:, 2]
        return (int(pitches.min()), int(pitches.max())) if self.melody else (60, 72)

    @cached_property
    def sections(self) -> tuple[Section, ...]:
        return self.sheet.sections(self.song.end)

    def phrase_at(self, time: float) -> int:
        """The index of the phrase that holds `time`, or of the nearest."""
        return max(bisect_right(self.track.boundaries, time + EPSILON) - 1, 0)

    def phrases_in(self, span: Span) -> range:
        """The indices of the phrases that `span` touches."""
        last = self.phrase_at(span.end - 3 * EPSILON)
        return range(self.phrase_at(span.start), last + 1 if self.phrases else 0)

    def is_whole_phrases(self, span: Span) -> bool:
        phrases = self.phrases_in(span)
        return bool(phrases) and self.span_of(phrases) == span

    def span_of(self, phrases: range) -> Span:
        return Span(self.phrases[phrases[0]].start, self.phrases[phrases[-1]].end)

    def notes_in(self, span: Span) -> Notes:
        return within(self.melody, span)

    def syllables_in(self, span: Span) -> Lyrics:
        """Those that the melody sings, or is to sing."""
        indices = sung_in(self.song.lyrics, span) if self.track.sings else range(0)
        return self.song.lyrics[indices.start : indices.stop]

    def changed(self, span: Span) -> bool:
        return self.notes_in(span) != within(self.track.written, span)

    def with_track(self, track: MelodyTrack) -> Self:
        return replace(self, tracks={**self.tracks, self.parts: track})

    def reaching(self, time: float) -> Self:
        """With bars enough to hold `time`."""
        sheet = self.sheet.reaching(time)
        return self if sheet is self.sheet else replace(self, sheet=sheet)


def merged(runs: Iterable[Notes]) -> Notes:
    first, *others = runs
    return tuple(sorted(chain(first, *others))) if others else first
