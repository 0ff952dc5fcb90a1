"""A lead sheet a line at a time, so that a view need engrave only what it shows."""

import re
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from lxml.etree import Element, _Element, fromstring, tostring
from numpy.typing import ArrayLike

from melodyeditor.music.draft import Draft
from melodyeditor.music.notes import Floats
from melodyeditor.music.tolerances import EARLY
from melodyeditor.notation.engraving import NAMESPACES, SVG, engrave, take_opening_tempo
from melodyeditor.notation.layout import SheetLayout
from melodyeditor.notation.lead_sheet import written_bars
from melodyeditor.notation.score import score_element
from melodyeditor.notation.underlay import width_of

STAFF_HEIGHT = 72  # in Verovio's units, like every length here
FONT = "Times New Roman"  # whose widths Verovio assumes

_DRAWN = 10  # Verovio draws in tenths of its unit
# What each thing adds to a line, fitted to Verovio's own spacing, with a tenth to spare: it
# stretches a short line well, but squeezes a long one until the words run together.
_CLEF, _SHARP, _BAR, _QUARTER, _NOTE, _LETTER = 140, 19, 55, 46, 33, 5
_CROWDED_LETTER = 19  # where the words, not the notes, set a bar's width
_LETTER_HEIGHT = 32
_BEFORE_NOTE = 8  # so that a highlight takes in the whole notehead


class System(NamedTuple):
    svg: bytes
    height: float
    staff_top: float
    words_top: float
    times: tuple[float, ...]  # the song's, in order
    places: tuple[float, ...]  # and how far from the left each is

    def place(self, time: float) -> float:
        return float(np.interp(time, self.times, self.places))

    def time(self, place: float) -> float:
        return float(np.interp(place, self.places, self.times))


class _Engraved(NamedTuple):
    svg: bytes
    height: float
    staff_top: float
    words_top: float
    heads: tuple[float, ...]  # the left edge of each note and rest
    bar_lines: tuple[float, ...]  # the left edge of each bar, and the right of the last


def line_breaks(draft: Draft, width: int) -> list[range]:
    """The indices of the bars on each line. A section starts a new one."""
    grid = draft.sheet.grid

    def by_bar(times: ArrayLike, weights: ArrayLike | None = None) -> Floats:
        bars = np.clip(
            grid.bar_lines.searchsorted(np.add(times, EARLY)) - 1, 0, len(grid.meters) - 1
        )
        return np.bincount(bars, weights, len(grid.meters)).astype(float)

    widths = music = _QUARTER * np.diff(grid.bar_lines) + _NOTE * by_bar(draft.melody_table[:, 0])
    for verse in draft.song.verses if draft.track.sings else ():
        times, sizes = [s.time for s in verse], np.array([width_of(s.text) for s in verse])
        roomy = music + _LETTER * by_bar(times, sizes - 1)
        widths = np.max([widths, roomy, _CROWDED_LETTER * by_bar(times, sizes + 1)], axis=0)
    room = width - _CLEF - _SHARP * max(abs(key.sharps) for key in draft.sheet.keys.values)
    sections = {grid.bar_at(section.span.start) - 1 for section in draft.sections}
    starts, used = [0], 0.0
    for bar, needed in enumerate((_BAR + widths).tolist()):
        if bar and (used + needed > room or (bar in sections and used > room / 2)):
            starts.append(bar)
            used = 0
        used += needed
    return [range(*edges) for edges in pairwise([*starts, len(widths)])]


def engrave_system(draft: Draft, layout: SheetLayout, line: range, width: int) -> System:
    # The bars on either side are engraved on pages of their own, for the ties that reach them.
    around = range(max(line.start - 1, 0), min(line.stop + 1, len(layout.bars)))
    bars = written_bars(draft, layout, around)
    score = score_element(layout, bars, multiple_rests=False)
    take_opening_tempo(score)
    for index, measure in zip(around, score.iter("measure"), strict=True):
        if index in (line.start, line.stop):  # even the first, or Verovio breaks lines itself
            measure.insert(0, Element("print", {"new-page": "yes"}))
    engraved = _engraved(tostring(score), width, skip=line.start - around.start)

    lines, heads = draft.sheet.grid.bar_lines.tolist(), iter(engraved.heads)
    times, places = [], []
    for index, left in zip(line, engraved.bar_lines, strict=False):
        written = bars[index - around.start]
        bar, length = written.bar, lines[index + 1] - lines[index]
        for note, place in zip(written.notes, heads, strict=False):
            share = (note.start - bar.downbeat) / (bar.offset + bar.length)
            struck = None if note.tied_from else note.source
            times.append(struck.onset if struck else lines[index] + share * length)
            places.append(place - _BEFORE_NOTE if note.value else left)
    times = np.maximum.accumulate([*times, lines[line.stop]]).tolist()
    return System(*engraved[:4], tuple(times), (*places, engraved.bar_lines[-1]))


@lru_cache(maxsize=128)
def _engraved(score: bytes, width: int, skip: int) -> _Engraved:
    options = {"pageWidth": width, "breaks": "encoded"}
    svg = next(engrave(fromstring(score), FONT, options, skip))
    staves = [_numbers(staff.find(f"{SVG}path"), "d") for staff in _of_class(svg, "staff")]
    heads = (group.find(f".//{SVG}use") for group in _of_class(svg, "note", "rest", "mRest"))
    left, top = _numbers(_of_class(svg, "page-margin")[0], "transform")
    height = _numbers(svg, "viewBox")[3]
    baselines = (
        float(y) / _DRAWN for y in svg.xpath("//s:g[@class='syl']/s:text/@y", namespaces=NAMESPACES)
    )
    return _Engraved(
        tostring(svg),
        height,
        top + staves[0][1],
        top + min(baselines, default=height) - _LETTER_HEIGHT,
        tuple(left + _numbers(head, "transform")[0] for head in heads),
        (*(left + staff[0] for staff in staves), left + staves[-1][2]),
    )


def _of_class(svg: _Element, *names: str) -> list[_Element]:
    return [group for group in svg.iter(f"{SVG}g") if group.get("class") in names]


def _numbers(element: _Element, attribute: str) -> list[float]:
    return [float(number) / _DRAWN for number in re.findall(r"-?[\d.]+", element.get(attribute))]
