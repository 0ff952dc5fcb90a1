import json
import os

import mido
import pytest

from melodyeditor.errors import UserError
from melodyeditor.formats.midi.patch import patch_midi
from melodyeditor.formats.midi.text import ENCODINGS
from melodyeditor.formats.songs import find_songs, parse_song, read_song
from melodyeditor.music.harmony.tonality import Key
from melodyeditor.music.timeline import Meter
from tests.formats.making import QUIRKS, meta, midi, note, play, score, timing, track

CASES = json.loads((QUIRKS / "cases.json").read_text("utf-8"))
FILES = QUIRKS.with_name("cases")
TUNE = track(*play(0, 1, 60), *play(1, 1, 62))


def cases(having):
    return pytest.mark.parametrize("name", [name for name in CASES if having in CASES[name]])


@cases("notes")
def test_quirks_read_as_they_should(name):
    case, song = CASES[name], read_song(QUIRKS / name)
    (melody,) = (part for part in song.parts if timing(part) == list(map(tuple, case["notes"])))
    assert song.tempo.at(0) == pytest.approx(case["bpm"])
    for field, value in case.get("melody_at", {}).items():
        assert getattr(melody, field) == value
    if "warn" in case:
        assert case["warn"] in " ".join(song.warnings)
    elif name not in ("type2.mid", "text_shift_jis.mid"):
        assert not song.warnings
    assert patch_midi(song, song) == (QUIRKS / name).read_bytes()


@cases("cause")
def test_refusals_name_their_cause(name):
    with pytest.raises(UserError, match=CASES[name]["cause"]):
        read_song(QUIRKS / name)


@pytest.mark.parametrize("name", [n for n in CASES if {"lyrics", "track_name"} & CASES[n].keys()])
def test_text_is_right_by_guess_or_from_the_menu(name):
    case = CASES[name]
    too_short_to_guess = name == "text_shift_jis.mid"
    song = read_song(
        QUIRKS / name, ENCODINGS["Japanese (Shift JIS)"] if too_short_to_guess else None
    )
    assert [lyric.event.text for lyric in song.lyrics] == case.get("lyrics", [])
    assert song.parts[0].name == case.get("track_name", "")
    assert song.encoding in ENCODINGS.values()


def test_an_unknown_encoding_is_refused():
    with pytest.raises(UserError, match="not a text encoding"):
        read_song(QUIRKS / "text_gbk.mid", "klingon")


def test_a_kit_that_general_midi_would_play_pitched_opens_with_a_warning():
    song = parse_song(midi(track((0, "b00078"), (0, "c000"), *play(0, 1, 60))))
    assert not song.parts[0].drums
    assert "drum kit" in song.warnings[0]


def test_a_verse_of_shift_jis_is_guessed():
    verse = "うさぎおいしかのやま こぶなつりしかのかわ 夢は今もめぐりて 忘れがたき故郷"
    song = parse_song(midi(track(meta(0, 5, verse.encode("shift_jis")), *play(0, 1, 60))))
    assert song.lyrics[0].event.text == verse


def test_tempo_metre_and_key_change():
    changes = track(
        meta(0, 0x58, b"\3\2\x18\x08"),
        meta(3, 0x58, b"\6\3\x18\x08"),
        meta(3, 0x59, b"\xfd\1"),
        meta(6, 0x51, (1_000_000).to_bytes(3)),
        meta(7, 0x51, bytes(3)),
    )
    song = parse_song(midi(changes, TUNE))
    assert list(song.meters) == [(0, Meter(3, 4)), (3, Meter(6, 8))]
    assert list(song.signatures) == [(0, None), (3, Key(0, "minor"))]
    assert list(song.tempo) == [(0, 120), (6, 60)]


@pytest.mark.parametrize(
    ("setup", "drums"),
    [
        (["f00a41104212401a15010ff7"], True),  # GS rhythm part
        (["f00843104c080a0702f7"], True),  # XG part mode
        (["f00843104c00007e00f7", "ba007f", "ca00"], True),  # XG kit bank
        (["ba0078", "ca00"], True),  # GM2 rhythm bank
        (["ba007f", "ca00"], False),  # without XG, GS's bank of MT-32 sounds
        (["ba0078"], False),  # a bank that no program change takes up
        (["f00843104c00007e00f7", "ba007f", "ca00", "ba0000", "ca49"], False),  # and back
    ],
)
def test_drums_off_channel_ten(setup, drums):
    song = parse_song(midi(track(*((0, m) for m in setup)), TUNE, track(*play(0, 1, 36, 10))))
    assert [part.drums for part in song.parts] == [False, drums]


@pytest.mark.parametrize("name", ["xg_back_to_melodic.mid", "xg_ch10_melodic.mid"])
def test_bank_0_is_melodic_in_xg(name):
    parts = read_song(FILES / name).parts
    assert [(part.drums, part.program) for part in parts] == [(False, 73), (False, 0)]


@pytest.mark.parametrize("resets", [[], ["f00843104c00007e00f7", "f00a4110421240007f0041f7"]])
def test_bank_0_on_channel_ten_is_drums_outside_xg(resets):
    setup = track(*((0, message) for message in [*resets, "b90000", "c900"]))
    assert parse_song(midi(setup, TUNE, track(*play(0, 1, 36, 9)))).parts[1].drums


@pytest.mark.parametrize(("channels", "drums"), [(15, False), (8, True)])
def test_an_mpe_zone_has_no_drum_channel(channels, drums):
    zone = (0, "b06500"), (0, "b06406"), (0, bytes([0xB0, 6, channels]))
    assert parse_song(midi(track(*zone, *play(0, 1, 60, 9)))).parts[0].drums == drums


@pytest.mark.parametrize("turns", [range(1, 16), range(14, 7, -1)], ids=["upwards", "downwards"])
@pytest.mark.parametrize(("together", "drums"), [(1, 0), (15, 1)])
def test_notes_dealt_to_each_channel_in_turn_are_not_drums(together, drums, turns):
    notes = (e for n in range(40) for e in play(n // together, 1, 60, turns[n % len(turns)]))
    assert sum(part.drums for part in parse_song(midi(track(*notes))).parts) == drums


def test_drums_alone_open_and_keep_hits_of_no_length():
    (part,) = parse_song(midi(track(*play(0, 0, 36, 9)))).parts
    assert part.drums and len(part.notes) == 1


def test_device_names_separate_ports():
    parts = read_song(FILES / "device_name.mid").parts
    assert [(p.port, p.channel, p.program) for p in parts] == [(0, 0, 73), (1, 0, 33)]


def test_a_device_keeps_the_port_that_a_track_gives_it():
    headings = [meta(0, 9, b"B")], [meta(0, 9, b"A"), meta(0, 0x21, b"\0")], [meta(0, 9, b"A")]
    song = parse_song(midi(*(track(*heading, *play(0, 1, 60)) for heading in headings)))
    assert [part.port for part in song.parts] == [1, 0, 0]


def test_a_loop_keeps_its_closing_rest():
    assert read_song(FILES / "loop_ending_in_a_rest.mid").end == 32


@pytest.mark.parametrize(("end", "length"), [(16, 16), (8 + 1 / 96, 8), (8.3, 2), (90_000, 2)])
def test_a_stray_late_event_is_no_closing_rest(end, length):
    assert parse_song(midi(TUNE, track((end, "b00700")))).end == length


def test_a_note_before_its_clip_starts_with_the_clip():
    song = read_song(FILES / "clip_with_negative_first_delta.mid")
    early = 4 / 96
    assert len(song.parts[0].notes) == 32
    assert [note.onset for note in song.parts[0].notes[:2]] == pytest.approx([0, 1 - early])
    assert "negative time" in song.warnings[0]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (midi(b"\0\x3c\x50" + TUNE), "Track 1 is damaged at beat 1"),
        (midi(track(meta(0, 3, b"Title")), TUNE)[:-20], "cut short"),
        (midi(track(*play(0, 0, 60))), "no length"),
        (bytes(4) + midi(TUNE)[4:], "no MIDI header"),
    ],
)
def test_a_file_that_lost_its_notes_says_how(data, cause):
    with pytest.raises(UserError, match=cause) as refusal:
        parse_song(data)
    assert "no notes" not in str(refusal.value)


def test_a_score_of_rests_opens():
    song = parse_song(score([note("R"), note("R")]))
    assert (song.parts, song.end) == ((), 8)


def test_ports_change_within_a_track():
    events = (
        (0, "c005"),
        meta(0, 0x21, b"\2"),
        *play(0, 1, 60),
        meta(2, 0x21, b"\3"),
        *play(2, 1, 62),
    )
    parts = parse_song(midi(track(*events))).parts
    assert [(p.port, p.program, timing(p)) for p in parts] == [
        (2, 5, [(0, 1, 60)]),
        (3, 0, [(2, 1, 62)]),
    ]


def test_a_type_0_title_names_no_part_but_a_channel_prefix_does():
    names = meta(0, 3, b"Unchained Melody"), meta(0, 0x20, b"\1"), meta(0, 4, b"Bass")
    song = parse_song(midi(track(*names, *play(0, 1, 60), *play(0, 1, 36, 1)), kind=0))
    assert [part.name for part in song.parts] == ["", "Bass"]


def test_controls_are_safe_to_send():
    events = (0, "b007ff"), (0, "f0027d01"), (1, "f70202f7"), (1, "f0037dfff7"), (1, "f701fa")
    song = parse_song(midi(track(*events, (2, "d040")), TUNE))
    assert [control.message.hex() for control in song.controls] == ["b0077f", "f07d0102f7", "d040"]


def test_lyrics_given_twice_count_once():
    texts = track(meta(0, 1, b"@KMIDI KARAOKE FILE"), meta(0, 1, b"\\La"), meta(1, 1, b" di"))
    lyrics = track(meta(0, 5, b"La "), meta(0.5, 5, b"\r"), meta(1, 5, b"di "))
    assert [lyric.time for lyric in parse_song(midi(texts, lyrics, TUNE)).lyrics] == [0, 1]


def test_a_damaged_track_says_what_is_missing_and_spares_the_rest():
    damaged = track(*play(0, 4, 48))[:-4] + b"\xff" * 20
    song = parse_song(midi(damaged, TUNE))
    assert [len(part.notes) for part in song.parts] == [1, 2]
    assert song.warnings == ("Track 1 is damaged at beat 5; its last 20 bytes could not be read.",)


@pytest.mark.parametrize("stated", [0, 5, len(TUNE) + 3, 2**32 - 1])
def test_wrong_track_lengths_lose_nothing(stated):
    data = midi(TUNE, TUNE)
    song = parse_song(data[:18] + stated.to_bytes(4) + data[22:])
    assert [len(part.notes) for part in song.parts] == [2, 2]
    assert "track length" in song.warnings[0]


def test_what_is_not_a_file_is_refused(tmp_path):
    with pytest.raises(UserError, match="folder"):
        read_song(tmp_path)
    with pytest.raises(UserError, match="cannot be read"):
        read_song(tmp_path / "gone.mid")
    if hasattr(os, "mkfifo"):
        os.mkfifo(tmp_path / "pipe.mid")
        with pytest.raises(UserError, match="not a plain file"):
            read_song(tmp_path / "pipe.mid")


def test_find_songs(tmp_path):
    (tmp_path / "b.mid").mkdir()
    for name in ("b.mid/c.MXL", "a.kar", "._a.kar", "notes.txt"):
        (tmp_path / name).touch()
    assert find_songs(tmp_path) == [tmp_path / "a.kar", tmp_path / "b.mid/c.MXL"]


def test_every_wild_file_opens(corpora):
    paths = find_songs(corpora / "wild-midi")
    assert len(paths) == 397
    for path in paths:
        assert read_song(path).end < 2500, path.name


def test_the_suite_is_refused_only_for_having_no_notes(corpora):
    refused = []
    for path in find_songs(corpora / "midi-suite"):
        try:
            read_song(path)
        except UserError:
            refused += [m for t in mido.MidiFile(path).tracks for m in t if m.type == "note_on"]
    assert not refused


def test_onsets_agree_with_mido(corpora):
    for path in find_songs(corpora / "pop909")[:5]:
        file, expected = mido.MidiFile(path), set()
        for messages in file.tracks:
            tick = 0
            for message in messages:
                tick += message.time
                if message.type == "note_on" and message.velocity:
                    expected.add((tick / file.ticks_per_beat, message.note, message.velocity))
        notes = (note for part in read_song(path).parts for note in part.notes)
        assert {(note.onset, note.pitch, note.velocity) for note in notes} == expected
