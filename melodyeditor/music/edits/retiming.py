"""Inserting, copying and removing time, in everything that has a time."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from operator import itemgetter
from typing import Any, TypeVar

import numpy as np

from melodyeditor.errors import UserError
from melodyeditor.music.draft import Draft, MelodyTrack, Star, Twin
from melodyeditor.music.edits.arranging import in_both
from melodyeditor.music.edits.controllers import state_before, transition, without_pedals
from melodyeditor.music.lyrics import Lyrics, Syllable
from melodyeditor.music.midi import SYSEX
from melodyeditor.music.notes import Note, Notes, Span, as_notes, exchanged, index_at, within
from melodyeditor.music.sheet import Sheet
from melodyeditor.music.song import MAX_QUARTERS, Control, Marker, Song
from melodyeditor.music.timeline import Changes, TimeEdit
from melodyeditor.music.tolerances import EARLY, EPSILON

Timeline = TypeVar("Timeline", bound=Changes[Any])
Timed = tuple[Any, ...]  # its time comes first


def edit_time(draft: Draft, edit: TimeEdit) -> Draft:
    """The original changes too, so that reverting goes on finding each bar's own notes."""
    if draft.song.end + edit.length > MAX_QUARTERS:
        raise UserError(f"a song can be up to {MAX_QUARTERS:,} quarter notes long")
    retiming = _Retiming(edit, draft)
    return replace(
        in_both(draft, retiming.song),
        sheet=retiming.sheet(draft.sheet),
        tracks={parts: retiming.track(replace(draft, parts=parts)) for parts in draft.tracks},
    )


class _Retiming:
    def __init__(self, edit: TimeEdit, draft: Draft) -> None:
        song = draft.song
        self._edit, self._on_tick, self._tick = edit, song.on_tick, 1 / song.resolution
        self._resolution = song.resolution
        self._first_line = song.on_tick(draft.sheet.grid.bar_lines[0])  # before 0, with a pickup
        self._done: dict[int, tuple[Notes, Notes]] = {}  # by identity, which the first keeps alive
        self._is_score, self._end = bool(song.bar_lines), song.end

    def song(self, song: Song) -> Song:
        edit = self._edit
        end = max(song.end + edit.length, edit.at) if edit.at < song.end else song.end
        return replace(
            song,
            parts=tuple(replace(part, notes=self._notes(part.notes)) for part in song.parts),
            tempo=self._changes(song.tempo),
            meters=self._changes(song.meters),
            signatures=self._changes(song.signatures),
            symbols=self._changes(song.symbols),
            bar_lines=self._bar_lines(song),
            controls=tuple(sorted(self._controls(song.controls), key=itemgetter(0))),
            verses=tuple(map(self._lyrics, song.verses)),
            markers=self._markers(song.markers),
            length=self._on_tick(max(end, edit.at + edit.length)),
            time_edits=(*song.time_edits, edit),
        )

    def sheet(self, sheet: Sheet) -> Sheet:
        # A MIDI file's own time signatures cannot follow a pickup into the middle of the song.
        moves_pickup = min(self._edit.at, self._edit.copied_from or 0) < 0 and not self._is_score
        return replace(
            sheet,
            bar_origin="edited" if moves_pickup else sheet.bar_origin,
            grid=sheet.grid.retimed(self._edit),
            keys=self._changes(sheet.keys),
            chords=self._changes(sheet.chords),
            marks=self._markers(sheet.marks),
            key_origins=self._changes(sheet.key_origins),
            chord_origins=self._changes(sheet.chord_origins),
        )

    def track(self, draft: Draft) -> MelodyTrack:
        track, melody = draft.track, self._notes(draft.melody)
        boundaries = {time for start in track.boundaries for time in self._onsets(start)}
        for seam in self._edit.seams if track.boundaries else ():
            # The music after a seam starts a phrase, whatever now comes before it.
            boundaries.update(n.onset for n in melody[index_at(melody, seam - EARLY) :][:1])
        return replace(
            track,
            written=self._notes(track.written),
            backing={part: self._notes(notes) for part, notes in track.backing.items()},
            boundaries=tuple(sorted(boundaries or [0.0] * bool(track.boundaries))),
            stars=tuple(copy for star in track.stars for copy in self._stars(star)),
            twins_removed=self._twins(track.twins_removed),
            twins_added=self._twins(track.twins_added),
        )

    def _moved(self, time: float, shift: float) -> float:
        return max(self._on_tick(time + shift), 0.0) if shift else time

    def _later(self, items: Sequence[Timed]) -> list[float]:
        """As `_moved` for each of many that all come after the edit."""
        times = np.fromiter(map(itemgetter(0), items), float, len(items)) + self._edit.length
        return list((np.rint(times * self._resolution) / self._resolution).clip(0).tolist())

    def _reached(self, items: Sequence[Timed]) -> tuple[int, int]:
        """Items before the first index stay where they are, and those from the second only move."""
        edit = self._edit
        source = edit.at if edit.copied_from is None else edit.copied_from
        start, end = min(edit.at, source), max(edit.removed.end, source + edit.length, 0)
        first = bisect_left(items, start - 2 * EARLY, key=itemgetter(0))
        return first, bisect_left(items, end + EARLY, key=itemgetter(0))

    def _onsets(self, onset: float) -> list[float]:
        """A note played just ahead of a bar line goes with the bar that it was meant for."""
        return [self._moved(onset, shift) for shift in self._edit.shifts(onset + EARLY)]

    def _note(self, note: Note) -> Iterator[Note]:
        """One that is held over the place of the edit stops there. A copy keeps its length."""
        edit = self._edit
        for rank, onset in enumerate(self._onsets(note.onset)):
            duration = note.duration
            if rank == 0 and note.onset + EARLY < edit.at < note.end - EARLY:
                beyond = max(note.end - edit.removed.end, 0) if edit.length < 0 else 0
                duration = max(self._on_tick(edit.at - note.onset + beyond), self._tick)
            yield Note(onset, duration, note.pitch, note.velocity)

    def _notes(self, notes: Notes) -> Notes:
        """As `_note` for each, but in slices, and once for all that share these notes."""
        if id(notes) not in self._done:
            edit = self._edit
            first, stop = (index_at(notes, edge - EARLY) for edge in edit.removed)
            held = [note for note in notes[:first] if note[0] + note[1] > edit.at]
            before = exchanged(notes[:first], held, [next(self._note(note)) for note in held])
            later = notes[stop:]
            after = as_notes(
                [(t, d, p, v) for t, (_, d, p, v) in zip(self._later(later), later, strict=True)]
            )
            copied: list[Note] = []
            if (source := edit.copied_from) is not None:
                for note in within(notes, Span(source - EARLY, source + edit.length - EARLY)):
                    copied += list(self._note(note))[1:]
            self._done[id(notes)] = notes, tuple(sorted([*before, *copied, *after]))
        return self._done[id(notes)][1]

    def _twins(self, twins: Iterable[Twin]) -> tuple[Twin, ...]:
        return tuple(
            Twin(self._moved(time, note.onset - old.onset), double, note)
            for time, double, old in twins
            for note in self._note(old)
        )

    def _stars(self, star: Star) -> Iterator[Star]:
        """It keeps whichever notes are left, and is copied if all of them are."""
        places = [list(self._note(note)) for note in star.notes]
        if notes := tuple(found[0] for found in places if found):
            start, end = (self._edit.position(edge + EARLY) - EARLY for edge in star.span)
            start = min(self._on_tick(max(start, 0)), notes[0].onset)
            yield Star(Span(start, max(self._on_tick(end), notes[-1].onset + self._tick)), notes)
        if places and all(len(found) > 1 for found in places):
            shift = places[0][1].onset - star.notes[0].onset
            span = Span(*(self._moved(edge, shift) for edge in star.span))
            yield Star(span, tuple(found[1] for found in places))

    def _lyrics(self, lyrics: Lyrics) -> Lyrics:
        first, stop = self._reached(lyrics)
        near = (each.at(time) for each in lyrics[first:stop] for time in self._onsets(each.time))
        later = map(Syllable.at, lyrics[stop:], self._later(lyrics[stop:]))
        return tuple(sorted([*lyrics[:first], *near, *later], key=itemgetter(0)))

    def _controls(self, controls: Sequence[Control]) -> Iterator[Control]:
        """Those in removed time close up, since later notes may rely on what they set."""
        yield from self._at_seams(controls)
        settled, stop = self._reached(controls)
        yield from controls[:settled]
        for control in controls[settled:stop]:
            time = control.time
            shifts = self._edit.shifts(time) or [self._edit.at - time]
            if time == 0:  # the set-up stays at the start
                shifts = [0.0]
            for shift in shifts[:1] if control.message[0] >= SYSEX else shifts:
                yield control._replace(time=self._moved(time, shift))
        for time, control in zip(self._later(controls[stop:]), controls[stop:], strict=True):
            yield tuple.__new__(type(control), (time, *control[1:]))  # twice as quick

    def _at_seams(self, controls: Sequence[Control]) -> Iterator[Control]:
        """Copied bars sound as they did, empty ones are silent, and what follows is as it was."""
        (start, end), source = self._edit.seams, self._edit.copied_from
        if end > start > 0:
            around = state_before(controls, start)
            entering = leaving = without_pedals(around)
            if source is not None:
                entering, leaving = (state_before(controls, source + t) for t in (0, end - start))
            yield from transition(around, entering, start)
            yield from transition(leaving, around, self._on_tick(end))

    def _on_bar_line(self, time: float) -> list[float]:
        """Where a bar line's time goes. Time 0 stands for a pickup's, which is earlier."""
        line = time if time or self._edit.length < 0 else self._first_line
        return [max(self._moved(line, shift), 0.0) for shift in self._edit.shifts(line)]

    def _markers(self, markers: Iterable[Marker]) -> tuple[Marker, ...]:
        """A section that loses only its first bars starts where it now does."""
        goes_on = self._edit.removed.end < self._end - EARLY
        placed = {}
        for time, text in markers:
            placed.update(dict.fromkeys(self._on_bar_line(time) or [self._edit.at] * goes_on, text))
        return tuple(Marker(*marker) for marker in sorted(placed.items()))

    def _bar_lines(self, song: Song) -> tuple[float, ...]:
        edit = self._edit
        lines = {time for line in song.bar_lines for time in self._on_bar_line(line)}
        if lines and edit.copied_from is None:
            bar = song.meters.at(edit.at - 2 * EPSILON).bar
            lines.update(max(edit.at + n * bar, 0.0) for n in range(round(edit.length / bar)))
        return tuple(sorted(lines))

    def _changes(self, changes: Timeline) -> Timeline:
        """Empty new time carries on with what held before it."""
        edit = self._edit
        listed = list(changes)
        first, stop = self._reached(listed)
        near = [
            (self._moved(t, s), value) for t, value in listed[first:stop] for s in edit.shifts(t)
        ]
        later = zip(self._later(listed[stop:]), changes.values[stop:], strict=True)
        moved = [*listed[:first], *near, *later]
        moved.append((self._moved(edit.at, max(edit.length, 0)), changes.at(edit.removed.end)))
        if edit.copied_from is not None:
            moved.append((max(edit.at, 0.0), changes.at(edit.copied_from)))
        return changes.of(changes.values[0], moved)
