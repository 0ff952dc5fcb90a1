"""Writing edits into the file they were made on, changing as little as possible."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace

from melodyeditor.formats.midi.chunks import find_layout
from melodyeditor.formats.midi.contents import Voice
from melodyeditor.formats.midi.events import Meta, meta_event
from melodyeditor.formats.midi.patch_text import patch_text
from melodyeditor.formats.midi.reader import song_tracks
from melodyeditor.formats.midi.reshaping import reshaped
from melodyeditor.formats.midi.roles import role_event, role_events
from melodyeditor.formats.midi.track_patch import ControlSlot, Struck, TrackPatch
from melodyeditor.formats.midi.writer import (
    key_events,
    meter_events,
    note_ticks,
    part_tracks,
    tempo_events,
    write_midi,
)
from melodyeditor.music.midi import SYSEX
from melodyeditor.music.song import Part, Song

_SMPTE = 0x8000  # the bit of the header that says so

Patches = Mapping[int, TrackPatch]  # by the track's place in the file


def patch_midi(original: Song, song: Song) -> bytes:
    """`song.source` with whatever `song` has that `original`, which was read from it, has not."""
    layout = find_layout(song.source)
    if layout.division & _SMPTE and original.tempo != song.tempo:
        return write_midi(song)  # a file timed in frames would play no faster for a new tempo
    tracks = song_tracks(layout)
    is_reshaped = bool(song.time_edits or song.transposition)
    patches = {
        number: TrackPatch(reshaped(contents, number, song), is_reshaped)
        for number, contents in tracks.items()
    }
    new_parts = [
        part
        for part in song.parts
        if part.track not in tracks or _voice(part) not in tracks[part.track].notes
    ]
    for was, part in zip(original.parts, song.parts, strict=True):
        if part not in new_parts and (is_reshaped or was.notes != part.notes):
            patches[part.track].rewrite_notes(_voice(part), _struck(part, song), part.drums)
    if is_reshaped or original.controls != song.controls:
        _patch_controls(patches, song, {part.track for part in new_parts})
    _patch_conductor(patches, original, song, is_reshaped)
    _patch_roles(patches, original, song, new_parts)
    band = replace(song, parts=tuple(part for part in new_parts if part.notes))
    added = part_tracks(band, song.resolution)
    if layout.kind == 2:  # whose tracks are separate pieces
        patches[min(patches)].merge(added)
        added = []
    patch_text(patches, original, song)
    bodies = {number: patch.body() for number, patch in patches.items() if patch.changes_anything}
    return layout.with_bodies(bodies, added) if bodies or added else song.source


def _voice(part: Part) -> Voice:
    return Voice(part.port, part.channel)


def _struck(part: Part, song: Song) -> Iterator[Struck]:
    return (Struck(*note_ticks(n, song.resolution), n.pitch, n.velocity) for n in part.notes)


def _patch_controls(patches: Patches, song: Song, new_tracks: set[int]) -> None:
    slots: dict[int, defaultdict[ControlSlot, list[bytes]]]
    slots = {number: defaultdict(list) for number in patches}
    for time, message, track, port in song.controls:
        if message[0] < SYSEX and track not in new_tracks:
            slot = ControlSlot(port, message[0], round(time * song.resolution))
            slots[track][slot].append(message)
    for number, patch in patches.items():
        patch.rewrite_controls(slots[number])


def _patch_roles(patches: Patches, original: Song, song: Song, new_parts: list[Part]) -> None:
    """Only a file that would open with another melody, by its own word, is told of the choice."""
    pairs = zip(original.parts, song.parts, strict=True)
    kept = [(was.is_melody, part) for was, part in pairs if part not in new_parts]
    names_melody = any(said and not part.drums for said, part in kept)
    if any(
        bool(said) != bool(part.is_melody) and (names_melody or said is False)
        for said, part in kept
    ):
        for patch in patches.values():
            patch.drop(role_events(patch.contents))
        for _, part in kept:
            patches[part.track].add(0, role_event(part))


def _patch_conductor(patches: Patches, original: Song, song: Song, is_reshaped: bool) -> None:
    """Tempo, metre and key. A kind that has changed is written whole, in the first track."""
    bars_changed = (original.meters, original.bar_lines) != (song.meters, song.bar_lines)
    for kind, changed, events in (
        (Meta.TEMPO, original.tempo != song.tempo or song.time_edits, tempo_events),
        (Meta.METER, bars_changed or song.time_edits, meter_events),
        (Meta.KEY, original.signatures != song.signatures or is_reshaped, key_events),
    ):
        if changed:
            for patch in patches.values():
                patch.drop(patch.contents.metas[kind])
            for time, data in events(song):
                patches[min(patches)].add(round(time * song.resolution), meta_event(kind, data))
