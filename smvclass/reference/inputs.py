"""Picks a model's features and scales them."""

from __future__ import annotations

import numpy as np

from ..model import Inputs, Model
from ..model.weights import head_input_limit, pad_rows
from ..record import Records
from .fixed import Integers, clamp, rounded


def scaled(records: Records, inputs: Inputs, limit: int | None = None) -> Integers:
    values = np.column_stack([feature.of(records) for feature in inputs.features]).astype(np.int64)
    limit = limit or head_input_limit(len(inputs))
    return pad_rows(clamp(rounded((values - inputs.centres) * inputs.gains, inputs.shifts), limit))


def is_active(records: Records, model: Model) -> np.ndarray[tuple[int], np.dtype[np.bool_]]:
    return np.asarray(records["gate_open" if model.context else "vad"] != 0)
