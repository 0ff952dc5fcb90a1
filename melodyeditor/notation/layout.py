"""What a lead sheet settles before any note is written: bars, signatures, clef, tempo and marks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from melodyeditor.errors import UserError
from melodyeditor.music.draft import Draft
from melodyeditor.music.grid import STEPS
from melodyeditor.music.harmony.tonality import Key
from melodyeditor.music.notes import Floats
from melodyeditor.music.tolerances import EARLY, EPSILON
from melodyeditor.notation.clock import SWINGS, GridClock
from melodyeditor.notation.quantising import STEP
from melodyeditor.notation.written import EIGHTH, SIXTEENTH, Bar

# How much higher each instrument's part is written: semitones, and letters.
TRANSPOSITIONS = {"C": (0, 0), "Bb": (2, 1), "Eb": (9, 5)}

_FEWEST_BARS_OF_KEY = 8  # a key that was guessed for fewer is written with accidentals
_FEWEST_BARS_OF_TEMPO = 4
_NEW_TEMPO, _STEADY_TEMPO = 0.06, 0.03  # as ratios; a band drifts by less than the first
_STRAIGHT = 0.25  # steps: an off-beat this near the middle of its beat is not swung
_STAFF_REACH = 10  # semitones from the middle line to the first ledger line


class Clef(NamedTuple):
    sign: str
    line: int
    octaves: int  # by which it sounds higher than the plain clef
    middle: int  # the pitch of its middle line


TREBLE = Clef("G", 2, 0, 71)
# Each with its price, in semitones beyond the staff for the average note.
_CLEFS = {
    TREBLE: 0.0,
    Clef("G", 2, -1, 59): 0.6,
    Clef("G", 2, 1, 83): 0.8,
    Clef("F", 4, 0, 50): 1.0,
}


class Transposition(NamedTuple):
    instrument: str  # a key of TRANSPOSITIONS
    octaves: int = 0  # more, to bring the tune onto the staff

    @property
    def semitones(self) -> int:
        return TRANSPOSITIONS[self.instrument][0] + 12 * self.octaves


@dataclass(frozen=True)
class SheetLayout:
    """Its bars are the grid's, so the staff and the roll number them alike."""

    bars: Sequence[Bar]
    keys: Sequence[Key]
    clock: GridClock
    clef: Clef
    transposition: Transposition
    program: int  # General MIDI's
    tempos: Mapping[int, float]  # quarter notes a minute, by the index of the bar
    sections: Mapping[int, str]


def lay_out(draft: Draft, instrument: str = "C") -> SheetLayout:
    if instrument not in TRANSPOSITIONS:
        raise UserError(f"a lead sheet is for a C, Bb or Eb instrument, not {instrument!r}")
    grid = draft.sheet.grid
    clock = GridClock(grid, exact=bool(draft.song.bar_lines) and not _swings(draft))
    clef, transposition = _clef(draft.melody_table[:, 2], instrument)
    return SheetLayout(
        [_opening_bar(draft, clock), *clock.bars[1:]],
        _keys(draft, transposition.semitones),
        clock,
        clef,
        transposition,
        draft.song.parts[draft.part].program,
        _tempos(draft),
        {grid.bar_at(section.span.start) - 1: section.name for section in draft.sections},
    )


def _swings(draft: Draft) -> bool:
    """Whether a score swings throughout, so that a mark says all that its triplets would."""
    grid = draft.sheet.grid
    swung = next(filter(None, map(SWINGS.get, grid.remarks)), None)
    if not swung:
        return False
    onsets = draft.melody_table[:, 0]
    places = np.interp(onsets, grid.pulse, np.arange(len(grid.pulse)))
    straight = STEPS / (2 if swung == "eighth" else 4)
    return not np.isclose(places % (2 * straight), straight, atol=_STRAIGHT).any()


def _opening_bar(draft: Draft, clock: GridClock) -> Bar:
    """A pickup where a score has one, or where the tune enters late in an otherwise empty bar."""
    bar = clock.bars[0]
    entries = [part.notes[0].onset for part in draft.song.parts if part.notes]
    start = clock([0.0 if clock.exact else min(entries, default=0.0)])[0]
    if not clock.exact:
        sung = draft.melody and clock([draft.melody[0].onset])[0] < bar.end - STEP
        if not sung or (start < bar.length / 2 - STEP and draft.sheet.grid.bar_lines[0] > -EARLY):
            return bar
    unit = SIXTEENTH if clock.exact else EIGHTH
    offset = min(max(int(start + STEP / 2) // unit * unit, 0), bar.length - SIXTEENTH)
    return Bar(offset, bar.length - offset, bar.meter, offset)


def _clef(pitches: Floats, instrument: str) -> tuple[Clef, Transposition]:
    """Whichever needs the fewest ledger lines. Players of B flat and E flat read only treble."""

    def overflow(middle: int) -> float:
        return float(np.maximum(np.abs(pitches - middle) - _STAFF_REACH, 0).sum())

    if instrument == "C":
        clef = min(_CLEFS, key=lambda clef: overflow(clef.middle) + _CLEFS[clef] * len(pitches))
        return clef, Transposition(instrument)
    # Trumpets and saxophones go further above the staff than below it.
    options = (Transposition(instrument, octaves) for octaves in (0, -1, 1, -2, 2))
    return TREBLE, min(options, key=lambda each: overflow(TREBLE.middle + 1 - each.semitones))


def _keys(draft: Draft, semitones: int) -> list[Key]:
    """One a bar. A score keeps its own signatures, wherever its music strays."""
    song, sheet, lines = draft.song, draft.sheet, draft.sheet.grid.bar_lines

    @cache
    def key_of(key: Key, origin: str, signature: Key | None) -> tuple[Key, bool]:
        """And whether it is more than a guess."""
        known = origin != "guessed"
        written = signature if song.bar_lines and not known else None
        return (written or key).transposed(semitones), known or bool(written)

    middles = (lines[:-1] + lines[1:]) / 2
    bars = map(
        key_of, *(c.at_each(middles) for c in (sheet.keys, sheet.key_origins, song.signatures))
    )
    runs = [(key, [known for _, known in run]) for key, run in groupby(bars, itemgetter(0))]
    lasting = [len(known) >= _FEWEST_BARS_OF_KEY or any(known) for _, known in runs]
    longest = max(runs, key=lambda run: len(run[1]))[0]
    held = next((run[0] for run, lasts in zip(runs, lasting, strict=True) if lasts), longest)
    keys = []
    for (key, known), lasts in zip(runs, lasting, strict=True):
        held = key if lasts else held
        keys += [held] * len(known)
    return keys


def _tempos(draft: Draft) -> dict[int, float]:
    """Where a new tempo settles. It is the beat's, which a freely played file's clock is not."""
    grid = draft.sheet.grid
    lines = np.maximum(grid.bar_lines, 0)
    quarters = np.diff(np.interp(lines, grid.pulse, np.arange(len(grid.pulse)))) / STEPS
    bpms = 60 * quarters / np.maximum(np.diff(draft.song.tempo.seconds(lines)), EPSILON)
    tempos: dict[int, float] = {}
    held = 0.0
    starts = np.arange(len(bpms) - _FEWEST_BARS_OF_TEMPO + 1)
    windows = np.sort(bpms[np.add.outer(starts, range(_FEWEST_BARS_OF_TEMPO))])
    for bar, ahead in enumerate(windows.tolist()):
        bpm = ahead[len(ahead) // 2]
        if ahead[-1] - ahead[0] < _STEADY_TEMPO * bpm and abs(bpm - held) > _NEW_TEMPO * bpm:
            tempos[bar if tempos else 0] = held = bpm
    return tempos or {0: float(np.median(bpms))}
