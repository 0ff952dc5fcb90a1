"""Starting the editor, and what happens when it meets a bug."""

import gc
import signal
import sys
import time
import traceback
from contextlib import suppress
from functools import partial
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QEvent, QTimer, Signal
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication, QMessageBox

from melodyeditor.document import opening
from melodyeditor.errors import UserError
from melodyeditor.paths import user_folder
from melodyeditor.ui import dialogs
from melodyeditor.ui.files import FIRST_DEMO
from melodyeditor.ui.window import Window

DIALOG_POLL = 100  # milliseconds between looks at whether a dialog has been answered


class Application(QApplication):
    file_chosen = Signal(Path)

    def event(self, event: QEvent) -> bool:
        # macOS names a file that is opened from the Finder in an event, not in the arguments.
        if isinstance(event, QFileOpenEvent) and event.file():
            self.file_chosen.emit(Path(event.file()))
            return True
        return super().event(event)


def open_window(path: Path | None = None) -> Window:
    """Shows `path` or, failing that, the demo."""
    path, refusal = path or FIRST_DEMO, None
    try:
        document = opening.open(path)
    except UserError as error:
        refusal = f"Opening {path.name} failed.", dialogs.as_sentence(error)
        path, document = FIRST_DEMO, opening.open(FIRST_DEMO)
    window = Window(document)
    window.files.remember(path)
    window.roll.view.first_painted.connect(partial(QTimer.singleShot, 0, window, window.start))
    window.show()
    if refusal:
        dialogs.tell(window, *refusal)
    return window


def open_when_free(window: Window, path: Path) -> None:
    """Waits for any open dialog, which is about the song that `path` would replace."""
    if QApplication.activeModalWidget():
        QTimer.singleShot(DIALOG_POLL, window, partial(open_when_free, window, path))
    else:
        window.files.open(path)


def report_bug(
    window: Window, kind: type[BaseException], error: BaseException, trace: TracebackType | None
) -> None:
    details = "".join(traceback.format_exception(kind, error, trace))
    more = "Your work is still open."
    with suppress(OSError, UserError):  # a full disk must not hide the dialog
        log = user_folder("logs") / "errors.log"
        with log.open("a", encoding="utf-8") as file:
            file.write(f"{time.strftime('%Y-%m-%d %H:%M:%S')}\n{details}\n")
        more += f" The details are in {log}"
    window.recovery.set_aside()
    # A bug in painting comes again with every frame.
    if not any(box.isVisible() for box in window.findChildren(QMessageBox)):
        dialogs.tell(window, "Something went wrong in the editor.", more, details)


def start_qt() -> Application:
    # All the arguments, or macOS sends the song in them again as an event. Fusion is the one style
    # that takes our palette on every system, and `setStyle` is slow to wrap what it returns.
    application = Application([*sys.argv, "-style", "Fusion"])
    application.setApplicationName(dialogs.APP_NAME)
    return application


def run(path: Path | None) -> int:
    application = start_qt()
    try:
        window = open_window(path)
    except UserError as error:  # there is nowhere to keep settings and recovery copies
        print(error, file=sys.stderr)
        return 1
    application.file_chosen.connect(partial(open_when_free, window))
    gc.freeze()  # so that no later collection stalls the window to look through all of that
    gc.enable()
    sys.excepthook = partial(report_bug, window)
    signal.signal(signal.SIGINT, lambda *_: QTimer.singleShot(0, window.close))
    return application.exec()
