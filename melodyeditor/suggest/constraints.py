"""What each note of a new tune is held to. A constraint scores every pitch that it might take.

Those that need only the note's place are functions, which give a table by rhythm, note and pitch.
Those that need the notes before it are classes, which the search asks at every note.
"""

from typing import NamedTuple, Protocol

import numpy as np

from melodyeditor.music.harmony.scales import LEAP, degrees_of
from melodyeditor.music.notes import Floats, Ints
from melodyeditor.suggest.layout import Layout
from melodyeditor.suggest.pitch_model import BREATH
from melodyeditor.suggest.proposals import Proposals
from melodyeditor.suggest.tunes import FREE

FORBIDDEN = -1e4
BRIGHTEST = 5  # semitones above the middle of the tune; higher is no better
SINGABLE_LEAPS = (5, 7, 8, 9, 12)  # semitones
CHANTING = 0.3  # a song that repeats this share of its notes may do so freely
AT_HOME = 0.35  # the usage of a pitch class that has a sixth of the song's notes
RETURN_BARS = 8  # a section; a literal repeat any sooner sounds like copying
BORROWED = 0.65  # of a new tune's notes may be those of the bars whose rhythm it has
STEEP = 8.0  # nats, for what only a tune with no other way out may do


def singable(layout: Layout) -> Floats:
    """In range and not already sounding, or else the very pitch that the note must have."""
    request, options = layout.request, layout.options
    low, high = request.range
    free = request.context.free_pitches[:, options[0] : options[-1] + 1][layout.steps]
    given = layout.given[:, layout.own, None]
    allowed = np.where(
        given == FREE,
        free & (options >= low) & (options <= high),
        options == given.clip(options[0], options[-1]),
    )
    return np.where(allowed | ~layout.scored[..., None], 0, FORBIDDEN)


def harmony(layout: Layout) -> Floats:
    """Chord tones on the long and strong notes, unless the original leans against the chord there
    too, and few notes from outside the key."""
    weights, usage = layout.request.weights, layout.request.context.usage
    off_chord, foreign = 1 - layout.in_chord, ~layout.in_key
    rubs = np.maximum(np.maximum(layout.rubs, layout.false_relations), foreign)
    unusual = np.clip(0.3 - usage[(np.arange(12) - layout.scale[..., None]) % 12], 0, 1.5)
    costs = layout.prominence[..., None] * (weights.off_chord + weights.rub * rubs)
    costs += weights.accidental * foreign * (unusual if usage.any() else 1.5)
    costs *= 1 - weights.tension * layout.tension[..., None] * ~foreign
    return np.asarray(-(off_chord * costs)[..., layout.options % 12] * layout.inside[..., None])


def mode(layout: Layout) -> Floats:
    """Sparing with the notes that the song is sparing with, so a pentatonic tune stays one."""
    request = layout.request
    usage = request.context.usage[(layout.options - layout.scale[..., None]) % 12]
    is_asked = (layout.in_chord * ~layout.in_key)[..., layout.options % 12]  # by an altered chord
    costs = request.weights.mode * np.maximum(AT_HOME - usage, 0) * (1 - is_asked)
    return np.asarray(-costs * layout.inside[..., None] * request.context.usage.any())


def cadence(layout: Layout) -> Floats:
    """The last note is a chord tone, and comes home where the original does or the tune ends."""
    request, context = layout.request, layout.request.context
    rows, last = np.arange(len(layout.sizes)), layout.sizes - 1
    steps, classes = layout.steps[rows, last], layout.options % 12
    tonic = context.chart.tonic[steps]
    written, rests = layout.contour[rows, last], layout.gaps[rows, last] >= context.bar
    in_chord = layout.in_chord[rows, last][:, classes]
    closes = np.where(written == FREE, not context.after.size, rests & (written % 12 == tonic))
    home = (classes == tonic[:, None]) * in_chord * closes[:, None] * context.finality
    scores = np.zeros((*layout.steps.shape, len(classes)))
    scores[rows, last] = request.weights.cadence * (home + in_chord / 2)
    return scores


def register(layout: Layout) -> Floats:
    """At the height that was asked for."""
    request = layout.request
    wanted = np.where(layout.contour == FREE, request.centre, layout.contour + request.lift)
    slack = np.where(layout.contour == FREE, 4, 1)[..., None]
    distance = np.maximum(np.abs(layout.options - wanted[..., None]) - slack, 0)
    return np.asarray(-request.weights.register * distance / 2 * layout.inside[..., None])


def brightness(layout: Layout) -> Floats:
    """A line that rises a little above its surroundings is liked better than one that sinks."""
    request = layout.request
    height = np.clip(layout.options - request.centre, -BRIGHTEST - 2, BRIGHTEST)
    weight = request.weights.brightness / np.sqrt(request.count)
    return np.asarray(weight * height * layout.inside[..., None])


BY_PLACE = (singable, harmony, mode, cadence, register, brightness)


class Beams(NamedTuple):
    """The tunes so far, as a note is about to be added to each."""

    note: int  # counted from the span's first
    pitches: Ints  # by note as in `Layout.onsets`, lane and beam
    recent: Ints  # the last three of those, latest first, with an axis added for the options
    moves: Ints  # by lane, beam and option: the semitones from the last pitch
    shifts: Ints  # the same in steps of the scale


class Constraint(Protocol):
    def __init__(self, layout: Layout, proposals: Proposals) -> None: ...

    def scores(self, beams: Beams) -> Floats:
        """By lane, beam and option."""


def _by_note(values: np.ndarray, proposals: Proposals) -> np.ndarray:
    """From an array by rhythm and note, one by note and lane that broadcasts with scores."""
    return values[proposals.rhythm].T[..., None, None]


class Leaps:
    """Wide leaps cost, the more for being quick or for following one another. But left alone the
    model would never leap, so it gains for doing so where the proposal does."""

    def __init__(self, layout: Layout, proposals: Proposals) -> None:
        self._weights, size = layout.request.weights, np.arange(128)
        self._costs = self._weights.leap * (np.maximum(size - 5, 0) / 3 + (size == 6) + (size > 9))
        gaps = layout.gaps_before
        joins = np.arange(gaps.shape[1]) % layout.sizes[:, None] == 0
        ease = np.select(
            [gaps >= 4 * BREATH, gaps < 6, (gaps >= BREATH) & ~joins], [0.3, 1.5, 0.6], 1
        )
        ease[:, 0] *= layout.first > 0
        self._ease = _by_note(ease * (np.arange(gaps.shape[1]) <= layout.sizes[:, None]), proposals)
        self._gains = self._weights.gesture * np.isin(size, SINGABLE_LEAPS)
        self._wanted = proposals.leaps.T[..., None, None]

    def scores(self, beams: Beams) -> Floats:
        size, leapt = np.abs(beams.moves), np.abs(beams.recent[0] - beams.recent[1]) >= LEAP
        costs = self._costs[size] + self._weights.zigzag * (leapt & (size >= LEAP))
        gains = self._wanted[beams.note] * self._gains[size]
        return np.asarray(gains - costs * self._ease[beams.note])


class Joins:
    """Into and out of the span by a small move, and onto its last note by step."""

    def __init__(self, layout: Layout, proposals: Proposals) -> None:
        weights, notes = layout.request.weights, np.arange(layout.steps.shape[1])
        sizes = layout.sizes[:, None]
        seams = ((notes == 0) & (layout.first > 0) | (notes == sizes)) * (
            layout.gaps_before < 4 * BREATH
        )
        self._seam = _by_note(weights.join * seams, proposals)
        self._approach = _by_note(
            weights.approach * ((notes == sizes - 1) & (notes > 0)), proposals
        )

    def scores(self, beams: Beams) -> Floats:
        size = np.abs(beams.moves)
        steps = self._approach[beams.note] * ((size == 1) | (size == 2))
        return np.asarray(steps - self._seam[beams.note] * np.maximum(size - 2, 0))


class Resolution:
    """A note off the chord moves on by step."""

    def __init__(self, layout: Layout, proposals: Proposals) -> None:
        off_chord = (layout.in_chord < 0.5) * layout.inside[..., None] * (1 + ~layout.in_key)
        self._costs = layout.request.weights.unresolved * off_chord[proposals.rhythm]
        self._classes = layout.options % 12

    def scores(self, beams: Beams) -> Floats:
        lanes = np.arange(len(self._costs))[:, None, None]
        left = self._costs[lanes, beams.note - 1, beams.recent[0] % 12] * (beams.note > 0)
        reached, size = self._costs[:, None, beams.note, self._classes], np.abs(beams.moves)
        return np.asarray(-left * (size > 2) - reached / 2 * (size > 4))


class Movement:
    """No dwelling on one pitch or two, unless the original does."""

    def __init__(self, layout: Layout, proposals: Proposals) -> None:
        weights, contour = layout.request.weights, layout.contour
        struck = np.isin(layout.steps, layout.request.example.steps)
        repeats = (np.diff(contour, prepend=FREE) == 0) & (contour != FREE) & struck
        unusual = max(1 - layout.request.context.repeating / CHANTING, 0)
        cost = weights.repeat * unusual * ~repeats
        self._repeat = _by_note(cost * layout.inside, proposals)
        self._trill = _by_note(weights.trill * layout.inside * np.where(repeats, 0.3, 1), proposals)

    def scores(self, beams: Beams) -> Floats:
        last, second, third = beams.recent
        trills = (last == third) & (beams.moves == second - last)
        # Rocking between two notes of the chord is the cheapest way to please it.
        trills = trills + 0.5 * ((beams.moves == second - last) & (np.abs(beams.moves) > 2))
        stutters = (last == second) & (beams.moves == 0)
        costs = self._repeat[beams.note] * ((beams.moves == 0) * 1.0 + stutters)
        return np.asarray(-costs - self._trill[beams.note] * trills)


class Echo:
    """A motif that comes again moves the same way, at whatever height."""

    def __init__(self, layout: Layout, proposals: Proposals) -> None:
        self._partners, self._scale = (
            layout.partners[proposals.rhythm].T,
            _by_note(layout.scale, proposals),
        )
        within = (layout.partners > layout.first) & (
            layout.partners < layout.first + layout.sizes[:, None]
        )
        weight = layout.request.weights.echo * np.where(within, 1, 0.8) * (layout.partners >= 0)
        self._weight = _by_note(weight, proposals)

    def scores(self, beams: Beams) -> Floats:
        partners = self._partners[beams.note]
        pair = beams.pitches[[partners - 1, partners], np.arange(len(partners))][..., None]
        left, reached = degrees_of(pair - self._scale[beams.note])
        return np.asarray(
            self._weight[beams.note] * (_likeness(beams.shifts, reached - left) - 0.7)
        )


class Restatement:
    """A motif that the original sings twice on the same pitches stays at one height."""

    def __init__(self, layout: Layout, proposals: Proposals) -> None:
        # The note that opens a repeat has no partner, as it is not reached by the same move.
        partners = np.where(
            layout.partners < 0, np.roll(layout.partners, -1, 1) - 1, layout.partners
        )
        earlier = partners - layout.first
        within = layout.inside & (earlier >= 0) & (earlier < np.arange(partners.shape[1]))
        written = np.take_along_axis(layout.contour, earlier * within, axis=1)
        same = within & (written == layout.contour) & (written != FREE)
        self._partners, self._options = (partners * same)[proposals.rhythm].T, layout.options
        self._weight = _by_note(layout.request.weights.restated * same, proposals)

    def scores(self, beams: Beams) -> Floats:
        partners = self._partners[beams.note]
        if not partners.any():
            return np.zeros(1)
        sung = beams.pitches[partners, np.arange(len(partners))][..., None]
        return np.asarray(self._weight[beams.note] * ((sung == self._options) - 0.7))


class Resemblance:
    """Moving as the original does keeps a tune recognisable at another height."""

    def __init__(self, layout: Layout, proposals: Proposals) -> None:
        shifts = np.diff(degrees_of(layout.contour - layout.scale), prepend=0)
        known = (layout.contour != FREE) & layout.inside
        known[:, 1:], known[:, 0] = known[:, 1:] & known[:, :-1], False
        self._shifts = _by_note(shifts, proposals)
        self._weight = _by_note(layout.request.weights.resemblance * known, proposals)

    def scores(self, beams: Beams) -> Floats:
        return np.asarray(
            self._weight[beams.note] * _likeness(beams.shifts, self._shifts[beams.note])
        )


class Novelty:
    """Few of the original's notes stay, and new bars do not just copy the ones that they echo,
    unless a whole section has passed and its chords have come back."""

    def __init__(self, layout: Layout, proposals: Proposals) -> None:
        request, rows = layout.request, np.arange(len(layout.sizes))[:, None]
        written = request.example.by_step(len(request.context.chart))[layout.steps]
        echoed = np.where(layout.partners >= 0, layout.given[rows, layout.partners], FREE)
        is_new = layout.contour == FREE
        free = layout.inside & (layout.given[:, layout.own] == FREE)
        self._old = np.where(free, np.where(is_new, echoed, written), FREE)[proposals.rhythm].T
        shares = np.where(is_new, BORROWED, request.weights.most_kept) * free
        # Rounded down, but a closer tune of two notes may keep one.
        self._allowed = (shares.sum(axis=1) + 0.2)[proposals.rhythm, None, None].astype(int)
        chart, there = request.context.chart, layout.onsets[rows, layout.partners]
        returns = layout.steps - there >= RETURN_BARS * request.context.bar
        returns &= chart.tones[layout.steps] == chart.tones[chart.clipped(there)]
        copying = np.where(returns, -request.weights.reprise, request.weights.copied)
        self._cost = _by_note(np.where(is_new, copying, request.weights.kept), proposals)
        self._first, self._options = layout.first, layout.options

    def scores(self, beams: Beams) -> Floats:
        sung = beams.pitches[self._first : self._first + beams.note]
        kept = (sung == self._old[: beams.note, :, None]).sum(axis=0)[..., None]
        same = self._options == self._old[beams.note, :, None, None]
        return np.asarray(same * -(self._cost[beams.note] + STEEP * (kept >= self._allowed)))


class Development:
    """New bars may bring a figure back once as it was. After that it has to move."""

    def __init__(self, layout: Layout, proposals: Proposals) -> None:
        earlier = [layout.notes_back(bars * layout.request.context.bar) for bars in (1, 2, 4, 6)]
        is_new = (layout.contour == FREE) & layout.inside
        self._earlier = np.where(is_new, earlier, -1)[:, proposals.rhythm].transpose(2, 0, 1)
        self._cost, self._options = layout.request.weights.stale, layout.options

    def scores(self, beams: Beams) -> Floats:
        earlier = self._earlier[beams.note]
        if earlier.max() < 0:
            return np.zeros(1)
        pitches = np.where(
            earlier[..., None] < 0, FREE, beams.pitches[earlier, np.arange(earlier.shape[1])]
        )
        return np.asarray(-self._cost * (pitches[..., None] == self._options).sum(axis=0) ** 2)


class Guidance:
    """Following the lane's proposal, in its pitches or at least in its moves."""

    def __init__(self, layout: Layout, proposals: Proposals) -> None:
        weights, pitches = layout.request.weights, proposals.pitches
        known = (pitches != FREE) & (np.roll(pitches, 1, axis=1) != FREE)
        known[:, 0] = False
        shifts = np.diff(degrees_of(pitches - layout.scale[proposals.rhythm]), prepend=0)
        self._shifts = shifts.T[..., None, None]
        self._move = weights.proposed_move * known.T[..., None, None]
        self._pitch = weights.proposed_pitch * (pitches.T[..., None, None] == layout.options)
        self._pitch *= proposals.fidelity[:, None, None]
        astray = np.maximum(np.abs(proposals.arch.T[..., None, None] - layout.options) - 2, 0)
        self._pitch -= weights.proposed_arch * astray * _by_note(layout.contour == FREE, proposals)

    def scores(self, beams: Beams) -> Floats:
        note = beams.note
        return np.asarray(
            self._pitch[note] + self._move[note] * _likeness(beams.shifts, self._shifts[note])
        )


BY_HISTORY: tuple[type[Constraint], ...] = (
    Leaps,
    Joins,
    Resolution,
    Movement,
    Echo,
    Restatement,
    Resemblance,
    Novelty,
    Development,
)


def _likeness(shifts: Ints, model: Ints) -> Floats:
    """1 for the same move along the scale, and a little for nearly the same."""
    return np.asarray(
        (shifts == model) + 0.4 * ((np.abs(shifts - model) == 1) & (shifts * model > 0))
    )
