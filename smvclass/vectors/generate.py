"""A test signal and its control track from a seed, in integers alone: the same on any machine."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import settings
from ..errors import ArgumentError
from ..model import Model
from ..model.constants import INT32_MAX
from ..types import FRAME_SAMPLES, RATE_HZ
from .control import Event
from .play import Pcm

MIN_FRAMES = 50
MAX_FRAMES = 180_000

Integers = NDArray[np.int64]


class Random:
    """SplitMix64. NumPy's own generators do not promise the same numbers in every release."""

    def __init__(self, seed: int) -> None:
        self._seed, self._drawn = np.uint64(seed % 2**64), 0

    def integers(self, low: int, high: int, *shape: int) -> Integers:
        """From `low` to `high`, both included."""
        count = int(np.prod(shape))
        steps = np.arange(self._drawn + 1, self._drawn + count + 1, dtype=np.uint64)
        self._drawn += count
        x: Any = self._seed + steps * np.uint64(0x9E3779B97F4A7C15)
        x = (x ^ x >> 30) * np.uint64(0xBF58476D1CE4E5B9)
        x = (x ^ x >> 27) * np.uint64(0x94D049BB133111EB)
        drawn: Integers = ((x ^ x >> 31) >> 1).astype(np.int64) % (high - low + 1) + low
        return drawn.reshape(shape)

    def integer(self, low: int, high: int) -> int:
        return int(self.integers(low, high))


def _sine_q15(hz_times_samples: Integers) -> Integers:
    """Two parabolas, each bent towards a sine."""
    half, along_q15 = np.divmod(hz_times_samples % RATE_HZ * 65536 // RATE_HZ, 32768)
    arch_q15 = along_q15 * (32768 - along_q15) >> 13
    sine_q15: Integers = (arch_q15 * (25395 + (7373 * arch_q15 >> 15)) >> 15) * (1 - 2 * half)
    return sine_q15


def _hiss(random: Random, n: Integers, peak: int = 12) -> Integers:
    return random.integers(-peak, peak, len(n))


def _syllable(random: Random, n: Integers) -> Integers:
    """Pulses of gliding pitch that ring three formants, then a fricative or a pause."""
    voiced = len(n) * 2 // 3
    pitch_hz = random.integer(90, 220) + random.integer(-40, 40) * n // voiced
    since_pulse = np.cumsum(pitch_hz) % RATE_HZ // pitch_hz
    formants = sum(
        _sine_q15(since_pulse * (random.integer(low, high) + 150 * n // voiced)) >> rank
        for rank, (low, high) in enumerate(((300, 750), (900, 2000), (2300, 3000)))
    )
    envelope_q15 = _sine_q15(n * (RATE_HZ // 2) // voiced)
    vowel = formants * 64 // (64 + since_pulse**2) * envelope_q15 >> random.integer(16, 18)
    return np.where(
        n < voiced, vowel, np.diff(_hiss(random, n, 8 << random.integer(0, 6)), 1, 0, 0)
    )


def _chord(random: Random, n: Integers) -> Integers:
    """A held major chord with overtones."""
    root_hz = random.integer(33, 66)
    partials = (
        _sine_q15(n * root_hz * note * overtone) // (16 * overtone)
        for note in (4, 5, 6)
        for overtone in (1, 2, 3, 4)
    )
    return sum(partials, n * 0)


Scene = Callable[[Random, Integers], Integers]


def _repeated(part: Scene, shortest: int, longest: int) -> Scene:
    def scene(random: Random, n: Integers) -> Integers:
        lengths = random.integers(shortest, longest, len(n) // shortest + 1)
        parts = [part(random, np.arange(length)) for length in lengths]
        return np.concatenate(parts)[: len(n)] + _hiss(random, n)

    return scene


_talk, _music = _repeated(_syllable, 1200, 2400), _repeated(_chord, 4000, 8000)

# Each scene, with the percentage of the signal at which it ends.
_SCENES: tuple[tuple[int, Scene], ...] = (
    (3, _hiss),
    (22, _talk),
    (27, _hiss),
    (68, _music),
    (70, lambda random, n: random.integers(0, 1, len(n)) * 65535 - 32768),
    (72, lambda _, n: n // 40 % 2 * 65535 - 32768),
    (74, lambda _, n: n % 2 * 65535 - 32768),
    (76, lambda _, n: _sine_q15(n * n * (RATE_HZ // 4) // len(n))),
    (78, lambda _, n: (n > len(n) // 2) * 65535 - 32768),
    (82, lambda _, n: n * 0),
    (84, lambda _, n: (n % 333 == 100) * np.where(n % 2, -32768, 1)),
    (86, lambda random, n: _hiss(random, n, 1)),
    (93, _talk),
    (100, _music),
)


def _control(random: Random, samples: int, gamma_q24: int) -> list[Event]:
    def at(percent: int) -> int:
        return samples * percent // 100 + random.integer(0, samples // 200)

    events = [
        Event(at(7) // FRAME_SAMPLES * FRAME_SAMPLES, "lose", FRAME_SAMPLES),
        Event(at(12), "gamma_q24", min(gamma_q24 * 3 // 2, INT32_MAX)),
        Event(at(16), "host_vad", 1),
        Event(at(20), "host_vad", 0),
        Event(at(24), "host_vad", 2),
        Event(at(26), "host_vad", 0),
        Event(at(35), "gamma_q24", gamma_q24 // 2 + 1),
        Event(at(42), "lose", 250),
        Event(at(48), "gamma_q24", gamma_q24),
        Event(at(54), "bias_q16", -40_000),
        Event(at(58), "bias_q16", 0),
        Event(at(69), "reset"),
        Event(at(80), "reset"),
        Event(lookahead_from := at(85), "lookahead_ms", min(100 + samples // 400, 2000)),
        Event(lookahead_from, "hangover_ms", 20),
        Event(at(95), "lose", 40),
    ]
    return [event for event in events if gamma_q24 or event.name != "gamma_q24"]


def generate(model: Model, frames: int, seed: int = 0) -> tuple[Pcm, list[Event]]:
    """Talk-like and music-like sound, then full-scale and one-bit extremes; with lost packets,
    changes of every setting, two resets and a stretch of look-ahead. The last frame is partial."""
    if not MIN_FRAMES <= frames <= MAX_FRAMES:
        raise ArgumentError(f"frames must be {MIN_FRAMES} to {MAX_FRAMES}, not {frames}")
    random, samples = Random(seed), frames * FRAME_SAMPLES - FRAME_SAMPLES // 3
    lengths = np.diff([0, *(samples * percent // 100 for percent, _ in _SCENES)])
    scenes = [scene(random, np.arange(n)) for (_, scene), n in zip(_SCENES, lengths, strict=True)]
    pcm = np.clip(np.concatenate(scenes), -32768, 32767).astype(np.int16)
    return pcm, _control(random, samples, settings.gamma_q24(model, None))
