"""Someone at the window, who has only the mouse and the keyboard."""

from functools import partial

from PySide6.QtCore import QPoint, QPointF, QSignalBlocker, Qt, QTimer
from PySide6.QtGui import QContextMenuEvent, QKeySequence, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit, QMenu, QMessageBox

from melodyeditor.ui.app import open_window

LEFT = Qt.MouseButton.LeftButton
NO_KEYS = Qt.KeyboardModifier.NoModifier
PATIENCE = 30_000  # milliseconds; only a failing test waits this long


def _press_enter(dialog):
    QTest.keyClick(dialog, Qt.Key.Key_Return)


class Composer:
    def __init__(self, qtbot, path=None, answers=()):
        self._qtbot, self._answers = qtbot, list(answers)
        self._answering = QTimer(interval=10, timeout=self._answer_dialog)
        self._answering.start()
        self.window = open_window(path)
        self.editor, self.roll = self.window.editor, self.window.roll
        self.view, self.canvas = self.roll.view, self.roll.view.viewport()
        self.window.resize(1280, 720)
        self.wait(lambda: self.editor.models.suggester)

    @property
    def draft(self):
        return self.editor.session.draft

    @property
    def steps(self):
        return [step.name for step in self.editor.session.history.steps[1:]]

    @property
    def suggested(self):
        return [e.candidate for e in self.editor.candidates.entries if e.kind == "suggested"]

    @property
    def tried(self):
        return self.editor.audition.current.candidate.notes

    def wait(self, condition):
        self._qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE)

    def settle(self):
        workers = self.editor.models.worker, self.window.jobs.worker
        offers = self.editor.candidates.offers
        self.wait(lambda: not (offers.wanted or any(worker.busy for worker in workers)))
        QApplication.processEvents()
        self.wait(lambda: not self.window._refreshing.isActive())

    def press(self, *chords):
        for chord in chords:
            self.window.activateWindow()
            self.wait(self.window.isActiveWindow)
            QTest.keySequence(self.window.focusWidget() or self.window, QKeySequence(chord))
            self.settle()

    def point(self, time, pitch=None):
        frame = self.view.frame
        y = 10 if pitch is None else frame.y(pitch) + frame.row / 2
        return QPoint(round(frame.x(time)), round(y))

    def on(self, note, share=0.5):
        return self.point(note.onset + share * note.duration, note.pitch)

    def in_phrase(self, phrase):
        span = self.draft.phrases[phrase]
        self.view.reveal(span)
        return self.point(span.start + min(span.length / 2, 0.5))

    def click(self, widget, point=None, keys=NO_KEYS):
        QTest.mouseClick(widget, LEFT, keys, point or widget.rect().center())
        self.settle()

    def double_click(self, widget, point):
        QTest.mouseDClick(widget, LEFT, NO_KEYS, point)
        QTest.mouseRelease(widget, LEFT, NO_KEYS, point)
        self.settle()

    def click_phrase(self, phrase, keys=NO_KEYS):
        self.click(self.canvas, self.in_phrase(phrase), keys)

    def click_candidate(self, row):
        rows = self.window.candidates.list
        self.click(rows.viewport(), rows.visualItemRect(rows.item(row)).center())

    def drag(self, widget, start, end, keys=NO_KEYS, button=LEFT):
        window = self.window.windowHandle()  # through the window, so that moves carry the keys
        start, end = (widget.mapTo(self.window, point) for point in (start, end))
        # The notice that there is no sound would move the roll from under these points.
        with QSignalBlocker(self.editor.devices._timer):
            QTest.mousePress(window, button, keys, start, 500)  # too late to make a double click
            for point in ((start + end) / 2, end):
                QTest.mouseEvent(
                    QTest.MouseAction.MouseMove, window, Qt.MouseButton.NoButton, keys, point
                )
            QTest.mouseRelease(window, button, keys, end)
        self.settle()

    def wheel(self, point, notches, keys=NO_KEYS):
        where, turn = QPointF(point), QPoint(0, 120 * notches)
        phase, no_button = Qt.ScrollPhase.NoScrollPhase, Qt.MouseButton.NoButton
        QApplication.sendEvent(
            self.canvas, QWheelEvent(where, where, QPoint(), turn, no_button, keys, phase, False)
        )

    def choose(self, box, text):
        """Picks from a combo box's popup."""
        self.settle()
        box.showPopup()
        box.view().setCurrentIndex(box.model().index(box.findText(text), 0))
        QTest.keyClick(box.view(), Qt.Key.Key_Return)
        self.settle()

    def menu(self, *path, root=None):
        menu = root or self.window.menuBar()
        for text in path:
            if isinstance(menu, QMenu):
                menu.aboutToShow.emit()
            action = next(a for a in menu.actions() if a.text().replace("&", "").startswith(text))
            assert action.isEnabled()
            menu = action.menu()
        action.trigger()
        self.settle()

    def context_menu(self, widget, point, *path):
        reason = QContextMenuEvent.Reason.Mouse
        QApplication.sendEvent(widget, QContextMenuEvent(reason, point, widget.mapToGlobal(point)))
        popup = QApplication.activePopupWidget()
        popup.hide()
        self.menu(*path, root=popup)

    def will_answer(self, *answers):
        """For the next dialogs: a button's words, what to type, or what fills in a form."""
        self._answers += (answer if callable(answer) else str(answer) for answer in answers)

    def told(self):
        """Reads and dismisses a message."""
        self.wait(lambda: isinstance(QApplication.activeModalWidget(), QMessageBox))
        box = QApplication.activeModalWidget()
        text = box.text()
        box.accept()
        return text

    def leave(self):
        unused, self._answers = self._answers, ["Discard"]  # none may reach another test's dialog
        if self.window.isVisible():
            assert self.window.close()
        self._answering.stop()
        self.window.deleteLater()
        assert not unused

    def _answer_dialog(self):
        dialog = QApplication.activeModalWidget()
        if not (dialog and self._answers):
            return
        # Later, as this timer cannot fire again while its answer opens another dialog.
        if isinstance(dialog, QMessageBox):
            for button in dialog.buttons():
                if button.text().replace("&", "") == self._answers[0]:
                    del self._answers[0]
                    QTimer.singleShot(0, button.click)
                    return
            return
        if callable(self._answers[0]):
            if not dialog.property("answered"):
                dialog.setProperty("answered", True)
                self._answers.pop(0)(dialog)
                QTimer.singleShot(0, dialog, partial(_press_enter, dialog))
            return
        field = dialog.findChild(QLineEdit, "fileNameEdit") or dialog.findChild(QLineEdit)
        if field and not dialog.property("answered"):
            dialog.setProperty("answered", True)
            field.setText(self._answers.pop(0))
            confirm = (
                dialog.accept if isinstance(dialog, QFileDialog) else partial(_press_enter, dialog)
            )
            QTimer.singleShot(0, confirm)
