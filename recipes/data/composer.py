"""Compose short pieces in the genres that the real recordings lack."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from .cache import Clip, seeded
from .dsp import at_level, peak_pcm, pick, shorten_pauses
from .score import Score

MAJOR, MINOR, BLUES = (0, 2, 4, 5, 7, 9, 11), (0, 2, 3, 5, 7, 8, 10), (0, 3, 5, 6, 7, 10)
TWELVE_BARS = (0, 0, 0, 0, 3, 3, 0, 0, 4, 3, 0, 4)
# General MIDI programs, counted from zero.
PIANO, KEYS, GUITAR, ELECTRIC = (0, 0, 1, 3), (0, 4, 5, 7, 16, 18), (24, 25, 25), (26, 27, 28)
DISTORTED, BASS, UPRIGHT, SYNTH_BASS = (29, 30), (33, 34, 35, 36), (32,), (38, 39, 33)
HORNS, BOWED, WINDS = (56, 57, 59, 64, 65, 66, 66, 67, 71), (40, 41, 42), (60, 68, 70, 71, 73)
PADS, SYNTHS, HARMONICA = (48, 49, 50, 52, 89), (62, 80, 81, 85), (22,)
KICK, STICK, SNARE, CLAP, HAT, OPEN_HAT, RIDE = 36, 37, 38, 39, 42, 46, 51
# A bar of sixteenths: x always plays, ? plays in some pieces.
EIGHTHS, BACKBEAT, QUARTERS, OFFBEATS = "x." * 8, "....x..." * 2, "x..." * 4, "..x." * 4
ROCK = {KICK: "x.....?.x.?...?.", SNARE: BACKBEAT, HAT: EIGHTHS}
SWING = {RIDE: "x...x.x." * 2, 44: BACKBEAT, SNARE: "......?.......?."}
BOOM_BAP = {KICK: "x.??..???.x?.?.?", SNARE: "....x..?.?..x..?", HAT: "x.x?" * 4}
TRAP = {KICK: "x..?..?...x..?..", CLAP: BACKBEAT, HAT: "?" * 16}
BLAST = {KICK: "x?x?" * 4, SNARE: "..?.x.?." * 2, 49: "x.......?.......", OPEN_HAT: QUARTERS}
ONE_DROP = {KICK: BACKBEAT, STICK: "....x..?..?.x...", HAT: "x.x?" * 4}
DISCO = {KICK: QUARTERS, CLAP: BACKBEAT, OPEN_HAT: OFFBEATS, HAT: "??.?" * 4}


@dataclass(frozen=True)
class Style:
    bpm: tuple[int, int]
    lead: tuple[int, ...] = ()
    chords: tuple[int, ...] = ()
    chord_rhythm: str = "x.?.?.?.?.?.?.?."
    bass: tuple[int, ...] = ()
    bass_rhythm: str = "x..?..?.x.?...?."
    drums: dict[int, str] | None = None
    swing: float = 0
    bends: float = 0  # share of lead notes that are bent into
    looseness: float = 1
    ring: float = 1  # share of the time to the next chord that a chord lasts
    picked: bool = False  # chords come a note at a time
    thinning: float = 0.15  # chance that a part sits out


STYLES = {
    "acoustic-blues": Style(
        (60, 130), GUITAR + HARMONICA, GUITAR, "x.?." * 4, swing=1, bends=0.5, ring=0.7
    ),
    "picked-blues": Style((60, 120), GUITAR, bass=GUITAR, swing=0.8, bends=0.6, thinning=0),
    "electric-blues": Style(
        (55, 130), (26, 27, 29, 22), KEYS, bass=BASS, drums=ROCK, swing=1, bends=0.6, thinning=0.3
    ),
    "jazz": Style(
        (80, 230), HORNS, (0, 0, 26, 11), "?.....x...?...?.", UPRIGHT, QUARTERS, SWING, 1, 0.35
    ),
    "piano-trio": Style((70, 210), PIANO, PIANO, OFFBEATS, UPRIGHT, QUARTERS, SWING, 0.8, ring=0.4),
    "solo-line": Style((60, 160), HORNS + BOWED + WINDS + GUITAR + HARMONICA, bends=0.25),
    "piano": Style((50, 150), PIANO, PIANO, "x?x?" * 4, picked=True, ring=3),
    "guitar": Style((55, 130), GUITAR, GUITAR, EIGHTHS, picked=True, ring=3, thinning=0.4),
    "chamber": Style((50, 150), BOWED + WINDS, (41, 45, 48, 49, 6), bass=(42, 43), bends=0.08),
    "beat": Style((78, 112), (), KEYS + PADS, bass=SYNTH_BASS, drums=BOOM_BAP, looseness=0),
    "bare-beat": Style((70, 115), bass=SYNTH_BASS, drums=BOOM_BAP, swing=0.2, looseness=0),
    "trap-beat": Style((65, 105), SYNTHS, bass=SYNTH_BASS, drums=TRAP, looseness=0, thinning=0.4),
    "funk-beat": Style(
        (90, 120), HORNS, ELECTRIC, "??x?" * 4, BASS, drums=BOOM_BAP, looseness=0.2, ring=0.4
    ),
    "metal": Style(
        (100, 200), DISTORTED, DISTORTED, "x?x?" * 4, BASS, EIGHTHS, BLAST, 0, 0.4, looseness=0.2
    ),
    "country": Style((75, 150), (110, 105, 27, 22), GUITAR, bass=BASS, drums=ROCK, bends=0.4),
    "reggae": Style(
        (65, 95), HORNS, ELECTRIC + KEYS, OFFBEATS, BASS, drums=ONE_DROP, looseness=0.2, ring=0.25
    ),
    "disco": Style((108, 132), PADS, KEYS, OFFBEATS, BASS, EIGHTHS, DISCO, looseness=0, ring=0.5),
    "pop": Style((75, 135), SYNTHS + KEYS, KEYS + PADS + GUITAR, bass=BASS, drums=ROCK),
}


class Piece:
    def __init__(self, name: str, take: int) -> None:
        self.rng = rng = seeded("composer", take)
        self.style = style = STYLES[name]
        self.score = Score(rng, rng.uniform(*style.bpm), style.swing, style.looseness)
        self.key = int(rng.integers(48, 60))
        self.scale = pick(rng, (MAJOR, MINOR))
        self.lead_scale = BLUES if "blues" in name else self.scale
        self.roots = TWELVE_BARS if "blues" in name else (0, *rng.integers(0, 6, 3))

    def chord_tone(self, beat: float, degrees: int) -> int:
        degree = self.roots[int(beat // 4) % len(self.roots)] + degrees
        return int(self.key + 12 * (degree // 7) + self.scale[degree % 7])

    def hits(self, rhythm: str) -> Iterator[tuple[float, float]]:
        """Start and length of each note of a two-bar loop."""
        marks = enumerate(rhythm * 2)
        steps = [i for i, mark in marks if mark == "x" or (mark == "?" and self.rng.random() < 0.4)]
        for bar in range(0, self.score.bars, 2):
            for step, following in zip(steps, [*steps[1:], 32], strict=False):
                if self.rng.random() > 0.04:
                    yield 4 * bar + step / 4, (following - step) / 4

    def drums(self, pattern: dict[int, str]) -> None:
        channel = self.score.instrument((0, 8, 16, 24, 25, 32), 108, drums=True)
        for drum, rhythm in pattern.items():
            velocity = self.rng.uniform(90, 120) if drum < HAT else self.rng.uniform(55, 100)
            for beat, _ in self.hits(rhythm):
                self.score.note(channel, beat, 0.2, drum, velocity - 25 * self.style.swing)

    def bass(self, programs: tuple[int, ...]) -> None:
        channel, legato = self.score.instrument(programs, 98), self.rng.uniform(0.5, 1)
        for beat, beats in self.hits(self.style.bass_rhythm):
            degrees = pick(self.rng, (0, 0, 1, 2, 4, 4, 7)) if beat % 4 else 0
            pitch = self.chord_tone(beat, degrees - (7 if self.key < 53 else 14))
            self.score.note(channel, beat, beats * legato, pitch, 95)

    def chords(self, programs: tuple[int, ...]) -> None:
        rng, style = self.rng, self.style
        channel = self.score.instrument(programs, 88)
        voicing = pick(rng, ((0, 2, 4), (0, 4, 7, 9), (2, 4, 6, 8), (-7, -3, 0, 2, 4)))
        if programs == DISTORTED:
            voicing = (-7, -3, 0)
        strum, ring = rng.uniform(0, 0.03), style.ring * rng.uniform(0.6, 1)
        for beat, beats in self.hits(style.chord_rhythm):
            for string, degrees in enumerate([pick(rng, voicing)] if style.picked else voicing):
                pitch = self.chord_tone(beat, degrees)
                self.score.note(channel, beat + string * strum, beats * ring, pitch, 76)

    def lead(self, programs: tuple[int, ...]) -> None:
        """Phrases that walk about the scale, with rests for breath."""
        rng, scale = self.rng, self.lead_scale
        channel = self.score.instrument(programs, 105)
        tonic, degree, beat = self.key + pick(rng, (0, 12, 12)), 4, 0.0
        unit = pick(rng, (0.25, 1 / 3, 0.5, 0.5) if self.score.bpm < 140 else (0.5, 0.5, 1))
        while beat < 4 * self.score.bars:
            velocity, legato = rng.uniform(70, 110), pick(rng, (0.7, 1, 1))
            for units in [*rng.choice((1, 1, 1, 1, 2, 2, 3), rng.integers(3, 12)), 4]:
                degree = int(np.clip(degree + pick(rng, (-4, -2, -1, -1, 0, 1, 1, 2, 4)), -2, 12))
                pitch = tonic + 12 * (degree // len(scale)) + scale[degree % len(scale)]
                self.score.note(channel, beat, units * unit * legato, pitch, velocity)
                if self.style.bends:
                    self.score.inflect(channel, beat, units * unit, self.style.bends)
                beat += units * unit
            beat += unit * rng.integers(0, 5)


def compose(take: int) -> Clip:
    name = list(STYLES)[take % len(STYLES)]
    piece = Piece(name, take)
    style, rng = piece.style, piece.rng
    if style.drums:
        piece.drums(style.drums)
    parts = ((piece.chords, style.chords), (piece.bass, style.bass), (piece.lead, style.lead))
    for play, programs in parts:
        if programs and (not piece.score.events or rng.random() >= style.thinning):
            play(programs)
    x = at_level(piece.score.render())
    if name == "metal":
        x = np.tanh(x * rng.uniform(0.3, 1.5))
    source = "midi-beat" if name.endswith("beat") else "midi"
    return Clip("music", source, f"midi/{name}", "train", peak_pcm(shorten_pauses(x, 30, -30)))
