"""Steady signals that are neither speech nor music: hum, call tones and idle codes."""

import numpy as np
from numpy.typing import NDArray

from .dsp import RATE, Audio, Rng, pick

DTMF_HZ = (697, 770, 852, 941), (1209, 1336, 1477, 1633)
# Frequencies in Hz, and seconds on, off, on, ...
CALL_TONES = (
    ((350, 440), (9,)),  # North America: dial, ring-back, busy, reorder
    ((440, 480), (2, 4)),
    ((480, 620), (0.5, 0.5)),
    ((480, 620), (0.25, 0.25)),
    ((425,), (9,)),  # most of Europe
    ((425,), (1, 4)),
    ((425,), (0.5, 0.5)),
    ((425,), (0.2, 0.2)),
    ((440,), (1.5, 3.5)),  # France
    ((440,), (0.5, 0.5)),
    ((350, 450), (9,)),  # United Kingdom
    ((400, 450), (0.4, 0.2, 0.4, 2)),
    ((400,), (0.375, 0.375)),
    ((400, 425, 450), (0.4, 0.2, 0.4, 2)),  # Australia
    ((384, 400, 416), (1, 2)),  # Japan
    ((450,), (1, 4)),  # China
    ((450,), (0.35, 0.35)),
    ((1000,), (9,)),  # line-up tone
    ((1100,), (0.5, 3)),  # fax calling and answering
    ((2100,), (3.3, 1)),
)


def sines(rng: Rng, hertz: tuple[float, ...], samples: int) -> Audio:
    phase = np.arange(samples) * (2 * np.pi / RATE * rng.uniform(0.99, 1.01))
    waves = [rng.uniform(0.7, 1) * np.sin(f * phase + rng.uniform(0, 7)) for f in hertz]
    return np.asarray(np.sum(waves, axis=0), np.float32)


def call_tones(rng: Rng, samples: int) -> Audio:
    hertz, cadence = pick(rng, CALL_TONES)
    dialling, key_s = rng.random() < 0.35, rng.uniform(0.05, 0.25)
    parts: list[Audio] = []
    while sum(map(len, parts)) < samples:
        if dialling:
            hertz = tuple(pick(rng, group) for group in DTMF_HZ)
            cadence = key_s, key_s * rng.uniform(0.7, 2.5)
        for index, seconds in enumerate(cadence):
            length = min(int(seconds * RATE), samples)
            parts.append(np.zeros(length, np.float32) if index % 2 else sines(rng, hertz, length))
    return np.concatenate(parts)[:samples]


def hum(rng: Rng, samples: int) -> Audio:
    """50 or 60 Hz, from a soft drone to a buzz."""
    table_size, harmonics = 4096, np.arange(1, 60)
    strength = harmonics ** -rng.uniform(0.3, 2.5) * rng.lognormal(
        0, pick(rng, (0.1, 0.7)), len(harmonics)
    )
    strength[pick(rng, (2, 3, 5, 8, 12, 20, 40, 60, 60)) :] = 0
    strength[rng.integers(2) :: 2] *= pick(rng, (0.02, 0.1, 1, 1))
    spectrum = np.append(0, strength * np.exp(2j * np.pi * rng.random(len(harmonics))))
    cycle = np.fft.irfft(spectrum, table_size).astype(np.float32) * table_size
    step = (pick(rng, (50, 60)) + rng.normal(0, 0.05)) * table_size / RATE
    return np.asarray(cycle[(np.arange(samples) * step).astype(int) & (table_size - 1)])


def idle_code(rng: Rng, samples: int) -> NDArray[np.int16]:
    """An idle G.711 channel, decoded: A-law gives 8 or -8, and mu-law 0."""
    return np.resize(np.array(pick(rng, ((8,), (-8,), (0,), (8, -8))), np.int16), samples)
