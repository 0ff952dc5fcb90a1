"""Between music and pixels."""

from typing import NamedTuple, TypeVar

from PySide6.QtCore import QRectF

from melodyeditor.music.notes import Floats, Note, Span

Scalars = TypeVar("Scalars", float, Floats)

MARGIN = 8.0  # pixels outside the frame at which a column is cut off, so that no edge shows


class Frame(NamedTuple):
    """A stretch of time and pitch shown in a rectangle. Pitch p fills the row from p to p + 1."""

    start: float
    end: float
    low: float
    high: float
    width: float
    height: float

    @property
    def quarter(self) -> float:
        """Pixels to a quarter note."""
        return self.width / (self.end - self.start)

    @property
    def row(self) -> float:
        """Pixels to a semitone."""
        return self.height / (self.high - self.low)

    @property
    def span(self) -> Span:
        return Span(self.start, self.end)

    @property
    def pitches(self) -> range:
        return range(max(int(self.low), 0), min(int(self.high) + 1, 128))

    def x(self, time: Scalars) -> Scalars:
        return (time - self.start) * self.quarter

    def y(self, pitch: Scalars) -> Scalars:
        """The top of a pitch's row."""
        return (self.high - 1 - pitch) * self.row

    def time(self, x: float) -> float:
        return self.start + x / self.quarter

    def pitch(self, y: float) -> int:
        return min(max(int(self.high - y / self.row), 0), 127)

    def column(self, span: Span) -> QRectF:
        """The full height of a span, cut off just outside the frame."""
        left, right = max(self.x(span.start), -MARGIN), min(self.x(span.end), self.width + MARGIN)
        return QRectF(left, 0, max(right - left, 0), self.height)

    def columns(self, spans: Floats) -> tuple[Floats, Floats]:
        """The left edges and widths of `column` for many spans, a row to each."""
        left, right = self.x(spans).clip(-MARGIN, self.width + MARGIN).T
        return left, right - left

    def box(self, note: Note) -> QRectF:
        quarter, row = self.quarter, self.row
        left, top = (note.onset - self.start) * quarter, (self.high - 1 - note.pitch) * row
        return QRectF(left, top, max(note.duration * quarter, 2.0), row)
