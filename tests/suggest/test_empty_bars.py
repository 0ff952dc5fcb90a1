from itertools import pairwise

import numpy as np
import pytest

from melodyeditor.music.edits import melody as edits
from melodyeditor.music.grid import STEPS
from melodyeditor.music.notes import Note, Span, moved
from melodyeditor.music.tolerances import EPSILON
from melodyeditor.progress import Cancelled
from melodyeditor.suggest.context import in_context
from melodyeditor.suggest.embedding import Embedding
from melodyeditor.suggest.melody_model import load_melody_model
from melodyeditor.suggest.request import Request
from melodyeditor.suggest.sampling import Templates, sample
from melodyeditor.suggest.steering import Steering


def written(suggester, draft, span, top=10, **steering):
    """Different tunes that fill `span`, a note at a time, and splice in unchanged."""
    draft = draft.reaching(span.end)
    found = suggester.suggest(draft, span, Steering(**steering), top).candidates
    assert len({candidate.notes for candidate in found}) == top
    for notes in (candidate.notes for candidate in found):
        assert span.holds(notes[0].onset) and notes[-1].end <= span.end + EPSILON
        assert notes[-1].end - notes[0].onset > 0.6 * span.length
        assert all(a.end <= b.onset + EPSILON for a, b in pairwise(notes))
        assert edits.splice(draft, span, notes).notes_in(span) == notes
    return found


def rhythm(notes, first, end):
    return [note.onset - first for note in notes if first <= note.onset < end]


@pytest.fixture(scope="module")
def topline(suggester, opened):
    draft = opened([])
    return draft, written(suggester, draft, Span(0, 32))


def test_a_topline_follows_the_chords_and_comes_home(topline):
    draft, found = topline
    assert {(candidate.similarity, candidate.change) for candidate in found} == {(None, "")}
    long = [note for c in found for note in c.notes if note.duration >= 1]
    assert np.mean([n.pitch % 12 in draft.sheet.chords.at(n.onset + 0.6).tones for n in long]) > 0.8
    assert all(c.notes[-1].pitch % 12 == 0 and c.notes[-1].duration >= 1.5 for c in found[:3])


def test_a_topline_breathes_and_has_a_motif(topline):
    for notes in (candidate.notes for candidate in topline[1][:3]):
        assert any(b.onset - a.end >= 0.5 or a.duration >= 1.4 for a, b in pairwise(notes))
        bars = [tuple(rhythm(notes, start, start + 4)) for start in range(0, 32, 4)]
        assert 1 < len(set(bars)) < 7
        assert 7 <= np.ptp([note.pitch for note in notes]) <= 16


def test_a_gap_takes_up_the_songs_rhythm_and_joins_both_sides(suggester, opened, sung):
    span = Span(32, 48)
    draft = opened([note for note in sung() if not span.holds(note.onset)])
    before, after = draft.notes_in(Span(0, 32))[-1], draft.notes_in(Span(48, 64))[0]
    known = [rhythm(draft.melody, start, start + 4) for start in range(0, 32, 4)]
    for notes in (candidate.notes for candidate in written(suggester, draft, span)[:3]):
        assert sum(rhythm(notes, start, start + 4) in known for start in (32, 36, 40, 44)) >= 2
        assert abs(notes[0].pitch - before.pitch) <= 9 and abs(notes[-1].pitch - after.pitch) <= 9


def test_a_locked_idea_is_continued(suggester, opened, sung):
    draft = opened(sung()[:10])
    for candidate in written(suggester, draft, Span(0, 32), locked=draft.melody):
        assert candidate.notes[:10] == draft.melody and len(candidate.notes) > 20


def test_an_idea_drawn_after_the_song_is_taken_up(suggester, verse):
    idea = tuple(Note(64 + 2 * index, 2, pitch) for index, pitch in enumerate((72, 71, 69, 67)))
    first = written(suggester, edits.edit_notes(verse, [], idea), Span(72, 96))[0].notes
    assert np.median(np.diff([note.onset for note in first])) >= 1.5


@pytest.mark.parametrize("meter", [(3, 4), (6, 8), (5, 4)])
def test_other_metres_past_the_last_chord(suggester, opened, meter):
    draft, bar = opened([], ["Am", "Dm", "E7", "Am"], meter, (9, "minor")), 4 * meter[0] / meter[1]
    for candidate in written(suggester, draft, Span(0, 8 * bar), top=3):
        assert all(note.onset % 0.5 == 0 for note in candidate.notes)
        assert candidate.notes[-1].pitch % 12 == 9


def test_density_and_height(suggester, topline):
    def mean(measure, **steering):
        found = written(suggester, topline[0], Span(0, 16), top=3, **steering)
        return np.mean([measure(candidate.notes) for candidate in found])

    def level(notes):
        return np.mean([note.pitch for note in notes])

    assert mean(len, density=1) > 2 * mean(len, density=-1)
    assert mean(level, height=1) > mean(level, height=-1) + 6


def test_a_long_span_shows_its_first_candidates_early(suggester, topline):
    shown = []
    draft = topline[0].reaching(128)
    found = suggester.suggest(draft, Span(0, 128), on_partial=shown.append).candidates
    assert len(found) == 10 and shown[0].candidates == found[:3]


def test_the_papers_rule_has_nothing_to_go_by(suggester, topline):
    found = suggester.suggest(topline[0], Span(0, 8), Steering(ranking="paper"))
    assert "needs notes" in found.obstacle


def test_a_request_can_be_cancelled(suggester, topline):
    calls = []

    def progress(_stage, share):
        calls.append(share)
        if len(calls) == 20:
            raise Cancelled

    with pytest.raises(Cancelled):
        suggester.suggest(topline[0], Span(0, 32), progress=progress)


@pytest.mark.parametrize("introduction", [0, 1, 2])
def test_new_lines_start_in_step_with_the_songs(opened, sung, introduction):
    notes = moved([note for note in sung() if note.onset < 16], 4 * introduction)
    context = in_context(opened(notes), Span(24, 56))
    assert (context.origin + context.next_line) / STEPS % 16 == 4 * introduction


def test_a_tune_comes_back_with_its_chords(suggester, opened, sung):
    draft = opened([note for note in sung() if note.onset < 32])
    for candidate in written(suggester, draft, Span(32, 64))[:3]:
        bars = [(rhythm(candidate.notes, 32 + at, 36 + at), at) for at in range(0, 32, 4)]
        assert sum(new == rhythm(draft.melody, at, at + 4) for new, at in bars) >= 4


def test_echoing_the_silence_before_a_song_is_silence(suggester, opened, sung):
    draft = opened(moved([note for note in sung() if note.onset < 16], 4))
    context = in_context(draft, Span(20, 32))
    request = Request(context, Steering(), Embedding.of(suggester.model, draft))
    templates = Templates.blank(1, len(context.chart))
    templates.lags[:] = 8 * context.bar
    rhythms = sample(load_melody_model(), request, templates, np.random.default_rng(0), lambda: 0)
    assert not rhythms.struck.any()


def test_the_first_tunes_develop_the_songs_figures_and_later_ones_bring_new(
    suggester, opened, sung
):
    draft = opened([note for note in sung() if note.onset < 16])
    known = {tuple(rhythm(draft.melody, at, at + 4)) for at in range(0, 16, 4)}
    familiar = [
        np.mean([tuple(rhythm(c.notes, at, at + 4)) in known for at in range(16, 48, 4)])
        for c in written(suggester, draft, Span(16, 48))
    ]
    assert np.mean(familiar[:3]) > max(0.7, np.mean(familiar[3:]) + 0.1)
