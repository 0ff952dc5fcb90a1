"""From a project to its file."""

import json
from collections.abc import Iterable
from typing import Generic, TypeVar

import numpy as np

from melodyeditor.formats import archive
from melodyeditor.formats.project import (
    FORMAT,
    GRIDS,
    MANIFEST,
    NOTES,
    SOURCE,
    VERSION,
    Json,
    Project,
)
from melodyeditor.music.draft import Draft, MelodyTrack, Parts, Twin
from melodyeditor.music.grid import Grid
from melodyeditor.music.notes import Notes, table
from melodyeditor.music.ordering import order_of
from melodyeditor.music.sheet import Sheet
from melodyeditor.music.song import Control, Part, Song

Item = TypeVar("Item")


def pack_project(project: Project) -> bytes:
    packer = _Packer()
    manifest = {
        "format": FORMAT,
        "version": VERSION,
        "source_name": project.source_name,
        "settings": project.settings,
        "draft": packer.draft(project.draft),
        "controls": [
            [(c.time, c.message.hex(), c.track, c.port, order_of(c)) for c in controls]
            for controls in packer.controls
        ],
        "grids": [
            {"bars": grid.bars.tolist(), "meters": grid.meters, "remarks": grid.remarks}
            for grid in packer.grids
        ],
        "note_counts": [len(notes) for notes in packer.runs],
    }
    # In pieces: json.dumps holds the GIL, and each recovery copy would stall the window.
    text = "".join(json.JSONEncoder().iterencode(manifest))
    return archive.pack(
        {
            MANIFEST: text.encode(),
            SOURCE: project.draft.song.source,
            NOTES: _doubles(map(table, packer.runs)),
            GRIDS: _doubles(np.column_stack([grid.pulse, grid.played]) for grid in packer.grids),
        }
    )


def _doubles(tables: Iterable[np.ndarray]) -> bytes:
    return b"".join(rows.astype("<f8").tobytes() for rows in tables)


class _Table(list[Item], Generic[Item]):
    """Large values, each stored once however many songs and versions share it."""

    def number(self, item: Item) -> int:
        if item not in self:
            self.append(item)
        return self.index(item)


class _Packer:
    """Turns music into JSON values, setting the large ones aside in tables."""

    def __init__(self) -> None:
        self.runs = _Table[Notes]()
        self.controls = _Table[tuple[Control, ...]]()
        self.grids = _Table[Grid]()

    def draft(self, draft: Draft) -> Json:
        original, song = self._song(draft.original), self._song(draft.song)
        return {
            "original": original,
            "edits": {name: value for name, value in song.items() if value != original[name]},
            "sheet": self._sheet(draft.sheet),
            "parts": draft.parts,
            "tracks": [self._track(*track) for track in draft.tracks.items()],
            "version": draft.version,
            "other_versions": [self.draft(other) for other in draft.other_versions],
        }

    def _song(self, song: Song) -> Json:
        return {
            "parts": [self._part(part) for part in song.parts],
            "tempo": list(song.tempo),
            "meters": list(song.meters),
            "signatures": list(song.signatures),
            "symbols": list(song.symbols),
            "bar_lines": song.bar_lines,
            "controls": self.controls.number(song.controls),
            "verses": song.verses,
            "markers": song.markers,
            "length": song.length,
            "backing_style": song.backing_style,
            "title": song.title,
            "resolution": song.resolution,
            "encoding": song.encoding,
            "warnings": song.warnings,
            "time_edits": song.time_edits,
            "transposition": song.transposition,
        }

    def _part(self, part: Part) -> Json:
        return {
            "name": part.name,
            "notes": self.runs.number(part.notes),
            "track": part.track,
            "channel": part.channel,
            "port": part.port,
            "program": part.program,
            "drums": part.drums,
            "generated": part.generated,
            "is_melody": part.is_melody,
        }

    def _sheet(self, sheet: Sheet) -> Json:
        return {
            "grid": self.grids.number(sheet.grid),
            "keys": list(sheet.keys),
            "chords": list(sheet.chords),
            "marks": sheet.marks,
            "bar_origin": sheet.bar_origin,
            "key_origins": list(sheet.key_origins),
            "chord_origins": list(sheet.chord_origins),
            "mark_origin": sheet.mark_origin,
        }

    def _track(self, parts: Parts, track: MelodyTrack) -> Json:
        return {
            "parts": parts,
            "written": self.runs.number(track.written),
            "backing": [self.runs.number(track.backing[part]) for part in parts],
            "boundaries": track.boundaries,
            "sings": track.sings,
            "stars": [(star.span, self.runs.number(star.notes)) for star in track.stars],
            "twins_removed": self._twins(track.twins_removed),
            "twins_added": self._twins(track.twins_added),
        }

    def _twins(self, twins: tuple[Twin, ...]) -> Json:
        notes = self.runs.number(tuple(twin.note for twin in twins))
        return {"notes": notes, "places": [(twin.time, twin.double) for twin in twins]}
