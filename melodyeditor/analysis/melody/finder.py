"""Which parts are the melody: those so marked or named, or with the words, or that sound so."""

from collections.abc import Sequence

from melodyeditor.analysis.melody.features import melody_features
from melodyeditor.analysis.melody.names import hint, named_melody
from melodyeditor.analysis.melody.performers import Performer, find_performers
from melodyeditor.analysis.melody.tunes import BASS_PROGRAMS, has_tune, is_kit
from melodyeditor.analysis.melody.turns import join_alike, with_handovers
from melodyeditor.analysis.network import network
from melodyeditor.music.draft import Parts
from melodyeditor.music.song import Song
from melodyeditor.music.words.vocals import lyric_match

LEAST_LYRIC_MATCH = 0.5
LEAST_BASS_MATCH = 0.8  # slow words fall on the beats, and so on many of a bass's notes
NEARLY_AS_WELL = 0.9  # as the best match with the words
MOST_CONTENDERS = 48  # each is compared with every other


def find_melody(song: Song) -> Parts:
    """The indices of the melody's parts, the main one first; none if the song has no tune."""
    if marked := [i for i, part in enumerate(song.parts) if part.is_melody and not is_kit(part)]:
        return tuple(sorted(marked, key=lambda index: -len(song.parts[index].notes)))
    performers = contenders(song)
    named = [each for each in performers if named_melody(each.main.name)]
    singers = _singers(song, named or performers)
    if not performers or not (named or singers or has_tune(performers)):
        return ()
    likely = singers or named
    if not likely:
        likely = performers = join_alike(performers)
    odds = dict.fromkeys(performers, 0.0)
    if len(likely) > 1:
        scores = network("melody")(melody_features(song, performers)).tolist()
        odds = {
            each: score + hint(each.main.name) for each, score in zip(odds, scores, strict=True)
        }
    ranked = sorted(performers, key=lambda each: (each not in likely, -odds[each]))
    return with_handovers(ranked[0], ranked[1:], odds, is_sung=bool(singers)).parts


def contenders(song: Song) -> list[Performer]:
    """The pitched performers in the song's order; of very many, the named and the busiest."""
    parts = ((i, part) for i, part in enumerate(song.parts) if part.is_melody is not False)
    pitched = [i for i, part in parts if part.notes and not (part.drums or part.generated)]
    found = find_performers(song, pitched)
    ranked = sorted(
        found, key=lambda each: (not named_melody(each.main.name), -len(each.main.notes))
    )
    return [each for each in found if each not in ranked[MOST_CONTENDERS:]]


def _singers(song: Song, performers: Sequence[Performer]) -> list[Performer]:
    """Those on whose notes the syllables sit, if there are any."""
    matches = [_sung_match(song, each) for each in performers if song.lyrics]
    if max(matches, default=0) < LEAST_LYRIC_MATCH:
        return []
    least = NEARLY_AS_WELL * max(matches)
    return [each for each, match in zip(performers, matches, strict=True) if match > least]


def _sung_match(song: Song, performer: Performer) -> float:
    match = lyric_match(performer.attacks.onsets, song)
    return 0.0 if performer.main.program in BASS_PROGRAMS and match < LEAST_BASS_MATCH else match
