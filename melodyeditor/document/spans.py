"""Stretches of a song by their phrases, lines or bars, and what to call them."""

from melodyeditor.analysis.structure.lines import LONGEST_BARS, bars_sung, lines_over
from melodyeditor.errors import UserError
from melodyeditor.formats.limits import MAX_BARS
from melodyeditor.music.draft import Draft
from melodyeditor.music.notes import Span, index_at
from melodyeditor.music.tolerances import EARLY, EPSILON

MOST_BARS = 32  # that are written at once: a whole chorus, or a standard's form
TOO_LONG = f"a run of phrases can be up to {LONGEST_BARS} bars long"


def fits(draft: Draft, phrases: range) -> bool:
    """Whether a run of phrases can be replaced as one."""
    is_short = len(phrases) == 1 or bars_sung(draft, draft.span_of(phrases)) <= LONGEST_BARS
    return is_short or len(lines_over(draft, phrases)) == 1


def whole_lines(draft: Draft, phrases: range) -> range:
    found = lines_over(draft, phrases)
    return range(found[0].start, found[-1].stop)


def lines(draft: Draft, phrases: range | None = None) -> list[range]:
    """Those that hold `phrases`, or all."""
    return lines_over(draft, range(len(draft.phrases)) if phrases is None else phrases)


def check_bars(first: int, last: int) -> None:
    if not 1 <= first <= last <= MAX_BARS:
        raise UserError(f"there are no bars {first}-{last}; they count from 1, in order")


def bars_span(draft: Draft, first: int, last: int) -> Span:
    """Bars count from 1 and may lie past the end. A note played early goes with its bar."""
    check_bars(first, last)

    def edge(line: float) -> float:
        early = draft.melody[index_at(draft.melody, line - EARLY) :][:1]
        return min([max(draft.song.on_tick(line), 0.0), *(note.onset for note in early)])

    return Span(*map(edge, draft.sheet.grid.span_of(first, last)))


def with_pickups(draft: Draft, span: Span) -> Span:
    """Bars as they are sung: with the upbeat that leads into them, and without the next one."""

    def edge(time: float) -> float:
        if not draft.phrases:
            return time
        line = draft.span_of(whole_lines(draft, range(phrase := draft.phrase_at(time), phrase + 1)))
        is_upbeat = 0 < time - line.start < draft.sheet.grid.meter_at(time).bar
        return line.start if is_upbeat and draft.notes_in(Span(time, line.end)) else time

    start, end = map(edge, span)
    return Span(start, end) if start < end else span


def bars_of(draft: Draft, span: Span) -> range:
    """The numbers of the bars that `span` touches."""
    grid = draft.sheet.grid.reaching(span.end)
    first = grid.bar_at(span.start + EARLY)
    return range(first, max(int(grid.bar_lines.searchsorted(span.end - EARLY)), first) + 1)


def where(draft: Draft, span: Span) -> str:
    """Where the singing in `span` is, as a musician would say it."""
    notes = draft.notes_in(span)
    end = notes[-1].onset + 2 * EARLY + EPSILON if notes else span.end
    return counted_from("bar", bars_of(draft, Span(span.start, end)))


def counted_from(noun: str, numbers: range) -> str:
    """Such as "bar 3" or "bars 3–6"."""
    return f"{noun} {numbers[0]}" if len(numbers) == 1 else f"{noun}s {numbers[0]}–{numbers[-1]}"


def name_of(draft: Draft, span: Span) -> str:
    """By its phrases, if it is made of whole ones, or else by its bars."""
    phrases = draft.phrases_in(span)
    if draft.is_whole_phrases(span):
        return counted_from("phrase", range(phrases.start + 1, phrases.stop + 1))
    return counted_from("bar", bars_of(draft, span))
