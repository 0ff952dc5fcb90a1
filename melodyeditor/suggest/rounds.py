"""The list of candidates, a round of the search at a time."""

import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import compress, count
from math import ceil

import numpy as np

from melodyeditor.music.notes import Floats, Ints
from melodyeditor.suggest.diversity import PAGE, Chooser, Pick, Pool
from melodyeditor.suggest.layout import Layout
from melodyeditor.suggest.melody_model import MelodyModel
from melodyeditor.suggest.placement import Placement
from melodyeditor.suggest.proposals import Proposals, Proposer, Source, crossed
from melodyeditor.suggest.request import Request
from melodyeditor.suggest.retrieval import PhraseIndex
from melodyeditor.suggest.rhythms import RhythmSource
from melodyeditor.suggest.scoring import TERMS
from melodyeditor.suggest.search import search
from melodyeditor.suggest.tunes import FREE

# How many lanes a search has, and how many beams each, by the number of notes.
NOTES, LANES, WIDTHS = (5, 12, 40, 120, 500), (48, 72, 88, 48, 24), (4, 5, 9, 6, 3)
SHORTLIST = 2  # tunes for each lane, which are scored as a whole
TRIAL_LANES, TRIAL_WIDTH = 2, 3
FINALISTS = (8, 4)  # rhythms in each later stage
OWN_RHYTHM = 3.0  # the original's rhythm has so many lanes for each of the others'
RHYTHMS, NEW_RHYTHMS = 5, 20  # in a round for sung bars, and for empty ones
LONG = 64  # notes, beyond which a page comes in two rounds, so that its first candidates show early
DEVELOPING = 3  # tunes for empty bars that develop the song's figures; new ideas fill the page
NOISE = 0.5  # nats on the choice of each note, growing as the list does
LOOSENING = 4.0  # more for each round that falls short
PATIENCE = 4  # rounds in a row that may find nothing new
FOLLOWED = 2 / 3  # of its notes are a neighbour's in a tune that counts as built from it


def rounds(
    model: MelodyModel, index: PhraseIndex, request: Request, check: Callable[[], None]
) -> Iterator[list[Pick]]:
    """New tunes, until there are no more. A round depends only on the request and on the rounds
    before it, so the list is the same however much of it is read."""
    context = request.context
    if not request.feasible or not (len(request.rhythm) or request.empty.any()):
        return
    content = np.concatenate([[context.origin + context.start], *context.written]).astype("<i8")
    random = np.random.default_rng(zlib.crc32(content.tobytes()))
    chooser = Chooser(request)
    shortfalls = failures = 0
    for number in count():
        place, asked = len(chooser.page), request
        wanted = min(PAGE // 2 if request.count > LONG else PAGE, PAGE - place)
        if not request.example.size:
            asked = replace(request, new_idea=place >= DEVELOPING)
            wanted = (PAGE if asked.new_idea else DEVELOPING) - place
        noise = NOISE * (1 + number**0.5) + LOOSENING * shortfalls
        pool = _Round(model, index, asked, random, noise, check).pool(chooser.lacks_neighbours)
        chosen = chooser.choose(pool, wanted, strict=failures < 2) if pool else []
        shortfalls += len(chosen) < wanted
        failures = 0 if chosen else failures + 1
        if failures == PATIENCE:
            return
        yield chosen


@dataclass(frozen=True, eq=False)
class _Round:
    model: MelodyModel
    index: PhraseIndex
    request: Request
    random: np.random.Generator
    noise: float
    check: Callable[[], None]

    def pool(self, literal: bool) -> Pool | None:
        request, composing = self.request, self.request.empty.any()
        source = RhythmSource(self.model, self.index, request, self.random, self.check)
        rhythms, scores = source.best(NEW_RHYTHMS if composing else RHYTHMS)
        if not len(scores):
            return None
        proposer = Proposer(self.index, Layout(request, rhythms), self.random, literal)
        lanes, width = (round(np.interp(request.count, NOTES, sizes)) for sizes in (LANES, WIDTHS))
        if composing:
            return self._composed(proposer, scores, lanes, width)
        is_own = [np.array_equal(np.flatnonzero(row), request.rhythm) for row in rhythms.struck]
        shares = np.where(is_own, OWN_RHYTHM * max(len(scores) - 1, 1), 1)
        proposals = self._proposals(proposer, lanes * shares / shares.sum())
        return self._search(proposer.layout, scores, proposals, width)[0]

    def _composed(self, proposer: Proposer, scores: Floats, lanes: int, width: int) -> Pool:
        """A rhythm shows its worth only once it has a tune, so the search runs in stages. Each
        gives its lanes to the best rhythms so far, and rewrites part of their best tunes. New ideas
        are to differ, so they stop at the first."""
        proposals = self._proposals(proposer, np.full(len(scores), TRIAL_LANES))
        pool, rows = self._search(proposer.layout, scores, proposals, TRIAL_WIDTH)
        for finalists in FINALISTS if len(rows) and not self.request.new_idea else ():
            order = np.argsort(-pool.scores, kind="stable")
            leaders = order[np.sort(np.unique(rows[order], return_index=True)[1])[:finalists]]
            counts, best = np.zeros(len(scores)), np.zeros(len(scores), np.int64)
            counts[rows[leaders]], best[rows[leaders]] = (
                lanes / len(FINALISTS) / len(leaders),
                leaders,
            )
            proposals = self._proposals(proposer, counts)
            proposals = crossed(proposals, pool.tunes.take(best[proposals.rhythm]), self.random)
            more, more_rows = self._search(proposer.layout, scores, proposals, width)
            pool, rows = pool.joined(more), np.append(rows, more_rows)
        return pool

    def _proposals(self, proposer: Proposer, lanes_by_rhythm: Floats) -> Proposals:
        parts = []
        for row in np.flatnonzero(lanes_by_rhythm).tolist():
            self.check()
            parts.append(proposer.propose(row, ceil(lanes_by_rhythm[row])))
        return Proposals(*map(np.concatenate, zip(*parts, strict=True)))

    def _search(
        self, layout: Layout, rhythm_scores: Floats, proposals: Proposals, width: int
    ) -> tuple[Pool, Ints]:
        """The best tunes found, and the rhythm that each has."""
        request = self.request
        tunes, lanes, scores = search(self.model, layout, proposals, width, self._noise, self.check)
        rows, columns = proposals.rhythm[lanes], slice(tunes.pitches.shape[1])
        if not len(lanes):
            return Pool(tunes, scores, np.zeros(0, bool)), rows
        # Per note, so that a tune is not better for being shorter.
        scores += np.minimum(scores, 0) * ((request.count + 1) / (tunes.sizes + 1) - 1)
        proposed = proposals.pitches[lanes, columns]
        followed = (proposed == tunes.pitches) & tunes.real
        favour = (proposals.favour[lanes, columns] * followed).sum(axis=1)
        scores += rhythm_scores[rows] + request.weights.favour * favour / 2
        built = followed.sum(axis=1) >= FOLLOWED * np.maximum((proposed != FREE).sum(axis=1), 1)
        found = Pool(tunes, scores, built & (proposals.source[lanes] == Source.NEIGHBOUR))

        pool, best = _shortlist(found, lanes, SHORTLIST * len(proposals.rhythm))
        placed = Placement.of(self.model, request, pool.tunes)
        for term in TERMS:
            self.check()
            pool.scores[:] += term(placed)
        return pool, rows[best]

    def _noise(self, shape: tuple[int, ...]) -> Floats:
        return self.noise * self.random.gumbel(size=shape)


def _shortlist(pool: Pool, lanes: Ints, count: int) -> tuple[Pool, Ints]:
    """Different tunes, and their rows: the best of every lane, then the second best, and so on."""
    tunes, scores, retrieved = pool
    by_lane = np.lexsort((-scores, lanes))
    ranks = np.arange(len(lanes)) - np.searchsorted(lanes[by_lane], lanes[by_lane])
    notes = [row.tobytes() for row in np.hstack([tunes.steps, tunes.pitches])]
    firsts: dict[bytes, int] = {}
    for row in by_lane[np.lexsort((-scores[by_lane], ranks))].tolist():
        firsts.setdefault(notes[row], row)
    rows, neighbours = np.array(list(firsts.values())[:count]), set(compress(notes, retrieved))
    retrieved = np.array([notes[row] in neighbours for row in rows])
    return Pool(tunes.take(rows), scores[rows], retrieved), rows
