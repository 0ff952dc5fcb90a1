"""Drafts on their way out, as MIDI."""

from dataclasses import replace
from math import inf

from melodyeditor.formats.midi.chunks import is_midi
from melodyeditor.formats.midi.patch import patch_midi
from melodyeditor.formats.midi.writer import write_midi
from melodyeditor.music.draft import Draft
from melodyeditor.music.edits.overlaps import without_overlaps
from melodyeditor.music.notes import Span
from melodyeditor.music.song import Song
from melodyeditor.music.timeline import Changes


def export_midi(draft: Draft) -> bytes:
    """The original MIDI file with only the edits changed or, if there was none, a fresh one."""
    song = song_for_export(draft)
    if is_midi(song.source):
        return patch_midi(draft.original, song)
    return write_midi(
        replace(song, parts=tuple(p for p in song.parts if p.notes or not p.generated))
    )


def song_for_export(draft: Draft) -> Song:
    """The song as it sounds, with its choice of melody and the edits to its sheet written in."""
    song, sheet = without_overlaps(draft.song, draft.original), draft.sheet
    signatures = song.signatures
    for stretch, origin in sheet.key_origins.during(Span(0, inf)):
        for span, key in sheet.keys.during(stretch) if origin == "edited" else ():
            signatures = signatures.overridden(span, key)
    parts = (replace(part, is_melody=at in draft.parts) for at, part in enumerate(song.parts))
    song = replace(song, parts=tuple(parts), signatures=signatures)
    if "edited" in sheet.chord_origins.values:  # all of them, or one symbol would hold for ever
        song = replace(song, symbols=sheet.chords)
    if sheet.mark_origin == "edited":
        song = replace(song, markers=sheet.marks)
    if sheet.bar_origin == "edited":
        lines = tuple(song.on_tick(max(line, 0)) for line in sheet.grid.bar_lines[:-1].tolist())
        meters = Changes.of(sheet.grid.meters[0], zip(lines, sheet.grid.meters, strict=True))
        song = replace(song, bar_lines=lines, meters=meters)
    return song
