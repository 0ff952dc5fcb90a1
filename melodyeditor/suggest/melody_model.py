"""The melody model at work: two small networks, trained with PyTorch and run with numpy."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from melodyeditor.melody2vec.subwords import Vectors
from melodyeditor.music.notes import Ints
from melodyeditor.paths import MODELS
from melodyeditor.suggest import pitch_model, rhythm_model
from melodyeditor.suggest.pitch_model import MOVES, PITCHES, PROFILES, Places

BUNDLED = MODELS / "melody.npz"


@dataclass(frozen=True, eq=False)
class Network:
    """Adds up a row of `table` for each input column, and passes the sum through one residual
    block. The arrays bear the names that PyTorch gives them."""

    arrays: dict[str, Vectors]

    def embedded(self, columns: Ints) -> Vectors:
        """The columns lie along the first axis."""
        table = self.arrays["table"]
        total: Vectors = table.take(columns[0], axis=0)
        for column in columns[1:]:
            total += table.take(column, axis=0)
        return total

    def outputs(self, embedded: Vectors) -> Vectors:
        hidden = np.maximum(embedded, 0)
        hidden += np.maximum(self.linear("second", np.maximum(self.linear("first", hidden), 0)), 0)
        return self.linear("out", hidden)

    def linear(self, layer: str, rows: Vectors) -> Vectors:
        flat = rows.reshape(-1, rows.shape[-1]) @ self.arrays[f"{layer}.weight"].T
        flat += self.arrays[f"{layer}.bias"]
        return flat.reshape(*rows.shape[:-1], -1)


@dataclass(frozen=True, eq=False)
class Listener:
    """The pitch network, ready for any tunes in some rhythms."""

    network: Network
    places: Places
    embedded: Vectors  # the part of its input that all tunes of a rhythm share

    def logs(self, rhythm: Ints, note: Ints | int, pitches: Ints, tune: Ints) -> Vectors:
        """For a `note` of each `tune`, the log-probability of every pitch from the base up.
        `pitches` is by tune and note."""
        places, rows = self.places, np.arange(len(tune))[:, None]
        notes = places.heard[rhythm, note].T
        heard = pitch_model.from_base(pitches[tune, notes], places.base[rhythm, note], notes >= 0)
        columns, pointers = pitch_model.history(heard)
        outputs = self.network.outputs(self.network.embedded(columns) + self.embedded[rhythm, note])
        by_move = np.zeros((len(rows), MOVES + 1), np.float32)
        by_move[:, :MOVES] = outputs[:, PITCHES : PITCHES + MOVES]
        scores = by_move.take(pitch_model.MOVE[heard[0]] + (MOVES + 1) * rows)
        scores += np.bincount(
            (pointers.T + (PITCHES + 1) * rows).ravel(),
            outputs[:, PITCHES + MOVES : -PROFILES].ravel(),
            scores.size,
        ).reshape(scores.shape)
        by_class = np.einsum("np,npc->nc", outputs[:, -PROFILES:], places.profiles[rhythm, note])
        by_pitch = outputs[:, :PITCHES] + np.tile(by_class, PITCHES // 12)
        return _log_softmax(scores[:, :PITCHES] + by_pitch)


@dataclass(frozen=True, eq=False)
class MelodyModel:
    pitch: Network
    rhythm: Network

    def listening(self, places: Places) -> "Listener":
        profiles = places.profiles.reshape(*places.base.shape, -1)
        embedded = self.pitch.embedded(np.moveaxis(places.columns, -1, 0))
        return Listener(self.pitch, places, embedded + self.pitch.linear("profiles", profiles))

    def gap_logs(self, columns: Ints, profiles: Vectors) -> Vectors:
        """The log-probability of each gap from one step up, given `rhythm_model.inputs`."""
        outputs = self.rhythm.outputs(self.rhythm.embedded(columns.T))
        gaps = rhythm_model.GAPS
        return _log_softmax(outputs[:, :gaps] + (outputs[:, None, gaps:] @ profiles)[:, 0])


@cache
def load_melody_model(path: Path = BUNDLED) -> MelodyModel:
    with np.load(path, allow_pickle=False) as archive:
        arrays = {tuple(name.split(".", 1)): archive[name].astype(np.float32) for name in archive}
    pitch, rhythm = (
        Network({name: array for (owner, name), array in arrays.items() if owner == half})
        for half in ("pitch", "rhythm")
    )
    return MelodyModel(pitch, rhythm)


def _log_softmax(scores: Vectors) -> Vectors:
    scores = scores - scores.max(axis=-1, keepdims=True)
    return np.asarray(scores - np.log(np.exp(scores).sum(axis=-1, keepdims=True)))
