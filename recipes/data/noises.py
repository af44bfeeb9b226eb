"""Background sound: a few minutes of real noise made to go far, and synthetic kinds."""

import numpy as np
from numpy.typing import NDArray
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
    roll_off,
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
    centres = log_uniform(rng, 60, 700) * rng.integers(1, 9, rng.integers(2, 8))
    peaks = sum(rng.uniform(1, 12) / (1 + ((CURVE_HZ - hz) / 4) ** 2) for hz in centres)
    return coloured(pool, rng, samples, 1 + peaks)


def engine(pool: Pool, rng: Rng, samples: int) -> Audio:
    """Uneven firings at a wandering rate."""
    hertz = log_uniform(rng, 10, 110) * (1 + rng.uniform(0, 0.06) * wander(rng, samples, RATE))
    phase = np.cumsum(hertz / RATE, dtype=float) % 1
    firing = np.exp(-rng.uniform(3, 12) * phase.astype(np.float32))
    rough = 1 + rng.uniform(0.5, 3) * at_level(coloured(pool, rng, samples))
    return reshape((firing - firing.mean()) * rough, samples, random_curve(rng))


def crowd(pool: Pool, rng: Rng, samples: int, talkers: int | None = None) -> Audio:
    """Too many talkers to follow any one."""
    x = np.zeros(samples, np.float32)
    for _ in range(talkers or rng.integers(12, 32)):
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
    hiss = (
        coloured(pool, rng, samples)
        if rng.random() < 0.5
        else rng.standard_normal(samples, np.float32)
    )
    return at_level(hum(rng, samples)) + at_level(hiss, rng.uniform(-45, 0))


def whines(rng: Rng, samples: int) -> Audio:
    """A motor's lines: some harmonics of its speed, and some that are not."""
    count = int(rng.integers(1, 9))
    hertz = log_uniform(rng, 20, 300) * rng.integers(1, 13, count)
    hertz = np.where(rng.random(count) < 0.3, rng.uniform(100, 3500, count), hertz)
    wobble = 1 + pick(rng, (0, 0, 0.001, 0.005)) * wander(rng, samples, RATE)
    flutter = pick(rng, (0, 0.2, 0.5))
    turns = np.cumsum(wobble, dtype=float) / RATE
    x = np.zeros(samples, np.float32)
    for line_hz in hertz:
        phase = (turns * line_hz % 1).astype(np.float32) * np.float32(2 * np.pi)
        line = np.sin(phase) * np.float32(rng.lognormal(0, 0.8) * (line_hz / 200) ** -0.5)
        x += line * (1 + np.float32(flutter) * wander(rng, samples, log_uniform(rng, 500, 8000)))
    return at_level(x)


def struck(rng: Rng, samples: int, times: NDArray[np.int64]) -> Audio:
    """One object, which thuds or rings briefly, hit at those samples."""
    time = np.arange(1600) / RATE
    response = rng.standard_normal(len(time)) * np.exp(-time / log_uniform(rng, 0.001, 0.03))
    for _ in range(rng.integers(5)):
        ring = np.sin(2 * np.pi * log_uniform(rng, 80, 3500) * time)
        response += rng.uniform(0, 1) * ring * np.exp(-time / log_uniform(rng, 0.005, 0.06))
    hits = np.zeros(samples, np.float32)
    hits[times % samples] = rng.lognormal(0, 0.6, len(times))
    return at_level(signal.oaconvolve(hits, response.astype(np.float32))[:samples])


def machine(pool: Pool, rng: Rng, samples: int) -> Audio:
    """A fan, pump or drum: rushing and whining that may swell and knock once a turn."""
    x = at_level(pick(rng, (coloured, fan, altered))(pool, rng, samples))
    if rng.random() < 0.8:
        x = x + at_level(whines(rng, samples), rng.uniform(-12, 12))
    turn_samples = RATE / log_uniform(rng, 0.5, 12)
    if rng.random() < 0.5:
        swell = np.sin(np.arange(samples, dtype=np.float32) * np.float32(2 * np.pi / turn_samples))
        x = x * (1 + np.float32(rng.uniform(0.1, 0.6)) * swell)
    if rng.random() < 0.45:
        turns = np.arange(samples / turn_samples)
        turns += rng.normal(0, rng.uniform(0.01, 0.2), len(turns))
        x = at_level(x) + at_level(
            struck(rng, samples, (turns * turn_samples).astype(np.int64)), rng.uniform(-14, -1)
        )
    return reverberate(rng, x) if rng.random() < 0.5 else x


def buffeting(rng: Rng, samples: int) -> Audio:
    """Wind, breath or a hand on the microphone: low rumble that comes in bursts."""
    spectrum = rng.standard_normal(samples // 2 * 2 + 2, np.float32).view(np.complex64)
    curve = roll_off(CURVE_HZ / log_uniform(rng, 50, 300), pick(rng, (1, 2, 2, 3)))
    bursts_db = rng.uniform(5, 16) * wander(rng, samples // FRAME, log_uniform(rng, 2, 20))
    return with_gains(from_spectrum(spectrum, curve, samples), bursts_db.clip(-10, 25))


def room(pool: Pool, rng: Rng, samples: int) -> Audio:
    """People at work: things put down and tapped, and a far murmur, over the ventilation."""
    events = np.zeros(samples, np.float32)
    for _ in range(rng.integers(2, 6)):
        count = 1 + int(log_uniform(rng, 0.1, 4) * samples / RATE)
        events += struck(rng, samples, rng.integers(samples, size=count)) * rng.uniform(0.2, 1)
    x = at_level(reverberate(rng, events), rng.uniform(-10, 5))
    if rng.random() < 0.5:
        x = x + at_level(crowd(pool, rng, samples, int(rng.integers(3, 8))), rng.uniform(-12, -3))
    return x + at_level(pick(rng, (coloured, fan, machine))(pool, rng, samples))


MAKERS = {
    make.__name__: make
    for make in (altered, coloured, fan, engine, crowd, applause, clicks, mains, machine, room)
}  # fmt: skip
ANY_NOISE = {
    "altered": 30, "coloured": 8, "fan": 5, "engine": 5, "crowd": 8, "applause": 2,
    "clicks": 4, "mains": 8, "machine": 28, "room": 12,
}  # fmt: skip
ROOM_TONE = {
    "altered": 30,
    "coloured": 45,
    "fan": 10,
    "clicks": 6,
    "mains": 5,
    "machine": 18,
    "room": 8,
}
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
