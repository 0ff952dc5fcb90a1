"""Words as they are typed, and the syllables that are sung.

A hyphen parts two syllables, and a word that has one is divided nowhere else. An underscore keeps
a word on one note ("flow_er"), and alone is a note with no syllable. A tilde joins two words on
one note ("me~a"). A backslash makes the next character plain text.
"""

import re
import unicodedata
from collections.abc import Iterator
from itertools import pairwise

from melodyeditor.music.lyrics import Lyrics, Syllable
from melodyeditor.music.words.syllables import breaks, guess_language, opens_with_vowel

_CJK = "々ぁ-ゖァ-ヺ㐀-鿿가-힣豈-﫿ｦ-ﾝ\U00020000-\U0003134f"
_SMALL_KANA = "ぁぃぅぇぉゃゅょゎっァィゥェォャュョヮッｧ-ｯ"  # sung with the one before
_LETTER = rf"(?:(?![{_CJK}ーﾞﾟ])[^\W\d_])"
_UNIT = re.compile(rf"(?![{_SMALL_KANA}])([{_CJK}])|{_LETTER}(?:{_LETTER}|['’]|[\u0300-\u036f])*")
_OPENING = "([「『（“‘«¿¡"
_WORD = re.compile(r"(?:\\.|\S)+")
_PIECE = re.compile(r"((?:\\.|[^-‐‑\u00ad])+)([-‐‑\u00ad]*)")
_MARK = re.compile(r"\\(.)|[_~]")
_SPECIAL = re.compile(r"[-‐‑\u00ad_~\\]|[^\S ]")


def split_words(text: str, language: str | None = None) -> Lyrics:
    """The syllables of some lines, all at time 0. `language` is a code such as "de" or "pt_BR"."""
    language = language or guess_language(_plain(re.sub(r"(?<!\\)-\s*", "", text)))
    syllables: list[Syllable] = []
    for line in text.rstrip().splitlines():
        if syllables and not line.strip():
            syllables[-1] = syllables[-1]._replace(ends_stanza=True)
        syllables += _line(line, language)
    return tuple(syllables)


def lines_of(lyrics: Lyrics, language: str | None = None) -> Iterator[str]:
    """The words as they would be typed, so that `split_words` gives the same syllables."""
    language = language or language_of(lyrics)
    line, joined = "", False
    for syllable, after in pairwise([*lyrics, Syllable(0.0, "")]):
        text, following = _escaped(syllable.text), "" if syllable.ends_line else after.text
        whole = not (joined or syllable.continues)
        if whole and (cuts := _cuts(syllable.text, language, following)):
            text = "_".join(map(_escaped, (syllable.text[: cuts[0]], syllable.text[cuts[0] :])))
        elif not _is_sung(syllable.text):
            text += "_"
        line += text + ("-" if syllable.continues else " ")
        joined = syllable.continues and not syllable.ends_line
        if syllable.ends_line:
            yield line.removesuffix(" ")
            line = ""
            if syllable.ends_stanza and after.text:
                yield ""
    if line:
        yield line.removesuffix(" ")


def language_of(lyrics: Lyrics) -> str:
    """For `split_words`, when it is given too few of a song's words to tell by."""
    return guess_language("".join(s.text + " " * (not s.continues) for s in lyrics))


def _line(line: str, language: str) -> list[Syllable]:
    syllables: list[Syllable] = []
    words, opening = _WORD.findall(line), ""
    for word, following in pairwise([*words, ""]):
        pieces = _PIECE.findall(word)
        hyphened = word[0] == "-" and bool(syllables)  # as in "Hel - lo"
        if hyphened:
            syllables[-1] = syllables[-1]._replace(continues=True)
        if len(pieces) == 1 and not _is_sung(word) and "_" not in word:  # stray punctuation
            if syllables and word[0] not in _OPENING:
                last = syllables.pop()
                syllables.append(last._replace(text=f"{last.text} {_plain(pieces[0][0])}"))
            else:
                opening += f"{_plain(pieces[0][0])} "
            continue
        divided = len(pieces) != 1 or pieces[0][1] or (syllables and syllables[-1].continues)
        if divided or "_" in re.sub(r"\\.", "", word):
            found = [Syllable(0.0, _plain(piece), bool(hyphen)) for piece, hyphen in pieces]
        else:
            text = _plain(pieces[0][0])
            edges = pairwise([0, *_cuts(text, language, following), len(text)])
            found = [Syllable(0.0, text[start:end], end < len(text)) for start, end in edges]
        for syllable in found:
            syllables.append(syllable._replace(text=opening + syllable.text))
            opening = ""
    return syllables[:-1] + [last._replace(ends_line=True) for last in syllables[-1:]]


def _cuts(word: str, language: str, following: str = "") -> list[int]:
    """Where the syllables after the first start. Punctuation stays with its own."""
    cuts, done = [], 0
    for unit in _UNIT.finditer(word):
        between = word[done : unit.start()]
        if done and not {" ", "‿"}.intersection(between):
            cuts.append(done + len(between.rstrip(_OPENING)))
        done = unit.end()
        if not unit[1]:
            elides = done == len(word) and opens_with_vowel(following)
            cuts += _breaks_in(unit, language, elides)
    return cuts


def _breaks_in(unit: re.Match[str], language: str, before_vowel: bool) -> list[int]:
    """An accent may be a character of its own, as in text from macOS."""
    places = [
        at for at, sign in enumerate(unit[0], unit.start()) if not unicodedata.combining(sign)
    ]
    letters = unicodedata.normalize("NFC", unit[0])
    if len(letters) != len(places):
        letters = "".join(unit.string[at] for at in places)
    return [places[at] for at in breaks(letters, language, before_vowel)]


def _is_sung(text: str) -> bool:
    return any(letter.isalnum() for letter in text)


def _plain(typed: str) -> str:
    return _MARK.sub(lambda mark: mark[1] or " " * (mark[0] == "~"), typed)


def _escaped(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", " ".join(text.splitlines())).replace(" ", "~")
