"""What a project keeps beside the music, and undo leaves alone."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

from melodyeditor.document.controls import SLIDERS, SWITCHES
from melodyeditor.playback.outputs import Mix
from melodyeditor.suggest.steering import Steering

SLOWEST, FASTEST = 0.1, 4.0  # practice speeds


def _between(low: float, high: float) -> Callable[[Any], bool]:
    return lambda value: type(value) in (int, float) and low <= value <= high


def _is_switch(value: Any) -> bool:
    return isinstance(value, bool)


def _is_numbers(value: Any) -> bool:
    return isinstance(value, list) and all(type(item) is int for item in value)


def _is_range(value: Any) -> bool:
    is_pair = _is_numbers(value) and len(value) == 2
    return value is None or (is_pair and 0 <= value[0] <= value[1] <= 127)


# Each stored setting, and what it may hold.
_STEERING = {
    **dict.fromkeys(SLIDERS, _between(-1, 1)),
    **dict.fromkeys(SWITCHES, _is_switch),
    "pitch_range": _is_range,
}
_MIX = {
    "melody_louder": _is_switch,
    "speed": _between(SLOWEST, FASTEST),
    "metronome": _is_switch,
    "muted": _is_numbers,
    "soloed": _is_numbers,
}
_ALL = {**_STEERING, **_MIX, "doubles": _is_switch}


@dataclass(frozen=True)
class Settings:
    steering: Steering = field(default_factory=Steering)
    mix: Mix = field(default_factory=Mix)
    doubles: bool = True  # they follow the melody

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> tuple[Self, list[str]]:
        """With the names of any that made no sense, and have gone back to their defaults."""
        faulty = [name for name in _ALL if name in stored and not _ALL[name](stored[name])]
        sound = {name: value for name, value in stored.items() if name not in faulty}
        steering = {n: _frozen(sound[n], tuple) for n in _STEERING if n in sound}
        mix = {n: _frozen(sound[n], frozenset) for n in _MIX if n in sound}
        return cls(Steering(**steering), Mix(**mix), sound.get("doubles", True)), faulty

    def to_json(self) -> dict[str, Any]:
        stored = {name: getattr(self.steering, name) for name in _STEERING}
        stored |= {name: getattr(self.mix, name) for name in _MIX} | {"doubles": self.doubles}
        return {n: sorted(v) if isinstance(v, frozenset | tuple) else v for n, v in stored.items()}

    def steered(self, **changes: Any) -> Self:
        return replace(self, steering=replace(self.steering, **changes))

    def remixed(self, **changes: Any) -> Self:
        return replace(self, mix=self.mix._replace(**changes))


def _frozen(value: Any, kind: Callable[[Any], Any]) -> Any:
    return kind(value) if isinstance(value, list) else value
