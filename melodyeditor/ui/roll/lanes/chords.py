"""The chords above the roll. A click offers others in its place."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QContextMenuEvent, QMouseEvent, QPainter

from melodyeditor.document.editing.harmony import chord_span
from melodyeditor.music.notes import Span
from melodyeditor.ui.forms import prompts
from melodyeditor.ui.roll.frame import Frame
from melodyeditor.ui.roll.lanes.strip import Strip
from melodyeditor.ui.roll.view import RollView
from melodyeditor.ui.theme import faded

LEAST_PIXELS = 6  # to a quarter note, for names to have room
NARROWEST = 65  # per cent of a name's usual width
TIP = (
    "Click a chord to hear others there, or to type one. Right-click to change part of it.\n"
    "Chords in italics are the editor's guesses; the others are written."
)


class ChordLane(Strip):
    def __init__(self, view: RollView) -> None:
        super().__init__(view, "Chords", TIP)
        self.setFixedHeight(20)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    @property
    def is_empty(self) -> bool:
        return not any(self.editor.session.draft.sheet.chords.values)

    def draw(self, painter: QPainter, frame: Frame) -> None:
        editor, colours = self.editor, self.editor.theme.colours
        sheet = (editor.audition.preview() if editor.audition.chord else editor.session.draft).sheet
        if editor.selection.is_chord and (span := editor.selection.span):
            ink = colours.candidate if editor.audition.chord else colours.melody
            painter.fillRect(frame.column(span), faded(ink, 0.3))
        if frame.quarter < LEAST_PIXELS:
            self.ask_to_zoom(painter)
            return
        for span, chord in sheet.chords.during(frame.span):
            box = frame.column(span)
            name = chord.name(sheet.keys.at(span.start)) if chord else ""
            painter.fillRect(QRectF(round(box.left()), 4, 1, frame.height - 8), colours.bar)
            self.set_guessed(painter, sheet.chord_origins.at(span.start) == "guessed")
            box.adjust(3, 0, 0, 0)
            if (width := painter.fontMetrics().horizontalAdvance(name)) > box.width():
                font = painter.font()  # narrowed first, and then cut short
                font.setStretch(max(int(100 * box.width() / width) - 2, NARROWEST))
                painter.setFont(font)
            shown = painter.fontMetrics().elidedText(
                name, Qt.TextElideMode.ElideRight, int(box.width())
            )
            painter.drawText(box, Qt.AlignmentFlag.AlignVCenter, shown)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.editor.selection.select_chord(max(self.frame.time(event.position().x()), 0))

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        editor, time = self.editor, max(self.frame.time(event.pos().x()), 0)
        whole, bar = chord_span(editor.session.draft, time), self.bar_at(event.pos().x())
        beats = editor.session.draft.sheet.grid.with_bars(bar).beats
        after = min(max(int(beats.searchsorted(time)), 1), len(beats) - 1)
        beat = Span(max(float(beats[after - 1]), 0), float(beats[after]))
        menu = self.new_menu()
        for text, span in (
            ("Change this chord…", whole),
            ("Change it from this beat on…", Span(beat.start, whole.end)),
            ("Change this beat only…", beat),
        ):
            self.offer(menu, text, prompts.chord, self, editor, span)
        self.offer(menu, f"Type chords from bar {bar}…", prompts.chords, self, editor, bar)
        menu.popup(event.globalPos())
