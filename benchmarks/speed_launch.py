"""From launch to notes on screen, watched in a virtual screen's own frame buffer."""

import os
import shutil
import signal
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from speed_screen import EDITOR, QUIET, pixels
from speed_songs import Songs, Table

from melodyeditor.ui.theme import LIGHT

RUNS = 5
# Seconds. A peer shows its window and then loads the song into it, so it is watched for longer.
WATCH, PEER_WATCH, STILL = 1.0, 3.5, 0.7
PATIENCE = 20  # seconds


@contextmanager
def running(command: Sequence[object], folder: Path) -> Iterator[None]:
    home = {"HOME": str(folder), "XDG_RUNTIME_DIR": str(folder)}
    with subprocess.Popen(command, env=os.environ | home, start_new_session=True, **QUIET) as app:
        try:
            yield
        finally:
            os.killpg(app.pid, signal.SIGKILL)
    shutil.rmtree(folder / ".local/share/MuseScore", ignore_errors=True)  # or it offers to restore
    time.sleep(0.5)


def until_drawn(command: Sequence[object], folder: Path, watch: float) -> float:
    """Seconds until the screen first has the colours that it ends with, to within a twentieth."""
    shown = pixels(folder)

    def colours() -> np.ndarray:
        return np.bincount((shown[::211] >> 8 & 0xFF) >> 3, minlength=32)

    blank = last = colours()
    frames, began, changed = [], time.perf_counter(), np.inf
    with running(command, folder):
        while (now := time.perf_counter() - began) < max(watch, changed + STILL):
            assert now < PATIENCE, f"{command[0]} never settled"
            frames.append((now, seen := colours()))
            if abs(seen - last).sum() > seen.sum() / 20:
                last, changed = seen, now
            time.sleep(0.005)
    last = frames[-1][1]
    return next(at for at, seen in frames if abs(seen - last).sum() <= abs(blank - last).sum() / 20)


def until_suggested(command: Sequence[object], folder: Path) -> float:
    """Seconds from notes on screen to candidates on screen, clicking a phrase at once."""
    shown = pixels(folder)

    def wait_for(colour: int) -> float:
        deadline = time.perf_counter() + PATIENCE
        while not ((shown[::7] & 0xFFFFFF) == colour & 0xFFFFFF).any():
            assert time.perf_counter() < deadline, "the colour never came"
            time.sleep(0.005)
        return time.perf_counter()

    with running(command, folder):
        drawn = wait_for(LIGHT.melody.rgb())
        subprocess.run(["xdotool", "mousemove", "600", "450", "click", "1"], check=True)
        return wait_for(LIGHT.candidate.rgb()) - drawn


def launch(songs: Songs) -> Table:
    folder = songs.folder
    (folder / "lmms").mkdir(exist_ok=True)
    (folder / ".lmmsrc.xml").write_text(
        f'<lmms version="1.2.2"><app configured="1"/><paths workingdir="{folder}/lmms/" '
        'defaultsf2="/usr/share/sounds/sf2/TimGM6mb.sf2"/>'
        '<mixer audiodev="Dummy (no sound output)" mididev="Dummy (no MIDI support)"/></lmms>'
    )
    (folder / ".config/MuseScore").mkdir(parents=True, exist_ok=True)
    (folder / ".config/MuseScore/MuseScore3.ini").write_text(
        "[application]\nstartup\\firstStart=false\n[ui]\napplication\\startup\\showTours=false\n"
        "application\\startup\\showStartCenter=false\napplication\\startup\\showSplashScreen=false\n"
    )

    short, _, huge = songs.by_size
    ours = {name: [EDITOR, song] for name, song in songs.by_size.items()}
    if songs.bundle:
        ours["Typical, from the bundle"] = [songs.bundle, songs.typical]
    peers = {
        "LMMS": ["lmms", "--allowroot", "--import", songs.typical],
        "MuseScore 3": ["mscore3", songs.typical],
    }
    times: dict[str, list[float]] = {name: [] for name in ours | peers}
    for _ in range(RUNS):  # in turns, so that a slow minute costs all alike
        for name, command in (ours | peers).items():
            watch = PEER_WATCH if name in peers else WATCH
            times[name].append(until_drawn(command, folder, watch))
    took = {name: np.median(each) for name, each in times.items()}

    ratios = [f"÷ {peer} ({took[peer]:.2f} s)" for peer in peers]
    table: Table = [["Launch", "Notes on screen", *ratios, "Candidates after"]]
    for name, command in ours.items():
        ratios = ["" if name in (short, huge) else f"{took[name] / took[p]:.2f}" for p in peers]
        ready = np.median([until_suggested(command, folder) for _ in range(3)])
        table.append([name, f"{took[name]:.2f} s", *ratios, f"{ready:.2f} s"])
    return table
