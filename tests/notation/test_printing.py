import re
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import pytest
from lxml import etree

from melodyeditor.analysis.seeding import start_draft
from melodyeditor.cli import main
from melodyeditor.formats.songs import read_song
from melodyeditor.music.notes import Note
from melodyeditor.music.song import Part, Song
from melodyeditor.notation.engraving import NAMESPACES, SVG
from melodyeditor.notation.layout import lay_out
from melodyeditor.notation.printing import pdf
from melodyeditor.notation.systems import engrave_system, line_breaks
from tests.notation.sheets import ballad
from tests.songs import KITE

TYPE_HEIGHT = 405


def texts(draft, bars):
    svg = etree.fromstring(engrave_system(draft, lay_out(draft), bars, 2000).svg)
    return {text.text: float(text.get("x")) for text in svg.iter(f"{SVG}text")}


def page_count(document):
    return len(re.findall(rb"/Type\s*/Page\b", document))


def test_a_long_song_runs_over_pages_and_prints_from_any_thread():
    notes = tuple(Note(step / 2, 0.5, 60 + step % 12) for step in range(500))
    with ThreadPoolExecutor(1) as thread:
        document = thread.submit(pdf, start_draft(Song((Part("Tune", notes),)))).result()
    assert document.startswith(b"%PDF")
    assert page_count(document) > 1


@pytest.mark.parametrize(
    ("locale", "options", "width"),
    [("en_US.UTF-8", [], 612), ("en_GB.UTF-8", [], 595), ("fr_CA", ["--paper-size", "a4"], 595)],
)
def test_the_paper_is_the_locales_unless_another_is_named(
    locale, options, width, tmp_path, monkeypatch
):
    monkeypatch.setenv("LC_ALL", locale)
    assert main(["export", str(KITE), "--bars", "5", "-o", str(tmp_path / "a.pdf"), *options]) == 0
    assert re.search(rb"/MediaBox ?\[0 0 %d" % width, (tmp_path / "a.pdf").read_bytes())


def test_a_title_is_never_markup_and_each_instrument_has_its_own_page():
    draft = ballad("#panic() $ [ <b>")
    documents = {pdf(draft, instrument) for instrument in ("C", "Bb", "C")}
    assert [page_count(document) for document in documents] == [1, 1]


def test_words_and_signs_are_plain_text_with_room_for_wide_letters():
    found = texts(ballad(words="月亮代表我的 心 <b>& Песня"), range(2))
    assert {"Verse", "<b>&", "Песня"} <= found.keys()
    assert "E7/G♯" in found
    assert (
        found["心"] - found["月亮代表我的"] > 6 * TYPE_HEIGHT
    )  # each is as wide as the type is high


def test_lines_hold_every_bar_and_know_where_each_note_is():
    draft = start_draft(read_song(KITE))
    lines = line_breaks(draft, 1500)
    assert [bar for line in lines for bar in line] == [*range(len(draft.sheet.grid.meters))]
    system = engrave_system(draft, lay_out(draft), lines[2], 1500)
    notes = draft.notes_in(draft.sheet.grid.span_of(lines[2].start + 1, lines[2].stop))
    places = [system.place(note.onset) for note in notes]
    assert 0 < places[0] < places[-1] < 1500
    assert [system.time(place) for place in places] == pytest.approx([n.onset for n in notes])


def test_a_short_song_on_one_line_shows_every_bar():
    draft = ballad()
    system = engrave_system(draft, lay_out(draft), range(9), 1500)
    assert system.svg.count(b'class="measure"') == 9


@pytest.mark.parametrize("width", [1400, 2000, 2800])
def test_no_line_is_squeezed_until_its_words_run_together(width):
    draft = start_draft(read_song(KITE))
    for line in line_breaks(draft, width):
        svg = etree.fromstring(engrave_system(draft, lay_out(draft), line, width).svg)
        words = svg.xpath("//s:g[@class='syl']/s:text", namespaces=NAMESPACES)
        for word, following in pairwise(words):
            if word.text in ("what", "with", "news", "from"):
                assert float(following.get("x")) - float(word.get("x")) > 2.1 * TYPE_HEIGHT
