"""Typing and correcting the words."""

from collections.abc import Iterable
from dataclasses import replace
from math import inf

from melodyeditor.document.editing import Edits, item
from melodyeditor.document.repeats import repeats_of
from melodyeditor.errors import UserError
from melodyeditor.music.draft import Draft
from melodyeditor.music.lyrics import Lyrics, sung_in
from melodyeditor.music.notes import Span
from melodyeditor.music.words.flowing import flowed
from melodyeditor.music.words.hyphenation import language_of, lines_of, split_words

MOST_SYLLABLES = 5000  # at one time; an opera's act has fewer
ENOUGH_TO_TELL = 20  # syllables, which language they are in


def word_at(lyrics: Lyrics, index: int) -> range:
    """The syllables of the word that has this one."""
    item(lyrics, index, "syllable")
    first = last = index
    while first and lyrics[first - 1].continues:
        first -= 1
    while last + 1 < len(lyrics) and lyrics[last].continues:
        last += 1
    return range(first, last + 1)


class WordEdits(Edits):
    """Verse 0 is the one that is sung; the others stand under it."""

    def verse(self, verse: int = 0) -> Lyrics:
        return _verse(self._draft, verse)

    def text(self, span: Span | None = None, verse: int = 0) -> str:
        """As `write` takes it, with hyphens between syllables. No word is cut in two."""
        lyrics = self.verse(verse)
        indices = sung_in(lyrics, _whole_words(lyrics, span or Span(0, inf)))
        return "\n".join(lines_of(lyrics[indices.start : indices.stop], self._language(verse)))

    def repeats(self, span: Span, verse: int = 0) -> list[Span]:
        """The other places that sing the same words to the same tune, or nearly."""
        words = self.text(span, verse).split()
        places = (repeat.span for repeat in repeats_of(self._draft, span))
        return [place for place in places if words and self.text(place, verse).split() == words]

    def word(self, index: int, verse: int = 0) -> str:
        """The one that has this syllable, as `correct` takes it."""
        lyrics, word = self.verse(verse), word_at(self.verse(verse), index)
        return " ".join(lines_of(lyrics[word.start : word.stop], self._language(verse)))

    def write(
        self, text: str, span: Span | None = None, verse: int = 0, repeats: Iterable[Span] = ()
    ) -> None:
        """Replaces the words of `span`, or of the whole song. They flow over its notes."""
        draft, span = self._draft, span or Span(0, self._draft.song.end)
        if text.strip() == self.text(span, verse):
            return
        typed = _split(text, self._language(verse))
        for place in (span, *repeats):
            place = _whole_words(lyrics := _verse(draft, verse), place)
            draft = _set(draft, typed, place, sung_in(lyrics, place), verse)
        self._commit("Write words", draft)

    def correct(self, index: int, text: str, verse: int = 0) -> None:
        """Replaces the word that has this syllable. The others stay on their notes."""
        lyrics, typed = self.verse(verse), _split(text, self._language(verse))
        word = word_at(lyrics, index)
        old = lyrics[word.start : word.stop]
        typed = (*typed[:-1], *(last._replace(ends_line=old[-1].ends_line) for last in typed[-1:]))
        if [s.continues for s in typed if s.text] == [s.continues for s in old] and len(
            typed
        ) == len(old):
            new = tuple(was.reworded(now.text) for was, now in zip(old, typed, strict=True))
            self._commit("Correct a word", _with_words(self._draft, verse, word, new))
        else:
            end = lyrics[word.stop].time if word.stop < len(lyrics) else self._draft.song.end
            self._commit(
                "Correct a word", _set(self._draft, typed, Span(old[0].time, end), word, verse)
            )

    def _language(self, verse: int) -> str | None:
        """The song's own, as a word or a line says too little of theirs."""
        lyrics = self.verse(verse)
        return language_of(lyrics) if len(lyrics) >= ENOUGH_TO_TELL else None


def _verse(draft: Draft, verse: int) -> Lyrics:
    return (*draft.song.verses[verse:], ())[0]


def _whole_words(lyrics: Lyrics, span: Span) -> Span:
    """A word that an edge would cut goes with the side on which it ends."""

    def edge(time: float) -> float:
        after = sung_in(lyrics, Span(time, inf)).start
        is_cut = 0 < after < len(lyrics) and lyrics[after - 1].continues
        return lyrics[word_at(lyrics, after).start].time if is_cut else time

    start, end = map(edge, span)
    return Span(start, end) if start < end else span


def _set(draft: Draft, typed: Lyrics, span: Span, replaced: range, verse: int) -> Draft:
    """As many syllables as before stay on the same notes."""
    draft, old = draft.reaching(span.end), _verse(draft, verse)[replaced.start : replaced.stop]
    if typed and old and old[-1].ends_stanza:  # the blank line lies outside what was typed
        typed = (*typed[:-1], typed[-1]._replace(ends_stanza=True))
    if len(typed) == len(old) and {s.time for s in old} <= {n.onset for n in draft.melody}:
        new = [now.at(was.time) for was, now in zip(old, typed, strict=True)]
    else:
        new = [s.at(draft.song.on_tick(s.time)) for s in flowed(typed, span, draft.notes_in(span))]
    sung = tuple(syllable for syllable in new if syllable.text)  # a lone _ only holds a note
    return _with_words(draft, verse, replaced, sung)


def _split(text: str, language: str | None) -> Lyrics:
    if (
        len(text.split()) > MOST_SYLLABLES
        or len(typed := split_words(text, language)) > MOST_SYLLABLES
    ):
        raise UserError(f"up to {MOST_SYLLABLES:,} syllables can be written at once")
    return typed


def _with_words(draft: Draft, verse: int, replaced: range, new: Lyrics) -> Draft:
    verses = [*draft.song.verses, *[()] * (verse + 1 - len(draft.song.verses))]
    verses[verse] = (*verses[verse][: replaced.start], *new, *verses[verse][replaced.stop :])
    while verses and not verses[-1]:
        verses.pop()
    draft = replace(draft, song=replace(draft.song, verses=tuple(verses)))
    return draft.with_track(replace(draft.track, sings=True))
