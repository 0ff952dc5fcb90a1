"""Edits real scores, exports them as MusicXML and reads them back.

python -m benchmarks.scores [--every N] [--readers N] [EDIT...]
"""

import shutil
import subprocess
from argparse import ArgumentParser
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import pairwise
from pathlib import Path
from random import Random
from statistics import median
from tempfile import TemporaryDirectory
from time import process_time

from lxml import etree

from benchmarks.common import DATA, print_table
from melodyeditor.analysis.seeding import start_draft
from melodyeditor.analysis.structure.repeats import find_repeats
from melodyeditor.document.document import Document
from melodyeditor.document.splicing import clipped, splice_everywhere
from melodyeditor.errors import UserError
from melodyeditor.formats.export import song_for_export
from melodyeditor.formats.musicxml.document import parse_score
from melodyeditor.formats.musicxml.score import Score
from melodyeditor.formats.project import Project
from melodyeditor.formats.songs import find_songs, parse_song, read_song
from melodyeditor.music.draft import Draft
from melodyeditor.music.edits.retiming import edit_time
from melodyeditor.music.edits.transposing import transposed
from melodyeditor.music.harmony.chords import Chord
from melodyeditor.music.notes import Span, moved
from melodyeditor.music.song import Song
from melodyeditor.music.timeline import Meter, TimeEdit
from melodyeditor.music.words.vocals import attached
from melodyeditor.notation.patch import patch_score
from melodyeditor.notation.patch.differences import cut_short

CHECKS = ("notes", "words", "chords", "other bars", "schema", "forms changed")


def splice(draft: Draft, random: Random) -> Draft:
    """The first candidate for a phrase that has one, on this pass alone."""
    document = Document(Project(draft, {}, ""))
    for span in random.sample(draft.phrases, len(draft.phrases)):
        with suppress(UserError):
            return document.preview(document.suggest(span, top=1)[0])
    raise UserError(f"no phrase of {draft.song.title} has a candidate")


def new_rhythm(draft: Draft, random: Random) -> Draft:
    """Another phrase's notes, at every repeat too."""
    span, other = random.choice(draft.phrases), random.choice(draft.phrases)
    notes = moved(draft.notes_in(other), span.start - other.start, 2)
    notes = clipped(draft.song, notes, span.end)
    return splice_everywhere(draft, span, notes, find_repeats(draft, span), True)


def some_bars(draft: Draft, random: Random) -> Span:
    first = random.randrange(2, max(len(draft.sheet.grid.meters) - 2, 3))
    return draft.sheet.grid.span_of(first, first + 1)


def chord(draft: Draft, random: Random) -> Draft:
    start, end = some_bars(draft, random)
    return replace(draft, sheet=draft.sheet.with_chord(Span(start + 1, end), Chord.parse("Db9")))


def bars(draft: Draft, random: Random) -> Draft:
    """Two bars are removed, or copied."""
    span = some_bars(draft, random)
    edits = TimeEdit(span.start, -span.length), TimeEdit(span.end, span.length, span.start)
    return edit_time(draft, random.choice(edits))


def metre(draft: Draft, random: Random) -> Draft:
    """Three beats to a bar from some bar on, or four if it had three."""
    grid = draft.sheet.grid
    bar = grid.bar_at(some_bars(draft, random).start)
    meter = Meter(4 if grid.meters[min(bar, len(grid.meters)) - 1].bar == 3 else 3, 4)
    sheet = replace(draft.sheet, grid=grid.rebarred(bar, meter), bar_origin="edited")
    return replace(draft, sheet=sheet)


EDITS: dict[str, Callable[[Draft, Random], Draft]] = {
    "splice": splice,
    "rhythm": new_rhythm,
    "chord": chord,
    "bars": bars,
    "metre": metre,
    "transpose": lambda draft, random: transposed(draft, random.choice([-3, -1, 2, 6])),
}


def notes_of(song: Song) -> set[tuple[int, int, int, int]]:
    """Start, end and pitch, with a count where parts play in unison."""
    notes = (note for part in song.parts if not part.generated for note in cut_short(part.notes))
    counts = Counter((round(n.onset * 960), round(n.end * 960), n.pitch) for n in notes)
    return {(*note, count) for note, count in counts.items()}


def words_of(song: Song) -> list[dict[int, str]]:
    """What each verse sings on each note."""
    verses = []
    for verse in filter(None, song.verses):
        sung: defaultdict[int, str] = defaultdict(str)
        for syllable in verse:
            gap = "" if syllable.continues else " "
            sung[round(syllable.time * 960)] += syllable.text.replace("‿", " ") + gap
        verses.append(dict(sung))
    return verses


def chords_of(song: Song) -> list[tuple[float, Chord | None]]:
    chords = song.symbols.mapped(lambda chord: chord and chord.unspelled)
    return [(round(time, 3), chord) for time, chord in chords if time < song.end]


def written_out(old: Score, new: Score, changed: set[int]) -> set[int]:
    """Bars that may lose signs and verses: those of a changed repeat, or of a vanished jump."""
    bars = set()
    for repeat in old.route.repeats:
        if not changed.isdisjoint(inside := range(repeat.start, repeat.last + 1)):
            bars |= {*inside, repeat.last + 1}
    if old.route.visits[-1].leg > new.route.visits[-1].leg:
        bars |= {visit.bar for visit in old.route.visits if visit.leg and visit.time > 1}
        leaps = ((a.bar, b.bar) for a, b in pairwise(old.route.visits) if a.leg != b.leg)
        bars |= {bar - early for leap in leaps for bar in leap for early in range(-1, 3)}
    return bars


def needless_changes(draft: Draft, old: Score, new: Score) -> list[str]:
    """Measures that differ as XML, in bars that sound as they did and that are not written out."""
    song, original = song_for_export(draft), draft.original
    spans = [Span(a / 960, b / 960) for a, b, *_ in notes_of(song) ^ notes_of(original)]
    for now, was in zip(song.verses, original.verses, strict=True):
        spans += [Span(s.time, s.time + 0.01) for s in {*now} ^ {*was}]
    spans += [Span(time - 0.01, time + 0.01) for time, _ in {*song.symbols} ^ {*original.symbols}]
    changed = {
        visit.bar
        for visit, bar in zip(old.route.visits, old.played.spans, strict=True)
        if any(map(bar.overlaps, spans))
    }
    if len(new.played.lengths) != len(old.played.lengths):
        changed |= written_out(old, new, changed)
    found = []
    for before, after in zip(old.parts, new.parts, strict=True):
        kept = {etree.tostring(measure, with_tail=False) for measure in after.measures}
        found += [
            measure.get("number")
            for at, measure in enumerate(before.measures)
            if at not in changed and etree.tostring(measure, with_tail=False) not in kept
        ]
    return found


def bar_count(data: bytes) -> int:
    return int(parse_score(data).xpath("count(part[1]/measure)"))


@cache
def schema() -> etree.XMLSchema:
    return etree.XMLSchema(etree.parse(DATA / "musicxml-schema" / "musicxml.xsd"))


def schema_errors(score: Score) -> set[str]:
    schema().validate(score.root)
    return {error.message for error in schema().error_log}


def faults(draft: Draft, data: bytes, whole: bool) -> Iterator[tuple[str, object]]:
    """Those of CHECKS that fail. With `whole`, the edit may change any bar."""
    wanted, read = song_for_export(draft), parse_song(data)
    if wrong := notes_of(wanted) ^ notes_of(read):
        yield "notes", [(a / 960, b / 960, pitch) for a, b, pitch, _ in sorted(wrong)[:4]]
    if draft.track.sings:  # as opening the file would
        wanted, read = attached(wanted, draft.melody), attached(read, draft.melody)
    if words_of(wanted) != words_of(read):
        pairs = zip(words_of(wanted), words_of(read), strict=False)
        yield "words", [sorted(a.items() ^ b.items())[:4] for a, b in pairs]
    if wrong_chords := {*chords_of(wanted)} ^ {*chords_of(read)}:
        yield "chords", list(wrong_chords)[:4]
    old, new = Score(parse_score(wanted.source)), Score(parse_score(data))
    if not whole and (changed := needless_changes(draft, old, new)):
        yield "other bars", changed
    if (errors := schema_errors(new)) and (errors := errors - schema_errors(old)):
        yield "schema", errors


def by_music21(data: bytes) -> Counter[tuple[int, float, int]]:
    """Notes as written: bar, offset and pitch."""
    import music21

    score = music21.converter.parseData(data, format="musicxml").toSoundingPitch()
    return Counter(
        (at, round(float(note.getOffsetInHierarchy(bar)), 2), pitch.midi)
        for part in score.parts
        for at, bar in enumerate(part.getElementsByClass("Measure"))
        for note in bar.recurse().notes
        if note.quarterLength and not isinstance(note, music21.harmony.Harmony)
        for pitch in note.pitches
    )


def by_musescore(data: bytes) -> Counter[tuple[int, float, int]]:
    with TemporaryDirectory() as folder:
        given, saved = Path(folder, "given.musicxml"), Path(folder, "saved.musicxml")
        given.write_bytes(data)
        command = ["mscore3", "-platform", "offscreen", "-f", "-o", str(saved), str(given)]
        subprocess.run(command, capture_output=True, check=False, timeout=120)
        try:
            return by_us(saved.read_bytes())
        except (FileNotFoundError, UserError):  # MuseScore 3 fails on a few untouched scores too
            return Counter()


def by_us(data: bytes) -> Counter[tuple[int, float, int]]:
    return Counter(
        (at, round(note.offset, 2), note.pitch)
        for part in Score(parse_score(data)).parts
        for at, bar in enumerate(part.bars)
        for note in bar.notes
    )


def other_readers(paths: list[Path], names: list[str]) -> Iterator[list[object]]:
    """Among the scores that each reads as we do before any edit."""
    readers = {"music21": by_music21, "MuseScore 3": by_musescore}
    for label in list(readers)[: 1 + bool(shutil.which("mscore3"))]:
        results = []
        for path, name in zip(paths, names * len(paths), strict=False):
            draft = start_draft(read_song(path))
            plain, _ = patch_score(draft, compressed=False)
            if readers[label](plain) == by_us(plain):
                data, _ = patch_score(EDITS[name](draft, Random(path.name)), compressed=False)
                results.append(readers[label](data) == by_us(data))
                if not results[-1]:
                    print(f"{path.name}, {name}: {label} reads other notes")
        yield [label, len(paths), len(results), sum(results)]


def round_trips(corpus: str, paths: list[Path], names: list[str]) -> Iterator[list[object]]:
    failed: defaultdict[str, Counter[str]] = defaultdict(Counter)
    times = defaultdict(list)
    for path in paths:
        opened = start_draft(read_song(path))
        assert patch_score(opened, compressed=True) == (opened.song.source, ()), path.name
        for name in names:
            draft, started = EDITS[name](opened, Random(path.name)), process_time()
            data, warnings = patch_score(draft, compressed=False)
            times[name].append(process_time() - started)
            failed[name]["forms changed"] += any("differs" in warning for warning in warnings)
            whole = name in ("bars", "metre", "transpose")
            if not (whole or warnings) and bar_count(data) != bar_count(opened.song.source):
                print(f"{path.name}, {name}: bars are written out without a word", flush=True)
            for check, detail in faults(draft, data, whole):
                failed[name][check] += 1
                print(f"{path.name}, {name}: {check} {detail}", flush=True)
    for name in names:
        right = [f"{1 - failed[name][check] / len(paths):.1%}" for check in CHECKS[:-1]]
        speed = f"{1000 * median(times[name]):.0f}"
        yield [corpus, len(paths), name, *right, failed[name][CHECKS[-1]], speed]


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("edits", nargs="*", default=list(EDITS))
    parser.add_argument("--every", type=int, default=1, help="take every Nth song")
    parser.add_argument("--readers", type=int, default=0, help="songs a corpus for other programs")
    options = parser.parse_args()
    corpora = {name: find_songs(DATA / name) for name in ("openewld", "lieder")}
    if options.readers:
        sample = [p for paths in corpora.values() for p in Random(0).sample(paths, options.readers)]
        header = ["Reader", "Songs", "Agrees unedited", "And edited"]
        print_table(header, list(other_readers(sample, options.edits)))
        return
    rows = [
        row
        for corpus, paths in corpora.items()
        for row in round_trips(corpus, paths[:: options.every], options.edits)
    ]
    print_table(["Corpus", "Songs", "Edit", *CHECKS, "median ms"], rows)


if __name__ == "__main__":
    main()
