"""A model's phrases put in place just as they are: by the paper's rule, or picked from the map."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from melodyeditor.analysis.melody.reduction import structural_notes
from melodyeditor.melody2vec.model import Model
from melodyeditor.melody2vec.paper import paper_candidates
from melodyeditor.music.draft import Draft
from melodyeditor.music.grid import STEPS
from melodyeditor.music.notes import Notes, Span, index_at, table
from melodyeditor.suggest.context import Context, in_context
from melodyeditor.suggest.performance import Interpreter
from melodyeditor.suggest.steering import Steering
from melodyeditor.suggest.tunes import Tune

KEY_WINDOW = 1000  # notes either side from which the paper's method finds the key
SIFTED = 1000  # of the nearest phrases, if the first few do not all pass


def by_cosine(
    model: Model, draft: Draft, span: Span, steering: Steering, top: int
) -> dict[Notes, float]:
    """The nearest phrases of the same length, with their cosines.

    Constraints sift the list, but nothing reorders it.
    """
    first = index_at(draft.melody, span.start)
    melody = draft.melody[max(first - KEY_WINDOW, 0) : first + KEY_WINDOW]
    steps = draft.sheet.grid.steps([note.onset for note in melody])
    key = draft.sheet.keys.at(span.start)
    for wanted in (top, max(top, SIFTED)):
        nearest = paper_candidates(model, melody, steps, span, wanted, key)
        found = dict(islice(_sifted(nearest, draft, span, steering), top))
        if len(found) == top or len(nearest) < wanted:
            break
    return found


def _sifted(
    nearest: list[tuple[Notes, float]],
    draft: Draft,
    span: Span,
    steering: Steering,
) -> Iterator[tuple[Notes, float]]:
    """Those that the file has ticks for and the constraints allow, from steps to played notes."""
    if not nearest:
        return
    context = in_context(draft, span, max(notes[-1].onset for notes, _ in nearest) / STEPS)
    interpreter = Interpreter(context, steering.locked)
    skeleton = structural_notes(context.notes, draft.sheet) if steering.keep_skeleton else ()
    for notes, cosine in nearest:
        steps, _, pitches, _ = table(notes).astype(np.int64).T
        played = _played(context, interpreter, Tune(steps, pitches))
        if played and _obeys(played, context.notes, (*skeleton, *steering.locked), steering):
            yield played, cosine


def placed(model: Model, draft: Draft, span: Span, row: int) -> Notes:
    """Empty if some note of the phrase would start too late."""
    size = model.phrases.sizes[row]
    steps, pitches = model.phrases.onsets[row, :size], model.phrases.pitches[row, :size]
    context = in_context(draft, span, steps[-1] / STEPS)
    level = context.written.pitches.mean() if context.notes else context.centre
    pitches = pitches + draft.sheet.keys.at(span.start).relative_major
    pitches += 12 * round(float(level - pitches.mean()) / 12)
    if not np.array_equal(pitches, pitches.clip(0, 127)):
        return ()
    return _played(context, Interpreter(context), Tune(steps, pitches))


def _played(context: Context, interpreter: Interpreter, phrase: Tune) -> Notes:
    """From the span's first note on. Empty if the span has no room or no tick for some note."""
    steps = phrase.steps + (context.written.steps[0] if context.notes else context.start)
    if not context.playable[context.chart.clipped(steps)].all():
        return ()
    return interpreter.play(Tune(steps, phrase.pitches))


def _obeys(notes: Notes, original: Notes, kept: Notes, steering: Steering) -> bool:
    if not steering.constrained:
        return True
    low, high = steering.pitch_range or (0, 127)
    sung = {note.onset: note.pitch for note in notes}
    broken = (
        steering.keep_rhythm and list(sung) != [note.onset for note in original],
        steering.keep_count and len(notes) != len(original),
        steering.keep_first and notes[0].pitch != original[0].pitch,
        steering.keep_last and notes[-1].pitch != original[-1].pitch,
        any(sung.get(note.onset) != note.pitch for note in kept),
        any(not low <= note.pitch <= high for note in notes),
    )
    return not any(broken)
