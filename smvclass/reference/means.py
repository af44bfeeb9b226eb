"""The SMV running means (equations 1-6 of the SVM paper) and their two counters."""

from __future__ import annotations

from collections import deque
from typing import Any

import numpy as np

from ..model import Model
from ..record import FIELDS, Stage
from .fixed import Integers, approach, rounded, saturate

NAMES = [field.name for field in FIELDS.values() if field.stage == Stage.MEANS]
BLOCK_FRAMES = 32
FORGET_FRAMES = 50


def _q15(weight: float) -> int:
    return round(weight * 32768)


def reflection_distance_q12(a_q15: Integers, b_q15: Integers) -> int:
    difference_q12 = (a_q15 - b_q15) >> 3
    return min(int(difference_q12 @ difference_q12) >> 12, 32767)


class Tracker:
    def __init__(self, model: Model) -> None:
        self.limits = model.vad.fixed()
        self.means: dict[str, Any] = dict.fromkeys(NAMES, 0)
        self.means["noise_reflection"] = np.zeros(10, np.int64)
        self.corrs_q15 = deque([0] * 5, maxlen=5)
        self.lags = deque([0] * 5, maxlen=5)
        self.frames = self.aperiodic_frames = self.inactive_frames = 0

    def _follow(self, name: str, value: Any, weight: float) -> None:
        self.means[name] = approach(self.means[name], value, _q15(weight))

    def _start(self, frame: dict[str, Any]) -> None:
        guess_db_q8 = int(saturate(min(frame["energy_db"] - 25 * 256, self.limits["faint_db_q8"])))
        self.means["mean_energy_db"] = frame["energy_db"]
        self.means["noise_energy_db"] = guess_db_q8 if frame["vad"] else frame["energy_db"]
        self.means["noise_residual_db"] = guess_db_q8 if frame["vad"] else frame["residual_db"]

    def _follow_pitch(self, frame: dict[str, Any]) -> bool:
        self.corrs_q15.append(frame["pitch_corr"])
        self.lags.append(min(max(frame["pitch_lag"], 0), 1023))
        corr_q15 = int(saturate(rounded(sum(self.corrs_q15) * _q15(0.2), 15)))
        self._follow("mean_pitch_corr", corr_q15, 0.2)  # (4)
        steady_lag = 5 * sum(lag * lag for lag in self.lags) - sum(self.lags) ** 2 < 20 * 1.3**2
        return corr_q15 > _q15(0.45 if steady_lag else 0.63)

    def _count_periodicity(self, periodic: bool) -> None:
        c_pr = (self.means["c_pr"] if self.frames % BLOCK_FRAMES else 0) + periodic
        self.means["c_pr"] = c_pr
        if self.frames % BLOCK_FRAMES == BLOCK_FRAMES - 1:
            alpha = 0.98 if c_pr > 12 else 0.95 if c_pr > 10 else 0.9
            self._follow("mean_c_pr", c_pr * 512, 1 - alpha)  # (5)
        self.aperiodic_frames = 0 if periodic else self.aperiodic_frames + 1
        if self.aperiodic_frames >= FORGET_FRAMES:
            self.means["mean_c_pr"] = 0

    def _count_continuity(self, frame: dict[str, Any]) -> None:
        limits = self.limits
        near = abs(frame["energy_db"] - self.means["mean_energy_db"]) < limits["continuity_db_q8"]
        step = limits["continuity_rise"] if near and frame["vad"] else -limits["continuity_fall"]
        self.inactive_frames = 0 if frame["vad"] else self.inactive_frames + 1
        forgotten = self.inactive_frames >= FORGET_FRAMES
        self.means["c_m"] = 0 if forgotten else min(max(self.means["c_m"] + step, 0), 400)
        self._follow("mean_c_m", self.means["c_m"] * 64, 0.1)  # (6)

    def step(self, frame: dict[str, Any]) -> dict[str, Any]:
        if self.frames == 0:
            self._start(frame)
        self._follow("mean_energy_db", frame["energy_db"], 0.25)  # (1)
        if not frame["vad"]:
            self._follow("noise_reflection", frame["reflection"], 0.25)  # (2)
            self._follow("noise_residual_db", frame["residual_db"], 0.1)  # (3)
            self._follow("noise_energy_db", frame["energy_db"], 0.1)
        self.means["noise_distance"] = reflection_distance_q12(
            frame["reflection"], self.means["noise_reflection"]
        )
        self._count_periodicity(self._follow_pitch(frame) and bool(frame["vad"]))
        self._count_continuity(frame)
        self.frames += 1
        return dict(self.means)
