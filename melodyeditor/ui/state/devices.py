"""The player, and the outputs and keyboards that it can reach."""

from PySide6.QtCore import QObject, QTimer, Signal

from melodyeditor.playback.outputs import BUILT_IN, Output
from melodyeditor.playback.player import (
    KeyboardChanged,
    Notice,
    OutputChanged,
    Played,
    Player,
    Ports,
)
from melodyeditor.ui.preferences import Preferences

POLL_MS = 30


class Devices(QObject):
    changed = Signal()
    noticed = Signal(str)
    played = Signal(object)

    def __init__(self, parent: QObject, preferences: Preferences) -> None:
        super().__init__(parent)
        self._preferences = preferences
        self.output = self._remembered("output") or BUILT_IN
        self.keyboard = self._remembered("keyboard")  # as chosen, whether or not it is open
        self._keyboard_closed = False
        self.ports = Ports((BUILT_IN,), ())
        self.player = Player(self.output, at_once=False)
        if self.keyboard:
            self.player.listen(self.keyboard)
        self._timer = QTimer(self, interval=POLL_MS)
        self._timer.timeout.connect(self.poll)
        self._timer.start()

    @property
    def keyboard_trouble(self) -> tuple[str, str] | None:
        """Why nothing can be recorded now, and what to do about it."""
        if self.keyboard is None or self.keyboard not in self.ports.inputs:
            advice = "Plug one in and choose it under Play → MIDI keyboard."
            return "No MIDI keyboard is connected.", advice
        if self._keyboard_closed:
            advice = "Close any other program that is using it, and it will open by itself."
            return f"The keyboard {self.keyboard.label} cannot be opened.", advice
        return None

    def choose_output(self, output: Output) -> None:
        self._preferences.setValue("output", list(output))
        self.player.select_output(output)

    def choose_keyboard(self, keyboard: Output | None) -> None:
        self.keyboard, self._keyboard_closed = keyboard, False
        self._preferences.setValue("keyboard", list(keyboard or ()))
        self.player.listen(keyboard)
        self.changed.emit()

    def poll(self) -> None:
        for event in self.player.poll():
            match event:
                case Ports():
                    self.ports = event
                    self.changed.emit()
                case OutputChanged():
                    self.output = event.output
                    self.changed.emit()
                case KeyboardChanged():
                    self._keyboard_closed = event.input is None
                    self.changed.emit()
                case Notice():
                    self.noticed.emit(event.text)
                case Played():
                    self.played.emit(event)

    def close(self) -> None:
        self._timer.stop()
        self.player.close()

    def _remembered(self, name: str) -> Output | None:
        match self._preferences.texts(name):
            case ["synth" | "soundfont" | "port" | "virtual" as kind, port, api]:
                return Output(kind, port, api)
        return None
