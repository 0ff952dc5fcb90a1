"""Songs whose beats, keys, chords or melodies are known, for fitting and measuring the analysis."""

import json
import lzma
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from difflib import SequenceMatcher
from functools import cache
from itertools import pairwise
from pathlib import Path
from random import Random
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np
from scipy.sparse.csgraph import connected_components

from melodyeditor.analysis.melody.names import named_melody
from melodyeditor.analysis.melody.performers import Performer
from melodyeditor.analysis.meter.band import Band
from melodyeditor.analysis.meter.bars import is_credible, main_meter
from melodyeditor.errors import UserError
from melodyeditor.formats.songs import find_songs, read_song
from melodyeditor.music.harmony.tonality import Key
from melodyeditor.music.notes import Floats, Note, Span, moved, within
from melodyeditor.music.song import Part, Song
from melodyeditor.music.timeline import Changes
from melodyeditor.music.words.vocals import lyric_matches
from melodyeditor.paths import data_folder

DATA = data_folder()
LEAD = r"lead ?(line|part)?|(solo )?voice|vox|tune|theme|lyrics?( line)?|words|soprano"
CHOIRS = (52, 53, 54, 91)  # programs: there "Voice" names the sound, which is mostly a pad
# The notes of a chord, counted up from its root, that each stroke plays.
LEFT_HANDS = (
    [(0, 1, 2)], [(0,), (2,), (1,), (2,)], [(0,), (1, 2)], [(0,), (1, 2), (1, 2)],
    [(0,), (1,), (2,)], [(0,), (2,), (-1,), (2,)], [(0,)], [(0, 2), ()],
)  # fmt: skip

# By a note's number, pitch and section, its piece; whether each has a track; the later programs.
SPREADS: dict[str, tuple[Callable[[int, int, int], int], bool, tuple[int, ...]]] = {
    "a channel to a note": (lambda count, pitch, section: count % 15, False, ()),
    "a channel to a string": (lambda count, pitch, section: pitch // 5, False, ()),
    "a track to a pitch": (lambda count, pitch, section: pitch, True, ()),
    "verse and chorus on two tracks": (lambda count, pitch, section: section % 2, True, ()),
    "the same, on two instruments": (lambda count, pitch, section: section % 2, True, (71,)),
}


class Labelled(NamedTuple):
    path: Path
    song: Song
    held_out: bool  # from all fitting but the melody finder's, which is cross-validated


@cache
def pop_labels() -> dict[str, dict[str, Any]]:
    with lzma.open(DATA / "pop909-bars.jsonl.xz") as lines:
        return {song["id"]: song for song in map(json.loads, lines)}


def held_out_groups() -> set[int]:
    return {song["group"] for number, song in pop_labels().items() if number.endswith("5")}


@cache
def songs(corpus: str) -> list[Labelled]:
    """Held out: POP909 songs ending in 5 with their groups, and a third of any other corpus."""
    labels, test_groups = pop_labels(), held_out_groups()
    found = []
    for path in find_songs(DATA / corpus):
        if corpus != "pop909":
            held_out = crc32(path.name.encode()) % 3 == 0
        elif path.stem in labels:
            held_out = labels[path.stem]["group"] in test_groups
        else:
            continue
        with suppress(UserError):
            found.append(Labelled(path, read_song(path), held_out))
    return found


def pop_beats(item: Labelled) -> tuple[Floats, Floats]:
    """The times of the beats and downbeats that were published with the song."""
    rows = np.loadtxt(item.path.with_name("beat_midi.txt"))
    beats = item.song.tempo.quarters(rows[:, 0])
    return beats, beats[rows[:, 2] > 0]


def pop_bar_lines(item: Labelled) -> Floats:
    """The starts of the sung bars of a song in 4/4, by the melody that Dai et al. set in bars.

    The published downbeats are a beat early in about one song in six, and these are not.
    """
    beats, downbeats = pop_beats(item)
    if round(np.median(np.diff(downbeats))) != 4:
        return np.zeros(0)
    barred, played = np.array(pop_labels()[item.path.stem]["notes"]), item.song.parts[0].table
    moves = (np.diff(notes[:, 2]).astype(int).tolist() for notes in (barred, played))
    counts = [
        played[there + step, 0] - beats[0] - barred[here + step, 0] % 48 / 12
        for here, there, length in SequenceMatcher(None, *moves, False).get_matching_blocks()
        for step in range(length if length >= 8 else 0)
    ]
    lines, votes = np.unique(np.rint(counts), return_counts=True)
    return beats[0] + lines[votes > 1]


def pop_keys(item: Labelled) -> list[Key]:
    return [Key(*key) for key in pop_labels()[item.path.stem]["keys"]]


def sheet_key(song: Song) -> Key | None:
    """The key of a lead sheet with one signature, if its last chord is a tonic of that scale."""
    signatures = {key for key in song.signatures.values if key}
    chords = [chord for chord in song.symbols.values if chord]
    if len(signatures) != 1 or not chords:
        return None
    last = chords[-1]
    key = Key(last.root, "major" if (last.root + 4) % 12 in last.tones else "minor")
    return key if key.relative_major == signatures.pop().relative_major else None


def is_sequenced(song: Song) -> bool:
    """Whether it has one credible metre of whole quarter notes, and keeps to the file's beat."""
    meter, onsets = main_meter(song), Band.of(song.parts).onsets
    on_beat = np.mean(np.abs((onsets + 0.5) % 1 - 0.5) < 0.05)
    regular = len(song.meters.values) == 1 and is_credible(meter) and meter.bar in (3, 4)
    return bool(regular and not meter.compound and on_beat > 0.3 and song.end > 32)


def named_parts(song: Song) -> list[int]:
    """The parts that a file's maker called melody or vocal."""
    return [
        index
        for index, part in enumerate(song.parts)
        if re.search("melod|vocal", part.name, re.IGNORECASE) and not part.drums
    ]


def melody_parts(song: Song) -> list[int]:
    """The parts whose names say that they have the tune, which a melodic tom's does not."""
    return [i for i, part in enumerate(song.parts) if named_melody(part.name) and not part.drums]


@cache
def known_melodies() -> list[tuple[Song, list[int]]]:
    """Web files with several pitched parts, and those that names or else words show to be tune."""
    found = []
    for _, song, _ in songs("wild-midi") + songs("web-midi"):
        matches = np.array(lyric_matches(song))
        sung = np.flatnonzero(matches > max(0.6, 0.95 * matches.max())).tolist()
        parts = melody_parts(song) or (sung if len(song.lyrics) > 30 else [])
        if parts and sum(not part.drums for part in song.parts) > 1:
            found.append((song, parts))
    return found


def lead_songs() -> list[tuple[Song, list[int]]]:
    """Other web files, with one part called "Lead" or "Voice". Nothing is fitted to these."""
    known, found = known_melodies(), []
    for _, song, _ in songs("wild-midi") + songs("web-midi"):
        pitched = [(i, part) for i, part in enumerate(song.parts) if not part.drums]
        leads = [i for i, part in pitched if re.fullmatch(LEAD, part.name, re.IGNORECASE)]
        if len(leads) == 1 < len(pitched) and song.parts[leads[0]].program not in CHOIRS:
            found.append((song, leads))
    groups = song_groups([*known, *found])
    fitted = set(groups[: len(known)])
    pairs = zip(found, groups[len(known) :], strict=True)
    return [each for each, group in pairs if group not in fitted and not melody_parts(each[0])]


def song_groups(known: list[tuple[Song, list[int]]]) -> list[int]:
    """Numbers the songs, alike where a fifth of their tunes' runs of eight intervals are shared."""

    def runs(song: Song, parts: list[int]) -> set[tuple[float, ...]]:
        moves = [m for m in np.diff(Performer(song, (parts[0],)).attacks.pitches).tolist() if m]
        found = (tuple(moves[at : at + 8]) for at in range(len(moves) - 8))
        return {run for run in found if len(set(map(abs, run))) > 2}  # scales are everybody's

    tunes = [runs(*each) for each in known]
    alike = [[len(a & b) > max(2, min(len(a), len(b)) / 5) for a in tunes] for b in tunes]
    return list(connected_components(np.array(alike))[1])


def sung_tunes() -> Iterator[tuple[Floats, Floats]]:
    """The seconds and pitches of the Lakh melodies, one of each group and none that is held out."""
    seen = set(held_out_groups())
    with lzma.open(DATA / "lakh-melodies.jsonl.xz") as lines:
        for tune in map(json.loads, lines):
            if tune["group"] not in seen:
                seen.add(tune["group"])
                twelfths, _, pitches = np.array(tune["notes"], float).T
                yield twelfths / 12 * 60 / tune["bpm"], pitches


def anonymous(song: Song) -> Song:
    return replace(song, parts=tuple(replace(part, name="") for part in song.parts))


def alone(song: Song, part: int) -> Song:
    return replace(song, parts=(song.parts[part],), symbols=Changes.of(None))


def rearranged(song: Song, tune: Sequence[int], dice: Random) -> tuple[Song, list[int]]:
    """Its first half or so, in another key and with a smaller band; and where the tune now is."""
    span, semitones = Span(0, song.end * dice.uniform(0.35, 0.7)), dice.choice((-5, -3, 3, 5))
    kept = {
        index: replace(part, notes=moved(notes, semitones=0 if part.drums else semitones))
        for index, part in enumerate(song.parts)
        if (notes := within(part.notes, span)) and (index in tune or dice.random() < 0.7)
    }
    places = [place for place, index in enumerate(kept) if index in tune]
    return replace(song, parts=tuple(kept.values()), length=0), places


def spread(song: Song, index: int, way: str) -> Song:
    """The song with one part's notes shared out among several, in one of the SPREADS."""
    part, (place, own_tracks, programs) = song.parts[index], SPREADS[way]
    breaths = [b.onset for a, b in pairwise(part.notes) if b.onset - a.end >= 0.25]
    turns = (part.notes[len(part.notes) * quarter // 4].onset for quarter in (1, 2, 3))
    sections = [min(breaths or [turn], key=lambda time: abs(time - turn)) for turn in turns]
    shares = defaultdict(list)
    for count, note in enumerate(part.notes):
        shares[place(count, note.pitch, bisect_right(sections, note.onset))].append(note)
    pieces = (
        replace(
            part,
            notes=tuple(notes),
            track=part.track + 100 * number * own_tracks,
            channel=part.channel if own_tracks else (part.channel + number) % 16,
            program=programs[number - 1] if programs and number else part.program,
        )
        for number, notes in enumerate(shares.values())
    )
    return replace(song, parts=(*song.parts[:index], *pieces, *song.parts[index + 1 :]))


def piano_pieces(item: Labelled) -> Iterator[tuple[Part, Part]]:
    """A melody, and one part made of it and its accompaniment: as written, then an octave up
    with no dynamics to go by, then with chords under its notes as well."""
    song, named = item.song, named_parts(item.song)
    if not named:
        return
    melody = song.parts[named[0]]
    under = [
        part
        for part in song.parts
        if part is not melody and not part.drums and part.name != "BRIDGE"
        if part.table[:, 2].mean() < melody.table[:, 2].mean() - 5
    ]
    backing = [n for part in sorted(under, key=lambda p: -len(p.notes))[:2] for n in part.notes]
    if backing:
        yield melody, Part("", tuple(sorted([*melody.notes, *backing])))
        tune = tuple(note._replace(velocity=80) for note in moved(melody.notes, semitones=12))
        flat = [note._replace(velocity=80) for note in backing]
        yield Part("", tune), Part("", tuple(sorted([*tune, *flat])))
        chords = [note for under in (-4, -7, -12) for note in moved(tune, semitones=under)]
        yield Part("", tune), Part("", tuple(sorted([*tune, *chords, *flat])))


def piano_arrangement(song: Song, seed: int) -> tuple[Part, Part]:
    """A lead sheet's melody, and one part with a beginner's left hand under it."""
    dice = Random(seed)
    figure, pace = dice.choice(LEFT_HANDS), dice.choice((0.5, 1, 1, 2))
    tune = moved(song.parts[0].notes, semitones=dice.randint(-3, 9))
    tune = tuple(note._replace(velocity=80) for note in tune)
    lowest = min(note.pitch for note in tune) - dice.randint(12, 24)
    held, left = pace * dice.choice((0.5, 0.9, 1)), []
    for count, time in enumerate(np.arange(0, song.end, pace).tolist()):
        if chord := song.symbols.at(time):
            root = lowest + (chord.root - lowest) % 12
            tones = [root + step for step in (*chord.intervals, 12)]
            left += [Note(time, held, tones[voice]) for voice in figure[count % len(figure)]]
    return Part("", tune), Part("", tuple(sorted([*tune, *left])))
