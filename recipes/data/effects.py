"""What rooms, microphones, mixing desks and phone lines do to a sound."""

import numpy as np
from numpy.typing import NDArray
from scipy import fft, signal

from .coding import round_trip
from .dsp import FRAME, RATE, Audio, Rng, at_level, frame_db, gain, log_uniform, pick, wander

CURVE_HZ = np.arange(0, RATE / 2 + 1, 8.0)
OCTAVES = np.log2(np.maximum(CURVE_HZ, 30) / 700)
FLAT = np.ones(len(CURVE_HZ))


def fast_length(samples: float) -> int:
    return int(fft.next_fast_len(int(samples), real=True))


def roll_off(ratio: Audio, order: int) -> Audio:
    """A Butterworth filter's gain at a ratio to its cut-off."""
    return (1 + ratio ** (2 * order)) ** -0.5


def random_curve(rng: Rng, strength: float = 1) -> Audio:
    """Gains at CURVE_HZ: tilt, a few peaks and dips, and often a high-pass or low-pass."""
    db = rng.normal(0, 2) * OCTAVES
    for _ in range(3):
        width = rng.uniform(0.15, 1)
        db += rng.normal(0, 4) * np.exp(-(((OCTAVES - rng.uniform(-3, 2.5)) / width) ** 2))
    curve: Audio = 10 ** (strength * db / 20)
    if rng.random() < 0.6:
        curve *= roll_off(log_uniform(rng, 50, 350) / (CURVE_HZ + 1), pick(rng, (1, 2, 4)))
    if rng.random() < 0.25:
        curve *= roll_off(CURVE_HZ / rng.uniform(2000, 3800), pick(rng, (2, 4, 10)))
    return curve


def from_spectrum(spectrum: NDArray[np.complex64], curve: Audio, samples: int) -> Audio:
    bins = samples // 2 + 1
    gains = np.interp(np.linspace(0, RATE / 2, bins), CURVE_HZ, curve).astype(np.float32)
    return np.asarray(fft.irfft(spectrum[:bins] * gains[: len(spectrum)], samples))


def reshape(x: Audio, samples: int, curve: Audio) -> Audio:
    """Change speed, to a new length, and equalise, in one pair of FFTs."""
    return from_spectrum(fft.rfft(x), curve, samples)


def reverberate(rng: Rng, x: Audio) -> Audio:
    """From a booth to a hall: early echoes, then a tail whose highs die first."""
    rt60_s = log_uniform(rng, 0.18, 1.7)
    time = np.arange(int(0.75 * rt60_s * RATE)) / RATE
    noise = rng.standard_normal(len(time))
    lows = signal.lfilter([0.3], [1, -0.7], noise)
    decay = 10 ** (-3 * time / rt60_s)
    tail = lows * decay + (noise - lows) * decay ** rng.uniform(1, 2)
    tail[: rng.integers(16, 200)] = 0
    tail[rng.integers(16, 640, 6)] += rng.normal(0, 4, 6)
    if rng.random() < 0.15:  # a loudspeaker further down the hall
        tail[rng.integers(320, 1000)] += 0.6 * np.linalg.norm(tail)
    direct_db = rng.uniform(-5, 12) + 3 * rt60_s
    response = tail * (gain(-direct_db) / np.linalg.norm(tail))
    response[0] = 1
    return np.asarray(signal.fftconvolve(x, response.astype(np.float32))[: len(x)])


def with_gains(x: Audio, db: Audio) -> Audio:
    """Apply one gain a frame, ramped between frames."""
    gains = (10 ** (db / 20)).astype(np.float32)[:, None]
    steps = np.diff(gains, axis=0, prepend=gains[:1])
    return x * (gains - steps * np.linspace(1, 0, FRAME, dtype=np.float32)).ravel()


def drift(rng: Rng, x: Audio, db: float, period_s: float) -> Audio:
    return with_gains(x, db * wander(rng, len(x) // FRAME, period_s * RATE / FRAME))


def compress(rng: Rng, x: Audio) -> Audio:
    db = frame_db(x)
    release = np.arange(len(db)) * log_uniform(rng, 0.3, 5)
    envelope = np.maximum.accumulate(db + release) - release
    over = np.maximum(envelope - db.max() + rng.uniform(10, 30), 0)
    over = np.maximum(over, np.append(over[1:], 0))  # turn down a frame ahead of an onset
    return with_gains(x, -rng.uniform(0.4, 0.9) * over)


def saturate(rng: Rng, x: Audio) -> Audio:
    x = at_level(x, rng.uniform(-11, 0))
    return np.tanh(x) if rng.random() < 0.5 else np.clip(x, -1, 1)


def phone(rng: Rng, x: Audio) -> Audio:
    band = rng.uniform(220, 340), rng.uniform(3200, 3600)
    sections = signal.butter(4, band, "bandpass", fs=RATE, output="sos")
    # The offset keeps the filter's state out of the slow denormal range in digital silence.
    return round_trip(signal.sosfilt(sections, x + 1e-9), "GSM610")
