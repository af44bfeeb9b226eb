"""Minimum cepstral distances and their means: equation 3 of the MMCD paper, looking backward."""

from __future__ import annotations

import numpy as np

from ..model import Model
from ..record import Records
from .fixed import clamp, earlier, saturate, sqrt, wide


def run(records: Records, model: Model) -> None:
    mmcd = model.mmcd
    hops = 20 // mmcd.hop_ms
    c = clamp(wide(records, "cepstrum")[:, hops - 1 :: -1, : mmcd.order], 8191)
    c = c.reshape(-1, mmcd.order)
    n = np.arange(len(c))
    squares = {
        d: np.where(n >= d, np.sum((c - earlier(c, d)) ** 2, axis=1), 2**32)
        for d in range(1, max(d2 for _, d2 in mmcd.range_hops) + 1)
    }
    for index, (d1, d2) in enumerate(mmcd.range_hops):
        least = np.min([squares[d] for d in range(d1, d2 + 1)], axis=0)
        mcd_q8 = np.where(n >= d1, saturate(sqrt(least)), 0)
        terms = mmcd.window_ms // mmcd.hop_ms - d2
        sums_q8 = np.cumsum(mcd_q8 - earlier(mcd_q8, terms))
        summed = np.clip(n - d1 + 1, 1, terms)
        records["mcd"][:, index] = mcd_q8[hops - 1 :: hops]
        records["mmcd"][:, index] = ((sums_q8 + summed // 2) // summed)[hops - 1 :: hops]
