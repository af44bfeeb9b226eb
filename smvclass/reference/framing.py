"""The high-pass filter, and the two frames of samples that later stages read."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from ..record import Records
from .fixed import Integers, earlier, rounded, saturate, wide


def highpass(pcm: ArrayLike) -> Integers:
    """((1 - z^-1) / (1 - 15/16 z^-1))^2, as if the first sample had always been there."""
    samples = np.asarray(pcm).tolist()
    first_q12, second_q12 = samples[0] * 4096 if samples else 0, 0
    out_q8 = []
    for sample in samples:
        once_q8 = sample * 256 - (first_q12 >> 4)
        twice_q8 = once_q8 - (second_q12 >> 4)
        first_q12 += once_q8
        second_q12 += twice_q8
        out_q8.append(twice_q8)
    filtered: Integers = saturate(rounded(np.array(out_q8, np.int64), 8))
    return filtered


def history(records: Records) -> Integers:
    """The 320 samples that end with each frame."""
    samples = wide(records, "highpassed")
    return np.hstack([earlier(samples, 1), samples])
