"""Splice segments and gaps into a programme with known labels, and send it down a channel."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from . import effects, noises, tones
from .coding import round_trip
from .dsp import FRAME, RATE, Audio, Rng, at_level, gain, pick, to_pcm
from .mix import SOURCES, Mix
from .pool import Pool, weighted
from .segments import Studio

SILENCE, SPEECH, MUSIC = range(3)
FRAMES_A_SECOND = RATE // FRAME
NO_FOREGROUND_DB = -120
LONG_SEGMENT_S, LONG_GAP_S = (14, 35), (8, 30)
LEVEL_SPREAD_DB = 4
DEFAULT_MIX = Mix()


@dataclass(frozen=True)
class Programme:
    pcm: NDArray[np.int16]
    label: NDArray[np.uint8]  # each frame's segment: SILENCE, SPEECH or MUSIC
    level_db: NDArray[np.float32]  # the foreground against its segment's 95th percentile
    source: NDArray[np.uint8]  # index into SOURCES
    start: NDArray[np.bool_]  # true on the first frame of each segment and gap
    phone: bool
    snr_db: float  # against the background that runs throughout; infinite without one


def layout(rng: Rng, mix: Mix, frames: int) -> Iterator[tuple[int, int, int]]:
    """Label, first frame and end frame of each stretch."""
    label, start = int(rng.integers(3)), 0
    while start < frames:
        if label == SILENCE:
            span_s = LONG_GAP_S if rng.random() < mix.long_gap else mix.gap_s
            following = pick(rng, (SPEECH, MUSIC))
        else:
            span_s = LONG_SEGMENT_S if rng.random() < mix.long_segment else mix.segment_s
            following = SPEECH + MUSIC - label if rng.random() < mix.class_change else label
            if rng.random() < mix.gap:
                following = SILENCE
        end = start + max(1, int(rng.uniform(*span_s) * FRAMES_A_SECOND))
        if end > frames - FRAMES_A_SECOND:
            end = frames
        yield label, start, end
        label, start = following, end


def gap_sound(studio: Studio, source: str, samples: int) -> Audio:
    rng = studio.rng
    if source == "loud-noise":
        return noises.noise(studio.pool, rng, samples, noises.ANY_NOISE) * gain(rng.uniform(-18, 3))
    if source == "hum":
        return at_level(noises.mains(studio.pool, rng, samples), rng.uniform(-25, 0))
    if source == "tones":
        return tones.call_tones(rng, samples) * gain(rng.uniform(-12, 8))
    return np.zeros(samples, np.float32)


def background(studio: Studio, samples: int) -> tuple[Audio, float]:
    """The floor and the noise that run through the gaps, and the SNR."""
    pool, rng, mix = studio.pool, studio.rng, studio.mix
    x: Audio = np.zeros(samples, np.float32)
    if not studio.chance(mix.digital_silence):
        floor_db = rng.uniform(-70, -35) if studio.chance(mix.varied_floor) else -50
        x = rng.standard_normal(samples, np.float32) * gain(floor_db)
    if not studio.chance(mix.background):
        return x, np.inf
    snr_db = rng.uniform(*mix.background_snr_db)
    if studio.chance(mix.varied_noise):
        noise = noises.noise(pool, rng, samples, noises.ANY_NOISE)
    else:
        noise = noises.recorded(pool, rng, samples)
    return x + at_level(noise, -snr_db), snr_db


def programme(pool: Pool, seed: int, seconds: float = 60, mix: Mix = DEFAULT_MIX) -> Programme:
    """The same arguments always give the same programme."""
    rng = np.random.default_rng(seed)
    studio = Studio(pool, rng, mix)
    frames = round(seconds * FRAMES_A_SECOND)
    label, source = np.zeros((2, frames), np.uint8)
    level_db = np.full(frames, NO_FOREGROUND_DB, np.float32)
    starts = np.zeros(frames, bool)
    x, snr_db = background(studio, frames * FRAME)
    idle = []
    for kind, start, end in layout(rng, mix, frames):
        samples = (end - start) * FRAME
        if kind == SILENCE:
            name = weighted(rng, mix.gap_weights)
            sound = gap_sound(studio, name, samples)
        else:
            name, sound, level_db[start:end] = studio.segment(kind == SPEECH, samples)
            if studio.chance(mix.much_quieter):
                sound = sound * gain(-rng.uniform(0, np.clip(snr_db - 10, 0, 18)))
        if name == "idle":
            idle.append((start * FRAME, samples))
        x[start * FRAME : end * FRAME] += sound * gain(rng.uniform(-1, 1) * LEVEL_SPREAD_DB)
        label[start:end], source[start:end], starts[start] = kind, SOURCES.index(name), True
    quietest, loudest = mix.level_dbfs[0] + LEVEL_SPREAD_DB, mix.level_dbfs[1] - LEVEL_SPREAD_DB
    x *= gain(rng.uniform(quietest, loudest))
    phone = studio.chance(mix.phone)
    if phone:
        x = effects.phone(rng, x)
    if studio.chance(mix.g711):
        x = round_trip(x, pick(rng, ("ULAW", "ULAW", "ALAW")))
    pcm = to_pcm(x)
    for first, samples in idle:
        pcm[first : first + samples] = tones.idle_code(rng, samples)
    return Programme(pcm, label, level_db.clip(NO_FOREGROUND_DB), source, starts, phone, snr_db)
