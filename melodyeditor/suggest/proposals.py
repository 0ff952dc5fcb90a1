"""Rough tunes for the search to follow: melody2vec's neighbours, and changes to the original."""

from dataclasses import dataclass, field
from enum import IntEnum
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from melodyeditor.analysis.structure.gpr import gpr_starts
from melodyeditor.melody2vec.subwords import Vectors, unit
from melodyeditor.music.harmony.scales import LEAP, degrees_of, pitches_of
from melodyeditor.music.notes import Floats, Ints
from melodyeditor.suggest.chart import Mask
from melodyeditor.suggest.layout import Layout
from melodyeditor.suggest.retrieval import Neighbours, PhraseIndex
from melodyeditor.suggest.tunes import FREE, Tune, Tunes

LONGEST = 7  # notes of a segment; melody2vec has few phrases that are longer
SHIFTS = np.array([-4, -3, -2, -1, 1, 2, 3, 4])[:, None]  # steps of the scale
MOST_INHERITED = 0.7  # of a tune's notes, when it is crossed with a proposal
FOLLOWS = 0.6  # of a segment's onsets, for another bar's figure to be sung to its rhythm
CLOSELY, LITERALLY = 3.0, 6.0  # times as faithfully as other lanes follow their proposals
ARCH = 8  # semitones
TEMPERATURE = 0.7  # of the draw among a segment's proposals, in nats


class Source(IntEnum):
    NEIGHBOUR = 0
    SHIFT = 1
    INVERSION = 2
    SKELETON = 3
    ENDING = 4
    SEQUENCE = 5


# The lanes of a rhythm take their sources from these in turn.
NEIGHBOUR, SHIFT, INVERSION, SKELETON, ENDING, SEQUENCE = Source
PHRASE_TURNS = (
    *(NEIGHBOUR, SEQUENCE, NEIGHBOUR, SHIFT, NEIGHBOUR, INVERSION, NEIGHBOUR, SEQUENCE),
    *(NEIGHBOUR, SHIFT, NEIGHBOUR, NEIGHBOUR, ENDING, NEIGHBOUR, SKELETON, NEIGHBOUR),
)
LINE_TURNS = (
    *(NEIGHBOUR, SHIFT, NEIGHBOUR, INVERSION, NEIGHBOUR, SHIFT),
    *(SEQUENCE, ENDING, NEIGHBOUR, SHIFT, INVERSION, SKELETON),
)
NEW_BAR_TURNS = (SHIFT, NEIGHBOUR, SHIFT, ENDING, SHIFT, NEIGHBOUR, SKELETON, INVERSION)


class Proposals(NamedTuple):
    """By lane."""

    rhythm: Ints  # its row in the layout
    pitches: Ints  # by note too; FREE leaves a note to the search
    source: Ints
    favour: Floats  # by note too
    arch: Floats  # by note too: the rise and fall that a tune for empty bars should have
    leaps: Mask  # by note too: where it should leap
    fidelity: Floats  # how closely it is followed, or all lanes would be bent to the same tunes


@dataclass(frozen=True, eq=False)
class Proposer:
    index: PhraseIndex
    layout: Layout
    random: np.random.Generator
    literal: bool = False  # only neighbours, to be followed closely
    _found: dict[bytes, Neighbours] = field(default_factory=dict)

    def propose(self, rhythm: int, lanes: int) -> Proposals:
        """Varies a rhythm's tune a segment at a time."""
        layout, composing = self.layout, self.layout.request.empty.any()
        segments = _segments(layout.steps[rhythm, : layout.sizes[rhythm]])
        turns = NEW_BAR_TURNS if composing else PHRASE_TURNS if len(segments) == 1 else LINE_TURNS
        sources = np.take([NEIGHBOUR] if self.literal else turns, np.arange(lanes), mode="wrap")
        pitches = np.full((lanes, layout.steps.shape[1]), FREE)
        favour = np.zeros(pitches.shape)
        arches = self._arches(rhythm, lanes) if composing else np.zeros(pitches.shape)
        for notes in segments:
            # A motif's repeat follows its model, wherever the search takes that.
            partners = layout.partners[rhythm, notes][1:]
            repeats = (partners > layout.first) & (partners < layout.first + notes.start)
            if repeats.sum() > len(repeats) / 2:
                continue
            is_new = (layout.models[rhythm, notes] == FREE).any()
            wanted = np.full(lanes, Source.NEIGHBOUR) if is_new else sources
            tunes, liked, drawn = self._draw(wanted, rhythm, notes)
            rows = np.flatnonzero(drawn >= 0)
            if is_new:  # the higher phrases go to the higher arches
                rows = rows[np.argsort(arches[rows, notes].mean(axis=1), kind="stable")]
                drawn[rows] = drawn[rows][np.argsort(tunes[drawn[rows]].sum(axis=1), kind="stable")]
            pitches[rows, notes], favour[rows, notes] = tunes[drawn[rows]], liked[drawn[rows], None]
        leaps = self._leaps(rhythm, lanes)
        neighbours = (sources == Source.NEIGHBOUR) & ~composing
        closely = neighbours & (np.cumsum(neighbours) % 2 == 0)
        fidelity = np.full(lanes, LITERALLY) if self.literal else np.where(closely, CLOSELY, 1)
        return Proposals(np.full(lanes, rhythm), pitches, sources, favour, arches, leaps, fidelity)

    def _draw(self, sources: Ints, rhythm: int, notes: slice) -> tuple[Ints, Floats, Ints]:
        """Tunes for a segment with their favour, and which each lane takes: one of its source's
        best, or -1 if that has none."""
        options = {
            s: self._options(Source(s), rhythm, notes) for s in sorted(set(sources.tolist()))
        }
        tunes, merits, favour = map(np.concatenate, zip(*options.values(), strict=True))
        merits += self._fit(tunes, rhythm, notes) + TEMPERATURE * self.random.gumbel(
            size=len(tunes)
        )
        drawn, first = np.full(len(sources), -1), 0
        for source, (own, *_) in options.items():
            lanes = self.random.permutation(np.flatnonzero(sources == source))
            if len(own):
                best = first + np.argsort(-merits[first : first + len(own)])
                drawn[lanes] = best[np.arange(len(lanes)) % len(best)]
            first += len(own)
        return tunes, favour, drawn

    def _leaps(self, rhythm: int, lanes: int) -> Mask:
        """Where the example leaps. New bars leap as often as the song does, to chief notes."""
        layout = self.layout
        contour, inside = layout.contour[rhythm], layout.inside[rhythm]
        written = np.abs(np.diff(contour, prepend=contour[0])) >= LEAP
        appeal = (0.2 + layout.prominence[rhythm]) * inside
        chances = layout.request.context.leaping * appeal / appeal[inside].mean()
        drawn = self.random.random((lanes, len(contour))) < chances
        return np.asarray(np.where(contour == FREE, drawn, written) & inside)

    def _arches(self, rhythm: int, lanes: int) -> Floats:
        """Each rises to one peak, mostly after the middle, and falls to the end."""
        request = self.layout.request
        start, end = request.context.start, request.context.end
        through = (self.layout.steps[rhythm] - start) / (end - start)
        peaks = self.random.beta(4, 3, size=(lanes, 1))
        rise = np.minimum(through / peaks, (1 - through) / (1 - peaks)).clip(0, 1)
        return np.asarray(request.centre + ARCH * (rise**1.5 - 0.35))

    def _options(self, source: Source, rhythm: int, notes: slice) -> tuple[Ints, Floats, Floats]:
        """Tunes for a segment, each with its merit in nats and the model's favour."""
        layout, request = self.layout, self.layout.request
        scale = layout.scale[rhythm, notes]
        if source is Source.NEIGHBOUR:
            found, weights = self._neighbours(rhythm, notes), request.weights
            # From the model's key to this segment's, in the octave where the tune should lie.
            tunes = found.pitches - request.shift + (scale[0] + request.shift + 6) % 12 - 6
            tunes += (
                12
                * np.rint((self._level(rhythm, notes) - tunes.mean(axis=1)) / 12).astype(int)[
                    :, None
                ]
            )
            merits = weights.similarity * found.cosines + weights.favour * found.favour
            return tunes, merits, found.favour
        contour = layout.models[rhythm, notes]
        degrees = degrees_of(contour - scale)
        lift = round(request.lift * 7 / 12)
        if source is Source.SHIFT:
            shifts = np.vstack([SHIFTS, [0]]) if lift or request.empty.any() else SHIFTS
            tunes = scale + pitches_of(degrees + lift + shifts)
        elif source is Source.SEQUENCE:
            figures = degrees_of(self._figures_nearby(rhythm, notes) - scale)
            tunes = scale + pitches_of(figures[:, None] + SHIFTS).reshape(-1, len(scale))
        elif source is Source.INVERSION:
            mirrored = 2 * round(degrees.mean()) - degrees + lift
            tunes = scale + pitches_of(mirrored + np.arange(-3, 4)[:, None])
        else:
            if source is Source.SKELETON:
                prominence = layout.prominence[rhythm, notes]
                stays = prominence > np.percentile(prominence, 65)
            else:
                stays = (
                    np.arange(notes.start, notes.stop)
                    < request.weights.most_kept * layout.sizes[rhythm]
                )
            tunes = np.where(stays, scale + pitches_of(degrees + lift), FREE)[None]
        return tunes, np.zeros(len(tunes)), np.zeros(len(tunes))

    def _figures_nearby(self, rhythm: int, notes: slice) -> Ints:
        """What the song sings in the bars that a segment may answer, if their rhythm is like it."""
        context = self.layout.request.context
        there = self.layout.steps[rhythm, notes] - context.echoes[:, None]
        is_struck = np.isin(there, context.nearby.steps) & (
            (there < context.start) | (there >= context.end)
        )
        there = there[is_struck.mean(axis=1) >= FOLLOWS]
        return context.nearby.sounding(there)

    def _neighbours(self, rhythm: int, notes: slice) -> Neighbours:
        layout, request = self.layout, self.layout.request
        steps, contour = layout.steps[rhythm, notes], layout.models[rhythm, notes]
        is_part = len(steps) < layout.sizes[rhythm] and (contour != FREE).all()
        key = steps.tobytes() + contour.tobytes() if is_part else bytes(len(steps))
        if key not in self._found:
            query: Vectors = request.target
            if is_part:
                query = unit(request.embedding.of_tune(Tune(steps, contour), request.shift))
            sign = float(np.clip(request.weights.similarity, -1, 1))
            self._found[key] = self.index.neighbours(query, len(steps), sign)
        return self._found[key]

    def _level(self, rhythm: int, notes: slice) -> float:
        contour, request = self.layout.contour[rhythm, notes], self.layout.request
        return request.centre if (contour == FREE).any() else float(contour.mean()) + request.lift

    def _fit(self, tunes: Ints, rhythm: int, notes: slice) -> Floats:
        """A quick guess, in nats, at how the search will like each tune."""
        layout, weights = self.layout, self.layout.request.weights
        columns, (low, high) = np.arange(notes.start, notes.stop), layout.request.range
        off_chord = 1 - layout.in_chord[rhythm, columns, tunes % 12]
        costs = off_chord * (
            3 * layout.prominence[rhythm, notes] + 3 * ~layout.in_key[rhythm, columns, tunes % 12]
        )
        costs += 3 * ((tunes < low) | (tunes > high))
        kept = (tunes == layout.contour[rhythm, notes]).sum(axis=1)
        surplus = np.maximum(kept - weights.most_kept * len(columns), 0)
        before, after = (
            layout.given[rhythm, at] if at >= 0 else FREE
            for at in (layout.first + notes.start - 1, layout.first + notes.stop)
        )
        moves = np.abs(np.diff(tunes))
        joins = [
            np.abs(tunes[:, at] - pitch)
            for at, pitch in ((0, before), (-1, after))
            if pitch != FREE
        ]
        leaps = np.maximum(np.column_stack([moves, *joins]) - 3, 0).sum(axis=1)
        level = np.abs(tunes.mean(axis=1) - self._level(rhythm, notes))
        # A near copy has the highest cosine, and is no use if it is to be followed as it is.
        copying = 2 + self.literal * max(weights.similarity, 0) / len(columns)
        others = copying * surplus + 0.4 * leaps + 0.7 * (moves == 0).sum(axis=1)
        return np.asarray(-costs.sum(axis=1) - others - level * (0.15 + weights.register))


def crossed(proposals: Proposals, tunes: Tunes, random: np.random.Generator) -> Proposals:
    """Each lane proposes the opening or the ending of its tune, and its own notes for the rest."""
    notes, pitches = np.arange(tunes.pitches.shape[1]), proposals.pitches.copy()
    kept = random.uniform(0, MOST_INHERITED, len(pitches))[:, None] * tunes.sizes[:, None]
    opening = random.random((len(pitches), 1)) < 0.7
    stays = np.where(opening, notes < kept, notes >= tunes.sizes[:, None] - kept) & tunes.real
    pitches[:, notes] = np.where(stays, tunes.pitches, pitches[:, notes])
    return proposals._replace(pitches=pitches)


def _segments(steps: Ints) -> list[slice]:
    """The phrases of a rhythm, with long ones halved until melody2vec has their like."""
    edges = [*gpr_starts(steps).tolist(), len(steps)]
    return [part for first, end in pairwise(edges) for part in _halved(steps, first, end)]


def _halved(steps: Ints, first: int, end: int) -> list[slice]:
    if end - first <= LONGEST:
        return [slice(first, end)]
    cuts = np.arange(first + 2, end - 1)
    balance = np.minimum(cuts - first, end - cuts)
    cut = int(cuts[np.argmax((steps[cuts] - steps[cuts - 1]) * balance)])
    return _halved(steps, first, cut) + _halved(steps, cut, end)
