"""Unsaved work, set aside as it changes and offered again after a crash."""

import os
import time
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QTimer, Signal
from PySide6.QtWidgets import QWidget

from melodyeditor.document import opening
from melodyeditor.errors import UserError
from melodyeditor.formats.atomic import write_atomically
from melodyeditor.formats.project import PROJECT_SUFFIX, Project
from melodyeditor.formats.project.writer import pack_project
from melodyeditor.paths import user_folder
from melodyeditor.ui import dialogs
from melodyeditor.ui.state.editor import Editor
from melodyeditor.ui.worker import Worker

PAUSE_MS = 700  # a copy is made when the composer pauses, so that it slows no edit
LONGEST_MS = 4000  # or after this long without a pause
RETRY_MS = 5000  # after a copy has failed, as on a full disk
NO_COPY = "Save soon: the safety copy of your work"


def _lock_on(copy: Path) -> QLockFile | None:
    """Each editor locks its own copy. A lock outlives its editor only in name."""
    lock = QLockFile(str(copy.with_suffix(".lock")))
    lock.setStaleLockTime(0)  # by age never, and at once when its process is gone
    return lock if lock.tryLock(0) else None


class Recovery(QObject):
    failed = Signal(str)
    copied = Signal()

    def __init__(self, window: QWidget, editor: Editor) -> None:
        super().__init__(window)
        self._window, self._editor = window, editor
        self._copy = user_folder("recovery") / f"{os.urandom(8).hex()}{PROJECT_SUFFIX}"
        self._lock: QLockFile | None = None
        self._copied: Project | None = None
        self._worker = Worker(self)
        self._timers = self._pause, self._deadline, self._retry = tuple(
            QTimer(self, singleShot=True, interval=wait)
            for wait in (PAUSE_MS, LONGEST_MS, RETRY_MS)
        )
        for timer in self._timers:
            timer.timeout.connect(self.set_aside)
        editor.changed.connect(self._schedule)

    def set_aside(self) -> None:
        self._stop_timers()
        copy, project = self._copy, self._unsaved()
        self._copied = project
        if project is None:
            self._worker.request(lambda _: copy.unlink(missing_ok=True), lambda _: None)
            return
        self._lock = self._lock or _lock_on(copy)
        self._worker.request(
            lambda _: write_atomically(copy, pack_project(project)),
            lambda _: self.copied.emit(),
            self._try_again,
        )

    def offer(self) -> None:
        """Asks about the work of editors that are gone, newest first, until some is taken up."""
        for copy in self._orphans():
            if (lock := _lock_on(copy)) is None:
                continue
            if copy.exists() and self._offer(copy):
                self._lock = lock
                return
            lock.unlock()

    def close(self) -> None:
        """The composer has saved the work or let it go."""
        self._stop_timers()
        self._worker.close()
        self._copy.unlink(missing_ok=True)
        if self._lock:
            self._lock.unlock()

    def _try_again(self, error: BaseException) -> None:
        self._retry.start()
        self.failed.emit(f"{NO_COPY} {error}.")

    def _orphans(self) -> list[Path]:
        dated = []
        for copy in self._copy.parent.glob(f"*{PROJECT_SUFFIX}"):
            with suppress(FileNotFoundError):  # another editor has just closed
                dated.append((copy.stat().st_mtime, copy))
        return [copy for _, copy in sorted(dated, reverse=True)]

    def _offer(self, copy: Path) -> bool:
        try:
            document = opening.recover(copy)
        except UserError as error:
            self.failed.emit(f"Unsaved work in {copy} cannot be recovered: {error}.")
            return False
        when = time.strftime("%d %B at %H:%M", time.localtime(copy.stat().st_mtime))
        answer = dialogs.ask(
            self._window,
            f"Recover your unsaved work on “{document.title}”?",
            f"It was last changed on {when}.",
            *("Recover", "Discard", "Later"),
        )
        if answer == "Discard":
            copy.unlink()
        elif answer == "Recover":
            self._copy = copy  # kept until there is a newer one to put in its place
            self._editor.open(document)
        return answer == "Recover"

    def _unsaved(self) -> Project | None:
        document = self._editor.document
        return document.recovery_copy() if document.unsaved else None

    def _schedule(self) -> None:
        if self._unsaved() != self._copied:
            self._pause.start()
            if not self._deadline.isActive():
                self._deadline.start()

    def _stop_timers(self) -> None:
        for timer in self._timers:
            timer.stop()
