"""The controls under the roll that steer the suggestions."""

from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import (
    QHBoxLayout,
    QLabel,
    QSlider,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from melodyeditor.document.controls import SLIDERS, SWITCHES
from melodyeditor.ui.actions.menus import Menus
from melodyeditor.ui.controls import PitchBox, control, small_button
from melodyeditor.ui.state.editor import Editor

NOTCHES = 4  # each way from the middle
RANGE_TIP = "No note outside these two. While this is off, candidates may pass them."


class SteeringPanel(QWidget):
    def __init__(self, editor: Editor, menus: Menus) -> None:
        super().__init__()
        self._editor, self._candidates = editor, editor.candidates
        self.sliders: dict[str, QSlider] = {}
        self.keeps: dict[str, QToolButton] = {}
        upper, lower = QHBoxLayout(), QHBoxLayout()
        for field, (less, more) in SLIDERS.items():
            slider = self.sliders[field] = _slider(f"{less} or {more.lower()} than the original")
            slider.setRange(-NOTCHES, NOTCHES)
            slider.valueChanged.connect(partial(self._slide, field))
            for widget in (QLabel(less), slider, QLabel(more)):
                upper.addWidget(widget)
            upper.addSpacing(10)
        self.skeleton = _slider("Take away the lesser notes, level by level")
        self.skeleton.valueChanged.connect(editor.audition.simplify)
        upper.addStretch()
        upper.addWidget(QLabel("Simplify"))
        upper.addWidget(self.skeleton)

        lower.addWidget(QLabel("Keep"))
        for field, (text, tip) in SWITCHES.items():
            keep = self.keeps[field] = small_button(text, f"Keep {text}", tip, checkable=True)
            keep.clicked.connect(lambda on, field=field: self._candidates.steer(**{field: on}))
            lower.addWidget(keep)
        lower.addSpacing(10)
        self.in_range = small_button("Range", "Keep to the singer's range", RANGE_TIP, True)
        self.in_range.clicked.connect(self._hold_range)
        lower.addWidget(self.in_range)
        self.lowest, self.highest = (self._pitch_box(end) for end in ("lowest", "highest"))
        lower.addWidget(self.lowest)
        lower.addWidget(self.highest)
        self.fit = menus.button("transpose")  # shown while some notes are out of range
        self.fit.defaultAction().setIconText("Fit…")
        lower.addWidget(self.fit)
        lower.addStretch()
        self._reset = menus.button("reset")
        self._reset.defaultAction().setIconText("Reset")
        analogy = menus.button("analogy")
        analogy.defaultAction().setIconText("Same way")
        lower.addWidget(analogy)
        lower.addWidget(self._reset)

        column = QVBoxLayout(self)
        column.setContentsMargins(8, 6, 4, 6)
        column.setSpacing(4)
        column.addLayout(upper)
        column.addLayout(lower)

    def refresh(self) -> None:
        steering, pitches = self._candidates.steering, self._editor.session.draft.pitch_range
        for field, slider in self.sliders.items():
            with QSignalBlocker(slider):
                slider.setValue(round(getattr(steering, field) * NOTCHES))
        for field, keep in self.keeps.items():
            keep.setChecked(getattr(steering, field))
        key = self._editor.session.draft.sheet.keys.values[0]
        for box, pitch in zip(
            (self.lowest, self.highest), steering.pitch_range or pitches, strict=True
        ):
            box.show_pitch(pitch, key)
            _set_faint(box, steering.pitch_range is None)
        self.in_range.setChecked(steering.pitch_range is not None)
        low, high = steering.pitch_range or pitches
        self.fit.setVisible(pitches[0] < low or high < pitches[1])
        with QSignalBlocker(self.skeleton):
            self.skeleton.setRange(0, max(len(self._candidates.offer.skeleton) - 1, 0))
            self.skeleton.setValue(self._editor.audition.level)
        self.skeleton.setEnabled(self.skeleton.maximum() > 0)

    def _slide(self, field: str, notch: int) -> None:
        self._candidates.steer(**{field: notch / NOTCHES})

    def _pitch_box(self, end: str) -> PitchBox:
        box = PitchBox(end)
        box.activated.connect(self._set_range)
        return box

    def _hold_range(self, on: bool) -> None:
        self._candidates.steer(pitch_range=self._editor.session.draft.pitch_range if on else None)

    def _set_range(self) -> None:
        low, high = sorted(box.pitch for box in (self.lowest, self.highest))
        self._candidates.steer(pitch_range=(low, high))


def _set_faint(box: PitchBox, is_faint: bool) -> None:
    """It still works, so it is not disabled."""
    palette, role = QPalette(), QPalette.ColorRole
    for text in (role.ButtonText, role.Text) if is_faint else ():
        palette.setColor(text, palette.color(QPalette.ColorGroup.Disabled, text))
    box.setPalette(palette)


def _slider(tip: str) -> QSlider:
    slider = control(QSlider(Qt.Orientation.Horizontal), tip)
    slider.setPageStep(1)
    slider.setMinimumWidth(44)
    slider.setMaximumWidth(130)
    return slider
