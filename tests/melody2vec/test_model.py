import io
import subprocess
import sys
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from melodyeditor.errors import UserError
from melodyeditor.melody2vec.model import BUNDLED, load_model, save_model


@pytest.fixture(scope="module")
def saved(paper_model, tmp_path_factory):
    path = tmp_path_factory.mktemp("models") / "mine.npz"
    save_model(paper_model, path)
    return path


def test_the_bundled_model_holds_only_phrases_of_two_songs_or_more(bundled):
    assert BUNDLED.stat().st_size < 25e6
    assert len(bundled.phrases) > 30_000
    assert bundled.phrases.songs.min() == 2
    assert bundled.lexicon is None and not bundled.phrases.favour.any()
    assert bundled.vectors.shape == (len(bundled.phrases), 100)
    assert np.allclose(np.linalg.norm(bundled.vectors, axis=1), 1, atol=1e-4)


def test_using_a_model_takes_numpy_alone():
    code = (
        "import sys; from melodyeditor.melody2vec import model, neighbours, paper, training;"
        "neighbours.similar(model.load_model(), 'C4:1/4');"
        "sys.exit(any(name in sys.modules for name in ('gensim', 'scipy', 'sklearn')))"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_new_phrase_lies_near_its_variant(bundled):
    pitches = [[60, 62, 64, 67, 69, 67, 64], [60, 62, 64, 67, 69, 67, 62], [78, 73, 78, 0, 0, 0, 0]]
    onsets = [[0, 6, 12, 18, 24, 30, 36]] * 2 + [[0, 24, 48, 0, 0, 0, 0]]
    phrase, variant, stranger = bundled.embed(pitches, onsets, [7, 7, 3])
    assert phrase @ variant > 0.8 > 0.3 > phrase @ stranger


@given(st.lists(st.tuples(st.integers(-20, 150), st.integers(0, 400)), min_size=1, max_size=30))
def test_a_vector_depends_on_neither_padding_nor_company(bundled, notes):
    pitches, onsets = np.array(notes).T
    onsets = onsets.cumsum()
    (alone,) = bundled.embed([pitches], [onsets], [len(notes)])
    padded = [np.tile(np.append(row, [7, 9]), (3, 1)) for row in (pitches, onsets)]
    assert np.allclose(bundled.embed(*padded, [0, len(notes), 2])[1], alone, atol=1e-5)
    assert np.linalg.norm(alone) == pytest.approx(1, abs=1e-4)


def test_no_phrases_have_no_vectors(bundled):
    assert bundled.embed(np.zeros((0, 1)), np.zeros((0, 1)), []).shape == (0, 100)


def test_phrases_are_located_where_the_map_has_them(bundled):
    places = bundled.phrase_map.locate(bundled.vectors[bundled.phrase_map.rows], bundled.vectors)
    assert np.median(np.linalg.norm(places - bundled.phrase_map.points, axis=1)) < 0.03
    assert len(bundled.phrase_map.irm_labels(bundled.phrases)) == 1000
    assert {"P", "ID", "dyad (S)"} <= set(bundled.phrase_map.irm_labels(bundled.phrases))


def test_a_saved_model_comes_back_the_same(paper_model, saved):
    loaded = load_model(saved)
    assert (loaded.name, loaded.paper) == ("mine", True)
    assert loaded.phrases.usages() == paper_model.phrases.usages()
    assert list(loaded.lexicon) == list(paper_model.lexicon)
    assert np.array_equal(loaded.vectors, paper_model.vectors)


def with_change(saved, path, name, change):
    arrays = dict(np.load(saved))
    np.savez(path, **{**arrays, name: change(arrays[name])})
    return path


def test_another_kind_of_archive_is_not_taken_for_a_newer_model(tmp_path):
    np.savez(tmp_path / "other.npz", version=np.array(7), weights=np.zeros(3))
    with pytest.raises(UserError, match="not a melody2vec model"):
        load_model(tmp_path / "other.npz")


def test_a_newer_model_says_so(saved, tmp_path):
    with pytest.raises(UserError, match="newer version"):
        load_model(with_change(saved, tmp_path / "new.npz", "version", lambda v: v + 1))


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("phrases.sizes", lambda array: array[1:]),
        ("phrases.sizes", lambda array: array * 0),
        ("phrases.onsets", lambda array: array * 0),
        ("phrases.pitches", lambda array: array + 128),
        ("phrases.favour", lambda array: array + np.nan),
        ("phrases.songs", lambda array: array.astype(object)),
        ("subwords.table", lambda array: array + np.float16("inf")),
        ("subwords.table", lambda array: array[:, 1:]),
        ("subwords.keys", lambda array: array[::-1]),
        ("atlas.rows", lambda array: array + 10**6),
        ("lexicon.edges", lambda array: array + 2),
        ("lexicon.text", lambda array: array * 0),
    ],
)
def test_arrays_that_make_no_model_are_refused(saved, tmp_path, name, change):
    with pytest.raises(UserError, match="damaged"):
        load_model(with_change(saved, tmp_path / "bad.npz", name, change))


def test_a_header_cannot_ask_for_memory(saved, tmp_path):
    header = io.BytesIO()
    fields = {"descr": "<f2", "fortran_order": False, "shape": (10**12, 100)}
    np.lib.format.write_array_header_1_0(header, fields)
    with zipfile.ZipFile(saved) as old, zipfile.ZipFile(tmp_path / "huge.npz", "w") as new:
        for name in old.namelist():
            new.writestr(name, header.getvalue() if "table" in name else old.read(name))
    with pytest.raises(UserError, match="damaged"):
        load_model(tmp_path / "huge.npz")


@given(st.data())
def test_a_damaged_file_is_refused_or_unharmed(paper_model, saved, data):
    content = bytearray(saved.read_bytes())
    # The archive's own records lie at its two ends.
    at = data.draw(st.integers(-1500, 1500) | st.integers(0, len(content) - 1))
    content[at] ^= data.draw(st.integers(1, 255))
    damaged = saved.with_name("damaged.npz")
    damaged.write_bytes(content[:at] if data.draw(st.booleans()) else content)
    try:
        loaded = load_model(damaged)
    except UserError:
        return
    assert np.array_equal(loaded.vectors, paper_model.vectors)


def test_a_missing_model_says_so(tmp_path):
    with pytest.raises(UserError, match="cannot be read"):
        load_model(tmp_path / "none.npz")
