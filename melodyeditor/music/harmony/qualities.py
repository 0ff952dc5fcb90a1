"""What follows a chord's root, such as "m7" or "7(b9)": the degrees that it means, and its name."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from melodyeditor.music.harmony.tonality import MAJOR_SCALE


class Degree(NamedTuple):
    """A chord tone, counted along the major scale from the root: b7 is Degree(7, -1)."""

    number: int
    alter: int = 0

    @property
    def interval(self) -> int:
        return (MAJOR_SCALE[(self.number - 1) % 7] + self.alter) % 12

    @property
    def fifths(self) -> int:
        """From the root, on the line of fifths."""
        return (2 * self.number - 1) % 7 - 1 + 7 * self.alter

    def __str__(self) -> str:
        return f"{'#' * self.alter}{'b' * -self.alter}{self.number}"


Degrees = frozenset[Degree]

LONGEST = 32  # characters; anything longer is not a chord


def _degrees(text: str) -> Degrees:
    words = ["1", *text.split()]
    return frozenset(Degree(int(w.lstrip("b#")), w.count("#") - w.count("b")) for w in words)


# The qualities with a name of their own. Elevenths and thirteenths are as they are played.
_NAMED = {name: _degrees(text) for name, text in {
    "": "3 5", "m": "b3 5", "dim": "b3 b5", "aug": "3 #5", "5": "5",
    "sus2": "2 5", "sus4": "4 5", "7sus4": "4 5 b7",
    "6": "3 5 6", "m6": "b3 5 6", "add9": "3 5 9",
    "7": "3 5 b7", "maj7": "3 5 7", "m7": "b3 5 b7", "mMaj7": "b3 5 7",
    "m7b5": "b3 b5 b7", "dim7": "b3 b5 bb7", "aug7": "3 #5 b7", "7b5": "3 b5 b7",
    "9": "3 5 b7 9", "maj9": "3 5 7 9", "m9": "b3 5 b7 9",
    "7b9": "3 5 b7 b9", "7#9": "3 5 b7 #9",
    "11": "5 b7 9 11", "m11": "b3 5 b7 11", "13": "3 5 b7 13",
    "6/9": "3 5 6 9", "m6/9": "b3 5 6 9", "mMaj9": "b3 5 7 9", "m13": "b3 5 b7 13",
    "maj11": "3 5 7 9 11", "maj13": "3 5 7 13", "7alt": "3 b7 b9 #9 b13",
    "7sus2": "2 5 b7", "9sus4": "4 5 b7 9", "13sus4": "4 5 b7 13",
    "maj7sus2": "2 5 7", "maj7sus4": "4 5 7",
}.items()}  # fmt: skip
QUALITIES = {name: tuple(sorted(d.interval for d in degrees)) for name, degrees in _NAMED.items()}

_MAJOR = r"(?:(?i:major|maj)|[Mm]a|MA|M|j|[Δ△∆^])"
_MINOR = r"(?:(?i:minor|min|mi)|m|-(?!5))"
# Left to `re` to compile when first needed, as most MIDI files name no chord.
_CHANGE = (
    r"(?P<sus>(?i:sus))(?P<suspended>[2479])?"
    r"|(?i:no|omit) ?(?P<omitted>11|[3579])(?:rd|th)?"
    r"|(?P<added>(?i:add) ?)?(?P<sign>[b#+-])?(?P<number>1[13]|[24679]|(?<=[b#+dD-])5)"
    rf"|(?:(?i:add) ?)?(?P<major>{_MAJOR})7?"
    r"|(?P<augmented>\+|(?i:aug))"
    r"|(?P<altered>(?i:alt)\.?)"
)
_QUALITY = (
    rf" ?(?:(?P<m>{_MINOR})|(?P<dim>(?i:dim)\.?|[o°º˚])|(?P<half>[øØ∅]|(?i:half-?dim))"
    r"|(?P<aug>(?i:aug)|\+)|(?i:dom))?"
    rf"(?:[ (/]?(?P<maj>{_MAJOR}))? ?(?P<top>1[13]|[679])?"
    rf"(?P<changes>(?:[ (),/]*(?:{re.sub(r'P<[a-z]+>', ':', _CHANGE)}))*)\)?"
)
_SHORTHAND = {"5": "no3", "2": "add9", "4": "sus4"}


@lru_cache(maxsize=1024)
def degrees_of(text: str) -> Degrees:
    """From any usual way to write a quality. Raises ValueError for anything else."""
    if text in _NAMED:
        return _NAMED[text]
    match = re.fullmatch(_QUALITY, _SHORTHAND.get(text, text)) if len(text) <= LONGEST else None
    if not match or text.count("(") != text.count(")"):
        raise ValueError(f"{text!r} is not a chord's quality")
    degrees = _stacked(match)
    for change in re.finditer(_CHANGE, match["changes"]):
        degrees = _changed(degrees, change)
    return degrees


def quality_of(degrees: Iterable[Degree]) -> str:
    """The one name that we give these degrees: a named quality, and the fewest changes to it."""
    wanted = frozenset(degrees) | _degrees("")
    if _degrees("3 b3") <= wanted:
        wanted = wanted - _degrees("b3") | _degrees("#9")

    def changes(name: str) -> list[str]:
        added, dropped = sorted(wanted - _NAMED[name]), sorted(_NAMED[name] - wanted)
        words = [_addition(degree, name) for degree in added]
        altered = {degree.number for degree in added} & {5}
        return words + [f"no{degree.number}" for degree in dropped if degree.number not in altered]

    def cost(name: str) -> tuple[int, int, int]:
        """Only a plain third or fifth can be left out, and a seventh is never just added."""
        unsayable = (_NAMED[name] - wanted - _degrees("3 5")) | (wanted - _NAMED[name]) & _DEFINING
        return len(unsayable), len(changes(name)), -max(_NAMED[name]).number

    name = min((name for name in _NAMED if name != "5" or wanted == _NAMED[name]), key=cost)
    return name + "".join(changes(name))


_DEFINING = _degrees("b3 3 bb7 b7 7")


def _addition(degree: Degree, quality: str) -> str:
    after_number = quality[-1:].isdigit()  # without which Cb9 would be on C flat
    if degree.number == 5:
        return str(degree) if after_number else f"({degree})"
    plain = degree.alter and after_number and Degree(degree.number) not in _NAMED[quality]
    return str(degree) if plain else f"add{degree}"


def _stacked(match: re.Match[str]) -> Degrees:
    """The triad, and the thirds on it up to the chord's number."""
    diminished = match["dim"] or match["half"]
    minor = match["m"] or diminished
    triad = ("b3" if minor else "3") + (" b5" if diminished else " #5" if match["aug"] else " 5")
    implies_seventh = match["half"] or (match["maj"] and (minor or not _is_word(match["maj"])))
    top = match["top"] or ("7" if implies_seventh else "")
    if top in ("", "6"):
        return _degrees(f"{triad} {top}")
    seventh = "7" if match["maj"] else "bb7" if match["dim"] else "b7"
    degrees = _degrees(f"{triad} {seventh} {top if top != '7' else ''}")
    if top == "11" and not minor:
        return (degrees if match["maj"] else _without(degrees, 3)) | _degrees("9")
    return degrees


def _is_word(major: str) -> bool:
    """Cmaj is a triad, but CΔ has its seventh."""
    return major.isascii() and major.isalpha()


def _changed(degrees: Degrees, change: re.Match[str]) -> Degrees:
    if change["sus"]:
        added = {"2": "2", "7": "4 b7", "9": "4 b7 9"}.get(change["suspended"], "4")
        return _without(degrees, 3) | _degrees(added)
    if change["omitted"]:
        return _without(degrees, int(change["omitted"]))
    if change["major"]:
        return _without(degrees, 7) | _degrees("7")
    if change["augmented"]:
        return _without(degrees, 5) | _degrees("#5")
    if change["altered"]:
        return _without(degrees, 5, 7, 9) | _degrees("b7 b9 #9 b13")
    number, alter = int(change["number"]), {"b": -1, "-": -1, "#": 1, "+": 1}.get(change["sign"], 0)
    if number == 7:  # a seventh is minor unless it is raised
        return _without(degrees, 7) | _degrees("7" if alter > 0 else "b7")
    natural = set() if change["added"] and number != 5 else {Degree(number)}
    return degrees - natural | {Degree(number, alter)}


def _without(degrees: Degrees, *numbers: int) -> Degrees:
    return frozenset(degree for degree in degrees if degree.number not in numbers)
