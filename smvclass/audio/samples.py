"""What counts as valid samples, and their rounding to 16 bits."""

from __future__ import annotations

import math
from numbers import Real
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from smvclass.errors import ArgumentError, AudioError

MIN_RATE_HZ = 1000
MAX_RATE_HZ = 768_000
MAX_CHANNELS = 64
FULL_SCALE = 32768
# Floats a little over 1.0 are loud audio, and clip. 48 dB over is a mistake of scale.
MAX_FLOAT_PEAK = 256.0
# Small enough that a block and its temporaries stay in the cache.
BLOCK_SAMPLES = 1 << 16
# Headerless encodings, and FFmpeg's name for each.
RAW_FORMATS = {"pcm16": "s16le", "ulaw": "mulaw", "alaw": "alaw"}

# As arrays, which NumPy takes faster than Python's numbers.
_SCALE, _STEP, _LOWEST, _HIGHEST = (
    np.array(number, np.float32)
    for number in (FULL_SCALE, 1 / FULL_SCALE, -FULL_SCALE, FULL_SCALE - 1)
)

Pcm: TypeAlias = NDArray[np.int16]
Samples: TypeAlias = NDArray[Any]  # int16, or float with full scale 1.0


class SourceBlock(NamedTuple):
    """Samples of shape (n, channels) at the source's own rate: int16, or float of scale 1.0."""

    samples: Samples
    rate: int


def check_rate(rate: object) -> int:
    if rate is None:
        raise ArgumentError("arrays and headerless audio need a rate in Hz, such as 8000")
    if type(rate) is int or isinstance(rate, Real):
        hertz = float(rate)
        if MIN_RATE_HZ <= hertz <= MAX_RATE_HZ and hertz.is_integer():
            return int(hertz)
    raise ArgumentError(
        f"the rate must be a whole number from {MIN_RATE_HZ} to {MAX_RATE_HZ} Hz, not {rate!r}"
    )


def check_channel(channel: int, channels: int) -> None:
    if not 0 <= channel < channels:
        raise ArgumentError(
            f"there is no channel {channel}: the audio has {channels}, counted from 0"
        )


def check_array(samples: object) -> Samples:
    """Return `samples` in native byte order, as (n,) if mono and else as (n, channels)."""
    if not isinstance(samples, np.ndarray):
        raise ArgumentError(f"samples must be a NumPy array, not {type(samples).__name__}")
    dtype = samples.dtype
    if dtype.char not in "hefd":
        raise ArgumentError(f"samples must be int16, or float with full scale 1.0, not {dtype}")
    array = np.asarray(samples)
    if array.ndim != 1:
        if array.ndim != 2 or not 1 <= array.shape[1] <= MAX_CHANNELS:
            transposed = array.ndim == 2 and 1 <= len(array) <= MAX_CHANNELS
            raise ArgumentError(
                f"samples must have shape (n,) or (n, channels) with 1 to {MAX_CHANNELS} "
                f"channels, not {array.shape}" + ("; transpose it with .T" if transposed else "")
            )
        if array.shape[1] == 1:
            array = array[:, 0]
    if dtype.char == "e":
        return array.astype(np.float32)
    return array if dtype.isnative else array.astype(dtype.newbyteorder("="))


def checked_peak(samples: Samples) -> float:
    """The largest magnitude among floats, which must be finite and of full scale 1.0."""
    if not samples.size:
        return 0.0
    flat = samples.ravel("K")
    # On a packet, argmax takes a quarter of the time of max. Both stop at a NaN.
    peak: float = max(flat.item(flat.argmax()), -flat.item(flat.argmin()))
    if not math.isfinite(peak):
        raise AudioError("the samples hold NaN or infinity")
    if peak > MAX_FLOAT_PEAK:
        raise AudioError(
            f"float samples have full scale 1.0, but these reach {peak:g}; "
            f"if they are 16-bit values, divide them by {FULL_SCALE}"
        )
    return peak


def to_pcm(samples: Samples) -> Pcm:
    """Contiguous int16: floats are checked, rounded to nearest and clipped."""
    if samples.dtype.kind == "i":
        return np.ascontiguousarray(samples)
    samples = np.ascontiguousarray(samples)
    peak = checked_peak(samples)
    return round_to_pcm(samples, may_clip=peak * FULL_SCALE > FULL_SCALE - 1)


def round_to_pcm(samples: Samples, may_clip: bool = True) -> Pcm:
    scaled: Samples = samples * _SCALE
    if may_clip:
        scaled.clip(_LOWEST, _HIGHEST, scaled)
    np.rint(scaled, scaled)
    return scaled.astype(np.int16)


def copy_as_floats(samples: Samples, out: NDArray[np.float32]) -> None:
    """With full scale 1.0."""
    out[:] = samples
    if samples.dtype.kind == "i":
        out *= _STEP
