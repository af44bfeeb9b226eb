"""Voice activity: the frame against the running means that the frame before it left."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..model import Model
from .fixed import approach
from .means import reflection_distance_q12

HOST_VAD_NONE, HOST_VAD_INACTIVE, HOST_VAD_ACTIVE = range(3)


def unless_host_vad(host_vad: Any, active: Any) -> Any:
    return np.where(host_vad == HOST_VAD_NONE, active, host_vad == HOST_VAD_ACTIVE)


class Detector:
    def __init__(self, model: Model) -> None:
        self.limits = model.vad.fixed()
        self.hangover_frames = 0
        self.steady_frames = 0
        self.steady_residual_db_q8 = 0
        self.steady_reflection_q15 = np.zeros(10, np.int64)

    def _is_steady_noise(self, frame: dict[str, Any], means: dict[str, Any]) -> bool:
        limits = self.limits
        even = (
            abs(frame["residual_db"] - self.steady_residual_db_q8) < limits["steady_db_q8"]
            and reflection_distance_q12(frame["reflection"], self.steady_reflection_q15)
            < limits["steady_distance_q12"]
            and means["mean_pitch_corr"] < limits["steady_corr_q15"]
            and means["mean_c_pr"] < 512
        )
        step = -16 if not even else 5 if means["mean_energy_db"] < limits["faint_db_q8"] else 1
        self.steady_frames = min(max(self.steady_frames + step, 0), limits["steady_frames"] + 40)
        self.steady_residual_db_q8 = approach(
            self.steady_residual_db_q8, frame["residual_db"], 2048
        )
        self.steady_reflection_q15 = approach(self.steady_reflection_q15, frame["reflection"], 2048)
        return bool(even and self.steady_frames >= limits["steady_frames"])

    def _stands_out(self, frame: dict[str, Any], means: dict[str, Any]) -> bool:
        limits = self.limits
        snr_db_q8 = frame["energy_db"] - means["noise_energy_db"]
        mean_snr_db_q8 = means["mean_energy_db"] - means["noise_energy_db"]
        loud = (
            snr_db_q8 > limits["energy_snr_db_q8"]
            or frame["residual_db"] - means["noise_residual_db"] > limits["residual_snr_db_q8"]
        )
        unlike_noise = (
            means["mean_pitch_corr"] > limits["periodic_corr_q15"]
            or reflection_distance_q12(frame["reflection"], means["noise_reflection"])
            > limits["distance_q12"]
        )
        weak = min(snr_db_q8, mean_snr_db_q8) > limits["weak_snr_db_q8"]
        return bool(loud or (weak and unlike_noise))

    def step(self, frame: dict[str, Any], means: dict[str, Any] | None) -> int:
        """`means` is None for the first frame."""
        if means is None:
            self.steady_residual_db_q8 = frame["residual_db"]
            active = frame["energy_db"] > self.limits["faint_db_q8"]
        else:
            active = not self._is_steady_noise(frame, means) and self._stands_out(frame, means)

        if active and frame["energy_db"] > self.limits["floor_db_q8"]:
            self.hangover_frames = self.limits["hangover_frames"]
        else:
            active = self.hangover_frames > 0
            self.hangover_frames -= active
        return int(unless_host_vad(frame["host_vad"], active))
