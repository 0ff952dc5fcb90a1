"""Bringing the clefs, marks and grace notes of bars whose lines have moved into the new bars."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from copy import deepcopy

from melodyeditor.formats.musicxml.document import Element
from melodyeditor.formats.musicxml.score import Score
from melodyeditor.notation.patch.barlines import remove_jumps
from melodyeditor.notation.patch.events import MARKS, SPANNERS
from melodyeditor.notation.patch.folding import OutputBar
from melodyeditor.notation.patch.form import forget_layout
from melodyeditor.notation.patch.measure import (
    Measure,
    Timed,
    child_of,
    measures_of,
    put,
    remove,
    staff_of,
    voice_of,
)
from melodyeditor.notation.patch.pitches import pitch_of
from melodyeditor.notation.patch.revision import Revision
from melodyeditor.notation.written import in_ticks

_FINGERING = "notations/technical | notations/arpeggiate"


def salvage(revision: Revision, score: Score, layout: Sequence[OutputBar]) -> bool:
    """`score` has its new bars and their notes. Returns whether any bars had been replaced."""
    kept = set(revision.bars)
    lost = [(b.span, b.visit) for b in revision.traced if b.visit is not None and b not in kept]
    starts = [in_ticks(bar.span.start) for bar in revision.bars]
    places = {output.played[0]: at for at, output in enumerate(layout) if output.played}
    for source, part in zip(revision.score.parts, score.parts, strict=True) if lost else ():
        old, new = (list(measures_of(each.measures)) for each in (source, part))
        for span, visit in lost:
            at = revision.score.route.visits[visit].bar
            for offset, element in _contents(old[at], clefs=at > 0) if at < len(old) else ():
                time = in_ticks(span.start) + offset
                index = bisect_right(starts, time - _trails(element)) - 1
                if index in places:
                    _restore(new[places[index]], time - starts[index], element)
    return bool(lost)


def _contents(measure: Measure, clefs: bool) -> Iterator[tuple[int, Element]]:
    copy = Measure(forget_layout(deepcopy(measure.element)), measure.before)
    remove_jumps(copy.element)
    for element, start, _, _ in copy.timed():
        if element.tag == "attributes" and (clefs or start):
            yield from ((start, clef) for clef in element.findall("clef"))
        elif element.tag in ("direction", "note"):
            for offset in element.findall("offset"):  # which counts in the old bar's divisions
                element.remove(offset)
            yield start, element


def _trails(element: Element) -> bool:
    """Whether it is a grace note that leads to no note, and so goes with the one before."""
    if element.find("grace") is None:
        return False
    following = element.xpath("following-sibling::*[duration][not(grace)][1]")
    return not following or following[0].tag != "note" or following[0].find("rest") is not None


def _restore(measure: Measure, time: int, element: Element) -> None:
    if element.tag == "clef":
        put(measure.attributes(time), element)
    elif element.tag == "direction":
        measure.insert(time, element)
    elif element.find("grace") is not None:
        _restore_grace(measure, time, element)
    elif marks := element.xpath(f"{SPANNERS} | {MARKS} | {_FINGERING}"):
        notes = (note for note, start, _, _ in _notes_like(measure, element) if start == time)
        for heir in sorted(notes, key=lambda note: pitch_of(note) != pitch_of(element))[:1]:
            child_of(heir, "notations").extend(marks)


def _restore_grace(measure: Measure, time: int, grace: Element) -> None:
    """Before the note that starts at `time` or, as at the end of a trill, after the one before."""
    remove(grace.iterfind("lyric"))  # the words are written afresh
    notes = [each for each in _notes_like(measure, grace) if each.element.find("chord") is None]
    if not any(pitch_of(each.element) for each in notes):
        return
    following = next((each.element for each in notes if each.start >= time), None)
    child_of(grace, "voice", voice_of(notes[0].element))
    if following is None:
        last = [note for note in measure.element.iter("note") if voice_of(note) == voice_of(grace)]
        last[-1].addnext(grace)
    else:
        following.addprevious(grace)


def _notes_like(measure: Measure, note: Element) -> list[Timed]:
    """The notes and rests of its voice or, if that has gone, of the first voice on its staff."""
    timed = [
        each for each in measure.timed() if each.element.tag == "note" and each.end > each.start
    ]
    voices = [voice_of(each.element) for each in timed if staff_of(each.element) == staff_of(note)]
    known = {voice_of(each.element) for each in timed}
    voice = voice_of(note) if voice_of(note) in known or not voices else voices[0]
    return [each for each in timed if voice_of(each.element) == voice]
