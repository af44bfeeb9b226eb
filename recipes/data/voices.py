"""Turn read speech into hesitant talk and into song.

Both go through the same WORLD vocoder, so its artefacts say nothing about the class.
"""

from dataclasses import dataclass

import numpy as np
import pyworld
from scipy import ndimage, signal

from .cache import Clip, seeded
from .dsp import RATE, Audio, Rng, log_uniform, peak_pcm, pick, runs, wander

STEP_MS = 5
STEPS_A_SECOND = 1000 // STEP_MS
LONGEST_INPUT_S, LONGEST_SONG_S = 15, 20
SCALES = ((0, 2, 4, 5, 7, 9, 11), (0, 2, 3, 5, 7, 8, 10), (0, 3, 5, 6, 7, 10), (0, 2, 4, 7, 9))


@dataclass
class Voice:
    """One row each 5 ms."""

    semitones: Audio  # from the speaker's median; interpolated where unvoiced
    voiced: Audio  # 0 to 1
    log_envelope: Audio

    def at(self, positions: Audio) -> "Voice":
        left = np.clip(positions.astype(int), 0, len(self.voiced) - 2)
        part = np.clip(positions - left, 0, 1)

        def blend(rows: Audio) -> Audio:
            return np.asarray((rows[left].T * (1 - part) + rows[left + 1].T * part).T)

        return Voice(*map(blend, vars(self).values()))

    def vowels(self) -> list[int]:
        """The loudest step of each voiced syllable."""
        level = ndimage.gaussian_filter1d(np.log(np.exp(self.log_envelope).sum(axis=1)), 3)
        peaks, _ = signal.find_peaks(level, level.max() - 5, distance=22, prominence=0.4)
        return [int(peak) for peak in peaks if self.voiced[peak]]


def join(parts: list[Voice]) -> Voice:
    return Voice(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))


def analyse(x: Audio) -> tuple[Voice, float]:
    """The voice and its median pitch in Hz."""
    f0, times = pyworld.dio(x, RATE, f0_floor=60, f0_ceil=550, frame_period=5, allowed_range=0.2)
    f0 = pyworld.stonemask(x, f0, times, RATE)
    envelope = pyworld.cheaptrick(x, f0, times, RATE, fft_size=512)
    voiced = f0 > 0
    median_hz = float(np.median(f0[voiced]))
    semitones = np.interp(times, times[voiced], 12 * np.log2(f0[voiced] / median_hz))
    return Voice(semitones.clip(-12, 12), voiced * 1.0, np.log(envelope + 1e-14)), median_hz


def synthesise(rng: Rng, voice: Voice, median_hz: float) -> Audio:
    """As a new speaker, from deep to child-high."""
    steps, bins = voice.log_envelope.shape
    new_hz = np.clip(median_hz * 2 ** rng.normal(0, 0.35), 75, 400)
    formant_ratio = (new_hz / median_hz) ** 0.25 * rng.uniform(0.93, 1.07)
    warp = np.minimum(np.rint(np.arange(bins) / formant_ratio).astype(int), bins - 1)
    # A held envelope is steadier than any throat: move its level and shape a little.
    shapes = np.cos(np.outer([0, 1, 3, 6, 10], np.linspace(0, np.pi, bins)))
    sway = np.stack([wander(rng, steps, rng.uniform(6, 30)) for _ in shapes], axis=1) @ shapes
    envelope = np.exp(voice.log_envelope[:, warp] + rng.uniform(0.08, 0.25) * sway)
    jitter = rng.uniform(0.03, 0.2) * wander(rng, steps, 2)
    f0 = (new_hz * 2 ** ((voice.semitones + jitter) / 12)).clip(40, 1000) * (voice.voiced > 0.5)
    breath = np.geomspace(log_uniform(rng, 0.003, 0.06), rng.uniform(0.15, 0.8), bins)
    exponent = np.clip(2 * voice.voiced - 1, 0, 1) * np.exp(0.25 * wander(rng, steps, 15))
    aperiodicity = breath ** exponent[:, None]
    envelope = np.ascontiguousarray(envelope)
    return np.asarray(pyworld.synthesize(f0, envelope, aperiodicity, RATE, STEP_MS))


def filler(rng: Rng, voice: Voice, vowel: int) -> Voice:
    """An "uhh", "umm" or "mmm" on a low, nearly level pitch."""
    steps = int(log_uniform(rng, 0.22, 0.9) * STEPS_A_SECOND)
    held = voice.at(vowel + 1.5 * wander(rng, steps, 40))
    time = np.linspace(0, 1, steps)
    held.voiced[:] = 1
    held.semitones = rng.uniform(-3, 0) - rng.uniform(0, 2) * time + 0.2 * wander(rng, steps, 14)
    lips_closed = np.clip((time - rng.uniform(-0.4, 1.8)) * 10, 0, 1)
    held.log_envelope -= np.outer(lips_closed, np.linspace(0, 25, 257).clip(0, 5))
    fade = np.interp(time, [0, 0.07, 0.85, 1], [6, 0, 0.8, 7]) + rng.uniform(0.2, 1.5)
    held.log_envelope -= fade[:, None]
    return held


def laugh(rng: Rng, voice: Voice, vowel: int) -> Voice:
    bursts = int(rng.integers(3, 7))
    time = np.linspace(0, 1, int(bursts * STEPS_A_SECOND / rng.uniform(4, 6)))
    pulse = np.sin(np.pi * bursts * time) ** 2
    held = voice.at(np.full(len(time), float(vowel)))
    held.voiced = pulse * rng.uniform(0.7, 1)
    held.semitones = rng.uniform(4, 12) - 5 * time + 2 * pulse
    held.log_envelope -= (5 * (1 - pulse) + 2 * time)[:, None]
    return held


def converse(rng: Rng, voice: Voice) -> Voice:
    steps, vowels = len(voice.voiced), voice.vowels()
    index = np.arange(steps)
    stretch = log_uniform(rng, 0.68, 1.2) * np.exp(0.2 * wander(rng, steps, 200))
    semitones = voice.semitones * log_uniform(rng, 0.33, 1.5)
    hesitancy = rng.uniform(0.02, 0.16)
    for vowel in vowels:
        if rng.random() < hesitancy:
            stretch += rng.uniform(1.5, 5) * np.exp(-(((index - vowel - 3) / 8) ** 2))
    voice = Voice(semitones, voice.voiced, voice.log_envelope)
    ends = np.cumsum(stretch)
    positions = np.interp(np.arange(ends[-1]), ends, index)
    talk = voice.at(positions)
    talk.semitones += 0.2 * wander(rng, len(positions), 14)
    creakiness = pick(rng, (0, 0.05, 0.25))
    for start, end in runs(talk.voiced > 0.5):
        if rng.random() < creakiness:
            tail = talk.semitones[max(start, end - int(rng.integers(10, 40))) : end]
            tail += rng.normal(-11, 2.5, len(tail))
    parts, done = [], 0
    for start, end in runs(talk.voiced < 0.5):
        if end - start > 20 and rng.random() < 2.5 * hesitancy:
            middle = (start + end) // 2
            insert = laugh if rng.random() < 0.12 else filler
            parts += [talk.at(np.arange(done, middle, 1.0)), insert(rng, voice, pick(rng, vowels))]
            done = middle
    return join([*parts, talk.at(np.arange(done, len(positions), 1.0))])


def sing(rng: Rng, voice: Voice) -> Voice:
    """Hold each syllable's vowel on a note of a scale. A loose singer is quicker, scoops up to
    notes, drifts, and keeps some of the talk's own tune."""
    vowels, scale = voice.vowels(), pick(rng, SCALES)
    edges = [0, *(np.add(vowels[1:], vowels[:-1]) // 2), len(voice.voiced)]
    looseness = pick(rng, (0, 0.5, 1, 1)) * rng.uniform(0.5, 1)
    beat = log_uniform(rng, 0.27, 0.5) * (1 - 0.35 * looseness) * STEPS_A_SECOND
    positions, melody = [], []
    age: list[int] = []  # steps since each note began
    degree = 2
    for vowel, start, end in zip(vowels, edges, edges[1:], strict=False):
        index = np.arange(start, end)
        hold = np.exp(-(((index - vowel) / 5) ** 2))
        extra = max(beat * pick(rng, (1, 1, 1, 1, 2, 2, 3, 4, 6)) - len(index), 22)
        ends = np.cumsum(1 + extra * hold / hold.sum())
        positions.append(np.interp(np.arange(ends[-1]), ends, index))
        for note in np.array_split(positions[-1], 1 + rng.binomial(int(extra // 70), 0.3)):
            degree = int(np.clip(degree + pick(rng, (-3, -2, -1, -1, 0, 0, 1, 1, 2, 3)), -2, 8))
            melody += [12.0 * (degree // len(scale)) + scale[degree % len(scale)]] * len(note)
            age += range(len(note))
    song = voice.at(np.concatenate(positions)[: LONGEST_SONG_S * STEPS_A_SECOND])
    steps = len(song.voiced)
    cycles = np.cumsum(rng.uniform(4.7, 6.5) + 0.3 * wander(rng, steps, 100)) / STEPS_A_SECOND
    depth = log_uniform(rng, 0.06, 0.9) * np.clip(np.array(age[:steps]) / 50 - 0.4, 0, 1)
    song.semitones = (
        ndimage.gaussian_filter1d(melody[:steps], rng.uniform(2, 9))
        + depth * np.sin(2 * np.pi * cycles)
        + (0.12 + 0.3 * looseness) * wander(rng, steps, 40)
        + (rng.uniform(0, 0.2) + 0.25 * looseness) * song.semitones
        - looseness * rng.uniform(0, 2.5) * np.exp(-np.array(age[:steps]) / 14)
    )
    return song


def revoice(clip: Clip, take: int) -> list[Clip]:
    """Talk from every clip, and song from about half."""
    rng = seeded("voices", take)
    start = rng.integers(max(1, len(clip.pcm) - LONGEST_INPUT_S * RATE))
    voice, median_hz = analyse(clip.pcm[start : start + LONGEST_INPUT_S * RATE] / 32768)
    if len(voice.vowels()) < 6:
        return []
    takes = [("speech", "vocoded-talk", converse(rng, voice))]
    if rng.random() < 0.5:
        takes.append(("music", "vocoded-song", sing(rng, voice)))
    return [
        Clip(kind, source, clip.group, "train", peak_pcm(synthesise(rng, changed, median_hz)))
        for kind, source, changed in takes
    ]
