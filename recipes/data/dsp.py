"""Sample and level arithmetic that every stage shares."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

RATE, FRAME = 8000, 160
Audio = NDArray[np.floating[Any]]
Rng = np.random.Generator


def gain(db: float) -> float:
    return float(10 ** (db / 20))


def rms(x: Audio) -> float:
    return float(np.sqrt(np.dot(x, x) / len(x))) + 1e-12


def at_level(x: Audio, db: float = 0) -> Audio:
    return x * (gain(db) / rms(x))


def frames(x: NDArray[Any]) -> NDArray[Any]:
    return x[: len(x) // FRAME * FRAME].reshape(-1, FRAME)


def frame_db(x: Audio) -> Audio:
    rows = frames(x)
    db: Audio = 10 * np.log10(np.einsum("ij,ij->i", rows, rows) / FRAME + 1e-12)
    return db


def relative_db(x: Audio) -> Audio:
    """Each frame's level against the 95th percentile."""
    db = frame_db(x)
    relative: Audio = db - np.sort(db)[round(0.95 * (len(db) - 1))]
    return relative


def to_pcm(x: Audio) -> NDArray[np.int16]:
    return np.clip(np.rint(x * 32768), -32768, 32767).astype(np.int16)


def peak_pcm(x: Audio) -> NDArray[np.int16]:
    """For the cache: 3 dB of headroom is left for the codecs."""
    return to_pcm(x * (0.7 / (float(np.abs(x).max()) + 1e-12)))


def runs(mask: NDArray[np.bool_]) -> list[list[int]]:
    """Start and end of each stretch of True."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False))
    spans: list[list[int]] = edges.reshape(-1, 2).tolist()
    return spans


def shorten_pauses(x: Audio, longest_frames: int, below_db: float) -> Audio:
    """Cut the middle out of every quiet stretch that is too long."""
    quiet = relative_db(x) < below_db
    keep = np.ones(len(quiet), bool)
    for start, end in runs(quiet):
        if end - start > longest_frames:
            keep[start + (longest_frames + 1) // 2 : end - longest_frames // 2] = False
    return frames(x)[keep].ravel()


def log_uniform(rng: Rng, low: float, high: float) -> float:
    return float(low * (high / low) ** rng.random())


def pick(rng: Rng, options: Any) -> Any:
    return options[rng.integers(len(options))]


def wander(rng: Rng, length: int, period: float) -> Audio:
    """A random curve of about unit size that turns every `period` points."""
    step = max(1, round(period))
    knots = rng.standard_normal((length // step + 3, 1), np.float32)
    ramp = np.arange(step, dtype=np.float32) / step
    start = rng.integers(step)
    curve: Audio = (knots[:-1] + np.diff(knots, axis=0) * ramp).ravel()[start : start + length]
    return curve
