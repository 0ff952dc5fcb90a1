"""What to call a part."""

from melodyeditor.music.song import Part

GENERAL_MIDI = """Grand piano, Bright piano, Electric grand, Honky-tonk piano, Electric piano 1,
Electric piano 2, Harpsichord, Clavinet, Celesta, Glockenspiel, Music box, Vibraphone, Marimba,
Xylophone, Tubular bells, Dulcimer, Drawbar organ, Percussive organ, Rock organ, Church organ,
Reed organ, Accordion, Harmonica, Bandoneon, Nylon guitar, Steel guitar, Jazz guitar, Clean guitar,
Muted guitar, Overdriven guitar, Distorted guitar, Guitar harmonics, Upright bass, Fingered bass,
Picked bass, Fretless bass, Slap bass 1, Slap bass 2, Synth bass 1, Synth bass 2, Violin, Viola,
Cello, Double bass, Tremolo strings, Pizzicato strings, Harp, Timpani, Strings 1, Strings 2,
Synth strings 1, Synth strings 2, Choir aahs, Voice oohs, Synth voice, Orchestra hit, Trumpet,
Trombone, Tuba, Muted trumpet, French horn, Brass section, Synth brass 1, Synth brass 2,
Soprano sax, Alto sax, Tenor sax, Baritone sax, Oboe, English horn, Bassoon, Clarinet, Piccolo,
Flute, Recorder, Pan flute, Blown bottle, Shakuhachi, Whistle, Ocarina, Square lead, Saw lead,
Calliope lead, Chiff lead, Charang lead, Voice lead, Fifths lead, Bass and lead, New age pad,
Warm pad, Polysynth pad, Choir pad, Bowed pad, Metallic pad, Halo pad, Sweep pad, Rain, Soundtrack,
Crystal, Atmosphere, Brightness, Goblins, Echoes, Sci-fi, Sitar, Banjo, Shamisen, Koto, Kalimba,
Bagpipe, Fiddle, Shehnai, Tinkle bell, Agogo, Steel drums, Woodblock, Taiko, Melodic tom,
Synth drum, Reverse cymbal, Fret noise, Breath noise, Seashore, Birdsong, Telephone, Helicopter,
Applause, Gunshot"""
INSTRUMENTS = tuple(name.strip() for name in GENERAL_MIDI.split(","))
FAMILY_SIZE = 8  # General MIDI's instruments come in these families, in this order
FAMILIES = (
    "Pianos", "Tuned percussion", "Organs", "Guitars", "Basses", "Strings", "Ensembles", "Brass",
    "Reeds", "Pipes", "Synth leads", "Synth pads", "Synth effects", "Folk instruments",
    "Percussion", "Sound effects",
)  # fmt: skip


def part_label(part: Part) -> str:
    """Its name on one printable line, or else its instrument."""
    name = "".join(letter for letter in part.name[:60] if letter.isprintable()).strip()
    return name or ("Drums" if part.drums else INSTRUMENTS[part.program % 128])
