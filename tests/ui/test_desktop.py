"""Opening songs and projects from the desktop."""

import os
import shutil
import subprocess
import sys

import pytest
from PySide6.QtCore import QSettings

from melodyeditor.ui import dialogs
from melodyeditor.ui.app import open_when_free
from melodyeditor.ui.desktop import linux, listing, windows
from tests.devices import wait_until
from tests.songs import DEMOS

FERRY = DEMOS / "Last Ferry.mid"

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")
on_windows = pytest.mark.skipif(sys.platform != "win32", reason="needs Windows")

# In a process of its own, as there is one application to a process.
FROM_THE_FINDER = """
import sys
from PySide6.QtCore import QTimer
from PySide6.QtGui import QFileOpenEvent
from melodyeditor.ui import app

def open_window(path, open_window=app.open_window):
    window, application = open_window(path), app.Application.instance()
    QTimer.singleShot(0, lambda: application.sendEvent(application, QFileOpenEvent(sys.argv[1])))
    window.editor.session.opened.connect(lambda: print(window.editor.document.title))
    window.editor.session.opened.connect(lambda: QTimer.singleShot(0, window.close))
    return window

app.open_window = open_window
sys.exit(app.run(None))
"""


@pytest.fixture
def share(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "share"))
    listing.is_listed.cache_clear()
    return tmp_path / "share"


def test_a_file_open_event_opens_its_song(no_devices):
    command = [sys.executable, "-c", FROM_THE_FINDER, FERRY]
    assert subprocess.check_output(command, text=True, timeout=120).strip() == "Last Ferry"


def test_a_song_from_the_desktop_waits_for_an_open_dialog(composer):
    dialogs.tell(composer.window, "One moment.")
    open_when_free(composer.window, FERRY)
    composer.settle()
    assert composer.editor.document.title == "Paper Kite"
    composer.told()
    composer.wait(lambda: composer.editor.document.title == "Last Ferry")


@on_linux
def test_the_editor_is_listed_and_taken_off_again(share, composer):
    assert not listing.is_listed()
    listing.toggle(composer.window)
    assert "now among your applications" in composer.told()
    assert listing.is_listed()
    assert not linux.is_listed(["/moved/melodyeditor"])
    assert len(list(share.rglob("melodyeditor.*"))) == 3
    listing.toggle(composer.window)
    assert "no longer" in composer.told()
    assert not list(share.rglob("*melodyeditor*"))


@on_linux
def test_a_folder_that_cannot_be_written_is_reported(share, composer):
    share.touch()
    listing.toggle(composer.window)
    assert "could not be changed" in composer.told()


@pytest.mark.skipif(
    not all(map(shutil.which, ["gio", *linux.INDEXERS])), reason="needs gio and a desktop's tools"
)
@pytest.mark.parametrize("suffix", [".melody", ".musicxml", ".mxl", ".mid"])
def test_the_desktop_hands_a_file_to_a_program_with_an_awkward_path(share, tmp_path, suffix):
    program = tmp_path / 'Zoë\'s "$5" `apps` \\' / "melodyeditor"
    program.parent.mkdir()
    program.write_text('#!/bin/sh\ncp "$1" "$1.opened"\n', encoding="utf-8")
    program.chmod(0o755)
    song = tmp_path / f"My song{suffix}"
    song.write_bytes(b"notes")
    linux.add([str(program)])
    (tmp_path / "mime").symlink_to("/usr/share/mime")  # the system's types, but not its programs
    ours_alone = {**os.environ, "XDG_DATA_DIRS": str(tmp_path), "XDG_CONFIG_HOME": str(tmp_path)}
    subprocess.run(["gio", "open", song], env=ours_alone, check=True)
    assert wait_until(song.with_name(f"{song.name}.opened").exists)


@on_windows
def test_windows_offers_it_for_songs_and_leaves_their_default(qapp, tmp_path, monkeypatch):
    monkeypatch.setattr(windows, "CLASSES", r"HKEY_CURRENT_USER\Software\MelodyEditorTest")
    monkeypatch.setattr(windows, "_shortcut", lambda: tmp_path / "shortcut.lnk")
    registry = QSettings(windows.CLASSES, QSettings.Format.NativeFormat)
    registry.setValue(".mid/.", "Sequencer.Song")
    command = [sys.executable]

    windows.add(command)
    assert windows.is_listed(command)
    assert not windows.is_listed([r"C:\Moved\melodyeditor.exe"])
    assert registry.value(f"{registry.value('.melody/.')}/shell/open/command/.").endswith('"%1"')
    assert registry.contains(".mid/OpenWithProgids/MelodyEditor.Song")
    assert (tmp_path / "shortcut.lnk").exists()

    windows.remove()
    assert registry.allKeys() == [".mid/."]
    assert registry.value(".mid/.") == "Sequencer.Song"
    assert not (tmp_path / "shortcut.lnk").exists()
    registry.clear()
