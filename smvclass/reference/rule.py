"""The threshold baseline: music if mean c_pr >= its threshold, or mean c_M > its own."""

from __future__ import annotations

import numpy as np

from ..model import Model, Rule
from ..record import Records
from .fixed import wide
from .inputs import is_active


def run(records: Records, model: Model) -> None:
    assert isinstance(model.head, Rule)
    thresholds = model.head.fixed()
    records["margin"] = is_active(records, model) * np.minimum(
        thresholds["c_pr_q16"] - wide(records, "mean_c_pr") * 128 - 1,
        thresholds["c_m_q16"] - wide(records, "mean_c_m") * 1024 + 1,
    )
