"""The sung lines, above their phrases. A click selects one."""

from collections.abc import Iterator

from PySide6.QtCore import Qt
from PySide6.QtGui import QMouseEvent, QPainter

from melodyeditor.document.spans import lines
from melodyeditor.music.notes import span_table
from melodyeditor.ui.roll.drawing import fill_boxes
from melodyeditor.ui.roll.frame import Frame
from melodyeditor.ui.roll.lanes.strip import Strip
from melodyeditor.ui.roll.view import RollView
from melodyeditor.ui.theme import faded

MOST_PHRASES = 150  # in view; more make lines too short to tell apart


class LineLane(Strip):
    def __init__(self, view: RollView) -> None:
        super().__init__(view, "Lines", "What a singer takes in one breath. Click to select it.")
        self.setFixedHeight(15)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self._known: dict[int, range] = {}  # each phrase's line
        self._known_for: object = None

    @property
    def is_empty(self) -> bool:
        return not self.editor.session.draft.phrases

    def draw(self, painter: QPainter, frame: Frame) -> None:
        draft, colours = self.editor.session.draft, self.editor.theme.colours
        phrases, selected = draft.phrases_in(frame.span), self.editor.selection.phrases
        if len(phrases) > MOST_PHRASES:
            self.ask_to_zoom(painter)
            return
        shown = list(self._lines(phrases))
        left, width = frame.columns(span_table([draft.span_of(line) for line in shown]))
        colour, height = faded(colours.melody, 0.35), frame.height - 8
        fill_boxes(painter, colour, left + 1, 5, (width - 4).clip(1), height)
        if selected in shown:
            box = frame.column(draft.span_of(selected)).adjusted(1, 5, -3, -3)
            painter.fillRect(box, colours.melody)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        time = self.frame.time(event.position().x())
        self.editor.selection.select_line(self.editor.session.draft.phrase_at(time))

    def _lines(self, phrases: range) -> Iterator[range]:
        draft, phrase = self.editor.session.draft, phrases.start
        if (source := (draft.melody, draft.track.boundaries, draft.song.lyrics)) != self._known_for:
            self._known, self._known_for = {}, source
        while phrase < phrases.stop:
            if phrase not in self._known:
                # Each call reads the whole song, so take a view to either side with it.
                for line in lines(draft, range(phrase - len(phrases), phrases.stop + len(phrases))):
                    self._known.update(dict.fromkeys(line, line))
            yield self._known[phrase]
            phrase = self._known[phrase].stop
