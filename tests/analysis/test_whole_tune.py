"""The melody is all of the tune, however a file spreads it, and nothing else."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import pytest

from melodyeditor.analysis.melody.finder import find_melody
from melodyeditor.analysis.melody.performers import Performer
from melodyeditor.analysis.melody.topline import top_line
from melodyeditor.analysis.melody.tunes import tune_on_drums
from melodyeditor.analysis.seeding import start_draft
from melodyeditor.formats.songs import read_song
from melodyeditor.music.edits.melody import splice
from melodyeditor.music.notes import Note, Span, moved
from melodyeditor.music.song import Part, Song
from tests.songs import sung

CASES = Path(__file__).parents[1] / "cases"
PLAIN = read_song(CASES / "plain_song.mid")
TUNE, KEYS, BASS = (replace(part, name="") for part in PLAIN.parts)
DRUMS = Part("", tuple(Note(t, 0.1, 36 + t % 2 * 2) for t in range(32)), channel=9, drums=True)


def part(notes, **fields):
    return Part(fields.pop("name", ""), tuple(sorted(notes)), **fields)


def melody(*parts, **fields):
    return start_draft(Song(parts, **fields)).melody


def dealt(notes, place, own_tracks=False):
    shares = defaultdict(list)
    for count, note in enumerate(notes):
        shares[place(count, note)].append(note)
    return [
        part(share, track=10 + number * own_tracks, channel=number % 16)
        for number, share in enumerate(shares.values())
    ]


def halves(names=("", ""), programs=(0, 0)):
    shares = TUNE.notes[:16], TUNE.notes[16:]
    return [
        part(shares[half], name=names[half], program=programs[half], track=10 + half)
        for half in (0, 1)
    ]


def harmonised(notes):
    return [note for under in (0, -4, -7) for note in moved(notes, semitones=under)]


@pytest.mark.parametrize(
    "name",
    ["mpe_channel_per_note", "melody_handed_between_tracks", "keyswitches_before_phrases",
     "transcription_with_ghost_octaves", "every_track_on_one_channel"],
)  # fmt: skip
def test_each_case_opens_as_the_plain_tune(name):
    found = start_draft(read_song(CASES / f"{name}.mid")).melody
    assert [note.pitch for note in found] == [note.pitch for note in TUNE.notes]


@pytest.mark.parametrize("band", [(), (KEYS, BASS)])
@pytest.mark.parametrize("own_tracks", [False, True])
@pytest.mark.parametrize(
    "place",
    [lambda count, _: count % 15, lambda count, _: count % 3,
     lambda _, note: note.pitch // 5, lambda _, note: note.pitch],
    ids=["mpe", "three channels", "strings", "pitches"],
)  # fmt: skip
def test_a_tune_dealt_out_note_by_note_is_one_melody(place, own_tracks, band):
    assert melody(*dealt(TUNE.notes, place, own_tracks), *band) == TUNE.notes


def test_the_band_in_a_type_0_file_stays_out_of_a_dealt_tune():
    band = (replace(each, track=10) for each in (KEYS, BASS))
    assert melody(*dealt(TUNE.notes, lambda count, _: count % 8), *band) == TUNE.notes


def test_a_program_sent_on_one_channel_is_the_whole_tracks():
    first, *others = dealt(TUNE.notes, lambda _, note: note.pitch // 5)
    assert melody(replace(first, program=25), *others, KEYS, BASS) == TUNE.notes


def test_channels_that_keep_to_one_pitch_by_chance_are_not_a_performer_apart():
    notes = TUNE.notes[:20]
    assert melody(*dealt(notes, lambda count, _: count % 15)) == notes


def test_ringing_strings_are_one_melody():
    ringing = tuple(note._replace(duration=note.duration + 0.6) for note in TUNE.notes)
    assert melody(*dealt(ringing, lambda _, note: note.pitch // 5), KEYS) == ringing


@pytest.mark.parametrize("place", [lambda count, _: count % 14, lambda _, note: note.pitch % 12])
def test_a_dealt_performer_may_play_chords(place):
    notes = sorted([*TUNE.notes, *moved(KEYS.notes, semitones=-12)])
    assert melody(*dealt(notes, place)) == TUNE.notes


@pytest.mark.parametrize(
    ("names", "programs"),
    [(("", ""), (0, 0)), (("", ""), (73, 71)), (("Verse", "Chorus"), (73, 56)),
     (("Vocal", "Melody"), (0, 40)), (("Flute", "Flute 2"), (73, 73))],
)  # fmt: skip
def test_verse_and_chorus_on_two_tracks_are_one_melody(names, programs):
    assert melody(*halves(names, programs), KEYS, BASS) == TUNE.notes


@pytest.mark.parametrize("programs", [(0, 0), (73, 71)])
def test_a_short_tune_may_change_hands_every_line(programs):
    lines = [[n for n in TUNE.notes if n.onset // 8 % 2 == turn] for turn in (0, 1)]
    parts = (part(lines[turn], program=programs[turn], track=10 + turn) for turn in (0, 1))
    assert melody(*parts, KEYS, BASS) == TUNE.notes


def test_words_on_the_beats_do_not_make_the_bass_the_singer():
    words = sung(*((note.onset, "la") for note in BASS.notes[::2]))
    assert melody(TUNE, replace(BASS, program=32), verses=words) == TUNE.notes


def test_the_words_show_who_takes_over():
    verse, chorus = halves(("Melody", "Oboe"), (73, 68))
    assert melody(verse, chorus, KEYS) == verse.notes
    words = sung(*((note.onset, "la") for note in TUNE.notes))
    assert melody(verse, chorus, KEYS, verses=words) == TUNE.notes


@pytest.mark.parametrize(
    "other",
    [
        part(Note(32 + n / 4, 0.25, 72 + n * 5 % 9) for n in range(32)),
        part(n._replace(velocity=50) for n in moved(TUNE.notes, 0.25)),
        part(moved(TUNE.notes, semitones=-4)),
        part(moved(TUNE.notes, 32), name="Backing vocal"),
    ],
    ids=["solo", "echo", "harmony", "backing"],
)
def test_what_goes_with_the_tune_is_not_the_tune(other):
    assert len(find_melody(Song((TUNE, replace(other, track=9, channel=5), KEYS, BASS)))) == 1


def test_a_choir_in_one_track_is_not_one_performer():
    voices = [part(moved(TUNE.notes, semitones=-5 * voice), channel=voice) for voice in range(5)]
    assert len(find_melody(Song(tuple(voices)))) == 1


def test_a_splice_keeps_keyswitches():
    draft = start_draft(read_song(CASES / "keyswitches_before_phrases.mid"))
    edited = splice(draft, Span(4, 20), (Note(4, 16, 60),))
    assert [note.pitch for note in edited.song.parts[0].notes if note.pitch < 24] == [18, 19] * 2


@pytest.mark.parametrize(
    ("tune", "switch", "early", "length"),
    [
        (0, 24, 0, 8),
        (0, 36, 0.5, 0.25),
        (0, 0, 0.05, 0.05),
        (-24, 96, 0.25, 0.1),
        (0, 48, 0.125, 0.1),
        (0, 91, 0.125, 0.1),
    ],
)
def test_keyswitches_are_not_melody(tune, switch, early, length):
    notes = moved(TUNE.notes, 4, tune)
    switches = [Note(4 + 8 * n - early, length, switch + n % 2) for n in range(4)]
    assert melody(part([*notes, *switches])) == notes


def test_a_far_note_with_a_length_is_part_of_the_tune():
    notes = tuple(sorted([*TUNE.notes, Note(7.5, 0.5, 48), Note(23.5, 0.5, 48)]))
    assert melody(part(notes)) == notes


def test_held_keyswitches_do_not_move_the_key():
    switches = [Note(8 * n, 8, 24) for n in range(4)]
    assert str(start_draft(Song((part([*TUNE.notes, *switches]),))).sheet.keys.at(0)) == "G major"


def test_held_keyswitches_do_not_change_the_chords():
    switched = part([*TUNE.notes, *(Note(8 * n, 8, 25) for n in range(4))])
    plain, found = (start_draft(Song((each,))).sheet.chords for each in (TUNE, switched))
    assert found.values == plain.values


def test_a_verse_two_octaves_down_is_not_keyswitches():
    notes = (*TUNE.notes, *moved(TUNE.notes[:8], 32, -30))
    assert melody(part(notes)) == notes


@pytest.mark.parametrize(
    ("late", "interval", "length"),
    [(0, 12, 0.5), (0.2, 19, 0.3), (0.3, 1, 0.1), (-0.15, 12, 0.5), (0.2, 1, 0.3)],
)
def test_ghost_notes_are_not_melody(late, interval, length):
    ghosts = [Note(n.onset + late, length, n.pitch + interval, 25) for n in TUNE.notes[2::2]]
    assert melody(part([*TUNE.notes, *ghosts])) == TUNE.notes


def test_ghost_notes_do_not_hide_the_tune_from_the_finder():
    ghosts = [n._replace(pitch=n.pitch + 24, velocity=15) for n in TUNE.notes[::2]]
    haunted = Performer(Song((part([*TUNE.notes, *ghosts]),)), (0,))
    assert haunted.attacks.pitches.tolist() == [note.pitch for note in TUNE.notes]


def test_a_quiet_verse_is_not_ghost_notes():
    notes = (*TUNE.notes[:16], *(note._replace(velocity=25) for note in TUNE.notes[16:]))
    assert top_line(Song((part(notes),)), [0]) == notes


CHORDS = {
    "pad": KEYS.notes,
    "comping": [n._replace(onset=n.onset + b, duration=0.4) for n in KEYS.notes for b in range(4)],
    "strummed": [n._replace(onset=n.onset + i % 3 / 30) for i, n in enumerate(KEYS.notes)],
    "two to a bar": [n._replace(onset=n.onset / 2, duration=2) for n in KEYS.notes],
    "both hands": [*KEYS.notes, *BASS.notes],
}


@pytest.mark.parametrize("band", [(), (BASS,), (BASS, DRUMS)])
@pytest.mark.parametrize("style", CHORDS)
def test_chords_are_no_tune(style, band):
    assert find_melody(Song((part(CHORDS[style], track=7), *band))) == ()


@pytest.mark.parametrize(
    "parts",
    [
        [part(harmonised(TUNE.notes))],
        [part(harmonised(Note(t, 1, p) for t, p in enumerate([72, 72, 79, 79, 81, 81, 79] * 2)))],
        [part([*KEYS.notes, *moved(TUNE.notes, semitones=12)])],
        [part(moved(TUNE.notes, semitones=-15)), KEYS],
        [part(Note(4 * bar, 4, 72 + bar % 3) for bar in range(8)), KEYS],
        [replace(KEYS, name="Melody")],
        [BASS],
    ],
    ids=["hymn", "repeated notes", "piano", "baritone", "slow", "named", "bass alone"],
)
def test_these_keep_their_tune(parts):
    assert find_melody(Song(tuple(parts))) == (0,)


@pytest.mark.parametrize("name", ["Melody", ""])
def test_a_tune_is_found_on_the_drum_channel(name):
    song = read_song(CASES / "melody_on_channel_ten.mid")
    song = replace(song, parts=(DRUMS, replace(song.parts[0], name=name), *song.parts[1:]))
    assert (find_melody(song), tune_on_drums(song)) == ((), (1,))
    assert tune_on_drums(Song((DRUMS,))) == ()
    draft = start_draft(song)
    assert draft.melody == TUNE.notes and not draft.song.parts[1].drums
