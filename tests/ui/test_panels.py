import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QAbstractSlider, QComboBox, QDockWidget, QScrollBar

from melodyeditor.ui.actions.shortcuts import sheet
from melodyeditor.ui.actions.table import MENUS, commands
from melodyeditor.ui.theme import DARK
from tests.songs import DEMOS, QUIRKS


def at(panel, x, y):
    return panel.plot.mapFromScene(panel.box.mapViewToScene(QPointF(x, y)))


def test_no_key_means_two_things(qapp):
    keys = Counter(QKeySequence(keys).toString() for c in commands() for keys in c.keys)
    assert keys.most_common(1)[0][1] == 1


@pytest.mark.skipif(sys.platform == "darwin", reason="macOS writes its keys as symbols")
def test_the_manual_lists_todays_shortcuts(qapp):
    page = (Path(__file__).parents[2] / "docs" / "shortcuts.md").read_text(encoding="utf-8")
    assert "\n".join(sheet(MENUS)) in page


def test_controls_have_names_and_fit_a_small_screen(composer):
    window = composer.window
    assert [dock.objectName() for dock in window.findChildren(QDockWidget)] == ["candidates"]
    composer.press("Ctrl+1")
    assert window.minimumSizeHint().width() <= 1280
    for kind in (QAbstractButton, QAbstractSlider, QComboBox):
        for widget in window.findChildren(kind):
            if widget.isVisible() and not isinstance(widget, QScrollBar):
                assert widget.accessibleName() or widget.text()


def test_a_control_reached_by_tab_keeps_its_arrow_keys(composer):
    composer.window.steering.sliders["distance"].setFocus(Qt.FocusReason.TabFocusReason)
    composer.press("Right")
    assert composer.editor.candidates.steering.distance > 0
    assert composer.editor.selection.span is None


def test_layout_and_theme_are_remembered(sit_down):
    first = sit_down()
    first.press("Ctrl+2")
    first.menu("View", "Theme", "Dark")
    first.window.close()
    second = sit_down()
    assert second.window.docks.open_ones == ["history"]
    assert second.editor.theme.colours is DARK


def test_mute_and_solo(composer):
    switches = composer.window.docks.open("parts").switches
    composer.click(switches["muted", 3])
    assert [composer.editor.transport.mix.audible(part) for part in range(4)] == [1, 1, 1, 0]
    composer.click(switches["soloed", 0])
    assert [composer.editor.transport.mix.audible(part) for part in range(4)] == [1, 0, 0, 0]


def test_a_click_in_the_history_goes_back(composer):
    composer.press("Right", "Down", "Return", "Right", "Down", "Return")
    panel = composer.window.docks.open("history")
    composer.click(panel.viewport(), panel.visualItemRect(panel.item(1)).center())
    assert [composer.draft.changed(span) for span in composer.draft.phrases[:2]] == [True, False]


def test_the_map_marks_the_candidates_and_a_click_auditions_in_place(composer):
    composer.click_phrase(0)
    panel = composer.window.docks.open("phrase_map")
    composer.wait(lambda: len(panel.marks.data) == 11)
    model = composer.editor.models.suggester.model
    for place in model.phrase_map.points[:20]:
        QTest.mouseMove(panel.plot.viewport(), at(panel, *place))
        composer.click(panel.plot.viewport(), at(panel, *place))
        if composer.editor.audition.current:
            break
    assert panel.sketch.notes
    assert composer.tried[0].onset == composer.draft.phrases[0].start
    assert composer.editor.transport.playing


def test_the_matrix_selects_phrases_and_follows_edits(composer):
    panel = composer.window.docks.open("matrix")
    composer.wait(lambda: len(panel.cosines) == len(composer.draft.phrases))
    QTest.qWait(50)
    before = panel.cosines
    for expected in (2, 9):
        composer.click(panel.plot.viewport(), at(panel, 2.5, 9.5))
        assert list(composer.editor.selection.phrases) == [expected]
    composer.press("Down", "Return")
    composer.wait(lambda: not np.allclose(panel.cosines[9], before[9]))


def test_the_library_finds_plays_and_opens(composer, tmp_path):
    shutil.copytree(DEMOS, tmp_path / "songs")
    shutil.copy(QUIRKS / "web_page.mid", tmp_path / "songs")
    composer.press("Right", "L")
    span = composer.editor.selection.span
    composer.will_answer(tmp_path / "songs")
    composer.press("Ctrl+F")
    panel = composer.window.docks.open("library")
    assert panel.results.topLevelItem(0).text(0) == "Paper Kite"
    composer.click(panel.skipped)
    assert "web_page.mid" in composer.told()
    composer.click(panel.play)
    assert composer.editor.devices.player.position is not None
    composer.click(panel.open)
    assert composer.editor.document.file.path == tmp_path / "songs" / "Paper Kite.mid"
    assert len(composer.draft.notes_in(composer.editor.selection.span)) == len(
        composer.draft.notes_in(span)
    )


def test_a_trained_model_comes_into_use(composer, tmp_path):
    shutil.copytree(DEMOS, tmp_path / "songs")
    shutil.copy(QUIRKS / "audio.mid", tmp_path / "songs")
    composer.will_answer(tmp_path / "songs")
    composer.menu("Candidates", "Train")
    message = composer.told()
    assert "from 3 songs" in message
    assert "audio.mid" in message
    composer.press("Right")
    assert composer.editor.models.suggester.model.name == "My songs"
    assert len(composer.suggested) == 10
    composer.menu("Candidates", "Model", "Bundled")
    assert composer.editor.models.path is None


def test_a_damaged_model_gives_way_to_the_bundled_one(composer, tmp_path):
    (tmp_path / "torn.npz").write_bytes(b"PK\3\4 torn")
    composer.will_answer(tmp_path / "torn.npz")
    composer.menu("Candidates", "Model", "Another")
    assert "damaged" in composer.told()
    composer.press("Right")
    assert len(composer.suggested) == 10


def test_pyqtgraph_leaves_unbuilt_the_classes_of_qt_that_nothing_uses():
    check = (
        "import melodyeditor.ui.graphics; from PySide6 import QtWidgets;"
        "print('QWizard' in vars(QtWidgets), 'QWizard' in dir(QtWidgets))"
    )
    assert subprocess.check_output([sys.executable, "-c", check], text=True).split() == [
        "False",
        "True",
    ]
