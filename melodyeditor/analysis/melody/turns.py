"""A tune that is handed from one performer to another, as from a verse to its chorus."""

from collections.abc import Mapping, Sequence

import numpy as np

from melodyeditor.analysis.melody.manner import singability
from melodyeditor.analysis.melody.names import name_sections, named_melody, named_support, namesakes
from melodyeditor.analysis.melody.performers import LEGATO, Performer
from melodyeditor.music.notes import median
from melodyeditor.music.tolerances import TOGETHER
from melodyeditor.music.words.vocals import lyric_match

# Of the notes of either: where names or words say that both have the tune, and where nothing does.
MOST_OVERLAP, MOST_UNNAMED_OVERLAP = 0.15, 0.05
BREATH = 2.0  # quarter notes: in a shorter rest the tune is still going on
LEAST_LYRIC_GAIN = 0.05
LEAST_SHARE = 0.3  # of the other's notes; fewer are fills
FEWEST_PITCHES = 4
# How far two stretches of one tune may differ.
MOST_PACE = 0.45  # in the log of their note lengths, to base 2; solos are quicker
MOST_DISTANCE = 13  # semitones between their middles
MOST_SINGABILITY = 0.6
FEW_NOTES = 20  # so few show their manner only roughly, and may differ twice as much
MOST_VELOCITY = 12  # on one instrument
MOST_ODDS = 5.0  # by the melody scorer, on two instruments


def join_alike(performers: Sequence[Performer]) -> list[Performer]:
    """Joins those with one sound that take turns at a line, which then scores as a whole."""
    joined: list[Performer] = []
    for other in performers:
        alike = (at for at, each in enumerate(joined) if _sound_alike(each, other))
        at = next((at for at in alike if _carries_on(joined[at], other)), None)
        if at is None:
            joined.append(other)
        else:
            fewer, more = sorted((other, joined[at]), key=lambda each: len(each.table))
            joined[at] = more.joined(fewer)
    return joined


def with_handovers(
    main: Performer, others: Sequence[Performer], odds: Mapping[Performer, float], is_sung: bool
) -> Performer:
    """`main` joined by each of `others`, likeliest first, that takes the tune while it rests."""
    melody = main
    for other in others:
        if named_support(other.main.name):
            continue
        if _named_together(main, other):
            has_tune = _take_turns(melody, other, MOST_OVERLAP)
        elif is_sung:
            has_tune = _take_turns(melody, other, MOST_OVERLAP) and _sings_more(melody, other)
        else:
            is_close = not named_melody(main.main.name) and odds[main] - odds[other] <= MOST_ODDS
            has_tune = is_close and _carries_on(melody, other)
        melody = melody.joined(other) if has_tune else melody
    return melody


def _named_together(main: Performer, other: Performer) -> bool:
    names = main.main.name, other.main.name
    is_same = main.main.program == other.main.program and namesakes(*names)
    return named_melody(names[1]) or ((is_same or name_sections(*names)) and other.is_line)


def _sings_more(melody: Performer, other: Performer) -> bool:
    before, after = (lyric_match(p.attacks.onsets, p.song) for p in (melody, melody.joined(other)))
    return after - before >= LEAST_LYRIC_GAIN


def _sound_alike(one: Performer, other: Performer) -> bool:
    if one.main.program != other.main.program or not one.is_line:
        return False
    names = one.main.name, other.main.name
    difference = abs(one.table[:, 3].mean() - other.table[:, 3].mean())
    return bool(difference <= MOST_VELOCITY) and not any(map(named_support, names))


def _carries_on(one: Performer, other: Performer) -> bool:
    """Whether `other` is more of the same tune, and not an introduction, a fill or a solo."""
    fewer, more = sorted((one.attacks, other.attacks), key=lambda each: len(each.onsets))
    if not other.is_line or len(fewer.onsets) < LEAST_SHARE * len(more.onsets):
        return False
    if not _take_turns(one, other, MOST_UNNAMED_OVERLAP, BREATH):
        return False
    if min(len(set(each.pitches.tolist())) for each in (fewer, more)) < FEWEST_PITCHES:
        return False
    manners = [
        (
            np.log2(np.minimum(np.diff(each.onsets), BREATH)).mean(),
            median(each.pitches),
            singability(one.song, each),
        )
        for each in (fewer, more)
    ]
    slack = 1 + (FEW_NOTES / len(fewer.onsets)) ** 2
    limits = slack * MOST_PACE, MOST_DISTANCE, slack * MOST_SINGABILITY
    return bool(all(np.ptp(manners, axis=0) <= limits))


def _take_turns(one: Performer, other: Performer, most: float, rest: float = 0.0) -> bool:
    return _overlap(other, one, rest) <= most and _overlap(one, other, rest) <= most


def _overlap(one: Performer, other: Performer, rest: float) -> float:
    """The share of one's notes that start while the other plays, or rests for less than `rest`."""
    onsets, durations, _, _ = other.attacks
    ends = np.maximum.accumulate(onsets + durations)
    stops = np.maximum(ends - LEGATO, onsets + TOGETHER)
    if rest:
        stops[:-1] = np.where(onsets[1:] - ends[:-1] < rest, onsets[1:], stops[:-1])
    starts = one.attacks.onsets
    latest = onsets.searchsorted(starts + TOGETHER) - 1
    return int(np.count_nonzero((latest >= 0) & (starts < stops[latest]))) / len(starts)
