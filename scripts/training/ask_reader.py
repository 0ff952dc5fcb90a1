"""Makes a sheet of candidates for a language model to rank, and adds its answers to the readings.

uv run scripts/training/ask_reader.py FOLDER --task line --seed 1   # writes FOLDER/sheet.txt
uv run scripts/training/ask_reader.py FOLDER                        # once answers.txt is there

The reader must see the sheet and nothing else. Songs are those that have been read before.
"""

import argparse
import random
import re
from collections.abc import Iterator
from itertools import groupby, islice
from pathlib import Path

import numpy as np
from readings import Reading, load, opened, save

from melodyeditor.analysis.structure.lines import lines_over
from melodyeditor.melody2vec.model import load_model
from melodyeditor.music.grid import STEPS
from melodyeditor.music.harmony.tonality import Key
from melodyeditor.music.notes import Span, pitch_name
from melodyeditor.suggest.suggester import Suggester
from melodyeditor.suggest.tunes import Tune

ITEMS, LETTERS, AROUND = 30, "PQRSTUV", 3  # bars of the song either side
C_MAJOR = Key(0, "major")
EMPTIED_BARS = {"gap": 4, "continue": 8}
LINES_BEFORE = (1, 1, 2, 2, 3, 4, 6)  # mostly few, as a song is written from its start
TASKS = ("phrase", "line", *EMPTIED_BARS)
BRIEF = """\
You are a professional songwriter. Each item shows a place in a song: its chords, the tune before
and after, and some versions for the place itself, all in C major or A minor. E4@2.5 is an E4 that
starts on quarter-note beat 2.5 of its bar, and lasts until the next note or a breath. Hear each
version in its place, and use no scoring code. Rank them by how well they sing, use their motifs,
rise and fall, close, suit the chords and join the tune. Then say which you would keep. Where the
original is shown, keep only what is good and audibly different from it. Write answers.txt beside
this file, a line an item with the best first, such as `7 QSPTR keep=QS`. You may keep none.
"""


def places(task: str, dice: random.Random) -> Iterator[Reading]:
    """Without their versions."""
    songs = sorted({reading.song for reading in load()})
    sheets = [song for song in songs if not song.endswith(".mid")]
    while True:
        song = dice.choice(dice.choice([songs, sheets]))
        draft, emptied = opened(song), None
        phrase = dice.randrange(len(draft.phrases))
        phrases = range(phrase, phrase + 1)
        span = draft.span_of(lines_over(draft, phrases)[0] if task == "line" else phrases)
        if task in EMPTIED_BARS:
            grid = draft.sheet.grid
            first = (
                grid.bar_at(draft.melody[0].onset)
                - dice.randrange(2)
                + 4 * dice.choice(LINES_BEFORE)
            )
            edges = grid.bar_lines.take([first, first + EMPTIED_BARS[task]], mode="clip")
            span = Span(*edges.tolist())
            emptied = span if task == "gap" else Span(span.start, float(grid.bar_lines[-1]))
        if phrase and 4 <= len(draft.notes_in(span)) <= 48:
            yield Reading(song, task, span, emptied, [])


def with_versions(place: Reading, suggester: Suggester, dice: random.Random) -> Reading:
    """The first three candidates, three others, and the composer's notes if they were taken out."""
    draft = place.draft
    page = suggester.suggest(draft, place.span).candidates
    shown = [*page[:3], *dice.sample(page[3:], min(len(page[3:]), 3))]
    versions = [np.array(Tune.of(draft.sheet.grid, each.notes)).tolist() for each in shown]
    versions += [None] * bool(place.emptied)
    dice.shuffle(versions)
    return place._replace(versions=versions)


def item(reading: Reading) -> str:
    draft, span = reading.draft, reading.span
    grid, chords = draft.sheet.grid, draft.sheet.chords
    bar = grid.meter_at(span.start).bar
    shift = (draft.sheet.keys.at(span.start).relative_major + 5) % 12 - 5
    written = opened(reading.song).notes_in(span)
    start, end = max(span.start - AROUND * bar, 0), written[-1].onset + AROUND * bar

    def in_bars(steps: np.ndarray, names: list[str]) -> str:
        places, bars = grid.place(steps)[0], map(grid.bar_at, grid.times(steps) + 1 / STEPS / 2)
        return " ".join(
            f"| b{number}: " + " ".join(f"{name}@{1 + at / STEPS:.3g}" for _, at, name in group)
            for number, group in groupby(zip(bars, places, names, strict=True), lambda row: row[0])
        )

    def sung(tune: Tune) -> str:
        return in_bars(tune.steps, [pitch_name(pitch - shift) for pitch in tune.pitches.tolist()])

    def between(first: float, last: float) -> str:
        return sung(Tune.of(grid, draft.notes_in(Span(first, last))))

    changes = [start, *(time for time in chords.times if start < time < end)]
    names = [c.transposed(-shift).name(C_MAJOR) if c else "N.C." for c in map(chords.at, changes)]
    rows = {"chords": in_bars(grid.steps(changes), names), "before": between(start, span.start)}
    rows |= {} if reading.emptied else {"original": between(*span)}
    rows |= dict(zip(LETTERS, map(sung, reading.tunes), strict=False))
    rows["after"] = between(span.end, end)
    return "\n".join([f"({bar:g} quarters a bar)", *(f"{k}: {row}" for k, row in rows.items())])


def write_sheet(folder: Path, unread: list[Reading]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    items = [f"## {number} {item(reading)}\n" for number, reading in enumerate(unread, start=1)]
    (folder / "sheet.txt").write_text("\n".join([BRIEF, *items]))
    save(unread, folder / "unread.jsonl.xz")


def answered(folder: Path) -> Iterator[Reading]:
    """Items whose answer does not rank every version are passed over."""
    unread, answers = load(folder / "unread.jsonl.xz"), (folder / "answers.txt").read_text()
    for number, order, kept in re.findall(r"(\d+) (\w+) keep=(\w*)", answers):
        reading = unread[int(number) - 1]
        versions = dict(zip(LETTERS, reading.versions, strict=False))
        if sorted(order) == list(versions):
            order = sorted(order, key=lambda letter: letter not in kept)
            yield reading._replace(versions=[versions[each] for each in order], kept=len(kept))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--task", choices=TASKS)
    parser.add_argument("--seed", type=int, default=0, help="another seed, other places")
    options = parser.parse_args()
    if options.task:
        dice, suggester = random.Random(options.seed), Suggester(load_model())
        chosen = islice(places(options.task, dice), ITEMS)
        write_sheet(options.folder, [with_versions(place, suggester, dice) for place in chosen])
    else:
        save([*load(), *answered(options.folder)])
