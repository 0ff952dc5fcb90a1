"""The chord names and sections that a MIDI file keeps in markers and text events."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from melodyeditor.errors import UserError
from melodyeditor.formats.midi.contents import Contents
from melodyeditor.formats.midi.events import Meta
from melodyeditor.formats.midi.text import Text, decode, find_texts
from melodyeditor.music.harmony.chords import Chord, parse_chord
from melodyeditor.music.song import Marker

KARAOKE_CHORD = "%"  # comes before a chord name among karaoke text, so that it is not sung

_LONGEST_NAME = 24  # bytes
_NAME = re.compile(rf'(?:[Cc]hord: *)?[{KARAOKE_CHORD}["]?([A-G][^]"]*|N\.?C\.?)[]"]?')
_COLON = re.compile(r":(?=[a-z\d])")  # after the root, as chord recognisers write "A:min7"
_LETTER = re.compile(r"[A-G][1-4o]?")  # a chord, or a section as in A1, A2, B, or "Go"
# Quarter notes from one letter to the next, beyond which they may be sections, and must be.
_SHORTEST_SECTION, _LONGEST_CHORD = 8, 16


class ChordText(NamedTuple):
    source: Text
    name: str
    chord: Chord | None


def find_symbols(
    tracks: Mapping[int, Contents], encoding: str, resolution: float
) -> list[ChordText]:
    """The chord names in time order, from text events if they have any and else from markers."""
    for kind in (Meta.TEXT, Meta.MARKER):
        symbols = sorted(
            symbol
            for number, contents in tracks.items()
            for symbol in _symbols(find_texts(number, contents, kind), kind, encoding)
        )
        if are_chords([(symbol.source.tick / resolution, symbol.name) for symbol in symbols]):
            return symbols
    return []


def find_markers(
    tracks: Mapping[int, Contents], symbols: Sequence[ChordText], encoding: str, resolution: float
) -> tuple[Marker, ...]:
    """Those that are not chord names. Of several at one time, which are credits, the first."""
    chords = {symbol.source for symbol in symbols}
    names: dict[int, str] = {}
    for number, contents in tracks.items():
        for text in find_texts(number, contents, Meta.MARKER):
            if text not in chords and (name := decode(text.text, encoding).strip()):
                names.setdefault(text.tick, name)
    return tuple(Marker(tick / resolution, names[tick]) for tick in sorted(names))


def are_chords(names: Sequence[tuple[float, str]]) -> bool:
    """Whether names that read as chords are meant so. One may be a key, and letters sections."""
    times = sorted({time for time, _ in names})
    if len(times) < 2:
        return False
    if not all(_LETTER.fullmatch(name) for _, name in names):
        return True
    letters = "".join(sorted({name[0] for _, name in names}))
    spacing = sorted(later - time for time, later in pairwise(times))[len(times) // 2 - 1]
    alphabetical = letters in "ABCDEFG" and (letters[0] == "A" or spacing > _SHORTEST_SECTION)
    return spacing <= _LONGEST_CHORD and not alphabetical


def _symbols(texts: Sequence[Text], kind: Meta, encoding: str) -> list[ChordText]:
    """Among a track's other text, such as the words "A" and "Am", a chord name must be marked."""
    found = [ChordText(text, *read) for text in texts if (read := _read(text.text, encoding))]
    others = sum(text.tick > 0 for text in texts) - sum(each.source.tick > 0 for each in found)
    if kind == Meta.MARKER or len(found) > others:
        return found
    return [symbol for symbol in found if symbol.source.text[:1] in b"%["]


@lru_cache(1024)
def _read(data: bytes, encoding: str) -> tuple[str, Chord | None] | None:
    match = len(data) <= _LONGEST_NAME and _NAME.fullmatch(decode(data, encoding).strip())
    if not match:
        return None
    try:
        return match[1], parse_chord(_COLON.sub("", match[1]))
    except UserError:
        return None
