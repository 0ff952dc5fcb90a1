"""Moving a whole song to another key."""

from dataclasses import replace
from functools import cache

from melodyeditor.errors import UserError
from melodyeditor.music.draft import Draft, MelodyTrack, Star, Twin
from melodyeditor.music.edits.arranging import in_both
from melodyeditor.music.harmony.chords import Chord
from melodyeditor.music.notes import Notes, moved
from melodyeditor.music.song import Song
from melodyeditor.music.timeline import Changes

FURTHEST = 48  # semitones


def transposed(draft: Draft, semitones: int) -> Draft:
    """Every pitched part, with the keys, chords and stars. Drums stay."""
    if abs(semitones) > FURTHEST:
        raise UserError(f"a song can be moved by up to {FURTHEST} semitones")
    sheet = draft.sheet
    keys = sheet.keys.mapped(lambda key: key.transposed(semitones))

    done: dict[int, Notes] = {}  # by identity, as the song and its original share most parts

    def notes(notes: Notes) -> Notes:
        if id(notes) not in done:
            if not all(0 <= pitch + semitones < 128 for pitch in {note[2] for note in notes}):
                raise UserError("some notes would be higher or lower than MIDI allows")
            done[id(notes)] = moved(notes, semitones=semitones)
        return done[id(notes)]

    def chords(chords: Changes[Chord | None]) -> Changes[Chord | None]:
        move = cache(Chord.transposed)
        in_keys = zip(chords.values, keys.at_each(chords.times), strict=True)
        return Changes(chords.times, tuple(c and move(c, semitones, key) for c, key in in_keys))

    def song(song: Song) -> Song:
        return replace(
            song,
            parts=tuple(p if p.drums else replace(p, notes=notes(p.notes)) for p in song.parts),
            signatures=song.signatures.mapped(lambda key: key and key.transposed(semitones)),
            symbols=chords(song.symbols),
            transposition=song.transposition + semitones,
        )

    def twins(twins: tuple[Twin, ...]) -> tuple[Twin, ...]:
        return tuple(t._replace(note=moved([t.note], semitones=semitones)[0]) for t in twins)

    def track(track: MelodyTrack) -> MelodyTrack:
        return replace(
            track,
            written=notes(track.written),
            backing={part: notes(backing) for part, backing in track.backing.items()},
            stars=tuple(Star(star.span, notes(star.notes)) for star in track.stars),
            twins_removed=twins(track.twins_removed),
            twins_added=twins(track.twins_added),
        )

    # A MIDI file's signature is often a mere default, which moved would look like a statement.
    origins = sheet.key_origins
    if not draft.song.bar_lines:
        origins = origins.mapped(lambda origin: "edited" if origin == "guessed" else origin)
    drums = {index for index, part in enumerate(draft.song.parts) if part.drums}
    return replace(
        in_both(draft, song),
        sheet=replace(sheet, keys=keys, chords=chords(sheet.chords), key_origins=origins),
        tracks={parts: track(t) for parts, t in draft.tracks.items() if drums.isdisjoint(parts)},
    )
