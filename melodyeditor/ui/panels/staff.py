"""The song on a staff, with the selection, the candidate being tried and the playhead."""

from bisect import bisect_right

from PySide6.QtCore import QPointF, QRect, QRectF, Qt, QTimer
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QAbstractScrollArea, QFrame

from melodyeditor.music.draft import Draft
from melodyeditor.music.notes import Span
from melodyeditor.music.tolerances import ENSEMBLE
from melodyeditor.notation.layout import lay_out
from melodyeditor.notation.systems import System, engrave_system, line_breaks
from melodyeditor.progress import Progress
from melodyeditor.ui.controls import control
from melodyeditor.ui.panels.staff_line import SCALE, StaffLine, line_height
from melodyeditor.ui.theme import faded
from melodyeditor.ui.worker import Worker
from melodyeditor.ui.workspace import Workspace

SETTLE_MS = 50  # longer than a held key takes to repeat, so stepping never waits for engraving
AFTER_EDIT_MS = 5  # just enough for the roll to be painted first
NARROWEST = 320  # pixels
WIDTH_STEP = 20  # Verovio's units; finer changes of width are not worth engraving again
HIGHLIGHT = 0.14  # the opacity of the selection
PLAYHEAD_REACH = 30  # pixels above and below the middle line


class StaffPanel(QAbstractScrollArea):
    """Engraves only the lines in view, on a worker. Until it has, the old ones stay."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        control(self, "Staff", "Click a phrase to select it")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # the arrow keys step through candidates
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.setMinimumSize(NARROWEST, line_height(0))
        self.worker = Worker(self)
        self.rows: list[range] = []  # the bars of each line
        self.lines: dict[int, StaffLine] = {}  # by row, those in and next to the view
        self._editor = editor = workspace.editor
        self._draft = editor.session.draft  # with bars enough for the selection
        self._engraved: Draft | None = None  # the song as it was when engraving last began
        self._height = line_height(0)
        self._playing_row = -1
        self._painted_playhead = QRect()
        self._pointing = False
        self._settling = QTimer(self, singleShot=True, timerType=Qt.TimerType.PreciseTimer)
        self._settling.timeout.connect(self._engrave)
        editor.session.opened.connect(self._forget_song)
        editor.session.changed.connect(self._break_lines)
        editor.selection.span_changed.connect(self._follow_selection)
        editor.audition.previewed.connect(self._refresh)
        editor.transport.moved.connect(self._follow_playhead)
        editor.theme.changed.connect(self.viewport().update)
        editor.closing.connect(self._settling.stop)
        editor.closing.connect(self.worker.close)

    @property
    def busy(self) -> bool:
        return self._settling.isActive() or self.worker.busy

    def point_at(self, time: float) -> QPointF | None:
        """Where `time` is on the staff's middle line, if that has been engraved."""
        row = self._row_at(time)
        line = self.lines.get(row)
        return QPointF(line.x(time), self._top(row) + line.middle) if line else None

    def showEvent(self, event: QShowEvent) -> None:
        self._break_lines()
        self._follow_selection()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._break_lines()
        self._follow_selection()

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        self.viewport().update()
        if not self._settling.isActive():  # or nothing would appear until scrolling stopped
            self._settling.start(SETTLE_MS)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._point(event, extending=bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._point(event, extending=True)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        selection = self._editor.selection
        if event.button() == Qt.MouseButton.LeftButton and selection.phrases:
            selection.select_line(selection.phrases[0])

    def paintEvent(self, event: QPaintEvent) -> None:
        editor, colours = self._editor, self._editor.theme.colours
        accent = (
            colours.candidate
            if editor.audition.current or editor.audition.chord
            else colours.melody
        )
        with QPainter(self.viewport()) as painter:
            painter.fillRect(event.rect(), colours.paper)
            for row, line in self.lines.items():
                top, ratio = self._top(row), self.devicePixelRatioF()
                painter.drawPixmap(0, top + line.drop, line.inked(colours.text, ratio))
                if band := self._band(row, editor.selection.span):
                    painter.fillRect(band, faded(accent, HIGHLIGHT))
                    band.setHeight(line.words_top)  # a word may straddle the band's edge
                    painter.save()
                    painter.setClipRect(band)
                    painter.drawPixmap(0, top + line.drop, line.inked(accent, ratio))
                    painter.restore()
            self._painted_playhead = self._playhead()
            painter.fillRect(self._painted_playhead, colours.text)

    @property
    def _width(self) -> int:
        return int(self.viewport().width() / SCALE) // WIDTH_STEP * WIDTH_STEP

    def _top(self, row: int) -> int:
        return row * self._height - self.verticalScrollBar().value()

    def _row_at(self, time: float) -> int:
        bar = self._draft.sheet.grid.bar_at(time) - 1
        return max(bisect_right(self.rows, bar, key=lambda bars: bars.start) - 1, 0)

    def _rows_of(self, span: Span) -> range:
        first = self._row_at(span.start)
        return range(first, max(self._row_at(span.end - ENSEMBLE), first) + 1)

    def _playhead(self) -> QRect:
        point = self.point_at(self._editor.transport.position)
        if point is None:
            return QRect()
        return QRect(round(point.x()), round(point.y()) - PLAYHEAD_REACH, 1, 2 * PLAYHEAD_REACH)

    def _band(self, row: int, span: Span | None) -> QRectF | None:
        if not span:
            return None
        left, right = map(self.lines[row].x, span)
        return (
            QRectF(left, self._top(row), right - left, self._height) if right - left >= 1 else None
        )

    def _point(self, event: QMouseEvent, extending: bool) -> None:
        """Selects the phrase under the mouse or, where there are no notes, the bar."""
        line = self.lines.get(int(event.position().y() - self._top(0)) // self._height)
        if not (line and event.buttons() & Qt.MouseButton.LeftButton):
            return
        draft, selection, time = (
            self._draft,
            self._editor.selection,
            line.time(event.position().x()),
        )
        bar = draft.sheet.grid.bar_at(time)
        whole_bar = draft.sheet.grid.span_of(bar, bar)
        self._pointing = True
        if extending and selection.bars:
            selection.select_bars(selection.bars[0 if bar >= selection.bars[0] else -1], bar)
        elif extending and selection.phrases:
            selection.extend(draft.phrase_at(time))
        elif any(whole_bar.overlaps(Span(note.onset, note.end)) for note in draft.melody):
            selection.select(draft.phrase_at(time))
        else:
            selection.select_bars(bar, bar)
        self._pointing = False

    def _forget_song(self) -> None:
        self.lines = {}
        self.verticalScrollBar().setValue(0)

    def _with_selection(self) -> Draft:
        draft, span = self._editor.session.draft, self._editor.selection.span
        return draft.reaching(span.end) if span else draft

    def _break_lines(self) -> None:
        """By the song's own notes, so that lines stay as they are from candidate to candidate."""
        if not self.isVisible():
            return
        draft = self._draft = self._with_selection()
        bar = self.verticalScrollBar()
        self.rows = line_breaks(draft, self._width)
        self._height = line_height(len(draft.song.verses) * draft.track.sings)
        bar.setRange(0, max(len(self.rows) * self._height - self.viewport().height(), 0))
        bar.setPageStep(self.viewport().height())
        bar.setSingleStep(self._height // 4)
        self._refresh()

    def _refresh(self) -> None:
        if self.isVisible():
            self.worker.cancel()
            edited = self._engraved is not self._editor.session.draft
            self._settling.start(AFTER_EDIT_MS if edited else SETTLE_MS)

    def _engrave(self) -> None:
        self._engraved = self._editor.session.draft
        end = self._draft.sheet.grid.bar_lines[-1]
        draft, rows, width = self._editor.audition.preview().reaching(end), self.rows, self._width
        first = -self._top(0) // self._height
        stop = -((self._top(0) - self.viewport().height()) // self._height)
        # And the next line, so that it is there when playback turns to it.
        wanted = range(first, min(stop + 1, len(rows)))

        def engrave(progress: Progress) -> dict[int, System]:
            layout, systems = lay_out(draft), {}
            for row in wanted:
                progress("Engraving", row / len(rows))
                systems[row] = engrave_system(draft, layout, rows[row], width)
            return systems

        self.worker.request(engrave, self._receive)

    def _receive(self, systems: dict[int, System]) -> None:
        kept = {line.system: line for line in self.lines.values()}
        self.lines = {row: kept.get(system) or StaffLine(system) for row, system in systems.items()}
        self.viewport().update()

    def _reveal(self, row: int) -> None:
        if not 0 <= self._top(row) <= self.viewport().height() - self._height:
            self.verticalScrollBar().setValue(row * self._height)

    def _follow_selection(self) -> None:
        span = self._editor.selection.span
        if self._with_selection().sheet.grid != self._draft.sheet.grid:
            self._break_lines()
        # A line must not move from under the mouse.
        if span and self.isVisible() and not self._pointing:
            rows = self._rows_of(span)
            self._reveal(rows[-1])
            self._reveal(rows[0])
        self.viewport().update()

    def _follow_playhead(self) -> None:
        """Turns to the next line with the playhead, unless the composer is looking elsewhere."""
        if not self.isVisible():
            return
        transport, span = self._editor.transport, self._editor.selection.span
        row, before = self._row_at(transport.position), self._playing_row
        self._playing_row = row
        watching = -self._height < self._top(before) < self.viewport().height()
        # An audition's lead-in and way out do not take the view from what is being tried.
        astray = transport.loop and span and row not in self._rows_of(span)
        if row != before and not astray and (watching or abs(row - before) > 1):
            self._reveal(row)
        self.viewport().update(self._painted_playhead)
        self.viewport().update(self._playhead())
