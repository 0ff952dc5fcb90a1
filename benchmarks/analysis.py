"""How often the analysis agrees with published labels: uv run benchmarks/analysis.py [TABLE...]"""

import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, compress, product
from pathlib import Path
from unittest.mock import patch

import numpy as np
from common import print_table

from melodyeditor.music.sheet import Sheet

sys.path.append(str(Path(__file__).parents[1] / "scripts" / "training"))

from fit_melody import examples_of, fit_melody, pop_examples
from labelled_harmony import known_chords
from labelled_songs import (
    SPREADS,
    Labelled,
    alone,
    anonymous,
    is_sequenced,
    known_melodies,
    lead_songs,
    melody_parts,
    piano_arrangement,
    piano_pieces,
    pop_bar_lines,
    pop_beats,
    pop_keys,
    sheet_key,
    song_groups,
    songs,
    spread,
)

from melodyeditor.analysis.melody.finder import find_melody
from melodyeditor.analysis.melody.performers import Performer
from melodyeditor.analysis.melody.topline import top_line
from melodyeditor.analysis.meter.bars import written_bars
from melodyeditor.analysis.seeding import start_draft
from melodyeditor.music.harmony.chords import Chord
from melodyeditor.music.harmony.tonality import Key
from melodyeditor.music.notes import Floats, Note, Notes, Span, moved, within
from melodyeditor.music.song import Part, Song
from melodyeditor.music.timeline import Changes, Meter, Tempo

Row = tuple[object, ...]


def held_out(corpus: str) -> list[Labelled]:
    return [item for item in songs(corpus) if item.held_out]


def read(song: Song) -> Sheet:
    return start_draft(song).sheet


def row(name: str, results: list[Row]) -> Row:
    return name, len(results), *(f"{mean:.3f}" for mean in np.mean(results, axis=0))


def agreement(found: Floats, known: Floats, slack: float = 0.1) -> float:
    """The F-measure of times found against times known, leaving out long unlabelled gaps."""
    labelled = np.searchsorted(known, found + slack) > np.searchsorted(known, found - 3.5)
    found = found[labelled]
    hits = np.searchsorted(found, known + slack) > np.searchsorted(found, known - slack)
    return 2 * hits.sum() / (len(found) + len(known))


def performed(song: Song, seed: int) -> tuple[Song, Tempo]:
    """As if played without a click, 15 ms loose, drifting by 6% about its opening tempo."""
    random = np.random.default_rng(seed)
    times = np.arange(0, song.end, 2)
    drift = 1 + 0.06 * np.sin(times / random.uniform(4, 12) + random.uniform(0, 6))
    bpm = song.tempo.at(song.end / 2)
    clock = Tempo.of(bpm, zip(times.tolist(), (bpm * drift).tolist(), strict=True))
    for index, part in enumerate(song.parts):
        starts, ends = 2 * clock.seconds([part.table[:, 0], part.table[:, :2].sum(axis=1)])
        onsets = np.abs(starts + random.normal(0, 0.03, len(starts)))
        played = zip(onsets.tolist(), (ends - starts).tolist(), part.notes, strict=True)
        song = song.with_notes(index, tuple(sorted(Note(a, b, *n[2:]) for a, b, n in played)))
    return replace(song, tempo=Tempo.of(120.0), meters=Changes.of(Meter())), clock


def grids() -> Iterator[Row]:
    def compare(song: Song, beats: Floats, downbeats: Floats) -> Row:
        grid = read(song).grid
        return agreement(grid.beats, beats), agreement(grid.bar_lines, downbeats)

    pop = held_out("pop909")
    yield row(
        "POP909, published beats and downbeats", [compare(i.song, *pop_beats(i)) for i in pop]
    )
    barred = [(i.song, pop_beats(i)[0], lines) for i in pop if len(lines := pop_bar_lines(i))]
    yield row("POP909, bars of Dai et al.", [compare(*each) for each in barred])
    yield row(
        "The same, melody alone", [compare(alone(song, 0), *known) for song, *known in barred]
    )
    kept, hidden, free = [], [], []
    for seed, (_, song, _) in enumerate(held_out("wild-midi")):
        if is_sequenced(song) and song.meters.values[0].denominator == 4:
            beats, lines = np.arange(song.end), np.array(written_bars(song).lines)
            kept.append(compare(song, beats, lines))
            late = song
            for index, part in enumerate(song.parts):
                late = late.with_notes(index, moved(part.notes, 1.37))
            hidden.append(
                compare(replace(late, meters=Changes.of(Meter(1, 4))), beats + 1.37, lines + 1.37)
            )
            played, clock = performed(song, seed)
            free.append(compare(played, 2 * clock.seconds(beats), 2 * clock.seconds(lines)))
    yield row("Sequenced web MIDI, against its own bars", kept)
    yield row("The same, shifted and marked 1/4", hidden)
    yield row("The same, played with no click", free)


def phrases() -> Iterator[Row]:
    for looseness in (0.02, 0.04):
        random, results = np.random.default_rng(0), []
        for _, song, _ in held_out("pop909"):
            draft = start_draft(song)
            misses = random.normal(0, looseness, len(draft.melody)).tolist()
            loose = [
                n._replace(onset=abs(n.onset + by))
                for n, by in zip(draft.melody, misses, strict=True)
            ]
            played = start_draft(song.with_notes(draft.part, tuple(sorted(loose))))
            cuts = (np.array(each.track.boundaries) for each in (played, draft))
            results.append((agreement(*cuts, slack=0.15),))
        yield row(f"POP909, onsets moved by σ = {looseness} beats", results)


def first_half(song: Song) -> Song:
    """Without the last chord, from which a lead sheet's label is taken."""
    half = Span(0, song.end / 2)
    parts = (replace(part, notes=within(part.notes, half)) for part in song.parts)
    return replace(song, parts=tuple(part for part in parts if part.notes))


def keys() -> Iterator[Row]:
    def compare(song: Song, known: Key) -> Row:
        found = read(replace(song, signatures=Changes.of(None))).keys.values[0]
        return found.scale == known.scale, found == known.usual

    pop = [(item.song, keys) for item in held_out("pop909") if (keys := pop_keys(item))]
    yield row("POP909", [compare(song, keys[0]) for song, keys in pop])
    yield row("POP909, melody alone", [compare(alone(song, 0), keys[0]) for song, keys in pop])
    sheets = [(song, key) for _, song, _ in held_out("openewld") if (key := sheet_key(song))]
    yield row("OpenEWLD", [compare(song, key) for song, key in sheets])
    yield row("OpenEWLD, first half", [compare(first_half(song), key) for song, key in sheets])
    yield row("OpenEWLD, melody alone", [compare(alone(song, 0), key) for song, key in sheets])
    signed = [(song, song.signatures.at(0)) for _, song, _ in songs("wild-midi")]
    scales = [compare(song, key)[:1] for song, key in signed if key and key.sharps]
    yield *row("Web MIDI with sharps or flats in its signature", scales), ""


def modulations() -> Iterator[Row]:
    results: dict[bool, list[Row]] = {False: [], True: []}
    for item in held_out("pop909"):
        changes = len({key.scale for key in pop_keys(item)}) > 1
        results[changes].append((len({key.scale for key in read(item.song).keys.values}) > 1,))
    yield row("POP909 in one scale", results[False])
    yield row("POP909 in several", results[True])


def chords() -> Iterator[Row]:
    def compare(song: Song, known: Changes[Chord | None]) -> Row:
        draft = start_draft(song)
        found, results = draft.sheet.chords, []
        for note in draft.melody:
            ours, theirs = (each.at(note.onset + 0.1) for each in (found, known))
            if theirs:
                root = bool(ours and ours.root == theirs.root)
                third = root and (3 in ours.intervals) == (3 in theirs.intervals)
                shared = (
                    len(ours.tones & theirs.tones) / len(ours.tones | theirs.tones) if ours else 0
                )
                results.append((root, third, shared))
        bars = len(draft.sheet.grid.meters)
        return *np.mean(results, axis=0), len(found.times) / bars, len(known.times) / bars

    yield row("POP909", [compare(item.song, known_chords(item)) for item in held_out("pop909")])


def melodies() -> Iterator[Row]:
    """Ten-fold cross-validation, three times over, with the copies of a song in one fold."""

    def compare(song: Song, named: list[int]) -> Row:
        found = find_melody(song)
        tunes = [{(round(4 * n.onset), n.pitch % 12) for n in top_line(song, [part])}
                 for part in (*found[:1], *named)]  # fmt: skip
        doubles = (len(tunes[0] & tune) >= 0.9 * len(tunes[0] | tune) for tune in tunes[1:])
        return bool(found) and found[0] in named, bool(found) and any(doubles)

    known, pop = known_melodies(), pop_examples()
    examples, groups = [examples_of(*each) for each in known], np.array(song_groups(known))
    results: dict[tuple[int, bool], list[Row]] = defaultdict(list)
    for repeat, left_out in product(range(3), range(10)):
        folds = np.random.default_rng(repeat).permutation(len(known))[groups] % 10
        scorer = fit_melody(chain(*compress(examples, folds != left_out), pop))
        with patch("melodyeditor.analysis.melody.finder.network", return_value=scorer):
            for song, _ in compress(known, folds == left_out):
                if named := melody_parts(song):
                    blanked = anonymous(song)
                    results[id(song), True].append(compare(blanked, named))
                    results[id(song), False].append(compare(replace(blanked, verses=()), named))
    unseen = {id(item.song) for item in held_out("wild-midi") + held_out("web-midi")}
    for name, with_words, chosen in (
        ("Named web MIDI, names blanked", True, None),
        ("The same, lyrics removed too", False, None),
        ("The third whose misses were never studied", True, unseen),
    ):
        means = [
            tuple(np.mean(each, axis=0))
            for (song, words), each in results.items()
            if words == with_words and (chosen is None or song in chosen)
        ]
        yield row(name, means)
    leads = [compare(anonymous(song), parts) for song, parts in lead_songs()]
    yield row("Other files, whose part is called Lead, Voice or the like", leads)
    yield row("POP909", [compare(anonymous(item.song), [0]) for item in held_out("pop909")])


def spread_melodies() -> Iterator[Row]:
    def compare(song: Song, tune: Notes) -> Row:
        parts = find_melody(anonymous(song))
        found = set(top_line(song, parts) if parts else ())
        return (found == set(tune),)

    web = [(song, parts[0]) for song, parts in known_melodies() if len(parts) == 1]
    pop = [(item.song, 0) for item in held_out("pop909")]
    for corpus, known in (("Web MIDI", web), ("POP909", pop)):
        whole = [
            (song, part) for song, part in known if find_melody(anonymous(song))[:1] == (part,)
        ]
        lines = [(song, part) for song, part in whole if Performer(song, (part,)).is_line]
        yield row(f"{corpus}, as it is", [compare(song, top_line(song, [i])) for song, i in lines])
        for way in SPREADS:
            results = [compare(spread(song, i, way), top_line(song, [i])) for song, i in lines]
            yield row(f"{corpus}, {way}", results)


def tuneless() -> Iterator[Row]:
    for corpus in ("wild-midi", "web-midi", "pop909", "openewld"):
        found = [(not find_melody(replace(anonymous(i.song), verses=())),) for i in songs(corpus)]
        yield row(corpus, found)
    sheets = [item.song for item in held_out("openewld") if any(item.song.symbols.values)]
    backings = [
        tuple(replace(p, name="", generated=False) for p in s.parts if p.generated) for s in sheets
    ]
    yield row("OpenEWLD's chords and bass alone", [(not find_melody(Song(b)),) for b in backings])


def top_lines() -> Iterator[Row]:
    def compare(melody: Part, piece: Part) -> Row:
        tune, found = set(melody.notes), top_line(Song((piece,)), [0])
        right = len(tune.intersection(found))
        return right / len(np.unique(melody.table[:, 0].round(2))), right / len(found)

    pop = held_out("pop909")
    yield row("POP909 melody by itself", [compare(i.song.parts[0], i.song.parts[0]) for i in pop])
    for name, items in (("POP909", pop), ("Web MIDI", held_out("wild-midi/named"))):
        pieces = [versions for item in items if (versions := list(piano_pieces(item)))]
        yield row(f"{name} merged with its backing", [compare(*versions[0]) for versions in pieces])
        yield row(
            "The same, tune an octave up, no dynamics",
            [compare(*versions[1]) for versions in pieces],
        )
        yield row("The same, tune in block chords", [compare(*versions[2]) for versions in pieces])
    sheets = enumerate(held_out("openewld"))
    pieces = [piano_arrangement(item.song, seed) for seed, item in sheets]
    yield row("OpenEWLD over a simple left hand", [compare(*piece) for piece in pieces])


TABLES = {
    grids: ("beats", "downbeats"),
    phrases: ("same boundaries",),
    keys: ("scale", "tonic and mode"),
    modulations: ("a change is found",),
    chords: ("root", "root and third", "shared tones", "chords a bar", "in the labels"),
    melodies: ("right part", "or its double"),
    spread_melodies: ("exactly the tune",),
    tuneless: ("no tune found",),
    top_lines: ("of the tune kept", "of the line is tune"),
}

if __name__ == "__main__":
    for measure, columns in TABLES.items():
        if measure.__name__ in sys.argv[1:] or not sys.argv[1:]:
            print_table((measure.__name__, "songs", *columns), measure())
