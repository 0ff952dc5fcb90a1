"""The phrase map: the model's commonest phrases, by t-SNE, marked by their IRM symbols."""

from collections import Counter
from typing import Any

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QWidget

from melodyeditor.melody2vec.model import Model
from melodyeditor.music.grid import STEPS
from melodyeditor.music.notes import Note, Notes, extent, pitch_name
from melodyeditor.music.song import Part, Song
from melodyeditor.suggest.suggester import Suggester
from melodyeditor.ui.graphics import pg
from melodyeditor.ui.panels.plot import PlotPanel
from melodyeditor.ui.roll.drawing import paint_thumbnail
from melodyeditor.ui.state.editor import Editor
from melodyeditor.ui.workspace import Workspace

# Okabe and Ito's colours, each with a shape of its own: pyqtgraph's name for it, and its glyph.
MARKS = (
    ("#56b4e9", "o", "●"), ("#009e73", "s", "■"), ("#cc79a7", "t1", "▲"), ("#d55e00", "t", "▼"),
    ("#0072b2", "d", "◆"), ("#b8a800", "t2", "▶"), ("#9467bd", "t3", "◀"), ("#8c8c8c", "+", "+"),
)  # fmt: skip
SHAPES = {
    "monad": "one note", "dyad (S)": "two alike", "dyad (U)": "two up", "dyad (L)": "two down",
    "D": "repeated", "ID": "there and back", "P": "even run", "IP": "turn", "R": "leap and turn",
    "IR": "leap and on", "VP": "run into a leap", "VR": "turn by a leap",
}  # fmt: skip


def in_words(label: str) -> str:
    """An IRM label such as "P ID", as a songwriter would say it."""
    return SHAPES.get(label) or ", ".join(SHAPES[symbol] for symbol in label.split())


def phrase_notes(model: Model, row: int) -> Notes:
    phrases, size = model.phrases, model.phrases.sizes[row]
    edges = (np.r_[phrases.onsets[row, :size], phrases.lengths[row]] / STEPS).tolist()
    pitches = phrases.pitches[row, :size].tolist()
    return tuple(Note(edges[i], edges[i + 1] - edges[i], pitch) for i, pitch in enumerate(pitches))


class Sketch(QWidget):
    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self.setFixedHeight(56)
        self._editor = editor
        self.notes: Notes = ()

    def paintEvent(self, _: QPaintEvent) -> None:
        colours, pitches = self._editor.theme.colours, [note.pitch for note in self.notes]
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), colours.paper)
            if pitches:
                area = QRectF(self.rect()).adjusted(6, 6, -6, -6)
                rows = range(min(pitches), max(pitches) + 1)
                paint_thumbnail(painter, area, extent(self.notes), rows, self.notes, colours.text)


class PhraseMapPanel(PlotPanel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Phrase map")
        self._model: Model | None = None
        self._labels: list[str] = []
        self.points = pg.ScatterPlotItem(size=6, pen=None, hoverable=True, hoverSize=11, tip=None)
        self.marks = pg.ScatterPlotItem()
        self.marks.setAcceptedMouseButtons(Qt.MouseButton.NoButton)
        self.box.addItem(self.marks)
        self.box.addItem(self.points)
        self.sketch, self._legend = Sketch(self.editor), QLabel(wordWrap=True)
        self.column.insertWidget(1, self._legend)
        self.column.insertWidget(2, self.sketch)
        self.points.sigHovered.connect(self._hover)
        self.points.sigClicked.connect(self._audition)
        self.caption.setText(
            "The star is your phrase and the rings its candidates. Click a point to hear it."
        )

    def draw(self, suggester: Suggester) -> None:
        if suggester.model is not self._model:
            self._draw_model(suggester.model)
        session, colours = self.editor.session, self.editor.theme.colours
        entries, row = self.editor.candidates.entries, self.editor.audition.row
        phrases = [entry.candidate.notes for entry in entries]
        spots = []
        if phrases:
            vectors = suggester.vectors(session.draft, phrases)
            places = suggester.model.phrase_map.locate(vectors, suggester.model.vectors)
            spots = [
                {"pos": place, "size": 15, "brush": None}
                | {"pen": pg.mkPen(colours.candidate, width=4 if index == row else 2)}
                for index, place in enumerate(places)
            ]
            spots[0] |= {"symbol": "star", "size": 24, "brush": colours.text, "pen": None}
        self.marks.setData(spots)

    def _draw_model(self, model: Model) -> None:
        self._model, self._labels = model, model.phrase_map.irm_labels(model.phrases)
        common = [label for label, _ in Counter(self._labels).most_common(len(MARKS) - 1)]
        kinds = [common.index(label) if label in common else -1 for label in self._labels]
        brushes = [pg.mkBrush(f"{colour}c0") for colour, _, _ in MARKS]
        self.points.setData(
            pos=model.phrase_map.points,
            brush=[brushes[kind] for kind in kinds],
            symbol=[MARKS[kind][1] for kind in kinds],
        )
        self.box.autoRange()
        named = [*zip(MARKS, map(in_words, common), strict=False), (MARKS[-1], "other")]
        self._legend.setText(
            " ".join(
                f'<nobr><font color="{colour}">{glyph}</font> {label}</nobr> '
                for (colour, _, glyph), label in named
            )
        )

    def _hover(self, _item: Any, points: Any, _event: Any) -> None:
        if len(points) and self._model:
            index = points[0].index()
            self.sketch.notes = phrase_notes(self._model, self._model.phrase_map.rows[index])
            self.sketch.update()
            names = " ".join(pitch_name(note.pitch) for note in self.sketch.notes)
            label = self._labels[index]
            self.caption.setText(f"{names} in C major\n{in_words(label)} (IRM: {label})")

    def _audition(self, _item: Any, points: Any, _event: Any) -> None:
        editor, suggester = self.editor, self.editor.models.suggester
        if suggester is None:
            return
        session, span = editor.session, editor.selection.span
        row = int(suggester.model.phrase_map.rows[points[0].index()])
        if span and (candidate := suggester.place(session.draft.reaching(span.end), span, row)):
            editor.audition.try_notes("Map", candidate.notes)
        else:
            notes = phrase_notes(suggester.model, row)
            editor.transport.play_other(Song((Part("", notes),)), (0,), extent(notes))
            if span:
                self.caption.setText("It does not fit the selected span, so it plays alone.")
