"""Every command, once. Menus, the toolbar, tooltips and the shortcut sheet are made from this."""

import sys
from collections.abc import Callable, Iterator
from typing import Any, cast

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QWidget

from melodyeditor.music.notes import Span
from melodyeditor.ui import dialogs
from melodyeditor.ui.actions import choices
from melodyeditor.ui.actions.command import Choices, Command, Table
from melodyeditor.ui.actions.shortcuts import ShortcutSheet
from melodyeditor.ui.desktop import listing
from melodyeditor.ui.exports import Scope
from melodyeditor.ui.forms import prompts
from melodyeditor.ui.state.editor import Editor
from melodyeditor.ui.state.selection import Tool
from melodyeditor.ui.workspace import Workspace

Standard = QKeySequence.StandardKey


def _span(w: Workspace) -> Span | None:
    return w.editor.selection.span


def _tried(w: Workspace) -> object:
    return w.editor.audition.current


def _notes(w: Workspace) -> object:
    return w.editor.editing.targets or _tried(w)


def _up_or_down(w: Workspace, direction: int) -> None:
    if w.editor.selection.notes:
        w.editor.editing.transpose(-direction)
    else:
        w.editor.audition.step(direction)


def _revert(w: Workspace) -> None:
    if span := _span(w):
        w.document.revert(span)


def _stop(w: Workspace) -> None:
    w.editor.transport.stop()
    w.view.cancel_gesture()
    w.view.setFocus()


def _rewind(w: Workspace) -> None:
    w.editor.selection.clear()
    w.editor.transport.seek(0)
    w.view.pan(-w.view.frame.end)


def _record(w: Workspace) -> None:
    if (trouble := w.editor.devices.keyboard_trouble) and not w.editor.recording.span:
        dialogs.tell(w.window, *trouble)
    else:
        w.editor.recording.toggle()


def _search(w: Workspace) -> None:
    cast(Any, w.docks.open("library")).search()


def _about(w: Workspace) -> None:
    from importlib.metadata import version

    more = "Suggestions come from melody2vec (Hirai and Sawada, 2019). MIT licence."
    dialogs.tell(w.window, f"{dialogs.APP_NAME} {version('melodyeditor')}", more)


def _bars(w: Workspace) -> tuple[int, int]:
    return w.editor.selection.bars[0], w.editor.selection.bars[-1]


def _duplicate_bars(w: Workspace) -> None:
    w.document.form.duplicate_bars(*_bars(w))
    w.editor.selection.step(1)


def _has_bars(w: Workspace) -> object:
    return w.editor.selection.bars


def _from_bar(prompt: Callable[[QWidget, Editor, int], None]) -> Callable[[Workspace], None]:
    return lambda w: prompt(w.window, w.editor, prompts.first_bar(w.editor))


def _tool(tool: Tool, text: str, key: str, icon: str, tip: str) -> Command:
    return Command(
        tool.value, text, lambda w: w.editor.selection.use(tool), (key,),
        on=lambda w: w.editor.selection.tool is tool, icon=icon, tip=tip,
    )  # fmt: skip


def _mix(field: str, text: str, key: str, icon: str = "") -> Command:
    def on(w: Workspace) -> object:
        return getattr(w.editor.transport.mix, field)

    def run(w: Workspace) -> None:
        w.editor.transport.remix(**{field: not on(w)})

    return Command(field, text, run, (key,), on=on, icon=icon)


def _dock(name: str, text: str, key: str, tip: str = "") -> Command:
    return Command(
        name, text, lambda w: w.docks.toggle(name), (key,),
        on=lambda w: w.docks.is_open(name), tip=tip,
    )  # fmt: skip


# fmt: off
_LISTED = Command("listed", "List among my applications", lambda w: listing.toggle(w.window),
                  on=lambda _: listing.is_listed(),
                  tip="So that songs and projects open from the desktop")

MENUS: Table = {
    "&File": [
        Command("new", "New…", lambda w: w.files.new(), (Standard.New,),
                tip="Start a song from chords"),
        Command("open", "Open…", lambda w: w.files.choose_and_open(), (Standard.Open,),
                icon="open"),
        Choices("Open recent", choices.recent_files),
        Choices("Open a demo", choices.demos),
        None,
        Command("save", "Save project", lambda w: w.files.save(), (Standard.Save,)),
        Command("save_as", "Save project as…", lambda w: w.files.save_as(), ("Ctrl+Shift+S",)),
        None,
        Command("export", "Export MIDI…", lambda w: w.exports.export(Scope.SONG), ("Ctrl+E",),
                icon="export"),
        Command("export_melody", "Export the melody alone…",
                lambda w: w.exports.export(Scope.MELODY), ("Ctrl+Shift+E",)),
        Command("export_span", "Export the selected span…",
                lambda w: w.exports.export(Scope.SPAN), when=_span),
        Command("export_band", "Export the selected span with the band…",
                lambda w: w.exports.export(Scope.SPAN_WITH_BAND), when=_span),
        Command("render", "Render WAV…", lambda w: w.exports.export(suffix=".wav")),
        None,
        Command("export_pdf", "Export a lead sheet as PDF…",
                lambda w: w.exports.export(suffix=".pdf"), ("Ctrl+P",)),
        Choices("Export a transposed lead sheet", choices.transposed_sheets),
        Choices("Paper size", choices.paper_sizes),
        Command("export_score", "Export MusicXML…", lambda w: w.exports.export(suffix=".musicxml"),
                tip="A score that you opened goes back as it came, with your edits"),
        Command("export_chart", "Export words and chords as text…",
                lambda w: w.exports.export(suffix=".txt")),
        None,
        Choices("Text encoding", choices.encodings),
        None,
        *([] if sys.platform == "darwin" else [_LISTED]),  # macOS lists an app by itself
        Command("quit", "Quit", lambda w: w.window.close(), ("Ctrl+Q",)),
    ],
    "&Edit": [
        Command("undo", "Undo", lambda w: w.document.undo(), (Standard.Undo,),
                lambda w: w.editor.session.history.undo_name, icon="undo"),
        Command("redo", "Redo", lambda w: w.document.redo(), ("Ctrl+Shift+Z", "Ctrl+Y"),
                lambda w: w.editor.session.history.redo_name, icon="redo"),
        None,
        _tool(Tool.PHRASES, "Phrase tool", "1", "phrases",
              "Click a phrase, drag across several, or double-click for the line"),
        _tool(Tool.NOTES, "Note tool", "2", "pointer",
              "Select, move and resize notes; double-click to add one. Alt bypasses snap"),
        _tool(Tool.PENCIL, "Pencil", "3", "pencil", "Drag to draw a note. Alt bypasses snap"),
        Choices("Snap", choices.snaps),
        None,
        Command("cut", "Cut", lambda w: w.editor.editing.cut(), (Standard.Cut,), _notes),
        Command("copy", "Copy", lambda w: w.editor.editing.copy(), (Standard.Copy,), _notes),
        Command("paste", "Paste", lambda w: w.editor.editing.paste(), (Standard.Paste,),
                lambda w: w.editor.editing.clipboard),
        Command("delete", "Delete", lambda w: w.editor.editing.delete(), ("Del", "Backspace"),
                _notes),
        Command("select_all", "Select all notes", lambda w: w.editor.editing.select_all(),
                (Standard.SelectAll,)),
        Command("deselect", "Select nothing", lambda w: w.editor.selection.clear(), ("Ctrl+D",)),
        None,
        Command("semitone_up", "Up a semitone", lambda w: w.editor.editing.transpose(1),
                ("Alt+Up",), _notes),
        Command("semitone_down", "Down a semitone", lambda w: w.editor.editing.transpose(-1),
                ("Alt+Down",), _notes),
        Command("step_up", "Up a scale step", lambda w: w.editor.editing.transpose(degrees=1),
                ("Ctrl+Up",), _notes),
        Command("step_down", "Down a scale step",
                lambda w: w.editor.editing.transpose(degrees=-1), ("Ctrl+Down",), _notes),
        Command("octave_up", "Up an octave", lambda w: w.editor.editing.transpose(12),
                ("Shift+Up",), _notes),
        Command("octave_down", "Down an octave", lambda w: w.editor.editing.transpose(-12),
                ("Shift+Down",), _notes),
    ],
    "&Song": [
        Command("words", "Words…", lambda w: prompts.words(w.window, w.editor), ("W",),
                tip="Type or paste the words of the selection, or of the whole song"),
        Command("chords", "Type chords…", _from_bar(prompts.chords), ("H",),
                tip="From the selected bar on"),
        Choices("Backing", choices.backings),
        Command("add_melody", "Add a new melody part", lambda w: w.document.band.add_melody()),
        None,
        Command("transpose", "Transpose, or fit a singer…",
                lambda w: prompts.transposition(w.window, w.editor), ("Ctrl+T",)),
        Command("tempo", "Tempo…", lambda w: prompts.tempo(w.window, w.editor), ("T",)),
        Command("title", "Title…", lambda w: prompts.title(w.window, w.editor)),
        Command("meter", "Metre…", _from_bar(prompts.meter)),
        None,
        Command("insert_bars", "Insert bars…", _from_bar(prompts.insert_bars), ("Ctrl+I",)),
        Command("duplicate_bars", "Duplicate the selected bars",
                _duplicate_bars, ("Ctrl+Shift+D",), _has_bars),
        Command("delete_bars", "Delete the selected bars",
                lambda w: w.document.form.delete_bars(*_bars(w)), ("Ctrl+Del",), _has_bars),
        Command("section", "Start a section here…", _from_bar(prompts.section)),
        None,
        Command("new_version", "New version…", lambda w: prompts.new_version(w.window, w.editor),
                ("Ctrl+Shift+N",), tip="Keep the song as it stands, and go on in a copy"),
        Command("next_version", "Next version", lambda w: w.document.versions.switch_to_next(),
                ("X",), lambda w: w.document.draft.other_versions, tip="The song plays on"),
        Choices("Switch to version", choices.versions),
        Command("rename_version", "Name this version…",
                lambda w: prompts.version_name(w.window, w.editor)),
        Choices("Delete a version", choices.versions_to_delete),
    ],
    "&Phrase": [
        Command("next", "Next phrase", lambda w: w.editor.selection.step(1), ("Right",)),
        Command("previous", "Previous phrase", lambda w: w.editor.selection.step(-1), ("Left",)),
        Command("extend_right", "Extend to the right", lambda w: w.editor.selection.step(1, True),
                ("Shift+Right",)),
        Command("extend_left", "Extend to the left", lambda w: w.editor.selection.step(-1, True),
                ("Shift+Left",)),
        Command("line", "Select the whole line",
                lambda w: w.editor.selection.select_line(w.editor.selection.phrases[0]), ("L",),
                lambda w: w.editor.selection.phrases),
        Choices("Go to a starred candidate", choices.stars),
        None,
        Command("revert", "Revert to the original", _revert,
                ("Ctrl+R",), lambda w: w.editor.editing.can_revert),
        None,
        Command("split", "Split at the selected note",
                lambda w: w.document.phrasing.split(min(w.editor.selection.notes).onset), ("B",),
                lambda w: w.editor.selection.notes),
        Command("join", "Join the selected phrases",
                lambda w: w.document.phrasing.join(w.editor.selection.phrases), ("J",),
                lambda w: len(w.editor.selection.phrases) > 1),
        Command("cut_gpr", "Cut all phrases afresh", lambda w: w.document.phrasing.recut("gpr"),
                tip="A phrase ends on a note that is longer than its neighbours (the GPR rule)"),
        None,
        Command("simpler", "Simplify",
                lambda w: w.editor.audition.simplify(w.editor.audition.level + 1), ("]",), _span),
        Command("fuller", "Simplify less",
                lambda w: w.editor.audition.simplify(w.editor.audition.level - 1), ("[",), _span),
        Command("search", "Where have I heard this?", _search, (Standard.Find,),
                _span),
    ],
    "&Candidates": [
        Command("down", "Next candidate", lambda w: _up_or_down(w, 1), ("Down",),
                tip="With notes selected, moves them down a semitone"),
        Command("up", "Previous candidate", lambda w: _up_or_down(w, -1), ("Up",),
                tip="With notes selected, moves them up a semitone"),
        Command("compare", "Compare with the original", lambda w: w.editor.audition.compare(),
                ("A",), _span),
        None,
        Command("splice", "Splice", lambda w: w.editor.audition.splice(), ("Return", "Enter"),
                lambda w: w.editor.audition.can_splice(), tip="Put this candidate into the song"),
        Command("splice_all", "Splice into every repeat too",
                lambda w: w.editor.audition.splice(everywhere=True),
                ("Shift+Return", "Shift+Enter"),
                lambda w: w.editor.audition.can_splice(everywhere=True)),
        None,
        Command("star", "Star", lambda w: w.editor.audition.toggle_star(), ("S",), _tried,
                lambda w: w.editor.audition.current and w.editor.audition.current.star,
                "star", "Keep this candidate with the project"),
        Command("like", "More like this", lambda w: w.editor.audition.more_like_this(), ("M",),
                _tried),
        Command("analogy", "Vary it the same way",
                lambda w: w.editor.audition.vary_the_same_way(), ("V",),
                lambda w: _span(w) and w.editor.audition.last_splice,
                lambda w: w.editor.candidates.steering.analogy,
                tip="Change this phrase as your last splice changed that one"),
        Command("lock", "Lock the selected notes",
                lambda w: w.editor.candidates.toggle_lock(w.editor.selection.notes), ("K",),
                lambda w: w.editor.selection.notes,
                tip="Candidates keep them, and only the rest is written anew. Again unlocks"),
        Command("more", "Show more", lambda w: w.editor.candidates.show_more(), ("N",),
                lambda w: w.editor.candidates.offer.more),
        Command("reset", "Reset steering", lambda w: w.editor.candidates.reset_steering(), ("0",),
                lambda w: w.editor.candidates.is_steered),
        None,
        Choices("Model", choices.models),
        Command("train", "Train a model on your songs…", lambda w: w.model_files.train()),
    ],
    "P&lay": [
        Command("play", "Play or pause", lambda w: w.editor.transport.toggle(), ("Space",),
                icon="play"),
        Command("stop", "Stop and silence", _stop, ("Esc",),
                icon="stop"),
        Command("rewind", "Go to the start", _rewind, ("Home",)),
        Command("loop", "Loop the selected span",
                lambda w: w.editor.transport.set_loops(not w.editor.transport.loops), ("Ctrl+L",),
                on=lambda w: w.editor.transport.loops, icon="loop"),
        None,
        _mix("metronome", "Metronome", "C", "metronome"),
        _mix("melody_louder", "Melody louder", "Ctrl+Shift+L"),
        Choices("Speed", choices.speeds),
        None,
        Command("record", "Play a phrase in", _record, ("R",), _span,
                lambda w: w.editor.recording.span, "record",
                "Each pass of the loop becomes a starred candidate"),
        Command("quantise", "Quantise takes", lambda w: w.editor.recording.toggle_quantising(),
                on=lambda w: w.editor.recording.quantised),
        Choices("MIDI keyboard", choices.keyboards),
        Choices("Output", choices.outputs),
    ],
    "&View": [
        Command("zoom_in", "Zoom in", lambda w: w.view.zoom(1.4), ("Ctrl++", "Ctrl+=")),
        Command("zoom_out", "Zoom out", lambda w: w.view.zoom(1 / 1.4), ("Ctrl+-",)),
        Command("zoom_all", "Show the whole song", lambda w: w.view.fit_song(),
                ("Ctrl+0",)),
        Command("zoom_span", "Zoom to the selected span", lambda w: w.view.fit_selection(),
                ("Z",), _span),
        None,
        _dock("parts", "Parts", "Ctrl+1"),
        _dock("history", "History", "Ctrl+2"),
        _dock("library", "Library", "Ctrl+5"),
        _dock("staff", "Staff", "Ctrl+6", "The melody in notation, with its words and chords"),
        None,
        Choices("Theme", choices.themes),
    ],
    "&Research": [
        _dock("phrase_map", "Phrase map", "Ctrl+3",
              "The model's commonest phrases, with those that serve alike lying close"),
        _dock("matrix", "Self-similarity", "Ctrl+4",
              "How alike each two phrases of the song are, which shows its form"),
        Command("cut_lbdm", "Cut all phrases by LBDM", lambda w: w.document.phrasing.recut("lbdm"),
                tip="Another way to find phrases: where pitch, rhythm and rests change most"),
        None,
        Command("import_vectors", "Import word2vec vectors…",
                lambda w: w.model_files.import_vectors(),
                tip="Suggest from phrase vectors that were trained elsewhere"),
        Command("export_vectors", "Export word2vec vectors…",
                lambda w: w.model_files.export_vectors(), when=lambda w: w.editor.models.suggester,
                tip="Write the model's phrase vectors as text, for other tools"),
    ],
    "&Help": [
        Command("shortcuts", "Shortcuts", lambda w: ShortcutSheet(w.window, MENUS).show(),
                ("F1", "?")),
        Command("about", "About", lambda w: _about(w)),
    ],
}
# fmt: on

ROLL_MENU = ("line", "join", "split", "revert", "", "copy", "paste", "", "export_span", "search")


def commands() -> Iterator[Command]:
    return (item for items in MENUS.values() for item in items if isinstance(item, Command))
