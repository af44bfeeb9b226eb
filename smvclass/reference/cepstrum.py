"""Mel cepstra: the orthonormal DCT-II of the log bands, without c0."""

from __future__ import annotations

from ..model import Model
from ..record import Records
from .fixed import rounded, saturate, wide
from .tables import DCT_Q13


def run(records: Records, model: Model) -> None:
    hops, order = 20 // model.mmcd.hop_ms, model.mmcd.order
    sums_q21 = wide(records, "log_mel")[:, :hops] @ DCT_Q13[:order].T
    records["cepstrum"][:, :hops, :order] = saturate(rounded(sums_q21, 13))
