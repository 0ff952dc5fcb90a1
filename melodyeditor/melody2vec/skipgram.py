"""Skip-gram through gensim: over whole words as in the paper, or over their note n-grams."""

import os
import random
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from threading import Event

import numpy as np
from gensim.models import FastText, Word2Vec
from gensim.models.fasttext import FastTextKeyedVectors

from melodyeditor.melody2vec.lexicon import Lexicon
from melodyeditor.melody2vec.subwords import (
    Subwords,
    contours,
    find,
    finest_ngrams,
    levels,
    with_coarser,
)
from melodyeditor.melody2vec.words import Word, unpack
from melodyeditor.music.notes import Floats, Ints
from melodyeditor.progress import Progress

Sentences = list[list[Word]]

DIMENSIONS = 100
EPOCHS = 5
# The paper does not say. With gensim's default of 5, the rare words in its Table 2 barely move.
PAPER_EPOCHS = 15
SETTINGS = {"sg": 1, "window": 3, "min_count": 1, "workers": os.cpu_count() or 1}
_MOST_NGRAMS = 40_000  # 8 MB in a file
_ALPHA, _GENTLE_ALPHA = 0.1, 0.025  # to learn afresh, and to add to a model
_PHRASES_OF_DOUBT = 200  # so that a song or two moves the centre only part of the way
_WHITENED_ON = 50_000  # phrases, which is plenty for a covariance of 100 dimensions
# Learning rates by level, and by kind of contour. At equal rates phrases would be alike for having
# the same notes in any order, and not for having the same motif at another height.
_RATES, _CONTOUR_RATES = (0.02, 0.05, 0.2, 1.0, 1.0), (2.0, 5.0, 2.0, 5.0)


@dataclass(frozen=True, eq=False)
class _Buckets:
    """The subwords that are learned: n-grams of notes, and after them their contours."""

    keys: Ints

    def __len__(self) -> int:
        return len(self.keys) + len(self._contours)

    def of(self, ngrams: Ints) -> Ints:
        """Those that make up each of `ngrams`, padded with len(self)."""
        notes, shapes = levels(self.keys, ngrams), find(self._contours, contours(ngrams))
        notes[notes == len(self.keys)] = len(self)
        return np.hstack([notes, len(self.keys) + shapes])

    @property
    def rates(self) -> Floats:
        parts, rates = self.of(self.keys), np.zeros(len(self) + 1)
        rates[parts] = _RATES + _CONTOUR_RATES
        return rates[:-1]

    @cached_property
    def _contours(self) -> Ints:
        return np.setdiff1d(contours(self.keys), [-1])


class _NoteNgrams(FastTextKeyedVectors):  # type: ignore[misc]
    """FastText's vectors with the subwords supplied, where it would hash the letters of a word."""

    def recalc_char_ngram_buckets(self) -> None:
        """`buckets_word` is filled in by the caller."""

    def adjust_vectors(self) -> None:
        """Whole words get no vectors, which spares gensim's slow loop over them."""
        self.vectors = self.vectors_vocab


def learn_words(sentences: Sentences, progress: Progress, seed: int = 1) -> Lexicon:
    """The paper's model, with gensim's default sampling and learning rate."""
    counts = Counter(chain.from_iterable(sentences))
    model = Word2Vec(vector_size=DIMENSIONS, seed=seed, **SETTINGS)
    model.build_vocab_from_freq(counts)
    _train(model, sentences, PAPER_EPOCHS, progress)
    return Lexicon.of(model.wv.index_to_key, model.wv.expandos["count"], model.wv.vectors)


def learn_subwords(sentences: Sentences, base: Subwords | None, progress: Progress) -> Subwords:
    """Learns n-gram vectors from sentences of shapes: afresh, or as corrections to `base`."""
    counts = Counter(chain.from_iterable(sentences))
    buckets = _Buckets(keys := _shared_ngrams(sentences))
    progress("Learning", 0)
    model = _fasttext(counts, buckets, base)
    _train(model, sentences, EPOCHS, progress)
    learned = Subwords.summed(keys, buckets.of(keys), model.wv.vectors_ngrams[: len(buckets)])
    if base is None:
        phrases = list(chain.from_iterable(sentences))
        return learned.centred_on(counts).whitened(phrases[:: len(phrases) // _WHITENED_ON + 1])
    return (base + learned).centred_on(counts, prior=_PHRASES_OF_DOUBT)


def _fasttext(counts: Counter[Word], buckets: _Buckets, base: Subwords | None) -> FastText:
    """A model with `buckets`, followed by the rows of `base`, held still."""
    fixed = base.rows if base else np.zeros((0, DIMENSIONS), np.float32)
    dimensions = fixed.shape[1]
    model = FastText(vector_size=dimensions, alpha=_GENTLE_ALPHA if base else _ALPHA, **SETTINGS)
    vectors = model.wv = _NoteNgrams(dimensions, 1, 3, len(buckets) + len(fixed))
    model.build_vocab_from_freq(counts)

    pitches, gaps, starts = unpack(vectors.index_to_key)
    ngrams = finest_ngrams(pitches, gaps, starts)
    distinct, places = np.unique(ngrams, return_inverse=True)
    rows = buckets.of(distinct)[places]
    used = rows < len(buckets)
    if base:
        rows = np.column_stack([rows, len(buckets) + base.finest_known(ngrams)])
        used = np.column_stack([used, np.ones(len(ngrams), bool)])
        vectors.vectors_ngrams[: len(buckets)], vectors.vectors_ngrams[len(buckets) :] = 0, fixed
        # A model file has no context vectors, and a few songs could not teach them from nothing.
        model.syn1neg[:] = base.direction(base.of_shapes(vectors.index_to_key))
    ends = np.cumsum(np.add.reduceat(used.sum(axis=1), starts))
    vectors.buckets_word = np.split(rows[used].astype(np.uint32), ends[:-1])

    vectors.vectors_ngrams_lockf = np.zeros(vectors.bucket, np.float32)
    vectors.vectors_ngrams_lockf[: len(buckets)] = buckets.rates
    # With the whole words held at zero, a phrase never seen has as good a vector as any other.
    vectors.vectors_vocab[:], vectors.vectors_vocab_lockf = 0, np.zeros(1, np.float32)
    return model


def _shared_ngrams(sentences: Sentences) -> Ints:
    """The n-grams that most songs have. One song's alone would only memorise that song."""
    of_songs = [with_coarser(finest_ngrams(*unpack(words))) for words in sentences]
    keys, songs = np.unique(np.concatenate(of_songs), return_counts=True)
    rarest = np.sort(songs)[-_MOST_NGRAMS] + 1 if len(keys) > _MOST_NGRAMS else 2
    return keys[songs >= min(max(rarest, 2), songs.max())]


def _train(model: Word2Vec, sentences: Sentences, epochs: int, progress: Progress) -> None:
    """Runs gensim on another thread, so that this one can report and be interrupted."""
    passes = [
        random.Random(model.seed + n).sample(sentences, len(sentences)) for n in range(epochs)
    ]
    total, fed, stopped = epochs * sum(map(len, sentences)), 0, Event()

    def feed() -> Iterator[list[Word]]:
        nonlocal fed
        for words in chain.from_iterable(passes):
            if stopped.is_set():
                return
            fed += len(words)
            yield words

    with ThreadPoolExecutor(1) as pool:
        training = pool.submit(model.train, feed(), total_words=total, epochs=1)
        try:
            while wait([training], 0.05).not_done:
                progress("Learning", fed / total)
        finally:
            stopped.set()
    training.result()
