import re
from contextlib import suppress
from pathlib import Path

import pytest

from melodyeditor.errors import UserError
from melodyeditor.formats.midi.writer import write_midi
from melodyeditor.formats.musicxml.reader import read_musicxml
from melodyeditor.formats.songs import find_songs, parse_song, read_song
from melodyeditor.music.harmony.chords import Chord
from melodyeditor.music.harmony.tonality import Key
from melodyeditor.music.timeline import Meter
from tests.formats.making import (
    direction,
    harmony,
    lyric,
    note,
    score,
    time,
    timing,
    unzipped,
    zipped,
)

CASES = Path(__file__).parents[1] / "cases"
TIE, TIED = '<tie type="start"/>', '<tie type="stop"/>'
BACK = "<backup><duration>48</duration></backup>"


def sign(token):
    if token == "|:":
        return '<barline location="left"><repeat direction="forward"/></barline>'
    if token.startswith(":|"):
        return f'<barline><repeat direction="backward" times="{token[2:]}"/></barline>'
    if token[0] in "[]":
        kind = "start" if token[0] == "[" else "stop"
        return f'<barline><ending number="{token[1:]}" type="{kind}"/></barline>'
    if token in ("segno", "coda"):
        return direction(f"<{token}/>")
    if "=" in token:
        return direction("", '{}="{}"'.format(*token.split("=")))
    return direction(f"<words>{token.replace('_', ' ')}</words>")


def formed(form):
    """Bars are set off by slashes, and each has one note, which names it."""
    bars = (bar.split() for bar in form.split("/"))
    return score(
        ["".join(note(f"{t}4") if t in "ABCDEFG" else sign(t) for t in bar) for bar in bars]
    )


@pytest.mark.parametrize(
    ("form", "played"),
    [
        ("A / B :| / C", "ABABC"),
        ("A / |: B :|3 / C :|", "ABBBCC"),
        ("|: A / |: B :| / C :|", "ABBCABBC"),
        ("|: A / [1 B ]1 :| / [2 C ]2 / D", "ABACD"),
        ("|: A / [1,2 B ]1 :| / [3 C ]3", "ABABAC"),
        ("|: A / [1,3 B ]1 :| / [2 C ]2 :| / [4 D ]4", "ABACABAD"),
        ("|: A / [1 B ]1 :| / C", "ABAC"),
        ("|: A / [1 B ]1 / C :| / [2 D ]2", "ABCAD"),  # a bracket drawn short
        ("|: A / [1 B ]1 / [2 C ]2", "ABAC"),  # the repeat sign forgotten
        ("|: A / [2 B ]2 :| / [2 C ]2", "ABAC"),  # misnumbered
        ("A / [1 B ]1 :| / [2 |: C ]2 / D :|", "ABACDCD"),
        ("|: A / B", "AB"),
        ("A Fine / B D.C._al_Fine", "ABA"),
        ("|: A :| Fine / |: B :| D.C.", "AABBA"),
        ("|: A / [1 B ]1 :| / [2 C ]2 Fine / D D.C.alFine", "ABACDAC"),
        ("A / segno B To_Coda / C D.S._al_Coda / coda |: D :|", "ABCBDD"),
        ("segno A coda / B Dal_Segno_al_Coda / coda C", "ABAC"),
        ("A / coda B / C D.C._al_Coda / coda D", "ABCAD"),
        ("A coda / B D.C._al_Coda / C / coda D", "ABCAD"),  # the words begin a bar early
        ("A coda / B :| / coda C", "ABAC"),
        ("segno=x A / segno=y B tocoda=z / C dalsegno=x / coda=z D", "ABCABD"),
        ("A fine=yes / B dacapo=yes", "ABA"),
        ("A / B D.C. / |: C :|", "ABABCC"),
        ("A refined / B D.C.", "ABAB"),
        ("A Fine / B 3_repeats_then_D.C.al_fine", "ABA"),
        ("A / B Menuetto_da_capo_senza_replica", "ABAB"),
        ("segno A / B D.S._only / C (solo_on_D.S._al_Coda) / coda D", "ABCD"),
        ("A / B rit._al_Coda / C D.C. / coda D", "ABCABCD"),
        ("A / segno=x B D.C. / C dalsegno=x", "ABCBC"),  # what is marked for playback counts
        ("A / segno=x B / C dalsegno=x D.C.", "ABCBC"),
    ],
)
def test_form_is_unfolded_as_played(form, played):
    song = parse_song(formed(form))
    assert "".join("C D EF G A B"[note.pitch - 60] for note in song.parts[0].notes) == played
    assert song.bar_lines == tuple(range(0, 4 * len(played), 4))
    assert not song.warnings


def test_what_cannot_be_played_is_reported():
    assert "no segno" in parse_song(formed("A / B D.S.")).warnings[0]
    assert "bar 3" in parse_song(formed("A Fine / B D.C. / C")).warnings[0]
    assert "Grace" in parse_song(score([note("D4", 0, "<grace/>") + note()])).warnings[0]


def test_pickup_ties_and_triplets():
    triplet = note("D4", 1 / 3) * 3
    bars = [
        time(3, 4) + note("G3", 1),
        triplet + note("E4", 2, TIE),
        note("E4", 1, TIED) + note("R", 2),
    ]
    song = parse_song(score(bars))
    thirds = [(1, 1 / 3, 62), (4 / 3, 1 / 3, 62), (5 / 3, 1 / 3, 62)]
    assert timing(song.parts[0]) == [(0, 1, 55), *thirds, (2, 3, 64)]
    assert (song.bar_lines, song.meters.values) == ((0, 1, 4), (Meter(3, 4),))


def test_a_bar_cut_by_a_repeat_sign_counts_once():
    song = parse_song(score([note("G4", 1), note(), note("C4", 3) + sign(":|")]))
    assert song.bar_lines == (0, 1, 5, 9, 13)


def test_a_tie_holds_only_into_the_ending_that_continues_it():
    first, second = sign("[1") + note("C4", 4, TIED) + sign(":|"), sign("[2") + note("D4")
    song = parse_song(score([note("C4", 4, TIE), first, second, note("C4", 4, TIED)]))
    assert timing(song.parts[0]) == [(0, 8, 60), (8, 4, 60), (12, 4, 62), (16, 4, 60)]


def test_a_tie_with_no_far_end_holds_unless_a_new_syllable_comes():
    song = parse_song(score([note("C4", 4, TIE), note("C4", 4, TIE), note("C4", 4, lyric("la"))]))
    assert timing(song.parts[0]) == [(0, 8, 60), (8, 4, 60)]


def test_a_transposing_instrument_sounds_at_concert_pitch():
    tenor_sax = (
        "<attributes><key><fifths>2</fifths></key><transpose><chromatic>-2</chromatic>"
        "<octave-change>-1</octave-change></transpose></attributes>"
    )
    song = parse_song(score([tenor_sax + harmony("D") + note("D5")]))
    assert (song.parts[0].notes[0].pitch, song.signatures.at(0), song.symbols.at(0)) == (
        60,
        Key(0),
        Chord(0),
    )


def test_each_voice_is_a_part_on_a_channel_of_its_own():
    piano = note("E4") + note("G4", 4, "<chord/>") + BACK + note("C3", 4, "<voice>2</voice>")
    listed = (
        '<score-part id="P1"><part-name>Piano</part-name></score-part><score-part id="P2">'
        "<midi-instrument><midi-program>74</midi-program></midi-instrument></score-part>"
    )
    drum = "<note><unpitched/><duration>48</duration></note>"
    song = parse_song(score([piano], [note("C5")], [drum], listed=listed))
    assert [(p.name, p.channel, p.program, [n.pitch for n in p.notes]) for p in song.parts] == [
        ("Piano", 0, 0, [64, 67]),
        ("Piano (2)", 1, 0, [48]),
        ("", 2, 73, [72]),
        ("", 9, 0, [38]),
    ]


def test_each_repeat_sings_its_verse_and_the_same_chorus():
    verse = note("C4", 4, lyric("Twin", 1, "begin") + lyric("Up", 2))
    held = note("D4", 4, lyric("kle", 1, "end"))
    bars = [
        verse,
        held,
        note("E4", 4, lyric("star", 1) + lyric("high", 2)),
        note("F4", 4, lyric("Oh")),
    ]
    song = parse_song(score([*bars[:-1], bars[-1] + sign(":|")]))
    assert [(s.time / 4, s.hyphenated) for s in song.lyrics] == [
        (0, "Twin-"), (1, "kle"), (2, "star"), (3, "Oh"), (4, "Up"), (6, "high"), (7, "Oh"),
    ]  # fmt: skip


def test_going_back_restores_tempo_and_metre():
    dotted = (
        "<metronome><beat-unit>quarter</beat-unit><beat-unit-dot/>"
        "<per-minute>c. 40</per-minute></metronome>"
    )
    bars = [sign("tempo=90") + note(), note(), time(6, 8) + direction(dotted) + note("D4", 3)]
    song = parse_song(score([bars[0], sign("|:") + bars[1], bars[2] + sign(":|")]))
    assert list(song.tempo) == [(0, 90), (8, 60), (11, 90), (15, 60)]
    assert song.meters.times == (0, 8, 11, 15)


def degree(value, alter, action):
    return (
        f"<degree><degree-value>{value}</degree-value><degree-alter>{alter}</degree-alter>"
        f"<degree-type>{action}</degree-type></degree>"
    )


@pytest.mark.parametrize(
    ("symbol", "name"),
    [
        (harmony("A", "minor-seventh"), "Am7"),
        (harmony("C", "major", "<bass><bass-step>E</bass-step></bass>"), "C/E"),
        (harmony("G", "dominant", degree(9, -1, "add")), "G7b9"),
        (harmony("G", "dominant", degree(5, 1, "alter")), "Gaug7"),
        (harmony("B", "minor-seventh", degree(5, -1, "alter")), "Bm7b5"),
        (harmony("D", "suspended-fourth", degree(7, 0, "add")), "D7sus4"),
        (harmony("C", "major", degree(3, 0, "subtract")), "C5"),
        (sign("Dm7(b5)"), "Dm7(b5)"),
        (harmony("C", "dominant", degree(11, 1, "add")), "C7#11"),
        (harmony("C", "major-sixth", degree(9, 0, "add")), "C6/9"),
        (harmony("A", "minor-seventh", "<inversion>3</inversion>"), "Am7/G"),
        (harmony("E", "major", "<inversion>1</inversion>"), "E/G#"),
        (harmony("D", "major-seventh").replace("<kind", '<kind text="Δ7"'), "DΔ7"),
        (harmony("D", "minor").replace("<kind", '<kind text="7"'), "Dm"),  # the kind has the say
        (harmony("D").replace("</root>", "<root-alter>1</root-alter></root>"), "D#"),
    ],
)
def test_chord_symbols(symbol, name):
    assert parse_song(score([symbol + note()])).symbols.at(0) == Chord.parse(name)


def test_the_backing_plays_the_chords_and_rests_for_no_chord():
    bars = [
        harmony("C") + note("E5"),
        harmony("F") + harmony("G") + note("A5"),
        sign("N.C.") + note(),
    ]
    song = parse_song(score(bars))
    melody, keys, bass = song.parts
    assert list(song.symbols) == [(0, Chord(0)), (4, Chord(5)), (6, Chord(7)), (8, None)]
    assert (melody.generated, keys.generated, bass.generated) == (False, True, True)
    assert [(n.onset, n.pitch % 12) for n in bass.notes] == [(0, 0), (2, 7), (4, 5), (6, 7)]
    for onset in (0, 2, 4, 6):
        assert {n.pitch % 12 for n in keys.notes if n.onset == onset} == song.symbols.at(
            onset
        ).tones
    assert keys.end <= 8


def test_timewise_compressed_and_utf16_scores_read_alike():
    plain = score([note("C4"), note("D4")], header="<work><work-title>Été</work-title></work>")
    timewise = re.sub(r'</?part( id="P1")?>', "", plain.decode()).replace("partwise", "timewise")
    timewise = timewise.replace("<measure>", '<measure><part id="P1">').replace(
        "</measure>", "</part></measure>"
    )
    container = "<container><rootfile full-path='I've.xml'/></container>"
    compressed = zipped(
        {"part.xml": score([note()]), "META-INF/container.xml": container, "I've.xml": plain}
    )
    for data in (timewise.encode(), compressed, plain.decode().encode("utf-16"), b"\n" + plain):
        song = parse_song(data, "stem")
        assert (song.title, timing(song.parts[0])) == ("Été", [(0, 4, 60), (4, 4, 62)])


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (score([note()])[:-30], "not well-formed"),
        (score([]).replace(b"measure", b"bar"), "no notes"),
        (b'<?xml version="1.0" encoding="runes"?>' + score([note()]), "encoding is unknown"),
        (score([note("H4")]), "note's letter"),
        (score([note().replace("48", "long")]), "'long' where a number belongs"),
        (score([note()]).replace(b">12<", b">0<"), "divisions"),
        (zipped({"word/document.txt": "Hello"}), "no MusicXML score"),
        (zipped({"a.xml": score([note()])})[:-9], "damaged"),
    ],
)
def test_refusals_name_their_cause(data, cause):
    with pytest.raises(UserError, match=cause):
        parse_song(data)


def case(name):
    return read_song(CASES / f"{name}.musicxml")


def pitches(part):
    return [note.pitch for note in part.notes]


def sung(verse):
    return [(syllable.time / 4, syllable.hyphenated) for syllable in verse]


def voice(number):
    return f"<voice>{number}</voice>"


def test_words_that_mention_a_jump_are_not_one():
    assert pitches(case("words_tacet_on_DS").parts[0]) == [60, 62, 64, 65, 62, 64, 65, 67]
    assert (case("words_dc").length, case("words_noDC").length) == (12, 24)


@pytest.mark.parametrize("name", ["slash_style", "slash_unpitched", "dynamics0"])
def test_slashes_and_silent_notes_take_time_and_make_no_sound(name):
    song = case(name)
    assert ([pitches(part) for part in song.parts], song.length) == ([[72, 74, 76, 79]], 8)


def test_the_tune_begins_after_the_slashes():
    melody, keys, _ = case("slashes_are_not_melody").parts
    assert (melody.notes[0][:3], keys.notes[0].onset) == ((8, 1, 67), 0)


def test_notes_sound_again_where_slash_style_stops():
    style = '<attributes><measure-style><slash type="{}"/></measure-style></attributes>'
    song = parse_song(score([style.format("start") + note(), style.format("stop") + note("D4")]))
    assert timing(song.parts[0]) == [(4, 4, 62)]


def test_a_chord_chart_is_read_with_its_backing_and_its_empty_bars():
    slash = note("B4", 4, "<notehead>slash</notehead>")
    song = read_musicxml(score([harmony("C") + slash, harmony("G") + note("R"), ""]), "")
    assert ([part.generated for part in song.parts], song.length) == ([True, True], 12)
    assert read_musicxml(score([note("R")] * 2), "").length == 8


def test_channel_ten_is_drums():
    tune, drums = case("drums_ch10").parts
    assert (tune.drums, drums.drums, drums.channel) == (False, True, 9)
    assert pitches(drums) == [36, 38, 36, 38]


def test_a_voice_that_is_renumbered_stays_one_part():
    bars = [
        note("C4", 4, TIE + voice(1)),
        note("C4", 4, TIED + voice(2)),
        note("D4", 4, voice(1)),
        note("E4", 2, voice(1)) + note("F4", 2, voice(3)),
    ]
    for count in (3, 4):
        (part,) = parse_song(score(bars[:count])).parts
        assert pitches(part) == [60, 62, 64, 65][: 2 * count - 4]


def test_dynamics_go_by_time_in_every_voice():
    assert [[n.velocity for n in p.notes] for p in case("dynamics_backup").parts] == [[40, 110]] * 2


def test_time_only_names_the_times_through():
    assert timing(case("time_only_note").parts[0]) == [(0, 2, 60), (4, 2, 60), (6, 2, 62)]
    slower = direction("", 'tempo="60" time-only="2"')
    words = lyric("late", 1).replace("number", 'time-only="2" number') + lyric("soon", 2)
    song = parse_song(score([slower + note("C4", 4, words) + sign(":|3")]))
    assert list(song.tempo) == [(0, 120), (4, 60), (8, 120)]
    assert sung(song.lyrics) == [(0, "soon"), (1, "late"), (2, "soon")]


def test_time_only_moves_a_jump():
    back = direction("", 'dacapo="yes" time-only="1, 2"')
    fine = direction("", 'fine="yes" time-only="3"')
    song = parse_song(score([note("C4") + fine, note("D4") + back]))
    assert pitches(song.parts[0]) == [60, 62, 60, 62, 60]


def test_only_an_offset_that_sounds_moves_a_tempo():
    data = (CASES / "tempo_offset.musicxml").read_bytes()
    assert list(parse_song(data).tempo) == [(0, 120), (2, 60)]
    assert list(parse_song(data.replace(b' sound="yes"', b"")).tempo) == [(0, 60)]


def test_a_tempo_marked_after_the_pickup_is_the_pickups_too():
    assert list(case("tempo_mark_after_the_pickup").tempo) == [(0, 56)]
    assert list(parse_song(score([note(), sign("tempo=56") + note()])).tempo) == [(0, 120), (4, 56)]


def test_swing_moves_off_beat_eighths_and_their_words():
    onsets = [note.onset for note in case("swing_mark").parts[0].notes]
    assert onsets[:8] == pytest.approx([0, 1, 5 / 3, 2, 3, 4, 14 / 3, 5])
    swing = "<sound><swing><first>3</first><second>1</second></swing></sound>"
    straight = "<sound><swing><straight/></swing></sound>"
    bars = [
        swing + note("G3", 0.5, lyric("a")),
        note("C4", 1 / 3) * 3
        + note("D4", 0.5)
        + note("D4", 0.25) * 2
        + note("E4", 1.5)
        + note("F4", 0.5),
        straight + note("G4", 0.5) * 8,
    ]
    song = parse_song(score(bars))
    assert [note.onset for note in song.parts[0].notes][4:11] == [1.5, 2, 2.25, 2.5, 4.25, 4.5, 5]
    assert song.lyrics[0].time == song.parts[0].notes[0].onset


def test_kind_other_and_inversions():
    assert case("kind_other").symbols.at(0) == Chord.parse("Cm7")
    assert case("inversion").symbols.at(0) == Chord.parse("C/E")


def test_any_declared_encoding_is_read():
    assert case("score_in_shift_jis").parts[0].name == "メロディー"
    for encoding, title in (
        ("GB2312", "茉莉花"),
        ("EUC-KR", "아리랑"),
        ("windows-1251", "Калинка"),
    ):
        text = score([note()], header=f"<movement-title>{title}</movement-title>").decode()
        declared = f'<?xml version="1.0" encoding="{encoding}"?>{text}'
        assert parse_song(declared.encode(encoding)).title == title


def test_a_scores_dtd_is_never_opened(tmp_path):
    (dtd := tmp_path / "partwise.dtd").write_text("<!broken")
    doctype = f'<!DOCTYPE score-partwise SYSTEM "{dtd.as_uri()}">'.encode()
    assert parse_song(doctype + score([note()])).parts


def test_syllables_know_their_words_lines_and_elisions():
    elided = "<lyric><text>che</text><elision>{}</elision><text>il</text><end-line/></lyric>"
    song = parse_song(score([note("C4", 4, elided.format(sign)) for sign in ("_", "\xa0", "")]))
    assert [(s.text, s.ends_line) for s in song.lyrics] == [
        (text, True) for text in ("che_il", "che il", "che‿il")
    ]
    assert [(s.text, s.continues, s.event.text) for s in case("lyrics").lyrics[:2]] == [
        ("Twin", True, "Twin-"),
        ("kle", False, "kle"),
    ]


def test_verses_that_no_pass_sings_are_kept():
    four = "".join(lyric(text, number) for number, text in enumerate("abcd", start=1))
    song = parse_song(score([note("C4", 4, four), note("D4", 4, lyric("oh")) + sign(":|")]))
    assert list(map(sung, song.verses)) == [
        [(0, "a"), (1, "oh"), (2, "b"), (3, "oh")],
        [(0, "c"), (2, "d")],
    ]
    assert len(parse_song(score([note("C4", 4, four)])).verses) == 4


def test_a_second_ending_sings_its_own_line():
    bars = [
        note("C4", 4, lyric("a", 1) + lyric("b", 2)),
        sign("[1") + note("D4", 4, lyric("c", 1)) + sign(":|"),
        sign("[2") + note("E4", 4, lyric("d", 2)),
        note("F4", 4, lyric("e", 1)),
    ]
    assert [[s.text for s in verse] for verse in parse_song(score(bars)).verses] == [list("acbde")]


def test_rehearsal_marks_and_section_names_are_markers():
    bars = [
        direction("<rehearsal>A</rehearsal>") + note(),
        sign("|:") + direction("<rehearsal>Verse 1 / Verse 2</rehearsal>") + note(),
        sign("Chorus:") + note() + sign("To_Refrain") + sign(":|"),
    ]
    assert parse_song(score(bars)).markers == (
        (0, "A"), (4, "Verse 1"), (8, "Chorus"), (12, "Verse 2"), (16, "Chorus"),
    )  # fmt: skip


def test_lead_sheets_open_and_export(corpora):
    paths = find_songs(corpora / "openewld")
    assert len(paths) == 502
    for song in map(read_song, paths[::5]):
        assert not any("never reach" in warning for warning in song.warnings), song.title
        again = parse_song(write_midi(song), encoding="utf-8")
        assert list(map(timing, again.parts)) == list(map(timing, song.parts)), song.title
        assert [s.time for s in again.lyrics] == [s.time for s in song.lyrics], song.title


def test_the_suite_opens_where_it_is_well_formed_and_pitched(corpora):
    refused = []
    for path in find_songs(corpora / "musicxml-suite"):
        try:
            read_song(path)
        except UserError:
            if b"<pitch" in path.read_bytes() or path.suffix == ".mxl":
                refused.append(path.name)
    assert refused == ["32ad-Notations5.musicxml"]  # its tags do not match


def music21_notes(data):
    import music21

    parsed = music21.converter.parseData(data, format="musicxml").toSoundingPitch()
    notes = set()
    for part in parsed.parts:
        part = part.expandRepeats() if b"<repeat" in data else part
        for each in part.stripTies(matchByPitch=False).flatten().notes:
            if each.quarterLength and not isinstance(each, music21.harmony.Harmony):
                times = (round(float(each.offset) * 960), round(float(each.quarterLength) * 960))
                notes.update((*times, pitch.midi) for pitch in each.pitches)
    return notes


def our_notes(data):
    notes = (note for part in parse_song(data).parts if not part.generated for note in part.notes)
    return {(round(note.onset * 960), round(note.duration * 960), note.pitch) for note in notes}


def test_music21_agrees_on_a_made_score():
    tune = [
        time(4, 4) + sign("|:") + note("C4", 1 / 3) * 3 + note("F4", 3, TIE, alter=1),
        note("F4", 2, TIED, alter=1) + note("R", 1) + note("B3", 1) + sign(":|2"),
    ]
    data = score(tune, listed='<score-part id="P1"><part-name/></score-part>')
    assert our_notes(data) == music21_notes(data)


def ties_are_closed(data):
    ties = re.findall(rb'<tie type="(\w+)"', data)
    return ties == [b"start", b"stop"] * (len(ties) // 2)


def test_music21_agrees_on_real_scores(corpora):
    """Where it can: it refuses untidy repeats, misses jumps and drops ties that lack a stop."""
    from music21.repeat import ExpanderException

    paths = find_songs(corpora / "openewld")[::12]
    paths = [path for path in paths if not path.name.startswith("Lulu")]  # ties into both endings
    sheets = [unzipped(path.read_bytes()) for path in paths]
    scores = [data for sheet in sheets for name, data in sheet.items() if "META-INF" not in name]
    for pattern in (
        "03[a-d]*",
        "23[c-f]*",
        "4[23]*",
        "72*",
    ):  # rhythm, tuplets, voices, transposing
        scores += [path.read_bytes() for path in sorted(corpora.glob(f"musicxml-suite/{pattern}"))]
    compared = 0
    for number, data in enumerate(scores):
        if ties_are_closed(data) and not re.search(rb"D\.[CS]\.|<coda", data):
            with suppress(ExpanderException):
                assert our_notes(data) == music21_notes(data), number
                compared += 1
    assert compared >= 45


@pytest.mark.parametrize(
    ("declared", "codec", "word"),
    [("Shift_JIS", "cp932", "①"), ("windows-31j", "cp932", "さ"), ("GB2312", "gbk", "囉"),
     ("ks_c_5601-1987", "cp949", "똠"), ("KOI8-R", "koi8-r", "да")],
)  # fmt: skip
def test_an_encoding_is_read_as_the_programs_that_declare_it_write_it(declared, codec, word):
    body = score([note("C4", 4, lyric(word))]).decode().split("?>")[-1]
    data = f'<?xml version="1.0" encoding="{declared}"?>{body}'.encode(codec)
    assert read_musicxml(data, "").lyrics[0].text == word
