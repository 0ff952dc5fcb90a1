"""Which tunes a songwriter would keep: a small network, fitted to model-labelled rankings."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from melodyeditor.melody2vec.subwords import Vectors
from melodyeditor.music.notes import Floats
from melodyeditor.paths import MODELS
from melodyeditor.suggest.features import TuneFeatures

BUNDLED = MODELS / "ranker.npz"


@dataclass(frozen=True, eq=False)
class Ranker:
    """One layer hears each note, and a second the whole tune: its own features, and its notes'
    units. Those are both averaged and summed over the root of its length, as one bad note spoils
    even a long tune. Weights are by network, of which several are averaged."""

    note_mean: Vectors
    note_spread: Vectors
    whole_mean: Vectors
    whole_spread: Vectors
    note_weights: Vectors
    note_bias: Vectors
    tune_weights: Vectors
    tune_bias: Vectors
    out: Vectors  # for the second layer's units, and then for its inputs

    def scores(self, features: TuneFeatures) -> Floats:
        """The difference between two is the log-odds that a reader prefers the one."""
        notes = (features.notes - self.note_mean) / self.note_spread
        whole = (features.whole - self.whole_mean) / self.whole_spread
        sizes, counts = features.sizes, features.sizes[:, None].astype(np.float32)
        units = np.maximum(notes @ self.note_weights + self.note_bias, 0)
        sums = np.add.reduceat(units, np.cumsum(sizes) - sizes, axis=1)
        inputs = np.dstack([sums / counts, sums / np.sqrt(counts), [whole] * len(sums)])
        units = np.maximum(inputs @ self.tune_weights + self.tune_bias, 0)
        return np.asarray((np.dstack([units, inputs]) @ self.out).mean(axis=0)[:, 0], float)


@cache
def load_ranker(path: Path = BUNDLED) -> Ranker:
    with np.load(path, allow_pickle=False) as arrays:
        return Ranker(**arrays)
