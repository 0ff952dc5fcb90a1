"""Numbered phrases above the roll, with boundaries to drag, add and remove."""

from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QContextMenuEvent, QMouseEvent, QPainter

from melodyeditor.music.notes import Floats
from melodyeditor.ui.roll.drawing import fill_boxes
from melodyeditor.ui.roll.frame import Frame
from melodyeditor.ui.roll.lanes.strip import GRIP_PIXELS, Strip
from melodyeditor.ui.roll.view import RollView
from melodyeditor.ui.theme import faded

NARROWEST_PIXELS = 6  # on average; narrower phrases are shown as one band
UNSELECTED = 0.22  # opacity


class PhraseLane(Strip):
    def __init__(self, view: RollView) -> None:
        tip = (
            "Click a phrase; double-click for its whole line.\n"
            "Drag a boundary to move it. Ctrl+click adds or removes one.\n"
            "● changed   ★ has starred candidates"
        )
        super().__init__(view, "Phrases", tip)
        self.setFixedHeight(24)
        self.setMouseTracking(True)
        self._dragged: int | None = None  # the phrase whose start is held
        self._target = 0.0
        self.editor.session.changed.connect(self._let_go)

    @property
    def is_empty(self) -> bool:
        return not self.editor.session.draft.phrases

    def draw(self, painter: QPainter, frame: Frame) -> None:
        draft, colours = self.editor.session.draft, self.editor.theme.colours
        shown, selected = draft.phrases_in(frame.span), self.editor.selection.phrases
        if len(shown) > frame.width / NARROWEST_PIXELS:
            band = frame.column(draft.span_of(shown)).adjusted(0, 2, 0, -2)
            painter.fillRect(band, faded(colours.melody, UNSELECTED))
            shown = selected
        left, width = frame.columns(draft.phrase_table[shown.start : shown.stop])
        left, width, height = left + 1, np.maximum(width - 2, 1), frame.height - 4
        special = [phrase for phrase in {*selected, *draft.changed_phrases} if phrase in shown]
        plain = np.ones(len(shown), bool)
        plain[[phrase - shown.start for phrase in special]] = False
        fill_boxes(painter, faded(colours.melody, UNSELECTED), left[plain], 2, width[plain], height)
        for phrase in special:
            colour = colours.candidate if phrase in draft.changed_phrases else colours.melody
            box = QRectF(left[phrase - shown.start], 2, width[phrase - shown.start], height)
            painter.fillRect(box, faded(colour, 1 if phrase in selected else UNSELECTED))
        self._number(painter, shown, left.clip(0), width + left.clip(max=0))
        if self._dragged:
            painter.fillRect(QRectF(frame.x(self._target) - 1, 0, 3, frame.height), colours.text)

    def _number(self, painter: QPainter, phrases: range, lefts: Floats, widths: Floats) -> None:
        """With its marks, or the marks alone, as far as each has room."""
        draft, colours = self.editor.session.draft, self.editor.theme.colours
        starred = {draft.phrase_at(star.span.start) for star in draft.track.stars}
        changed, selected = draft.changed_phrases, self.editor.selection.phrases
        for phrase, left, width in zip(phrases, lefts.tolist(), widths.tolist(), strict=True):
            marks = " ●" * (phrase in changed) + " ★" * (phrase in starred)
            for label in (f"{phrase + 1}{marks}", marks.strip()):
                if label and (spare := width - self.width_of(label)) > 0:
                    painter.setPen(colours.on_colour if phrase in selected else colours.text)
                    painter.drawText(QPointF(left + spare / 2, self.baseline), label)
                    break

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton:
            return
        editor, x = self.editor, event.position().x()
        time, boundary = self.frame.time(x), self._boundary_at(x)
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            if boundary:
                editor.document.phrasing.join(range(boundary - 1, boundary + 1))
            else:
                editor.session.attempt(editor.document.phrasing.split, time)
        elif boundary:
            self._dragged, self._target = boundary, editor.session.draft.phrases[boundary].start
        elif event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            editor.selection.extend(editor.session.draft.phrase_at(time))
        else:
            editor.selection.select(editor.session.draft.phrase_at(time))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        time = self.frame.time(event.position().x())
        self.editor.selection.select_line(self.editor.session.draft.phrase_at(time))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        draft, x = self.editor.session.draft, event.position().x()
        if self._dragged:
            room = draft.span_of(range(self._dragged - 1, self._dragged + 1))
            onsets = [note.onset for note in draft.notes_in(room)[1:]]
            time = self.frame.time(x)
            self._target = min(onsets, key=lambda onset: abs(onset - time), default=self._target)
            self.update()
        elif self._boundary_at(x):
            self.setCursor(Qt.CursorShape.SplitHCursor)
        else:
            self.setCursor(Qt.CursorShape.PointingHandCursor)

    def mouseReleaseEvent(self, _: QMouseEvent) -> None:
        if phrase := self._dragged:
            self._dragged = None
            old = self.editor.session.draft.phrases[phrase].start
            self.editor.document.phrasing.move_boundary(old, self._target)
            self.update()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        draft, phrasing = self.editor.session.draft, self.editor.document.phrasing
        time = self.frame.time(event.pos().x())
        phrase = draft.phrase_at(time)
        menu = self.new_menu()
        split = menu.addAction("Split here", partial(phrasing.split, time))
        split.setEnabled(phrasing.cut_at(time) is not None)
        for text, first in (("Join with previous", phrase - 1), ("Join with next", phrase)):
            join = menu.addAction(text, partial(phrasing.join, range(first, first + 2)))
            join.setEnabled(0 <= first < len(draft.phrases) - 1)
        menu.popup(event.globalPos())

    def _let_go(self) -> None:
        self._dragged = None

    def _boundary_at(self, x: float) -> int | None:
        """The phrase that starts under the pointer, unless that is the first."""
        draft, frame = self.editor.session.draft, self.frame
        phrase = draft.phrase_at(frame.time(x + GRIP_PIXELS))
        near = abs(frame.x(draft.phrases[phrase].start) - x) <= GRIP_PIXELS
        return phrase if near and phrase else None
