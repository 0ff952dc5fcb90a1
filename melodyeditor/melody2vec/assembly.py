"""Puts a model together from what was learned."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from melodyeditor.errors import UserError
from melodyeditor.melody2vec.lexicon import Lexicon
from melodyeditor.melody2vec.model import Model
from melodyeditor.melody2vec.phrase_map import MAPPED, PhraseMap, flatten
from melodyeditor.melody2vec.phrases import LONGEST_LAST, Phrases, Usage, clean, offerable
from melodyeditor.melody2vec.subwords import Subwords, Vectors, finest_ngrams, levels, with_coarser
from melodyeditor.melody2vec.words import Word, shape_of, unpack, without_rests

_COMMONEST = 50_000  # words of a lexicon that give a model its phrases and n-grams
_SWEEPS = 4
_MOST_STYLE = 1.0  # log-odds; the composer's own phrases start from here


def assemble(usages: Mapping[Word, Usage], subwords: Subwords) -> Model:
    if not usages:
        raise UserError("no phrase is found in two songs, or short enough to offer")
    phrases = Phrases.of(usages)
    own = np.argsort(-phrases.favour, kind="stable")[: MAPPED // 4]
    own = own[phrases.favour[own] > 0]
    rows = np.array([*dict.fromkeys([*own.tolist(), *range(len(phrases))])][:MAPPED])
    points = flatten(subwords.direction(subwords.of_shapes(phrases.words(rows))))
    return Model("", phrases, subwords, PhraseMap(rows, points))


def assemble_upon(base: Model, usages: Mapping[Word, Usage], subwords: Subwords) -> Model:
    """Adds phrases to `base`, and favours those of its own that are in their style."""
    merged = base.phrases.usages()
    if usages:
        theirs, ours = (subwords.direction(subwords.of_shapes([*of])) for of in (merged, usages))
        for (shape, usage), odds in zip(merged.items(), _style(theirs, ours).tolist(), strict=True):
            merged[shape] = usage._replace(favour=max(usage.favour, odds))
    for shape, usage in usages.items():
        old = merged.get(shape, Usage(0, 0))
        favour = max(old.favour, _MOST_STYLE + usage.favour) if usage.favour else old.favour
        merged[shape] = Usage(old.songs + usage.songs, usage.last, favour)
    return assemble(merged, subwords)


def assemble_around(lexicon: Lexicon, paper: bool) -> Model:
    """Whole words alone have nothing to say of a new phrase, so n-grams are fitted to them."""
    rows = np.argsort(-lexicon.counts, kind="stable")[:_COMMONEST]
    words = [without_rests(lexicon[row]) for row in rows.tolist()]
    counts: dict[Word, int] = {}
    lasts: dict[Word, int] = {}
    for word, count in zip(words, lexicon.counts[rows].tolist(), strict=True):
        shape = shape_of(word)
        counts[shape] = counts.get(shape, 0) + count
        lasts.setdefault(shape, min(word[-1], LONGEST_LAST))
    offered = [shape for shape in counts if offerable(shape)]
    usages = {
        shape: Usage(counts[shape], lasts[shape]) for shape in [*filter(clean, offered)] or offered
    }
    subwords = _fitted(words, lexicon.table[rows].astype(np.float32)).centred_on(counts)
    return replace(assemble(usages, subwords), lexicon=lexicon, paper=paper)


def _style(theirs: Vectors, ours: Vectors) -> Vectors:
    """For each of `theirs`, the log-odds of its being one of `ours` by a linear discriminant, if
    they are positive. A handful of phrases is weak evidence of a style."""
    spread = np.cov(theirs.T, bias=True) + 1e-3 * np.eye(theirs.shape[1])
    their_mean, our_mean = theirs.mean(axis=0), ours.mean(axis=0)
    axis = np.linalg.solve(spread, our_mean - their_mean) * len(ours) / (len(ours) + 100)
    odds = (theirs - (their_mean + our_mean) / 2) @ axis
    return np.asarray(odds.clip(0, _MOST_STYLE), np.float32)


def _fitted(words: list[Word], targets: Vectors) -> Subwords:
    """Level by level, moves each n-gram by the mean error of the words that have it."""
    from scipy.sparse import csr_array

    pitches, gaps, starts = unpack(words)
    sizes = np.diff(starts, append=len(pitches))
    distinct, places = np.unique(finest_ngrams(pitches, gaps, starts), return_inverse=True)
    keys = with_coarser(distinct)
    shares, edges = np.repeat(1 / sizes, sizes).astype(np.float32), np.append(starts, len(pitches))
    designs = [
        csr_array((shares, rows[places], edges), (len(words), len(keys) + 1))[:, :-1]
        for rows in levels(keys, distinct).T
    ]
    vectors, errors = np.zeros((len(keys), targets.shape[1]), np.float32), targets.copy()
    for design in designs * _SWEEPS:
        step = design.T @ errors / (design.sum(axis=0)[:, None] + 0.2)
        vectors += step
        errors -= design @ step
    return Subwords.summed(keys, levels(keys, keys), vectors)
