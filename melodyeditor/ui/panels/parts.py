"""The parts: which are the melody, mute and solo, and each one's name, sound and volume."""

from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QStandardItem, QStandardItemModel
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QFormLayout,
    QGridLayout,
    QLineEdit,
    QScrollArea,
    QSizePolicy,
    QSlider,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from melodyeditor.document.parts import part_labels
from melodyeditor.music.edits.arranging import volume_of
from melodyeditor.music.instruments import FAMILIES, FAMILY_SIZE, INSTRUMENTS, part_label
from melodyeditor.ui import dialogs
from melodyeditor.ui.controls import control, named, small_button
from melodyeditor.ui.state.editor import Editor
from melodyeditor.ui.workspace import Workspace

SWITCHES = {"muted": "Mute", "soloed": "Solo"}


def _instrument_box() -> QComboBox:
    """Each family under a heading. An instrument's data is its program."""
    box = QComboBox(maxVisibleItems=24)
    rows, bold = QStandardItemModel(box), box.font()
    bold.setBold(True)
    for program, name in enumerate(INSTRUMENTS):
        if program % FAMILY_SIZE == 0:
            rows.appendRow(heading := QStandardItem(FAMILIES[program // FAMILY_SIZE]))
            heading.setFont(bold)
            heading.setFlags(Qt.ItemFlag.NoItemFlags)
        rows.appendRow(instrument := QStandardItem(name))
        instrument.setData(program, Qt.ItemDataRole.UserRole)
    box.setModel(rows)
    return box


class PartDetails(QWidget):
    """Of whichever part was last clicked."""

    def __init__(self, editor: Editor, roll: QWidget) -> None:
        super().__init__()
        self._editor, self._roll = editor, roll
        self.part = editor.session.draft.part
        self.name = named(QLineEdit(), "The part's name")
        self.instrument = control(_instrument_box(), "The part's instrument")
        self.volume = control(QSlider(Qt.Orientation.Horizontal), "The part's volume")
        self.volume.setRange(0, 127)
        self.volume.setTracking(False)  # a drag is one undo step
        self.drums = control(QCheckBox("Its notes are drums"), "Whatever its channel suggests")
        form = QFormLayout(self)
        form.setContentsMargins(6, 0, 6, 4)
        form.addRow("Name", self.name)
        form.addRow("Sound", self.instrument)
        form.addRow("Volume", self.volume)
        form.addRow(self.drums)
        self.name.editingFinished.connect(self._rename)
        self.instrument.activated.connect(
            lambda: self._change("set_instrument", self.instrument.currentData())
        )
        self.volume.valueChanged.connect(partial(self._change, "set_volume"))
        self.drums.clicked.connect(lambda on: self._change("set_drums", on))

    def refresh(self) -> None:
        draft = self._editor.session.draft
        self.part = self.part if self.part < len(draft.song.parts) else draft.part
        part = draft.song.parts[self.part]
        self.name.setText(part_label(part))
        self.instrument.setCurrentIndex(self.instrument.findData(part.program))
        self.instrument.setEnabled(not part.drums)
        with QSignalBlocker(self.volume):
            self.volume.setValue(volume_of(draft.song, self.part))
        self.drums.setChecked(part.drums)
        self.drums.setEnabled(self.part not in draft.parts and not part.generated)

    def _rename(self) -> None:
        if self.name.isModified():
            self._change("rename", self.name.text())
        if self.name.hasFocus():
            self._roll.setFocus()

    def _change(self, edit: str, value: object) -> None:
        self._editor.session.attempt(getattr(self._editor.document.band, edit), self.part, value)
        self.refresh()


class PartsPanel(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._editor = editor = workspace.editor
        self._listed: object = None
        self.names: dict[int, QToolButton] = {}
        self.ticks: dict[int, QCheckBox] = {}
        self.switches: dict[tuple[str, int], QToolButton] = {}
        self._rows = QScrollArea(widgetResizable=True)
        self._rows.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.details = PartDetails(editor, workspace.view)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.addWidget(dialogs.plain_label("  Ticked parts are the melody."))
        column.addWidget(self._rows, 1)
        column.addWidget(self.details)
        editor.session.changed.connect(self._follow_song)
        editor.transport.changed.connect(self._show_state)
        self._follow_song()

    def _follow_song(self) -> None:
        song = self._editor.session.draft.song
        parts = zip(part_labels(song), song.parts, strict=True)
        listed = {
            index: (label, not (part.drums or part.generated))
            for index, (label, part) in enumerate(parts)
            if part.notes or not part.generated
        }
        if listed != self._listed:
            self._listed = listed
            self._relist(listed)
        self.details.refresh()
        self._show_state()

    def _relist(self, listed: dict[int, tuple[str, bool]]) -> None:
        self.names, self.ticks, self.switches = {}, {}, {}
        page = QWidget()
        grid = QGridLayout(page)
        grid.setSpacing(3)
        for row, (part, (label, can_sing)) in enumerate(listed.items()):
            tick = self.ticks[part] = control(QCheckBox(), f"{label} is part of the melody")
            tick.setEnabled(can_sing)
            tick.clicked.connect(partial(self._toggle_melody, part))
            name = small_button(dialogs.plain_title(label), f"Edit {label}", checkable=True)
            name.setAutoRaise(True)
            name.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
            name.clicked.connect(partial(self._choose, part))
            self.names[part] = name
            grid.addWidget(tick, row, 0)
            grid.addWidget(name, row, 1)
            for column, (field, text) in enumerate(SWITCHES.items(), start=2):
                switch = small_button(text, f"{text} {label}", checkable=True)
                switch.clicked.connect(partial(self._toggle, field, part))
                self.switches[field, part] = switch
                grid.addWidget(switch, row, column)
        grid.setColumnStretch(1, 1)
        grid.setRowStretch(len(listed), 1)
        if old := self._rows.takeWidget():
            old.deleteLater()  # one of its buttons may be what was clicked
        self._rows.setWidget(page)

    def _choose(self, part: int, _on: bool = False) -> None:
        self.details.part = part
        self._follow_song()

    def _toggle_melody(self, part: int, _on: bool = False) -> None:
        parts = self._editor.session.draft.parts
        parts = tuple(p for p in parts if p != part) if part in parts else (*parts, part)
        self._editor.session.attempt(self._editor.document.band.choose_melody, *parts)
        self._show_state()

    def _toggle(self, field: str, part: int, _on: bool = False) -> None:
        transport = self._editor.transport
        transport.remix(**{field: getattr(transport.mix, field) ^ {part}})

    def _show_state(self) -> None:
        for (field, part), switch in self.switches.items():
            switch.setChecked(part in getattr(self._editor.transport.mix, field))
        for part, tick in self.ticks.items():
            tick.setChecked(part in self._editor.session.draft.parts)
            self.names[part].setChecked(part == self.details.part)
