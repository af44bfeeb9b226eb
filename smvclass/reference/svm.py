"""The RBF SVM (equations 8 and 9 of the SVM paper), and the guide that adapts its gamma."""

from __future__ import annotations

import numpy as np

from ..model import Model, Svm
from ..record import Records
from .fixed import MARGIN_LIMIT_Q16, Integers, clamp, exp2_negative_q15, rounded
from .inputs import is_active, scaled

LOG2_E_Q14 = 23637


def _kernels_q15(squares: Integers, gamma_q24: int, input_bits: int) -> Integers:
    """exp(-gamma * squares), with gamma * log2(e) as a 13-bit gain and a shift."""
    bits = gamma_q24.bit_length()
    gain = rounded((gamma_q24 << 15 >> bits) * LOG2_E_Q14, 17)
    shift = 22 + 2 * input_bits - bits
    early = min(max(shift - 12, 0), 31)
    exponents_q14 = (squares >> early) * gain << max(-shift, 0) >> min(max(shift, 0), 12)
    kernels: Integers = exp2_negative_q15(exponents_q14)
    return kernels


def run(records: Records, model: Model, centres_q24: Integers) -> None:
    """`centres_q24` is the gamma that the caller had set at each frame."""
    svm = model.head
    assert isinstance(svm, Svm)
    fixed = svm.fixed()
    inputs, active = scaled(records, svm.inputs), is_active(records, model)
    delta_q24, run_is_music, run_frames = 0, False, 0
    for n, centre_q24 in enumerate(centres_q24.tolist()):
        gamma_q24 = min(max(centre_q24 + delta_q24, -(-centre_q24 // 16)), 2**31 - 1)
        records["gamma"][n], records["margin"][n] = gamma_q24, 0
        if not active[n]:
            continue
        squares = np.sum((svm.vectors - inputs[n]) ** 2, axis=1)
        total = svm.weights @ _kernels_q15(squares, gamma_q24, svm.input_bits)
        margin_q16 = rounded(total, svm.weight_bits - 1) + fixed["intercept_q16"]
        records["margin"][n] = clamp(margin_q16, MARGIN_LIMIT_Q16)

        run_frames = run_frames + 1 if (margin_q16 < 0) == run_is_music else 1
        run_is_music = margin_q16 < 0
        if run_frames == fixed["run_frames"]:
            delta_q24 = fixed["music_delta_q24" if run_is_music else "speech_delta_q24"]
