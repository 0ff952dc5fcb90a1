"""The steering controls, by their fields of `Steering`.

The window's panel, the commands' options and a project's settings are all made from these rows.
"""

# What each end means, at -1 and at 1.
SLIDERS = {
    "distance": ("Closer", "Further"),
    "density": ("Sparser", "Busier"),
    "height": ("Lower", "Higher"),
}
# What each keeps, and what that means.
SWITCHES = {
    "keep_rhythm": ("Rhythm", "New pitches on the same rhythm, so the lyrics still fit"),
    "keep_count": ("Count", "As many notes as there are now"),
    "keep_first": ("First", "Start on the same note"),
    "keep_last": ("Last", "End on the same note"),
    "keep_skeleton": ("Main notes", "Keep the main notes and vary the rest"),
}
