"""The songs that speed is measured on, and the stopwatch."""

import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from common import DATA
from limits import repeated

from melodyeditor.errors import UserError
from melodyeditor.formats.songs import find_songs, read_song
from melodyeditor.paths import RESOURCES

Table = list[list[object]]  # the header first


def milliseconds(work: Callable[[], object], runs: int = 5) -> float:
    """The median by the wall clock."""
    times = []
    for _ in range(runs):
        began = time.perf_counter()
        work()
        times.append(1000 * (time.perf_counter() - began))
    return float(np.median(times))


def note_count(path: Path) -> int:
    try:
        return sum(len(part.notes) for part in read_song(path).parts)
    except UserError:
        return 0


class Songs:
    def __init__(self, folder: Path, bundle: Path | None = None) -> None:
        self.folder, self.bundle = folder, bundle and bundle.absolute()
        self.wild = find_songs(DATA / "wild-midi" / "named")
        largest = max(find_songs(DATA / "wild-midi"), key=lambda path: path.stat().st_size)
        self.typical = min(self.wild, key=lambda path: abs(note_count(path) - 3000))
        short = RESOURCES / "demos" / "Last Ferry.mid"
        songs = {"Short": short, "Typical": self.typical, "Huge": self._repeat(largest, 10)}
        self.by_size = {f"{size} ({note_count(p):,} notes)": p for size, p in songs.items()}

    def of_at_least(self, notes: int) -> Path:
        return self._repeat(self.typical, -(-notes // note_count(self.typical)))

    def _repeat(self, source: Path, times: int) -> Path:
        path = self.folder / f"{source.stem} x{times}.mid"
        path.write_bytes(repeated(source.read_bytes(), times))
        return path
