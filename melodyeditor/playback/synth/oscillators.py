"""The built-in synth's pitched notes: a bank of wavetable oscillators, computed all at once."""

import numpy as np
from numpy.typing import NDArray

from melodyeditor.music.notes import Floats
from melodyeditor.playback.synth.synthesizer import BLOCK, RATE, Samples
from melodyeditor.playback.synth.timbres import (
    BAND,
    BANDS,
    LAYERS,
    TABLE_BITS,
    Timbre,
    hertz_of,
    wavetables,
)

MOST = 160  # oscillators; past this the faintest fade out
INAUDIBLE = 1e-3  # of a loud note's level
CUT = 0.004  # the quickest release that does not click
VIBRATO_RATE = 5.3  # hertz
VIBRATO_DELAY, VIBRATO_RISE = 0.25, 0.5  # seconds; singers leave short notes straight
MIDDLE_C = 60
DECAY_HALVING = 30  # semitones up for half the decay time, as high strings die sooner
FASTEST = 0.49  # cycles a frame, just short of aliasing
KNOTS = 11  # points of a block at which envelopes are worked out

OSCILLATOR = np.dtype(
    [
        *((name, np.int64) for name in ("channel", "pitch")),
        *((name, np.uint32) for name in ("table", "phase")),  # a cycle is 2 ** 32
        *((name, float) for name in ("hertz", "level", "pan", "vibrato")),
        *((name, float) for name in ("attack", "decay", "sustain", "release")),
        ("age", float),  # seconds at the start of this block
        ("released", float),  # the age at which it was, or infinity
        ("key_down", bool),
    ],
    align=True,
)
# The columns of the table that describes the channels.
GAIN, PAN, SEND, DETUNE, WHEEL = range(5)

Mask = NDArray[np.bool_]


def bus_gains(strips: Floats, pan: Floats | float) -> Floats:
    """Rows of gains to left, right and the room, for sounds that lie `pan` off their strips'."""
    angle = (np.minimum(np.maximum(strips[:, PAN] + pan, -1), 1) + 1) * (np.pi / 4)
    return np.array([np.cos(angle), np.sin(angle), strips[:, SEND]]) * strips[:, GAIN]


class Oscillators:
    """Frames count from the start of the block that is about to be rendered."""

    def __init__(self) -> None:
        self._bank = np.zeros(0, OSCILLATOR)
        self._tables = wavetables()
        self._frames = np.arange(BLOCK, dtype=np.uint32)
        self._times = np.arange(BLOCK, dtype=np.float32) / RATE
        self._knots = np.linspace(0, BLOCK / RATE, KNOTS)
        self._between_knots = np.array(
            [np.interp(self._times, self._knots, row) for row in np.eye(KNOTS)], np.float32
        )
        self._ramp = np.linspace(0, 1, BLOCK, endpoint=False, dtype=np.float32)

    def __len__(self) -> int:
        return len(self._bank)

    def strike(self, channel: int, pitch: int, velocity: int, timbre: Timbre, frame: int) -> None:
        same = (self._bank["channel"] == channel) & (self._bank["pitch"] == pitch)
        self._release(same, frame)  # under the pedal, repeats would pile up
        shorter = 2 ** ((MIDDLE_C - pitch) / DECAY_HALVING)
        added = np.array(
            [
                (
                    *(
                        channel,
                        pitch,
                        (LAYERS.index(layer) * BANDS + pitch // BAND) << TABLE_BITS,
                        0,
                    ),
                    hertz_of(pitch + layer.cents / 100),
                    layer.level * (velocity / 127) ** layer.touch,
                    *(layer.pan, timbre.vibrato),
                    *(timbre.attack, layer.decay * shorter, layer.sustain, timbre.release),
                    *(-frame / RATE, np.inf, True),
                )
                for layer in timbre.layers
            ],
            OSCILLATOR,
        )
        self._bank = np.concatenate([self._bank, added], dtype=OSCILLATOR)
        if len(self._bank) > 2 * MOST:  # a flood, with no time for fading
            self._bank = self._bank[-2 * MOST :]

    def lift_key(self, channel: int, pitch: int) -> None:
        bank = self._bank
        bank["key_down"][(bank["channel"] == channel) & (bank["pitch"] == pitch)] = False

    def release_all(self, channel: int, frame: int) -> None:
        self._release(self._bank["channel"] == channel, frame)

    def damp(self, channel: int, frame: int) -> None:
        """Releases the notes whose keys are up."""
        self._release((self._bank["channel"] == channel) & ~self._bank["key_down"], frame)

    def cut(self, channel: int) -> None:
        self._fade_out(self._bank["channel"] == channel)

    def render(self, before: Floats, after: Floats) -> Samples:
        """Left, right and the room's send, as the channels' strips move between two states."""
        bank = self._bank
        envelopes = self._envelopes(bank["age"][:, None] + self._knots)
        strips = after[bank["channel"]]
        waves = self._waves(strips)
        waves *= envelopes.astype(np.float32) @ self._between_knots
        if len(young := np.flatnonzero(bank["age"] < bank["attack"])):
            ages = bank["age"][young, None].astype(np.float32) + self._times
            rise = (ages / bank["attack"][young, None].astype(np.float32)).clip(0, 1)
            waves[young] *= rise * rise * (3 - 2 * rise)

        buses: Samples = bus_gains(strips, bank["pan"]).astype(np.float32) @ waves
        if before is not after:
            old = np.where(bank["age"][:, None] > 0, before[bank["channel"]], strips)
            faded = bus_gains(old, bank["pan"]).astype(np.float32) @ waves
            buses = faded + (buses - faded) * self._ramp

        bank["age"] += BLOCK / RATE
        levels = envelopes[:, -1]
        if len(bank) > MOST:
            self._fade_out(levels <= np.partition(levels, -MOST - 1)[-MOST - 1])
        if levels.min() < INAUDIBLE:
            self._bank = bank[levels >= INAUDIBLE]
        return buses

    def _envelopes(self, ages: Floats) -> Floats:
        """All but the attack, which is too quick for the knots."""
        bank = self._bank[:, None]
        ages = np.maximum(ages, 0)
        held = bank["sustain"] + (1 - bank["sustain"]) * np.exp(-ages / bank["decay"])
        fading = np.exp(np.minimum(bank["released"] - ages, 0) / bank["release"])
        return np.asarray(bank["level"] * held * fading)

    def _waves(self, strips: Floats) -> Samples:
        bank = self._bank
        age = bank["age"]
        swell = np.minimum(np.maximum((age - VIBRATO_DELAY) / VIBRATO_RISE, 0), 1)
        depth = bank["vibrato"] * swell + strips[:, WHEEL]
        semitones = strips[:, DETUNE] + depth * np.sin(2 * np.pi * VIBRATO_RATE * age)
        cycles = np.minimum(bank["hertz"] * np.exp2(semitones / 12) / RATE, FASTEST)
        steps = (cycles * 2**32).astype(np.uint32)
        phases = steps[:, None] * self._frames
        phases += bank["phase"][:, None]
        bank["phase"] += steps * np.uint32(BLOCK)
        phases >>= 32 - TABLE_BITS
        phases += bank["table"][:, None]
        return np.asarray(self._tables.take(phases, mode="wrap"))

    def _release(self, chosen: Mask, frame: int) -> None:
        bank = self._bank
        ages = np.maximum(bank["age"][chosen] + frame / RATE, 0)
        bank["released"][chosen] = np.minimum(bank["released"][chosen], ages)

    def _fade_out(self, chosen: Mask) -> None:
        """Ends these within a few blocks, from whatever level their release has reached."""
        bank = self._bank
        ages = np.maximum(bank["age"], 0)
        fading = np.exp(np.minimum(bank["released"] - ages, 0) / bank["release"])
        bank["level"][chosen] *= fading[chosen]
        bank["released"][chosen] = ages[chosen]
        bank["release"][chosen] = CUT
