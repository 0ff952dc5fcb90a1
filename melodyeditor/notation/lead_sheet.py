"""Any song as a lead sheet: title, tempo, melody, words, chord symbols and section marks."""

from io import BytesIO
from math import inf
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from lxml.etree import tostring

from melodyeditor.analysis.seeding import LEAST_BACKING
from melodyeditor.music.draft import Draft
from melodyeditor.music.harmony.chords import Chord
from melodyeditor.music.lyrics import sung_in
from melodyeditor.music.notes import Span, index_at
from melodyeditor.music.timeline import Changes
from melodyeditor.notation.copyist import Passage, write_bars
from melodyeditor.notation.layout import SheetLayout, lay_out
from melodyeditor.notation.score import score_element
from melodyeditor.notation.written import Symbol, WrittenBar

GUESSED_CHORDS = "Some chords are guessed from the melody"

_DOCTYPE = (
    '<!DOCTYPE score-partwise PUBLIC "-//Recordare//DTD MusicXML 4.0 Partwise//EN"'
    ' "http://www.musicxml.org/dtds/partwise.dtd">'
)
_CONTAINER = b"""<?xml version="1.0" encoding="UTF-8"?>
<container><rootfiles>
<rootfile full-path="score.musicxml" media-type="application/vnd.recordare.musicxml+xml"/>
</rootfiles></container>
"""
_SHORTEST_SILENCE = 4.0  # quarter notes: a band that stops for less needs no "N.C."
_NEIGHBOURS = 4  # chords on either side that bear on how one is written, as in a triplet


def musicxml(draft: Draft, transposition: str = "C") -> bytes:
    """The lead sheet for a "C", "Bb" or "Eb" instrument."""
    layout = lay_out(draft, transposition)
    root = score_element(layout, written_bars(draft, layout), draft.song.title, remark(draft))
    score: bytes = tostring(
        root, encoding="UTF-8", xml_declaration=True, doctype=_DOCTYPE, pretty_print=True
    )
    return score


def mxl(score: bytes) -> bytes:
    """A score in MusicXML's compressed form."""
    buffer = BytesIO()
    with ZipFile(buffer, "w") as archive:
        archive.writestr(ZipInfo("mimetype"), "application/vnd.recordare.musicxml")  # first, stored
        archive.writestr(ZipInfo("META-INF/container.xml"), _CONTAINER, ZIP_DEFLATED)
        archive.writestr(ZipInfo("score.musicxml"), score, ZIP_DEFLATED)
    return buffer.getvalue()


def printed_chords(draft: Draft, around: Span | None = None) -> Changes[Chord | None]:
    """Guesses from a bare tune are not printed, until the composer edits or backs them."""
    sheet = draft.sheet
    backed = any(part.generated and part.notes for part in draft.song.parts)
    if _is_bare(draft) and not backed and set(sheet.chord_origins.values) == {"guessed"}:
        return Changes.of(None)
    first, last = map(sheet.chords.index, around or (0.0, inf))
    near = slice(max(first - _NEIGHBOURS, 0), last + 1 + _NEIGHBOURS)
    times, chords = sheet.chords.times[near], sheet.chords.values[near]
    ends = [*times[1:], 0.0]  # so that the silence after the last chord is short
    return Changes.of(
        None,
        (
            (time, chord)
            for time, chord, end in zip(times, chords, ends, strict=True)
            if chord or end - time >= _SHORTEST_SILENCE or sheet.chord_origins.at(time) != "guessed"
        ),
    )


def remark(draft: Draft) -> str:
    """What a reader should know of where the chords came from, if anything."""
    origins = draft.sheet.chord_origins
    guessed = any(c and origins.at(time) == "guessed" for time, c in printed_chords(draft))
    return GUESSED_CHORDS if guessed and _is_bare(draft) else ""


def written_bars(draft: Draft, layout: SheetLayout, only: range | None = None) -> list[WrittenBar]:
    """All the bars, or `only` those with these indices."""
    count = len(layout.bars)
    first, stop = (only.start, only.stop) if only else (0, count)
    # With a bar and a note more on either side, ties and hyphens come out as in the whole.
    span = draft.sheet.grid.span_of(max(first, 1), min(stop + 1, count))
    notes = draft.melody[
        max(index_at(draft.melody, span.start) - 1, 0) : index_at(draft.melody, span.end) + 1
    ]
    sung = Span(min([span.start, *(note.onset for note in notes[:1])]), span.end)
    verses = [
        verse[indices.start : indices.stop]
        for verse in (draft.song.verses if draft.track.sings else ())
        for indices in [sung_in(verse, sung)]
    ]
    heard = Span(sung.start, max([span.end, *(note.end for note in notes)]))
    chords, semitones = (
        printed_chords(draft, heard if only else None),
        layout.transposition.semitones,
    )
    passage = Passage(notes, verses, chords, semitones, layout.clock, layout.clock.exact)
    around = slice(max(first - 1, 0), stop + 1)
    bars = write_bars(passage, layout.bars[around], layout.keys[around])

    def restated(index: int, bar: WrittenBar) -> WrittenBar:
        """Players look for a chord where the song or a section starts."""
        if (index and index not in layout.sections) or not bar.chord:
            return bar
        opening = {bar.bar.start: Symbol(bar.bar.start, bar.chord)}
        return bar._replace(symbols=(*(opening | {s.start: s for s in bar.symbols}).values(),))

    return [restated(index, bars[index - around.start]) for index in range(first, stop)]


def _is_bare(draft: Draft) -> bool:
    """Whether the song has no accompaniment of its own to take chords from."""
    notes = sum(len(part.notes) for part in draft.song.parts if not (part.drums or part.generated))
    return notes - len(draft.melody) <= LEAST_BACKING * len(draft.melody)
