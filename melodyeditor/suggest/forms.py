"""Templates for empty bars: which bars repeat which, and where the lines come to rest."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from melodyeditor.music.grid import STEPS
from melodyeditor.music.notes import Ints
from melodyeditor.suggest.chart import Mask
from melodyeditor.suggest.context import LINE_BARS
from melodyeditor.suggest.request import Request
from melodyeditor.suggest.sampling import Templates

# For each of four units, how many units back its model lies: a a′ b a″, a b a c, a a′ b c, …
FORMS = ((0, 1, 0, 3), (0, 0, 2, 0), (0, 1, 0, 0), (0, 0, 2, 2), (0, 1, 2, 0))
SECTIONS = (0, 1, 0, 2)  # the same for four groups of units: A A B A
UNIT_NOTES = 4  # a unit is two bars, or four if two would have fewer notes than this
IN_STEP = 0.7  # of forms, whose lines start in step with the song's and not with the span
PARALLEL = 0.4  # of forms, whose first two units or more answer as many of the song
DEVELOPED = 0.4  # of repeats, which end in their own way
RESTS = 0.5  # of lines that another follows, which come to rest and do not run on
ON_TIME = 0.7  # of their last notes; the others may come early, as in pop
# Log-odds for where a unit takes its rhythm from.
SOURCES = {0.5: -2, 1: -1, 2: -0.5, 3: -2, 4: 0, -1: -1, -2: -0.3, -4: -1}  # by units back
SAME_CHORDS = 4.0  # more, where those bars have the same chords
IDEA = 4.0  # more, for an idea that the composer has just written
FORM = 1.0  # more, for what the form asks


def add_forms(
    request: Request, templates: Templates, on_grid: Mask, random: np.random.Generator
) -> None:
    """Fills in the empty steps of each template."""
    context, empty = request.context, request.empty
    in_step, own = (_Forms(request, at, random) for at in (context.next_line, context.first_bar))
    for forced, free, lags in zip(*templates, strict=True):
        forms = in_step if random.random() < IN_STEP else own
        plan = forms.lags()
        may = on_grid & (plan == 0)
        for end in forms.line_ends():
            forms.come_to_rest(end, Templates(forced, may, plan))
        lags[empty], free[empty] = plan[empty], may[empty]


@dataclass(frozen=True, eq=False)
class _Forms:
    request: Request
    opening: int  # the step of the form's first unit; any bars before it finish the song's line
    random: np.random.Generator

    def lags(self) -> Ints:
        """By step, for a form drawn at random."""
        context, unit, random = self.request.context, self._unit, self.random
        lags = np.zeros(len(context.chart), np.int64)
        upbeat = int(random.choice([0, 0, STEPS, context.bar // 2]))
        forms = random.integers(len(FORMS), size=len(self._sources))
        parallel = self._draw(self._parallels) if random.random() < PARALLEL else 0
        alike = random.choice([2, 2, 3, len(forms)])
        for number, (start, sources) in enumerate(self._sources.items()):
            group, place = divmod(max(start - self.opening, 0) // unit, 4)
            lag = unit * (4 * SECTIONS[group % 4] or FORMS[forms[group]][place])
            if parallel and number < alike:
                lag = parallel
            else:
                new = self.request.weights.new_figure
                lag = self._draw(sources | {0: new} | {lag: sources.get(lag, new) + FORM})
            copied = unit // 2 if random.random() < DEVELOPED else unit
            first = max(start - upbeat * bool(number), 0)
            lags[first : start + unit] = 0
            lags[first : max(start + copied, 0)] = lag
        return lags

    def line_ends(self) -> list[int]:
        """Those at which the tune comes to rest. It always does if nothing follows."""
        context = self.request.context
        bar, line = context.bar, LINE_BARS * context.bar
        inner = range(self.opening, context.end - bar, line)
        ends = [end for end in inner if end > context.first_bar and self.random.random() < RESTS]
        if context.end - context.start >= 2 * bar and not self._goes_on(context.end):
            return [*ends, context.end]
        in_step = (context.end - self.opening + bar // 2) % line < bar
        is_line = in_step and context.end - context.start >= 2 * bar
        return ends + [context.end] * (is_line and self.random.random() < RESTS)

    def come_to_rest(self, end: int, template: Templates) -> None:
        """On a long note in the last bar before `end`."""
        context, random, (forced, free, lags) = self.request.context, self.random, template
        chart, bar = context.chart, context.bar
        last = end - 1 - int(chart.place[end - 1])
        last += int(random.choice([0, 0, 0, bar // 2, -bar if self._unit > 2 * bar else 0]))
        if last >= end or not self.request.empty[last] or chart.strength[last] < 2:
            return
        upbeat = STEPS * int(random.integers(3)) if self._goes_on(end) else 0
        approach = slice(last - bar // 2, last + 1)
        rest = slice(last + 1, max(end - upbeat, last + bar // 2))
        free[approach] |= (lags[approach] != 0) & (chart.strength[approach] > 0)
        lags[approach] = lags[rest] = free[rest] = 0
        forced[last] = random.random() < ON_TIME

    def _goes_on(self, end: int) -> bool:
        context = self.request.context
        return end < context.end or bool((context.after.steps < end + context.bar).any())

    @cached_property
    def _unit(self) -> int:
        request, bar = self.request, self.request.context.bar
        notes = bar / request.context.habits.pace * request.count / request.usual_count
        return bar * (1 if notes >= 3 * UNIT_NOTES else 2 if 2 * notes >= UNIT_NOTES else 4)

    @cached_property
    def _sources(self) -> dict[int, dict[int, float]]:
        """By the start of each unit."""
        request, context = self.request, self.request.context
        first = context.first_bar - (context.first_bar - self.opening) % self._unit
        starts = range(first, context.end - context.bar // 2, self._unit) or [first]
        # The song's rhythms would undo a change of density.
        is_usual = request.count == request.usual_count
        return {start: self._models(start) if is_usual else {} for start in starts}

    @cached_property
    def _parallels(self) -> dict[int, float]:
        first, second = [*self._sources.values(), {}][:2]
        return {lag: first[lag] + second[lag] for lag in first if lag in second}

    def _models(self, start: int) -> dict[int, float]:
        """Lags to units of the song that have a tune, with the log-odds of taking each's rhythm."""
        context, unit = self.request.context, self._unit
        steps, found = context.nearby.steps, {}

        def chords(first: int) -> Ints:
            return context.chart.tones.take(first + np.arange(unit), mode="clip")

        for units, odds in SOURCES.items():
            lag = int(units * unit)
            there = start - lag
            notes = ((steps >= there) & (steps < there + unit)).sum()
            is_new = context.first_bar <= there < context.end
            if (units > 0 if is_new else notes >= 2) and lag % context.bar == 0:
                same = float((chords(there) == chords(start)).mean())
                is_idea = context.idea and units == 1 and not is_new
                found[lag] = odds + SAME_CHORDS * same**2 + IDEA * is_idea
        return found

    def _draw(self, lags: dict[int, float]) -> int:
        return max(lags, key=lambda lag: lags[lag] + self.random.gumbel(), default=0)
