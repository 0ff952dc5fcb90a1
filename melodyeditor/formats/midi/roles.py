"""The events by which a file of our own says which of its parts are the melody."""

from melodyeditor.formats.midi.contents import Contents
from melodyeditor.formats.midi.events import Meta, meta_event, payload
from melodyeditor.music.song import Part

# The manufacturer's number that is free to anyone, and a name that tells our events from others'.
_SIGNATURE = b"\x7dMelody Editor"


def role_event(part: Part) -> bytes:
    return meta_event(Meta.SEQUENCER, _SIGNATURE + bytes([part.channel, bool(part.is_melody)]))


def role_events(contents: Contents) -> list[int]:
    """Their indices in the track."""
    messages = contents.track.messages
    return [i for i in contents.metas[Meta.SEQUENCER] if payload(messages[i])[:-2] == _SIGNATURE]


def read_roles(contents: Contents) -> dict[int, bool]:
    """By channel, whether it is melody."""
    messages = (contents.track.messages[index] for index in role_events(contents))
    return {message[-2]: bool(message[-1]) for message in messages}
