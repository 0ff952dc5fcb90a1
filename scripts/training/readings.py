"""Candidates that a language model has ranked, which the ranker learns from.

A reading names its song and place, and holds only the editor's own tunes for it.
"""

import json
import lzma
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from melodyeditor.analysis.seeding import start_draft
from melodyeditor.formats.songs import read_song
from melodyeditor.music.draft import Draft
from melodyeditor.music.edits.melody import splice
from melodyeditor.music.notes import Span
from melodyeditor.paths import data_folder
from melodyeditor.suggest.tunes import Tune

READINGS = Path(__file__).with_name("readings.jsonl.xz")


class Reading(NamedTuple):
    song: str  # in the data folder
    task: str
    span: Span
    emptied: Span | None  # where the song's notes were taken out first
    versions: list[list[list[int]] | None]  # steps and pitches, or None for the composer's own
    kept: int = 0  # once read, the versions are in order, and so many of them were kept

    @property
    def draft(self) -> Draft:
        """As the editor was given it."""
        draft = opened(self.song)
        return splice(draft, self.emptied, ()) if self.emptied else draft

    @property
    def tunes(self) -> list[Tune]:
        """On the song's grid."""
        draft = opened(self.song)
        written = Tune.of(draft.sheet.grid, draft.notes_in(self.span))
        return [Tune(*np.array(version)) if version else written for version in self.versions]


@cache
def opened(song: str) -> Draft:
    return start_draft(read_song(data_folder() / song))


def load(path: Path = READINGS) -> list[Reading]:
    with lzma.open(path) as lines:
        rows = [Reading(*json.loads(line)) for line in lines]
    return [r._replace(span=Span(*r.span), emptied=r.emptied and Span(*r.emptied)) for r in rows]


def save(readings: Iterable[Reading], path: Path = READINGS) -> None:
    with lzma.open(path, "wt") as lines:
        lines.writelines(json.dumps(reading, separators=(",", ":")) + "\n" for reading in readings)
