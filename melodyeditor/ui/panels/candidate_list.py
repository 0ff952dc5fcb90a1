"""The candidates, each as a small roll with a word on what changed."""

from functools import partial

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRectF, QSize, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPalette
from PySide6.QtWidgets import QListWidget, QStyledItemDelegate, QStyleOptionViewItem

from melodyeditor.document.offer import Entry
from melodyeditor.music.harmony.tonality import Key
from melodyeditor.music.notes import Span
from melodyeditor.ui.roll.drawing import mark_clashes, paint_thumbnail
from melodyeditor.ui.state.editor import Editor
from melodyeditor.ui.theme import faded

Index = QModelIndex | QPersistentModelIndex

ROW_HEIGHT, LABEL_WIDTH, STAR_WIDTH = 50, 62, 24
SMALL_TEXT = 10  # pixels
NEARNESS = ((0.6, "close"), (0.2, "related"), (-1.0, "far"))  # by melody2vec similarity


def spoken(entry: Entry, key: Key) -> str:
    """The row in words, for tooltips and screen readers."""
    candidate = entry.candidate
    pitches = " ".join(key.note_name(note.pitch) for note in candidate.notes[:32]) or "silence"
    clashes = f"\n{sum(candidate.clashes)} against the chord (×)" if any(candidate.clashes) else ""
    similarity = candidate.similarity
    close = "" if similarity is None else f"\nmelody2vec similarity {similarity:z.2f}"
    return f"{entry.label}: {pitches}{close}{clashes}"


def summary(entry: Entry) -> str:
    """How near it is to the original, in words, as a number there would be taken for a rank."""
    similarity = entry.candidate.similarity
    nearness = [word for least, word in NEARNESS if similarity is not None and similarity >= least]
    return " · ".join(filter(None, [entry.candidate.change, *nearness[:1]]))


class CandidateList(QListWidget):
    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self.setUniformItemSizes(True)
        self.setAccessibleName("Candidates")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # the window's own keys step through it
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.viewport().setBackgroundRole(QPalette.ColorRole.AlternateBase)
        self.editor = editor
        self.entries: list[Entry] = []
        self.shown_span, self.pitches = Span(0, 1), range(0)
        self.setItemDelegate(Row(self))
        editor.candidates.listed.connect(self._relist)
        editor.audition.previewed.connect(self._mark)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        row, audition = self.indexAt(event.position().toPoint()).row(), self.editor.audition
        if (
            row > 0
            and self.entries[row].kind != "written"
            and event.position().x() > self.viewport().width() - STAR_WIDTH
        ):
            audition.toggle_star(self.entries[row])
        elif row >= 0:
            self.editor.selection.select_notes(())
            audition.pick(row)

    def mouseMoveEvent(self, _: QMouseEvent) -> None:
        """A drag must not move the mark away from what is being heard."""

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def _relist(self) -> None:
        self.entries = self.editor.candidates.entries
        notes = [note for entry in self.entries for note in entry.candidate.notes]
        if notes and (span := self.editor.selection.span):
            self.shown_span = Span(span.start, max(note.end for note in notes))
            self.pitches = range(min(n.pitch for n in notes), max(n.pitch for n in notes) + 1)
        scrolled = self.verticalScrollBar().value()
        self.clear()
        key = self.editor.session.draft.sheet.keys.at(self.shown_span.start)
        self.addItems([spoken(entry, key) for entry in self.entries])
        for row in range(self.count()):
            self.item(row).setToolTip(self.item(row).text())
        self.doItemsLayout()
        self.verticalScrollBar().setValue(scrolled)
        self.setAutoScroll(not scrolled or self.editor.audition.row > 0)
        self._mark()
        self.setAutoScroll(True)

    def _mark(self) -> None:
        self.setCurrentRow(self.editor.audition.row)


class Row(QStyledItemDelegate):
    def __init__(self, rows: CandidateList) -> None:
        super().__init__(rows)
        self._rows = rows

    def sizeHint(self, _option: QStyleOptionViewItem, _index: Index) -> QSize:
        return QSize(200, ROW_HEIGHT)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        rows, colours = self._rows, self._rows.editor.theme.colours
        entry, box = rows.entries[index.row()], QRectF(option.rect)
        candidate, is_original = entry.candidate, entry.kind in ("present", "written")
        ink = colours.melody if is_original else colours.candidate
        painter.save()
        if index.row() == rows.currentRow():
            painter.fillRect(box, faded(ink, 0.16))
            painter.fillRect(QRectF(box.left(), box.top(), 3, box.height()), ink)
        painter.fillRect(QRectF(box.left(), box.bottom() - 1, box.width(), 1), colours.beat)
        middle = Qt.AlignmentFlag.AlignVCenter
        painter.setPen(colours.text)
        painter.drawText(box.adjusted(8, 0, 0, 0), middle, entry.label)
        if not is_original:
            right = middle | Qt.AlignmentFlag.AlignRight
            painter.setPen(colours.candidate if entry.star else colours.muted)
            painter.drawText(box.adjusted(0, 0, -6, 0), right, "★" if entry.star else "☆")
            font = painter.font()
            font.setPixelSize(SMALL_TEXT)
            painter.setFont(font)
            painter.setPen(colours.muted)
            foot = Qt.AlignmentFlag.AlignBottom | Qt.AlignmentFlag.AlignLeft
            painter.drawText(box.adjusted(LABEL_WIDTH, 0, 0, -2), foot, summary(entry))
        area = box.adjusted(LABEL_WIDTH, 7, -STAR_WIDTH - 4, -SMALL_TEXT - 5)
        thumbnail = partial(paint_thumbnail, painter, area, rows.shown_span, rows.pitches)
        if not is_original:
            thumbnail(rows.entries[0].candidate.notes, faded(colours.muted, 0.22))
        frame = thumbnail(candidate.notes, ink)
        painter.translate(area.topLeft())
        mark_clashes(painter, frame, candidate.notes, candidate.clashes, colours.text)
        painter.restore()
