"""Trains models/melody.npz: uv run --group training scripts/training/train_melody.py

It takes about six minutes of CPU time and 3 GB of memory.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from melody_corpus import HELD_OUT, Melody, melodies
from torch import Tensor, nn
from torch.nn import functional

from melodyeditor.suggest import pitch_model, rhythm_model
from melodyeditor.suggest.chart import NO_CHORD, Chart
from melodyeditor.suggest.context import WINDOW
from melodyeditor.suggest.melody_model import BUNDLED
from melodyeditor.suggest.pitch_model import MOVES, PITCHES, POINTERS
from melodyeditor.suggest.rhythm_model import GAPS

BATCH, LEARNING_RATE, WEIGHT_DECAY, DROPOUT = 1024, 4e-3, 0.3, 0.3
BLOCK = 32  # notes that share the habits of the notes around them, as a span's do
REPEAT = 16  # notes; what follows a run this long that the song has had before teaches nothing
# Shares of the examples, so that the model copes where there are no chords or no song yet.
CHORDLESS, BARE_CHORDLESS, HABITLESS = 0.06, 0.5, 0.12
LEAD_SHEETS = "openewld"  # counted twice: they are few, and have chords as their writers meant

Examples = dict[str, Tensor]


class Network(nn.Module):
    """As `melody_model.Network` runs it."""

    def __init__(self, inputs: int, width: int, outputs: int) -> None:
        super().__init__()
        self.table = nn.Parameter(0.05 * torch.randn(inputs, width))
        self.first, self.second = nn.Linear(width, width), nn.Linear(width, width)
        self.out = nn.Linear(width, outputs)

    def outputs(self, columns: Tensor, added: Tensor | float = 0.0) -> Tensor:
        embedded = functional.embedding_bag(columns.long(), self.table, mode="sum") + added
        hidden = self._dropped(embedded.relu())
        return self.out(hidden + self.second(self._dropped(self.first(hidden).relu())).relu())

    def _dropped(self, rows: Tensor) -> Tensor:
        """Rows share masks, as drawing one for each would take longer than all the rest."""
        if not self.training:
            return rows
        masks = (torch.rand(64, rows.shape[1]) > DROPOUT) / (1 - DROPOUT)
        return rows * masks.repeat(len(rows) // 64, 1)


class PitchNetwork(Network):
    epochs = 10

    def __init__(self, width: int = 160) -> None:
        super().__init__(pitch_model.INPUTS, width, pitch_model.OUTPUTS)
        self.profiles = nn.Linear(12 * pitch_model.PROFILES, width)

    def forward(self, batch: Examples) -> Tensor:
        profiles = batch["profiles"].float()
        outputs = self.outputs(batch["columns"], self.profiles(profiles.flatten(1)))
        by_pitch, by_move, pointed, gates = outputs.split(
            [PITCHES, MOVES, POINTERS, pitch_model.PROFILES], dim=1
        )
        moves = torch.from_numpy(pitch_model.MOVE)[batch["last"]]
        scores = functional.pad(by_move, (0, 1)).gather(1, moves)
        scores = scores.scatter_add(1, batch["pointers"].long(), pointed)[:, :PITCHES]
        return scores + by_pitch + (gates[..., None] * profiles).sum(1).repeat(1, PITCHES // 12)


class RhythmNetwork(Network):
    epochs = 8

    def __init__(self, width: int = 128) -> None:
        super().__init__(rhythm_model.INPUTS, width, rhythm_model.OUTPUTS)

    def forward(self, batch: Examples) -> Tensor:
        outputs = self.outputs(batch["columns"])
        return outputs[:, :GAPS] + (outputs[:, None, GAPS:] @ batch["profiles"].float())[:, 0]


def examples(songs: Iterable[Melody]) -> tuple[Examples, Examples]:
    """For the pitch network, and for the rhythm network."""
    random = np.random.default_rng(0)
    halves: tuple[dict[str, list], ...] = defaultdict(list), defaultdict(list)
    for song in songs:
        chart = Chart.of(song.sheet, np.arange(song.tune.steps[-1] + GAPS + 1))
        chordless = BARE_CHORDLESS if song.is_bare else CHORDLESS
        if not song.held_out and random.random() < chordless:
            chart = replace(chart, root=np.full(len(chart), NO_CHORD), tones=0 * chart.tones)
        notes = np.arange(song.tune.size)
        blocks = np.split(notes, notes[BLOCK::BLOCK])
        around = [
            np.setdiff1d(notes[max(block[0] - WINDOW, 0) : block[-1] + WINDOW], block)
            if random.random() > HABITLESS
            else notes[:0]
            for block in blocks
        ]
        found = _pitches(song, chart, blocks, around, random), _gaps(song, chart, blocks, around)
        for half, arrays in zip(halves, found, strict=True):
            kept = _is_fresh(song) & arrays.pop("valid")
            arrays["folder"] = np.full(len(notes), list(HELD_OUT).index(song.folder))
            arrays["held_out"] = np.full(len(notes), song.held_out)
            for name, array in arrays.items():
                half[name].append(array[kept])
    pitch, rhythm = (
        {name: torch.from_numpy(np.concatenate(parts)) for name, parts in half.items()}
        for half in halves
    )
    return pitch, rhythm


def _pitches(
    song: Melody, chart: Chart, blocks: list, around: list, random: np.random.Generator
) -> dict[str, np.ndarray]:
    steps, pitches = song.tune
    sizes, classes = [len(block) for block in blocks], (pitches - chart.scale[steps]) % 12
    usage = np.repeat([pitch_model.usage_of(classes[others]) for others in around], sizes, axis=0)
    # Blurred, or the mean of the notes around would give the note away.
    centre = np.array([pitches[max(at - 20, 0) : at + 20].mean() for at in range(len(steps))])
    centre += np.repeat(random.normal(size=len(blocks)), sizes)
    places = pitch_model.places(chart, steps[None], slice(None), centre, usage)
    base, heard = places.base[0], places.heard[0].T
    heard = pitch_model.from_base(pitches[heard], base, heard >= 0)
    columns, pointers = pitch_model.history(heard)
    return {
        "columns": np.hstack([places.columns[0], columns.T]).astype(np.int16),
        "pointers": pointers.T.astype(np.int8),
        "profiles": places.profiles[0].astype(np.float16),
        "last": heard[0],
        "target": pitches - base,
        "valid": (pitches >= base) & (pitches < base + PITCHES),
    }


def _gaps(song: Melody, chart: Chart, blocks: list, around: list) -> dict[str, np.ndarray]:
    steps = song.tune.steps
    struck, recent = np.isin(np.arange(len(chart)), steps)[None], rhythm_model.recent_onsets(steps)
    found = []
    for block, others in zip(blocks, around, strict=True):
        pace = rhythm_model.pace_of(steps[max(block[0] - BLOCK // 2, 0) : block[-1] + BLOCK // 2])
        habits = rhythm_model.Habits.of(chart, chart.place[steps[others]], pace)
        found.append(rhythm_model.inputs(chart, habits, struck, 0 * block, recent[block]))
    columns, profiles = map(np.concatenate, zip(*found, strict=True))
    gaps = np.diff(steps, append=steps[-1])
    return {
        "columns": columns.astype(np.int16),
        "profiles": profiles.astype(np.float16),
        "target": np.minimum(gaps, GAPS) - 1,
        "valid": gaps > 0,
    }


def _is_fresh(song: Melody) -> np.ndarray:
    notes = np.column_stack([np.diff(song.tune.steps, prepend=0), song.tune.pitches])
    runs = [notes[max(at - REPEAT, 0) : at + 1].tobytes() for at in range(len(notes))]
    firsts = {run: at for at, run in reversed(list(enumerate(runs)))}
    return np.array([firsts[run] == at for at, run in enumerate(runs)])


def fit(network: PitchNetwork | RhythmNetwork, data: Examples) -> None:
    """Prints the held-out loss of each folder when it has finished."""

    def loss(rows: Tensor) -> Tensor:
        batch = {name: values[rows] for name, values in data.items()}
        return functional.cross_entropy(network(batch), batch["target"])

    taught = (~data["held_out"]).nonzero()[:, 0]
    is_lead_sheet = data["folder"][taught] == list(HELD_OUT).index(LEAD_SHEETS)
    taught = torch.cat([taught, taught[is_lead_sheet]])
    order = torch.cat([taught[torch.randperm(len(taught))] for _ in range(network.epochs)])
    batches = order.split(BATCH)[:-1]
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=WEIGHT_DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser,
        LEARNING_RATE,
        len(batches),
        pct_start=0.05,
        anneal_strategy="linear",
        cycle_momentum=False,
    )
    for rows in batches:
        optimiser.zero_grad()
        loss(rows).backward()
        optimiser.step()
        schedule.step()
    network.eval()
    print(f"{type(network).__name__}: {(~data['held_out']).sum()} notes; held-out nats a note:")
    for index, folder in enumerate(HELD_OUT):
        rows = (data["held_out"] & (data["folder"] == index)).nonzero()[:, 0]
        print(f"  {folder} {loss(rows).item():.2f}", flush=True)


def train(songs: list[Melody], output: Path) -> None:
    print(f"{sum(not song.held_out for song in songs)} songs", flush=True)
    torch.manual_seed(0)
    networks = {"pitch": PitchNetwork(), "rhythm": RhythmNetwork()}
    for network, data in zip(networks.values(), examples(songs), strict=True):
        fit(network, data)
    arrays = nn.ModuleDict(networks).state_dict().items()
    np.savez(output, allow_pickle=False, **{name: a.half().numpy() for name, a in arrays})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("-o", "--output", type=Path, default=BUNDLED)
    parser.add_argument(
        "--exclude", type=Path, nargs="+", default=[], help="corpora whose songs are to be left out"
    )
    options = parser.parse_args()
    train(list(melodies(options.exclude)), options.output)
