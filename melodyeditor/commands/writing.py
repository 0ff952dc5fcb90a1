"""Writing OUT, but never over the composer's work."""

from argparse import Namespace
from pathlib import Path
from typing import Any

from melodyeditor.commands.output import Report, naming, show_progress
from melodyeditor.document.document import Document
from melodyeditor.document.paper_size import usual_paper_size
from melodyeditor.errors import UserError
from melodyeditor.formats.project import PROJECT_SUFFIX
from melodyeditor.formats.songs import SONG_SUFFIXES


def write_song(song: Document, options: Namespace, **choices: Any) -> Report:
    target: Path = options.output
    with naming(target):
        warnings = song.export(
            target,
            options.overwrite,
            instrument=options.instrument,
            paper_size=options.paper_size or usual_paper_size(),
            progress=show_progress,
            **choices,
        )
    return {"output": str(target), "warnings": [*song.warnings, *warnings]}


def check_target(target: Path, *sources: Path | None) -> None:
    """For a model or its vectors, before the minutes that making them may take."""
    with naming(target):
        if not target.parent.is_dir():
            raise UserError("its folder does not exist")
        is_source = any(source and source.resolve() == target.resolve() for source in sources)
        if is_source or target.suffix.lower() in (*SONG_SUFFIXES, PROJECT_SUFFIX):
            raise UserError("this names a song or a source; choose another output")
