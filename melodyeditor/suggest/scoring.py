"""What only a whole tune shows. Each term gives every tune a score in nats."""

import numpy as np

from melodyeditor.music.notes import Floats
from melodyeditor.suggest.features import THIRD, features
from melodyeditor.suggest.placement import Placement
from melodyeditor.suggest.ranker import load_ranker

PHRASE = 6  # notes


def similarity(placed: Placement) -> Floats:
    request, tunes = placed.layout.request, placed.tunes
    cosines = request.embedding.of_tunes(tunes, request.shift) @ request.target
    # A long tune is near the original in any case, as its vector is an average.
    is_drawn_near = request.example.size and request.weights.similarity > 0
    scale = np.clip(PHRASE / request.count, 0.5, 1) if is_drawn_near else 1
    return np.asarray(request.weights.similarity * scale * cosines, float)


def contrast(placed: Placement) -> Floats:
    """Audibly other than the original."""
    request, tunes = placed.layout.request, placed.tunes
    if not request.example.size:
        return np.zeros(len(tunes.sizes))
    moved = np.minimum(np.abs(tunes.pitches - request.example.sounding(tunes.steps)), THIRD)
    share = (moved * tunes.real).sum(axis=1) / tunes.sizes / THIRD
    return np.asarray(request.weights.contrast * np.sqrt(tunes.sizes) * np.minimum(share, 0.75))


def appeal(placed: Placement) -> Floats:
    """How well a songwriter would like it."""
    request = placed.layout.request
    odds = load_ranker().scores(features(placed))
    return np.asarray(request.weights.ranker * np.sqrt(request.count) * odds)


TERMS = (similarity, contrast, appeal)
