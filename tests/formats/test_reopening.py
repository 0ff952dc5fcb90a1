"""A MIDI file that the editor wrote opens as the composer left it."""

from dataclasses import replace

import pytest

import melodyeditor
from melodyeditor.analysis.seeding import start_draft
from melodyeditor.formats.export import export_midi
from melodyeditor.formats.midi.writer import write_midi
from melodyeditor.formats.songs import parse_song
from melodyeditor.music.notes import Note, Span
from melodyeditor.music.song import Part, Song

WORDS = "one two\nthree four\n\nfive six\nyes no"


def line(name, channel, pitches):
    notes = tuple(Note(float(beat), 1.0, pitch) for beat, pitch in enumerate(pitches))
    return Part(name, notes, track=channel + 1, channel=channel)


DUET = Song((line("Vocal", 0, [72, 74, 76, 77, 79, 77, 76, 72]), line("Bass", 1, [36, 43] * 4)))


@pytest.mark.parametrize("parts", [(0,), (1,), (0, 1)])
def test_the_chosen_parts_are_the_melody_again_whatever_their_names(parts):
    assert start_draft(parse_song(export_midi(start_draft(DUET, parts)))).parts == parts


def test_another_choice_is_written_into_our_own_file_but_not_into_anybody_elses():
    ours, theirs = export_midi(start_draft(DUET)), write_midi(DUET)
    assert export_midi(start_draft(parse_song(ours))) == ours
    assert start_draft(parse_song(export_midi(start_draft(parse_song(ours), (1,))))).parts == (1,)
    assert export_midi(start_draft(parse_song(theirs), (1,))) == theirs


def test_a_file_that_marks_only_its_backing_exports_as_the_same_bytes():
    tune, bass = DUET.parts
    data = write_midi(Song((tune, replace(bass, is_melody=False))))
    draft = start_draft(parse_song(data))
    assert (draft.parts, export_midi(draft)) == ((0,), data)
    assert start_draft(parse_song(export_midi(start_draft(draft.song, (1,))))).parts == (1,)


def test_a_backing_is_not_taken_for_the_tune_but_a_track_added_elsewhere_is():
    arpeggio = replace(DUET.parts[0], name="Harp")
    song = parse_song(export_midi(start_draft(Song((arpeggio,)), ())))
    assert not start_draft(song).melody
    added = line("", 3, [60, 62, 64, 62, 60, 59, 60])
    assert start_draft(replace(song, parts=(*song.parts, added))).melody == added.notes


@pytest.mark.parametrize("suffix", [".mid", ".melody"])
def test_blank_lines_between_stanzas_last(tmp_path, suffix):
    (source := tmp_path / "duet.mid").write_bytes(write_midi(DUET))
    song, path = melodyeditor.open(source), tmp_path / f"sung{suffix}"
    song.words.write(WORDS)
    song.words.write("three more", Span(2, 4))
    (song.export if suffix == ".mid" else song.save)(path)
    assert melodyeditor.open(path).words.text() == WORDS.replace("four", "more")
