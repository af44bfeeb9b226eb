"""The arithmetic primitives, on 64-bit integers so that nothing here can wrap round."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from ..record import Records

Integers = NDArray[np.int64]

DECAY_LIMIT_Q14 = 17 << 14
MARGIN_LIMIT_Q16 = 2**30 - 1


def wide(records: Records, name: str) -> Integers:
    return records[name].astype(np.int64)


def clamp(x: Any, limit: Any) -> Any:
    return np.minimum(np.maximum(x, -limit), limit)


def saturate(x: Any) -> Any:
    return np.minimum(np.maximum(x, -32768), 32767)


def rounded(x: Any, shift: Any) -> Any:
    return (x + (1 << shift >> 1)) >> shift


def approach(mean: Any, value: Any, weight_q15: int) -> Any:
    """One step of a running mean."""
    return mean + rounded((value - mean) * weight_q15, 15)


def bit_length(x: Any) -> Any:
    return np.frexp(x)[1].astype(np.int64)


def peak_bits(rows: Integers) -> Any:
    """For each row, the least b with -2**b <= x < 2**b."""
    return bit_length(np.maximum(rows, ~rows).max(axis=-1, keepdims=True))


def sqrt(x: Any) -> Any:
    return np.sqrt(x).astype(np.int64)


def log2_q12(x: Any) -> Any:
    bits = bit_length(x | 1)
    fraction_q15 = x << (32 - bits) >> 16 & 0x7FFF
    arch_q15 = fraction_q15 * (32768 - fraction_q15) >> 15
    bend_q15 = 13854 - (fraction_q15 * 5115 >> 15)
    return (bits - 1) * 4096 + rounded(fraction_q15 + (arch_q15 * bend_q15 >> 15), 3)


def exp2_negative_q15(x_q14: Any) -> Any:
    x_q14 = np.minimum(x_q14, DECAY_LIMIT_Q14)
    sum_q16 = 455
    for coefficient_q16 in (-3500, 15700, -45421, 65536):
        sum_q16 = coefficient_q16 + (sum_q16 * (x_q14 & 0x3FFF) >> 14)
    return ((sum_q16 >> (x_q14 >> 14)) + 1) >> 1


def earlier(rows: Integers, frames: int) -> Integers:
    """Each frame's row from that many frames before; zeros before the start."""
    return np.concatenate([np.zeros((frames, *rows.shape[1:]), np.int64), rows])[: len(rows)]


def shifted_dots(x: Integers, rows: Integers) -> Integers:
    """For each frame, the products of x with every stretch of its row that is as long."""
    sums: Integers = np.einsum("fn,fsn->fs", x, sliding_window_view(rows, x.shape[1], axis=1))
    return sums
