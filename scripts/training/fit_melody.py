"""Fits the melody finder's two scorers: uv run scripts/training/fit_melody.py"""

from collections.abc import Callable, Iterable, Sequence
from random import Random

import numpy as np
from labelled_songs import anonymous, known_melodies, rearranged, songs, sung_tunes
from scipy.special import expit

from melodyeditor.analysis.melody.features import melody_features
from melodyeditor.analysis.melody.finder import contenders
from melodyeditor.analysis.melody.manner import patterns
from melodyeditor.analysis.network import FOLDER, Scorer
from melodyeditor.music.notes import Floats
from melodyeditor.music.song import Song

HIDDEN, STEPS, RATE, DECAY = 64, 200, 0.01, 4.0
DROPOUT = 0.7  # of the features: there are nearly as many as songs, and no few may be relied on
# Each performer is also judged by itself, so that every wrong one teaches and not only the rivals.
POINTWISE, EVEN_SCORE = 0.2, 3.0
REARRANGEMENTS = 2  # of each song, so that its key, length and band are not what is learned
RARE = 1e-5  # added to each pattern's share, so that one that is never seen says little

Example = tuple[Floats, Floats]  # a row for each performer of a song, and which have the tune


def fit_singing() -> Scorer:
    """The log of each pattern's share in sung tunes over its share in all kinds of part."""
    sung = sum(patterns(*tune) for tune in sung_tunes())
    played = sum(
        patterns(item.song.tempo.seconds(each.attacks.onsets), each.attacks.pitches)
        for item in songs("web-midi")
        for each in contenders(item.song)
    )
    weights = np.log((sung / sung.sum() + RARE) / (played / played.sum() + RARE))
    return Scorer((np.append(weights, 0)[:, None],))


def example(song: Song, parts: Sequence[int]) -> Example:
    performers = contenders(song := anonymous(song))
    answers = np.array([each.parts[0] in parts for each in performers])
    return melody_features(song, performers), answers


def examples_of(song: Song, parts: Sequence[int]) -> list[Example]:
    dice = Random(len(song.source))
    others = (rearranged(song, parts, dice) for _ in range(REARRANGEMENTS))
    return [example(song, parts), *(example(*each) for each in others if each[1])]


def pop_examples() -> list[Example]:
    """Only a few, as they are all alike: a tune, a bridge and a piano."""
    return [example(item.song, [0]) for item in songs("pop909")[::50] if not item.held_out]


def fit_melody(examples: Iterable[Example]) -> Scorer:
    """A perceptron whose softmax over a song's performers should fall on any right one."""
    tables, answers = zip(*(each for each in examples if each[1].any()), strict=True)
    sizes = list(map(len, tables))
    firsts, song = np.cumsum([0, *sizes[:-1]]), np.repeat(np.arange(len(sizes)), sizes)
    features, right = np.vstack(tables), np.concatenate(answers)
    centre, scale = features.mean(axis=0), features.std(axis=0) + 0.1
    features = ((features - centre) / scale / (1 - DROPOUT)).astype(np.float32)
    random = np.random.default_rng(0)
    weights = [
        random.normal(0, spread, shape).astype(np.float32)
        for spread, shape in ((0.05, (len(scale), HIDDEN)), (0, HIDDEN), (0.1, HIDDEN))
    ]
    inner, bias, outer = weights

    def gradients() -> list[Floats]:
        seen = features * (random.random(features.shape, np.float32) > DROPOUT)
        hidden = np.maximum(seen @ inner + bias, 0)
        scores = hidden @ outer
        odds = np.exp(scores - np.maximum.reduceat(scores, firsts)[song]) + 1e-20
        total, won = np.add.reduceat(odds, firsts), np.add.reduceat(odds * right, firsts)
        errors = odds / total[song] - odds * right / won[song]
        errors += POINTWISE * (expit(scores - EVEN_SCORE) - right)
        back = np.outer(errors, outer) * (hidden > 0)
        return [seen.T @ back + DECAY * inner, back.sum(axis=0), errors @ hidden + DECAY * outer]

    adam(weights, gradients)
    first = np.vstack([inner / scale[:, None], bias - centre / scale @ inner])
    return Scorer((first, np.append(outer, 0).astype(float)[:, None]))


def adam(weights: Sequence[Floats], gradients: Callable[[], Sequence[Floats]]) -> None:
    """Changes `weights` in place, at a rate that falls to nothing."""
    means, squares = ([np.zeros_like(each) for each in weights] for _ in range(2))
    for step in range(1, STEPS + 1):
        rate = RATE * (1 - step / STEPS) * (1 - 0.99**step) ** 0.5 / (1 - 0.9**step)
        for weight, mean, square, slope in zip(weights, means, squares, gradients(), strict=True):
            mean += 0.1 * (slope - mean)
            square += 0.01 * (slope**2 - square)
            weight -= rate * mean / (np.sqrt(square) + 1e-8)


if __name__ == "__main__":
    fit_singing().write(FOLDER / "singing.json")
    web = [each for known in known_melodies() for each in examples_of(*known)]
    fit_melody([*web, *pop_examples()]).write(FOLDER / "melody.json")
