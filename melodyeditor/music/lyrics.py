"""Syllables, and the words and lines that they make."""

from bisect import bisect_left
from collections.abc import Iterable
from typing import NamedTuple

from melodyeditor.music.notes import Span
from melodyeditor.music.tolerances import EPSILON

_BREAKS = " \t\r\n"
_DEPTHS = {"\r": 1, "/": 1, "\n": 2, "\\": 2}  # of a break, by RP-017 and in karaoke
_LEAST_SPACES = 0.1  # for each syllable, in a file that parts its words with them


class LyricEvent(NamedTuple):
    """A syllable as its file has it, with whatever spaces and marks."""

    time: float
    text: str


class Syllable(NamedTuple):
    time: float  # the onset of the note that sings it
    text: str  # with its punctuation, but no hyphen or space
    continues: bool = False  # its word goes on in the next syllable
    ends_line: bool = False
    event: LyricEvent | None = None  # so that an export need not rewrite what did not change
    ends_stanza: bool = False  # a blank line follows its line

    @property
    def hyphenated(self) -> str:
        return self.text + "-" * self.continues

    def at(self, time: float) -> "Syllable":
        """The same syllable on another note."""
        if time == self.time:
            return self
        event = self.event and LyricEvent(time, self.event.text)
        return self._replace(time=time, event=event)

    def reworded(self, text: str) -> "Syllable":
        event = self.event and self.event._replace(text=self.event.text.replace(self.text, text, 1))
        return self._replace(text=text, event=event if event and text in event.text else None)


Lyrics = tuple[Syllable, ...]  # always in time order


def parse_events(events: Iterable[LyricEvent]) -> Lyrics:
    """Finds the words. Files part them with spaces, or else join their syllables with hyphens."""
    sung: list[tuple[str, LyricEvent]] = []
    gaps = [""]  # the spaces and line breaks before each syllable, and after the last
    for event in events:
        before, text, after = _split(event.text)
        gaps[-1] += before
        if text:
            sung.append((text, event))
            gaps.append(after)
    spaced = sum(" " in gap for gap in gaps[1:]) > _LEAST_SPACES * len(sung)
    syllables, stanza_break = [], _stanza_break(gaps[1:-1])
    for (text, event), gap in zip(sung, gaps[1:], strict=True):
        hyphen = len(text) > 1 and text.endswith("-")
        joined = spaced and not gap and event is not sung[-1][1]
        text = text.removesuffix("-").rstrip() if hyphen else text
        ends_line = bool(gap.strip(" \t")) or event is sung[-1][1]
        ends_stanza = _depth(gap) >= stanza_break and event is not sung[-1][1]
        syllables.append(
            Syllable(event.time, text, hyphen or joined, ends_line, event, ends_stanza)
        )
    return tuple(syllables)


def _stanza_break(gaps: Iterable[str]) -> int:
    """The least depth of a break between stanzas. Files end a plain line in many ways."""
    depths = sorted(filter(None, map(_depth, gaps)))
    return 1 + (depths[len(depths) // 4] if depths else 0)


def _depth(gap: str) -> int:
    return sum(_DEPTHS.get(mark, 0) for mark in gap.replace("\\r", "\r"))


def _split(text: str) -> tuple[str, str, str]:
    """A syllable, between the spaces and line breaks that come with it."""
    body = text.lstrip(_BREAKS + "/\\")  # the slashes are karaoke's
    syllable = body.rstrip(_BREAKS).removesuffix("\\r").removesuffix("\\n").rstrip(_BREAKS)
    return text[: len(text) - len(body)], syllable, body[len(syllable) :]


def sung_in(lyrics: Lyrics, span: Span) -> range:
    """The indices of the syllables in `span`."""
    return range(*(bisect_left(lyrics, (edge - EPSILON,)) for edge in span))
