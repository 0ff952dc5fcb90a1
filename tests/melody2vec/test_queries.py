import numpy as np
import pytest
from gensim.models import KeyedVectors

from melodyeditor.errors import UserError
from melodyeditor.melody2vec.exchange import export_vectors, import_vectors
from melodyeditor.melody2vec.model import load_model, save_model
from melodyeditor.melody2vec.neighbours import similar, vector_of
from melodyeditor.melody2vec.paper import paper_candidates
from melodyeditor.melody2vec.spelling import parse, spell
from melodyeditor.melody2vec.words import NOTE_VALUES, length_of, shape_of
from melodyeditor.music.harmony.tonality import Key
from melodyeditor.music.notes import Note, Span
from tests.melody2vec.tunes import HOOK, tune, word


def replacements(model, notes, first, end, semitones=0, top=10):
    steps = np.cumsum([0, *(gap for _, gap in notes)])
    melody = tuple(
        Note(step / 12, gap / 12, pitch + semitones)
        for step, (pitch, gap) in zip(steps, notes, strict=False)
    )
    span = Span(steps[first] / 12, steps[end] / 12)
    return paper_candidates(model, melody, steps[:-1], span, top, Key(semitones % 12))


def hook_replacements(model, hook, **options):
    notes = tune(0, hook=hook)
    first = len(tune(0, phrases=2))
    return replacements(model, notes, first, first + len(hook), **options)


@pytest.fixture(scope="module")
def exported(paper_model, tmp_path_factory):
    path = tmp_path_factory.mktemp("vectors") / "vectors.txt"
    export_vectors(paper_model, path)
    return path


def test_neighbours_and_arithmetic_agree_with_gensim(paper_model, exported):
    theirs = KeyedVectors.load_word2vec_format(exported)
    a, b, c = theirs.index_to_key[:3]
    for query, expected in (
        (a, theirs.most_similar(a, topn=3)),
        (f"({c}) - ({a}) + ({b})", theirs.most_similar([c, b], [a], topn=3)),
        (f"{c} minus {a} plus {b}", theirs.most_similar([c, b], [a], topn=3)),
    ):
        ours = similar(paper_model, query, 3)
        assert [parse(text) for text, _ in ours] == [parse(text) for text, _ in expected]
        assert [x for _, x in ours] == pytest.approx([x for _, x in expected], abs=2e-3)


def test_only_the_papers_model_is_silent_on_a_new_phrase(paper_model, bundled):
    query = "C#4:1/8 - F#5:1/8 - D#4:1/8 - R:1/4"
    with pytest.raises(UserError, match="never seen"):
        similar(paper_model, query)
    neighbours = similar(bundled, query, 100)
    cosines = [cosine for _, cosine in neighbours]
    assert len(dict(neighbours)) == 100 and cosines == sorted(cosines, reverse=True)
    assert similar(bundled, query, 3) == neighbours[:3]


def test_neighbours_have_the_papers_lengths_and_are_not_the_query_again(bundled):
    neighbours = similar(bundled, "D4:1/16 - G4:1/8 - R:1/4", 50)
    assert neighbours[0][1] < 0.9999
    assert {length for text, _ in neighbours for length in parse(text)[1::2]} <= {*NOTE_VALUES}


def test_arithmetic_carries_a_change_of_rhythm(bundled):
    slow, fast = "C4:1/4 - D4:1/4 - E4:1/4", "C4:1/16 - D4:1/16 - E4:1/4"
    turn = "G4:1/4 - A4:1/4 - G4:1/4"

    def opening_sixteenths(query):
        return sum(parse(text)[1] == 3 for text, _ in similar(bundled, query))

    assert (
        opening_sixteenths(turn) <= 2 < 6 <= opening_sixteenths(f"({turn}) - ({slow}) + ({fast})")
    )
    with pytest.raises(UserError, match="cancel out"):
        similar(bundled, f"({slow}) - ({slow})")


def test_the_papers_rule_is_same_length_by_cosine_alone(paper_model):
    query = word(HOOK)
    peers = {w for w in paper_model.lexicon if length_of(w) == length_of(query)} - {query}
    cosines = {w: vector_of(paper_model, w) @ vector_of(paper_model, query) for w in peers}
    found = hook_replacements(paper_model, HOOK, semitones=-10)
    words = [word((note.pitch + 10, note.duration) for note in notes) for notes, _ in found]
    assert words == sorted(cosines, key=cosines.get, reverse=True)[:10]
    assert hook_replacements(paper_model, [(66, 3), *HOOK[1:]]) == []


def test_the_papers_rule_fills_the_span_on_the_bundled_model(bundled):
    found = hook_replacements(bundled, HOOK, semitones=2, top=70)
    assert len({notes for notes, _ in found}) == 70
    assert all(notes[0].onset == 0 and notes[-1].end == 48 for notes, _ in found)
    in_c = hook_replacements(bundled, HOOK, top=1)[0][0]
    assert [note.pitch - 2 for note in found[0][0]] == [note.pitch for note in in_c]
    assert replacements(bundled, tune(0), 3, 3) == []


def test_imported_vectors_keep_their_neighbours_and_answer_new_phrases(
    paper_model, exported, tmp_path
):
    save_model(import_vectors(exported), tmp_path / "imported.npz")
    imported, query = load_model(tmp_path / "imported.npz"), spell(word(HOOK))
    assert dict(similar(imported, query)) == pytest.approx(
        dict(similar(paper_model, query)), abs=1e-3
    )
    assert shape_of(word(HOOK)) in imported.phrases.usages()
    assert similar(imported, spell(word([*HOOK, (62, 12)])), 1)[0][0] == query


def test_the_corpus_spelling_and_any_size_can_be_imported(tmp_path):
    lines = ["4 2", "</s> 1 1", "C4-0.5D4-1.0 1 0", "E4-0.33R-0.67 0.9 0.1", "G4-1.0A4-1.0 0 1"]
    (tmp_path / "theirs.txt").write_text("\n".join(lines))
    model = import_vectors(tmp_path / "theirs.txt")
    assert similar(model, "C4:1/8 - D4:1/4")[0][0] == "E4:1/12 - R:1/6"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "not word2vec text"),
        (b"1 2\n\xff\xfe\x00", "binary"),
        (b"999999999999 100\n", "at most"),
        (b"2 2\nC4:1/4 1 0\n", "ends after 1 of its 2"),
        (b"1 2\nC4:1/4 1\n", "line 2"),
        (b"1 2\nC4:1/4 nan 1\n", "line 2"),
        (b"1 2\nC4:1/4 one 1\n", "line 2"),
        (b"1 2\nking 0 1\n", "none of the words"),
    ],
)
def test_bad_vectors_are_refused(tmp_path, content, cause):
    (tmp_path / "bad.txt").write_bytes(content)
    with pytest.raises(UserError, match=cause):
        import_vectors(tmp_path / "bad.txt")
