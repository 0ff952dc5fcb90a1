"""The base of the strips that line the roll."""

from collections.abc import Callable
from functools import cached_property, lru_cache, partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QMenu, QWidget

from melodyeditor.ui.roll.frame import Frame
from melodyeditor.ui.roll.view import RollView

TEXT_PIXELS = 12
GRIP_PIXELS = 4  # either side of an edge that can be dragged
MOST_MEASURED = 2000  # texts whose widths are remembered from frame to frame


class Strip(QWidget):
    def __init__(self, view: RollView, name: str, tip: str) -> None:
        super().__init__(accessibleName=name, toolTip=tip)
        self.view, self.editor = view, view.editor
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        font = self.font()
        font.setPixelSize(TEXT_PIXELS)
        self.setFont(font)
        metrics = self.fontMetrics()
        self.width_of = lru_cache(MOST_MEASURED)(lambda text: metrics.horizontalAdvance(text))
        view.scrolled.connect(self.follow_scroll)
        view.editor.changed.connect(self.update)

    @property
    def frame(self) -> Frame:
        return self.view.frame._replace(height=self.height())

    @property
    def is_empty(self) -> bool:
        """A lane with nothing in it takes no room."""
        return False

    @cached_property
    def baseline(self) -> float:
        """Of text in the middle of a lane of fixed height."""
        return (self.height() + self.fontMetrics().capHeight()) // 2

    def follow_scroll(self) -> None:
        self.update()

    def bar_at(self, x: float) -> int:
        return self.view.bar_at(self.frame.time(x))

    def bar_line_near(self, x: float) -> int:
        """The number of the bar that starts there."""
        return int(abs(self.view.picture.grid.bar_lines - self.frame.time(x)).argmin()) + 1

    def set_guessed(self, painter: QPainter, is_guessed: bool) -> None:
        """What the editor guessed is fainter than what is written, and in italics."""
        font, colours = self.font(), self.editor.theme.colours
        font.setItalic(is_guessed)
        font.setBold(not is_guessed)
        painter.setFont(font)
        painter.setPen(colours.muted if is_guessed else colours.text)

    def ask_to_zoom(self, painter: QPainter) -> None:
        """In place of what has no room to be drawn."""
        painter.setPen(self.editor.theme.colours.muted)
        text = f"Zoom in to see the {self.accessibleName().lower()}"
        painter.drawText(self.rect().adjusted(4, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, text)

    def draw(self, painter: QPainter, frame: Frame) -> None:
        raise NotImplementedError

    def paintEvent(self, _: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), self.editor.theme.colours.window)
            self.draw(painter, self.frame)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.view.wheelEvent(event)

    def new_menu(self) -> QMenu:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        return menu

    def offer(
        self, menu: QMenu, text: str, edit: Callable[..., object], *arguments: Any
    ) -> QAction:
        """Adds an item that runs `edit`."""
        return menu.addAction(text, partial(self.editor.session.attempt, edit, *arguments))
