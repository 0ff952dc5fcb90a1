import numpy as np
import pytest

from melodyeditor.music.notes import Span
from melodyeditor.suggest.context import in_context
from melodyeditor.suggest.repetition import BARS_BACK, Repetition
from melodyeditor.suggest.tunes import Tune, Tunes

A_BAR_BACK, A_BAR_ON = (BARS_BACK.ravel().tolist().index(bars) for bars in (1, -1))
FIGURE = [0, 6, 12, 18, 24]  # the steps of the verse's second bar, "E A A B A"
BARS = {
    "copy": (FIGURE, [64, 69, 69, 71, 69]),
    "sequence": (FIGURE, [65, 71, 71, 72, 71]),
    "same contour": (FIGURE, [65, 67, 67, 72, 69]),
    "same rhythm": (FIGURE, [72, 71, 69, 67, 65]),
    "next bar": ([0, 6, 12, 24], [72, 69, 65, 69]),
}


@pytest.fixture(scope="module")
def context(opened, sung):
    """The verse's second bar is followed by an empty one, and then by its third."""
    notes = [note for note in sung() if note.onset < 12]
    later = [note._replace(onset=note.onset + 4) for note in notes if note.onset >= 8]
    return in_context(opened(notes[:10] + later), Span(8, 12))


@pytest.fixture(scope="module")
def repetition(context):
    tunes = [Tune(context.start + np.array(at), np.array(sung)) for at, sung in BARS.values()]
    return Repetition(context, Tunes.of(tunes))


def marked(marks):
    return [name for name, notes in zip(BARS, marks, strict=True) if notes.all()]


def test_a_bar_is_told_from_its_model_by_rhythm_contour_and_pitch(repetition):
    assert repetition.rhythm[A_BAR_BACK, :, 0] == pytest.approx([1, 1, 1, 1, 8 / 9])
    contour = repetition.throughout_bar(repetition.same_direction)[A_BAR_BACK]
    assert marked(contour) == ["copy", "sequence", "same contour"]
    assert marked(repetition.throughout_bar(repetition.parallel)[A_BAR_BACK]) == [
        "copy",
        "sequence",
    ]
    assert marked(repetition.literal[A_BAR_BACK]) == ["copy"]


def test_a_bar_may_foretell_the_song(repetition):
    assert marked(repetition.throughout_bar(repetition.parallel)[A_BAR_ON]) == ["next bar"]


def test_a_tune_is_its_own_model_only_backwards(opened):
    context = in_context(opened([]), Span(0, 8))
    twice = Tune(context.start + 12 * np.arange(8), np.array([60, 62, 64, 67] * 2))
    literal = Repetition(context, Tunes.of([twice])).literal.any(axis=0)[0]
    assert literal.tolist() == [False] * 4 + [True] * 4
