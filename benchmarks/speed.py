"""Times every feature beside its peer: uv run benchmarks/speed.py [--bundle PROGRAM] [SECTION...]

Needs an idle machine with what the device tests need, and xvfb, openbox, xdotool, lmms, musescore3.
"""

import compileall
import faulthandler
import multiprocessing
import os
import sys
import tempfile
import time
from argparse import ArgumentParser
from importlib import import_module
from pathlib import Path

from melodyeditor.cli import tune_runtime

tune_runtime()

from common import print_table
from speed_screen import screen
from speed_songs import Songs

# Each section is the function of that name in its module.
SECTIONS = {
    "launch": "speed_launch",
    **dict.fromkeys(("commands", "printing", "reading", "candidates"), "speed_engine"),
    **dict.fromkeys(("frames", "responses", "sound", "memory"), "speed_window"),
    "training": "speed_engine",
}
PATIENCE = 400  # seconds, after which a section says where it is stuck and the next one starts


def print_section(name: str, songs: Songs) -> None:
    faulthandler.dump_traceback_later(PATIENCE, exit=True)
    header, *rows = getattr(import_module(SECTIONS[name]), name)(songs)
    print_table(header, rows)


def succeeds(name: str, songs: Songs) -> bool:
    """In a process of its own, which holds nothing of the sections before."""
    began = time.perf_counter()
    process = multiprocessing.get_context("spawn").Process(target=print_section, args=(name, songs))
    process.start()
    process.join()
    outcome = "failed after" if process.exitcode else "took"
    print(f"{name} {outcome} {time.perf_counter() - began:.0f} s", file=sys.stderr)
    return not process.exitcode


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=", ".join(SECTIONS))
    parser.add_argument("--bundle", type=Path, metavar="PROGRAM", help="time its launch too")
    options = parser.parse_args()
    if unknown := set(options.sections) - SECTIONS.keys():
        parser.error(f"there is no section {unknown.pop()}")
    compileall.compile_dir(Path(__file__).parents[1] / "melodyeditor", quiet=1)
    with tempfile.TemporaryDirectory() as folder, screen(Path(folder)):
        os.environ["MELODYEDITOR_HOME"] = folder
        songs = Songs(Path(folder), options.bundle)
        outcomes = [succeeds(name, songs) for name in options.sections or SECTIONS]
    sys.exit(not all(outcomes))
