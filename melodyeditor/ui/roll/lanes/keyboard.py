"""The keys beside the roll."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QWheelEvent

from melodyeditor.music.harmony.tonality import MAJOR_SCALE
from melodyeditor.music.notes import Note, pitch_name
from melodyeditor.ui.roll.frame import Frame
from melodyeditor.ui.roll.lanes.strip import Strip
from melodyeditor.ui.roll.view import WHEEL_NOTCH, RollView

WIDTH = 56
IVORY, EBONY, CRACK = QColor("#e9ebef"), QColor("#262a31"), QColor("#a3aab5")


class KeyStrip(Strip):
    def __init__(self, view: RollView) -> None:
        super().__init__(view, "Keyboard", "")
        self.setFixedWidth(WIDTH)
        self._rows = 0.0, 0.0

    def follow_scroll(self) -> None:
        if (rows := (self.view.frame.low, self.view.frame.high)) != self._rows:
            self._rows = rows
            self.update()

    def draw(self, painter: QPainter, frame: Frame) -> None:
        painter.fillRect(self.rect(), IVORY)
        painter.setPen(EBONY)
        right = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        for pitch in frame.pitches:
            row = QRectF(0, frame.y(pitch), WIDTH, frame.row)
            if pitch % 12 not in MAJOR_SCALE:
                painter.fillRect(QRectF(0, row.center().y(), WIDTH, 1), CRACK)
                painter.fillRect(row.adjusted(0, 0, -0.45 * WIDTH, 0), EBONY)
            elif pitch % 12 in (0, 5):
                painter.fillRect(QRectF(0, row.bottom(), WIDTH, 1), CRACK)
            if pitch % 12 == 0:
                painter.drawText(row.adjusted(0, -8, -3, 8), right, pitch_name(pitch))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.editor.transport.touch(Note(0, 1, self.frame.pitch(event.position().y())))

    def wheelEvent(self, event: QWheelEvent) -> None:
        notches = event.angleDelta().y() / WHEEL_NOTCH
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.view.zoom(1.25**notches, event.position(), pitch=True)
        else:
            self.view.pan(0, 2 * notches)
