"""The Levinson-Durbin recursion, on all frames at once."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..model import Model
from ..record import Records
from .fixed import bit_length, clamp, log2_q12, rounded, saturate, wide
from .tables import LPC_WINDOW_LOG2_Q12

QUIETEST_LOG2_Q12 = -40 * 4096
LOUDEST_LOG2_Q12 = 8 * 4096


def _db_q8(log_q12: Any) -> Any:
    return rounded(clamp(log_q12, -QUIETEST_LOG2_Q12) * 12330, 16)


def run(records: Records, model: Model) -> None:
    r = wide(records, "autocorr")
    sounding = r[:, 0] > 0
    r[~sounding] = np.eye(1, 11, dtype=int)
    power = r[:, :1]
    r = clamp(r, power) << (31 - bit_length(power)) >> 1

    a_q22 = np.zeros_like(r)
    a_q22[:, 0] = 1 << 22
    errors = [r[:, 0]]
    stable = np.ones(len(r), bool)
    for order in range(1, 11):
        mismatch = rounded(np.sum(a_q22[:, :order] * r[:, order:0:-1], axis=1), 22)
        stable &= abs(mismatch) < errors[-1]
        size = abs(mismatch) * stable
        k_q24 = -np.sign(mismatch) * ((size << 24) // errors[-1])
        a_q22[:, 1 : order + 1] += rounded(k_q24[:, None] * a_q22[:, order - 1 :: -1], 24)
        errors.append(errors[-1] - (size * abs(k_q24) >> 24))
        records["reflection"][:, order - 1] = saturate(rounded(k_q24, 9))

    exponent = wide(records, "autocorr_exponent")
    energy_q12 = log2_q12(power[:, 0]) + (exponent - 30) * 4096 - LPC_WINDOW_LOG2_Q12
    energy_q12 = np.where(sounding, np.minimum(energy_q12, LOUDEST_LOG2_Q12), QUIETEST_LOG2_Q12)
    records["lpc"] = a_q22[:, 1:]
    records["energy_db"] = _db_q8(energy_q12)
    records["residual_db"] = _db_q8(energy_q12 - log2_q12(errors[0]) + log2_q12(errors[4]))
    records["prediction_gain_db"] = _db_q8(log2_q12(errors[0]) - log2_q12(errors[10]))
