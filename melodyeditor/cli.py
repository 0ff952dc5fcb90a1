"""The command line. It imports what a command needs only once it knows the command."""

import atexit
import gc
import os
import sys
from argparse import Action, ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

from melodyeditor.document.controls import SLIDERS, SWITCHES
from melodyeditor.errors import UserError

# Each subcommand's module in melodyeditor.commands, and what it does.
COMMANDS = {
    "info": ("songs", "show the tempo, key and melody of songs"),
    "suggest": ("suggestions", "list phrases with their candidates"),
    "replace": ("suggestions", "splice a candidate in and write the song"),
    "new": ("songs", "start a song from chords, with no melody yet"),
    "export": ("songs", "write a song as MIDI, audio, a project, a score, a PDF or a chart"),
    "train": ("models", "learn a model from folders of songs or JSON Lines corpora"),
    "similar": ("models", "list a phrase's neighbours, or those of (C) - (A) + (B)"),
    "export-vectors": ("models", "write a model's vectors as word2vec text"),
    "import-vectors": ("models", "make a model from word2vec text"),
    "search": ("library", "find excerpts in a folder of songs"),
}


def positive(text: str) -> int:
    if not text.isdecimal() or not 1 <= int(text) <= 1000:
        raise ArgumentTypeError("must be a whole number from 1 to 1000")
    return int(text)


def amount(text: str) -> float:
    if not -1 <= float(text) <= 1:
        raise ArgumentTypeError("must be from -1 to 1")
    return float(text)


class ShowVersion(Action):
    def __call__(self, parser: ArgumentParser, *_: Any, **__: Any) -> None:
        from importlib.metadata import version  # slow to import

        print(f"melodyeditor {version('melodyeditor')}")
        parser.exit()


def build_parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog="melodyeditor",
        usage="melodyeditor [SONG] | COMMAND ...",
        description="Rework a tune phrase by phrase. With no command, opens the editor.",
    )
    parser.add_argument("--version", action=ShowVersion, nargs=0, help="show the version")
    subparsers = parser.add_subparsers(dest="command", required=True, prog="melodyeditor")
    parsers = {
        name: subparsers.add_parser(name, help=purpose, description=purpose)
        for name, (_, purpose) in COMMANDS.items()
    }

    def add(commands: str, *flags: str, **details: Any) -> None:
        for name in commands.split():
            parsers[name].add_argument(*flags, **details)

    reading, steering = "info suggest replace export search", "suggest replace"
    add(" ".join(COMMANDS), "--json", action="store_true", help="print JSON lines")
    add("info suggest", "songs", nargs="+", metavar="SONG")
    add("replace export", "songs", nargs=1, metavar="SONG")
    add("search", "songs", nargs="+", metavar="EXCERPT")
    add("train", "sources", nargs="+", type=Path, metavar="SOURCE")
    add("similar", "query", metavar="PHRASE", help='such as "D4:1/16 - G4:1/8 - R:1/4"')
    add("import-vectors", "source", type=Path, metavar="VECTORS")
    writers = "new replace export train export-vectors import-vectors"
    add(writers, "-o", "--output", type=Path, required=True, metavar="OUT")
    songs = "new replace export"
    add(songs, "--overwrite", action="store_true", help="let OUT be the song itself, or a project")
    add(songs, "--instrument", choices=("C", "Bb", "Eb"), default="C", help="of a lead sheet")
    add(songs, "--paper-size", choices=("a4", "letter"), help="of a PDF; by default, the locale's")
    add("new", "--chords", help='a chord to a bar, such as "Am F C G", or "Am F | C G"')
    add("new", "--bars", type=int, metavar="N", help="the chords repeat to fill them")
    add("new", "--meter", help="such as 3/4")
    add("new", "--style", help="of the backing")
    add("new export", "--bpm", type=float, help="the opening tempo")
    add("export", "--transpose", type=int, default=0, metavar="N", help="the song, in semitones")
    add(reading, "--part", help="the melody: TRACK, TRACK:CHANNEL (both from 0), a name, or new")
    add(reading, "--song-version", metavar="NAME", help="one of a project's versions")
    add(f"{reading} new", "--key", help="such as C, F#m or 'Bb minor'")
    add(reading, "--encoding", help="of a MIDI file's text, such as cp1252 or shift_jis")
    add(reading, "--boundaries", choices=("gpr", "lbdm"), help="cut the phrases afresh")
    for name in ("suggest", "replace", "export"):
        span = parsers[name].add_mutually_exclusive_group(required=name == "replace")
        span.add_argument("--phrase", metavar="N[-M]", help="one phrase, or a run as one span")
        span.add_argument("--bars", metavar="A[-B]", help="these bars, with or without notes")
    add("suggest replace export", "--line", action="store_true", help="widen it to its line")
    add("export", "--melody", action="store_true", help="leave the band out")
    add("replace", "--candidate", type=positive, required=True, metavar="K")
    add(
        "replace",
        "--repeats",
        nargs="?",
        const="all",
        metavar="all|exact|1,2",
        help="splice there too",
    )
    add("replace", "--doubles", action=BooleanOptionalAction, help="parts that double it follow")
    add("suggest replace similar", "--top", type=positive, default=10)
    add("suggest replace similar export-vectors", "--model", type=Path, metavar="M")
    add(steering, "--ranking", choices=("context", "paper"), default="context")
    add(steering, "--lock", metavar="1,4", help="keep these notes of the span as they are")
    for name, (less, more) in SLIDERS.items():
        add(steering, f"--{name}", type=amount, default=0.0, help=f"-1 is {less}, 1 {more}".lower())
    for name, (_, meaning) in SWITCHES.items():
        add(steering, f"--{name.replace('_', '-')}", action="store_true", help=meaning.lower())
    add(steering, "--range", metavar="LOW-HIGH", help="the singer's, such as A3-E5")
    add(steering, "--like", type=positive, metavar="K", help="more like candidate K")
    add(steering, "--same-way", metavar="N:K", help="vary it as candidate K varies phrase N")
    add("train", "--paper", action="store_true", help="the published method, exactly")
    add("train", "--base", type=Path, metavar="M", help="add to this model, not the bundled one")
    add("train", "--from-scratch", action="store_true", help="add to no model")
    add("search", "--library", type=Path, required=True, metavar="FOLDER")
    add("search", "--top", type=positive, default=20)
    add("search", "--method", choices=("alignment", "paper"), default="alignment")
    return parser


def tune_runtime() -> None:
    """Call it before numpy is imported."""
    # Our matrices are small: BLAS threads would cost more to start and wake than they save.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Songs are many small objects with no cycles, which the collector would search again and again.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)  # or it would search them all once more, just to leave
    sys.setswitchinterval(0.0005)  # the longest that a worker keeps the window waiting for the GIL


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    tune_runtime()
    if len(arguments) <= 1 and not any(a in COMMANDS or a.startswith("-") for a in arguments):
        gc.disable()  # until the window is up: launching makes no garbage
        from melodyeditor.ui.app import run

        return run(Path(arguments[0]) if arguments else None)
    return _run(build_parser().parse_args(arguments))


def _run(options: Namespace) -> int:
    from melodyeditor.commands.output import complain, warn

    module = import_module(f"melodyeditor.commands.{COMMANDS[options.command][0]}")
    try:
        succeeded = getattr(module, options.command.replace("-", "_"))(options)
    except UserError as error:
        complain(options, error)
        return 1
    except OSError as error:  # such as a full disk, or a pipe that `head` has closed
        if not isinstance(error, BrokenPipeError):
            warn(str(error))
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or exiting tries again
        return 1
    except KeyboardInterrupt:
        return 130
    return 0 if succeeded else 1
