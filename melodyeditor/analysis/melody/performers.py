"""Who plays what. Files spread one performer's notes over channels, tracks or voices."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from melodyeditor.analysis.melody.artefacts import without_artefacts
from melodyeditor.analysis.melody.names import named_melody, named_support
from melodyeditor.music.draft import Parts
from melodyeditor.music.midi import CONTROLLER
from melodyeditor.music.notes import Floats, Ints
from melodyeditor.music.song import Part, Song
from melodyeditor.music.tolerances import TOGETHER

LEGATO = 0.25  # quarter notes by which a note may overlap the next
LEAST_SINGLE = 0.9  # of a part's notes start alone, if it is one line
MOST_CLASHES = 0.1  # of a line's notes may fail to follow the one before
LEAST_SWITCHES = 0.2  # of its notes change part, if a line is dealt out note by note
FEWEST_DEALT = 5  # parts; fewer are a choir or a quartet
FEWEST_PIECES = 3  # parts; two that alternate are a duet
MOST_PIECES = 32  # two ports' worth; the search takes a pass over the notes for each
ECHO_NOTES = 8
FEW_PITCHES = 4  # a part with more may be a line of its own
LEAST_SHARED_RANGE = 0.75  # of the variance in pitch lies within channels, if notes are dealt out
OPENING_CONTROLS = 2000  # among which a song sets up its instruments and its mix
# MPE declares a zone with registered parameter 6, on the first or the last channel.
_MPE = {bytes([CONTROLLER | channel, 100, 6]) for channel in (0, 15)}


class Attacks(NamedTuple):
    """A performer's notes with each chord as one."""

    onsets: Floats
    durations: Floats
    pitches: Floats  # the highest
    sizes: Ints  # how many notes


@dataclass(frozen=True, eq=False)
class Performer:
    """One or more parts that a listener hears as one instrument."""

    song: Song
    parts: Parts  # the main one first

    @property
    def main(self) -> Part:
        return self.song.parts[self.parts[0]]

    @cached_property
    def table(self) -> Floats:
        """The notes that are music, in order."""
        notes = _merged(self.song, self.parts)[0] if self.parts[1:] else self.main.table
        return without_artefacts(notes)

    @cached_property
    def attacks(self) -> Attacks:
        onsets, durations, pitches, _ = self.table.T
        apart = onsets[1:] - onsets[:-1] > TOGETHER
        edges = np.flatnonzero(np.concatenate([[True], apart, [True]]))
        firsts = edges[:-1]
        longest, highest = (np.maximum.reduceat(each, firsts) for each in (durations, pitches))
        return Attacks(onsets[firsts], longest, highest, edges[1:] - firsts)

    @property
    def is_line(self) -> bool:
        return len(self.attacks.onsets) >= LEAST_SINGLE * len(self.table)

    def joined(self, other: "Performer") -> "Performer":
        return Performer(self.song, (*self.parts, *other.parts))


def find_performers(song: Song, parts: Sequence[int]) -> list[Performer]:
    """Each of `parts` is in one. If some are named as the melody, only those are gathered."""
    single = {index: Performer(song, (index,)) for index in parts}
    named = {index for index in parts if named_melody(song.parts[index].name)}
    found = []
    # A DAW may send a track's program on one of its channels alone.
    programmed = Counter(part.track for part in song.parts if part.program)

    def in_track(part: Part) -> Hashable:
        return part.track, _sound(part) if programmed[part.track] > 1 else named_support(part.name)

    # Within tracks first, as two performers with one sound may both be spread.
    for key in (in_track, _sound):
        for family in _families([single[i] for i in single if i in named or not named], key):
            if pieces := _pieces(song, family):
                pieces.sort(key=lambda index: -len(song.parts[index].notes))
                found.append(Performer(song, tuple(pieces)))
                single = {index: each for index, each in single.items() if index not in pieces}
    return sorted([*found, *single.values()], key=lambda performer: min(performer.parts))


def _sound(part: Part) -> Hashable:
    return part.program, named_support(part.name)


def _families(
    performers: Sequence[Performer], key: Callable[[Part], Hashable]
) -> Iterator[list[Performer]]:
    families = defaultdict(list)
    for performer in performers:
        families[key(performer.main)].append(performer)
    return (family for family in families.values() if len(family) > 1)


def _pieces(song: Song, family: Sequence[Performer]) -> list[int]:
    """The parts among `family` that are one performer, if any are."""
    lines, keys = [each for each in family if each.is_line], _one_to_a_pitch(family)
    dealt = _mpe(song, lines) or _one_line(song, lines)
    # Some of MPE's channels keep to one pitch by chance, and edits give a pitch's track a few more.
    pitches = (len({note.pitch for note in song.parts[index].notes}) for index in dealt)
    has_more_keys = set(dealt) > set(keys) and max(pitches) <= FEW_PITCHES
    return dealt if len(dealt) > 2 * len(keys) or has_more_keys else keys


def _one_to_a_pitch(family: Sequence[Performer]) -> list[int]:
    """As from a bell choir, or a file that tunes each note of the octave on its own channel."""
    if len(family) < FEWEST_DEALT:
        return []
    keys = [each.parts[0] for each in family if np.ptp(each.main.table[:, 2] % 12) == 0]
    return keys if len(keys) >= FEWEST_DEALT else []


def _mpe(song: Song, lines: Sequence[Performer]) -> list[int]:
    """The channels of a track that gives each note its own, even the notes of a chord."""
    tracks = {each.main.track for each in lines}
    if len(tracks) > 1 or len(lines) < FEWEST_PIECES:
        return []
    controls = song.controls[:OPENING_CONTROLS]
    declared = any(control.message in _MPE and control.track in tracks for control in controls)
    return [each.parts[0] for each in lines] if declared or _are_dealt(lines) else []


def _are_dealt(lines: Sequence[Performer]) -> bool:
    """Whether notes were dealt to them in turn: they share a range, but not their notes."""
    if len(lines) < FEWEST_DEALT or _has_echo(lines):
        return False
    notes = np.concatenate([each.table for each in lines])
    within = sum(each.table[:, 2].var() * len(each.table) for each in lines) / len(notes)
    distinct = len(set((np.rint(notes[:, 0] / TOGETHER) * 128 + notes[:, 2]).tolist()))
    share_range = bool(within > LEAST_SHARED_RANGE * notes[:, 2].var())
    return share_range and distinct >= LEAST_SINGLE * len(notes)


def _one_line(song: Song, family: Sequence[Performer]) -> list[int]:
    """The parts that take turns note by note, found by leaving out those that clash most."""
    pieces = {each.parts[0]: each for each in family}
    if not 2 <= len(pieces) <= MOST_PIECES:
        return []
    notes, owners = _merged(song, list(pieces))
    while len(pieces) > 1:
        onsets, durations, pitches, _ = notes.T
        gaps, switches = onsets[1:] - onsets[:-1], owners[1:] != owners[:-1]
        clashes = (gaps < TOGETHER) | (np.abs(pitches[1:] - pitches[:-1]) > 12)
        if len(pieces) < FEWEST_PIECES:  # more may ring over each other, as strings do
            clashes |= durations[:-1] > gaps + LEGATO
        clashes &= switches
        blamed = np.bincount(np.append(owners[1:][clashes], owners[:-1][clashes]))
        if clashes.mean() <= MOST_CLASHES and not _has_intruder(blamed, owners):
            interleaved = len(pieces) >= FEWEST_PIECES and switches.mean() >= LEAST_SWITCHES
            is_one = interleaved or _fill_a_track(song, list(pieces))
            return list(pieces) if is_one and not _has_echo(pieces.values()) else []
        del pieces[worst := int(blamed.argmax())]
        notes, owners = notes[owners != worst], owners[owners != worst]
    return []


def _fill_a_track(song: Song, parts: Sequence[int]) -> bool:
    track = song.parts[parts[0]].track
    return set(parts) == {index for index, part in enumerate(song.parts) if part.track == track}


def _has_echo(pieces: Iterable[Performer]) -> bool:
    """Whether two open with the same pitches, as echoes and the voices of a round do."""
    tunes = (each.attacks.pitches for each in pieces)
    openings = [tune[:ECHO_NOTES].tobytes() for tune in tunes if len(tune) >= ECHO_NOTES]
    return len(set(openings)) < len(openings)


def _has_intruder(blamed: Ints, owners: Ints) -> bool:
    """Whether a part, however small, clashes with most of its notes."""
    return bool((blamed > 2 + np.bincount(owners)[: len(blamed)] / 2).any())


def _merged(song: Song, parts: Sequence[int]) -> tuple[Floats, Ints]:
    """The notes of `parts` in order, and the part of each."""
    tables = [song.parts[index].table for index in parts]
    notes, owners = np.concatenate(tables), np.repeat(parts, list(map(len, tables)))
    order = notes[:, 0].argsort(kind="stable")
    return notes[order], owners[order]
