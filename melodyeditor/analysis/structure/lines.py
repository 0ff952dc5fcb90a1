"""Sung lines: the runs of phrases that a singer takes in one breath."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from melodyeditor.music.draft import Draft
from melodyeditor.music.grid import Grid
from melodyeditor.music.lyrics import Syllable
from melodyeditor.music.notes import Floats, Span
from melodyeditor.music.tolerances import EPSILON

LONGEST_BARS = 8
LONGEST_UNBROKEN = 16  # bars, for a line whose every pause is inside a word
LONGEST_SECONDS = 8.0  # a longer run is two lines, however little room it leaves to breathe
SHORTEST_SECONDS = 2.0  # a shorter run is a fragment, unless silence sets it apart
BREATH_SECONDS = 0.8  # the pause that ends a line of ordinary length
SILENCE_SECONDS = 2.5  # the pause that ends any line
HELD = 0.6  # a held note closes a line as a rest does, though less surely
LINE_BREAK_SECONDS, FULL_STOP_SECONDS, COMMA_SECONDS = (
    1.5,
    0.8,
    0.4,
)  # what the words add to a pause
RUN_ON_SECONDS = 0.5  # and take from one where a lyric with line breaks has none


def bars_sung(draft: Draft, span: Span) -> float:
    """From the start of `span` to the end of its last note, in bars."""
    notes = draft.notes_in(span)
    end = min(notes[-1].end, span.end) if notes else span.end
    return float(np.diff(_in_bars(draft.sheet.grid, [span.start, end]))[0].round(6))


def lines_over(draft: Draft, phrases: range) -> list[range]:
    """The lines that hold `phrases`, in order.

    The melody is cut in two again and again at its clearest pause, so every phrase of a line
    gives the same answer. The words' line breaks and punctuation count as pauses.
    """
    if not draft.melody:
        return [range(phrase, phrase + 1) for phrase in phrases]
    notes, (starts, stops) = draft.melody_table, draft.phrase_table.T
    closing = notes[np.maximum(np.searchsorted(notes[:, 0], stops - EPSILON) - 1, 0)]
    last_onsets, ends = np.clip([closing[:, 0], closing[:, 0] + closing[:, 1]], starts, stops)
    began, struck, ended = draft.song.tempo.seconds([starts, last_onsets, ends])
    pauses = began[1:] - ended[:-1] + HELD * (ended - struck)[:-1]
    wording, in_word = _wording(draft, starts[1:], pauses)
    pauses = np.maximum(pauses + wording, 0)
    first_bars, last_bars = _in_bars(draft.sheet.grid, [starts, ends])

    def clearest_pause(first: int, last: int) -> int | None:
        """The phrase that it follows, or None if these phrases are one line."""
        gaps, cuts = pauses[first:last], began[first + 1 : last + 1]
        shorter_side = np.minimum(cuts - began[first], ended[last] - cuts)
        clarity = gaps * np.minimum(shorter_side / SHORTEST_SECONDS, 1) ** 2
        clarity = np.where(gaps >= SILENCE_SECONDS, gaps, clarity)
        length, bars = ended[last] - began[first], last_bars[last] - first_bars[first]
        if bars <= LONGEST_UNBROKEN or not in_word[first:last].all():
            clarity[in_word[first:last]] = -1
        is_short = length <= LONGEST_SECONDS and bars <= LONGEST_BARS
        if clarity.max() < (BREATH_SECONDS if is_short else 0):
            return None
        # Among equal pauses the middle one wins, which keeps even lines even.
        return first + int(np.argmax((clarity + 0.01) * (1 + 0.2 * shorter_side / max(length, 1))))

    lines, uncut = [], [(0, len(starts) - 1)]
    while uncut:
        first, last = uncut.pop()
        if last < phrases.start or first >= phrases.stop:
            continue
        if first == last or (cut := clearest_pause(first, last)) is None:
            lines.append(range(first, last + 1))
        else:
            uncut += [(cut + 1, last), (first, cut)]
    return lines


def _wording(draft: Draft, cuts: Floats, pauses: Floats) -> tuple[Floats, NDArray[np.bool_]]:
    """For each cut between phrases: the seconds that the words add to its pause, and whether it
    falls inside a word."""
    syllables = draft.syllables_in(Span(0, np.inf))
    if not syllables:
        return np.zeros(len(cuts)), np.zeros(len(cuts), bool)
    times = np.array([*(syllable.time for syllable in syllables), np.inf])
    following = np.searchsorted(times, cuts - EPSILON)
    opens = times[following] < cuts + EPSILON
    # A phrase without a syllable of its own carries on a melisma, if the words soon resume.
    melisma = ~opens & (np.diff(following, append=len(syllables)) > 0) & (pauses < BREATH_SECONDS)
    run_on = RUN_ON_SECONDS * any(syllable.ends_line for syllable in syllables[:-1])
    closing = [syllables[index - 1] for index in following.tolist()]
    added = np.array([_closure(syllable) or -run_on for syllable in closing])
    in_word = melisma | np.array([syllable.continues for syllable in closing], bool)
    return added * opens * (following > 0), in_word & (following > 0)


def _closure(syllable: Syllable) -> float:
    mark = syllable.text.rstrip("\"'’”»“)")[-1:]
    if syllable.ends_line:
        return LINE_BREAK_SECONDS
    return FULL_STOP_SECONDS if mark in {*".!?;。！？"} else COMMA_SECONDS * (mark in {*",:–—，、"})


def _in_bars(grid: Grid, times: ArrayLike) -> Floats:
    return np.asarray(np.interp(grid.steps(times), grid.bars, np.arange(len(grid.bars))))
