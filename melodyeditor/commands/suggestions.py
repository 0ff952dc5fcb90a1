"""suggest and replace."""

import re
from argparse import Namespace
from collections.abc import Iterator, Sequence
from dataclasses import replace as changed
from pathlib import Path

from melodyeditor.commands.models import chosen_model
from melodyeditor.commands.options import chosen_span, named_phrases, open_song
from melodyeditor.commands.output import Report, each_song, rows, written
from melodyeditor.commands.writing import write_song
from melodyeditor.document.controls import SLIDERS, SWITCHES
from melodyeditor.document.document import Document
from melodyeditor.document.offer import suggestions
from melodyeditor.errors import UserError
from melodyeditor.music.harmony.tonality import parse_pitch
from melodyeditor.music.notes import Item, Span, pitch_name
from melodyeditor.suggest.steering import Steering
from melodyeditor.suggest.suggester import Candidate, Suggester, Suggestions


class SteeredSong:
    """A song, with the steering that the options ask for."""

    def __init__(self, suggester: Suggester, path: Path, options: Namespace) -> None:
        self.song = song = open_song(path, options)
        self._suggester, self._like = suggester, options.like
        self._locked = _numbers(options.lock or "")
        self._steering = Steering(
            **{name: getattr(options, name) for name in SLIDERS | SWITCHES},
            ranking=options.ranking,
            pitch_range=_pitch_range(options.range) if options.range else None,
        )
        if options.same_way:
            phrase, _, number = options.same_way.partition(":")
            if not number.isdecimal():
                raise UserError("--same-way takes a phrase and its candidate, such as 7:2")
            span = named_phrases(song, phrase)
            analogy = song.draft.notes_in(span), self._nth(span, self._steering, int(number)).notes
            self._steering = changed(self._steering, analogy=analogy)

    def suggest(self, span: Span, top: int) -> Suggestions:
        return suggestions(self._suggester, self.song.draft, span, self._steered(span), top)

    def candidate(self, span: Span, number: int) -> Candidate:
        return self._nth(span, self._steered(span), number)

    def _steered(self, span: Span) -> Steering:
        locked = _picked(self.song.draft.notes_in(span), self._locked, "note")
        steering = changed(self._steering, locked=tuple(sorted(locked)))
        like = self._nth(span, steering, self._like).notes if self._like else None
        return changed(steering, like=like)

    def _nth(self, span: Span, steering: Steering, number: int) -> Candidate:
        found = suggestions(self._suggester, self.song.draft, span, steering, number)
        if not 1 <= number <= len(found.candidates):
            why = found.obstacle or f"the phrase has {len(found.candidates)}"
            raise UserError(f"there is no candidate {number}: {why}")
        return found.candidates[number - 1]


def suggest(options: Namespace) -> bool:
    suggester = Suggester(chosen_model(options.model))

    def examine(path: Path) -> Report:
        steered = SteeredSong(suggester, path, options)
        song = steered.song
        span = chosen_span(song, options)
        spans = [span] if span else song.lines if options.line else song.phrases
        return {"phrases": [_report(song, s, steered.suggest(s, options.top)) for s in spans]}

    return each_song(options, examine, _wording)


def replace(options: Namespace) -> bool:
    suggester = Suggester(chosen_model(options.model))

    def rewrite(path: Path) -> Report:
        steered = SteeredSong(suggester, path, options)
        song = steered.song
        if not (span := chosen_span(song, options)):
            raise UserError("say what to replace, with --phrase or --bars")
        candidate, repeats = steered.candidate(span, options.candidate), song.repeats(span)
        if options.repeats in ("all", "exact"):
            repeats = [r for r in repeats if options.repeats == "all" or not r.difference]
        else:
            repeats = _picked(repeats, _numbers(options.repeats or ""), "repeat")
        if options.doubles is not None:
            song.settings = changed(song.settings, doubles=options.doubles)
        song.splice(candidate, repeats)
        return {**write_song(song, options), "notes": rows(candidate.notes)}

    return each_song(options, rewrite, written)


def _report(song: Document, span: Span, found: Suggestions) -> Report:
    draft, grid = song.draft, song.draft.sheet.grid.reaching(span.end)
    phrases = draft.phrases_in(span) if draft.notes_in(span) or span in draft.phrases else None
    return {
        "number": phrases.start + 1 if phrases else None,
        "through": phrases.stop if phrases else None,
        "bar": grid.bar_at(span.start),
        "start": round(span.start, 6),
        "end": round(span.end, 6),
        "notes": rows(draft.notes_in(span)),
        "candidates": [
            {
                "notes": rows(candidate.notes),
                "similarity": candidate.similarity and round(candidate.similarity, 4),
                "change": candidate.change,
            }
            for candidate in found.candidates
        ],
        "obstacle": found.obstacle,
        "repeats": [
            {"bar": grid.bar_at(r.span.start), "semitones": r.semitones}
            | ({"difference": r.difference} if r.difference else {})
            for r in song.repeats(span)
        ],
    }


def _pitch_range(text: str) -> tuple[int, int]:
    ends = re.split(r"(?<=\d)\s*[-:,]\s*", text)
    if len(ends) != 2:
        raise UserError(f"{text!r} is not a range; write it like A3-E5")
    low, high = sorted(map(parse_pitch, ends))
    return low, high


def _numbers(text: str) -> list[str]:
    return list(dict.fromkeys(text.replace(",", " ").split()))


def _picked(items: Sequence[Item], numbers: list[str], noun: str) -> list[Item]:
    numbered = {str(number): item for number, item in enumerate(items, start=1)}
    if missing := [number for number in numbers if number not in numbered]:
        raise UserError(f"there is no {noun} {missing[0]}: the phrase has {len(items)}")
    return [numbered[number] for number in numbers]


def _wording(report: Report) -> Iterator[str]:
    def spelled(notes: list[tuple[float, float, int]]) -> str:
        return " ".join(f"{pitch_name(pitch)}:{round(length, 2):g}" for _, length, pitch in notes)

    yield report["file"]
    for phrase in report["phrases"]:
        numbers = "-".join(map(str, dict.fromkeys([phrase["number"], phrase["through"]])))
        place = f"Phrase {numbers}, bar" if phrase["number"] else "From bar"
        yield f"{place} {phrase['bar']}: {spelled(phrase['notes']) or 'no notes'}"
        for number, candidate in enumerate(phrase["candidates"], start=1):
            similarity = (
                "" if candidate["similarity"] is None else f"{candidate['similarity']:z.2f}"
            )
            yield f"{number:5}  {similarity:>5}  {spelled(candidate['notes'])}"
        if phrase["obstacle"]:
            yield f"  {phrase['obstacle']}"
        for number, repeat in enumerate(phrase["repeats"], start=1):
            differs = f", {repeat['difference']}" if "difference" in repeat else ""
            place = "bar {bar}, {semitones:+} semitones".format(**repeat)
            yield f"  Repeat {number}: {place}{differs}"
