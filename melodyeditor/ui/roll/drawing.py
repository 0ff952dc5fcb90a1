"""Drawing notes, from a handful to hundreds of thousands."""

from collections.abc import Iterable, Sequence

import numpy as np
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen

from melodyeditor.music.harmony.tonality import Key
from melodyeditor.music.notes import Floats, Note, Span
from melodyeditor.music.timeline import Changes
from melodyeditor.ui.graphics import PrimitiveArray
from melodyeditor.ui.roll.frame import Frame

MOST_BOXES = 2000  # beyond this, one image is quicker than a box for each note
MOST_SAMPLED = 30_000  # beyond this, many notes share each pixel and some can stand for all


class NoteCloud:
    """Notes as columns, sorted so that those in view are found by bisection."""

    def __init__(self, tables: Sequence[Floats]) -> None:
        rows = np.concatenate([np.empty((0, 4)), *tables])
        rows = rows[np.argsort(rows[:, 0], kind="stable")]
        self.onsets, self.pitches = rows[:, 0].copy(), rows[:, 2].copy()
        self.ends = self.onsets + rows[:, 1]
        self._reach = np.maximum.accumulate(self.ends)

    def sounding(self, span: Span) -> slice:
        first, last = np.searchsorted(self._reach, span.start), self.onsets.searchsorted(span.end)
        return slice(int(first), int(max(first, last)))

    def paint(self, painter: QPainter, frame: Frame, exposed: Span, colour: QColor) -> None:
        shown = self.sounding(exposed)
        count = shown.stop - shown.start
        shown = slice(shown.start, shown.stop, count // MOST_SAMPLED + 1)
        left = frame.x(self.onsets[shown]).clip(-1, frame.width)
        right = frame.x(self.ends[shown]).clip(-1, frame.width)
        if count > MOST_BOXES:
            _paint_image(painter, frame, left, right, self.pitches[shown], colour)
        elif count:
            gap = 1 if frame.row > 5 else 0
            width, height = np.maximum(right - left - gap, 1), max(frame.row - 2 * gap, 1.5)
            fill_boxes(painter, colour, left, frame.y(self.pitches[shown]) + gap, width, height)


def fill_boxes(painter: QPainter, colour: QColor, *columns: Floats | float) -> None:
    """Boxes given as left, top, width and height, in one call."""
    if count := np.broadcast(*columns).size:
        boxes = PrimitiveArray(QRectF, 4)
        boxes.resize(count)
        for field, column in zip(boxes.ndarray().T, columns, strict=True):
            field[:] = column
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour)
        painter.drawRects(*boxes.drawargs())


def _paint_image(
    painter: QPainter, frame: Frame, left: Floats, right: Floats, pitches: Floats, colour: QColor
) -> None:
    """A row of pixels a pitch, lit wherever more notes have started than ended."""
    width = int(frame.width) + 2
    top, bottom = int(pitches.max()), int(pitches.min())
    rows = (top - pitches.astype(np.intp)) * width
    starts = rows + left.clip(0).astype(np.intp)
    ends = np.maximum(rows + right.clip(0).astype(np.intp), starts + 1)
    size = (top - bottom + 1) * width
    lit = np.cumsum(np.bincount(starts, minlength=size) - np.bincount(ends, minlength=size)) > 0
    pixels = lit * np.uint32(colour.rgba())
    image = QImage(pixels.data, width, size // width, QImage.Format.Format_ARGB32_Premultiplied)
    painter.drawImage(QRectF(0, frame.y(top), width, frame.row * (top - bottom + 1)), image)


def paint_notes(
    painter: QPainter,
    frame: Frame,
    notes: Iterable[Note],
    fill: QColor | None,
    outline: QColor | None = None,
) -> None:
    boxes = [frame.box(note).adjusted(0.5, 0.5, -0.5, -0.5) for note in notes]
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QPen(outline, 1.5) if outline else Qt.PenStyle.NoPen)
    painter.setBrush(fill or Qt.BrushStyle.NoBrush)
    radius = min(3.0, frame.row / 4)
    for box in boxes:
        painter.drawRoundedRect(box, radius, radius)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)


def name_notes(
    painter: QPainter, frame: Frame, notes: Iterable[Note], keys: Changes[Key], ink: QColor
) -> None:
    """Where there is room, and as their key spells them."""
    painter.setPen(ink)
    for note in notes if frame.row >= 12 else ():
        if note.duration * frame.quarter >= 28:
            name = keys.at(note.onset).note_name(note.pitch)
            painter.drawText(frame.box(note).translated(3, 0), Qt.AlignmentFlag.AlignVCenter, name)


def mark_clashes(
    painter: QPainter, frame: Frame, notes: Sequence[Note], clashes: Sequence[bool], ink: QColor
) -> None:
    """A cross above each note that clashes with its chord."""
    size = min(max(frame.row / 4, 2.0), 3.5)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QPen(ink, 1.5))
    for note, clash in zip(notes, clashes, strict=True):
        if clash:
            box = frame.box(note)
            x, y = box.left() + min(box.width() / 2, 8), box.top() - size - 2
            painter.drawLine(QLineF(x - size, y - size, x + size, y + size))
            painter.drawLine(QLineF(x - size, y + size, x + size, y - size))
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)


def paint_thumbnail(
    painter: QPainter, area: QRectF, span: Span, pitches: range, notes: Sequence[Note], ink: QColor
) -> Frame:
    """A small roll."""
    spare = max(10 - len(pitches), 0) / 2
    frame = Frame(*span, pitches.start - spare, pitches.stop + spare, area.width(), area.height())
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(ink)
    thicken = max(4 - frame.row, 0) / 2
    for note in notes:
        box = frame.box(note).translated(area.topLeft()).adjusted(0, -thicken, -1, thicken)
        painter.drawRoundedRect(box, 1.5, 1.5)
    return frame
