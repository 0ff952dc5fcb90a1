from statistics import mean

from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from melodyeditor.analysis.structure.lines import bars_sung


def test_the_list_follows_each_control(composer):
    panel = composer.window.steering
    composer.click_phrase(2)
    written = composer.draft.notes_in(composer.editor.selection.span)
    usual = composer.suggested
    panel.sliders["density"].setFocus()
    composer.press("Home", "Esc")
    assert mean(len(c.notes) for c in composer.suggested) < mean(len(c.notes) for c in usual)
    composer.press("0")
    assert composer.suggested == usual

    composer.click(panel.keeps["keep_rhythm"])
    composer.click(panel.keeps["keep_last"])
    composer.choose(panel.lowest, "G4")
    assert composer.suggested
    for candidate in composer.suggested:
        assert [note.onset for note in candidate.notes] == [note.onset for note in written]
        assert candidate.notes[-1].pitch == written[-1].pitch
        assert min(note.pitch for note in candidate.notes) >= 67


def test_the_range_says_whether_it_binds(composer):
    panel, (low, high) = composer.window.steering, composer.draft.pitch_range
    composer.click_phrase(2)
    composer.editor.candidates.steer(height=1.0)
    composer.settle()
    assert not panel.in_range.isChecked()
    assert max(note.pitch for each in composer.suggested for note in each.notes) > high
    composer.click(panel.in_range)
    assert composer.suggested
    assert all(low <= note.pitch <= high for each in composer.suggested for note in each.notes)
    composer.click(panel.in_range)
    assert composer.editor.candidates.steering.pitch_range is None
    composer.choose(panel.lowest, "G4")
    assert panel.in_range.isChecked()


def test_an_empty_list_names_the_constraint(composer):
    composer.click_phrase(2)
    composer.click(composer.window.steering.keeps["keep_last"])
    composer.choose(composer.window.steering.highest, "A4")
    assert not composer.suggested
    assert any(word in composer.window.candidates.message.text() for word in ("range", "last"))


def test_sorting_by_similarity_keeps_the_candidate_being_tried(composer):
    composer.press("Right", "Down", "Down")
    tried = composer.tried
    composer.choose(composer.window.candidates.order, "Closest first")
    similarities = [candidate.similarity for candidate in composer.suggested]
    assert similarities == sorted(similarities, reverse=True)
    assert composer.tried == tried


def test_a_star_outlasts_steering_and_can_be_found_again(composer):
    composer.press("Right", "Down", "Down", "S")
    starred = composer.tried
    composer.press("Down", "M")
    assert composer.editor.candidates.steering.like
    assert starred in [entry.candidate.notes for entry in composer.editor.candidates.entries]
    composer.press("Right", "Right")
    assert not composer.editor.candidates.steering.like
    composer.menu("Phrase", "Go to a starred", "Bar")
    assert composer.tried == starred
    rows = composer.window.candidates.list
    star = QPoint(rows.viewport().width() - 8, rows.visualItemRect(rows.currentItem()).center().y())
    composer.click(rows.viewport(), star)
    assert not composer.draft.track.stars


def test_varying_a_phrase_the_same_way(composer):
    composer.press("Right", "Down", "Return", "Right", "Right")
    plain = composer.suggested
    composer.press("V")
    assert composer.suggested != plain
    composer.press("V")
    assert composer.suggested == plain


def test_a_double_click_selects_the_line_and_a_run_stops_at_eight_bars(composer):
    selection = composer.editor.selection
    composer.double_click(composer.canvas, composer.in_phrase(0))
    assert selection.phrases.start == 0 < selection.phrases[-1]
    composer.click_phrase(0)
    composer.click_phrase(20, Qt.KeyboardModifier.ShiftModifier)
    assert 6 < bars_sung(composer.draft, selection.span) <= 8
    assert "8 bars" in composer.window.status.line.text()
    assert len(composer.suggested) == 10


def test_a_skeleton_level_can_be_heard_and_spliced(composer):
    composer.press("Right", "L")
    span = composer.editor.selection.span
    written = composer.draft.notes_in(span)
    composer.press("]")
    first_level = composer.tried
    QTest.keyClick(composer.window.steering.skeleton, Qt.Key.Key_End)
    assert len(written) > len(first_level) > len(composer.tried) == 1
    assert composer.editor.transport.playing
    composer.press("Return")
    assert len(composer.draft.notes_in(span)) == 1
