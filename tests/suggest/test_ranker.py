import numpy as np
import pytest

from melodyeditor.suggest.context import in_context
from melodyeditor.suggest.embedding import Embedding
from melodyeditor.suggest.features import features
from melodyeditor.suggest.melody_model import load_melody_model
from melodyeditor.suggest.placement import Placement
from melodyeditor.suggest.ranker import load_ranker
from melodyeditor.suggest.request import Request
from melodyeditor.suggest.steering import Steering
from melodyeditor.suggest.tunes import Tune, Tunes

# For "G F E D B" over a chord of G, between an A and middle C.
SEQUENCE = [71, 69, 67, 65, 62]
FAULTY = {
    "ends against the chord": [71, 69, 67, 65, 66],
    "zigzags": [71, 60, 72, 59, 62],
    "stuck": [62, 62, 62, 62, 62],
    "nearly the original": [67, 65, 64, 60, 59],
}


@pytest.fixture(scope="module")
def scores(suggester, verse):
    span = verse.phrases[verse.phrase_at(12)]
    request = Request(in_context(verse, span), Steering(), Embedding.of(suggester.model, verse))

    def scores(*tunes):
        steps = request.context.written.steps
        batch = Tunes.of([Tune(steps[: len(tune)], np.array(tune)) for tune in tunes])
        return load_ranker().scores(features(Placement.of(load_melody_model(), request, batch)))

    return scores


@pytest.mark.parametrize("fault", FAULTY)
def test_a_sequence_is_preferred_to_a_tune_with_a_fault(scores, fault):
    good, bad = scores(SEQUENCE, FAULTY[fault])
    assert good > bad + 0.3


def test_a_score_does_not_depend_on_the_other_tunes(scores):
    tunes = [SEQUENCE[:2], *FAULTY.values(), SEQUENCE[:4]]
    assert scores(*tunes) == pytest.approx([scores(tune)[0] for tune in tunes], abs=1e-4)
