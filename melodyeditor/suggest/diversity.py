"""Choosing a page: the best tunes that differ from the original and from each other."""

from bisect import bisect
from typing import NamedTuple

import numpy as np

from melodyeditor.music.notes import Floats
from melodyeditor.suggest.chart import Mask
from melodyeditor.suggest.request import Request
from melodyeditor.suggest.tunes import FREE, Tune, Tunes

PAGE = 10
# What a tune loses for each one on the page that it is like, in nats times the root of its length.
SAME_NOTES, SAME_SHAPE, SAME_RHYTHM = 1.5, 2.0, 0.3
NEAR_COPY = 0.55  # of the original's notes
# The fewest new rhythms by each place on the page. A longer tune bears them better.
NEW_RHYTHMS = (
    (0, 0, 0, 0, 0, 1, 2, 2, 3, 4),
    (0, 0, 0, 1, 1, 2, 2, 3, 3, 4),
    (0, 0, 0, 1, 2, 2, 3, 3, 4, 4),
)
LENGTHS = (3, 6)  # notes, from which the second and third rows hold
DECISIVE = 100.0  # nats; only a hopeless tune is further behind


class Pool(NamedTuple):
    tunes: Tunes
    scores: Floats
    retrieved: Mask  # built from melody2vec's neighbours

    def joined(self, other: "Pool") -> "Pool":
        tunes = Tunes(*map(np.concatenate, zip(self.tunes, other.tunes, strict=True)))
        scores = np.append(self.scores, other.scores)
        return Pool(tunes, scores, np.append(self.retrieved, other.retrieved))


class Pick(NamedTuple):
    tune: Tune
    retrieved: bool


class Chooser:
    def __init__(self, request: Request) -> None:
        self._request, self._length = request, len(request.context.chart)
        self._offered = {_key(request.context.written), _key(request.example)}
        context = request.context
        self._is_phrase = len(context.draft.phrases_in(context.span)) == 1 and bool(context.notes)
        self.page: list[Pick] = []

    def choose(self, pool: Pool, count: int, strict: bool) -> list[Pick]:
        """Unless `strict`, a tune need only be new."""
        request, tunes = self._request, pool.tunes
        scores, chosen = pool.scores.copy(), list[Pick]()
        most_alike = request.weights.most_alike if strict else 1
        copying = max(request.weights.most_kept + 0.05, NEAR_COPY) if strict else 1
        scores[self._shared(tunes, request.context.written) > copying] = -np.inf
        for earlier in self.page:
            scores -= self._likeness(tunes, earlier.tune, most_alike)
        while len(chosen) < count:
            if strict and self.lacks_neighbours:
                scores[~pool.retrieved] = -np.inf
            if not np.isfinite(scores).any():
                break
            best = int((scores + self._quota(pool)).argmax())
            scores[best], tune = -np.inf, tunes.tune(best)
            if _key(tune) not in self._offered:
                self._offered.add(_key(tune))
                chosen.append(Pick(tune, bool(pool.retrieved[best])))
                self.page.append(chosen[-1])
                scores -= self._likeness(tunes, tune, most_alike)
        if len(self.page) == PAGE:
            self.page.clear()
        return chosen

    @property
    def lacks_neighbours(self) -> bool:
        """Half of a phrase's page is built from melody2vec's, and the other half is full."""
        return self._is_phrase and 2 * sum(not pick.retrieved for pick in self.page) >= PAGE

    def _quota(self, pool: Pool) -> Floats:
        """A lead for new rhythms, if the page is short of them."""
        request, page = self._request, self.page
        leads = np.zeros(len(pool.scores))
        new = sum(not np.array_equal(pick.tune.steps, request.rhythm) for pick in page)
        fewest = NEW_RHYTHMS[bisect(LENGTHS, request.count)]
        if new < fewest[len(page)] and not request.steering.height:
            old = np.isin(pool.tunes.steps, request.rhythm).all(axis=1)
            leads += DECISIVE * ~(old & (pool.tunes.sizes == len(request.rhythm)))
        return leads

    def _shared(self, tunes: Tunes, other: Tune) -> Floats:
        """The share of the longer tune's notes that both have, aside from the kept ones."""
        fixed = int((self._request.fixed != FREE).sum())
        longer = np.maximum(tunes.sizes, other.size)
        return np.asarray(
            (tunes.shared_with(other.by_step(self._length)) - fixed) / np.maximum(longer - fixed, 1)
        )

    def _likeness(self, tunes: Tunes, other: Tune, most_alike: float) -> Floats:
        shared, there = self._shared(tunes, other), other.by_step(self._length)[tunes.steps]
        struck = (there != FREE) & tunes.real
        rhythm = struck.sum(axis=1) == np.maximum(tunes.sizes, other.size)
        parallel = struck[:, 1:] & (np.abs(np.diff(tunes.pitches - there)) <= 1)
        shape = parallel.sum(axis=1) / np.maximum(tunes.sizes - 1, 1)
        likeness = SAME_NOTES * shared**2 + SAME_SHAPE * shape**2 + SAME_RHYTHM * rhythm
        return np.where(shared > most_alike, np.inf, np.sqrt(self._request.count) * likeness)


def _key(tune: Tune) -> bytes:
    return np.concatenate(tune).tobytes()
