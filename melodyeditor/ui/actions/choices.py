"""Lists to choose from, made afresh whenever a menu or a combo box shows them."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from melodyeditor.document.accompaniment import SILENT, backing_style
from melodyeditor.document.paper_size import PAPER_SIZES
from melodyeditor.document.parts import part_labels
from melodyeditor.formats.midi.reader import text_sample
from melodyeditor.formats.midi.text import ENCODINGS
from melodyeditor.music.backing.styles import STYLES, styles_for
from melodyeditor.music.harmony.tonality import WRITTEN_KEYS
from melodyeditor.playback.outputs import Output
from melodyeditor.ui import dialogs
from melodyeditor.ui.actions.command import Choice
from melodyeditor.ui.exports import Scope
from melodyeditor.ui.files import DEMOS
from melodyeditor.ui.forms import prompts
from melodyeditor.ui.state.note_editing import SNAPS
from melodyeditor.ui.theme import SCHEMES
from melodyeditor.ui.workspace import Workspace

SPEEDS = (0.5, 0.6, 0.7, 0.8, 0.9, 1.0)


def recent_files(w: Workspace) -> Iterator[Choice]:
    for path in w.editor.preferences.paths("recent"):
        yield Choice(f"{path.name}  —  {path.parent}", partial(w.files.open, path))


def demos(w: Workspace) -> Iterator[Choice]:
    for path in sorted(DEMOS.glob("*.mid")):
        yield Choice(path.stem, partial(w.files.open, path))


def encodings(w: Workspace) -> Iterator[Choice]:
    song = w.document.draft.song
    if current := song.encoding:
        for label, codec in ENCODINGS.items():
            label += f"  —  {sample}" if (sample := text_sample(song.source, codec)) else ""
            yield Choice(label, partial(w.document.band.set_encoding, codec), codec == current)


def melodies(w: Workspace) -> Iterator[Choice]:
    draft, band = w.document.draft, w.document.band
    labels = part_labels(draft.song)
    if len(draft.parts) > 1:
        together = " + ".join(labels[part] for part in draft.parts)
        yield Choice(together, partial(band.choose_melody, *draft.parts), True)
    for index, part in enumerate(draft.song.parts):
        if not part.drums and not part.generated:
            yield Choice(labels[index], partial(band.choose_melody, index), (index,) == draft.parts)
    yield Choice("A new, empty melody", band.add_melody)


def backings(w: Workspace) -> Iterator[Choice]:
    draft = w.document.draft
    labels = {style: STYLES[style] for style in styles_for(draft.sheet.grid.meters[-1])}
    for style, label in {SILENT: "None", **labels}.items():
        choose = partial(w.document.harmony.set_backing, style)
        yield Choice(label, choose, style == backing_style(draft.song))


def versions(w: Workspace) -> Iterator[Choice]:
    versions = w.document.versions
    for name in versions.names:
        yield Choice(name, partial(versions.switch, name), name == versions.current)


def versions_to_delete(w: Workspace) -> Iterator[Choice]:
    for other in w.document.draft.other_versions:
        yield Choice(other.version, partial(w.document.versions.delete, other.version))


def transposed_sheets(w: Workspace) -> Iterator[Choice]:
    export = partial(w.exports.export, Scope.SONG, ".pdf")
    yield Choice("In B♭, for trumpet, clarinet or tenor sax…", partial(export, "Bb"))
    yield Choice("In E♭, for alto or baritone sax…", partial(export, "Eb"))


def paper_sizes(w: Workspace) -> Iterator[Choice]:
    for size, label in PAPER_SIZES.items():
        choose = partial(w.editor.preferences.setValue, "paper_size", size)
        yield Choice(label, choose, size == w.exports.paper_size)


def keys(w: Workspace) -> Iterator[Choice]:
    """Of the selected span, since a song may change key."""
    time = span.start if (span := w.editor.selection.span) else 0.0
    current = w.editor.session.draft.sheet.keys.at(time)
    for key in WRITTEN_KEYS:
        yield Choice(
            str(key), partial(prompts.key, w.window, w.editor, key, time), str(key) == str(current)
        )


def snaps(w: Workspace) -> Iterator[Choice]:
    editing = w.editor.editing
    for label, steps in SNAPS.items():
        choose = partial(setattr, editing, "snap_steps", steps)
        yield Choice(label, choose, steps == editing.snap_steps)


def stars(w: Workspace) -> Iterator[Choice]:
    session, audition = w.editor.session, w.editor.audition
    for star in sorted(session.draft.track.stars):
        text = f"{session.where(star.span).capitalize()}, {len(star.notes)} notes"
        yield Choice(text, partial(audition.go_to, star))


def models(w: Workspace) -> Iterator[Choice]:
    models = w.editor.models
    yield Choice("Bundled model", partial(models.use, None), models.path is None)
    for path in models.known:
        yield Choice(path.stem, partial(models.use, path), path == models.path)
    yield Choice("Another model…", w.model_files.choose)


def speeds(w: Workspace) -> Iterator[Choice]:
    transport = w.editor.transport
    for speed in SPEEDS:
        choose = partial(transport.remix, speed=speed)
        yield Choice(f"{speed:.0%}", choose, speed == transport.mix.speed)


def outputs(w: Workspace) -> Iterator[Choice]:
    devices = w.editor.devices

    def choose_soundfont() -> None:
        if path := dialogs.choose_file(
            w.window, "SoundFont", Path.home(), "SoundFonts (*.sf2 *.sf3)"
        ):
            w.editor.preferences.remember("soundfonts", path)
            devices.choose_output(Output("soundfont", str(path)))

    fonts = [Output("soundfont", str(path)) for path in w.editor.preferences.paths("soundfonts")]
    for output in dict.fromkeys([*devices.ports.outputs, *fonts, devices.output]):
        yield Choice(output.label, partial(devices.choose_output, output), output == devices.output)
    yield Choice("A SoundFont…", choose_soundfont)
    yield Choice("Look for ports again", devices.player.refresh_ports)


def keyboards(w: Workspace) -> Iterator[Choice]:
    devices = w.editor.devices
    for port in (None, *devices.ports.inputs):
        choose = partial(devices.choose_keyboard, port)
        yield Choice(port.label if port else "None", choose, port == devices.keyboard)


def themes(w: Workspace) -> Iterator[Choice]:
    def choose(scheme: str) -> None:
        w.editor.preferences.setValue("theme", scheme)
        w.editor.theme.choose(scheme)

    for scheme in SCHEMES:
        yield Choice(scheme, partial(choose, scheme), scheme == w.editor.theme.scheme)
