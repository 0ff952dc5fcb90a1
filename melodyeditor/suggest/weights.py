"""What the search values, in nats.

These find good tunes, and the ranker, whose weights are fitted, puts them in order. They were set
by comparing settings in blind readings: see docs/suggestions.md.
"""

from dataclasses import dataclass, replace

import numpy as np


@dataclass(frozen=True)
class Weights:
    # For each note.
    likelihood: float = 2.2  # times the melody model's log-probability
    leading_on: float = 3.0  # the same for the notes after the span
    off_chord: float = 3.5  # off the chord, scaled by how long and how strongly placed it is
    tension: float = 1.5  # times that is given back where the original is off it too
    rub: float = 1.8  # more, if that is a semitone above a chord tone or outside the key too
    accidental: float = 1.2  # outside both key and chord, less so if the song often is
    mode: float = 8.0  # times how rare its pitch class is in the song
    unresolved: float = 2.2  # leaping to or from a note that is off the chord
    leap: float = 0.9  # for a leap of a sixth, and in proportion for wider ones
    gesture: float = 8.0  # gained for leaping where the original does
    zigzag: float = 1.0  # for a second leap straight after one
    repeat: float = 1.7  # the same pitch again, where the original moves on
    trill: float = 1.2  # a fourth note on one or two pitches; half for a skip there and back
    echo: float = 6.0  # moving as the motif did that this note repeats
    restated: float = 2.0  # on the same pitch too, where the original is
    stale: float = 0.35  # in new bars, times the square of how many earlier bars have the same note
    kept: float = 1.0  # a note that the original has
    copied: float = 0.3  # in new bars, one that the bars which they echo have
    reprise: float = 1.2  # gained for such a note where the song comes back to its opening
    resemblance: float = 1.25  # moving as the original does
    cadence: float = 3.5  # ending on the degree that closes the tune
    approach: float = 1.0  # reaching the last note by step
    join: float = 0.3  # each semitone more than a step into or out of the span
    brightness: float = 0.15  # each semitone above the notes around, shared out over the tune
    register: float = 0.0  # for each two semitones from the height that was asked for
    # For each whole tune.
    ranker: float = 6.5  # times its log-odds, and the root of the number of notes
    similarity: float = 80.0  # times the melody2vec cosine with the original
    favour: float = 36.0  # times the favour that a composer's own model gives its phrases
    contrast: float = 2.0  # for lying at least a third from the original, on the whole
    compass: float = 0.0  # each semitone by which its range is narrower than the original's
    preparation: float = 0.0  # times the log-probability of the notes that follow
    # For each rhythm. All but the first are for new bars.
    density: float = 2.0  # for each note, if it has e times too many or too few
    plain: float = 0.65  # a rhythm that surprises less than this for each note is no better for it
    stranger: float = 2.0  # a bar whose rhythm the song has nowhere near
    new_figure: float = 1.0  # the log-odds of drawing a figure that repeats none
    # Limits and aims, which are not in nats.
    variety: float = 0.7  # times the 3/4 power of a number of new bars: how many rhythms they have
    temperature: float = 0.8  # of a rhythm's draw; the model's rarest gaps are mostly slips
    most_kept: float = 0.34  # share of the original's notes that may stay
    most_alike: float = 0.6  # share of their notes that two candidates of a page may have in common
    # For following a proposal. These steer the search, and are no part of a tune's score.
    proposed_pitch: float = 4.0
    proposed_move: float = 1.0
    proposed_arch: float = 0.2  # for each semitone from it, in new bars

    def steered(self, distance: float, height: float) -> "Weights":
        def by_distance(closer: float, usual: float, further: float) -> float:
            return float(np.interp(distance, (-1, 0, 1), (closer, usual, further)))

        # What is liked when nothing is asked for gives way to what is asked.
        taste = 1 - 0.6 * max(min(abs(distance), 1), abs(height))
        return replace(
            self,
            ranker=taste * self.ranker,
            mode=taste * self.mode,
            echo=taste * self.echo,
            kept=by_distance(-0.7, self.kept, 2),
            resemblance=by_distance(1.7, self.resemblance, -1) + 3 * abs(height),
            register=by_distance(1.5, self.register, 0) + 3 * abs(height),
            brightness=by_distance(0, self.brightness, self.brightness) * (not height),
            similarity=by_distance(160, self.similarity, -80) * (1 - abs(height)),
            contrast=by_distance(0, self.contrast, 2 * self.contrast),
            most_kept=by_distance(0.8, self.most_kept, 0.15),
            most_alike=by_distance(0.8, self.most_alike, self.most_alike),
        )


WEIGHTS = Weights()
# A line has its own motifs to develop, and goes stale if it stays on the original's pitches.
FOR_A_LINE = {
    "likelihood": 1.25,
    "echo": 2.6,
    "mode": 2.0,
    "tension": 0.5,
    "brightness": 0.4,
    "gesture": 5.0,
    "similarity": 40.0,
    "density": 0.8,
    "compass": 3.0,
    "preparation": 5.0,
}
# With no original to lean on, a tune is liked for being plain and for using the song's figures.
FOR_EMPTY_BARS = {
    "likelihood": 1.5,
    "repeat": 1.3,
    "trill": 0.8,
    "echo": 0.5,
    "proposed_pitch": 0.7,
    "similarity": 25.0,
    "ranker": 9.0,
    "mode": 1.0,
    "leading_on": 1.0,
    "gesture": 2.0,
    "cadence": 2.0,
    "brightness": 0.5,
    "density": 0.8,
    "proposed_arch": 0.1,
    "temperature": 0.75,
}
# A gap has the song on both sides to answer to.
FOR_A_GAP = FOR_EMPTY_BARS | {
    "likelihood": 1.15,
    "reprise": -WEIGHTS.copied,
    "echo": 1.5,
    "repeat": 1.1,
    "approach": 0.7,
    "join": 0.18,
    "most_alike": 0.45,
}
# Ten tunes made of the song's own figures would be much alike, so the later ones bring their own.
FOR_A_NEW_IDEA = {
    "likelihood": 0.9,
    "echo": 0.0,
    "repeat": 0.7,
    "gesture": 3.5,
    "ranker": 4.0,
    "plain": 1.2,
    "stranger": -1.0,
    "new_figure": 3.0,
    "variety": 1.3,
    "temperature": 0.9,
}
