"""The conditioned autocorrelation of the last 30 ms."""

from __future__ import annotations

import numpy as np

from ..model import Model
from ..record import Records
from .fixed import peak_bits, rounded, shifted_dots
from .framing import history
from .tables import LAG_WINDOW_Q30, LPC_WINDOW_Q15


def run(records: Records, model: Model) -> None:
    samples = history(records)[:, -240:]
    excess_bits = peak_bits(samples) - 12
    windowed = rounded(samples * LPC_WINDOW_Q15, 15 + excess_bits)
    sums = shifted_dots(windowed, np.pad(windowed, ((0, 0), (0, 10))))
    records["autocorr"] = rounded(sums * LAG_WINDOW_Q30, 30)
    records["autocorr_exponent"] = 2 * excess_bits[:, 0]
