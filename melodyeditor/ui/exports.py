"""Handing over what is being heard: as MIDI, audio, a score or a printed sheet."""

from enum import Enum
from pathlib import Path

from PySide6.QtCore import QLocale
from PySide6.QtWidgets import QWidget

from melodyeditor.document import exporting
from melodyeditor.document.exporting import Export, Instrument
from melodyeditor.document.paper_size import PAPER_SIZES, PaperSize, usual_paper_size
from melodyeditor.progress import Progress
from melodyeditor.ui import dialogs
from melodyeditor.ui.files import Files
from melodyeditor.ui.state.editor import Editor

KINDS = {
    ".mid": "MIDI",
    ".wav": "WAV audio",
    ".musicxml": "MusicXML",
    ".pdf": "PDF",
    ".txt": "Text",
}


class Scope(Enum):
    """How much to hand over, and what its file is called."""

    SONG = "edited"
    MELODY = "melody"
    SPAN = "span"
    SPAN_WITH_BAND = "span with band"


class Exports:
    def __init__(
        self, window: QWidget, editor: Editor, files: Files, jobs: dialogs.LongJobs
    ) -> None:
        self._window, self._editor, self._files, self._jobs = window, editor, files, jobs

    @property
    def trying(self) -> str:
        """What an export holds that the song does not yet, such as "candidate 3"."""
        audition = self._editor.audition
        if entry := audition.current:
            return f"candidate {entry.label}" if entry.kind == "suggested" else entry.label.lower()
        return "another chord" if audition.chord else ""

    @property
    def paper_size(self) -> PaperSize:
        chosen = self._editor.preferences.text("paper_size")
        known = (size for size in PAPER_SIZES if size == chosen)
        return next(known, None) or usual_paper_size(QLocale.system().name())

    def name(self, scope: Scope, suffix: str = ".mid", instrument: Instrument = "C") -> str:
        document = self._editor.document
        labels = [document.draft.version, self.trying and f"with {self.trying}"]
        if suffix in (".mid", ".musicxml"):
            labels.insert(0, scope.value.replace("span", self._editor.selection.name))
        labels.append(f"in {instrument}" * (instrument != "C"))
        label = ", ".join(filter(None, labels))
        return dialogs.file_name(f"{document.title}{label and f' ({label})'}") + suffix

    def midi(self, scope: Scope) -> bytes:
        return exporting.midi(self._prepared(scope)).data

    def export(
        self, scope: Scope = Scope.SONG, suffix: str = ".mid", instrument: Instrument = "C"
    ) -> None:
        trying, document = self.trying, self._editor.document
        export = self._prepared(scope, instrument)
        path = self._choose_target(self._files.folder / self.name(scope, suffix, instrument))
        if path is None:
            return

        def job(progress: Progress) -> tuple[str, ...]:
            return document.write(path, export.watched(progress), overwrite=True)

        def done(warnings: tuple[str, ...]) -> None:
            self.announce("Exported", str(path), trying)
            if warnings:
                dialogs.tell(self._window, f"“{path.name}” was written.", "\n".join(warnings))

        self._jobs.run(f"Writing {path.name}", job, done)

    def announce(self, verb: str, file: str, trying: str) -> None:
        note = trying and f". It has {trying}, which is not spliced yet"
        self._editor.session.announced.emit(f"{verb} {file}{note}")

    def _prepared(self, scope: Scope, instrument: Instrument = "C") -> Export:
        editor = self._editor
        return editor.document.prepare_export(
            editor.audition.preview(),
            span=editor.selection.span if scope in (Scope.SPAN, Scope.SPAN_WITH_BAND) else None,
            melody_only=scope in (Scope.MELODY, Scope.SPAN),
            instrument=instrument,
            paper_size=self.paper_size,
            mix=editor.transport.mix,
            synth=editor.devices.output,
        )

    def _choose_target(self, proposal: Path) -> Path | None:
        kind = KINDS[proposal.suffix]
        path = dialogs.choose_target(self._window, f"Export {kind}", proposal, kind)
        if path and self._editor.document.is_source(path):
            answer = dialogs.ask(
                self._window,
                f"“{path.name}” is the song that this work started from. Overwrite it?",
                "The song as it was will be gone from that file.",
                *("Keep it", "Overwrite", "Cancel"),
            )
            if answer != "Overwrite":
                return self._choose_target(proposal) if answer == "Keep it" else None
        return path
