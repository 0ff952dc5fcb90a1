"""The steps from a draft to its score: transpose, lay out the bars, then marks, notes and words."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from melodyeditor.errors import UserError
from melodyeditor.formats.musicxml.form import Route
from melodyeditor.formats.musicxml.score import Score
from melodyeditor.music.draft import Draft
from melodyeditor.music.timeline import Changes
from melodyeditor.notation.patch import marks
from melodyeditor.notation.patch.differences import within
from melodyeditor.notation.patch.files import ScoreFile, retitle
from melodyeditor.notation.patch.folding import OutputBar, Refolder
from melodyeditor.notation.patch.form import Rearrangement
from melodyeditor.notation.patch.measure import measures_of
from melodyeditor.notation.patch.notes import VoiceWriter
from melodyeditor.notation.patch.parts import name_parts
from melodyeditor.notation.patch.pitches import transposed
from melodyeditor.notation.patch.revision import Revision
from melodyeditor.notation.patch.salvage import salvage
from melodyeditor.notation.patch.styles import drop_abbreviations
from melodyeditor.notation.patch.words import WordWriter
from melodyeditor.notation.written import Bar, in_ticks

_WORD_ROUNDS = 3  # a bar's lines depend on its neighbours', so the words are checked again


def patch_score(draft: Draft, compressed: bool) -> tuple[bytes, tuple[str, ...]]:
    """The score that `draft` was opened from, with its edits, and what the composer should know."""
    file = ScoreFile(draft.song.source)
    revision = Revision(draft, transposed(Score(file.root), draft.song.transposition))
    warnings = name_parts(revision.score, revision.homes, revision.old, revision.new)
    score, layout, jumps = _arranged(revision)
    warnings += _form_warnings(revision, layout, jumps)

    marks.Meters(score).write(revision.meters)
    marks.Keys(score).write(revision.keys)
    _write_notes(revision, score, layout)
    if revision.quantised:
        warnings.append("Notes that lay between the beats are written at the nearest rhythm.")
    if salvage(revision, score, layout):
        warnings.append("Bars whose lines have moved are written afresh, without any cue notes.")
        score = Score(score.root)
    marks.Chords(score, revision.melody_part).write(revision.chords)
    marks.Tempos(score, revision.meters).write(revision.tempo)
    marks.Swings(score).write(revision.swings)
    if revision.old.markers or revision.new.markers:
        marks.write_sections(score, revision.new.markers)
    _write_words(revision, score)
    retitle(score.root, revision.old.title, revision.new.title)
    return file.saved(score.root, compressed), tuple(warnings)


def _arranged(revision: Revision) -> tuple[Score, list[OutputBar], bool]:
    """The shortest form that plays the draft's bars when read, and whether it keeps the jumps."""
    score, bars = revision.score, revision.bars
    count = len(score.played.lengths)
    refolder = Refolder(score.route, bars, [revision.edit(index) for index in range(len(bars))])
    if layout := refolder.as_written(count):
        return score, layout, True
    for layout, jumps in (
        (refolder.with_jumps(count), True),
        (refolder.with_repeats(), False),
        (refolder.written_out(), False),
    ):
        arranged = Rearrangement(score, layout, bars, jumps).apply(revision.meters)
        order = {index: place for place, output in enumerate(layout) for index in output.played}
        plays = [visit.bar for visit in arranged.route.visits] == [order[i] for i in sorted(order)]
        if plays and _jumps_ahead(arranged.route) <= _jumps_ahead(score.route):
            return arranged, layout, jumps
    raise UserError("the score's repeat signs are too tangled to take these edits")


def _jumps_ahead(route: Route) -> int:
    """One to a coda is right, but a D.S. whose sign has moved past it makes no sense to a band."""
    return sum(a.leg != b.leg and a.bar < b.bar for a, b in pairwise(route.visits))


def _form_warnings(revision: Revision, layout: Sequence[OutputBar], jumps: bool) -> Iterator[str]:
    route, measures = revision.score.route, revision.score.parts[0].measures
    numbers = {at: measure.get("number", at + 1) for at, measure in enumerate(measures)}
    own = [bar for bar in layout if bar.played and not revision.bars[bar.played[0]].copied]
    for repeat in route.repeats:
        signs = [bar.signs for bar in own if bar.source in range(repeat.start, repeat.last + 1)]
        if signs and all(signs):
            first, last = (numbers.get(at, at + 1) for at in (repeat.start, repeat.last))
            endings = any(each and each.ending for each in signs)
            outcome = "the bars that differ are in its endings" if endings else "it is written out"
            yield f"The repeat of bars {first} to {last} now differs between passes, so {outcome}."
    if not jumps and route.visits[-1].leg:
        yield "What follows the D.C., D.S. or coda sign now differs, so it is written out."
    if not jumps and len({visit.bar for visit in route.visits}) < len(measures):
        yield "Bars that were never played are left out."


def _write_notes(revision: Revision, score: Score, layout: Sequence[OutputBar]) -> None:
    """Bars that have new neighbours are gone over too, for their ties."""
    sources = [-1, *(output.source for output in layout), len(revision.score.played.lengths)]
    for changes in revision.voices:
        part, edited = score.parts[changes.voice.part], set()
        writer = VoiceWriter(part, changes.voice.name, revision.score.parts[changes.voice.part])
        for at, measure in enumerate(measures_of(part.measures)):
            passes, source = layout[at].played, layout[at].source or 0
            edit = changes.edits.get(passes[0]) if passes else None
            moved = sources[at : at + 3] != [source - 1, source, source + 1] or layout[at].signs
            if not passes or not (edit or moved or changes.retied.intersection(passes)):
                continue
            span, lead = revision.bars[passes[0]].span, score.played.leads[passes[0]]
            bar = Bar(0, in_ticks(span.length), revision.meters.at(span.start), in_ticks(lead))
            if edit:
                marks.pin_chords(measure, part.bars[at])
                edited.add(at)
            chords = Changes.of(None, within(revision.chords, span))
            writer.write(measure, at, bar, edit, revision.ties(changes, passes), chords)
        drop_abbreviations(part.measures, edited)


def _write_words(revision: Revision, score: Score) -> None:
    for attempt in range(_WORD_ROUNDS):
        score, changed = Score(score.root), False
        for part, verses in enumerate(revision.verses):
            voices = {voice.name for voice in revision.melody if voice.part == part}
            changed |= WordWriter(score, part, verses, voices).write(every_line=attempt > 0)
        if not changed:
            return
