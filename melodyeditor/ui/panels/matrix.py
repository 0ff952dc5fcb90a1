"""How alike each two phrases of the song are, by their melody2vec vectors."""

from typing import Any

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtWidgets import QGraphicsRectItem

from melodyeditor.suggest.suggester import Suggester
from melodyeditor.ui.graphics import pg
from melodyeditor.ui.panels.plot import PlotPanel
from melodyeditor.ui.workspace import Workspace

MOST_PHRASES = 600  # more would be smaller than a pixel each
HELP = "Brighter is more alike. Click a cell to select one of its phrases, and again for the other."


class MatrixPanel(PlotPanel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Self-similarity")
        self._view = workspace.view
        self._drawn_from: object = None
        self.phrases = range(0)
        self.cosines = np.zeros((0, 0), np.float32)
        self.image = pg.ImageItem()
        self.image.setColorMap(pg.colormap.get("viridis"))
        self._outline = QGraphicsRectItem()
        self._outline.setPen(pg.mkPen("w"))
        self.box.invertY()
        self.box.addItem(self.image)
        self.box.addItem(self._outline, ignoreBounds=True)
        self.plot.scene().sigMouseClicked.connect(self._select)
        self.plot.scene().sigMouseMoved.connect(self._describe)
        self.caption.setText(HELP)

    def draw(self, suggester: Suggester) -> None:
        session, selected = self.editor.session, self.editor.selection.phrases
        draft = session.draft
        first = selected.start // MOST_PHRASES * MOST_PHRASES
        phrases = range(first, min(first + MOST_PHRASES, len(draft.phrases)))
        if phrases and (source := (suggester, draft, phrases)) != self._drawn_from:
            notes = [draft.notes_in(draft.phrases[phrase]) for phrase in phrases]
            vectors = suggester.vectors(draft, notes)
            self.cosines = vectors @ vectors.T
            self.image.setImage(self.cosines, levels=(0, 1))
            self.image.setPos(first, first)
            if phrases != self.phrases:
                self.box.autoRange(padding=0)
            self._drawn_from, self.phrases = source, phrases
        self._outline.setRect(QRectF(selected.start, first, len(selected), len(phrases)))
        self._outline.setVisible(bool(selected))

    def _cell(self, position: QPointF) -> tuple[int, int] | None:
        point = self.box.mapSceneToView(position)
        column, row = int(point.x() // 1), int(point.y() // 1)
        return (column, row) if column in self.phrases and row in self.phrases else None

    def _describe(self, position: QPointF) -> None:
        if cell := self._cell(position):
            cosine = self.cosines[cell[0] - self.phrases.start, cell[1] - self.phrases.start]
            self.caption.setText(f"Phrases {cell[0] + 1} and {cell[1] + 1}: {cosine:.2f}")
        else:
            self.caption.setText(HELP)

    def _select(self, event: Any) -> None:
        if cell := self._cell(event.scenePos()):
            selection = self.editor.selection
            chosen, other = reversed(cell) if list(selection.phrases) == [cell[0]] else cell
            selection.select(chosen)
            self._view.picture.companion = self.editor.session.draft.phrases[other]
            self.editor.changed.emit()
