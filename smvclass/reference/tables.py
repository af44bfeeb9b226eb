"""The constant tables. tools/make_tables.py writes the C core's from these."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from ..types import RATE_HZ
from .fixed import Integers

BINS = 128
MEL_BANDS = 24
MEL_BIN_RANGE = (2, 119)  # 78 to 3734 Hz, inside every resampler's passband


def _fixed(values: ArrayLike, bits: int) -> Integers:
    return np.asarray(np.rint(np.asarray(values) * 2**bits), np.int64)


def _turns(angles: ArrayLike) -> Integers:
    return _fixed(np.column_stack([np.cos(angles), -np.sin(angles)]), 14)


def _mel_edges() -> Integers:
    bin_hz = RATE_HZ / 2 / BINS
    low, high = np.log1p((np.array(MEL_BIN_RANGE) + 0.5) * bin_hz / 700)
    return _fixed(700 * np.expm1(np.linspace(low, high, MEL_BANDS + 2)) / bin_hz - 0.5, 0)


def _mel_rise_q8() -> Integers:
    position = np.interp(np.arange(MEL_EDGES[-1]), MEL_EDGES, np.arange(len(MEL_EDGES)))
    return _fixed(position % 1, 8)


# The shapes of ITU-T G.729: half a Hamming window, then a quarter of a cosine.
LPC_WINDOW_Q15 = np.minimum(
    _fixed(np.r_[np.hamming(400)[:200], np.cos(2 * np.pi * np.arange(40) / 159)], 15), 32767
)
LPC_WINDOW_LOG2_Q12 = int(_fixed(np.log2(np.sum((LPC_WINDOW_Q15 / 2**15) ** 2)), 12))
LAG_WINDOW_Q30 = _fixed(
    np.r_[1.0001, np.exp(-0.5 * (2 * np.pi * 60 * np.arange(1, 11) / RATE_HZ) ** 2)], 30
)

HANN_32MS_Q14 = _fixed(np.sin(np.pi * (np.arange(256) + 0.5) / 256) ** 2, 14)
HAMMING_25MS_Q14 = _fixed(np.pad(np.hamming(200), (56, 48)), 14)
HALF_BIN_Q14 = _turns(np.pi * np.arange(BINS) / 256)
TWIDDLE_Q14 = _turns(2 * np.pi * np.arange(BINS // 2) / BINS)

MEL_EDGES = _mel_edges()
MEL_RISE_Q8 = _mel_rise_q8()
DCT_Q13 = _fixed(
    np.sqrt(2 / MEL_BANDS)
    * np.cos(np.pi * np.outer(np.arange(1, 17), np.arange(MEL_BANDS) + 0.5) / MEL_BANDS),
    13,
)
TANH_Q14 = _fixed(np.tanh(np.arange(65) / 16), 14)
