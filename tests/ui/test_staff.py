import re

import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QFontDatabase

from melodyeditor.ui.panels import staff_line
from melodyeditor.ui.panels.staff import StaffPanel
from melodyeditor.ui.theme import DARK, LIGHT


def opened(composer):
    composer.press("Ctrl+6")
    staff = composer.window.findChild(StaffPanel)
    engraved(composer, staff)
    return staff


def engraved(composer, staff):
    composer.wait(lambda: not staff.busy)
    return {row: line.system for row, line in staff.lines.items()}


def colours(staff):
    image = staff.viewport().grab().toImage()
    return {image.pixel(x, y) for x in range(0, image.width(), 2) for y in range(image.height())}


def test_a_click_selects_a_phrase_and_its_candidates_are_shown(composer):
    staff = opened(composer)
    original, selection = engraved(composer, staff), composer.editor.selection
    note = composer.draft.notes_in(composer.draft.phrases[1])[0]
    composer.click(staff.viewport(), (staff.point_at(note.onset) + QPointF(6, 0)).toPoint())
    assert selection.phrases == range(1, 2)
    assert LIGHT.melody.rgb() in colours(staff)

    composer.press("Down")
    tried = engraved(composer, staff)
    assert tried[0].svg != original[0].svg
    assert {note.onset for note in composer.tried if note.onset < tried[0].times[-1]} <= {
        *tried[0].times
    }
    assert LIGHT.candidate.rgb() in colours(staff)

    composer.press("Return")
    assert engraved(composer, staff) == tried
    composer.press("Ctrl+Z")
    assert engraved(composer, staff) == original


def test_it_turns_to_the_selection_and_the_playhead(composer):
    staff, editor = opened(composer), composer.editor

    def in_view(time):
        engraved(composer, staff)
        point = staff.point_at(time)
        return point is not None and staff.viewport().rect().contains(point.toPoint())

    last = composer.draft.phrases[-1].start
    assert not in_view(last)
    editor.selection.select(len(composer.draft.phrases) - 1)
    assert in_view(last)
    composer.press("Ctrl+2")  # a panel beside it makes more lines, and shorter
    assert in_view(last)
    editor.selection.clear()
    editor.transport.seek(60)
    assert in_view(60)


def test_it_is_light_on_dark_in_the_dark_theme(composer):
    staff = opened(composer)
    composer.editor.theme.choose("Dark")
    assert {DARK.paper.rgb(), DARK.text.rgb()} <= colours(staff)


def test_empty_bars_are_selected_as_bars(composer):
    staff = opened(composer)
    composer.click(staff.viewport(), staff.point_at(2).toPoint())
    composer.click(staff.viewport(), staff.point_at(6).toPoint(), Qt.KeyboardModifier.ShiftModifier)
    assert composer.editor.selection.bars == range(1, 3)
    composer.editor.selection.select_bars(99, 100)  # past the end
    engraved(composer, staff)
    assert staff.rows[-1].stop == 100


def test_text_is_set_smaller_in_a_wider_font_than_times(composer, monkeypatch):
    svg = engraved(composer, opened(composer))[0].svg
    wide = next(filter(QFontDatabase.isFixedPitch, QFontDatabase.families()), None)
    if not wide:
        pytest.skip("needs a typewriter font")
    monkeypatch.setattr(staff_line, "FONT", wide)
    before, after = (
        [int(size) for size in re.findall(rb'font-size="(\d+)', each)]
        for each in (svg, staff_line.fitted(svg))
    )
    assert before and all(
        0.6 * old < new < 0.95 * old for old, new in zip(before, after, strict=True)
    )
