"""All of one editor's state, wired together."""

from PySide6.QtCore import QObject, Signal

from melodyeditor.document.document import Document
from melodyeditor.ui.preferences import Preferences
from melodyeditor.ui.state.audition import Audition
from melodyeditor.ui.state.candidates import Candidates
from melodyeditor.ui.state.devices import Devices
from melodyeditor.ui.state.models import Models
from melodyeditor.ui.state.note_editing import NoteEditing
from melodyeditor.ui.state.recording import Recording
from melodyeditor.ui.state.selection import Selection
from melodyeditor.ui.state.session import Session
from melodyeditor.ui.state.transport import Transport
from melodyeditor.ui.theme import Theme


class Editor(QObject):
    changed = Signal()  # anything but the playhead
    closing = Signal()

    def __init__(self, parent: QObject, document: Document) -> None:
        super().__init__(parent)
        self.preferences = Preferences()
        self.theme = Theme(self, self.preferences.text("theme", "System"))
        self.devices = Devices(self, self.preferences)
        self.models = Models(self, self.preferences)
        self.session = session = Session(self, document)
        self.selection = selection = Selection(session)
        self.candidates = candidates = Candidates(session, selection, self.models)
        self.audition = audition = Audition(session, selection, candidates)
        self.transport = transport = Transport(session, selection, audition, self.devices.player)
        self.editing = NoteEditing(session, selection, audition, transport)
        self.recording = Recording(
            session, selection, audition, transport, self.editing, self.devices
        )
        for signal in (
            session.changed,
            selection.span_changed,
            selection.notes_changed,
            candidates.listed,
            audition.previewed,
            transport.changed,
            self.recording.changed,
            self.models.changed,
            self.theme.changed,
        ):
            signal.connect(self.changed)

    @property
    def document(self) -> Document:
        return self.session.document

    def start(self) -> None:
        """What can wait until the notes are on screen."""
        self.devices.player.start()
        self.models.use(self.models.path)
        self.transport.load()

    def open(self, document: Document) -> None:
        self.transport.stop()
        self.selection.clear()
        self.session.open(document)

    def close(self) -> None:
        self.closing.emit()
        self.transport.stop()
        self.candidates.offers.close()
        self.models.worker.close()
        self.devices.close()
        self.preferences.sync()
