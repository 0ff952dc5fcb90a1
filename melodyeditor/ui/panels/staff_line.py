"""One engraved line of the staff, as pixels."""

import re
from functools import cache
from math import ceil
from string import ascii_lowercase

from PySide6.QtCore import QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer

from melodyeditor.notation.systems import FONT, STAFF_HEIGHT, System

SCALE = 32 / STAFF_HEIGHT  # pixels to one of Verovio's units, with staff lines 8 pixels apart
# Room around the staff, in those units: for a section's name over chords, and for low notes.
_ABOVE, _BELOW, _VERSE = 140, 60, 50
_TIMES_ALPHABET = 11.94  # ems from a to z, which is the room that Verovio leaves


def line_height(verses: int) -> int:
    return ceil(SCALE * (_ABOVE + STAFF_HEIGHT + _BELOW + _VERSE * verses))


@cache
def _alphabet(family: str) -> float:
    """Ems from a to z, in whichever font the system gives for `family`."""
    font = QFont(family)
    font.setPixelSize(100)
    return QFontMetricsF(font).horizontalAdvance(ascii_lowercase) / font.pixelSize()


def fitted(svg: bytes) -> bytes:
    """With smaller text if the system has only a wider font than Times, which would overprint."""
    scale = min(_TIMES_ALPHABET / _alphabet(FONT), 1)
    return re.sub(
        rb'(<text [^>]*font-size=")(\d+)', lambda m: b"%s%.0f" % (m[1], scale * int(m[2])), svg
    )


class StaffLine:
    def __init__(self, system: System) -> None:
        self.system = system
        # How far down to draw it, so that staves are evenly spaced whatever stands above them.
        self.drop = round(SCALE * max(_ABOVE - system.staff_top, 0))
        self.middle = self.drop + SCALE * (system.staff_top + STAFF_HEIGHT / 2)
        self.words_top = self.drop + SCALE * system.words_top
        self._pictures: dict[tuple[int, float], QPixmap] = {}

    def x(self, time: float) -> float:
        return SCALE * self.system.place(time)

    def time(self, x: float) -> float:
        return self.system.time(x / SCALE)

    def inked(self, colour: QColor, pixel_ratio: float) -> QPixmap:
        """In one colour, on nothing."""
        if (colour.rgba(), pixel_ratio) not in self._pictures:
            drawn = (
                picture for (_, ratio), picture in self._pictures.items() if ratio == pixel_ratio
            )
            picture = QPixmap(next(drawn, None) or self._drawn(pixel_ratio))
            with QPainter(picture) as painter:
                painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_SourceIn)
                painter.fillRect(picture.rect(), colour)
            self._pictures[colour.rgba(), pixel_ratio] = picture
        return self._pictures[colour.rgba(), pixel_ratio]

    def _drawn(self, pixel_ratio: float) -> QPixmap:
        renderer = QSvgRenderer(fitted(self.system.svg))
        size = QSizeF(renderer.defaultSize()) * SCALE
        picture = QPixmap((size * pixel_ratio).toSize())
        picture.setDevicePixelRatio(pixel_ratio)
        picture.fill(Qt.GlobalColor.transparent)
        with QPainter(picture) as painter:
            renderer.render(painter, QRectF(0, 0, size.width(), size.height()))
        return picture
