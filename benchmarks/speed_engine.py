"""The command line, reading, candidates and training, each beside its peer."""

import os
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import mido
import numpy as np
from common import DATA
from speed_screen import EDITOR, QUIET
from speed_songs import Songs, Table, milliseconds

from melodyeditor.analysis.structure.lines import lines_over
from melodyeditor.commands.songs import describe
from melodyeditor.document import opening
from melodyeditor.formats.songs import find_songs, read_song
from melodyeditor.melody2vec.corpus import corpus_lines
from melodyeditor.melody2vec.gathering import gather
from melodyeditor.melody2vec.model import load_model
from melodyeditor.music.draft import Draft
from melodyeditor.music.edits.melody import splice
from melodyeditor.music.notes import Span
from melodyeditor.notation import lead_sheet
from melodyeditor.progress import unwatched
from melodyeditor.suggest.steering import Ranking, Steering
from melodyeditor.suggest.suggester import Suggester

Spans = Callable[[Draft, int], tuple[Draft, Span]]  # what to ask for, around a phrase

PAPER_CORPUS = DATA / "lakh-phrases.jsonl.xz"
MOST_SIMILAR = """
import timeit, numpy as np
from gensim.models import KeyedVectors
vectors = KeyedVectors(100)
vectors.add_vectors(list(map(str, range(286_003))), np.random.rand(286_003, 100).astype("f4"))
print(1000 * np.median(timeit.repeat(lambda: vectors.most_similar("7"), number=1, repeat=200)))
"""


def run(*command: object) -> None:
    subprocess.run(list(map(str, command)), check=True, **QUIET)


def commands(songs: Songs) -> Table:
    def timed(*arguments: object) -> str:
        return f"{milliseconds(partial(run, EDITOR, *arguments), 3):.0f} ms"

    midi, score, page = (songs.folder / f"out.{suffix}" for suffix in ("mid", "musicxml", "pdf"))
    rows = {
        "`info`": ["info"],
        "`suggest`, a phrase": ["suggest", "--phrase", 5],
        "`suggest`, eight bars": ["suggest", "--bars", "9-16"],
        "`replace`": ["replace", "--phrase", 5, "--candidate", 3, "-o", midi],
        "`export`": ["export", "-o", midi],
        "`export`, transposed": ["export", "--transpose", 2, "-o", midi],
        "`export`, MusicXML": ["export", "-o", score],
        "`export`, PDF": ["export", "-o", page],
        "`search`": ["search", "--library", DATA / "wild-midi"],  # the median finds the index made
    }
    return [["Whole command", *songs.by_size]] + [
        [label, *(timed(name, song, *options) for song in songs.by_size.values())]
        for label, (name, *options) in rows.items()
    ]


def printing(songs: Songs) -> Table:
    """Both programs are given the same lead sheet, as MusicXML."""
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    score, page = songs.folder / "sheet.musicxml", songs.folder / "sheet.pdf"
    sets = {
        "5 MIDI files from the web": songs.wild[22::45],
        "5 OpenEWLD lead sheets": find_songs(DATA / "openewld")[50::100],
        "5 POP909 songs": find_songs(DATA / "pop909")[80::160][:5],
    }
    table: Table = [
        ["A PDF", "`mscore3 -o`", "Of an open song", "÷ mscore3", "`export`", "÷ mscore3"]
    ]
    for name, paths in sets.items():
        times = []
        for document in map(opening.open, paths):
            score.write_bytes(lead_sheet.musicxml(document.draft))
            jobs = (
                partial(run, "mscore3", "-o", page, score),
                partial(document.export, page),
                partial(run, EDITOR, "export", score, "-o", page),
            )
            times.append([milliseconds(job, 1) for job in jobs])
        peer, *ours = np.median(times, axis=0)
        cells = (cell for took in ours for cell in (f"{took:.0f} ms", f"{took / peer:.2f}"))
        table.append([name, f"{peer:.0f} ms", *cells])
    return table


def reading(songs: Songs) -> Table:
    def info(path: Path) -> None:
        describe(opening.open(path))

    sets = {name: [song] for name, song in songs.by_size.items()}
    sets["50 web files"] = songs.wild[:50]
    sets["50 POP909 songs"] = find_songs(DATA / "pop909")[:50]
    table: Table = [["Reading", "`mido.MidiFile`", "Read ÷ mido", "`info` ÷ mido"]]
    for name, paths in sets.items():
        peer, read, analysed = (
            sum(milliseconds(partial(work, path), 3) for path in paths)
            for work in (mido.MidiFile, read_song, info)
        )
        table.append([name, f"{peer:.1f} ms", f"{read / peer:.2f}", f"{analysed / peer:.2f}"])
    return table


def candidates(songs: Songs) -> Table:
    # In a process of its own, where gensim has all the cores.
    threads = {"OPENBLAS_NUM_THREADS": str(os.cpu_count())}
    peer = float(
        subprocess.check_output([sys.executable, "-c", MOST_SIMILAR], env=os.environ | threads)
    )
    ours = Suggester(load_model())
    mixed = songs.wild[::20] + find_songs(DATA / "pop909")[4::80]

    ours.prepare()

    def row(
        name: str, paths: list[Path], spans: Spans, count: int, ranking: Ranking = "context"
    ) -> list[object]:
        """About `count` spans, spread evenly over the songs."""
        times = []
        for draft in (opening.open(path).draft for path in paths):
            places = np.linspace(0, len(draft.phrases), max(count // len(paths), 1) + 2)[1:-1]
            for phrase in dict.fromkeys(places.astype(int).tolist()):
                request = partial(ours.suggest, *spans(draft, phrase), Steering(ranking=ranking))
                times.append(milliseconds(request, 1))
        mean = np.mean(times)
        return [name, f"{mean:.1f} ms", f"{mean / peer:.2f}", f"{max(times):.0f} ms"]

    return [
        ["Candidates", "Mean", f"÷ gensim's `most_similar` ({peer:.1f} ms)", "Worst"],
        row(f"Phrases of {len(mixed)} songs", mixed, one_phrase, 200),
        row("Their whole lines", mixed, its_line, 100),
        row("Eight bars", mixed, eight_bars, 25),
        row("Eight empty bars", mixed, eight_empty_bars, 25),
        *(row(name, [song], one_phrase, 30) for name, song in songs.by_size.items()),
        row("Phrases, with `--ranking paper`", mixed, one_phrase, 200, "paper"),
    ]


def one_phrase(draft: Draft, phrase: int) -> tuple[Draft, Span]:
    return draft, draft.phrases[phrase]


def its_line(draft: Draft, phrase: int) -> tuple[Draft, Span]:
    [line] = lines_over(draft, range(phrase, phrase + 1))
    return draft, draft.span_of(line)


def eight_bars(draft: Draft, phrase: int) -> tuple[Draft, Span]:
    grid = draft.sheet.grid
    bar = grid.bar_at(draft.phrases[phrase].start)
    return draft, grid.span_of(bar, min(bar + 7, len(grid.meters)))


def eight_empty_bars(draft: Draft, phrase: int) -> tuple[Draft, Span]:
    _, span = eight_bars(draft, phrase)
    return splice(draft, span, ()), span


def training(songs: Songs) -> Table:
    """On every fifth song of the paper's corpus."""
    from gensim.models import FastText, Word2Vec

    from melodyeditor.melody2vec import skipgram

    def row(name: str, ours: partial, peer: partial) -> list[object]:
        ours_took, peer_took = (milliseconds(work, 1) / 1000 for work in (ours, peer))
        return [name, f"{ours_took:.1f} s", f"{peer_took:.1f} s", f"{ours_took / peer_took:.2f}"]

    def words(sources: list[Path], paper: bool) -> list[list[bytes]]:
        return gather(sources, paper, frozenset(), unwatched)[0].sentences()

    def spelled(sentences: list[list[bytes]]) -> list[list[str]]:
        """One character a note, as FastText needs."""
        return [[word.decode("utf-16-be") for word in sentence] for sentence in sentences]

    settings = {"vector_size": skipgram.DIMENSIONS, "epochs": skipgram.EPOCHS, **skipgram.SETTINGS}
    sample = songs.folder / "sample.jsonl"
    sample.write_bytes(b"\n".join(map(bytes.strip, list(corpus_lines(PAPER_CORPUS))[::5])))
    plain, shapes = words([sample], True), words([sample], False)
    folder = find_songs(DATA / "pop909")[::2]
    return [
        ["Training", "Ours", "Peer", "Ratio"],
        row(
            "The paper's words, beside `Word2Vec`",
            partial(skipgram.learn_words, plain, unwatched),
            partial(Word2Vec, plain, **settings | {"epochs": skipgram.PAPER_EPOCHS}),
        ),
        row(
            "Subwords, beside `FastText`",
            partial(skipgram.learn_subwords, shapes, None, unwatched),
            partial(FastText, spelled(shapes), min_n=1, max_n=3, bucket=100_000, **settings),
        ),
        row(
            f"Reading {len(folder)} POP909 songs, beside a `mido` loop",
            partial(words, folder, False),
            partial(sum, (len(mido.MidiFile(path).tracks) for path in folder)),
        ),
    ]
