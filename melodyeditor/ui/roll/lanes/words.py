"""The words under the roll, a row to a verse. A click mends one in place."""

from collections.abc import Iterator
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QLineEdit

from melodyeditor.music.lyrics import Lyrics, sung_in
from melodyeditor.music.notes import Span
from melodyeditor.ui.controls import named
from melodyeditor.ui.forms import prompts
from melodyeditor.ui.roll.frame import Frame
from melodyeditor.ui.roll.lanes.strip import Strip
from melodyeditor.ui.roll.view import RollView

ROW_HEIGHT, MOST_ROWS = 18, 6
LEAST_PIXELS = 9  # to a quarter note; zoomed out further, words cannot stay near their notes
MOST_DRIFT = 140  # pixels that crowding may push a word from its note before one is left out
LONGEST_TEXT = 40  # letters of one syllable; some files put a whole line in one
FIELD_WIDTH = 130


class ShownSyllable(NamedTuple):
    syllable: int  # its index
    text: str
    left: float
    right: float


class WordField(QLineEdit):
    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.setModified(False)
            self.clearFocus()
        else:
            super().keyPressEvent(event)


class WordLane(Strip):
    def __init__(self, view: RollView) -> None:
        tip = "Click a word to correct it. W types or pastes whole lines for the selection."
        super().__init__(view, "Words", tip)
        self.setCursor(Qt.CursorShape.IBeamCursor)
        self.field = named(WordField(self), "Word")
        self.field.hide()
        self.field.editingFinished.connect(self._finish)
        self._edited: tuple[int, int] | None = None  # verse and syllable
        self.editor.session.changed.connect(self._follow_song)
        self._follow_song()

    @property
    def is_empty(self) -> bool:
        return not self.editor.session.draft.song.verses

    def draw(self, painter: QPainter, frame: Frame) -> None:
        if frame.quarter < LEAST_PIXELS:
            self.ask_to_zoom(painter)
            return
        colours, tried = self.editor.theme.colours, self.editor.audition.current
        baseline = (ROW_HEIGHT + self.fontMetrics().capHeight()) / 2
        for row, lyrics in enumerate(self.editor.audition.preview().song.verses[:MOST_ROWS]):
            y, ink = row * ROW_HEIGHT + baseline, colours.muted if row else colours.text
            before: ShownSyllable | None = None
            for placed in self.placed(lyrics):
                is_tried = tried and tried.candidate.span.holds(lyrics[placed.syllable].time)
                painter.setPen(colours.candidate if is_tried else ink)
                painter.drawText(QPointF(placed.left, y), placed.text)
                if before and lyrics[before.syllable].continues and placed.left > before.right:
                    middle = (before.right + placed.left) / 2
                    painter.fillRect(QRectF(middle - 2, y - 4, 4, 1), colours.muted)
                before = placed

    def placed(self, lyrics: Lyrics) -> Iterator[ShownSyllable]:
        """Each syllable under its note or, if the one before is in the way, straight after that."""
        frame = self.frame
        if frame.quarter < LEAST_PIXELS:
            return
        space, right, is_dropped = self.width_of(" ") + 1, -frame.width, False
        for index in sung_in(lyrics, Span(frame.start - MOST_DRIFT / frame.quarter, frame.end)):
            x, starts_word = (
                frame.x(lyrics[index].time),
                not (index and lyrics[index - 1].continues),
            )
            if starts_word:
                was_dropped, is_dropped = is_dropped, right - x > MOST_DRIFT
                left = max(x, right + space)
                if is_dropped and not was_dropped:
                    right = left + self.width_of("…")
                    yield ShownSyllable(index, "…", left, right)
            else:  # too close for a hyphen, the syllables join up
                left = x if x > right + 2 * space else right
            if not is_dropped:
                text = " ".join(lyrics[index].text[:LONGEST_TEXT].split())
                right = left + self.width_of(text)
                yield ShownSyllable(index, text, left, right)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._finish()
        self.editor.audition.withdraw()
        x, verse = event.position().x(), int(event.position().y() // ROW_HEIGHT)
        lyrics = self.editor.document.words.verse(verse)
        for placed in self.placed(lyrics):
            if placed.left - 3 <= x <= placed.right + 3:
                self._edited = verse, placed.syllable
                self.field.setText(self.editor.document.words.word(placed.syllable, verse))
                left = min(int(placed.left) - 3, self.width() - FIELD_WIDTH)
                self.field.setGeometry(
                    max(left, 0), verse * ROW_HEIGHT, FIELD_WIDTH, ROW_HEIGHT + 2
                )
                self.field.show()
                self.field.selectAll()
                self.field.setFocus()
                return

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if not self._edited:
            time = self.frame.time(event.position().x())
            self.editor.selection.select_line(self.editor.session.draft.phrase_at(time))
            prompts.words(self, self.editor)

    def _finish(self) -> None:
        edited, is_modified = self._edited, self.field.isModified()
        self._close_field()
        if edited and is_modified:
            correct, (verse, index) = self.editor.document.words.correct, edited
            self.editor.session.attempt(correct, index, self.field.text(), verse)

    def _close_field(self) -> None:
        if self._edited:
            self._edited = None
            self.view.setFocus()
            self.field.hide()

    def _follow_song(self) -> None:
        self._close_field()
        self.setFixedHeight(
            ROW_HEIGHT * min(len(self.editor.session.draft.song.verses), MOST_ROWS) + 2
        )
