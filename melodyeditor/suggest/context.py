"""A span in steps, with what surrounds it: the tune either side, the chart, and the song's ways."""

from bisect import bisect_left
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from melodyeditor.errors import UserError
from melodyeditor.music.draft import Draft
from melodyeditor.music.grid import STEPS
from melodyeditor.music.harmony.scales import LEAP
from melodyeditor.music.notes import Floats, Ints, Notes, Span, index_at, table, within
from melodyeditor.music.tolerances import EARLY, EPSILON
from melodyeditor.suggest.chart import Chart, Mask
from melodyeditor.suggest.pitch_model import usage_of
from melodyeditor.suggest.rhythm_model import GAPS, Habits, pace_of
from melodyeditor.suggest.tunes import Tune, joined

MOST_NOTES, MOST_QUARTERS = 512, 512  # in one request, which bounds its time and memory
NEAR_BARS, NEAR_NOTES = 8, 64  # either side: what the melody model hears
WINDOW = 120  # notes either side that the song's habits are taken from
OVERRUN = 2.0  # quarter notes after a phrase's last note in which new ones may still start
EMPTY_BARS = 1.5  # a shorter silence is a rest, and stays one
IDEA_BARS, LINE_BARS = 2, 4
NOTES_A_SECOND = 2.0  # in a song that has no melody yet
MIDDLE = 67  # and the pitch that it lies around
STRAY, JUMP = 4, 12  # semitones that set a pitch apart from the range, and a passage from the tune
USUAL_LEAPS, USUAL_REPEATS = 0.12, 0.15  # of the moves in lead sheets
FEW_MOVES = 8  # so many say as much of a song's ways as those shares do
USUAL_PLACE = 0.015  # of a song's notes, for a place in the beat to be open to new ones


@dataclass(frozen=True, eq=False)
class Context:
    """Steps count from the start of the chart, and index every table."""

    draft: Draft
    span: Span
    chart: Chart
    origin: int  # the chart's first step on the song's grid
    start: int
    end: int  # where the last new note must have started, which is early in a long rest
    notes: Notes  # what is sung in the span, one note an onset
    written: Tune  # the same
    before: Tune
    after: Tune
    around: Notes  # the span's notes with WINDOW more either side
    fills_silence: bool  # its empty bars are to be written, as it is not just a run of phrases

    @cached_property
    def bar(self) -> int:
        return int(self.chart.bar[self.start])

    @cached_property
    def nearby(self) -> Tune:
        return joined(self.before, self.written, self.after)

    @cached_property
    def times(self) -> Floats:
        """Of each step, on the file's ticks, pushed or laid back as the old notes were."""
        song, written = self.draft.song, self.written
        times = self.draft.sheet.grid.times(self.origin + np.arange(len(self.chart)))
        onsets = [note.onset for note in self.notes]
        if onsets:
            times = times + np.interp(times, times[written.steps], onsets - times[written.steps])
        times[self.start] = max(times[self.start], self.span.start)
        times = np.rint(times * song.resolution) / song.resolution
        times[written.steps] = onsets
        return times

    @cached_property
    def playable(self) -> Mask:
        """The steps in the span that have a tick of their own."""
        times, steps = self.times, np.arange(len(self.chart))
        onsets = np.append(times[self.written.steps], self.span.end - 1 / STEPS)
        playable = (steps >= self.start) & (steps < self.end) & (times > self.span.start - EPSILON)
        playable &= times < onsets[np.searchsorted(self.written.steps, steps)] - EPSILON
        playable[self.start + 1 :] &= np.diff(times[self.start :]) > EPSILON
        playable[self.written.steps] = True
        return playable

    def on_grid(self, finer: bool) -> Mask:
        """The steps that divide the beat as the song does, or if `finer` once more."""
        used = np.bincount(self._places % STEPS, minlength=STEPS)
        usual = used >= max(USUAL_PLACE * used.sum(), 2)
        triplets = usual[4] and not usual[6]
        usual[[0] if triplets else [0, 6]] = True
        usual[[4, 8] if triplets else [3, 9]] |= finer
        usual[[1, 2, 5, 7, 10, 11]] = False  # slips and ornaments, however common
        return np.asarray(usual[self.chart.place % STEPS])

    @cached_property
    def rests(self) -> Mask:
        """The steps of the span in which nothing is sung."""
        rests = np.zeros(len(self.chart), bool)
        rests[self.start : self.end] = True
        first = index_at(self.around, self.span.start)
        for note in self.around[max(first - 1, 0) : first] + self.notes:
            # A note held in from before gives way after half the span.
            end = min(note.end, sum(self.span) / 2) if note.onset < self.span.start else note.end
            rests &= (self.times < note.onset - EPSILON) | (self.times > end - EARLY)
        rests[self.written.steps] = False
        return rests

    def silences(self, bars: float) -> Mask:
        """The rests that last so many bars, or the whole of an empty span."""
        if not self.notes:
            return self.rests
        found = np.zeros(len(self.chart), bool)
        for first, end in np.flatnonzero(np.diff(self.rests, prepend=0, append=0)).reshape(-1, 2):
            found[first:end] = end - first >= bars * self.bar
        return found

    @cached_property
    def empty(self) -> Mask:
        """The steps for which a tune is to be written from nothing."""
        return self.silences(EMPTY_BARS if self.fills_silence else np.inf)

    @cached_property
    def closing(self) -> int:
        """The step by which the last note is measured: that of the next, unless it is far off."""
        following = self.after.steps[:1]
        return int(following[0]) if following.size and following[0] < self.end + GAPS else self.end

    @cached_property
    def finality(self) -> int:
        """How much its ending matters: more if no tune follows, and most if no chord does."""
        chords = self.chart.tones[self.end :] * self.chart.changes[self.end :]
        return 1 if self.after.size else 4 if chords.any() else 10

    @cached_property
    def echoes(self) -> Ints:
        """How many steps back, or ahead if negative, lie the bars that the span may answer."""
        return np.multiply([1, 2, 4, -1, -2, -4], self.bar)

    @cached_property
    def first_bar(self) -> int:
        """The step of the bar line that the span starts on, or leads up to."""
        return self._downbeat(self.start)

    @cached_property
    def next_line(self) -> int:
        """The first bar line from there on that would start a line, counting from the last time
        that the tune came in after a silence."""
        earlier = self.around[: index_at(self.around, self.span.start)]
        if not earlier:
            return self.first_bar
        steps = self.draft.sheet.grid.steps([note.onset for note in earlier]) - self.origin
        entries = np.diff(steps, prepend=steps[0]) >= EMPTY_BARS * self.bar
        entries[0] = earlier[0] == self.draft.melody[0]
        entry = self._downbeat(int(steps[entries][-1])) if entries.any() else self.first_bar
        bars = round((entry - self.first_bar) / self.bar) % LINE_BARS
        return self.first_bar + bars * self.bar

    def _downbeat(self, step: int) -> int:
        place = int(self.draft.sheet.grid.place([self.origin + step])[0][0])
        return step - place + self.bar * (2 * place >= self.bar)

    @cached_property
    def idea(self) -> int:
        """The number of notes that the composer has just put into empty bars before these."""
        bars = Span(self.span.start - IDEA_BARS * self.bar / STEPS, self.span.start)
        count = len(self.draft.notes_in(bars))
        is_new = not self.notes and count > 2 and not within(self.draft.track.written, bars)
        return count * is_new

    @cached_property
    def habits(self) -> Habits:
        steps = self.nearby.steps
        if self.idea:
            return Habits.of(self.chart, self._places, IDEA_BARS * self.bar / self.idea)
        if len(steps) > 4:
            return Habits.of(self.chart, self._places, pace_of(steps))
        quarters_a_second = self.draft.song.tempo.at(self.span.start) / 60
        pace = np.clip(STEPS * quarters_a_second / NOTES_A_SECOND, STEPS / 2, 1.25 * STEPS)
        return Habits.of(self.chart, self._places, float(pace))

    @cached_property
    def leaping(self) -> float:
        """The share of the moves nearby that are leaps."""
        return self._share(np.abs(np.diff(self.nearby.pitches)) >= LEAP, USUAL_LEAPS)

    @cached_property
    def repeating(self) -> float:
        """And the share that stay on one pitch."""
        return self._share(np.diff(self.nearby.pitches) == 0, USUAL_REPEATS)

    @staticmethod
    def _share(moves: Mask, usual: float) -> float:
        return float((moves.sum() + usual * FEW_MOVES) / (len(moves) + FEW_MOVES))

    @cached_property
    def usage(self) -> Floats:
        """How much the song uses each pitch class, counted from its scale."""
        onsets, _, pitches, _ = table(self.around).T
        keys = self.draft.sheet.keys
        in_key, which = np.unique(keys.indices(onsets), return_inverse=True)
        scales = np.array([keys.values[key].relative_major for key in in_key], np.int64)
        return usage_of((pitches.astype(np.int64) - scales[which]) % 12)

    @cached_property
    def sung_nearby(self) -> Ints:
        """The pitches of the voice that sings here, without stray notes or a bass introduction."""
        pitches = np.array([note.pitch for note in self.around], np.int64)
        if not len(pitches):
            return np.array([MIDDLE])
        first, end = (index_at(self.around, edge) for edge in self.span)
        if first == end:  # the nearer side has the say
            first, end = (max(first - 8, 0), end) if first else (0, 8)
        middle = np.sort(pitches[first:end])[len(pitches[first:end]) // 2]
        passage = np.cumsum(np.abs(np.diff(pitches, prepend=pitches[0])) > JUMP)
        levels = np.bincount(passage, pitches) / np.bincount(passage)
        near = np.abs(np.arange(len(pitches)) - np.arange(len(pitches)).clip(first, end))
        voice = (np.abs(levels[passage] - middle) < JUMP) & (np.abs(pitches - middle) <= JUMP + 2)
        pitches = pitches[voice & (near <= NEAR_NOTES) | (pitches == middle) & (near == 0)]
        distinct = np.unique(pitches)
        cluster = np.cumsum(np.diff(distinct, prepend=distinct[0]) > STRAY)
        cluster = cluster[np.searchsorted(distinct, pitches)]
        own = cluster[np.argmax(pitches == middle)]
        usual = (cluster == own) | (np.bincount(cluster)[cluster] > 0.1 * len(pitches))
        return np.asarray(pitches[usual])

    @cached_property
    def centre(self) -> float:
        """The pitch that the tune lies around here."""
        voice, first = self.sung_nearby, index_at(self.around, self.span.start)
        near = self.around[max(first - 12, 0) : first + len(self.notes) + 12]
        pitches = [note.pitch for note in near if voice.min() <= note.pitch <= voice.max()]
        return float(np.mean(pitches or voice))

    @cached_property
    def held(self) -> Notes:
        """Notes of the melody's own parts that sound in the span and stay."""
        first = index_at(self.around, self.span.start)
        backing = within(self.draft.backing, Span(self.span.start - 64, self.span.end))
        sounding = self.around[max(first - 16, 0) : first] + backing
        return tuple(note for note in sounding if note.end > self.span.start + EPSILON)

    @cached_property
    def free_pitches(self) -> Mask:
        """By step and pitch: not already sounding, as a channel can sound a pitch only once."""
        free = np.ones((len(self.chart), 128), bool)
        onsets, durations, pitches, _ = table(self.held).T
        firsts, ends = np.searchsorted(self.times, np.array([onsets, onsets + durations]) - EPSILON)
        for first, end, pitch in zip(firsts, ends, pitches.astype(int), strict=True):
            free[first:end, pitch] = False
        return free

    @cached_property
    def _places(self) -> Ints:
        grid = self.draft.sheet.grid
        return grid.place(grid.steps([note.onset for note in self.around]))[0]

    def tune_of(self, notes: Notes) -> Tune:
        """Any notes, as far as the span has steps for them."""
        steps, pitches = Tune.of(self.draft.sheet.grid, one_at_a_time(notes))
        tune = Tune(steps - self.origin + max(self.origin + self.start - steps[0], 0), pitches)
        return tune.part(self.playable[self.chart.clipped(tune.steps)])


def in_context(draft: Draft, span: Span, reach: float = 0.0) -> Context:
    """New notes may start up to `reach` quarter notes into the span, however soon the old end."""
    grid, melody = draft.sheet.grid, draft.melody
    first, end = index_at(melody, span.start), index_at(melody, span.end)
    if end - first > MOST_NOTES:
        raise UserError(f"Suggestions are made for up to {MOST_NOTES} notes at a time")
    notes, is_phrases = one_at_a_time(melody[first:end]), _is_phrases(draft, span)
    stop, sung = span.end, notes or within(draft.track.written, span)
    if is_phrases and sung:
        stop = min(stop, max(sung[-1].onset + OVERRUN, span.start + reach) + 1)
    if stop - span.start > MOST_QUARTERS:
        raise UserError(f"Suggestions are made for up to {MOST_QUARTERS} quarter notes at a time")

    near = NEAR_BARS * grid.meter_at(span.start).bar + EARLY
    around = melody[max(first - WINDOW, 0) : end + WINDOW]
    before = one_at_a_time(within(around, Span(span.start - near, span.start)))[-NEAR_NOTES:]
    after = one_at_a_time(within(around, Span(span.end, stop + near)))[:NEAR_NOTES]
    steps, pitches = Tune.of(grid, before + notes + after)
    parts = [slice(*cut) for cut in pairwise(np.cumsum([0, len(before), len(notes), len(after)]))]
    earlier, own, later = (steps[part] for part in parts)
    start = min([max([int(grid.steps(span.start)), *earlier[-1:] + 1]), *own[:1]])
    last = min([max([int(grid.steps(stop)), start + 1, *own[-1:] + 1]), *later[:1]])
    # No note is on the first step, where looking back beyond the chart lands.
    origin = min([start - 2 * GAPS, *earlier[:1] - 1])
    chart = Chart.of(draft.sheet, np.arange(origin, max([last, *later[-1:]]) + GAPS + 1))
    tunes = [Tune(steps[part] - origin, pitches[part]) for part in parts]
    return Context(
        draft=draft,
        span=span,
        chart=chart,
        origin=int(origin),
        start=int(start - origin),
        end=int(last - origin),
        notes=notes,
        before=tunes[0],
        written=tunes[1],
        after=tunes[2],
        around=around,
        fills_silence=not is_phrases,
    )


def one_at_a_time(notes: Notes) -> Notes:
    """Of notes that start together, the highest."""
    highest = {note.onset: note for note in sorted(notes, key=lambda note: note.pitch)}
    return tuple(sorted(highest.values()))


def _is_phrases(draft: Draft, span: Span) -> bool:
    phrases = draft.phrases
    if not phrases:
        return False
    last = min(bisect_left(phrases, (span.end - EPSILON,)), len(phrases)) - 1
    opening = phrases[draft.phrase_at(span.start)].start
    return abs(opening - span.start) + abs(phrases[last].end - span.end) < EPSILON
