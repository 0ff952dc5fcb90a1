"""What only a whole tune shows. Each term gives every tune a score in nats."""

import numpy as np

from melodyeditor.music.notes import Floats
from melodyeditor.suggest.features import features
from melodyeditor.suggest.placement import Placement
from melodyeditor.suggest.ranker import load_ranker

ENOUGH = 0.75  # contrast; a tune may meet the original now and then


def similarity(placed: Placement) -> Floats:
    request, tunes = placed.layout.request, placed.tunes
    cosines = request.embedding.of_tunes(tunes, request.shift) @ request.target
    return np.asarray(request.weights.similarity * cosines, float)


def contrast(placed: Placement) -> Floats:
    """Audibly other than the original."""
    weight = placed.layout.request.weights.contrast * np.sqrt(placed.tunes.sizes)
    return np.asarray(weight * np.minimum(placed.contrast, ENOUGH))


def compass(placed: Placement) -> Floats:
    """As wide as the original, since the likeliest tunes never leave the middle of the voice."""
    request = placed.layout.request
    wanted = np.ptp(request.example.pitches) if request.example.size else 0
    narrower = np.maximum(wanted - np.ptp(placed.tunes.pitches, axis=1), 0)
    return np.asarray(-request.weights.compass * narrower)


def preparation(placed: Placement) -> Floats:
    """The bars that follow may take up its motifs, and should not come out of nowhere."""
    return np.asarray(placed.layout.request.weights.preparation * placed.later_logs)


def appeal(placed: Placement) -> Floats:
    """How well a songwriter would like it."""
    request = placed.layout.request
    odds = load_ranker().scores(features(placed))
    return np.asarray(request.weights.ranker * np.sqrt(request.count) * odds)


TERMS = (similarity, contrast, compass, preparation, appeal)
