from dataclasses import replace
from itertools import chain, combinations, islice, pairwise

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from melodyeditor.analysis.seeding import start_draft
from melodyeditor.formats.songs import find_songs, read_song
from melodyeditor.melody2vec.phrases import Phrases
from melodyeditor.music.edits import melody as edits
from melodyeditor.music.harmony.chords import Chord
from melodyeditor.music.harmony.tonality import MAJOR_SCALE, Key
from melodyeditor.music.notes import Note, Span, moved
from melodyeditor.music.tolerances import EPSILON
from melodyeditor.suggest.context import in_context
from melodyeditor.suggest.embedding import Embedding
from melodyeditor.suggest.melody_model import load_melody_model
from melodyeditor.suggest.request import Request
from melodyeditor.suggest.rounds import rounds
from melodyeditor.suggest.steering import Steering
from melodyeditor.suggest.suggester import Suggester


def tunes(suggester, song, span, **options):
    return [candidate.notes for candidate in suggester.suggest(song, span, **options).candidates]


def heard(notes):
    return frozenset((note.onset, note.pitch) for note in notes)


def assert_full_page(suggester, song, span):
    """Ten different candidates of the same length, which splice in without touching anything."""
    draft = song
    page = tunes(suggester, song, span)
    assert len({heard(notes) for notes in page} - {heard(draft.notes_in(span))}) == 10
    for notes in page:
        assert span.holds(notes[0].onset)
        if any(note.onset == span.start for note in draft.notes_in(span)):
            assert notes[0].onset == pytest.approx(span.start)
        assert all(a.end <= b.onset + EPSILON for a, b in pairwise(notes))
        assert all(a.onset < b.onset for a, b in pairwise(notes))
        for note in notes:
            assert note.duration > 0 and note.end <= span.end + EPSILON and 0 <= note.pitch < 128
            assert note[:2] == pytest.approx(tuple(map(draft.song.on_tick, note[:2])))
        spliced = edits.splice(draft, span, notes)
        assert spliced.notes_in(span) == edits.storable(draft.song, notes)
    return page


def test_every_phrase_gets_a_varied_page_in_range(suggester, verse):
    for span in verse.phrases:
        page = assert_full_page(suggester, verse, span)
        assert all(59 <= note.pitch <= 74 for notes in page for note in notes)
        for a, b in combinations([verse.notes_in(span), *page], 2):
            assert len(heard(a) & heard(b)) <= 0.7 * max(len(a), len(b))
        assert len({tuple(note.onset for note in notes) for notes in page}) > 1


@pytest.mark.parametrize("last", [2, 5], ids=["phrase", "line"])
def test_candidate_k_is_the_same_whatever_top_is(suggester, verse, last):
    span = Span(verse.phrases[2].start, verse.phrases[last].end)
    many = suggester.suggest(verse, span, top=100).candidates
    assert len({heard(candidate.notes) for candidate in many}) == 100
    for top in (1, 10, 23):
        assert Suggester(suggester.model).suggest(verse, span, top=top).candidates == many[:top]


def test_candidates_follow_the_key(suggester, opened, sung):
    chords = ["E", "C#m", "A", "B", "E", "C#m", "B7", "E"] * 2
    song = opened(moved(sung(), semitones=-20), chords, key=(4, "major"))
    pages = [tunes(suggester, song, span) for span in song.phrases]
    pitches = [note.pitch for page in pages for notes in page for note in notes]
    assert np.mean([pitch % 12 in Key(4).scale for pitch in pitches]) > 0.97
    assert min(pitches) >= 39 and max(pitches) <= 54


def test_candidates_follow_a_corrected_chord_even_out_of_the_key(suggester, verse):
    span = verse.phrases[1]

    def share_of_g_sharp(draft):
        page = tunes(suggester, draft, span)
        return np.mean([any(note.pitch % 12 == 8 for note in notes) for notes in page])

    corrected = replace(verse, sheet=verse.sheet.with_chord(span, Chord.parse("E")))
    assert share_of_g_sharp(verse) <= 0.1 and share_of_g_sharp(corrected) >= 0.3


@pytest.mark.parametrize("neighbour", [67, 68, 70, 71])
def test_a_song_keeps_its_own_accidentals(suggester, opened, sung, neighbour):
    """The chord has none of A's neighbours, so only the song's habit can tell which to sing,
    even with a model that has no accidentals."""
    phrases = suggester.model.phrases
    padding = np.arange(phrases.pitches.shape[1]) >= phrases.sizes[:, None]
    diatonic = (np.isin(phrases.pitches % 12, MAJOR_SCALE) | padding).all(axis=1)
    suggester = with_phrases(suggester.model, diatonic)
    bars = [(69, neighbour, 69, 74, 72), (74, 72, 69, neighbour, 69), (64, 69, neighbour, 69, 64)]
    tune = [note for bar in bars * 4 for note in zip((0.5, 0.5, 0.5, 0.5, 2), bar, strict=True)]
    song = opened(sung(tune), ["Am"] * 12, key=(9, "minor"))
    pages = [tunes(suggester, song, span) for span in song.phrases]
    offered = np.array([note.pitch for page in pages for notes in page for note in notes])
    assert np.mean(offered == neighbour) > 0.02
    assert np.isin(offered, list({68, 70} - {neighbour})).mean() < 0.02


@pytest.mark.parametrize("share", [0.4, 1.0])
def test_new_notes_take_the_dynamics_and_articulation(suggester, opened, sung, share):
    notes = [n._replace(velocity=110 if 4 <= n.onset < 8 else 50) for n in sung(share=share)]
    song = opened(notes)
    page = assert_full_page(suggester, song, song.phrases[1])
    assert {note.velocity for notes in page for note in notes} == {110}
    shares = [a.duration / (b.onset - a.onset) for notes in page for a, b in pairwise(notes)]
    assert np.median(shares) == pytest.approx(share, abs=0.05)


def test_a_swung_song_gets_swung_candidates(suggester, opened, sung):
    def swung(time):
        return time // 1 + (time % 1 and 2 / 3)

    song = opened([n._replace(onset=swung(n.onset), duration=0.3) for n in sung()])
    pages = [tunes(suggester, song, span) for span in song.phrases[:6]]
    assert {round(n.onset % 1, 2) for page in pages for notes in page for n in notes} == {0, 0.67}


def test_six_eight_stays_in_eighths(suggester, opened, sung):
    jig = [(1, 60), (0.5, 64), (0.5, 67), (0.5, 69), (0.5, 67), (1, 64), (0.5, 62), (1.5, 64)]
    song = opened(sung(jig * 6), ["C"] * 12, meter=(6, 8))
    for span in song.phrases[:2]:
        assert all(n.onset % 0.5 == 0 for t in assert_full_page(suggester, song, span) for n in t)


def test_singing_stops_before_a_long_rest(suggester, opened, sung):
    song = opened([*sung()[:10], *moved(sung(), 400)])
    span = song.phrases[1]
    assert span.length > 300
    assert all(7.5 < notes[-1].end < 9.5 for notes in assert_full_page(suggester, song, span))


def test_a_line_repeats_its_rhythm_where_the_original_does(suggester, verse):
    page = assert_full_page(suggester, verse, Span(0, 8))
    bars = [
        [[n.onset % 4 for n in notes if n.onset // 4 == bar] for bar in (0, 1)] for notes in page
    ]
    assert sum(first == second for first, second in bars) >= 6
    assert len({tuple(first) for first, _ in bars}) > 1


@pytest.mark.parametrize(
    "notes",
    [
        [Note(0, 4, 60)],
        [Note(0, 1 / 480, 127)],
        [Note(1, 1000, 0)],
        [Note(beat / 2, 0.5, 60 + 2 * (beat % 2)) for beat in range(200)],
        [Note(beat / 16, 1 / 16, 60 + beat % 7) for beat in range(30)],
        [Note(beat * 50, 1, 60) for beat in range(4)],
    ],
    ids=["one note", "one tick", "a drone", "25 bars of two pitches", "a blur", "far apart"],
)
def test_odd_melodies_get_a_full_page(suggester, opened, notes):
    song = opened(notes)
    for span in song.phrases:
        assert_full_page(suggester, song, span)


@settings(max_examples=25, phases=[Phase.generate])
@given(
    st.lists(
        st.tuples(st.integers(1, 60), st.integers(1, 90), st.integers(40, 90)),
        min_size=1,
        max_size=12,
    ),
    st.sampled_from([2, 24, 480]),
)
def test_any_melody_gets_a_full_page(suggester, opened, played, resolution):
    tick = 1 / min(resolution, 24)
    onsets = np.cumsum([gap for gap, _, _ in played]) * tick
    notes = [Note(float(at), n[1] * tick, n[2]) for at, n in zip(onsets, played, strict=True)]
    song = opened(notes, resolution=resolution)
    assert_full_page(suggester, song, song.phrases[-1])


def test_spans_changed_by_hand(suggester, verse):
    draft = verse
    span = draft.phrases[2]
    notes = draft.notes_in(span)
    late = edits.edit_notes(draft, notes[:2], [])
    for edited in (
        late,
        edits.edit_notes(draft, notes, []),
        edits.edit_notes(draft, [], moved(notes[1:2], semitones=3)),
    ):
        assert_full_page(suggester, edited, span)
    for tune in tunes(suggester, late, span, steering=Steering(keep_rhythm=True)):
        assert [note.onset for note in tune] == [note.onset for note in notes[2:]]


def test_a_span_that_never_had_notes_or_opens_with_a_long_silence(suggester, opened, sung):
    song = opened([*sung()[:10], *moved(sung(), 400)])
    assert_full_page(suggester, song, Span(100, 104))
    assert_full_page(suggester, song, Span(384, 404))


def test_a_pitch_that_is_still_sounding_is_not_struck(suggester, opened, sung):
    notes = sung()
    notes[4] = notes[4]._replace(duration=3.25)
    song = opened(notes)
    for tune in tunes(suggester, song, Span(4, 8), top=40):
        assert not any(note.pitch == 67 and note.onset < notes[4].end for note in tune)


def test_assess_agrees_with_suggest_and_marks_clashes(suggester, verse):
    span = verse.phrases[0]
    for candidate in suggester.suggest(verse, span).candidates:
        assert suggester.assess(verse, span, candidate.notes) == candidate
    assert suggester.assess(verse, span, verse.notes_in(span)).similarity == pytest.approx(1)
    passing_then_held = (Note(0, 0.5, 64), Note(0.5, 0.5, 65), Note(1, 1, 67), Note(2, 2, 65))
    assert suggester.assess(verse, span, passing_then_held).clashes == (False, False, False, True)
    assert suggester.assess(verse, span, ()).similarity == 0


def test_a_phrase_of_the_map_is_placed_if_it_fits(suggester, verse):
    phrases, span = suggester.model.phrases, verse.phrases[1]
    row = int(np.argmax((phrases.sizes == 4) & (phrases.onsets[:, -1] == 24)))
    notes = suggester.place(verse, span, row).notes
    assert [note.onset for note in notes] == list(4 + phrases.onsets[row, :4] / 12)
    assert [note.pitch % 12 for note in notes] == list(phrases.pitches[row, :4] % 12)
    assert suggester.place(verse, span, int(np.argmax(phrases.onsets[:, -1] >= 48))) is None


def with_phrases(model, rows, **changes):
    kept = {name: array[rows] for name, array in vars(model.phrases).items()}
    return Suggester(replace(model, phrases=Phrases(**kept | changes)))


def test_a_model_of_three_phrases_still_answers(suggester, verse):
    assert_full_page(with_phrases(suggester.model, slice(3)), verse, verse.phrases[1])


def test_favoured_phrases_are_offered_more(suggester, verse):
    phrases = suggester.model.phrases
    rising = (np.diff(phrases.pitches) >= 0).all(axis=1) & (np.ptp(phrases.pitches, axis=1) > 0)
    favouring = with_phrases(suggester.model, slice(None), favour=2 * rising.astype("f4"))

    def rises(suggester):
        pages = [tunes(suggester, verse, span) for span in verse.phrases]
        return np.mean([b[2] > a[2] for page in pages for t in page for a, b in pairwise(t)])

    assert rises(favouring) > rises(suggester) + 0.1


def test_real_songs(suggester, corpora):
    for folder in ("pop909", "wild-midi/named", "openewld"):
        for path in find_songs(corpora / folder)[:2]:
            song = start_draft(read_song(path))
            for span in song.phrases[::25]:
                assert_full_page(suggester, song, span)


def test_a_motif_that_returns_still_returns(suggester, opened, sung):
    motif = np.array([60, 62, 64, 62, 67])
    bars = [motif, [62, 64, 65, 64, 69], [67, 65, 64, 62, 59], [64, 62, 60, 59, 60]]
    tune = [note for bar in bars * 2 for note in zip((0.5, 0.5, 0.5, 0.5, 2), bar, strict=True)]
    draft = opened(sung(tune), ["C", "Dm", "G7", "C"] * 2)
    agreements = []
    for notes in tunes(suggester, draft, Span(0, 16), steering=Steering(keep_rhythm=True)):
        first, second = np.sign(np.diff(np.reshape([note.pitch for note in notes[:10]], (2, 5))))
        agreements.append((first == second).sum() >= 3)
    assert agreements[0] and sum(agreements) >= 7


def test_half_a_page_is_built_from_melody2vecs_neighbours(suggester, verse):
    for span in verse.phrases:
        request = Request(in_context(verse, span), Steering(), Embedding.of(suggester.model, verse))
        found = rounds(load_melody_model(), suggester.index, request, lambda: None)
        assert sum(pick.retrieved for pick in islice(chain.from_iterable(found), 10)) >= 5


def test_the_range_ignores_a_bass_introduction_and_a_stray_note(suggester, opened, sung):
    notes = [*moved(sung()[:19], semitones=-24), *sung()[19:]]
    notes[30] = notes[30]._replace(pitch=91)
    draft = opened(notes)
    pitches = [n.pitch for tune in tunes(suggester, draft, Span(16, 20), top=30) for n in tune]
    assert min(pitches) >= 59 and max(pitches) <= 74


def test_a_long_note_outside_key_and_chord_clashes(suggester, opened, sung):
    draft = opened(sung(), ["C5"] * 16)
    notes = (Note(0, 2, 63), Note(2, 2, 64))
    assert suggester.assess(draft, Span(0, 4), notes).clashes == (True, False)


def test_too_many_notes_are_an_obstacle(suggester, opened):
    draft = opened([Note(index / 8, 1 / 8, 60) for index in range(600)])
    found = suggester.suggest(draft, Span(0, 80))
    assert found.obstacle == "Suggestions are made for up to 512 notes at a time"


def test_a_pentatonic_song_mostly_stays_so(suggester, opened, sung):
    def fourths_and_sevenths(notes):
        draft = opened(notes)
        pages = (suggester.suggest(draft, span, top=3).candidates for span in draft.phrases[:8])
        return np.mean([n.pitch % 12 in (5, 11) for page in pages for c in page for n in c.notes])

    pentatonic = [n._replace(pitch={59: 62, 65: 67, 71: 72}.get(n.pitch, n.pitch)) for n in sung()]
    assert fourths_and_sevenths(pentatonic) < fourths_and_sevenths(sung()) / 2


def test_a_figure_that_is_sung_twice_over_stays_at_one_height(suggester, opened, sung):
    bars = [[60, 62, 64, 62, 67], [60, 62, 64, 62, 67], [69, 67, 65, 64, 62], [64, 62, 60, 59, 60]]
    tune = [note for bar in bars for note in zip((0.5, 0.5, 0.5, 0.5, 2), bar, strict=True)]
    draft = opened(sung(tune), ["C", "C", "Dm", "C"])
    page = tunes(suggester, draft, Span(0, 16), steering=Steering(keep_rhythm=True))
    first, second = np.array([[note.pitch for note in t[:10]] for t in page]).T.reshape(2, 5, -1)
    assert np.mean(first == second) > 0.6
