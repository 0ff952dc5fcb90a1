"""The real window on a 1600×900 screen: frames, responses, sound and memory."""

import gc
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import cycle
from pathlib import Path

import numpy as np
import speed_playback as playback
from PySide6.QtCore import QEventLoop, QPoint, Qt, QTimer
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from speed_screen import WIDTH
from speed_songs import Songs, Table, note_count

from melodyeditor.music.notes import Span
from melodyeditor.ui.app import open_window, start_qt
from melodyeditor.ui.window import Window
from tests.devices import pulse_server, wait_until

TRIALS = 5  # each waits about a second for the work ahead to end
SPLICES, SONGS = 200, 30  # of the session whose memory is measured


def idle(milliseconds: int) -> None:
    """Runs the event loop as the application does, leaving the GIL to other threads."""
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop.quit)
    loop.exec()


def settle(window: Window) -> None:
    """Until all that follows from an action is on screen."""
    workers, offers = (
        (window.editor.models.worker, window.jobs.worker),
        window.editor.candidates.offers,
    )
    while offers.wanted or any(worker.busy for worker in workers):
        QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
    paint(window)


@contextmanager
def opened(song: Path) -> Iterator[Window]:
    if not QApplication.instance():
        start_qt()
    window = open_window(song)
    wait_until(lambda: window.editor.models.suggester, partial(idle, 50))
    window.showFullScreen()
    window.activateWindow()
    wait_until(lambda: window.isActiveWindow() and window.width() == WIDTH, partial(idle, 50))
    gc.freeze()  # as `run` does
    idle(1500)  # the player has the song
    yield window
    window.editor.document.saved = window.editor.document.project()
    window.close()
    window.deleteLater()
    idle(50)


def press(window: Window, *chords: str) -> None:
    for chord in chords:
        QTest.keySequence(window.roll.view, QKeySequence(chord))
        settle(window)


def paint(window: Window) -> None:
    for _ in range(3):  # a refresh asks for a layout, which asks for a repaint
        QApplication.processEvents()


def timed(
    window: Window,
    action: Callable[[], object],
    before: Callable[[], object] = int,
    until: Callable[[Window], None] = settle,
) -> str:
    """The median and the worst, in milliseconds, after a pause in which to work ahead."""
    times = []
    for _ in range(TRIALS):
        before()
        idle(5)
        while window.editor.candidates.offers.is_working:
            idle(5)
        began = time.perf_counter()
        action()
        until(window)
        times.append(1000 * (time.perf_counter() - began))
    return f"{np.median(times):.1f} ({max(times):.0f})"


def frames(songs: Songs) -> Table:
    def row(window: Window, quarters: float) -> Iterator[str]:
        view, transport = window.roll.view, window.editor.transport
        view.fit(Span(8, 8 + quarters))
        turns, start = cycle([1, -1]), view.frame.start
        yield timed(
            window, lambda: view.pan(next(turns) * quarters / 50, next(turns) * next(turns))
        )
        yield timed(window, lambda: view.zoom(1.1 ** -next(turns)))
        yield timed(window, lambda: transport.seek(transport.position + quarters / 500))
        press(window, "2")
        view.fit(Span(start, start + quarters))
        note = window.editor.session.draft.melody[3]
        view.reveal(Span(note.onset, note.end))
        grip = view.frame.box(note).center().toPoint()
        QTest.mousePress(view.viewport(), Qt.MouseButton.LeftButton, pos=grip)
        drag = partial(QTest.mouseMove, view.viewport())
        yield timed(window, lambda: drag(grip + QPoint(30, 20) * next(turns)))
        QTest.mouseRelease(view.viewport(), Qt.MouseButton.LeftButton, pos=grip)
        press(window, "1")

    table: Table = [["Frame, ms: median (worst)", "Pan", "Zoom", "Playhead", "Drag"]]
    for song in map(songs.of_at_least, (20_000, 200_000)):
        with opened(song) as window:
            views = {"8 bars": 32, "64 bars": 256, "all": window.roll.view.music.length}
            for name, quarters in views.items():
                table.append(
                    [f"{note_count(song):,} notes, {name} in view", *row(window, quarters)]
                )
    return table


def responses(songs: Songs) -> Table:
    def column(window: Window) -> dict[str, str]:
        keys, notches = partial(partial, press, window), iter([-2, 2, -1, 1, -3])
        slider, song, undo = (
            window.steering.sliders["density"],
            window.editor.document,
            keys("Ctrl+Z"),
        )

        def shown(action: Callable[[], object], before: Callable[[], object] = undo) -> str:
            return timed(window, action, before, paint)

        def key(chord: str) -> Callable[[], object]:
            return partial(QTest.keySequence, window.roll.view, QKeySequence(chord))

        found = {
            "Next phrase, with its candidates": timed(window, keys("Right"), partial(back, window)),
            "Next candidate": timed(window, keys("Down"), keys("Up")),
            "Steering change, with new candidates": timed(
                window, lambda: slider.setValue(next(notches))
            ),
            "Simplify": timed(window, keys("]"), keys("0", "[")),
            "Splice": shown(key("Return"), keys("Ctrl+Z", "Down")),
            "Undo": shown(key("Ctrl+Z"), keys("Ctrl+Y")),
            "Move a phrase by a semitone": shown(key("Alt+Up")),
            "Change a chord": shown(partial(song.harmony.set_chord, song.bars(6), "F#m7")),
            "Write a line of words": shown(
                partial(song.words.write, "Over the water", song.bars(6, 7))
            ),
            "Duplicate four bars": shown(partial(song.form.duplicate_bars, 5, 8)),
            "Transpose the song": shown(partial(song.harmony.transpose, 1)),
        }
        song.versions.add("Higher")
        song.harmony.transpose(1)
        found["Switch version"] = shown(key("X"), int)
        staff = window.docks.open("staff")
        wait_until(lambda: not staff.busy, partial(idle, 200))

        def engraved(window: Window) -> None:
            paint(window)
            wait_until(lambda: not staff.busy, partial(idle, 1))
            paint(window)

        found["Move a phrase, until the staff shows it"] = timed(
            window, key("Alt+Up"), partial(idle, 200), engraved
        )
        window.docks.toggle("staff")  # or the next window would open with it
        return found

    def back(window: Window) -> None:
        if window.editor.selection.phrases.stop > 20:
            window.editor.selection.select(0)
            settle(window)

    columns = []
    for song in songs.by_size.values():
        with opened(song) as window:
            columns.append(column(window))
    rows = [[name, *(found[name] for found in columns)] for name in columns[0]]
    return [["On screen, ms: median (worst)", *songs.by_size], *rows]


def sound(songs: Songs) -> Table:
    def row(name: str, times: list[float]) -> list[object]:
        return [name, *(f"{value:.1f} ms" for value in np.percentile(times, [50, 99]))]

    def first_messages(window: Window) -> Iterator[float]:
        window.editor.devices.choose_output(port.output)
        idle(1500)
        for trial in range(4 * TRIALS):
            window.editor.selection.select(4 + trial % 16)
            press(window, "Esc")
            idle(100)
            port.clear()
            began = time.perf_counter()
            press(window, "Down")
            wait_until(lambda: port.messages)
            yield 1000 * (port.arrivals[0][0] - began)

    table: Table = [["At a JACK port", "Median", "p99"]]
    with playback.monitor() as port:
        for name, song in songs.by_size.items():
            with opened(song) as window:
                table.append(row(f"Key to first message: {name}", list(first_messages(window))))
                window.editor.preferences.remove("output")
        table.append(row("Lateness while busy", playback.lateness(port)))
        table.append(row("The same from a playback thread", playback.thread_lateness(port)))
    return table


def memory(songs: Songs) -> Table:
    """With the synth playing."""

    def megabytes() -> str:
        states = (Path(f"/proc/{pid}/status") for pid in ("self", window.editor.devices.player.pid))
        kilobytes = sum(int(re.search(r"VmRSS:\s*(\d+)", s.read_text())[1]) for s in states)
        return f"{kilobytes / 1024:.0f} MB"

    table: Table = [["Resident memory", "Both processes"]]
    with pulse_server(), opened(songs.typical) as window:
        session = window.editor.session
        for edits in range(1, SPLICES + 1):
            window.editor.selection.select(edits % len(session.draft.phrases))
            settle(window)
            press(window, "Down", "Return")
            if edits in (1, SPLICES // 2, SPLICES):
                table.append([f"After splice {edits}", megabytes()])
        for count, song in enumerate(songs.wild[:SONGS], start=1):
            window.editor.document.saved = window.editor.document.project()
            window.files.open(song)
            settle(window)
            press(window, "Right", "Down")
            idle(400)
            if count in (SONGS // 2, SONGS):
                table.append([f"After song {count}", megabytes()])
        window.docks.open("staff")
        window.editor.document.export(songs.folder / "sheet.pdf")
        idle(1000)
        table.append(["Then with the staff open, after a PDF", megabytes()])
        window.docks.toggle("staff")
    return table
