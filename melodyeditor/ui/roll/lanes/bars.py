"""The ruler: bar numbers, keys and the loop. A click seeks, and a drag selects bars."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QContextMenuEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QApplication

from melodyeditor.document.spans import counted_from
from melodyeditor.music.grid import STEPS
from melodyeditor.music.harmony.tonality import WRITTEN_KEYS
from melodyeditor.ui.forms import prompts
from melodyeditor.ui.roll.drawing import fill_boxes
from melodyeditor.ui.roll.frame import Frame
from melodyeditor.ui.roll.lanes.strip import Strip
from melodyeditor.ui.roll.scene import spaced
from melodyeditor.ui.roll.view import RollView
from melodyeditor.ui.theme import faded

TIP = (
    "Click to play from here. Drag over bars, sung or empty, to write a tune there.\n"
    "Right-click to insert, delete or duplicate bars, or to correct the downbeat, metre or key."
)


class BarLane(Strip):
    def __init__(self, view: RollView) -> None:
        super().__init__(view, "Bars", TIP)
        self.setFixedHeight(20)
        self._pressed_at = 0.0
        self._first_bar: int | None = None  # while the button is down
        self._is_dragging = False

    def draw(self, painter: QPainter, frame: Frame) -> None:
        editor, colours = self.editor, self.editor.theme.colours
        if loop := editor.transport.loop:
            painter.fillRect(frame.column(loop), faded(colours.muted, 0.22))
        if editor.selection.bars and editor.selection.span:
            painter.fillRect(frame.column(editor.selection.span), faded(colours.melody, 0.4))
        bar_lines = self.view.picture.grid.bar_lines
        bars = spaced(bar_lines[:-1], frame, 40)
        lines = frame.x(bar_lines[bars.start : bars.stop : bars.step]).round()
        fill_boxes(painter, colours.bar, lines, 3, 1, frame.height)
        painter.setPen(colours.muted)
        for bar, x in zip(bars, lines.tolist(), strict=True):
            painter.drawText(QPointF(x + 4, 15), str(bar + 1))
        painter.setPen(colours.text)
        for span, key in list(editor.session.draft.sheet.keys.during(frame.span))[1:]:
            if span.length * frame.quarter > 100:
                box = QRectF(frame.x(span.start) + 30, 2, 70, frame.height - 2)
                painter.fillRect(box, colours.control)
                painter.drawText(box, Qt.AlignmentFlag.AlignCenter, str(key))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._pressed_at, bars = event.position().x(), self.editor.selection.bars
            self._is_dragging = bool(bars and event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
            self._first_bar = bars[0] if self._is_dragging else self.bar_at(self._pressed_at)
            self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        x = event.position().x()
        self._is_dragging |= abs(x - self._pressed_at) >= QApplication.startDragDistance()
        if self._first_bar and self._is_dragging:
            self.view.select_bars(self._first_bar, self.bar_at(x))

    def mouseReleaseEvent(self, _: QMouseEvent) -> None:
        if self._first_bar and not self._is_dragging:
            time = self.editor.editing.snap(self.frame.time(self._pressed_at))
            self.editor.transport.seek(time)
            self.editor.selection.cursor = time
        self._first_bar = None

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        editor, form, bar = self.editor, self.editor.document.form, self.bar_at(event.pos().x())
        bars = editor.selection.bars if bar in editor.selection.bars else range(bar, bar + 1)
        menu, name = self.new_menu(), counted_from("bar", bars)
        self.offer(
            menu, f"Insert bars before bar {bars[0]}…", prompts.insert_bars, self, editor, bars[0]
        )
        self.offer(menu, f"Duplicate {name}", form.duplicate_bars, bars[0], bars[-1])
        self.offer(menu, f"Delete {name}", form.delete_bars, bars[0], bars[-1])
        menu.addSeparator()
        self.offer(menu, f"Start a section at bar {bar}…", prompts.section, self, editor, bar)
        self.offer(menu, f"Type chords from bar {bar}…", prompts.chords, self, editor, bar)
        menu.addSeparator()
        downbeat = editor.editing.snap(self.frame.time(event.pos().x()), steps=STEPS // 2)
        self.offer(menu, "A bar starts here", form.set_downbeat, downbeat)
        self.offer(menu, f"Metre from bar {bar}…", prompts.meter, self, editor, bar)
        keys = menu.addMenu(f"Key from bar {bar}")
        start = max(editor.session.draft.sheet.grid.span_of(bar, bar).start, 0)
        for key in WRITTEN_KEYS:
            self.offer(keys, str(key), editor.document.harmony.set_key, key, start, True)
        menu.popup(event.globalPos())
