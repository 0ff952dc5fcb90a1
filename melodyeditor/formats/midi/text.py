"""A MIDI file's names and lyrics, whose encoding it seldom declares."""

import re
from collections.abc import Iterable, Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from melodyeditor.errors import UserError
from melodyeditor.formats.midi.contents import Contents
from melodyeditor.formats.midi.events import Meta, payload
from melodyeditor.formats.midi.rp026 import (
    declared_encoding,
    encode_declared,
    read_declared,
    split_mark,
)

ENCODINGS: Mapping[str, str] = MappingProxyType({
    "Unicode (UTF-8)": "utf-8",
    "Western European": "cp1252",
    "Western European (Mac)": "mac-roman",
    "Central European": "cp1250",
    "Cyrillic": "cp1251",
    "Cyrillic (KOI8-R)": "koi8-r",
    "Greek": "cp1253",
    "Turkish": "cp1254",
    "Hebrew": "cp1255",
    "Arabic": "cp1256",
    "Baltic": "cp1257",
    "Vietnamese": "cp1258",
    "Thai": "cp874",
    "Japanese (Shift JIS)": "cp932",
    "Japanese (EUC)": "euc_jis_2004",
    "Simplified Chinese": "gb18030",
    "Traditional Chinese": "big5hkscs",
    "Korean": "cp949",
})  # fmt: skip

_LEAST_CONFIDENCE = 0.05  # chardet's, under which it is wrong about as often as right
_CLOSE_RIVAL = 0.7  # of the best guess's confidence
_FEWEST_UNMARKED_SYLLABLES = 16
_LONGEST_SYLLABLE = 12
_KARAOKE_HEADERS = (b"@K", b"@T", b"@L")
_SPACE = b" \t\r\n\0/\\"  # the slashes are karaoke's line breaks
_WRITTEN_BREAK = re.compile(rb"\\[rn] ?")  # RP-026's, which files use without declaring it


class Text(NamedTuple):
    tick: int
    track: int
    event: int  # its index in the track
    text: bytes
    after: str = ""  # the spaces and line breaks that follow a syllable in events of their own


class Guess(NamedTuple):
    encoding: str
    rivals: tuple[str, ...] = ()  # that are about as likely

    def is_unsure_of(self, text: bytes) -> bool:
        return any(decode(text, rival) != decode(text, self.encoding) for rival in self.rivals)


def guess_encoding(texts: Iterable[bytes]) -> Guess:
    """One of ENCODINGS, for all of a file's text together."""
    text = b" ".join(text for text in texts if not split_mark(text)[0]).replace(b"\0", b"")
    if text.isascii():
        return Guess("utf-8")
    import chardet

    best, *others = chardet.detect_all(
        text, ignore_threshold=True, include_encodings=ENCODINGS.values(), compat_names=False
    )
    close = (each for each in others if each["confidence"] > _CLOSE_RIVAL * best["confidence"])
    rivals = [each["encoding"] for each in close if each["encoding"]]
    hopeless = best["confidence"] < _LEAST_CONFIDENCE
    encoding = (best["encoding"] or "cp1252").lower()
    return Guess(encoding, tuple(ENCODINGS.values() if hopeless else rivals))


def decode(text: bytes, encoding: str) -> str:
    """In `encoding`, unless a byte-order mark names another."""
    marked, text = split_mark(text)
    try:
        return text.decode(marked or encoding, "replace").replace("\0", "")
    except (LookupError, UnicodeError) as error:
        raise UserError(f"{encoding!r} is not a text encoding; try cp1252 or shift_jis") from error


def lyric_encoding(tracks: Mapping[int, Contents]) -> str | None:
    """The encoding that the lyric events declare, if they do."""
    events = (data for contents in tracks.values() for _, data in contents.data(Meta.LYRIC))
    return declared_encoding(data for data in events if data[:1] in b"{\xef\xfe\xff")


def find_texts(number: int, contents: Contents, kind: Meta) -> list[Text]:
    ticks, messages = contents.track.ticks, contents.track.messages
    return [Text(ticks[i], number, i, payload(messages[i])) for i in contents.metas[kind]]


def is_karaoke(tracks: Mapping[int, Contents]) -> bool:
    """Whether the file's header says that its text events are sung."""
    texts = (text for contents in tracks.values() for _, text in contents.data(Meta.TEXT))
    return any(text.startswith(_KARAOKE_HEADERS) for text in texts)


def find_syllables(tracks: Mapping[int, Contents]) -> list[Text]:
    """The sung words in time order: the fullest set, where a file carries them twice."""
    karaoke, declared = is_karaoke(tracks), lyric_encoding(tracks)
    sets: list[list[Text]] = [[]]
    for number, contents in tracks.items():
        lyrics = find_texts(number, contents, Meta.LYRIC)
        sets.append(_syllables(_without_codes(lyrics, declared) if declared else lyrics))
        texts = [t for t in find_texts(number, contents, Meta.TEXT) if t.text[:1] not in b"@%"]
        if karaoke or _look_sung(texts):
            sets.append(_syllables(texts))
    return max(sets, key=lambda syllables: len({syllable.tick for syllable in syllables}))


def _syllables(texts: Iterable[Text]) -> list[Text]:
    """Each with the breaks that follow it, and without headers."""
    syllables: list[Text] = []
    for text in texts:
        if text.text.startswith((b"{#", b"{@", *_KARAOKE_HEADERS)):
            continue
        if text.text.strip(_SPACE) and not _WRITTEN_BREAK.fullmatch(text.text):
            syllables.append(text)
        elif syllables and (space := text.text.strip(b"\0")):
            after = space.decode().replace("\\r", "\r").replace("\\n", "\n")
            syllables[-1] = syllables[-1]._replace(after=syllables[-1].after + after)
    return syllables


def _without_codes(texts: Sequence[Text], encoding: str) -> Iterable[Text]:
    """Each as a syllable that `decode` can read by itself, and then any line break."""
    for text, read in zip(texts, read_declared([t.text for t in texts], encoding), strict=True):
        syllable = read.rstrip("\r\n")
        if syllable.strip():
            yield text._replace(text=encode_declared(syllable, encoding))
        if space := read[len(syllable) :] if syllable.strip() else read:
            yield text._replace(text=re.sub(r"[^\r\n]", " ", space).encode())


def _look_sung(texts: Sequence[Text]) -> bool:
    """Whether plain text events are karaoke without its header, as its line marks show."""
    short = {text.tick for text in texts if len(text.text) <= _LONGEST_SYLLABLE}
    return len(short) >= _FEWEST_UNMARKED_SYLLABLES and any(t.text[:1] in b"/\\" for t in texts)
