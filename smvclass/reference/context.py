"""The recurrent context: a dense layer, a GRU, and the gate that tells sound from noise."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..model import Matrix, Model
from ..model.weights import CONTEXT_INPUT_LIMIT
from ..record import Records
from .fixed import Integers, rounded, saturate
from .inputs import scaled
from .tables import TANH_Q14
from .vad import unless_host_vad


def tanh_q14(x_q10: Integers, halvings: int = 0) -> Any:
    shift = 6 + halvings
    index, fraction = np.divmod(np.minimum(abs(x_q10), (64 << shift) - 1), 1 << shift)
    low_q14, high_q14 = TANH_Q14[index], TANH_Q14[index + 1]
    return np.sign(x_q10) * (low_q14 + ((high_q14 - low_q14) * fraction >> shift))


def sigmoid_q14(x_q10: Integers) -> Any:
    return (16384 + tanh_q14(x_q10, 1)) >> 1


def _layer_q10(matrix: Matrix, x: Integers, x_bits: int) -> Any:
    return x @ matrix.weights.T >> (matrix.fraction_bits + x_bits - 10)


def run(records: Records, model: Model) -> None:
    context = model.context
    assert context is not None
    units = context.units
    dense_q10, new_q10, recalled_q10, gate_q10 = np.split(
        context.bias_q10, context.hidden + np.array([0, 3, 4]) * units
    )
    inputs_q8 = scaled(records, context.inputs, CONTEXT_INPUT_LIMIT)
    hidden_q8 = np.clip(rounded(_layer_q10(context.dense, inputs_q8, 8) + dense_q10, 2), 0, 4095)

    state_q14 = np.zeros(units, np.int64)
    states_q14 = np.zeros((len(records), units), np.int64)
    for n, new in enumerate(
        (_layer_q10(context.input, hidden_q8, 8) + new_q10).reshape(-1, 3, units)
    ):
        old = _layer_q10(context.recurrent, state_q14, 14).reshape(3, units)
        reset_q14, update_q14 = sigmoid_q14(new[:2] + old[:2])
        candidate_q14 = tanh_q14(new[2] + (reset_q14 * saturate(old[2] + recalled_q10) >> 14))
        state_q14 = candidate_q14 + rounded(update_q14 * (state_q14 - candidate_q14), 14)
        states_q14[n] = state_q14

    records["context"][:, :units] = states_q14
    records["gate"] = saturate(_layer_q10(context.gate, states_q14, 14) + gate_q10)[:, 0]
    audible = records["energy_db"] > model.vad.fixed()["floor_db_q8"]
    records["gate_open"] = unless_host_vad(records["host_vad"], (records["gate"] > 0) & audible)
