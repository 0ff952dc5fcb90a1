"""A draft as a file of any format that the editor writes. The suffix decides which."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple, Self

from melodyeditor.document.editing.form import only_bars
from melodyeditor.document.handover import melody_alone, span_alone
from melodyeditor.document.paper_size import PaperSize, usual_paper_size
from melodyeditor.document.spans import bars_of
from melodyeditor.errors import UserError
from melodyeditor.formats.export import export_midi
from melodyeditor.formats.midi.chunks import is_midi
from melodyeditor.formats.midi.writer import write_midi
from melodyeditor.formats.project import PROJECT_SUFFIX
from melodyeditor.formats.songs import MIDI_SUFFIXES
from melodyeditor.music.draft import Draft
from melodyeditor.music.notes import Span
from melodyeditor.music.song import Song
from melodyeditor.playback.outputs import BUILT_IN, Mix, Output
from melodyeditor.progress import Progress, unwatched

Instrument = Literal["C", "Bb", "Eb"]

# What a musician might hope for, beyond the formats that Python's own table knows.
_OTHER_MUSIC = ".flac .ogg .oga .m4a .wma .mscz .mscx .sib .mus .musx .ly .abc .mei .gp .gp5 .als"


@dataclass(frozen=True)
class Export:
    """What to hand over."""

    draft: Draft
    span: Span | None = None  # or the whole song
    melody_only: bool = False
    instrument: Instrument = "C"  # that a lead sheet is written for
    paper_size: PaperSize = field(default_factory=usual_paper_size)  # of a PDF
    mix: Mix = field(default_factory=Mix)  # of audio
    synth: Output = BUILT_IN  # that plays audio
    progress: Progress = unwatched

    def watched(self, progress: Progress) -> Self:
        return replace(self, progress=progress)

    @property
    def is_whole(self) -> bool:
        return self.span is None and not self.melody_only

    @property
    def song(self) -> Song:
        if self.span:
            return span_alone(self.draft, self.span, with_band=not self.melody_only)
        return melody_alone(self.draft) if self.melody_only else self.draft.song


class Exported(NamedTuple):
    data: bytes
    warnings: tuple[str, ...] = ()


def midi(export: Export) -> Exported:
    return Exported(export_midi(export.draft) if export.is_whole else write_midi(export.song))


def wav(export: Export) -> Exported:
    from melodyeditor.playback.render import render_wav

    song, draft, grid = export.song, export.draft, export.draft.sheet.grid
    sung = {(draft.song.parts[part].track, draft.song.parts[part].channel) for part in draft.parts}
    melody = tuple(i for i, part in enumerate(song.parts) if (part.track, part.channel) in sung)
    clicks = (grid.beats, grid.bar_lines) if export.span is None else None
    mix = export.mix._replace(melody=melody or (len(song.parts),))
    return Exported(render_wav(song, mix, export.synth, export.progress, clicks))


def musicxml(export: Export, compressed: bool = False) -> Exported:
    """A score goes back as it came, with its edits. Anything else becomes a lead sheet."""
    from melodyeditor.notation import lead_sheet

    source = export.draft.song.source
    if export.is_whole and export.instrument == "C" and source and not is_midi(source):
        from melodyeditor.notation.patch import patch_score

        return Exported(*patch_score(export.draft, compressed))
    score = lead_sheet.musicxml(_shown(export), export.instrument)
    return Exported(lead_sheet.mxl(score) if compressed else score)


def pdf(export: Export) -> Exported:
    from melodyeditor.notation import printing

    return Exported(printing.pdf(_shown(export), export.instrument, export.paper_size))


def chart(export: Export) -> Exported:
    from melodyeditor.notation.chart import chart

    return Exported(chart(_shown(export)).encode())


def _shown(export: Export) -> Draft:
    return (
        only_bars(export.draft, bars_of(export.draft, export.span)) if export.span else export.draft
    )


WRITERS: Mapping[str, Callable[[Export], Exported]] = {
    **dict.fromkeys(MIDI_SUFFIXES, midi),
    ".wav": wav,
    ".musicxml": musicxml,
    ".xml": musicxml,
    ".mxl": partial(musicxml, compressed=True),
    ".pdf": pdf,
    ".txt": chart,
}


def writer_for(path: Path) -> Callable[[Export], Exported]:
    """A name such as "take.2", whose ending names no format, is MIDI."""
    suffix = path.suffix.lower()
    if suffix in WRITERS:
        return WRITERS[suffix]
    import mimetypes

    if suffix in _OTHER_MUSIC.split() or suffix in mimetypes.types_map:
        known = f"{', '.join(WRITERS)} or {PROJECT_SUFFIX}"
        raise UserError(f"the editor does not write {suffix}; name it {known}")
    return midi


def as_heard(draft: Draft, mix: Mix) -> Draft:
    """Without the parts of our own making that are muted. A file's own parts always stay."""
    song = draft.song
    for index, part in enumerate(song.parts):
        if part.generated and not mix.audible(index):
            song = song.with_notes(index, ())
    return replace(draft, song=song)
