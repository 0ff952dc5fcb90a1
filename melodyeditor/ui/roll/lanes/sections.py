"""Verses and choruses above the ruler. A click selects one, and a drag moves its start."""

from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QContextMenuEvent, QMouseEvent, QPainter

from melodyeditor.document.spans import bars_of
from melodyeditor.music.notes import span_table
from melodyeditor.ui.forms import prompts
from melodyeditor.ui.roll.drawing import fill_boxes
from melodyeditor.ui.roll.frame import Frame
from melodyeditor.ui.roll.lanes.strip import GRIP_PIXELS, Strip
from melodyeditor.ui.roll.view import RollView
from melodyeditor.ui.theme import faded

TIP = (
    "Click a section to select it, and double-click to rename it. Drag its start to move that.\n"
    "Right-click to loop, duplicate or reorder it. Names in italics are the editor's guesses."
)


class SectionLane(Strip):
    def __init__(self, view: RollView) -> None:
        super().__init__(view, "Sections", TIP)
        self.setFixedHeight(20)
        self.setMouseTracking(True)
        self._dragged: int | None = None
        self._target = 1  # the bar that it would start

    @property
    def is_empty(self) -> bool:
        return not self.editor.session.draft.sections

    def draw(self, painter: QPainter, frame: Frame) -> None:
        draft, colours = self.editor.session.draft, self.editor.theme.colours
        lefts, widths = frame.columns(span_table([span for _, span in draft.sections]))
        shown = widths > 2
        fill = faded(colours.muted, 0.2)
        fill_boxes(painter, fill, lefts[shown] + 1, 2, widths[shown] - 2, frame.height - 3)
        self.set_guessed(painter, draft.sheet.mark_origin == "guessed")
        metrics, starts = painter.fontMetrics(), (lefts + 1).clip(0) + 5
        rooms = lefts + widths - 1 - starts
        for index in np.flatnonzero(rooms >= metrics.height()).tolist():  # room for a letter
            name, room = draft.sections[index].name, int(rooms[index])
            label = metrics.elidedText(name, Qt.TextElideMode.ElideRight, room)
            painter.drawText(QPointF(starts[index], self.baseline), label)
        if self._dragged is not None:
            x = frame.x(draft.sheet.grid.span_of(self._target, self._target).start)
            painter.fillRect(QRectF(x - 1, 0, 3, frame.height), colours.text)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        x = event.position().x()
        if event.button() != Qt.MouseButton.LeftButton:
            return
        if (start := self._start_at(x)) is not None:
            self._dragged, self._target = start, self.bar_line_near(x)
        elif (index := self._section_at(x)) is not None:
            self._select(index)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if (index := self._section_at(event.position().x())) is not None:
            prompts.section_name(self, self.editor, index)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        x, shapes = event.position().x(), Qt.CursorShape
        if self._dragged is not None:
            self._target = self.bar_line_near(x)
            self.update()
        else:
            is_grip = self._start_at(x) is not None
            self.setCursor(shapes.SplitHCursor if is_grip else shapes.PointingHandCursor)

    def mouseReleaseEvent(self, _: QMouseEvent) -> None:
        dragged, self._dragged = self._dragged, None
        if dragged is not None and dragged < len(self.editor.session.draft.sections):
            self.editor.document.form.move_section_start(dragged, self._target)
            self.update()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        editor, form, x = self.editor, self.editor.document.form, event.pos().x()
        menu, bar = self.new_menu(), self.bar_at(x)
        if (index := self._section_at(x)) is not None:
            self.offer(menu, "Loop", self._loop, index)
            self.offer(menu, "Rename…", partial(prompts.section_name, self, editor), index)
            self.offer(menu, "Duplicate", form.duplicate_section, index)
            self.offer(menu, "Move earlier", form.swap_sections, index - 1).setEnabled(index > 0)
            later = self.offer(menu, "Move later", form.swap_sections, index)
            later.setEnabled(index + 1 < len(editor.session.draft.sections))
            self.offer(menu, "Remove the name", form.remove_section_mark, index)
            self.offer(menu, "Delete its bars", form.delete_section, index)
            menu.addSeparator()
        self.offer(menu, f"Start a section at bar {bar}…", prompts.section, self, editor, bar)
        menu.popup(event.globalPos())

    def _select(self, index: int) -> None:
        draft = self.editor.session.draft
        bars = bars_of(draft, draft.sections[index].span)
        self.editor.selection.select_bars(bars[0], bars[-1], as_sung=True)

    def _loop(self, index: int) -> None:
        self._select(index)
        self.editor.transport.set_loops(True)
        self.editor.transport.audition()

    def _section_at(self, x: float) -> int | None:
        sections, time = self.editor.session.draft.sections, self.frame.time(x)
        return next((i for i, section in enumerate(sections) if section.span.holds(time)), None)

    def _start_at(self, x: float) -> int | None:
        starts = (self.frame.x(span.start) for _, span in self.editor.session.draft.sections)
        return next((i for i, start in enumerate(starts) if abs(start - x) <= GRIP_PIXELS), None)
