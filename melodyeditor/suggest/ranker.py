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
    """One hidden layer marks each note twice. The first marks are averaged. The second are summed
    over the root of the tune's length, as one bad note spoils even a long tune."""

    hidden: Vectors  # by feature of a note, and unit
    bias: Vectors
    marks: Vectors  # by unit and mark
    notes: Vectors  # what each feature of a note adds to the first mark
    whole: Vectors  # and what each feature of the tune adds to its score

    def scores(self, features: TuneFeatures) -> Floats:
        """The difference between two is the log-odds that a reader prefers the one."""
        notes, whole, sizes = features
        flat = notes.reshape(-1, notes.shape[-1])
        marks = np.maximum(flat @ self.hidden + self.bias, 0) @ self.marks
        marks[:, 0] += flat @ self.notes
        real = np.arange(notes.shape[1]) < sizes[:, None]
        first, second = (marks.T.reshape(2, *real.shape) * real).sum(axis=2)
        return np.asarray(first / sizes + second / np.sqrt(sizes) + whole @ self.whole)


@cache
def load_ranker(path: Path = BUNDLED) -> Ranker:
    with np.load(path, allow_pickle=False) as arrays:
        return Ranker(**arrays)
