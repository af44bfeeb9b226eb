"""One full-covariance Gaussian mixture a class (equation 5 of the MMCD paper)."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..model import Gmm, Model
from ..record import Records
from .fixed import Integers, clamp, exp2_negative_q15, log2_q12, rounded
from .inputs import scaled

LOG2_E_Q12, LN_2_Q12 = 5909, 2839


def _component_log_q16(component: Integers, x: Integers) -> Any:
    constant_q7, shift = component[:2]
    rows = component[2:].reshape(-1, x.shape[1])
    whitened_q10 = clamp(rounded((x - rows[0]) @ rows[1:].T, shift), 2**20)
    return constant_q7 * 512 - np.minimum(np.sum(whitened_q10**2, axis=1) >> 5, 2**29)


def _mixture_log_q16(components: Integers, x: Integers) -> Any:
    logs_q16 = np.array([_component_log_q16(component, x) for component in components])
    best_q16 = logs_q16.max(axis=0)
    sum_q15 = exp2_negative_q15(((best_q16 - logs_q16) >> 2) * LOG2_E_Q12 >> 12).sum(axis=0)
    return best_q16 + ((log2_q12(sum_q15) - 15 * 4096) * LN_2_Q12 >> 8)


def run(records: Records, model: Model) -> None:
    gmm = model.head
    assert isinstance(gmm, Gmm)
    x = scaled(records, gmm.inputs)[:, : len(gmm.inputs)]
    speech, music = np.split(gmm.components, [gmm.speech_components])
    records["margin"] = _mixture_log_q16(speech, x) - _mixture_log_q16(music, x)
