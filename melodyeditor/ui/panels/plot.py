"""What the two plots of the phrase space have in common."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QVBoxLayout, QWidget

from melodyeditor.suggest.suggester import Suggester
from melodyeditor.ui import dialogs
from melodyeditor.ui.graphics import pg
from melodyeditor.ui.workspace import Workspace


class PlotPanel(QWidget):
    """A square plot over a caption, drawn again after each change while it can be seen."""

    def __init__(self, workspace: Workspace, name: str) -> None:
        super().__init__()
        self.editor = workspace.editor
        self.plot = pg.GraphicsView(background=None)
        self.plot.setAccessibleName(name)
        self.plot.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.box = pg.ViewBox(lockAspect=True, enableMenu=False)
        self.plot.setCentralItem(self.box)
        self.caption = dialogs.plain_label()
        self.caption.setWordWrap(True)
        self.caption.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.caption.setFixedHeight(3 * self.fontMetrics().lineSpacing())
        self.column = QVBoxLayout(self)
        self.column.setContentsMargins(6, 4, 4, 4)
        self.column.addWidget(self.plot, 1)
        self.column.addWidget(self.caption)
        self._soon = QTimer(self, singleShot=True, interval=30)  # after the roll has been drawn
        self._soon.timeout.connect(self._redraw)
        self.editor.changed.connect(self._soon.start)

    def draw(self, suggester: Suggester) -> None:
        raise NotImplementedError

    def showEvent(self, _: QShowEvent) -> None:
        self._soon.start()

    def _redraw(self) -> None:
        if self.isVisible() and (suggester := self.editor.models.suggester):
            self.draw(suggester)
