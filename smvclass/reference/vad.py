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

    def _noise_corr_q15(self, means: dict[str, Any]) -> Any:
        """The highest mean pitch correlation that noise of this colour can have."""
        colour_db_q8 = means["mean_energy_db"] - self.steady_residual_db_q8
        return self.limits["steady_corr_q15"] + 4 * min(max(colour_db_q8, 0), 2304)

    def _overrule(self, frame: dict[str, Any], means: dict[str, Any], active: bool) -> bool:
        """The count rises in steady noise, and falls below zero if the means follow music."""
        limits, count = self.limits, self.steady_frames
        corr_limit_q15 = self._noise_corr_q15(means)
        faint = means["mean_energy_db"] < limits["faint_db_q8"]
        even = (
            abs(frame["residual_db"] - self.steady_residual_db_q8) < limits["steady_db_q8"]
            and reflection_distance_q12(frame["reflection"], self.steady_reflection_q15)
            < limits["steady_distance_q12"]
        )
        aperiodic = means["mean_pitch_corr"] < corr_limit_q15
        hum = even and faint
        noisy = hum or (even and aperiodic)
        if not active and not hum and frame["pitch_corr"] > corr_limit_q15 + 3932:
            count -= 6
        elif noisy or (count < 0 and not active):
            count += 5 if faint and aperiodic else 1
        elif count > 0:
            count = max(count - 16, 0)
        self.steady_frames = min(max(count, -160), limits["steady_frames"] + 40)

        self.steady_residual_db_q8 = approach(
            self.steady_residual_db_q8, frame["residual_db"], 2048
        )
        self.steady_reflection_q15 = approach(self.steady_reflection_q15, frame["reflection"], 2048)
        if noisy and count >= limits["steady_frames"]:
            return False
        return active or count <= -100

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
            active = self._overrule(frame, means, self._stands_out(frame, means))

        if active and frame["energy_db"] > self.limits["floor_db_q8"]:
            self.hangover_frames = self.limits["hangover_frames"]
        else:
            active = self.hangover_frames > 0
            self.hangover_frames -= active
        return int(unless_host_vad(frame["host_vad"], active))
