"""The tables of docs/suggestions.md, on songs that the melody model was not trained on.

uv run benchmarks/suggestions.py [TABLE...]
"""

import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import chain, islice
from pathlib import Path

import numpy as np
from common import DATA, print_table

from melodyeditor.analysis.seeding import start_draft
from melodyeditor.analysis.structure.lines import lines_over
from melodyeditor.formats.songs import find_songs, read_song
from melodyeditor.melody2vec.model import load_model
from melodyeditor.music.draft import Draft
from melodyeditor.music.edits import melody as edits
from melodyeditor.music.notes import Notes, Span
from melodyeditor.suggest.context import in_context
from melodyeditor.suggest.embedding import Embedding
from melodyeditor.suggest.melody_model import load_melody_model
from melodyeditor.suggest.request import Request
from melodyeditor.suggest.rounds import rounds
from melodyeditor.suggest.steering import KEEPS, Steering
from melodyeditor.suggest.suggester import Suggester
from melodyeditor.suggest.tunes import Tune

sys.path.append(str(Path(__file__).parents[1] / "scripts" / "training"))
from melody_corpus import melodies

Case = tuple[Draft, Span]
STEERINGS = {
    "default": Steering(),
    "closer": Steering(distance=-1),
    "further": Steering(distance=1),
    "sparser": Steering(density=-1),
    "busier": Steering(density=1),
    "lower": Steering(height=-1),
    "higher": Steering(height=1),
    **{keep.replace("_", " "): Steering(**{keep: True}) for keep in KEEPS},
}
RUNS = (8, 12)  # notes


def cases(paths: Sequence[Path], each: int, lines: bool = False) -> list[Case]:
    """So many phrases or lines of each song, evenly spread."""
    found = []
    for draft in (start_draft(read_song(path)) for path in paths):
        for phrase in np.linspace(0, len(draft.phrases), each + 2).astype(int)[1:-1].tolist():
            alone = range(phrase, phrase + 1)
            found.append((draft, draft.span_of(lines_over(draft, alone)[0] if lines else alone)))
    return found


@cache
def suggester() -> Suggester:
    return Suggester(load_model())


def pop_songs() -> list[Path]:
    return sorted(DATA.glob("pop909/??5/??5.mid"))


def lead_sheets() -> list[Path]:
    return find_songs(DATA / "openewld")[::5]


def shared(one: Notes, other: Notes) -> float:
    return len({note[::2] for note in one} & {note[::2] for note in other}) / max(
        len(one), len(other)
    )


def steering() -> None:
    def level(notes: Notes) -> float:
        return float(np.mean([note.pitch for note in notes]))

    def row(name: str) -> list[str]:
        answered, figures = [], []
        for draft, span in phrases:
            old, page = draft.notes_in(span), suggester().suggest(draft, span, STEERINGS[name])
            answered.append(len(page.candidates) == 10)
            figures += [
                (
                    c.similarity,
                    shared(old, c.notes),
                    len(c.notes) / len(old),
                    level(c.notes) - level(old),
                )
                for c in page.candidates
            ]
        return [name, *(f"{mean:.2f}" for mean in (np.mean(answered), *np.mean(figures, axis=0)))]

    phrases = cases(pop_songs()[::2], 1)
    header = [
        "Request",
        "Answered",
        "Similarity",
        "Notes kept",
        "Notes ÷ the original's",
        "Semitones up",
    ]
    print_table(header, map(row, STEERINGS))


def vectors() -> None:
    """Similarity is always measured with the true vectors."""
    model = suggester().model
    table = np.random.default_rng(0).permutation(model.subwords.table)
    shuffled = Suggester(replace(model, subwords=replace(model.subwords, table=table)))

    def similarity(source: Suggester, phrases: list[Case]) -> str:
        pages = ((case, source.suggest(*case, top=3).candidates) for case in phrases)
        found = [
            suggester().assess(*case, c.notes).similarity for case, page in pages for c in page
        ]
        return f"{np.mean(found):.2f}"

    def retrieved(draft: Draft, span: Span) -> int:
        request = Request(in_context(draft, span), Steering(), Embedding.of(model, draft))
        found = rounds(load_melody_model(), suggester().index, request, lambda: None)
        return sum(pick.retrieved for pick in islice(chain.from_iterable(found), 10))

    def row(name: str, phrases: list[Case]) -> list[object]:
        built = np.array([retrieved(*case) for case in phrases])
        similarities = (similarity(source, phrases) for source in (suggester(), shuffled))
        return [
            name,
            len(phrases),
            *similarities,
            f"{built.mean():.1f}",
            f"{np.mean(built >= 5):.2f}",
        ]

    header = ["Songs", "Phrases", "Similarity", "Shuffled", "From neighbours", "Five or more"]
    songs = {"POP909": pop_songs(), "Lead sheets": lead_sheets()}
    print_table(header, (row(name, cases(paths, 4)) for name, paths in songs.items()))


def words() -> None:
    def with_a_note(draft: Draft, span: Span) -> int:
        onsets = {note.onset for note in draft.notes_in(span)}
        return len(onsets & {syllable.time for syllable in draft.syllables_in(span)})

    short, broken = [], []
    for draft, span in cases(find_songs(DATA / "lieder")[::10], 2, lines=True):
        earlier = draft.syllables_in(Span(0, span.start))
        broken.append(bool(earlier) and earlier[-1].continues)
        sung = with_a_note(draft, span)
        page = suggester().suggest(draft, span).candidates
        short += [with_a_note(edits.splice(draft, span, c.notes), span) < sung for c in page]
    header = ["Lines", "Starting in mid-word", "Candidates that leave a syllable without its note"]
    print_table(header, [[len(broken), f"{np.mean(broken):.3f}", f"{np.mean(short):.3f}"]])


def runs_of(tune: Tune, size: int) -> set[bytes]:
    """In intervals and rhythm, so in any key."""
    moves = np.diff(tune, axis=1).T.astype(np.int16)
    return {moves[at : at + size - 1].tobytes() for at in range(tune.size - size + 1)}


def hooks() -> None:
    """The share of runs of notes that exactly one training song has."""
    taught = [melody.tune for melody in melodies() if not melody.held_out]
    holders = Counter(run for tune in taught for size in RUNS for run in runs_of(tune, size))
    tunes: dict[str, list[Tune]] = {
        "The composers'": [],
        "Varied": [],
        "Written into the emptied bars": [],
    }
    for draft, line in cases(pop_songs()[::3] + lead_sheets()[::3], 1):
        bar = draft.sheet.grid.bar_at(line.start)
        span = Span(*draft.sheet.grid.bar_lines.take([bar - 1, bar + 7], mode="clip").tolist())
        emptied = edits.splice(draft, span, ())
        versions = [[draft.notes_in(span)]] + [
            [c.notes for c in suggester().suggest(each, span, top=5).candidates]
            for each in (draft, emptied)
        ]
        for found, notes in zip(tunes.values(), versions, strict=True):
            found += [Tune.of(draft.sheet.grid, each) for each in notes]

    def shares(found: list[Tune]) -> Iterator[str]:
        for size in RUNS:
            single = [holders[run] == 1 for tune in found for run in runs_of(tune, size)]
            yield f"{np.mean(single):.4f} of {len(single)}"

    header = ["Eight bars", *(f"Runs of {size} notes" for size in RUNS)]
    print_table(header, ([name, *shares(found)] for name, found in tunes.items()))


TABLES = {table.__name__: table for table in (steering, vectors, words, hooks)}

if __name__ == "__main__":
    for name in sys.argv[1:] or TABLES:
        TABLES[name]()
