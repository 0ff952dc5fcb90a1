"""How true lead sheets are: uv run benchmarks/notation.py [TABLE...]

The table `readers` needs MuseScore 3 as `mscore3`.
"""

import os
import random
import subprocess
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from common import DATA, print_table
from lxml import etree

from melodyeditor.analysis.seeding import start_draft
from melodyeditor.errors import UserError
from melodyeditor.formats.export import export_midi
from melodyeditor.formats.midi.writer import write_midi
from melodyeditor.formats.musicxml.document import parse_score
from melodyeditor.formats.songs import parse_song, read_song
from melodyeditor.music.draft import Draft
from melodyeditor.music.notes import Note
from melodyeditor.music.song import Song
from melodyeditor.music.tolerances import EPSILON
from melodyeditor.notation.layout import TRANSPOSITIONS, lay_out
from melodyeditor.notation.lead_sheet import musicxml, written_bars
from melodyeditor.notation.written import QUARTER, in_ticks

Row = tuple[object, ...]

LOOSENESS = 0.020  # seconds, as a standard deviation
NATURAL = 80  # the velocity that stands for no sharp or flat
CORPORA = {"openewld": "*.mxl", "lieder": "*.mxl", "pop909": "*/*.mid", "wild-midi/named": "*.mid"}


def sample(corpus: str, count: int) -> Iterator[Draft]:
    paths = sorted((DATA / corpus).rglob(CORPORA[corpus]))
    for path in random.Random(0).sample(paths, count):
        try:
            yield start_draft(read_song(path))
        except UserError:
            continue


def with_spellings(path: Path) -> Song:
    """The score, with each note's sharps in its velocity so that they last through its repeats."""
    root = parse_score(path.read_bytes())
    for note in root.iter("note"):
        note.set("dynamics", str((NATURAL + float(note.findtext("pitch/alter") or 0)) / 0.9))
    return parse_song(etree.tostring(root))


def loosened(song: Song, chance: random.Random) -> Song:
    def played(note: Note) -> Note:
        spread = LOOSENESS * song.tempo.at(note.onset) / 60
        onset, end = (max(edge + chance.gauss(0, spread), 0) for edge in (note.onset, note.end))
        return note._replace(onset=onset, duration=max(end - onset, 0.02))

    parts = (replace(part, notes=tuple(sorted(map(played, part.notes)))) for part in song.parts)
    return replace(song, parts=tuple(parts))


def regained(score: Draft, played: Song) -> Counter[str]:
    """A note regains its onset if it is written at the same place of the same bar."""
    draft = start_draft(parse_song(write_midi(played)))
    # Loosening may push the first note over the first bar line, and so add a bar.
    added = draft.sheet.grid.bar_at(1) - score.sheet.grid.bar_at(1)
    written = {
        (index - added, note.start - each.bar.downbeat, note.source.pitch): note
        for index, each in enumerate(written_bars(draft, lay_out(draft)))
        for note in each.notes
        if note.source and not note.tied_from
    }
    lines, counts = score.sheet.grid.bar_lines, Counter(songs=1, notes=len(score.melody))
    for note in score.melody:
        index = int(lines.searchsorted(note.onset + EPSILON)) - 1
        counts["onset"] += (index, in_ticks(note.onset - lines[index]), note.pitch) in written
    counts["spelling"] = sum(n.pitch.alter == n.source.velocity - NATURAL for n in written.values())
    return counts


def round_trip() -> Iterator[Row]:
    """Lead sheets exported to MIDI, loosened and notated again."""
    totals: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for place, path in enumerate(sorted((DATA / "openewld").glob("*.mxl"))):
        if place % 4 == 0:  # those that the rules were worked out on
            continue
        score = start_draft(with_spellings(path))
        played = loosened(parse_song(export_midi(score)), random.Random(path.name))
        tune = replace(played, parts=(played.parts[score.part],), symbols=Song(()).symbols)
        unmarked = tuple(replace(part, is_melody=None) for part in played.parts)
        for name, song in (
            ("As exported, with backing", played),
            ("The tune alone", tune),
            ("With backing, and no mark on the melody", replace(played, parts=unmarked)),
        ):
            totals[name] += regained(score, song)
    for name, total in totals.items():
        shares = (f"{total[what] / total['notes']:.1%}" for what in ("onset", "spelling"))
        yield name, total["songs"], total["notes"], *shares


def validity() -> Iterator[Row]:
    schema = etree.XMLSchema(file=str(DATA / "musicxml-schema" / "musicxml.xsd"))
    for corpus in CORPORA:
        drafts = list(sample(corpus, 50))
        instruments = [*TRANSPOSITIONS] * len(drafts)
        scores = [musicxml(*pair) for pair in zip(drafts, instruments, strict=False)]
        valid = sum(schema.validate(etree.fromstring(score)) for score in scores)
        notes = sum(len(draft.melody) for draft in drafts)
        kept = sum(len(parse_song(score).parts[0].notes) for score in scores)
        yield corpus, len(drafts), valid, f"{kept / notes:.1%}"


def musescore(source: Path, target: Path) -> None:
    settings = {**os.environ, "QT_QPA_PLATFORM": "offscreen"}
    subprocess.run(["mscore3", "-o", target, source], env=settings, capture_output=True, check=True)


def as_music21_reads(path: Path) -> list[tuple[float, float, int]]:
    from music21 import converter

    notes = converter.parse(path, forceSource=True).toSoundingPitch().stripTies().flatten()
    return [
        (round(float(note.offset), 2), round(float(note.quarterLength), 2), note.pitch.midi)
        for note in notes.getElementsByClass("Note")
    ]


def as_written(draft: Draft) -> list[tuple[float, float, int]]:
    bars = written_bars(draft, lay_out(draft))
    starts, ends = {}, {}
    for note in (note for bar in bars for note in bar.notes if note.source):
        starts.setdefault(note.source, note.start)
        ends[note.source] = note.end
    origin = bars[0].bar.start
    return [
        (round((start - origin) / QUARTER, 2), round((ends[note] - start) / QUARTER, 2), note.pitch)
        for note, start in starts.items()
    ]


def readers() -> Iterator[Row]:
    """MuseScore's reading is that of the score as it saves it again."""
    with TemporaryDirectory() as folder:
        ours, theirs = Path(folder, "ours.musicxml"), Path(folder, "theirs.musicxml")
        for corpus in CORPORA:
            counts: Counter[str] = Counter()
            for draft, instrument in zip(sample(corpus, 6), [*TRANSPOSITIONS] * 2, strict=False):
                ours.write_bytes(musicxml(draft, instrument))
                musescore(ours, theirs)
                notes = as_written(draft)
                same = {path.stem: int(as_music21_reads(path) == notes) for path in (ours, theirs)}
                counts.update(songs=1, **same)
            yield corpus, counts["songs"], counts["ours"], counts["theirs"]


TABLES = {
    round_trip: ("notes", "onsets", "spellings"),
    validity: ("valid", "notes written"),
    readers: ("same in music21", "same in MuseScore"),
}

if __name__ == "__main__":
    for measure, columns in TABLES.items():
        if measure.__name__ in sys.argv[1:] or not sys.argv[1:]:
            print_table((measure.__name__, "songs", *columns), measure())
