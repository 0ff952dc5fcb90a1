from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from melodyeditor.analysis.seeding import choose_melody, start_draft
from melodyeditor.analysis.structure.doubles import find_doubles
from melodyeditor.analysis.structure.lines import lines_over
from melodyeditor.analysis.structure.repeats import find_repeats
from melodyeditor.errors import UserError
from melodyeditor.formats.songs import find_songs, read_song
from melodyeditor.music.edits.melody import splice
from melodyeditor.music.harmony.chords import Chord
from melodyeditor.music.harmony.tonality import Key
from melodyeditor.music.notes import Note, Span, moved
from melodyeditor.music.song import Part, Song
from melodyeditor.music.timeline import Changes, Meter, Tempo


def read(song, **options):
    return start_draft(song, **options).sheet


def chord_names(sheet, times):
    chords = (sheet.chords.at(time) for time in times)
    return [chord and chord.name(Key(0)) for chord in chords]


@pytest.mark.parametrize("tonic", range(12))
def test_major_keys_are_found_despite_a_default_signature(studio, tonic):
    song = replace(studio.song(keys=(tonic,)), signatures=Changes.of(Key(0)))
    assert read(song).keys.values == (Key(tonic),)


def test_a_minor_tune_with_a_leading_note(studio):
    pitches = [62, 65, 69, 67, 65, 64, 61, 64, 62, 69, 70, 67, 69, 61, 64, 62]
    song = studio.solo([(beat, 1, pitch) for beat, pitch in enumerate(pitches * 2)])
    assert read(song).keys.values == (Key(2, "minor"),)


def test_a_change_of_key_is_placed_at_its_bar(studio):
    assert list(read(studio.song(8, keys=(0, 1))).keys) == [(0, Key(0)), (64, Key(1))]


def test_a_given_key_holds_throughout(studio):
    assert read(studio.song(8, keys=(0, 1)), key=Key(4, "minor")).keys.values == (Key(4, "minor"),)


def test_chords_come_from_the_other_parts_and_change_only_when_they_do(studio):
    sheet = read(studio.song())
    assert sheet.chords.times == tuple(range(0, 65, 4))
    assert chord_names(sheet, [0, 4, 8, 12]) == ["C", "Am", "F", "G"]


def test_chords_come_from_a_pianists_left_hand(studio):
    chords, tune, _ = studio.song().parts
    piano = Part("", tuple(sorted(tune.notes + moved(chords.notes, semitones=-12))))
    sheet = read(Song((piano,)))
    assert chord_names(sheet, [0, 4, 8, 12]) == ["C", "Am", "F", "G"]


def test_symbols_outweigh_the_parts(studio):
    sheet = read(replace(studio.song(), symbols=Changes.of(Chord.parse("Dm7"))))
    assert (sheet.chord_origins.at(5), chord_names(sheet, [5])) == ("written", ["Dm7"])


def test_a_bare_tune_implies_chords_and_a_silent_bar_has_none(studio):
    pitches = [60, 64, 67, 64, 65, 69, 72, 69, 67, 71, 74, 71]
    sheet = read(studio.solo([*((b, 1, p) for b, p in enumerate(pitches)), (16, 4, 60)]))
    assert chord_names(sheet, [0, 4, 8, 12, 16]) == ["C", "F", "G", None, "C"]


def test_a_corrected_key_informs_the_chords(studio):
    song = studio.solo([(beat, 1, (60, 64)[beat % 2]) for beat in range(8)])
    assert chord_names(read(song, key=Key(0)), [0]) == ["C"]
    assert chord_names(read(song, key=Key(9, "minor")), [0]) == ["Am"]


def test_a_corrected_chord_holds_for_its_span_alone(studio):
    draft = start_draft(studio.song())
    sheet = draft.sheet.with_chord(Span(4, 8), Chord.parse("F")).with_chord(Span(6, 8), None)
    assert list(sheet.chord_origins) == [(0, "guessed"), (4, "edited"), (8, "guessed")]
    assert chord_names(sheet, [3, 4, 6, 8, 12]) == ["C", "F", None, "F", "G"]


def test_edits_change_no_chord_and_survive_choosing_another_part(studio):
    draft = start_draft(studio.song())
    edited = splice(draft, draft.phrases[0], (Note(0, 1, 61),))
    assert edited.sheet.chords == draft.sheet.chords
    bass = choose_melody(edited, (2,))
    assert bass.melody == draft.song.parts[2].notes
    assert choose_melody(bass, (1,)).melody == edited.melody


def check_whole_analysis(song):
    draft = start_draft(song)
    grid = draft.sheet.grid
    steps = np.arange(-3, grid.bars[-1] + 3)
    assert (grid.steps(grid.times(steps)) == steps).all()
    assert (np.diff(grid.beats) > 0).all()
    assert grid.bar_lines[0] < 0.5 and grid.bar_lines[-1] > song.end - 0.001
    assert sum(len(draft.notes_in(span)) for span in draft.phrases) == len(draft.melody)
    assert draft.sheet.keys.times[0] == draft.sheet.chords.times[0] == 0
    if not draft.melody:
        assert draft.part == len(song.parts)  # a new part, as the song has no tune
        return
    middle = len(draft.phrases) // 2
    [line] = lines_over(draft, range(middle, middle + 1))
    first, last = line[0], line[-1]
    assert first <= middle <= last
    span = draft.phrases[middle]
    assert all(draft.notes_in(repeat.span) for repeat in find_repeats(draft, span))
    assert all(find_doubles(draft, span).values())


ticks = st.integers(0, 480 * 60).map(lambda tick: tick / 480)
lengths = ticks.map(lambda time: time / 8 + 1 / 480)
notes = st.builds(Note, ticks, lengths, st.integers(0, 127), st.integers(1, 127))
parts = st.lists(notes, min_size=1, max_size=60).map(lambda some: Part("", tuple(sorted(some))))
meters = st.builds(Meter, st.integers(1, 13), st.sampled_from([1, 2, 4, 8, 16, 64]))


@given(
    st.lists(parts, min_size=1, max_size=3),
    st.builds(Changes.of, meters, st.lists(st.tuples(ticks, meters), max_size=3)),
    st.floats(4, 2000),
)
def test_any_notes_can_be_analysed(parts, meters, bpm):
    check_whole_analysis(Song(tuple(parts), Tempo.of(bpm), meters))


def test_one_note_is_a_song(studio):
    check_whole_analysis(studio.solo([(0, 0.01, 60)]))


@pytest.mark.parametrize(
    ("corpus", "stride"),
    [("wild-midi", 3), ("midi-suite", 1), ("openewld", 5), ("musicxml-suite", 1)],
)
def test_real_files_can_be_analysed(corpora, corpus, stride):
    analysed = 0
    for path in find_songs(corpora / corpus)[::stride]:
        try:
            song = read_song(path)
        except UserError:
            continue
        check_whole_analysis(song)
        analysed += 1
    assert analysed > 40
