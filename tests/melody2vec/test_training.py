import lzma
import multiprocessing
import shutil
import threading
from collections import Counter
from itertools import chain

import numpy as np
import pytest

from melodyeditor.errors import UserError
from melodyeditor.melody2vec.corpus import POP909
from melodyeditor.melody2vec.gathering import gather
from melodyeditor.melody2vec.model import load_model, save_model
from melodyeditor.melody2vec.skipgram import learn_subwords
from melodyeditor.melody2vec.training import default_base, train
from melodyeditor.melody2vec.words import shape_of
from melodyeditor.progress import Cancelled, unwatched
from tests.melody2vec.tunes import HOOK, corpus_line, tune, word, write_song

HOOK_SHAPE = shape_of(word(HOOK))


def offered(tmp_path, *lines):
    (tmp_path / "corpus.jsonl").write_text("".join(lines))
    return gather([tmp_path / "corpus.jsonl"], False, frozenset(), unwatched)[0].offered()


def test_own_songs_are_added_to_the_bundled_model_and_favoured(folder, bundled, tmp_path):
    model, report = train([folder], base=default_base([folder], paper=False))
    save_model(model, tmp_path / "mine.npz")
    before, after = bundled.phrases.usages(), load_model(tmp_path / "mine.npz").phrases.usages()
    assert (report.songs, report.phrases, report.skipped) == (6, 181, [])
    assert HOOK_SHAPE not in before and before.keys() < after.keys()
    assert after[HOOK_SHAPE].songs == 1 and after[HOOK_SHAPE].favour > 0.5
    assert HOOK_SHAPE in map(shape_of, model.phrases.words(model.phrase_map.rows))
    # The songs leap about, and so do the bundled phrases that they favour.
    favour = np.array([after[shape].favour for shape in before])
    alike = np.array([np.abs(np.diff(list(shape[::2]))).max(initial=0) > 4 for shape in before])
    assert favour[alike].mean() > 2 * favour[~alike].mean() > 0


def test_a_folder_is_read_in_workers_and_each_skipped_file_has_its_reason(folder, tmp_path):
    shutil.copytree(folder, tmp_path / "songs")
    write_song(tmp_path / "songs" / "takes" / "again.mid", tune(3)[:80] + tune(9, 5), semitones=4)
    write_song(tmp_path / "songs" / "ping.mid", [(60, 12)])
    (tmp_path / "songs" / "empty.mid").touch()
    shares = []
    model, report = train([tmp_path / "songs"], progress=lambda *told: shares.append(told))
    assert {path.name: why for path, why in report.skipped} == {
        "again.mid": "a near-duplicate of 3.mid",
        "empty.mid": "the file is empty",
        "ping.mid": "its melody has fewer than 4 notes",
    }
    assert report.songs == 6 and HOOK_SHAPE in model.phrases.usages()
    assert {"Reading songs", "Learning"} <= {stage for stage, _ in shares}
    assert all(0 <= share <= 1 for _, share in shares)


def test_a_corpus_phrase_needs_two_different_songs(tmp_path):
    first, version = (corpus_line(tune(seed, hook=HOOK), 1) for seed in (1, 2))
    assert HOOK_SHAPE not in offered(tmp_path, first, version)
    lower = [(pitch - 12, gap) for pitch, gap in HOOK]
    for other in (HOOK, lower, [(64, 3), *HOOK]):
        usages = offered(tmp_path, first, version, corpus_line(tune(3, hook=other), 2))
        assert usages[HOOK_SHAPE] == (2, 24, 0)


def test_a_rhythm_that_fits_no_beat_well_is_not_offered(tmp_path):
    lines = [corpus_line(tune(seed, hook=HOOK), seed, fit=0.6) for seed in (1, 2)]
    assert HOOK_SHAPE not in offered(tmp_path, *lines)


def test_the_test_songs_and_their_groups_are_held_out(tmp_path):
    pop = corpus_line(tune(0), 7, id="015") + corpus_line(tune(1), 8, id="016")
    (tmp_path / POP909).write_bytes(lzma.compress(pop.encode()))
    other = tmp_path / "other.jsonl"
    other.write_text("".join(corpus_line(tune(n, hook=HOOK), n) for n in (7, 9, 10)) + "{}\n")
    assert default_base([other], paper=False) is None
    report = train([other])[1]
    assert report.songs == 2
    assert report.skipped == [(other, 'line 4: it is not a song with "notes" or "phrases"')]
    assert train([other], paper=True)[1].songs == 3
    assert train([other, tmp_path / POP909], paper=True)[1].songs == 3


def test_phrases_in_the_same_company_become_alike():
    chance = np.random.default_rng(0)
    shapes = [shape_of(word([(50 + n, 6), (50 + n, 6)])) for n in range(24)]
    songs = [[shapes[n] for n in chance.choice(12, 50) * 2 + song % 2] for song in range(400)]
    subwords = learn_subwords(songs, None, unwatched)
    vectors = subwords.direction(subwords.of_shapes(shapes))
    assert (vectors[::2] @ vectors[::2].T).min() > (vectors[::2] @ vectors[1::2].T).max()


def test_a_motif_is_nearer_to_itself_at_another_height_than_to_its_notes_in_another_order(bundled):
    motif, higher, reordered = [60, 62, 64, 67, 64], [64, 65, 67, 71, 67], [64, 60, 67, 64, 62]
    vectors = bundled.embed([motif, higher, reordered], [[0, 6, 12, 18, 24]] * 3, [5] * 3)
    assert vectors[0] @ vectors[1] > vectors[0] @ vectors[2] + 0.2


def test_the_paper_keeps_every_word_of_named_tracks_only(tmp_path):
    write_song(tmp_path / "a.mid", tune(1, hook=HOOK), name="Lead VOCALS", semitones=14)
    write_song(tmp_path / "b.mid", tune(2), name="Flute")
    model, report = train([tmp_path], paper=True)
    assert model.paper and report.songs == 1 and 'named "melody"' in report.skipped[0][1]
    assert len(model.lexicon) == report.vocabulary and word(HOOK) in list(model.lexicon)


@pytest.mark.parametrize("paper", [False, True])
def test_one_short_song_makes_a_model(tmp_path, paper):
    song = write_song(tmp_path / "a.mid", [(60, 12), (62, 12), (64, 12), (65, 12)])
    save_model(train([song], paper=paper)[0], tmp_path / "tiny.npz")
    assert len(load_model(tmp_path / "tiny.npz").phrases) == 1


@pytest.mark.parametrize("stage", ["Reading songs", "Learning"])
def test_cancelling_leaves_nothing_running(tmp_path, stage):
    corpus = tmp_path / "corpus.jsonl"
    corpus.write_text("".join(corpus_line(tune(seed, 300), seed) for seed in range(200)))
    shares, threads = [], set(threading.enumerate())

    def cancel(doing, share):
        if doing == stage and share > 0:
            shares.append(share)
            raise Cancelled

    with pytest.raises(Cancelled):
        train([corpus], progress=cancel)
    assert len(shares) == 1
    for left in [*multiprocessing.active_children(), *set(threading.enumerate()) - threads]:
        left.join(10)
    assert not multiprocessing.active_children() and set(threading.enumerate()) <= threads


def test_nothing_to_learn_from_says_why(tmp_path):
    with pytest.raises(UserError, match="no MIDI or MusicXML songs"):
        train([tmp_path])
    with pytest.raises(UserError, match="no folder or file"):
        train([tmp_path / "typo"])
    (tmp_path / "empty.mid").touch()
    with pytest.raises(UserError, match="the file is empty"):
        train([tmp_path])
    (tmp_path / "cut.jsonl.xz").write_bytes(lzma.compress(corpus_line(tune(1), 1).encode())[:-30])
    with pytest.raises(UserError, match="damaged"):
        train([tmp_path / "cut.jsonl.xz"])


def test_the_papers_corpus_gives_the_papers_vocabulary(corpora):
    tally, skipped = gather([corpora / "lakh-phrases.jsonl.xz"], True, frozenset(), unwatched)
    counts = Counter(chain.from_iterable(tally.sentences()))
    assert counts.total() == 957_628 and not skipped
    assert len(counts) == pytest.approx(286_003, rel=0.002)
