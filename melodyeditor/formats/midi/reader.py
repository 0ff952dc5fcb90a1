"""From a MIDI file's bytes to a Song."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import islice, repeat
from math import remainder
from operator import itemgetter

from melodyeditor.errors import UserError
from melodyeditor.formats.limits import MAX_PARTS, check_count, check_length
from melodyeditor.formats.midi.chunks import FileLayout, find_layout
from melodyeditor.formats.midi.contents import NEVER, Contents, Pairs, sort_tracks
from melodyeditor.formats.midi.events import ESCAPE, Meta, Track, TrackEnd, payload, to_wire
from melodyeditor.formats.midi.instruments import Instruments, is_dealt_notes
from melodyeditor.formats.midi.markers import ChordText, find_markers, find_symbols
from melodyeditor.formats.midi.ordering import control_kinds
from melodyeditor.formats.midi.roles import read_roles
from melodyeditor.formats.midi.rp026 import split_mark
from melodyeditor.formats.midi.text import (
    ENCODINGS,
    Guess,
    Text,
    decode,
    find_syllables,
    guess_encoding,
    lyric_encoding,
)
from melodyeditor.music.harmony.chords import Chord
from melodyeditor.music.harmony.tonality import Key
from melodyeditor.music.lyrics import LyricEvent, Lyrics, parse_events
from melodyeditor.music.midi import DRUM_CHANNEL, SYSEX
from melodyeditor.music.notes import Note, Notes
from melodyeditor.music.song import Control, Part, Song
from melodyeditor.music.timeline import Changes, Meter, Tempo

Tracks = Mapping[int, Contents]  # by their place in the file

_DEFAULT_BPM = 120.0
_FRAME_RATES = {24: 24.0, 25: 25.0, 29: 30_000 / 1001, 30: 30.0}
_SMPTE = 0x8000
_CHANNEL_PREFIX = bytes([0xFF, Meta.CHANNEL_PREFIX, 1])
_TEXTS = (Meta.TRACK_NAME, Meta.INSTRUMENT, Meta.LYRIC, Meta.TEXT, Meta.MARKER)
_SAMPLE_LENGTH = 24  # characters
_NEAR_BEAT = 0.025  # quarter notes: sequencers end a track a tick or two early or late
_LONGEST_CLOSING_REST = 32  # quarter notes; a later end is a stray event's
_MOST_DAMAGE_REPORTS = 8


def read_midi(data: bytes, title: str, encoding: str | None) -> Song:
    layout = find_layout(data)
    tracks = song_tracks(layout)
    resolution, tempo = _clock(layout.division, tracks)
    end = max(map(_last_release, tracks.values())) / resolution
    check_length(end)  # of the notes only: a stray late event does no harm
    check_count(sum(len(contents.notes) for contents in tracks.values()), MAX_PARTS, "parts")
    guess = Guess(encoding) if encoding else _encoding(tracks)
    encoding = guess.encoding
    controls = [
        control for number in tracks for control in _controls(number, tracks[number], resolution)
    ]
    controls.sort(key=itemgetter(0))
    parts = tuple(_parts(tracks, Instruments(controls), resolution, encoding))
    damage = [*layout.warnings, *_damage_reports(tracks, resolution)]
    if not parts:
        raise UserError(_why_no_notes(tracks, damage))
    warnings = [*damage, *_remarks(layout, tracks)]
    if all(part.drums and part.channel != DRUM_CHANNEL for part in parts):
        parts = tuple(replace(part, drums=False) for part in parts)
        warnings.append("Every part asks for a drum kit; they open pitched, as in General MIDI.")
    syllables = find_syllables(tracks)
    if guess.rivals and any(map(guess.is_unsure_of, _shown_texts(tracks, syllables))):
        warnings.append(
            f"The text's encoding was guessed to be {encoding}. If it looks wrong, choose another."
        )
    symbols = find_symbols(tracks, encoding, resolution)
    length = _written_length(tracks, resolution, end)
    return Song(
        parts=parts,
        tempo=tempo,
        meters=_meters(tracks, resolution),
        signatures=_signatures(tracks, resolution),
        symbols=_chords(symbols, resolution, max(end, length)),
        controls=tuple(controls),
        verses=(_lyrics(syllables, resolution, encoding),) if syllables else (),
        markers=find_markers(tracks, symbols, encoding, resolution),
        length=length,
        title=title,
        resolution=resolution,
        encoding=encoding,
        warnings=tuple(warnings),
        source=data,
    )


def song_tracks(layout: FileLayout) -> Tracks:
    """All tracks; of a type 2 file, whose tracks are separate pieces, the first with a tune."""
    tracks = dict(enumerate(sort_tracks(layout.tracks())))
    if layout.kind == 2:
        for number, contents in tracks.items():
            if any(voice.channel != DRUM_CHANNEL for voice in contents.notes):
                return {number: contents}
    return tracks


def text_sample(data: bytes, encoding: str) -> str:
    """A few of a file's words in `encoding`, or nothing if they are the same in every one."""
    sample = " ".join(" ".join(decode(text, encoding) for text in _samples(data)).split())
    return "".join(filter(str.isprintable, sample))[:_SAMPLE_LENGTH]


@lru_cache(1)  # a menu asks for every encoding in turn
def _samples(data: bytes) -> list[bytes]:
    tracks = song_tracks(find_layout(data))
    texts = _shown_texts(tracks, find_syllables(tracks))
    words = (word for text in texts for word in text.split() if not word.isascii())
    return list(islice(words, _SAMPLE_LENGTH))


def _shown_texts(tracks: Tracks, syllables: Sequence[Text]) -> Iterator[bytes]:
    """The words, the parts' names and the markers, where the choice of encoding bears on them."""
    texts = [syllable.text for syllable in syllables]
    for contents in tracks.values():
        texts += _names(contents, tracks).values() if contents.notes else ()
        texts += (text for _, text in contents.data(Meta.MARKER))
    return (text for text in texts if not (text.isascii() or split_mark(text)[0]))


def _encoding(tracks: Tracks) -> Guess:
    declared = lyric_encoding(tracks)
    if declared and declared in ENCODINGS.values():
        return Guess(declared)
    kinds = [kind for kind in _TEXTS if not (declared and kind == Meta.LYRIC)]
    return guess_encoding(
        text for contents in tracks.values() for kind in kinds for _, text in contents.data(kind)
    )


def _lyrics(syllables: Sequence[Text], resolution: float, encoding: str) -> Lyrics:
    events = []
    for tick, _, _, text, after in syllables:
        events.append(LyricEvent(tick / resolution, decode(text, encoding)))
        if after:
            events.append(LyricEvent(tick / resolution, after))
    return parse_events(events)


def _chords(symbols: Sequence[ChordText], resolution: float, end: float) -> Changes[Chord | None]:
    changes = ((symbol.source.tick / resolution, symbol.chord) for symbol in symbols)
    return Changes.of(None, ((time, chord) for time, chord in changes if chord or time < end))


def _written_length(tracks: Tracks, resolution: float, last_release: float) -> float:
    """Where a track ends after a closing rest, or 0. An end between beats is only a last event."""
    ends = (contents.track.end / resolution for contents in tracks.values())
    eighths = (round(2 * end) / 2 for end in ends if abs(remainder(end, 0.5)) <= _NEAR_BEAT)
    rests = (end for end in eighths if 0 < end - last_release <= _LONGEST_CLOSING_REST)
    return max(rests, default=0.0)


def _last_release(contents: Contents) -> int:
    track, voices = contents.track, contents.notes.values()
    return max(
        (track.end if NEVER in offs else track.ticks[max(offs)] for _, offs in voices), default=0
    )


def _timed(tracks: Tracks, kind: Meta, size: int) -> list[tuple[int, bytes]]:
    """Meta events of at least `size` bytes from every track, since any may hold them."""
    found = (event for contents in tracks.values() for event in contents.data(kind))
    return sorted((event for event in found if len(event[1]) >= size), key=itemgetter(0))


def _tempos(tracks: Tracks) -> list[tuple[int, float]]:
    periods = ((tick, int.from_bytes(data[:3])) for tick, data in _timed(tracks, Meta.TEMPO, 3))
    return [(tick, 60e6 / microseconds) for tick, microseconds in periods if microseconds]


def _clock(division: int, tracks: Tracks) -> tuple[float, Tempo]:
    """Ticks a quarter note, and the tempo."""
    tempos = _tempos(tracks)
    if 0 < division < _SMPTE:
        return division, Tempo.of(_DEFAULT_BPM, [(tick / division, bpm) for tick, bpm in tempos])
    ticks_a_second = _FRAME_RATES.get(0x100 - (division >> 8), 0) * (division & 0xFF)
    if not ticks_a_second:
        raise UserError("the header has an invalid time division")
    bpm = tempos[0][1] if tempos else _DEFAULT_BPM
    return ticks_a_second * 60 / bpm, Tempo.of(bpm)


def _meters(tracks: Tracks, resolution: float) -> Changes[Meter]:
    changes = [
        (tick / resolution, Meter(data[0], 2 ** data[1]))
        for tick, data in _timed(tracks, Meta.METER, 2)
        if data[0] and data[1] <= 6
    ]
    return Changes.of(Meter(), changes)


def _signatures(tracks: Tracks, resolution: float) -> Changes[Key | None]:
    changes = [
        (tick / resolution, Key.from_signature(sharps, minor=data[1] == 1))
        for tick, data in _timed(tracks, Meta.KEY, 2)
        if abs(sharps := int.from_bytes(data[:1], signed=True)) <= 7
    ]
    return Changes.of(None, changes)


def _controls(number: int, contents: Contents, resolution: float) -> Iterator[Control]:
    """Only what is safe to send: sysex is joined from its packets, and left out unless whole."""
    ticks, messages = contents.track.ticks, contents.track.messages
    kinds = control_kinds(contents)
    packets: list[bytes] = []
    for index, port in contents.controls:
        message = messages[index]
        if message[0] >= SYSEX:
            if message[0] == SYSEX:
                packets = [message[:1]]
            if packets:
                packets.append(payload(message))
            if not packets or packets[-1][-1:] != bytes([ESCAPE]):
                continue
            message, packets = b"".join(packets), []
            if not message[1:-1].isascii():
                continue
        elif (message[1] | message[-1]) > 0x7F:
            message = to_wire(message)
        time = ticks[index] / resolution
        yield tuple.__new__(kinds.get(index, Control), (time, message, number, port))


def _parts(
    tracks: Tracks, instruments: Instruments, resolution: float, encoding: str
) -> Iterator[Part]:
    for number, contents in tracks.items():
        names, roles = _names(contents, tracks), read_roles(contents)
        for voice, pairs in contents.notes.items():
            first = contents.track.ticks[pairs.ons[0]] / resolution
            program, drums = instruments.at(voice, first)
            drums = drums and not is_dealt_notes(contents, voice)
            if notes := _notes(contents.track, pairs, resolution, drums):
                name = decode(names.get(voice.channel) or names.get(None, b""), encoding).strip()
                place = number, voice.channel, voice.port
                yield Part(name, notes, *place, program, drums, is_melody=roles.get(voice.channel))


def _notes(track: Track, pairs: Pairs, resolution: float, drums: bool) -> Notes:
    """Notes of no length are hidden, unless they are drum hits, which sound regardless."""
    ticks, messages, end = track.ticks, track.messages, track.end
    rows = [
        (onset / resolution, length / resolution, pitch, velocity if velocity < 0x80 else 0x7F)
        for on, off in zip(*pairs, strict=True)
        for onset, (_, pitch, velocity) in [(ticks[on], messages[on])]
        if (length := (end if off == NEVER else ticks[off]) - onset or drums) and pitch < 0x80
    ]
    rows.sort()
    return tuple(map(tuple.__new__, repeat(Note), rows))  # twice as fast as calling Note


def _names(contents: Contents, tracks: Tracks) -> dict[int | None, bytes]:
    """The track's name, or failing that its instrument's; and those given to single channels."""
    # The name of a track that holds a whole band is the song's, not a part's.
    titled = len(tracks) == 1 and len(contents.notes) > 1
    names: dict[int | None, bytes] = {}
    messages = contents.track.messages
    for kind in (Meta.TRACK_NAME, Meta.INSTRUMENT):
        for index in contents.metas[kind]:
            if (name := payload(messages[index])).strip(b"\0 "):
                before = messages[index - 1] if index else b""
                if len(contents.notes) > 1 and before[:3] == _CHANNEL_PREFIX:
                    names.setdefault(before[3], name)
                elif not titled:
                    names.setdefault(None, name)
    return names


def _why_no_notes(tracks: Tracks, damage: Sequence[str]) -> str:
    if damage:
        return f"the file is damaged, and nothing in it can be played. {' '.join(damage[:2])}"
    if any(contents.notes for contents in tracks.values()):
        return "the file is damaged: each of its notes has no length, or no valid pitch"
    return "the file has no notes"


def _damage_reports(tracks: Tracks, resolution: float) -> Sequence[str]:
    damage = [
        f"Track {number + 1} {fault}."
        for number, contents in tracks.items()
        for fault in _damage(contents.track, resolution)
    ]
    more = len(damage) - _MOST_DAMAGE_REPORTS
    return damage if more <= 0 else [*damage[:-more], f"{more} more tracks are damaged."]


def _remarks(layout: FileLayout, tracks: Tracks) -> Sequence[str]:
    warnings = []
    if len(tracks) < len(layout.bodies):
        warnings.append(
            f"The file holds {len(layout.bodies)} separate sequences. "
            f"Only number {min(tracks) + 1} is open; the others are kept on export."
        )
    if layout.division >= _SMPTE and len({bpm for _, bpm in _tempos(tracks)}) > 1:
        warnings.append("The file is timed in SMPTE frames; beats follow its first tempo only.")
    return warnings


def _damage(track: Track, resolution: float) -> Iterator[str]:
    if track.steps_back:
        yield "has a negative time; what would be early starts as soon as it can"
    at, unread = f"at beat {int(track.end / resolution) + 1:,}", f"{len(track.unread):,} bytes"
    if track.ending is TrackEnd.CUT:
        yield f"is cut short {at}; whatever followed is missing"
    elif track.ending is TrackEnd.GARBLED:
        yield f"is damaged {at}; its last {unread} could not be read"
    elif len(track.unread.strip(b"\0")) > 4:
        yield f"ends {at}; the {unread} after its end mark are not played"
