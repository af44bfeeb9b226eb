"""The magnitude spectrum of the differenced signal, and its mel bands."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..model import Model
from ..record import Records
from . import tables
from .fixed import Integers, bit_length, log2_q12, peak_bits, rounded
from .framing import history
from .tables import BINS, MEL_BANDS, MEL_EDGES, MEL_RISE_Q8


def _rotate(re: Any, im: Any, turns_q14: Integers, shift: Any) -> Integers:
    cos, sin = turns_q14[..., 0], turns_q14[..., 1]
    return np.stack([rounded(re * cos - im * sin, shift), rounded(re * sin + im * cos, shift)])


def fft(x: Integers, shift: Any) -> Integers:
    """Real and imaginary parts of the DFT of x / 2**shift at the bins 2k + 1/2."""
    z = _rotate(x[:, :BINS], -x[:, BINS:], tables.HALF_BIN_Q14, 14 + shift)
    for span in 2 ** np.arange(7):
        a, b = (half.reshape(2, len(x), -1, span) for half in np.split(z, 2, axis=2))
        re, im = a - b
        turned = _rotate(re, im, tables.TWIDDLE_Q14[::span, None], 14)
        z = np.concatenate([a + b, turned], axis=3).reshape(2, len(x), BINS)
    return z


def _mel_weights_q8() -> Integers:
    weights = np.zeros((BINS, MEL_BANDS), np.int64)
    for band in range(MEL_BANDS):
        low, centre, high = MEL_EDGES[band : band + 3]
        weights[low:centre, band] = MEL_RISE_Q8[low:centre]
        weights[centre:high, band] = 256 - MEL_RISE_Q8[centre:high]
    return weights


def _analyse(samples: Integers, window_q14: Integers) -> tuple[Integers, Integers]:
    """Of the last 256 samples."""
    taper_shift = peak_bits(samples[:, -264:]) + 1
    tapered = rounded(np.diff(samples[:, -257:]) * window_q14[:256], taper_shift)
    total = abs(tapered).sum(axis=1, keepdims=True)
    fft_shift = np.maximum(bit_length(total + (total >> 5)) - 15, 0)
    parts = abs(fft(tapered, fft_shift))

    large, small = parts.max(axis=0), parts.min(axis=0)
    sizes = np.maximum(large, large - (large >> 3) + (small >> 1)) + (total >> (fft_shift + 11)) + 1
    odd = np.arange(BINS) % 2 == 1  # odd bins are the mirror images of the upper half
    sizes = sizes[:, np.where(odd, BINS - 1 - np.arange(BINS) // 2, np.arange(BINS) // 2)]

    exponent, bits = taper_shift + fft_shift - 14, bit_length(sizes)
    log_spectrum_q5 = 32 * (bits - 2 + exponent) + (sizes * 64 >> bits)
    log_mel_q8 = (log2_q12(sizes @ _mel_weights_q8()) >> 4) + (exponent - 8) * 256
    return log_spectrum_q5, np.maximum(log_mel_q8, -512)


def run(records: Records, model: Model) -> None:
    samples, window_q14 = history(records), tables.HANN_32MS_Q14
    if model.mmcd.hop_ms == 10:
        window_q14 = tables.HAMMING_25MS_Q14
        _, records["log_mel"][:, 1] = _analyse(samples[:, :-32], window_q14[48:])
    records["log_spectrum"], records["log_mel"][:, 0] = _analyse(samples, window_q14)
