"""Makes two of the JSON Lines corpora from clones of their publishers' repositories.

uv run scripts/training/make_corpora.py PHRASES STRUCTURE KEYS  (see docs/corpora.md)
"""

import json
import lzma
from argparse import ArgumentParser
from collections.abc import Iterator
from itertools import accumulate, groupby
from pathlib import Path
from typing import Any

from melodyeditor.formats.songs import read_song
from melodyeditor.melody2vec.corpus import POP909, read_line
from melodyeditor.melody2vec.duplicates import Duplicates
from melodyeditor.music.grid import STEPS
from melodyeditor.paths import data_folder

Entry = dict[str, Any]


def lakh_phrases(clone: Path) -> Iterator[Entry]:
    for path in sorted((clone / "code" / "melody-segmented").glob("*_words.txt")):
        if phrases := path.read_text().split():
            yield {"id": path.name.removesuffix("_words.txt"), "phrases": phrases}


def pop909_bars(structure: Path, keys: Path) -> Iterator[Entry]:
    for melody in sorted((structure / "POP909").glob("*/melody.txt")):
        folder = melody.parent
        notes = [(int(pitch), int(length) * STEPS // 4) for pitch, length in _rows(melody)]
        chords = [(row[0], int(row[-1]) * STEPS) for row in _rows(folder / "finalized_chord.txt")]
        yield {
            "id": folder.name,
            "keys": _keys(keys / "POP909_processed" / f"{folder.name}.mid"),
            "sections": (folder / "human_label1.txt").read_text().strip(),
            "chords": _end_to_end(chords),
            "notes": [note for note in _end_to_end(notes) if note[2]],  # pitch 0 is a rest
        }


def _rows(path: Path) -> list[list[str]]:
    return [line.split() for line in path.read_text().splitlines() if line.strip()]


def _end_to_end(items: list[tuple[Any, int]]) -> list[list[Any]]:
    onsets = accumulate((length for _, length in items), initial=0)
    return [[onset, length, what] for onset, (what, length) in zip(onsets, items, strict=False)]


def _keys(path: Path) -> list[tuple[int, str]]:
    signatures = read_song(path).signatures.values if path.exists() else ()
    return [key for key, _ in groupby((each.tonic, each.mode) for each in signatures if each)]


def write(corpora: dict[Path, Iterator[Entry]]) -> None:
    """Each song takes the group of the earlier one that it repeats, in whichever corpus."""
    duplicates, groups = Duplicates(), dict[str, int]()
    for path, entries in corpora.items():
        with lzma.open(path, "xt") as file:  # never over a corpus that is there
            for entry in entries:
                words = read_line(json.dumps(entry).encode(), paper=False).words
                original = duplicates.original_of(words, entry["id"]) or entry["id"]
                group = groups.setdefault(original, len(groups))
                print(json.dumps({**entry, "group": group}), file=file)


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    for clone in ("phrases", "structure", "keys"):
        parser.add_argument(clone, type=Path)
    clones, folder = parser.parse_args(), data_folder()
    if not (clones.phrases / "code").is_dir() or not (clones.structure / "POP909").is_dir():
        parser.error("PHRASES must hold code/, and STRUCTURE must hold POP909/")
    folder.mkdir(parents=True, exist_ok=True)
    write({
        folder / POP909: pop909_bars(clones.structure, clones.keys),
        folder / "lakh-phrases.jsonl.xz": lakh_phrases(clones.phrases),
    })  # fmt: skip
