"""Trains models/ranker.npz: uv run --group training scripts/training/train_ranker.py

It takes about a minute. Run it again whenever the features or the melody model change.
"""

import argparse
import zlib
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from readings import Reading, load
from torch import Tensor, nn
from torch.nn import functional

from melodyeditor.melody2vec.model import Model, load_model
from melodyeditor.suggest.context import in_context
from melodyeditor.suggest.embedding import Embedding
from melodyeditor.suggest.features import TuneFeatures, features
from melodyeditor.suggest.melody_model import load_melody_model
from melodyeditor.suggest.placement import Placement
from melodyeditor.suggest.ranker import BUNDLED, Ranker
from melodyeditor.suggest.request import Request
from melodyeditor.suggest.steering import Steering
from melodyeditor.suggest.tunes import Tune, Tunes

NETWORKS, UNITS = 4, 16  # small ones are averaged, as the labels are few
STEPS, LEARNING_RATE = 80, 0.03
LINEAR_DECAY, HIDDEN_DECAY = 0.008, 0.0018
HELD_OUT = 5  # one song in so many, for the figure that is printed


class Example(NamedTuple):
    reading: Reading
    features: TuneFeatures


def example(reading: Reading, model: Model) -> Example:
    draft = reading.draft
    request = Request(in_context(draft, reading.span), Steering(), Embedding.of(model, draft))
    tunes = Tunes.of([Tune(steps - request.context.origin, p) for steps, p in reading.tunes])
    return Example(reading, features(Placement.of(load_melody_model(), request, tunes)))


class Network(nn.Module):
    """As `Ranker` runs it, but on the notes of all tunes laid end to end."""

    def __init__(self, notes: int, whole: int) -> None:
        super().__init__()
        self.hidden, self.marks = nn.Linear(notes, UNITS), nn.Linear(UNITS, 2, bias=False)
        self.notes, self.whole = nn.Parameter(torch.zeros(notes)), nn.Parameter(torch.zeros(whole))

    def forward(self, notes: Tensor, whole: Tensor, sizes: Tensor) -> Tensor:
        marks = self.marks(self.hidden(notes).relu())
        marks = torch.stack([marks[:, 0] + notes @ self.notes, marks[:, 1]], dim=1)
        first, second = (
            torch.zeros(len(sizes), 2).index_add(0, torch.repeat_interleave(sizes), marks).T
        )
        return first / sizes + second / sizes.sqrt() + whole @ self.whole

    def decay(self) -> Tensor:
        linear = self.notes.square().sum() / 4 + self.whole.square().sum()
        hidden = self.hidden.weight.square().sum() + self.marks.weight.square().sum()
        return LINEAR_DECAY * linear + HIDDEN_DECAY * hidden


def pairs(examples: list[Example]) -> Tensor:
    """Rows of the better tune, the worse, and a weight that is double if only one was kept."""
    firsts = np.cumsum([0, *(len(reading.versions) for reading, _ in examples)]).tolist()
    return torch.tensor(
        [
            (first + better, first + worse, 1 + (better < reading.kept <= worse))
            for first, (reading, _) in zip(firsts, examples, strict=False)
            for better, worse in combinations(range(len(reading.versions)), 2)
        ]
    )


def fit(examples: list[Example]) -> Ranker:
    found = [each.features for each in examples]
    notes = np.concatenate([f.notes[row, :size] for f in found for row, size in enumerate(f.sizes)])
    whole, sizes = (np.concatenate([f[field] for f in found]) for field in (1, 2))
    mean, spread, whole_spread = notes.mean(axis=0), notes.std(axis=0), whole.std(axis=0)
    inputs = [*map(torch.from_numpy, ((notes - mean) / spread, whole / whole_spread, sizes))]
    better, worse, weights = pairs(examples).T
    networks = [Network(len(mean), whole.shape[1]) for _ in range(NETWORKS)]
    for network in networks:
        optimiser = torch.optim.Adam(network.parameters(), LEARNING_RATE)
        schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, STEPS)
        for _ in range(STEPS):
            optimiser.zero_grad()
            scores = network(*inputs)
            losses = functional.softplus(scores[worse] - scores[better])
            ((losses * weights).sum() / weights.sum() + network.decay()).backward()
            optimiser.step()
            schedule.step()

    def stacked(name: str) -> np.ndarray:
        return np.array([network.state_dict()[name].numpy() for network in networks])

    # Side by side they are one wider network, which takes its features unscaled.
    hidden = np.vstack(stacked("hidden.weight")) / spread
    return Ranker(
        hidden=hidden.T,
        bias=stacked("hidden.bias").ravel() - hidden @ mean,
        marks=np.hstack(stacked("marks.weight")).T / NETWORKS,
        notes=stacked("notes").mean(axis=0) / spread,
        whole=stacked("whole").mean(axis=0) / whole_spread,
    )


def report(examples: list[Example]) -> None:
    """How often a ranker that has not seen the song orders two versions as the reader did."""
    held_out = [zlib.crc32(each.reading.song.encode()) % HELD_OUT == 0 for each in examples]
    ranker = fit([each for each, held in zip(examples, held_out, strict=True) if not held])
    right: dict[str, list[bool]] = {}
    for (reading, found), held in zip(examples, held_out, strict=True):
        agreed = [a > b for a, b in combinations(ranker.scores(found), 2)] if held else []
        right.setdefault(reading.task, []).extend(agreed)
    for task, agreed in right.items():
        print(f"{task}: {np.mean(agreed):.3f} of {len(agreed)} held-out pairs", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("-o", "--output", type=Path, default=BUNDLED)
    torch.manual_seed(0)
    output, melody2vec = parser.parse_args().output, load_model()
    all_examples = [example(reading, melody2vec) for reading in load()]
    report(all_examples)
    np.savez(output, allow_pickle=False, **vars(fit(all_examples)))
