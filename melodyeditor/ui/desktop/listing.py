"""Listing the editor for this user, on request. macOS lists an app by itself."""

import sys
from functools import cache
from pathlib import Path

from PySide6.QtWidgets import QWidget

from melodyeditor.ui import dialogs

if sys.platform == "win32":
    from melodyeditor.ui.desktop import windows as system
else:
    from melodyeditor.ui.desktop import linux as system


def command() -> list[str]:
    """What starts this copy of the editor, with no console."""
    program, windows = Path(sys.executable), sys.platform == "win32"
    if getattr(sys, "frozen", False):
        return [str(program.with_suffix(".exe") if windows else program)]
    return [str(program.with_stem("pythonw") if windows else program), "-P", "-m", "melodyeditor"]


@cache  # the menus ask after every key
def is_listed() -> bool:
    """False again once the editor's folder has moved, so that one click mends it."""
    return system.is_listed(command())


def toggle(window: QWidget) -> None:
    try:
        if is_listed():
            system.remove()
            dialogs.tell(window, f"{dialogs.APP_NAME} is no longer among your applications.")
        else:
            system.add(command())
            more = "Double-click a project to open it. For a song, choose Open With."
            dialogs.tell(window, f"{dialogs.APP_NAME} is now among your applications.", more)
    except OSError as error:
        dialogs.tell(window, "Your applications could not be changed.", dialogs.as_sentence(error))
    is_listed.cache_clear()
