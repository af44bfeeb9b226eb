"""Open-loop pitch: a search at 2 kHz, refined at 8 kHz."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..model import Model
from ..record import Records
from .fixed import Integers, bit_length, peak_bits, saturate, shifted_dots, sqrt
from .framing import history

MIN_LAG, MAX_LAG = 20, 143


def _coarse_lag(scaled: Integers) -> Any:
    taps = sliding_window_view(np.pad(scaled, ((0, 0), (3, 0))), 7, axis=1)[:, ::4]
    coarse = taps @ np.array([1, 2, 3, 4, 3, 2, 1]) >> 4
    sums = shifted_dots(coarse[:, 40:], coarse[:, 4:76])  # lags 36 down to 4
    peaks = (sums[:, 1:-1] + (abs(sums[:, :-2] - sums[:, 2:]) >> 3)) >> 10
    rows = np.arange(1, 32)
    return 36 - (np.max(peaks * (96 + rows) * 32 + rows, axis=1, initial=0) & 31)


def run(records: Records, model: Model) -> None:
    samples = history(records)
    scaled = samples << 11 >> peak_bits(samples)
    longest = np.clip(4 * _coarse_lag(scaled) + 4, MIN_LAG + 7, MAX_LAG)

    newest, frames = scaled[:, 160:], np.arange(len(scaled))
    candidates = scaled[frames[:, None], 160 - longest[:, None] + np.arange(167)]
    sums = shifted_dots(newest, candidates)
    row = np.max((sums & ~7) + np.arange(8), axis=1, initial=0) & 7
    lagged = candidates[frames[:, None], row[:, None] + np.arange(160)]

    product = np.maximum(sums[frames, row], 0)
    norm = sqrt(np.sum(newest**2, axis=1)) * sqrt(np.sum(lagged**2, axis=1))
    shift = np.maximum(bit_length(norm) - 16, 0)
    records["pitch_lag"] = longest - row
    records["pitch_corr"] = saturate((product >> shift << 15) // np.maximum(norm >> shift, 1))
