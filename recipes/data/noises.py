"""Background sound: a few minutes of real noise made to go far, and synthetic kinds."""

import numpy as np
from scipy import signal

from .dsp import FRAME, RATE, Audio, Rng, at_level, log_uniform, pick, wander
from .effects import (
    CURVE_HZ,
    OCTAVES,
    drift,
    fast_length,
    from_spectrum,
    random_curve,
    reshape,
    reverberate,
    with_gains,
)
from .pool import Pool, weighted
from .tones import hum

LOOP_SAMPLES = 12 * RATE  # longer noise repeats, which a model with a short memory cannot tell
REAL_WEIGHTS = {"ambience": 3, "esc10": 2}
TALKER_WEIGHTS = {"librispeech": 5, "fleurs": 1, "fillets": 1}


def recorded(pool: Pool, rng: Rng, samples: int) -> Audio:
    return pool.excerpt(rng, pool.source(rng, REAL_WEIGHTS), samples)


def altered(pool: Pool, rng: Rng, samples: int) -> Audio:
    x = recorded(pool, rng, fast_length(samples * log_uniform(rng, 0.6, 1.6)))
    return reshape(x[:: pick(rng, (1, 1, -1))], samples, random_curve(rng))


def coloured(_: Pool, rng: Rng, samples: int, resonance: Audio | float = 1) -> Audio:
    curve = random_curve(rng) * 10 ** (rng.uniform(-7, 1) * OCTAVES / 20) * resonance
    spectrum = rng.standard_normal(samples // 2 * 2 + 2, np.float32).view(np.complex64)
    return from_spectrum(spectrum, curve, samples)


def fan(pool: Pool, rng: Rng, samples: int) -> Audio:
    """Rushing air with a few whines."""
    centres = log_uniform(rng, 60, 700) * rng.integers(1, 6, 3)
    whines = sum(rng.uniform(1, 12) / (1 + ((CURVE_HZ - hz) / 4) ** 2) for hz in centres)
    return coloured(pool, rng, samples, 1 + whines)


def engine(pool: Pool, rng: Rng, samples: int) -> Audio:
    """Uneven firings at a wandering rate."""
    hertz = log_uniform(rng, 10, 110) * (1 + rng.uniform(0, 0.06) * wander(rng, samples, RATE))
    phase = np.cumsum(hertz / RATE, dtype=float) % 1
    firing = np.exp(-rng.uniform(3, 12) * phase.astype(np.float32))
    rough = 1 + rng.uniform(0.5, 3) * at_level(coloured(pool, rng, samples))
    return reshape((firing - firing.mean()) * rough, samples, random_curve(rng))


def crowd(pool: Pool, rng: Rng, samples: int) -> Audio:
    """Too many talkers to follow any one."""
    x = np.zeros(samples, np.float32)
    for _ in range(rng.integers(12, 32)):
        x += at_level(pool.excerpt(rng, pool.source(rng, TALKER_WEIGHTS), samples))
    return reshape(reverberate(rng, x), samples, random_curve(rng))


def impacts(rng: Rng, samples: int, a_second: float) -> Audio:
    x = np.zeros(samples, np.float32)
    for _ in range(3):
        hits = np.zeros(samples, np.float32)
        count = 1 + int(a_second * samples / RATE / 3)
        hits[rng.integers(samples, size=count)] = rng.lognormal(0, 0.6, count)
        knock = rng.standard_normal(400) * np.exp(-np.arange(400) / log_uniform(rng, 5, 90))
        x += signal.oaconvolve(hits, knock.astype(np.float32))[:samples]
    return reshape(x, samples, random_curve(rng))


def applause(_: Pool, rng: Rng, samples: int) -> Audio:
    return reverberate(rng, impacts(rng, samples, log_uniform(rng, 20, 400)))


def clicks(pool: Pool, rng: Rng, samples: int) -> Audio:
    room = at_level(coloured(pool, rng, samples), rng.uniform(-15, 5))
    return room + at_level(impacts(rng, samples, log_uniform(rng, 0.5, 10)))


def mains(pool: Pool, rng: Rng, samples: int) -> Audio:
    return at_level(hum(rng, samples)) + at_level(coloured(pool, rng, samples), rng.uniform(-30, 0))


MAKERS = {
    make.__name__: make
    for make in (altered, coloured, fan, engine, crowd, applause, clicks, mains)
}  # fmt: skip
ANY_NOISE = {
    "altered": 46, "coloured": 15, "fan": 7, "engine": 7, "crowd": 11, "applause": 3,
    "clicks": 7, "mains": 4,
}  # fmt: skip
ROOM_TONE = {"altered": 30, "coloured": 45, "fan": 10, "clicks": 10, "mains": 5}
AUDIENCE = {"crowd": 2, "applause": 1, "clicks": 1}


def noise(pool: Pool, rng: Rng, samples: int, kinds: dict[str, int]) -> Audio:
    """Whole frames at unit level: one or two kinds, steady, gusting, ramped or stepped."""
    length = fast_length(min(max(samples, RATE), LOOP_SAMPLES))
    x = np.zeros(samples, np.float32)
    for db in (0, rng.uniform(-12, 0))[: pick(rng, (1, 1, 1, 2))]:
        x += np.resize(at_level(MAKERS[weighted(rng, kinds)](pool, rng, length), db), samples)
    motion, ramp = rng.random(), np.linspace(0, 1, samples // FRAME)
    if motion < 0.25:
        x = drift(rng, x, rng.uniform(1, 4), log_uniform(rng, 0.2, 4))
    elif motion < 0.33:
        x = with_gains(x, rng.uniform(-25, 25) * ramp)
    elif motion < 0.4:
        x = with_gains(x, rng.uniform(-15, 15) * (ramp > rng.random()))
    return at_level(x)
