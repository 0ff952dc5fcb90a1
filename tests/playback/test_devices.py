"""A real Player against real servers. Tests wait for what they expect, and never for a set time."""

import os
import random
import signal
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import pytest

from melodyeditor.music.notes import Note, Span
from melodyeditor.music.song import Part, Song
from melodyeditor.music.timeline import Tempo
from melodyeditor.playback.outputs import BUILT_IN, Output
from melodyeditor.playback.player import Mix, Notice, OutputChanged, Played, Player, Ports
from melodyeditor.ui.preferences import Preferences
from melodyeditor.ui.state.devices import Devices
from tests.devices import JACK, PATIENCE, wait_until
from tests.playback.songs import TUNE, band, control, line, solo

pytestmark = pytest.mark.devices

DRONE = Song((Part("", (Note(0, 1000, 60),)),), controls=(control(0, 0xB0, 64, 127),))
DRONE_ON = [(0, 60), (0, "pedal")]


class Watched(Player):
    """Keeps its events."""

    def __init__(self, output):
        super().__init__(output)
        self.events = []

    def seen(self, kind):
        self.events += self.poll()
        return [event for event in self.events if isinstance(event, kind)]

    def wait_for_output(self, output):
        wait_until(lambda: self.seen(OutputChanged)[-1:] == [(output,)])

    def wait_past(self, time):
        wait_until(lambda: self.seen(object) and (self.position or 0) > time)

    def notices(self):
        return [notice.text for notice in self.seen(Notice)]


@pytest.fixture
def start(no_devices):
    """Ask for this last, so that players close before their servers do."""
    if sys.platform != "linux":
        pytest.skip("only Linux lets a test hide the real devices")
    players = []

    def start(output=BUILT_IN, song=None, loop=None):
        players.append(player := Watched(output))
        wait_until(lambda: player.seen(OutputChanged))
        if song:
            player.set_song(song)
            player.play(0, loop)
        return player

    yield start
    for player in players:
        pid = player.pid
        player.close()
        wait_until(lambda pid=pid: not Path(f"/proc/{pid}").exists())


def test_a_swapped_phrase_arrives_in_order_and_the_song_stops_by_itself(midi_monitor, start):
    song = band(bpm=480)
    player = start(midi_monitor.output)
    player.set_song(song)
    candidate = [*TUNE[:2], 60, 62, 64, *TUNE[5:]]
    player.set_song(song.with_notes(0, line(candidate)))
    player.play(0)
    wait_until(lambda: player.position is None and len(midi_monitor.pitches(9)) == 16)
    assert midi_monitor.pitches(0) == candidate
    assert midi_monitor.messages.index([0xC0, 73]) < midi_monitor.messages.index([0x90, 72, 100])
    wait_until(lambda: not midi_monitor.left_on())
    assert player.notices() == []


def test_fluidsynth_on_a_port_plays_the_right_pitches(fluidsynth_port, speakers, start):
    start(fluidsynth_port, solo(TUNE[:5], program=79))
    wait_until(lambda: len(speakers.pitches()) >= 5)
    assert [pitch % 12 for pitch in speakers.pitches()] == [pitch % 12 for pitch in TUNE[:5]]


def test_the_built_in_synth_is_the_default_and_plays_the_right_pitches(speakers, start):
    player = start(song=solo(TUNE[:5]))
    wait_until(lambda: len(speakers.pitches()) >= 5)
    assert speakers.pitches() == TUNE[:5]
    assert 0.05 < abs(speakers.samples).max() < 1
    assert player.seen(OutputChanged) == [(BUILT_IN,)]
    assert not player.notices()  # there is sound, so a missing MIDI system is no news


def test_a_soundfont_plays_the_right_pitches(soundfont, speakers, start):
    player = start(soundfont, solo(TUNE[:4], program=79))
    wait_until(lambda: len(speakers.pitches()) >= 4)
    assert [pitch % 12 for pitch in speakers.pitches()] == [pitch % 12 for pitch in TUNE[:4]]
    assert player.seen(OutputChanged) == [(soundfont,)]


def test_every_note_ends_after_200_random_stops_seeks_and_swaps(midi_monitor, start):
    song, chance = band(bpm=600), random.Random(5)
    player = start(midi_monitor.output, song)
    for _ in range(200):
        move = chance.choice(["stop", "seek", "seek", "swap", "swap"])
        if move == "stop":
            player.pause()
        elif move == "seek":
            player.play(chance.uniform(0, 8), chance.choice([None, Span(2, 3), Span(3.5, 6)]))
        else:
            pitches = [chance.randrange(70, 75) for _ in range(8)]
            notes = line(pitches, chance.random(), chance.choice([0.25, 1]))
            player.set_song(song.with_notes(0, tuple(n._replace(duration=2) for n in notes)))
        time.sleep(chance.uniform(0, 0.02))
    player.pause()
    player.touch(0, 1, 1)  # marks the end
    wait_until(lambda: [0x80, 1, 0] in midi_monitor.messages)
    ons, offs = ([m[:2] for m in midi_monitor.messages if m[0] >> 4 == kind] for kind in (9, 8))
    assert len(ons) == len(offs) > 200
    assert midi_monitor.left_on() == []


def test_a_change_of_port_ends_notes_on_one_and_carries_on_at_the_other(jack, start):
    first, second = jack.monitor("first"), jack.monitor("second")
    player = start(first.output, DRONE)
    wait_until(lambda: first.left_on() == DRONE_ON)
    player.select_output(second.output)
    wait_until(lambda: not first.left_on() and second.left_on() == DRONE_ON)
    player.close()
    wait_until(lambda: not second.left_on())


def test_a_vanished_port_gives_way_to_the_synth_until_it_returns(jack, speakers, start):
    monitor = jack.monitor()
    player = start(monitor.output, DRONE)
    wait_until(monitor.left_on)
    monitor.close()
    player.wait_for_output(BUILT_IN)
    assert wait_until(speakers.pitches) == [60]
    assert monitor.output not in player.seen(Ports)[-1].outputs

    monitor = jack.monitor()
    wait_until(lambda: monitor.left_on() == DRONE_ON)
    assert player.notices() == [
        "monitor:in (JACK) has gone. The built-in synth is playing instead."
    ]


@pytest.mark.parametrize("death", ["SIGTERM", "SIGKILL"])
def test_the_jack_server_can_stop_and_start_again(jack, speakers, start, death):
    monitor = jack.monitor()
    player = start(monitor.output, DRONE)
    wait_until(monitor.left_on)
    jack.server.send_signal(signal.Signals[death])
    player.wait_for_output(BUILT_IN)
    assert wait_until(speakers.pitches) == [60]
    assert "The built-in synth is playing instead" in wait_until(player.notices)[0]

    jack.stop()
    jack.start()
    monitor = jack.monitor()
    player.refresh_ports()
    wait_until(lambda: monitor.left_on() == DRONE_ON)


@pytest.mark.parametrize(
    ("output", "reason"),
    [
        (Output("port", "absent:in", JACK), "it is not connected"),
        (Output("port", "Loop", "WINDOWS_MM"), "Windows is not running"),
        (Output("soundfont", __file__ + ".sf2"), "cannot be opened"),
    ],
)
def test_an_output_that_cannot_open_gives_one_notice(jack, speakers, start, output, reason):
    player = start(output, DRONE)
    assert wait_until(speakers.pitches) == [60]
    [notice] = player.notices()
    assert reason in notice
    assert player.seen(OutputChanged) == [(BUILT_IN,)]


def test_a_daw_can_find_and_listen_to_the_virtual_port(jack, midi_monitor, start):
    virtual = Output("virtual", "Melody Editor", JACK)
    player = start(virtual)
    jack.connect("Melody Editor:Melody Editor", midi_monitor.output.name)
    player.set_song(solo(bpm=960))
    player.play(0)
    wait_until(lambda: midi_monitor.pitches(0) == TUNE)
    player.refresh_ports()
    wait_until(lambda: len(player.seen(Ports)) > 1)
    assert player.seen(Ports)[-1] == ((BUILT_IN, midi_monitor.output, virtual), ())


def test_with_no_devices_one_notice_says_so_and_the_playhead_runs(start, capfd):
    player = start(song=DRONE)
    player.refresh_ports()
    player.wait_past(0.5)
    assert player.notices() == ["No sound device or MIDI system was found, so playback is silent."]
    assert capfd.readouterr() == ("", "")


def test_the_playhead_outlives_the_sound_device(speakers, start):
    player = start(song=DRONE)
    wait_until(speakers.pitches)
    speakers.server.terminate()
    wait_until(lambda: any("No sound device" in text for text in player.notices()))
    player.wait_past(player.position + 0.5)


def test_a_crash_of_the_window_leaves_nothing_hanging(midi_monitor):
    window = f"""
from tests.playback.test_devices import *
player = Player({midi_monitor.output!r})
player.set_song(DRONE)
player.play(0)
sys.stdin.read()
"""
    root = Path(__file__).parents[2]
    with subprocess.Popen([sys.executable, "-c", window], stdin=subprocess.PIPE, cwd=root) as run:
        wait_until(lambda: midi_monitor.left_on() == DRONE_ON)
        run.kill()
        wait_until(lambda: not midi_monitor.left_on())


def test_a_killed_process_comes_back_with_its_state_and_silences_the_port(midi_monitor, start):
    song = replace(DRONE, parts=(*DRONE.parts, Part("", (Note(0, 1000, 40),), channel=1)))
    player = start(midi_monitor.output, song, Span(0, 900))
    player.set_mix(Mix(muted=frozenset({1})))
    player.wait_past(0.5)
    wait_until(lambda: midi_monitor.left_on() == DRONE_ON)
    os.kill(player.pid, signal.SIGKILL)
    reached = player.position
    wait_until(lambda: player.seen(object) and midi_monitor.pitches(0) == [60, 60])
    assert player.position >= reached
    assert midi_monitor.left_on() == DRONE_ON

    os.kill(player.pid, signal.SIGKILL)
    player.pause()
    wait_until(lambda: player.seen(object) and not midi_monitor.left_on())
    assert player.position is None


def test_a_process_that_keeps_dying_is_given_up_until_an_output_is_chosen(start):
    player = start(song=DRONE)
    while pid := player.pid:
        os.kill(pid, signal.SIGKILL)
        wait_until(lambda pid=pid: player.seen(object) and player.pid != pid)
    assert player.notices()[-1] == "Playback keeps failing. Choose an output to try again."
    assert player.position is None
    player.select_output(BUILT_IN)
    player.play(0)
    player.wait_past(0.1)


def test_a_stuck_process_blocks_nothing_and_catches_up(midi_monitor, start):
    huge = Song((Part("", line([60] * 200_000)),))
    player = start(midi_monitor.output)
    os.kill(player.pid, signal.SIGSTOP)
    try:  # megabytes, where the pipe holds kilobytes: a blocking send would never return
        for _ in range(3000):
            player.pause()
        player.set_song(huge)
        player.set_song(huge.with_notes(0, line([61, 62], start=199_000)))
        player.play(199_000)
    finally:
        os.kill(player.pid, signal.SIGCONT)
    wait_until(lambda: midi_monitor.pitches(0) == [61, 62])


def test_a_keyboard_sounds_as_the_melody_and_is_recorded(midi_monitor, midi_keyboard, start):
    song = replace(DRONE, parts=(*DRONE.parts, Part("", line([90], 500), channel=3, program=40)))
    player = start(midi_monitor.output, song, Span(0, 400))
    assert midi_keyboard.input in player.seen(Ports)[-1].inputs
    player.set_mix(Mix(melody=(1,)))
    player.listen(midi_keyboard.input)
    midi_keyboard.wait_for_listener()
    player.wait_past(0.2)
    before = player.position
    midi_keyboard.send(0x95, 67, 99)
    wait_until(lambda: [0x93, 67, 99] in midi_monitor.messages)
    heard = player.position
    player.wait_past(heard + 0.5)
    midi_keyboard.send(0x95, 67, 0)
    [(note, lap)] = wait_until(lambda: player.seen(Played))
    assert (note.pitch, note.velocity, lap) == (67, 99, 0)
    assert before <= note.onset <= heard
    assert heard + 0.5 <= note.end <= player.position

    midi_keyboard.send(0xB5, 64, 127)
    midi_keyboard.send(0x95, 69, 99)
    wait_until(lambda: {(3, 69), (3, "pedal")} <= set(midi_monitor.left_on()))
    midi_keyboard.close()
    wait_until(lambda: player.notices() and midi_monitor.left_on() == DRONE_ON)
    assert player.notices() == ["The keyboard keys:out (JACK) has gone."]


def test_a_loopback_neither_multiplies_keys_nor_records_the_song(jack, start):
    monitor, keys = jack.monitor(), jack.keyboard()
    song = Song((Part("", ()), Part("", line([40, 41] * 400), channel=1)), Tempo.of(960.0))
    player = start(monitor.output, song)
    player.pause()
    player.listen(keys.input)
    keys.wait_for_listener()
    jack.connect("Melody Editor:Melody Editor", "Melody Editor keyboard:Melody Editor keyboard")
    keys.send(0x90, 60, 90)
    keys.send(0x80, 60, 0)
    assert "leads back to the keyboard" in wait_until(player.notices)[0]
    wait_until(lambda: [0x80, 60, 0] in monitor.messages)

    player.play(0)
    player.wait_past(4)
    keys.send(0x90, 62, 90)
    keys.send(0x80, 62, 0)
    wait_until(lambda: player.seen(Played))
    assert [note.pitch for note, _ in player.seen(Played)] == [62]
    assert monitor.pitches(0) == [60]


def test_the_window_can_tell_why_a_keyboard_cannot_record(midi_keyboard, qtbot):
    devices = Devices(None, Preferences())
    devices.player.start()
    try:
        assert devices.keyboard_trouble[0] == "No MIDI keyboard is connected."
        devices.choose_keyboard(midi_keyboard.input)
        qtbot.waitUntil(lambda: devices.keyboard_trouble is None, timeout=1000 * PATIENCE)
        midi_keyboard.close()
        qtbot.waitUntil(lambda: devices.keyboard_trouble is not None, timeout=1000 * PATIENCE)
    finally:
        devices.close()


def test_the_playhead_keeps_its_place_through_a_change_of_tempo(start):
    player = start(song=DRONE)
    player.play(100)
    player.wait_past(100.1)
    os.kill(player.pid, signal.SIGSTOP)
    try:
        player.set_song(replace(DRONE, tempo=Tempo.of(480.0)))
        unheard = player.position
    finally:
        os.kill(player.pid, signal.SIGCONT)
    player.wait_past(unheard + 2)
    assert 100 < unheard < player.position < 300


def test_the_window_loads_no_sound_libraries_and_the_process_no_qt():
    def imported_by(module):
        script = f"import sys, melodyeditor.playback.{module}; print(*sys.modules)"
        return set(subprocess.check_output([sys.executable, "-c", script], text=True).split())

    sound = {"mido", "rtmidi", "miniaudio", "fluidsynth", "melodyeditor.playback.synth"}
    assert not sound & imported_by("player")
    assert "PySide6" not in imported_by("process")
