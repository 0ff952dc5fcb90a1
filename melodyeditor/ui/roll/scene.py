"""What the roll shows, painted from back to front."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from melodyeditor.music.draft import Draft
from melodyeditor.music.notes import Floats, Note, Notes, Span, table
from melodyeditor.ui.roll.drawing import (
    NoteCloud,
    fill_boxes,
    mark_clashes,
    name_notes,
    paint_notes,
)
from melodyeditor.ui.roll.frame import Frame
from melodyeditor.ui.state.editor import Editor
from melodyeditor.ui.theme import faded

MOST_ROUNDED = 150  # notes; more are too small to need corners or names
ROOM_BARS = 32  # past the end of the song, to write into
NOTE_NAME_PIXELS = 10


def spaced(times: Floats, frame: Frame, pixels: float) -> range:
    """The indices of the `times` in view, thinned by a power of two to lie `pixels` apart."""
    first, last = (int(index) for index in times.searchsorted(frame.span))
    apart = frame.x(float(times[-1])) - frame.x(float(times[0])) or pixels
    stride = 1 << max(int(np.ceil(np.log2(pixels * max(len(times) - 1, 1) / apart))), 0)
    return range(max(first - 1, 0) // stride * stride, last, stride)


class Scene:
    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self._band: tuple[object, ...] = ()
        self._draft: Draft | None = None
        self.lifted: frozenset[Note] = frozenset()  # notes being dragged
        self.carried: Notes = ()  # and where they are now
        self.band_box: QRectF | None = None
        self.companion: Span | None = None  # a phrase that another panel points out
        self.refresh()
        self._follow_selected()
        editor.selection.notes_changed.connect(self._follow_selected)

    def refresh(self) -> None:
        draft = self._editor.session.draft
        grid = draft.sheet.grid
        if not self._draft or grid is not self._draft.sheet.grid:
            self.grid = grid.with_bars(len(grid.meters) + ROOM_BARS)
        was, self._draft = self._draft, draft
        if was and (draft.song, draft.parts) == (was.song, was.parts):
            return
        self.melody = NoteCloud([draft.melody_table])
        parts = enumerate(draft.song.parts)
        others = [part for index, part in parts if index not in draft.parts and not part.drums]
        if (band := (*others, draft.backing)) != self._band:
            self._band = band
            self.ghosts = NoteCloud([table(draft.backing), *(part.table for part in others)])

    def paint(self, painter: QPainter, frame: Frame, exposed: Span) -> None:
        colours = self._editor.theme.colours
        self._paint_scale(painter, frame, exposed)
        self._paint_grid(painter, frame)
        beyond = frame.column(Span(self._editor.session.draft.song.end, frame.end + 1))
        painter.fillRect(beyond, faded(colours.window, 0.55))
        self.ghosts.paint(painter, frame, exposed, colours.ghost)
        self._paint_places(painter, frame)
        font = painter.font()
        font.setPixelSize(NOTE_NAME_PIXELS)
        painter.setFont(font)
        self._paint_melody(painter, frame, exposed)
        self._paint_range(painter, frame)
        if self.band_box:
            painter.setPen(colours.melody)
            painter.setBrush(faded(colours.melody, 0.12))
            painter.drawRect(self.band_box)

    def _paint_scale(self, painter: QPainter, frame: Frame, exposed: Span) -> None:
        """Rows outside the key are darker, and every other phrase is a shade different."""
        session, colours = self._editor.session, self._editor.theme.colours
        draft = session.draft
        phrases = draft.phrases_in(frame.span)
        painter.fillRect(frame.column(exposed), colours.paper)
        keys = session.draft.sheet.keys
        stretches = list(keys.during(frame.span))
        for span, key in stretches if len(stretches) < 30 else ():
            column, scale = frame.column(span), key.scale
            rows = np.array([pitch for pitch in frame.pitches if pitch % 12 not in scale], float)
            fill_boxes(
                painter, colours.off_scale, column.x(), frame.y(rows), column.width(), frame.row
            )
        if len(phrases) < frame.width / 12:
            shaded = draft.phrase_table[phrases.start + phrases.start % 2 : phrases.stop : 2]
            left, width = frame.columns(shaded)
            fill_boxes(painter, faded(colours.melody, 0.045), left, 0, width, frame.height)

    def _paint_grid(self, painter: QPainter, frame: Frame) -> None:
        grid, colours = self.grid, self._editor.theme.colours
        for times, colour in ((grid.beats, colours.beat), (grid.bar_lines, colours.bar)):
            shown = spaced(times, frame, 14 if times is grid.beats else 40)
            if shown.step == 1 or times is grid.bar_lines:
                lines = frame.x(times[shown.start : shown.stop : shown.step]).round()
                fill_boxes(painter, colour, lines, 0, 1, frame.height)

    def _paint_places(self, painter: QPainter, frame: Frame) -> None:
        """The selected span, and the other places where it occurs."""
        editor, colours = self._editor, self._editor.theme.colours
        span = editor.selection.span
        outlined = [repeat.span for repeat in editor.candidates.offer.repeats]
        filled = [repeat.span for repeat in editor.candidates.chosen_repeats]
        for place in filter(None, [span, *outlined, self.companion]):
            if place.end > frame.start and place.start < frame.end:
                style = Qt.PenStyle.SolidLine if place is span else Qt.PenStyle.DashLine
                painter.setPen(QPen(colours.melody, 1, style))
                painter.setBrush(
                    faded(colours.melody, 0.12 if place is span or place in filled else 0)
                )
                painter.drawRect(frame.column(place).adjusted(0, -2, 0, 2))

    def _paint_melody(self, painter: QPainter, frame: Frame, exposed: Span) -> None:
        editor, colours = self._editor, self._editor.theme.colours
        draft, span, tried = editor.session.draft, editor.selection.span, editor.audition.current
        paint = partial(paint_notes, painter, frame)

        def paint_named(notes: Sequence[Note], fill: QColor, outline: QColor | None = None) -> None:
            paint(notes, fill, outline)
            name_notes(painter, frame, notes, editor.session.draft.sheet.keys, colours.on_colour)

        visible = self.melody.sounding(frame.span)
        shown = draft.melody[self.melody.sounding(exposed)]
        replaced = draft.notes_in(span) if span and (tried or editor.recording.span) else ()
        hollow = self.lifted.union(replaced)
        if visible.stop - visible.start > MOST_ROUNDED:
            self.melody.paint(painter, frame, exposed, colours.melody)
        else:
            paint_named([note for note in shown if note not in hollow], colours.melody)
        if len(hollow) <= MOST_ROUNDED:
            paint(hollow, colours.paper, colours.melody)
        if len(editor.selection.notes) <= MOST_ROUNDED:
            paint(editor.selection.notes - hollow, None, colours.text)
        else:
            self._selected.paint(painter, frame, exposed, colours.text)
        if pitch_range := editor.candidates.steering.pitch_range:
            low, high = pitch_range
            outside = [note for note in shown[:MOST_ROUNDED] if not low <= note.pitch <= high]
            paint_named([note for note in outside if note not in hollow], colours.warning)
        paint_named(editor.candidates.locked[:MOST_ROUNDED], colours.muted, colours.text)
        paint_named(self.carried[:MOST_ROUNDED], colours.melody, colours.text)
        paint(editor.recording.notes, colours.candidate)
        if tried:
            notes, clashes = tried.candidate.notes, tried.candidate.clashes
            paint_named([n for n in notes if n not in editor.candidates.locked], colours.candidate)
            mark_clashes(painter, frame, notes, clashes, colours.text)

    def _paint_range(self, painter: QPainter, frame: Frame) -> None:
        """What lies outside the singer's range is tinted, with any notes there."""
        if pitch_range := self._editor.candidates.steering.pitch_range:
            top, bottom = frame.y(pitch_range[1]), frame.y(pitch_range[0] - 1)
            tint = faded(self._editor.theme.colours.warning, 0.08)
            painter.fillRect(QRectF(0, 0, frame.width, max(top, 0)), tint)
            painter.fillRect(QRectF(0, bottom, frame.width, max(frame.height - bottom, 0)), tint)

    def _follow_selected(self) -> None:
        self._selected = NoteCloud([table(list(self._editor.selection.notes))])
