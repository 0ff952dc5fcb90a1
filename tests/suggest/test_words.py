from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from melodyeditor.analysis.structure.lines import lines_over
from melodyeditor.document.spans import fits
from melodyeditor.music.edits import melody as edits
from melodyeditor.music.lyrics import Syllable
from melodyeditor.music.notes import Note, Span
from melodyeditor.music.words import underlay
from melodyeditor.music.words.stress import guessed_stresses

WORDS = "Morn-ing is ris-ing a-gain o-ver town,/Car-ry me home be-fore sun-light goes down"


def syllables(text, times):
    parts = [
        (part, index < word.count("-"), word == line.split()[-1] and index == word.count("-"))
        for line in text.split("/")
        for word in line.split()
        for index, part in enumerate(word.split("-"))
    ]
    return tuple(Syllable(float(time), *part) for time, part in zip(times, parts, strict=False))


def with_words(draft, words):
    return replace(draft, song=replace(draft.song, verses=(words,)))


def assert_sung_well(draft, span, notes):
    words = edits.splice(draft, span, notes).syllables_in(span)
    assert len({word.time for word in words} & {n.onset for n in notes}) == len(words)
    assert len(words) == len(draft.syllables_in(span))
    for word, following in pairwise(words):
        sung = [note for note in notes if word.time <= note.onset <= following.time]
        assert not word.continues or all(b.onset - a.end < 0.25 for a, b in pairwise(sung))
    return words


def test_every_syllable_keeps_a_note(suggester, verse):
    text = "Morn-ing is com-ing,/car-ry me a-way/o-ver the hills/in-to the day-light"
    draft = with_words(verse, syllables(text, [note.onset for note in verse.melody]))
    for span in (Span(8, 12), Span(4, 16)):
        found = suggester.suggest(draft, span).candidates
        assert len({tuple(note.onset for note in c.notes) for c in found}) > 1
        for candidate in found:
            assert_sung_well(draft, span, candidate.notes)


def test_words_typed_over_empty_bars_are_set_line_by_line(suggester, opened):
    span = Span(0, 32)
    draft = with_words(opened([]), syllables(WORDS, np.arange(20) * 1.6))
    stresses = np.array(list(guessed_stresses(draft.song.lyrics)))
    strong = []
    for candidate in suggester.suggest(draft, span).candidates[:5]:
        times = np.array([word.time for word in assert_sung_well(draft, span, candidate.notes)])
        assert times[10] - times[9] >= 1.5 and 13 <= times[10] <= 18
        strong.append(times % 1 == 0)
    on_beat = np.mean(strong, axis=0)
    assert on_beat[stresses == 1].mean() > on_beat[stresses == 0].mean() + 0.2


def test_a_word_is_not_set_across_a_pause():
    words = syllables("oh ne-ver mind", [0, 1, 2, 3])
    new = tuple(Note(onset, 0.5, 60) for onset in (0, 0.5, 3, 3.5, 4))
    assert [word.time for word in underlay.reset(words, Span(0, 8), (), new)] == [0, 3, 3.5, 4]


def test_the_same_rhythm_keeps_its_melismas():
    old = tuple(Note(onset, 1, 60) for onset in range(5))
    words = syllables("glo-ry", [0, 1])
    assert underlay.reset(words, Span(0, 8), old, tuple(n._replace(pitch=62) for n in old)) == words


def test_the_same_rhythm_keeps_a_syllable_that_is_sung_on_a_tie():
    old = (Note(0, 1, 60), Note(1, 3, 62))
    words = syllables("ou-bli-e", [0, 1, 3])
    assert underlay.reset(words, Span(0, 8), old, tuple(n._replace(pitch=64) for n in old)) == words


@pytest.mark.parametrize(("word", "stressed"), [("morn-ing", 0), ("a-gain", 1), ("e-mo-tion", 1)])
def test_the_stress_of_a_typed_word(word, stressed):
    assert np.argmax(list(guessed_stresses(syllables(word, range(3))))) == stressed


@pytest.mark.parametrize(
    ("text", "starts"),
    [
        ("a b c d e f g h i j/k l m n/o p q r s t u v w/x y z", [0, 8, 12, 20]),
        ("a b c d e f g h i j k l m n o p q r s-t u v w x y z", None),
    ],
    ids=["line breaks", "no start in a word"],
)
def test_lines_follow_the_words(opened, sung, text, starts):
    draft = opened(sung()[:28])
    draft = with_words(draft, syllables(text, [note.onset for note in draft.melody]))
    firsts = {line.start for line in lines_over(draft, range(len(draft.phrases)))}
    found = sorted(draft.phrases[first].start for first in firsts)
    assert found == starts if starts else 16 not in found


def test_a_line_runs_past_eight_bars_rather_than_start_in_a_word(opened, sung):
    draft = opened(sung()[:45])
    draft = with_words(draft, syllables("-".join("a" * 45), [n.onset for n in draft.melody]))
    [line] = lines_over(draft, range(len(draft.phrases)))
    assert draft.span_of(line).end > 36 and fits(draft, line)


def test_a_run_with_a_syllable_to_each_note_still_gets_new_rhythms(suggester, verse):
    draft = with_words(verse, syllables("la " * 99, [note.onset for note in verse.melody]))
    page = suggester.suggest(draft, draft.phrases[1]).candidates
    assert len({tuple(note.onset for note in candidate.notes) for candidate in page}) > 1
