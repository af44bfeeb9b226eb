"""How the fine structure, the level and the pitch change."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..model import Model
from ..record import Records
from .fixed import Integers, clamp, earlier, log2_q12, saturate, wide

ZONE_STARTS = np.array([0, 16, 32, 64])
ZONE_BINS = np.diff(ZONE_STARTS, append=112)
SIXTH_Q15 = 5461


def _fine_structure_q5(records: Records) -> Any:
    logs_q5 = sliding_window_view(clamp(wide(records, "log_spectrum")[:, :120], 1023), 9, axis=1)
    return np.clip((9 * logs_q5[..., 4] - logs_q5.sum(axis=2)) >> 3, -40, 100)


def _compare_fine_structure(records: Records) -> None:
    fine_q5 = _fine_structure_q5(records)
    mean_q10 = np.zeros_like(fine_q5)
    for n in range(1, len(fine_q5)):
        mean_q10[n] = mean_q10[n - 1] + fine_q5[n - 1] - (mean_q10[n - 1] >> 5)

    def product(other: Integers) -> Any:
        return np.add.reduceat(fine_q5 * other, ZONE_STARTS, axis=1)

    damped_q10 = product(fine_q5) + ZONE_BINS * 128

    def likeness_q12(product_q10: Any) -> Any:
        return saturate((product_q10 >> 4) * (2**28 // damped_q10) >> 12)

    records["peakiness"] = log2_q12(damped_q10) >> 4
    for octave, backs in enumerate(([1], [2], [3, 4], [5, 6, 7, 8])):
        total_q10 = sum(product(earlier(fine_q5, back)) for back in backs)
        records["stability"][..., octave] = likeness_q12(total_q10 // len(backs))
    records["recurrence"] = likeness_q12(product(mean_q10) >> 5)
    last_q5 = np.pad(earlier(fine_q5, 1), ((0, 0), (2, 2)))
    risen = {bins: product(last_q5[:, 2 - bins :][:, :112]) for bins in (-2, -1, 1, 2)}
    records["glide"] = likeness_q12(risen[1] - risen[-1])
    records["shifted"] = likeness_q12(np.max(list(risen.values()), axis=0))


def _above_floor_q8(levels_q8: Integers, rise_shift: int) -> Integers:
    gaps_q8, floor_q8 = np.zeros_like(levels_q8), levels_q8[0]
    for n, level_q8 in enumerate(levels_q8):
        gaps_q8[n] = gap_q8 = np.minimum(level_q8 - floor_q8, 2048)
        floor_q8 = level_q8 - gap_q8 + np.where(gap_q8 < 0, gap_q8 >> 2, (gap_q8 >> rise_shift) + 1)
    return gaps_q8


def _follow_levels(records: Records) -> None:
    logs_q8 = clamp(wide(records, "log_mel")[:, 0], 8191).reshape(-1, 4, 6)
    steps_q8 = np.diff(logs_q8, axis=0, prepend=logs_q8[:1])
    records["rise"] = np.maximum(steps_q8, 0).sum(axis=2) * SIXTH_Q15 >> 15
    records["fall"] = np.maximum(-steps_q8, 0).sum(axis=2) * SIXTH_Q15 >> 15
    levels_q8 = logs_q8.sum(axis=2) * SIXTH_Q15 >> 15
    records["above_floor"] = _above_floor_q8(levels_q8, 9)
    records["above_dip"] = _above_floor_q8(levels_q8, 4)


def run(records: Records, model: Model) -> None:
    _compare_fine_structure(records)
    _follow_levels(records)

    peak_db_q8 = -32768
    for n, energy_db_q8 in enumerate(records["energy_db"].tolist()):
        peak_db_q8 = min(max(peak_db_q8 - 20, energy_db_q8), energy_db_q8 + 60 * 256)
        records["below_peak_db"][n] = peak_db_q8 - energy_db_q8

    lags = np.clip(wide(records, "pitch_lag"), 1, 1023)
    records["pitch_change"] = np.minimum(abs(lags - earlier(lags, 1)) * 512 // lags, 64)
