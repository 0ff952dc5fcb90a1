"""The window's handle on playback, which runs in a process of its own."""

from collections import deque
from time import perf_counter

from melodyeditor.music.notes import Floats, Span
from melodyeditor.music.song import Song
from melodyeditor.music.timeline import Tempo
from melodyeditor.playback import protocol
from melodyeditor.playback.connection import Connection
from melodyeditor.playback.events import (
    Event,
    KeyboardChanged,
    Lack,
    Notice,
    OutputChanged,
    Played,
    Ports,
)
from melodyeditor.playback.outputs import BUILT_IN, Mix, Output
from melodyeditor.playback.tables import Difference, SongTables

__all__ = [
    "Event",
    "KeyboardChanged",
    "Mix",
    "Notice",
    "OutputChanged",
    "Played",
    "Player",
    "Ports",
]

SMALL_DELTA = 500  # notes and controls that are quicker to send than to hand to a thread
SHORT_LIFE = 10.0  # seconds; a process that dies younger may be dying of what we send it
MOST_SHORT_LIVES = 3


class Player:
    """Every method returns at once. Use it from one thread, and call `poll` often."""

    def __init__(self, output: Output = BUILT_IN, at_once: bool = True) -> None:
        """Unless `at_once`, it only notes what it is told until `start`."""
        # All that a new process must be told, should this one die.
        self._output = output
        self._input: Output | None = None
        self._song: Song | None = None
        self._mix = Mix()
        self._clicks: protocol.Clicks | None = None
        self._play: protocol.Play | None = None

        self._moved_at = 0  # the number of the last command that moved the playhead
        self._old_tempos: deque[tuple[int, Tempo]] = deque()  # each with the command that ends it
        self._short_lives = 0
        self._told: set[Lack] = set()
        self._connection: Connection | None = None
        self._closed = False
        if at_once:
            self.start()

    def start(self) -> None:
        if not (self._connection or self._closed):
            self._spawn()

    @property
    def position(self) -> float | None:
        """The quarter note that is being heard, or None when stopped."""
        place = self._place()
        return None if place is None else place[0]

    @property
    def lap(self) -> int:
        """How often the loop has gone round since `play`."""
        place = self._place()
        return 0 if place is None else place[1]

    @property
    def pid(self) -> int | None:
        return self._connection.process.pid if self._connection else None

    def set_song(self, song: Song) -> None:
        """Sends only what differs from the last song. Notes that both share play on unbroken."""
        old, self._song = self._song, song
        if self._connection is None:
            return
        if old is None:
            self._connection.send_later(lambda: SongTables.of(song))
        elif (difference := Difference(old, song)).size > SMALL_DELTA:
            self._connection.send_later(difference.delta)
        elif difference:
            self._connection.send(difference.delta())
        if old and old.tempo != song.tempo:
            self._old_tempos.append((self._connection.sent, old.tempo))

    def set_mix(self, mix: Mix) -> None:
        if mix != self._mix:
            self._mix = mix
            self._send(mix)

    def set_clicks(self, beats: Floats, bar_lines: Floats) -> None:
        """Where the metronome ticks; it accents the bar lines."""
        self._clicks = protocol.Clicks(beats, bar_lines)
        self._send(self._clicks)

    def play(self, start: float, loop: Span | None = None, until: float | None = None) -> None:
        """Starts, or seeks. With no loop it stops at `until`, or else at the song's end."""
        self._begin(protocol.Play(max(start, 0.0), loop, until))

    def set_loop(self, loop: Span | None) -> None:
        """Changes the loop of what is playing. A playhead already past it goes to its start."""
        if self._play:
            self._play = self._play._replace(loop=loop)
            self._send(protocol.Loop(loop))

    def pause(self) -> None:
        """Stops, and lets the notes die away."""
        self._play = None
        self._send(protocol.Pause())

    def silence(self) -> None:
        """Stops, and cuts off every sound on every channel."""
        self._play = None
        self._send(protocol.Silence())

    def touch(self, part: int, pitch: int, velocity: int) -> None:
        """Sounds one note briefly."""
        self._send(protocol.Touch(part, pitch, velocity))

    def select_output(self, output: Output) -> None:
        """OutputChanged will answer. While a chosen port is away, the built-in synth stands in."""
        self._output = output
        if self._connection:
            self._connection.send(protocol.Select(output))
        else:
            self._short_lives, self._play = 0, None
            self.start()

    def refresh_ports(self) -> None:
        """Ports will answer. It also comes unasked when a port appears or goes."""
        self._send(protocol.Refresh())

    def listen(self, input: Output | None) -> None:
        """A keyboard sounds as the melody, and while the song plays its notes come as Played."""
        self._input = input
        self._send(protocol.Listen(input))

    def poll(self) -> list[Event]:
        """What has happened since the last call. Restarts the process if it has died."""
        if (connection := self._connection) is None:
            return []
        events = [connection.events.popleft() for _ in range(len(connection.events))]
        if connection.process.poll() is not None:
            events += self._restart(connection)
        return [event for event in events if self._is_news(event)]

    def close(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection, self._closed = None, True

    def _send(self, command: protocol.Command) -> None:
        if self._connection:
            self._connection.send(command)

    def _begin(self, play: protocol.Play) -> None:
        if self._connection and self._song:
            self._connection.send(play)
            self._play, self._moved_at = play, self._connection.sent

    def _place(self) -> tuple[float, int] | None:
        if not (self._play and self._connection and self._song):
            return None
        obeyed, _, playhead = self._connection.status
        if obeyed < self._moved_at:
            return self._play.start, self._play.lap
        if playhead is None:
            return None
        seconds, lap = playhead.at(perf_counter())
        if playhead.again is None and seconds >= playhead.end:
            return None
        # The playhead is in seconds, of the tempo that the process has heard of so far.
        while self._old_tempos and self._old_tempos[0][0] <= obeyed:
            self._old_tempos.popleft()
        tempo = self._old_tempos[0][1] if self._old_tempos else self._song.tempo
        return float(tempo.quarters(seconds)), lap

    def _is_news(self, event: Event) -> bool:
        if not isinstance(event, Lack):
            return True
        news = event not in self._told
        self._told.add(event)
        return news

    def _spawn(self) -> None:
        self._connection, self._born = Connection(), perf_counter()
        self._old_tempos.clear()
        self._send(protocol.Select(self._output))
        self._send(self._mix)
        if self._input:
            self.listen(self._input)
        if self._clicks:
            self._send(self._clicks)
        if song := self._song:
            self._connection.send_later(lambda: SongTables.of(song))

    def _restart(self, dead: Connection) -> list[Event]:
        place = self._place()
        dead.close()
        self._short_lives = self._short_lives + 1 if perf_counter() - self._born < SHORT_LIFE else 1
        events: list[Event] = [KeyboardChanged(None)] if self._input else []
        if self._short_lives > MOST_SHORT_LIVES:
            if self._output == BUILT_IN and self._input is None:
                self._connection = None
                return [Notice("Playback keeps failing. Choose an output to try again.")]
            events.append(Notice("Playback kept failing, so the built-in synth has taken over."))
            self._output, self._input, self._short_lives = BUILT_IN, None, 0
        self._spawn()
        self._send(protocol.Recover())
        play, self._play = self._play, None
        if play and place:
            self._begin(play._replace(start=place[0], lap=place[1]))
        return events
