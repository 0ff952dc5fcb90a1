"""A lead sheet as a PDF: Verovio engraves the systems and Typst sets them on pages."""

import json
import re

import typst
from lxml.etree import Element, tostring

from melodyeditor.music.draft import Draft
from melodyeditor.notation.engraving import engrave, take_opening_tempo
from melodyeditor.notation.layout import lay_out
from melodyeditor.notation.lead_sheet import remark, written_bars
from melodyeditor.notation.score import score_element

_FONT = "Libertinus Serif"  # comes with Typst, which looks among the system's for other scripts
_WIDTH = 1950  # in Verovio's units; across an A4 page it makes a staff 6.7 mm high
_LEAST_FILL = 0.4  # a section starts a new line if the one before is this full
_PAPERS = {"a4": "a4", "letter": "us-letter"}
# Reading the system's fonts is slow, and only other letters and signs than these need them.
_OTHER_SCRIPT = re.compile("[^\0-\u017f‘’“”–—…♩♭♮♯]")
# The song's text arrives as data, so none of it is read as markup.
_TEMPLATE = b"""
#let sheet = json(bytes(sys.inputs.sheet))
#set document(title: sheet.title, date: none)
#set page(paper: sheet.paper, margin: (x: 14mm, y: 18mm), header: context {
  let page = counter(page).get().first()
  if page > 1 [#emph(sheet.title) #h(1fr) #page] else [#sheet.instrument]
})
#align(center, text(22pt, sheet.title))
#strong(sheet.tempo) #h(1fr) #emph(sheet.remark)
#for system in sheet.systems { block(spacing: 3mm, image(bytes(system), width: 100%)) }
"""


def pdf(draft: Draft, transposition: str = "C", paper_size: str = "a4") -> bytes:
    """The lead sheet on "a4" or "letter", for a "C", "Bb" or "Eb" instrument."""
    layout = lay_out(draft, transposition)
    score = score_element(layout, written_bars(draft, layout))
    tempo = take_opening_tempo(score)
    for measure in score.xpath("part/measure[position() > 1][direction//rehearsal]"):
        measure.insert(0, Element("print", {"new-system": "yes"}))
    systems = engrave(
        score,
        _FONT,
        {
            "pageWidth": _WIDTH,
            "breaks": "smart",
            "breaksSmartSb": _LEAST_FILL,
            "breaksNoWidow": True,
        },
    )
    sheet = {
        "paper": _PAPERS[paper_size],
        "title": draft.song.title,
        "instrument": "" if transposition == "C" else f"{transposition[0]}♭ instruments",
        "tempo": tempo,
        "remark": remark(draft),
        "systems": [tostring(system, encoding="unicode") for system in systems],
    }
    data = json.dumps(sheet, ensure_ascii=False)
    is_latin = not _OTHER_SCRIPT.search(data)
    return typst.compile(_TEMPLATE, sys_inputs={"sheet": data}, ignore_system_fonts=is_latin)
