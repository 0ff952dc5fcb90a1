"""Candidates for a span of the melody, sung or empty."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from melodyeditor.errors import UserError
from melodyeditor.melody2vec.model import Model
from melodyeditor.melody2vec.subwords import Vectors
from melodyeditor.music.draft import Draft
from melodyeditor.music.notes import Notes, Span
from melodyeditor.progress import Progress, unwatched
from melodyeditor.suggest.changes import describe_change
from melodyeditor.suggest.clashes import clashes
from melodyeditor.suggest.context import in_context
from melodyeditor.suggest.diagnostics import obstacle
from melodyeditor.suggest.embedding import Embedding
from melodyeditor.suggest.melody_model import load_melody_model
from melodyeditor.suggest.performance import Interpreter
from melodyeditor.suggest.ranker import load_ranker
from melodyeditor.suggest.request import Request
from melodyeditor.suggest.retrieval import PhraseIndex
from melodyeditor.suggest.rounds import rounds
from melodyeditor.suggest.steering import Steering
from melodyeditor.suggest.verbatim import by_cosine, placed

STAGE = "Finding candidates"


@dataclass(frozen=True)
class Candidate:
    span: Span
    notes: Notes  # as they would stand in the song
    similarity: float | None  # its melody2vec cosine with the notes it replaces, if there are any
    clashes: tuple[bool, ...]  # by note
    change: str  # how it differs from those notes, such as "higher" or "new rhythm"


@dataclass(frozen=True)
class Suggestions:
    candidates: tuple[Candidate, ...] = ()
    obstacle: str | None = None  # if there are no candidates, why


class Suggester:
    """Holds nothing of any song, so any thread may call it."""

    def __init__(self, model: Model) -> None:
        self.model = model

    def prepare(self) -> None:
        """Does the work that the first request would otherwise wait for."""
        load_melody_model()
        load_ranker()
        _ = self.index

    def suggest(
        self,
        draft: Draft,
        span: Span,
        steering: Steering = Steering(),  # noqa: B008 (it is immutable)
        top: int = 10,
        progress: Progress = unwatched,
        on_partial: Callable[[Suggestions], None] | None = None,
    ) -> Suggestions:
        """The first `top` candidates. Asking for more never changes the earlier ones.

        `on_partial` is given the list so far, whenever it has grown and there is more to come.
        """

        def answers(eased: Steering) -> bool:
            return bool(self._candidates(draft, span, eased, 1, progress, None))

        try:
            if found := self._candidates(draft, span, steering, max(top, 1), progress, on_partial):
                return Suggestions(found[:top])
            return Suggestions(obstacle=obstacle(steering, answers))
        except UserError as error:
            return Suggestions(obstacle=str(error))

    def assess(self, draft: Draft, span: Span, notes: Notes) -> Candidate:
        """Any notes as a candidate: a star, a take or a level of the skeleton."""
        return self._assessed(draft, span, [notes])[0]

    def place(self, draft: Draft, span: Span, row: int) -> Candidate | None:
        """One of the model's phrases in the span's key and octave, if it fits there."""
        notes = placed(self.model, draft, span, row)
        return self.assess(draft, span, notes) if notes else None

    def vectors(self, draft: Draft, phrases: Sequence[Notes]) -> Vectors:
        """A unit vector for each of the song's `phrases`, or zeros for an empty one."""
        return Embedding.of(self.model, draft).of_notes(phrases)

    @cached_property
    def index(self) -> PhraseIndex:
        return PhraseIndex(self.model)

    def _candidates(
        self,
        draft: Draft,
        span: Span,
        steering: Steering,
        top: int,
        progress: Progress,
        on_partial: Callable[[Suggestions], None] | None,
    ) -> tuple[Candidate, ...]:
        if steering.ranking == "paper":
            if not draft.notes_in(span):
                raise UserError("The paper's rule needs notes to compare with, and there are none")
            nearest = by_cosine(self.model, draft, span, steering, top)
            return self._assessed(draft, span, list(nearest), list(nearest.values()))
        request = Request(in_context(draft, span), steering, Embedding.of(self.model, draft))
        interpreter, found = Interpreter(request.context, request.locked), list[Candidate]()

        def check() -> None:
            progress(STAGE, len(found) / top)

        for picks in rounds(load_melody_model(), self.index, request, check):
            tunes = []
            for pick in picks[: top - len(found)]:
                check()
                tunes.append(interpreter.play(pick.tune))
            found += self._assessed(draft, span, tunes)
            if len(found) == top:
                break
            if tunes and on_partial:
                on_partial(Suggestions(tuple(found)))
        return tuple(found)

    def _assessed(
        self, draft: Draft, span: Span, tunes: list[Notes], cosines: list[float] | None = None
    ) -> tuple[Candidate, ...]:
        original = draft.notes_in(span)
        if cosines is None:
            vectors = self.vectors(draft, [original, *tunes])
            # Row by row, as a matrix product rounds differently for different numbers of rows.
            cosines = (vectors[1:] * vectors[0]).sum(axis=1).clip(-1, 1).tolist()
        return tuple(
            Candidate(
                span, notes, cosine if original else None, marks, describe_change(original, notes)
            )
            for notes, cosine, marks in zip(
                tunes, cosines, clashes(draft.sheet, tunes), strict=True
            )
        )
