"""The roll itself: a pyqtgraph view that scrolls, zooms and hands the mouse to gestures."""

from time import monotonic

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QContextMenuEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QTransform,
    QWheelEvent,
)
from PySide6.QtWidgets import QGraphicsItem, QStyleOptionGraphicsItem, QWidget

from melodyeditor.music.notes import Notes, Span
from melodyeditor.ui.graphics import pg
from melodyeditor.ui.roll.frame import Frame
from melodyeditor.ui.roll.gestures import choice
from melodyeditor.ui.roll.gestures.gesture import Gesture, Pointer
from melodyeditor.ui.roll.scene import Scene
from melodyeditor.ui.state.editor import Editor
from melodyeditor.ui.state.selection import FIRST_BARS

OPENING_SECONDS = 14
HANDS_OFF_SECONDS = 2.0  # after the composer scrolls, the view stops following for this long
WHEEL_NOTCH = 120
STRAY_ONE_IN = 200  # so few notes at either extreme may lie out of view
FEWEST_ROWS, USUAL_ROWS, SPARE_ROWS = 16, 27, 9


class Painting(pg.GraphicsObject):  # type: ignore[misc]
    """The whole scene as one item, painted in pixels and only where it is exposed."""

    def __init__(self, view: "RollView") -> None:
        super().__init__()
        self._view = view
        self._bounds = QRectF()
        self.setFlag(QGraphicsItem.GraphicsItemFlag.ItemUsesExtendedStyleOption)

    def boundingRect(self) -> QRectF:
        return self._bounds

    def cover(self, bounds: QRectF) -> None:
        self.prepareGeometryChange()
        self._bounds = bounds

    def paint(self, painter: QPainter, option: QStyleOptionGraphicsItem, _: QWidget) -> None:
        frame, exposed = self._view.frame, option.exposedRect
        margin = 3 / frame.quarter
        span = Span(
            max(exposed.left(), frame.start) - margin, min(exposed.right(), frame.end) + margin
        )
        painter.setWorldTransform(QTransform())
        self._view.picture.paint(painter, frame, span)


class RollView(pg.GraphicsView):  # type: ignore[misc]
    first_painted = Signal()
    scrolled = Signal()
    menu_wanted = Signal(object)

    def __init__(self, editor: Editor) -> None:
        super().__init__(background=None)
        self.setAccessibleName("Piano roll")
        self.editor = editor
        self.picture = Scene(editor)
        self._box = pg.ViewBox(enableMouse=False, enableMenu=False, defaultPadding=0)
        self._box.disableAutoRange()
        self._box.setFlag(QGraphicsItem.GraphicsItemFlag.ItemClipsChildrenToShape, False)
        self.setCentralItem(self._box)
        self._painting, self._playhead = Painting(self), pg.InfiniteLine()
        for item in (self._painting, self._playhead):
            self._box.addItem(item, ignoreBounds=True)
        self._gesture: Gesture | None = None
        self._scrolled_at = -HANDS_OFF_SECONDS
        self._framed: object = None
        self._painted = self._is_held = False
        self._transposition = 0
        editor.session.changed.connect(self._follow_song)
        editor.session.opened.connect(self._forget_song)
        editor.selection.span_changed.connect(self._follow_selection)
        editor.audition.previewed.connect(self._reveal_candidate)
        editor.transport.moved.connect(self._follow_playhead)
        editor.transport.started.connect(self._reveal_playhead)
        editor.changed.connect(self.redraw)
        editor.theme.changed.connect(self._restyle)
        self._restyle()
        self._follow_song()

    @property
    def frame(self) -> Frame:
        (start, end), (low, high) = self._box.state["viewRange"]
        return Frame(start, end, low, high, max(self.width(), 1), max(self.height(), 1))

    @property
    def whole(self) -> Span:
        """As far as the view can scroll."""
        return Span(-0.5, float(self.picture.grid.bar_lines[-1]))

    @property
    def music(self) -> Span:
        return Span(-0.5, self.editor.session.draft.song.end + 4)

    def bar_at(self, time: float) -> int:
        """Counted from 1, and on past the end of the song."""
        return max(int(self.picture.grid.bar_lines[:-1].searchsorted(time, "right")), 1)

    def select_bars(self, first: int, last: int) -> None:
        """By dragging, during which the view must hold still."""
        self._is_held = True
        self.editor.selection.select_bars(first, last)
        self._is_held = False

    def redraw(self) -> None:
        self.viewport().update()

    def show_range(self, start: float, length: float, low: float, rows: float) -> None:
        whole = self.whole
        length, rows = min(max(length, 1.0), whole.length), min(max(rows, 12.0), 128.0)
        start = min(max(start, whole.start), whole.end - length)
        low = min(max(low, 0.0), 128 - rows)
        self._box.setRange(xRange=(start, start + length), yRange=(low, low + rows), padding=0)
        self._box.updateMatrix()  # left to the paint, it would ask for a second one
        self._painting.cover(QRectF(start - 1, low - 1, length + 2, rows + 2))
        self.redraw()
        self.scrolled.emit()

    def pan(self, quarters: float, semitones: float = 0.0) -> None:
        """A move by the composer."""
        start, end, low, high, *_ = self.frame
        self._scrolled_at = monotonic()
        self.show_range(start + quarters, end - start, low + semitones, high - low)

    def zoom(self, factor: float, around: QPointF | None = None, pitch: bool = False) -> None:
        frame = self.frame
        around = around or QPointF(frame.width / 2, frame.height / 2)
        start, length, low, rows = frame.start, frame.span.length, frame.low, frame.high - frame.low
        if pitch:
            zoomed = min(max(rows / factor, 12.0), 128.0)
            low, rows = low + (rows - zoomed) * (1 - around.y() / frame.height), zoomed
        else:
            zoomed = min(max(length / factor, 1.0), self.whole.length)
            start, length = start + (length - zoomed) * around.x() / frame.width, zoomed
        self.show_range(start, length, low, rows)

    def fit(self, span: Span, notes: Notes = ()) -> None:
        """Fills the view with `span`, and the range of `notes` or else of the melody."""
        pitches = (
            sorted(n.pitch for n in notes) or np.sort(self.picture.melody.pitches).tolist() or [67]
        )
        strays = len(pitches) // STRAY_ONE_IN
        low, high = pitches[strays], pitches[-1 - strays]
        rows = max(high - low + SPARE_ROWS, FEWEST_ROWS if notes else USUAL_ROWS)
        self.show_range(span.start, span.length, (low + high + 1 - rows) / 2, rows)

    def fit_song(self) -> None:
        self.fit(self.music)

    def fit_selection(self) -> None:
        if span := self.editor.selection.span:
            around = Span(span.start - 4, span.end + 4)
            self.fit(around, self.editor.audition.preview().notes_in(around))

    def reveal(self, span: Span) -> None:
        """Scrolls, if it must, to show `span` or as much of its start as fits."""
        shown = self.frame.span
        length = min(span.length, 0.9 * shown.length)
        if span.start < shown.start or span.start + length > shown.end:
            self._scroll_to(span.start - (shown.length - length) / 3)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.setFocus()
        self.cancel_gesture()
        self._gesture = choice.begin(self, self._pointer(event), event.button())

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._gesture = choice.begin(self, self._pointer(event), event.button(), double=True)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._gesture:
            self._gesture.move(self._pointer(event))
            self.redraw()
        else:
            self.viewport().setCursor(choice.cursor(self, self._pointer(event)))

    def mouseReleaseEvent(self, _: QMouseEvent) -> None:
        if gesture := self._gesture:
            self._gesture = None
            gesture.finish()
            self.cancel_gesture()

    def cancel_gesture(self) -> None:
        self._gesture = None
        self.picture.lifted, self.picture.carried, self.picture.band_box = frozenset(), (), None
        self.redraw()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        selection, time = self.editor.selection, self.frame.time(event.pos().x())
        if not (selection.span and selection.span.holds(time)):
            selection.select(self.editor.session.draft.phrase_at(time))
        self.menu_wanted.emit(event.globalPos())

    def wheelEvent(self, event: QWheelEvent) -> None:
        delta, keys, frame = event.angleDelta(), event.modifiers(), self.frame
        notches = (delta.y() if abs(delta.y()) > abs(delta.x()) else delta.x()) / WHEEL_NOTCH
        upright = bool(keys & Qt.KeyboardModifier.ShiftModifier)
        if keys & Qt.KeyboardModifier.ControlModifier:
            self.zoom(1.25**notches, event.position(), pitch=upright)
        elif upright:
            self.pan(0, 2 * notches)
        else:
            self.pan(-notches * frame.span.length / 10)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self._painted:
            self._painted = True
            self.first_painted.emit()

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        self.scrolled.emit()

    def _scroll_to(self, start: float) -> None:
        frame = self.frame
        self.show_range(start, frame.span.length, frame.low, frame.high - frame.low)

    def _pointer(self, event: QMouseEvent) -> Pointer:
        frame, point = self.frame, event.position()
        return Pointer(point, frame.time(point.x()), frame.pitch(point.y()), event.modifiers())

    def _restyle(self) -> None:
        self._playhead.setPen(self.editor.theme.colours.text)

    def _forget_song(self) -> None:
        self._framed = None

    def _follow_song(self) -> None:
        session = self.editor.session
        self.cancel_gesture()  # the notes that it holds may be gone
        self.picture.refresh()
        shift, self._transposition = self._transposition, session.draft.song.transposition
        if self._framed == session.draft.parts:
            start, end, low, high, *_ = self.frame
            self.show_range(start, end - start, low + self._transposition - shift, high - low)
        else:
            self._framed = session.draft.parts
            grid, first = session.draft.sheet.grid, min(session.draft.track.boundaries, default=0.0)
            start = float(grid.bar_lines[grid.bar_at(first) - 1]) - 1
            seconds = session.draft.song.tempo.seconds(max(start, 0)) + OPENING_SECONDS
            length = float(session.draft.song.tempo.quarters(seconds)) - max(start, 0)
            length = length if session.draft.melody else grid.span_of(1, FIRST_BARS).end + 2
            self.fit(Span(start, start + min(max(length, 16), 48)))

    def _follow_selection(self) -> None:
        self.picture.companion = None
        if (sung := self._sung()) and not (self._gesture or self._is_held):
            self.reveal(Span(sung.start - 1, sung.end + 2))  # with its joins

    def _sung(self) -> Span | None:
        """The selected span without the rest that ends it."""
        span = self.editor.selection.span
        notes = self.editor.session.draft.notes_in(span) if span else ()
        return Span(span.start, notes[-1].end) if span and notes else span

    def _reveal_candidate(self) -> None:
        frame, tried = self.frame, self.editor.audition.current
        if tried and (pitches := [note.pitch for note in tried.candidate.notes]):
            low, high = min(frame.low, min(pitches) - 1), max(frame.high, max(pitches) + 2)
            if (low, high) != (frame.low, frame.high):
                self.show_range(frame.start, frame.span.length, low, high - low)

    def _reveal_playhead(self) -> None:
        transport = self.editor.transport
        self._scrolled_at = -HANDS_OFF_SECONDS
        if not self._gesture:
            self.reveal((transport.loop and self._sung()) or Span(*[transport.position] * 2))

    def _follow_playhead(self) -> None:
        """Turns the page when the playhead leaves it, unless the composer is looking elsewhere."""
        transport, frame = self.editor.transport, self.frame
        leaving = frame.span.holds(self._playhead.value()) > frame.span.holds(transport.position)
        self._playhead.setValue(transport.position)
        busy = self._gesture or monotonic() - self._scrolled_at < HANDS_OFF_SECONDS
        if leaving and transport.playing and not busy:
            sung = self._sung() if transport.loop else None
            if sung is None or sung.length > frame.span.length:
                self._scroll_to(transport.position - frame.span.length / 20)
