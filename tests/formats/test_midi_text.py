"""The words, chord names and markers of MIDI files."""

import pytest

from melodyeditor.formats.midi.reader import text_sample
from melodyeditor.formats.songs import parse_song, read_song
from melodyeditor.music.harmony.chords import Chord
from melodyeditor.music.words.hyphenation import lines_of
from tests.formats.making import QUIRKS, meta, midi, play, track

FILES = QUIRKS.with_name("cases")
TEXT, NAME, LYRIC, MARKER = 1, 3, 5, 6
TUNE = track(*play(0, 1, 60), *play(200, 1, 62))


def with_texts(kind, texts, every=1, also=()):
    data = (text if isinstance(text, bytes) else text.encode() for text in texts)
    events = (meta(place * every, kind, text) for place, text in enumerate(data))
    return parse_song(midi(track(*also, *events), TUNE))


@pytest.mark.parametrize(
    ("kind", "events"),
    [
        (LYRIC, "Twin|kle |\r|my |star "),
        (LYRIC, "Twin|kle\r|my| |star|\r\n"),
        (LYRIC, "Twin-|kle|\n|my|star"),
        (LYRIC, "Twin -|kle|/my|star"),
        (LYRIC, "{#Title=Star}|{#}|Twin|kle |\\r|my |star "),
        (LYRIC, "Twin|kle\\r|my |star "),
        (LYRIC, "@TStar|\\Twin|kle|/|my| star"),
        (LYRIC, "{@LATIN}Twin|kle[kul] \\n|my |star "),
        (TEXT, "@KMIDI KARAOKE FILE|\\Twin|kle|/my|%Am| star"),
    ],
)
def test_words_and_lines_as_files_write_them(kind, events):
    assert list(lines_of(with_texts(kind, events.split("|")).lyrics)) == ["Twin-kle", "my star"]


@pytest.mark.parametrize(
    "events",
    ["a |\r|b |\r|\n|c |\r|d ", "\\a|/b|\\c|/d", "a\r\n|b\r\n|\r\n|c\r\n|d", "a\n|b\n\n|c\n|d\n"],
)
def test_a_break_deeper_than_the_others_parts_two_stanzas(events):
    assert list(lines_of(with_texts(LYRIC, events.split("|")).lyrics)) == ["a", "b", "", "c", "d"]


def test_one_stray_space_does_not_join_all_the_other_words():
    song = with_texts(LYRIC, ["oh ", *["la"] * 15])
    assert not any(syllable.continues for syllable in song.lyrics)


@pytest.mark.parametrize(("name", "words"), [("rp26.mid", "さくら"), ("rp26_utf16.mid", "さく")])
def test_declared_encodings_are_read(name, words):
    song = read_song(FILES / name)
    assert [s.text for s in song.lyrics] == [s.event.text for s in song.lyrics] == list(words)
    assert not song.warnings


@pytest.mark.parametrize(
    ("events", "words"),
    [
        ([b"{@JP}", "表".encode("cp932"), b"{@LATIN}\xe9t\xe9", b"\\[a\\]"], ["表", "été", "[a]"]),
        (["\ufeffさ".encode("utf-16-be"), "く".encode("utf-16-be"), b"\0\r"], ["さ", "く"]),
        (["\ufeffété".encode(), "là".encode()], ["été", "là"]),
        ([b"{@JP}", *(text.encode("cp932") for text in ("桜[さ", "く", "ら]", "の"))], None),
    ],
)
def test_tags_and_marks_hold_for_the_events_after_them(events, words):
    assert [s.text for s in with_texts(LYRIC, events).lyrics] == (words or ["桜", "の"])


def test_a_name_may_have_a_byte_order_mark():
    song = parse_song(midi(track(meta(0, NAME, "Mélodie".encode("utf-16")), *play(0, 1, 60))))
    assert song.parts[0].name == "Mélodie"


def test_a_doubtful_guess_is_owned_up_to_and_samples_show_the_choice():
    song = read_song(FILES / "kana_lyrics_in_shift_jis.mid")
    assert "encoding" in song.warnings[0]
    assert text_sample(song.source, "cp932").startswith("あ お い そ ら")
    assert text_sample(song.source, "cp1251").startswith("‚")
    assert not parse_song(song.source, encoding="cp932").warnings
    assert text_sample((FILES / "plain_song.mid").read_bytes(), "cp932") == ""


def test_text_that_is_never_shown_brings_no_warning():
    assert not with_texts(TEXT, [b"\xa9\xf9"]).warnings


def test_markers_that_name_chords_are_chord_symbols():
    song = read_song(FILES / "chords_as_markers.mid")
    assert song.symbols.values == tuple(map(Chord.parse, ["G", "D", "F", "E7", "C", "G", "D", "G"]))
    assert song.symbols.times == tuple(range(0, 32, 4))
    assert not song.markers


@pytest.mark.parametrize("kind", [TEXT, MARKER])
@pytest.mark.parametrize("names", ["G D C G", "A D E A", "F G F G", "[Am] [F]", "%C %Bb7"])
def test_chord_names(kind, names):
    chords = tuple(Chord.parse(name.strip("[]%")) for name in names.split())
    assert with_texts(kind, names.split(), every=4).symbols.values == chords


@pytest.mark.parametrize(
    ("names", "every"),
    [("A B C", 4), ("Intro A1 A2 B A", 16), ("A C B", 8), ("B C D", 16), ("A D", 32), ("Dm", 4)],
)
def test_section_letters_are_not_chords(names, every):
    song = with_texts(MARKER, names.split(), every)
    assert not any(song.symbols.values)
    assert [marker.text for marker in song.markers] == names.split()


def test_sections_stand_among_chords_and_no_chord():
    song = with_texts(MARKER, ["Verse", "Am", "N.C.", "Bridge", "G", " "], every=4)
    assert list(song.symbols)[1:] == [(4, Chord.parse("Am")), (8, None), (16, Chord.parse("G"))]
    assert song.markers == ((0, "Verse"), (12, "Bridge"))


def test_sung_words_are_not_chords():
    song = with_texts(TEXT, ["@KMIDI KARAOKE FILE", "Am", " I", " blue", "A", " day", " long"])
    assert len(song.lyrics) == 6 and not any(song.symbols.values)


@pytest.mark.parametrize("names", [["A:min7", "C:maj", "G:7"], ["Chord: Am7", "chord:C", "G7"]])
def test_chord_names_as_recognisers_write_them(names):
    chords = with_texts(MARKER, names).symbols.values
    assert [chord.unspelled for chord in chords] == [Chord(9, "m7"), Chord(0), Chord(7, "7")]
