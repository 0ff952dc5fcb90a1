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

NETWORKS, UNITS = 4, 32  # small ones are averaged, as the labels are few
EPOCHS, BATCHES, LEARNING_RATE, DECAY = 12, 24, 0.01, 0.002
HELD_OUT = 5  # one song in so many, for the figure that is printed


class Example(NamedTuple):
    reading: Reading
    features: TuneFeatures


def example(reading: Reading, model: Model) -> Example:
    draft = reading.draft
    request = Request(in_context(draft, reading.span), Steering(), Embedding.of(model, draft))
    tunes = Tunes.of([Tune(steps - request.context.origin, p) for steps, p in reading.tunes])
    return Example(reading, features(Placement.of(load_melody_model(), request, tunes)))


class Batch(NamedTuple):
    notes: Tensor
    whole: Tensor
    sizes: Tensor
    pairs: Tensor  # the better tune, the worse, and a weight that is double if only one was kept

    @staticmethod
    def of(examples: list[Example]) -> "Batch":
        found = zip(*(each.features for each in examples), strict=True)
        firsts = np.cumsum([0, *(len(reading.versions) for reading, _ in examples)]).tolist()
        pairs = [
            (first + better, first + worse, 1 + (better < reading.kept <= worse))
            for first, (reading, _) in zip(firsts, examples, strict=False)
            for better, worse in combinations(range(len(reading.versions)), 2)
        ]
        return Batch(*(torch.from_numpy(np.concatenate(f)) for f in found), torch.tensor(pairs))


class Network(nn.Module):
    """As `Ranker` runs it."""

    def __init__(self, notes: int, whole: int) -> None:
        super().__init__()
        inputs = 2 * UNITS + whole
        self.note, self.tune = nn.Linear(notes, UNITS), nn.Linear(inputs, UNITS)
        self.out = nn.Linear(UNITS + inputs, 1, bias=False)

    def loss(self, batch: Batch) -> Tensor:
        counts, tune = batch.sizes[:, None], torch.repeat_interleave(batch.sizes)
        sums = torch.zeros(len(counts), UNITS).index_add(0, tune, self.note(batch.notes).relu())
        inputs = torch.hstack([sums / counts, sums / counts.sqrt(), batch.whole])
        scores = self.out(torch.hstack([self.tune(inputs).relu(), inputs]))[:, 0]
        better, worse, weights = batch.pairs.T
        losses = functional.softplus(scores[worse] - scores[better])
        decay = sum(layer.weight.square().sum() for layer in (self.note, self.tune, self.out))
        return (losses * weights).sum() / weights.sum() + DECAY * decay


def fit(examples: list[Example]) -> Ranker:
    batches = [Batch.of(examples[first::BATCHES]) for first in range(BATCHES)]
    notes, whole = (torch.cat([batch[field] for batch in batches]) for field in (0, 1))
    scalings = [(table.mean(0), table.std(0)) for table in (notes, whole)]
    for batch in batches:
        for table, (mean, spread) in zip(batch, scalings, strict=False):
            table.sub_(mean).div_(spread)
    networks = [Network(notes.shape[1], whole.shape[1]) for _ in range(NETWORKS)]
    for network in networks:
        optimiser = torch.optim.Adam(network.parameters(), LEARNING_RATE)
        schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, EPOCHS * BATCHES)
        for index in torch.cat([torch.randperm(BATCHES) for _ in range(EPOCHS)]):
            optimiser.zero_grad()
            network.loss(batches[index]).backward()
            optimiser.step()
            schedule.step()

    def stacked(name: str) -> np.ndarray:
        return np.array([network.state_dict()[name].numpy().T for network in networks])

    (note_mean, note_spread), (whole_mean, whole_spread) = (map(Tensor.numpy, s) for s in scalings)
    return Ranker(
        *(note_mean, note_spread, whole_mean, whole_spread),
        *(stacked("note.weight"), stacked("note.bias")[:, None]),
        *(stacked("tune.weight"), stacked("tune.bias")[:, None], stacked("out.weight")),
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
