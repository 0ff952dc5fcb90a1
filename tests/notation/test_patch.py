"""Scores go back as they came: each test edits one, exports it and reads it again."""

import re
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from benchmarks import scores
from melodyeditor.analysis.seeding import start_draft
from melodyeditor.errors import UserError
from melodyeditor.formats.export import song_for_export
from melodyeditor.formats.musicxml.document import parse_score
from melodyeditor.formats.musicxml.reader import read_musicxml
from melodyeditor.formats.songs import find_songs, read_song
from melodyeditor.music.edits import arranging
from melodyeditor.music.edits import melody as edits
from melodyeditor.music.edits.retiming import edit_time
from melodyeditor.music.edits.transposing import transposed
from melodyeditor.music.harmony.chords import Chord
from melodyeditor.music.harmony.tonality import Key
from melodyeditor.music.lyrics import Syllable
from melodyeditor.music.notes import Note, Span
from melodyeditor.music.song import Marker
from melodyeditor.music.timeline import Meter, TimeEdit
from melodyeditor.notation.patch import patch_score
from tests.formats.making import direction, harmony, lyric, note, score, time, unzipped, zipped
from tests.formats.test_musicxml import BACK, TIE, TIED, formed, sign

CASES = Path(__file__).parents[1] / "cases"
SLUR = '<notations><slur type="{}"/></notations>'
SCALE = note("C4", 1) + note("D4", 1) + note("E4", 1) + note("F4", 1)


def opened(data, parts=(0,)):
    return start_draft(read_musicxml(data, ""), parts)


def spliced(draft, start, end, *notes):
    return edits.splice(draft, Span(start, end), tuple(Note(*each) for each in notes))


def with_song(draft, **changes):
    return replace(draft, song=replace(draft.song, **changes))


def exported(draft):
    """The new score's tree and the warnings, once it is known to read back as the draft."""
    data, warnings = patch_score(draft, compressed=False)
    wanted, read = song_for_export(draft), read_musicxml(data, "")
    assert scores.notes_of(read) == scores.notes_of(wanted)
    assert scores.words_of(read) == scores.words_of(wanted)
    assert scores.chords_of(read) == scores.chords_of(wanted)
    assert (read.tempo, read.meters, read.markers) == (wanted.tempo, wanted.meters, wanted.markers)
    return parse_score(data), warnings


def changed(draft, root):
    """The places of the measures that differ as XML, through all the parts."""
    old, new = (
        map(etree.tostring, r.iter("measure")) for r in (parse_score(draft.song.source), root)
    )
    return [place for place, (a, b) in enumerate(zip(old, new, strict=True)) if a != b]


def form_of(root):
    """In the shorthand of `formed`."""

    def tokens(measure):
        yield from ["|:"] * len(measure.xpath("barline/repeat[@direction='forward']"))
        yield from (
            f"[{n}".replace(" ", "") for n in measure.xpath(".//ending[@type='start']/@number")
        )
        yield from (mark.tag for mark in measure.iter("segno", "coda"))
        yield "".join(measure.xpath("note/pitch/step/text()")) or "-"
        yield from measure.xpath(".//words/text()")
        for repeat in measure.xpath("barline/repeat[@direction='backward']"):
            yield ":|" + repeat.get("times", "")

    return " / ".join(" ".join(tokens(measure)) for measure in root.iter("measure"))


def test_an_unedited_score_gives_the_same_bytes():
    plain = b"<!-- kept -->\n" + score([harmony("C") + SCALE + sign(":|")])
    packed = zipped({"mimetype": "x", "a.xml": plain, "cover.png": "picture"})
    assert patch_score(opened(plain), compressed=False) == (plain, ())
    assert patch_score(opened(packed), compressed=True) == (packed, ())
    assert patch_score(opened(packed), compressed=False) == (plain, ())
    assert plain in unzipped(patch_score(opened(plain), compressed=True)[0]).values()
    members = unzipped(patch_score(spliced(opened(packed), 0, 1, (0, 1, 67)), compressed=True)[0])
    assert (members["cover.png"], b"<!-- kept -->" in members["a.xml"]) == (b"picture", True)


def test_new_pitches_leave_everything_else_in_place():
    bar = (
        direction("<dynamics><p/></dynamics>")
        + note("C4", 2, "<stem>up</stem>" + SLUR.format("start") + lyric("la"))
        + note("F4", 2, SLUR.format("stop"))
    )
    draft = spliced(opened(score([SCALE, bar, SCALE], [SCALE] * 3)), 4, 8, (4, 2, 66), (6, 2, 65))
    root, warnings = exported(draft)
    assert (changed(draft, root), warnings) == ([1], ())
    assert root.xpath("//slur/@type | //accidental/text() | //dynamics/p/@x | //stem") == [
        "sharp", "start", "natural", "stop",
    ]  # fmt: skip


def test_a_finer_rhythm_changes_only_its_own_bar_and_keeps_chords_on_time():
    halves = harmony("C") + note("C4", 2) + harmony("F") + harmony("G") + note("D4", 2)
    coarse = re.sub(
        rb">(12|24)<", lambda m: b">%d<" % (int(m[1]) // 12), score([SCALE, halves, SCALE])
    )
    thirds = [(4 + n / 3, 1 / 3, 64) for n in range(3)]
    draft = spliced(opened(coarse), 4, 8, *thirds, (5, 0.75, 65), (5.75, 2.25, 67))
    root, _ = exported(draft)
    assert changed(draft, root) == [1]
    assert root.xpath("//tuplet/@type") == ["start", "stop"]


def test_a_slur_from_another_bar_keeps_an_end():
    bars = [note("C4", 4, SLUR.format("start")), note("D4", 4, SLUR.format("stop"))]
    draft = spliced(opened(score(bars)), 4, 8, (5, 3, 67))
    root, _ = exported(draft)
    assert (changed(draft, root), root.xpath("//note[.//slur]/pitch/step/text()")) == (
        [1],
        ["C", "G"],
    )


def test_a_tune_over_held_chords_and_a_second_voice():
    chord = note("C4") + note("E4", 4, "<chord/>") + note("G4", 4, "<chord/>")
    draft = opened(score([chord + BACK + note("C3", 4, "<voice>2</voice>"), SCALE]))
    assert [n.pitch for n in draft.notes_in(Span(0, 4))] == [67]
    root, _ = exported(spliced(draft, 0, 4, (0, 1, 72), (1, 3, 69)))
    assert changed(draft, root) == [0]


def test_a_transposing_part_is_written_at_its_own_pitch():
    clarinet = "<attributes><transpose><chromatic>-2</chromatic></transpose></attributes>"
    root, _ = exported(spliced(opened(score([clarinet + SCALE])), 0, 4, (0, 4, 70)))
    assert root.xpath("//pitch/*/text()") == ["C", "5"]


def test_swung_notes_are_written_straight():
    draft = opened((CASES / "swing_mark.musicxml").read_bytes())
    root, warnings = exported(spliced(draft, 0, 2, (0, 2 / 3, 62), (2 / 3, 4 / 3, 64)))
    assert (changed(draft, root), root.xpath("//tuplet"), warnings) == ([0], [], ())


@pytest.mark.parametrize("name", ["slash_style", "slash_unpitched"])
def test_notes_take_the_place_of_slashes(name):
    draft = opened((CASES / f"{name}.musicxml").read_bytes())
    assert changed(draft, exported(spliced(draft, 4, 8, (5, 2, 69)))[0]) == [1]


def test_notes_show_through_a_multi_bar_rest():
    style = (
        "<attributes><measure-style><multiple-rest>2</multiple-rest></measure-style></attributes>"
    )
    draft = opened(score([SCALE, style + note("R"), note("R")]))
    assert not exported(spliced(draft, 8, 12, (8, 4, 60)))[0].xpath("//multiple-rest")


def test_played_timing_is_quantised_with_a_warning():
    draft = spliced(opened(score([SCALE])), 0, 4, (0.03, 0.9, 67), (1.46, 2.41, 69))
    data, warnings = patch_score(draft, compressed=False)
    assert [n.onset for n in read_musicxml(data, "").parts[0].notes] == [0, 1.5]
    assert "nearest rhythm" in warnings[0]


@pytest.mark.parametrize(
    ("form", "edited", "written"),
    [
        ("|: A / B :|2 / C", [1, 3], "|: A / G :|2 / C"),
        ("|: A / B :|2 / C", [3], "|: A / [1 B :| / [2 G / C"),
        ("|: A / B :|2 / C :|2", [0], "G / B / A / B / |: C :|2"),
        ("|: A / B :|3", [4], "|: A / B :| / G / B"),
        ("|: A / B / C / [1 D ]1 :|2 / [2 E ]2", [2], "|: A / B / [1 G / D :| / [2 C / E"),
        ("|: A / [1 B ]1 :|2 / [2 C ]2", [3], "|: A / [1 B :|2 / [2 G"),
        ("A Fine / |: B :|2 / C D.C.", [0, 4], "G Fine / |: B :|2 / C D.C."),
        ("A Fine / |: B :|2 / C D.C.", [4], "A / |: B :|2 / C / G"),
        ("A Fine / |: B :|2 / C D.C.", [1], "A Fine / G / B / C D.C."),
        ("|: segno A :|2 / B Fine / C D.S.", [0], "G / segno A / B Fine / C D.S."),
        ("A / segno B Fine / C D.S.", [1], "A / G / C / B"),
        ("A / segno B / C Fine / D D.S.", [4], "A / B / C / D / G / C"),
        ("segno A To_Coda / B D.S. / coda C", [2], "A / B / G / C"),
        ("A To_Coda / B D.C. / coda C", [2], "A / B / G / C"),
    ],
)
def test_only_passes_that_differ_are_written_out(form, edited, written):
    draft = opened(formed(form))
    for bar in edited:
        draft = spliced(draft, 4 * bar, 4 * bar + 4, (4 * bar, 4, 67))
    root, warnings = exported(draft)
    assert form_of(root) == written
    assert len(warnings) == (written.count("/") != form.count("/"))


def test_a_repeat_that_stays_is_unchanged_when_another_is_written_out():
    draft = spliced(opened(formed("A / |: B :| / C / |: D / E :|")), 16, 20, (16, 4, 67))
    old, new = parse_score(draft.song.source), exported(draft)[0]
    assert [list(map(etree.tostring, bar)) for bar in new.xpath("//measure")[:3]] == [
        list(map(etree.tostring, bar)) for bar in old.xpath("//measure")[:3]
    ]


def verses(*bars):
    return [note("C4", 4, "".join(lyric(w, n) for n, w in enumerate(bar, 1))) for bar in bars]


def test_each_pass_that_is_written_out_takes_its_own_verse():
    first, second = verses("acx", "bd")
    root, _ = exported(spliced(opened(score([first, second + sign(":|")])), 0, 4, (0, 4, 67)))
    assert [m.xpath(".//text/text()") for m in root.iter("measure")] == [
        ["a", "x"],
        ["b"],
        ["c"],
        ["d"],
    ]
    assert root.xpath("//measure/@number") == ["1", "2", "3", "4"]


def test_other_words_on_one_pass_keep_the_repeat():
    *bars, last = verses("a", "b", "c")
    draft = opened(score([*bars, last + sign(":|")]))
    words = [s._replace(text="new") if s.time in (12, 20) else s for s in draft.song.lyrics]
    root, warnings = exported(with_song(draft, verses=(tuple(words[1:]),)))
    assert (len(root.xpath("//measure")), warnings) == (3, ())


def test_words_for_a_score_that_had_none():
    words = (
        Syllable(0, "Mor", continues=True),
        Syllable(1, "ning"),
        Syllable(3, "sun", ends_line=True),
    )
    root, _ = exported(with_song(opened(score([SCALE])), verses=(words,)))
    assert root.xpath("//syllabic/text()") == ["begin", "end", "single"]
    assert root.xpath("//lyric[extend or end-line]/text/text()") == ["ning", "sun"]


def test_an_edited_chord_is_followed_by_the_one_that_it_interrupted():
    draft = opened(score([harmony("C") + note(), note(), note(), harmony("G") + note()]))
    draft = replace(draft, sheet=draft.sheet.with_chord(Span(5, 8), Chord.parse("EΔ7/G#")))
    root, _ = exported(draft)
    assert changed(draft, root) == [1, 2]
    assert read_musicxml(etree.tostring(root), "").symbols.at(5).name(Key(0)) == "EΔ7/G#"


def test_a_new_key_goes_to_every_part_with_the_accidentals_that_it_needs():
    draft = opened(score([SCALE] * 3, [SCALE] * 3))
    draft = replace(draft, sheet=draft.sheet.with_key(Span(4, 8), Key(7)))
    root, _ = exported(draft)
    assert root.xpath("//fifths/text()") == ["1", "0"] * 2
    assert root.xpath("//note[accidental='natural']/pitch/step/text()") == ["F", "F"]


def test_a_new_tempo_keeps_the_words_of_its_mark():
    mark = "<metronome><beat-unit>half</beat-unit><per-minute>40</per-minute></metronome>"
    draft = opened(score([sign("Lento") + direction(mark) + SCALE, sign("tempo=60") + SCALE]))
    root, _ = exported(with_song(draft, tempo=draft.song.tempo.mapped(lambda bpm: 1.5 * bpm)))
    assert root.xpath("//words/text() | //per-minute/text()") == ["Lento", "60"]


def test_sections_names_and_instruments():
    draft = opened(
        score(
            [sign("Chorus") + SCALE, sign("|:") + SCALE + sign(":|")],
            listed='<score-part id="P1"/>',
        )
    )
    marks = (Marker(0, "Intro"), Marker(4, "Verse 1"), Marker(8, "Verse 2"))
    song = arranging.with_instrument(arranging.renamed(draft.song, 0, "Alto & co"), 0, 68)
    sheet = replace(draft.sheet, marks=marks, mark_origin="edited")
    root, _ = exported(replace(draft, song=song, sheet=sheet))
    assert root.xpath("//rehearsal/text() | //words/text()") == ["Intro", "Verse 1 / Verse 2"]
    assert root.xpath("//score-part//text()") == ["Alto & co", "Oboe", "69"]


@pytest.mark.parametrize(
    ("header", "texts"),
    [
        ("", ["New"]),
        ("<movement-title>Old</movement-title>", ["New"]),
        (
            "<work><work-title>Old</work-title></work><movement-title>Part 2</movement-title>"
            "<credit><credit-words>Old</credit-words></credit>",
            ["New", "Part 2", "New"],
        ),
    ],
)
def test_a_new_title_goes_wherever_the_old_one_was(header, texts):
    root, _ = exported(with_song(opened(score([SCALE], header=header)), title="New"))
    assert root.xpath("*[not(self::part)]//text()") == texts


def test_a_new_metre_rebars_every_part():
    drum = "<note><unpitched/><duration>48</duration></note>"
    held = sign("dolce") + harmony("F") + note("A4", 4, SLUR.format("start") + lyric("long"))
    bars = [time(4, 4) + SCALE, held, note("G4", 4, SLUR.format("stop")), SCALE]
    draft = opened(score(bars, [drum] * 4))
    grid = draft.sheet.grid.rebarred(2, Meter(3, 4))
    root, warnings = exported(
        replace(draft, sheet=replace(draft.sheet, grid=grid, bar_origin="edited"))
    )
    assert read_musicxml(etree.tostring(root), "").bar_lines == (0, 4, 7, 10, 13)
    assert "written afresh" in warnings[0]
    assert root.xpath("//words/text() | //note[.//slur]//step/text()") == ["dolce", "A", "G"]


def test_a_new_metre_keeps_grace_notes_where_they_were():
    def grace(name):
        return note(name, 0, "<grace/>")

    trill = note("A4", 4) + grace("G4") + grace("A4")
    turn = note("C4", 2) + grace("B4") + grace("D5") + note("C5", 1) + grace("F4") + note("E4", 1)
    draft = opened(score([time(4, 4) + SCALE, turn, trill]))
    grid = draft.sheet.grid.rebarred(2, Meter(3, 4))
    root, _ = exported(replace(draft, sheet=replace(draft.sheet, grid=grid, bar_origin="edited")))
    written = [
        "".join(
            step.text.lower() if step.xpath("../../grace") else step.text
            for step in measure.iter("step")
        )
        for measure in root.iter("measure")
    ]
    assert " ".join(written).split() == ["CDEF", "CbdC", "fEA", "Aga"]


def test_transposing_moves_notes_keys_and_chords_by_one_interval():
    drum = "<note><unpitched/><duration>48</duration></note>"
    draft = opened(score([harmony("D", "dominant") + note("F4", 4, alter=1)], [drum]))
    root, _ = exported(transposed(draft, 3))
    assert root.xpath("//fifths/text() | //root/*/text() | //pitch/*/text()") == [
        "-3",
        "F",
        "A",
        "4",
    ]
    assert (root.xpath("//accidental/text()"), changed(draft, root)) == (["natural"], [0])


@pytest.mark.parametrize(
    ("edit", "written", "numbers"),
    [
        (TimeEdit(4, 4), "A / - / |: B / C :|2 / D", "1 1a 2 3 4"),
        (TimeEdit(0, -4), "|: B / C :|2 / D", "2 3 4"),
        (TimeEdit(24, 8, copied_from=0), "A / |: B / C :|2 / D / A / B", "1 2 3 4 5 6"),
        (TimeEdit(12, -8), "A / B / C / D", "1 2 3 4"),
        (TimeEdit(0, 4), "- / A / |: B / C :|2 / D", "0a 1 2 3 4"),
    ],
)
def test_bars_inserted_copied_and_removed(edit, written, numbers):
    opening = (time(4, 4) + sign("tempo=90") + harmony("A")).encode()
    data = formed("A / |: B / C :|2 / D").replace(b"<note>", opening + b"<note>", 1)
    root, _ = exported(edit_time(opened(data), edit))
    assert (form_of(root), " ".join(root.xpath("//measure/@number"))) == (written, numbers)


def test_the_score_grows_with_the_song():
    final = "<barline><bar-style>light-heavy</bar-style></barline>"
    root, _ = exported(spliced(opened(score([SCALE + final])), 4, 12, (7, 2, 67)))
    assert [len(measure.findall("barline")) for measure in root.iter("measure")] == [0, 0, 1]


def test_new_and_blank_bars_keep_their_length():
    half = "<note><rest/><duration>1</duration></note><forward><duration>0.5</duration></forward>"
    data = score([time(3, 8) + half, "", half]).replace(b">12<", b">1<")
    draft = edit_time(opened(data, parts=()), TimeEdit(1.5, 1.5))
    root, _ = exported(spliced(draft, 3, 6, (3, 0.5, 60), (4.5, 1, 62)))
    assert read_musicxml(etree.tostring(root), "").bar_lines == (0, 1.5, 3, 4.5)


def test_a_new_melody_gets_a_staff_on_top():
    draft = opened(score([SCALE, SCALE + sign(":|")], listed='<score-part id="P1"/>'), parts=())
    for start in (0, 8):
        draft = spliced(draft, start, start + 8, (start + 3, 2, 72))
    root, warnings = exported(draft)
    assert (root.findtext(".//part-name"), warnings) == ("Melody", ())
    assert form_of(root) == "C / C :| / CDEF / CDEF :|"


def test_a_new_melody_goes_on_a_chord_charts_own_staff():
    draft = opened(score([harmony("C") + note("R"), harmony("G") + note("R")]), parts=())
    assert changed(draft, exported(spliced(draft, 4, 8, (5, 2, 71)))[0]) == [1]


def test_a_project_that_read_its_score_without_swing_leaves_other_bars_alone():
    data = (CASES / "swing_mark.musicxml").read_bytes()
    straight = read_musicxml(re.sub(rb"<swing>.*</swing>", b"", data), "")
    draft = spliced(start_draft(replace(straight, source=data)), 1, 2, (1, 0.5, 60), (1.5, 0.5, 62))
    root = parse_score(patch_score(draft, compressed=False)[0])
    assert changed(draft, root) == [0]
    assert form_of(root).startswith("GCDDB Swing / CBA")


def test_a_project_that_read_other_repeats_is_refused():
    song = replace(read_musicxml(formed("A / B D.C."), ""), source=formed("A / B"))
    with pytest.raises(UserError, match="earlier version"):
        patch_score(spliced(start_draft(song), 0, 4, (0, 4, 67)), compressed=False)


def test_a_timewise_score_leaves_partwise():
    bars = "".join(f'<measure number="{n}"><part id="P1">{SCALE}</part></measure>' for n in "12")
    bars = bars.replace("<note>", "<attributes><divisions>12</divisions></attributes><note>", 1)
    draft = opened(f"<score-timewise>{bars}</score-timewise>".encode())
    assert form_of(exported(spliced(draft, 4, 8, (4, 4, 67)))[0]) == "CDEF / G"


TANGLED = score(
    [
        time(4, 4) + note("G4", 1, lyric("a")),
        sign("|:") + sign("segno") + harmony("C") + SCALE,
        note("E4", 2, lyric("b") + lyric("c", 2)) + harmony("G") + note("D4", 2, TIE),
        sign("[1") + note("D4", 4, TIED) + sign("]1") + sign(":|"),
        sign("[2") + note("C4", 4, lyric("d")) + sign("]2") + sign("Fine"),
        note("A4", 1 / 3) * 3 + note("R", 3) + sign("D.S."),
    ]
)


@given(st.data())
def test_any_run_of_edits_reads_back(data):
    draft = opened(TANGLED)
    for _ in range(data.draw(st.integers(1, 3))):
        bars = st.integers(2, len(draft.sheet.grid.meters))
        start, end = draft.sheet.grid.span_of(bar := data.draw(bars), bar)
        match data.draw(st.sampled_from(["notes", "notes", "chord", "insert", "copy", "remove"])):
            case "notes":
                step = data.draw(st.sampled_from([1 / 4, 1 / 3]))
                cuts = sorted(data.draw(st.sets(st.integers(0, round(4 / step)), max_size=6)))
                notes = [(start + a * step, (b - a) * step, 70 + a) for a, b in pairwise(cuts)]
                draft = spliced(draft, start, end, *notes)
            case "chord":
                draft = replace(draft, sheet=draft.sheet.with_chord(Span(start + 2, end), Chord(5)))
            case kind:
                source = draft.sheet.grid.span_of(other := data.draw(bars), other).start
                length, source = (-4 if kind == "remove" else 4), source if kind == "copy" else None
                draft = edit_time(draft, TimeEdit(start, length, source))
    written = read_musicxml(patch_score(draft, compressed=False)[0], "")
    wanted = song_for_export(draft)
    assert scores.notes_of(written) == scores.notes_of(wanted)
    assert scores.chords_of(written) == scores.chords_of(wanted)
    assert [s.text for s in written.lyrics] == [s.text for s in wanted.lyrics] or "‿" in str(
        written.lyrics
    )


@pytest.mark.parametrize("edit", ["rhythm", "chord", "bars", "transpose"])
def test_real_scores_read_back_and_stay_valid(corpora, edit):
    for path in find_songs(corpora / "openewld")[::100] + find_songs(corpora / "lieder")[::600]:
        draft = scores.EDITS[edit](start_draft(read_song(path)), Random(path.name))
        data, _ = patch_score(draft, compressed=False)
        assert not list(scores.faults(draft, data, edit in ("bars", "transpose"))), path.name
