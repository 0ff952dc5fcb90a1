"""From a Song to a fresh type 1 file."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from enum import IntEnum, auto
from itertools import count, pairwise
from math import ceil
from operator import itemgetter

from melodyeditor.formats.midi.chunks import assemble
from melodyeditor.formats.midi.contents import Voice, note_off, note_on
from melodyeditor.formats.midi.events import Meta, from_wire, join_track, meta_event
from melodyeditor.formats.midi.instruments import reset_standard
from melodyeditor.formats.midi.markers import are_chords
from melodyeditor.formats.midi.roles import role_event
from melodyeditor.music.harmony.chords import NO_CHORD
from melodyeditor.music.harmony.tonality import Key
from melodyeditor.music.midi import CHANNEL, KIND, PROGRAM, SYSEX
from melodyeditor.music.notes import Note
from melodyeditor.music.ordering import order_of
from melodyeditor.music.song import Part, Song
from melodyeditor.music.timeline import Changes, Meter
from melodyeditor.music.words.vocals import lyric_matches

_FALLBACK_RESOLUTION = 960  # for songs timed in SMPTE frames
_CLOCKS = 24  # to a quarter note
_RESET_SECONDS = 0.2  # a module ignores what it is sent for 50 to 200 ms after a reset


class Rank(IntEnum):
    """The order of events on one tick."""

    HEADING = auto()
    RESET = auto()
    MARK = auto()
    EARLY_CONTROL = auto()
    NOTE_OFF = auto()
    CONTROL = auto()
    LYRIC = auto()
    NOTE_ON = auto()
    LATE_CONTROL = auto()


Event = tuple[float, Rank, bytes]
_CONTROL_RANKS = {-1: Rank.EARLY_CONTROL, 0: Rank.CONTROL, 1: Rank.LATE_CONTROL}


def write_midi(song: Song) -> bytes:
    """A conductor track, then a track a part. Text is written as UTF-8."""
    whole = song.resolution == int(song.resolution) and song.resolution < 0x8000
    resolution = int(song.resolution) if whole else _FALLBACK_RESOLUTION
    conductor, *parts = _tracks(song, resolution)
    if song.lyrics and parts:
        parts[_singer(song)] += _texts(lyric_events(song), Rank.LYRIC, Meta.LYRIC)
    conductor += _texts(song.markers, Rank.MARK, Meta.MARKER)
    conductor += _texts(chord_events(song), Rank.MARK, Meta.TEXT)
    tracks, lead_in = _after_resets([conductor, *parts], song)
    end = lead_in + song.length
    return assemble([_body(events, resolution, end) for events in tracks], resolution)


def part_tracks(song: Song, resolution: float) -> list[bytes]:
    """The body of a track for each part, with the controls of that part's own track."""
    tracks = {part.track for part in song.parts}
    controls = tuple(c for c in song.controls if c.track in tracks)
    _, *parts = _tracks(replace(song, controls=controls), resolution)
    return [_body(events, resolution, song.length) for events in parts]


def tempo_events(song: Song) -> Iterator[tuple[float, bytes]]:
    return ((time, round(60e6 / bpm).to_bytes(3)) for time, bpm in song.tempo)


def meter_events(song: Song) -> Iterator[tuple[float, bytes]]:
    for time, meter in _barred_meters(song):
        click = max(round(_CLOCKS * meter.beat), 1)
        yield time, bytes([meter.numerator, meter.denominator.bit_length() - 1, click, 8])


def key_events(song: Song) -> Iterator[tuple[float, bytes]]:
    for time, key in song.signatures:
        if key:
            yield time, bytes([key.sharps % 0x100, key.mode == "minor"])


def chord_events(song: Song) -> list[tuple[float, str]]:
    """Names that could be taken for a key or for section letters are closed by N.C."""
    names = [
        (time, chord.name(song.signatures.at(time) or Key(0)) if chord else NO_CHORD)
        for time, chord in song.symbols
        if chord or time
    ]
    closed = not names or are_chords(names) or song.end <= names[-1][0]
    return names if closed else [*names, (song.end, NO_CHORD)]


def lyric_events(song: Song) -> Iterator[tuple[float, str]]:
    """By RP-017: a space ends a word, a carriage return a line, and a line feed a stanza."""
    for syllable in song.lyrics:
        yield syllable.time, syllable.text + " " * (not syllable.continues)
        if syllable.ends_line and syllable is not song.lyrics[-1]:
            yield syllable.time, "\r"
            if syllable.ends_stanza:
                yield syllable.time, "\n"


def _tracks(song: Song, resolution: float) -> list[list[Event]]:
    tracks = [list(_conductor(song)), *(list(_part(part, resolution)) for part in song.parts)]
    _add_controls(song, tracks)
    return tracks


def note_ticks(note: Note, resolution: float) -> tuple[int, int]:
    """Where a note begins and ends, at least a tick apart."""
    onset = round(note.onset * resolution)
    return onset, max(round(note.end * resolution), onset + 1)


def _texts(texts: Iterable[tuple[float, str]], rank: Rank, kind: Meta) -> list[Event]:
    return [(time, rank, meta_event(kind, text.encode(errors="replace"))) for time, text in texts]


def _after_resets(tracks: list[list[Event]], song: Song) -> tuple[list[list[Event]], float]:
    """Gives a module time after each opening reset, in whole bars before the notes if need be."""
    resets = sum(rank == Rank.RESET for events in tracks for _, rank, _ in events)
    if not resets:
        return tracks, 0.0
    pause, bar = _RESET_SECONDS * song.tempo.at(0) / 60, _barred_meters(song).at(0).bar
    ready, turns = resets * pause, count()
    first = min((part.notes[0].onset for part in song.parts if part.notes), default=ready)
    lead_in = bar * max(ceil((ready - first) / bar), 0)

    def delayed(time: float, rank: Rank) -> float:
        if rank == Rank.RESET:
            return next(turns) * pause
        if (time, rank) == (0, Rank.CONTROL):
            return ready
        if rank in _CONTROL_RANKS.values():
            return max(time + lead_in, ready)
        return 0 if (time, rank) == (0, Rank.HEADING) else time + lead_in

    return [[(delayed(t, rank), rank, m) for t, rank, m in events] for events in tracks], lead_in


def _body(events: list[Event], resolution: float, end: float) -> bytes:
    ticked = [(round(time * resolution), rank, message) for time, rank, message in events]
    ticked.sort(key=itemgetter(0, 1))
    return join_track(map(itemgetter(0, 2), ticked), round(end * resolution))


def _conductor(song: Song) -> Iterator[Event]:
    if song.title:
        yield 0, Rank.HEADING, meta_event(Meta.TRACK_NAME, song.title.encode(errors="replace"))
    for kind, events in (
        (Meta.METER, meter_events),
        (Meta.KEY, key_events),
        (Meta.TEMPO, tempo_events),
    ):
        yield from ((time, Rank.HEADING, meta_event(kind, data)) for time, data in events(song))


def _barred_meters(song: Song) -> Changes[Meter]:
    """Gives a pickup or other odd bar its own metre, so a sequencer's bars match the score's."""
    changes = list(song.meters)
    for start, end in pairwise(sorted({0.0, *song.bar_lines})):
        meter = song.meters.at(start)
        wholes, unit = round((end - start) / 4, 9).as_integer_ratio()
        beats = wholes * max(meter.denominator // unit, 1)
        if unit <= 64 and 0 < beats < 0x100:
            fitted = Meter(beats, max(unit, meter.denominator))
            changes += [(start, fitted), (end, song.meters.at(end))]
    return Changes.of(Meter(), changes)


def _part(part: Part, resolution: float) -> Iterator[Event]:
    if part.name:
        yield 0, Rank.HEADING, meta_event(Meta.TRACK_NAME, part.name.encode())
    if part.port:
        yield 0, Rank.HEADING, meta_event(Meta.PORT, bytes([part.port]))
    if part.is_melody is not None:
        yield 0, Rank.HEADING, role_event(part)
    for note in part.notes:
        on, off = note_ticks(note, resolution)
        yield on / resolution, Rank.NOTE_ON, note_on(part.channel, note.pitch, note.velocity)
        yield off / resolution, Rank.NOTE_OFF, note_off(part.channel, note.pitch)


def _add_controls(song: Song, tracks: list[list[Event]]) -> None:
    """Each goes with its own part, or the first on its channel, or else the first of its track."""
    own: dict[tuple[int, Voice], int] = {}
    on_channel: dict[Voice, int] = {}
    on_port, in_track = {0: 0}, dict[tuple[int, int], int]()
    for number, part in enumerate(song.parts, start=1):
        own.setdefault((part.track, Voice(part.port, part.channel)), number)
        on_channel.setdefault(Voice(part.port, part.channel), number)
        on_port.setdefault(part.port, number)
        in_track.setdefault((part.track, part.port), number)
    for control in song.controls:
        time, message, track, port = control
        voice = Voice(port, message[0] & CHANNEL)
        home = own.get((track, voice)) or on_channel.get(voice) or in_track.get((track, port))
        if message[0] == SYSEX:
            home = on_port.get(port)
        if home is not None:
            is_reset = message[0] == SYSEX and time == 0 and reset_standard(message)
            rank = Rank.RESET if is_reset else _CONTROL_RANKS[order_of(control)]
            tracks[home].append((time, rank, from_wire(message)))
    programmed = {(c.port, c.message[0]) for c in song.controls if c.message[0] & KIND == PROGRAM}
    for (port, channel), home in on_channel.items():
        if (port, PROGRAM | channel) not in programmed:
            program = bytes([PROGRAM | channel, song.parts[home - 1].program])
            tracks[home].append((0, Rank.CONTROL, program))


def _singer(song: Song) -> int:
    """The part that the lyrics sit on best."""
    matches = lyric_matches(song)
    return matches.index(max(matches))
