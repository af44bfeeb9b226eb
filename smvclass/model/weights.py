"""A model's quantised parts. Each checks the limits that the core's headroom rests on."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..errors import ModelError
from ..record import Feature, Stage
from .constants import GAMMA, INT16_MAX, INT32_MAX, Adaptation, Format

MAX_CONTEXT_INPUTS = 96
MAX_CONTEXT_UNITS = 64
MAX_HEAD_INPUTS = 64
MAX_SUPPORT_VECTORS = 100_000
MAX_COMPONENTS = 32
MAX_GAIN = 16384
CONTEXT_INPUT_LIMIT = 2047
INTERCEPT = Format(16, -INT32_MAX, INT32_MAX)

Integers = NDArray[np.int64]


def padded(count: int) -> int:
    """The width of a stored row."""
    return -(-count // 8) * 8


def pad_rows(rows: ArrayLike) -> Integers:
    rows = np.asarray(rows, np.int64)
    return np.pad(rows, ((0, 0), (0, -rows.shape[1] % 8)))


def head_input_limit(count: int) -> int:
    """The largest input for which squared distances still fit 32 bits."""
    return 8191 if count <= 16 else 4095


def _keep(part: Any, name: str, shape: tuple[int, ...], low: int, high: int) -> None:
    """Checks an array of `part`, and replaces it by a read-only copy."""
    values = np.array(getattr(part, name))
    if values.dtype.kind not in "iu" or values.shape != shape:
        raise ModelError(f"{name} must be integers of shape {shape}, not {values.shape}")
    if values.min() < low or values.max() > high:
        raise ModelError(f"{name} must lie within {low}..{high}")
    values = values.astype(np.int64)
    values.flags.writeable = False
    object.__setattr__(part, name, values)


def _check_count(name: str, count: int, low: int, high: int) -> None:
    if not low <= count <= high:
        raise ModelError(f"a model takes {low} to {high} {name}, not {count}")


@dataclass(frozen=True, eq=False)
class Inputs:
    """Named features, each scaled as round((integer value - centre) * gain / 2**shift)."""

    names: tuple[str, ...]
    centres: Integers = field(repr=False)
    gains: Integers = field(repr=False)
    shifts: Integers = field(repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "names", tuple(self.names))
        _check_count("features", len(self.names), 1, MAX_CONTEXT_INPUTS)
        for feature in self.features:
            if feature.field.group is None:
                raise ModelError(f"{feature.name} cannot be a model's feature")
        _keep(self, "centres", (len(self),), -INT16_MAX - 1, INT16_MAX)
        _keep(self, "gains", (len(self),), -MAX_GAIN, MAX_GAIN)
        _keep(self, "shifts", (len(self),), 0, 30)

    def __len__(self) -> int:
        return len(self.names)

    @property
    def features(self) -> list[Feature]:
        return [Feature.named(name) for name in self.names]

    @property
    def stages(self) -> Stage:
        return Stage(sum({feature.field.stage for feature in self.features}))


@dataclass(frozen=True, eq=False)
class Matrix:
    """Byte weights, whose rows are padded to a multiple of 8."""

    fraction_bits: int
    weights: Integers = field(repr=False)

    def __post_init__(self) -> None:
        _check_count("fraction bits in a layer", self.fraction_bits, 2, 14)
        _keep(self, "weights", np.shape(self.weights), -128, 127)


@dataclass(frozen=True, eq=False)
class Context:
    """A dense ReLU layer, a GRU and a linear gate: `smv_context_model` in smvclass.h."""

    inputs: Inputs
    dense: Matrix
    input: Matrix
    recurrent: Matrix
    gate: Matrix
    bias_q10: Integers = field(repr=False)

    def __post_init__(self) -> None:
        for size in (self.hidden, self.units):
            if size % 8 or not 8 <= size <= MAX_CONTEXT_UNITS:
                raise ModelError(f"a layer has 8, 16, ... {MAX_CONTEXT_UNITS} units, not {size}")
        for name, shape in self.shapes(len(self.inputs), self.hidden, self.units).items():
            if getattr(self, name).weights.shape != shape:
                raise ModelError(f"the {name} weights must have shape {shape}")
        _keep(self, "bias_q10", (self.hidden + 4 * self.units + 1,), -INT16_MAX, INT16_MAX)
        if self.inputs.stages & Stage.CONTEXT:
            raise ModelError("the context stage cannot take its own output as a feature")

    @staticmethod
    def shapes(inputs: int, hidden: int, units: int) -> dict[str, tuple[int, int]]:
        return {
            "dense": (hidden, padded(inputs)),
            "input": (3 * units, hidden),
            "recurrent": (3 * units, units),
            "gate": (1, units),
        }

    @property
    def hidden(self) -> int:
        return len(self.dense.weights)

    @property
    def units(self) -> int:
        return len(self.recurrent.weights) // 3

    @property
    def features(self) -> tuple[str, ...]:
        """The name of each unit of the state."""
        return tuple(f"context_{unit}" for unit in range(self.units))


@dataclass(frozen=True, eq=False)
class Svm:
    """An RBF SVM: `smv_svm_model` in smvclass.h. The vectors' rows are padded."""

    inputs: Inputs
    vectors: Integers = field(repr=False)
    weights: Integers = field(repr=False)
    input_bits: int
    weight_bits: int
    gamma: float
    intercept: float
    adaptation: Adaptation = field(default_factory=Adaptation)

    def __post_init__(self) -> None:
        count, limit = len(self.vectors), head_input_limit(len(self.inputs))
        _check_count("features in its head", len(self.inputs), 1, MAX_HEAD_INPUTS)
        _check_count("support vectors", count, 1, MAX_SUPPORT_VECTORS)
        _check_count("fraction bits in its inputs", self.input_bits, 0, 14)
        _check_count("fraction bits in its weights", self.weight_bits, 1, 30)
        _keep(self, "vectors", (count, padded(len(self.inputs))), -limit, limit)
        _keep(self, "weights", (count,), -INT16_MAX, INT16_MAX)
        object.__setattr__(self, "gamma", GAMMA.fix("gamma", self.gamma) / 2**24)
        object.__setattr__(self, "intercept", INTERCEPT.fix("intercept", self.intercept) / 2**16)
        step = min(self.adaptation.music_delta, self.adaptation.speech_delta)
        if self.gamma + step <= 0:
            raise ModelError(f"gamma {self.gamma:.4g} less the step {-step:.4g} must be above 0")

    def fixed(self) -> dict[str, int]:
        """The scalars of `smv_svm_model`."""
        return {
            "count": len(self.vectors),
            "input_bits": self.input_bits,
            "weight_bits": self.weight_bits,
            "gamma_q24": GAMMA.fix("gamma", self.gamma),
            "intercept_q16": INTERCEPT.fix("intercept", self.intercept),
            **self.adaptation.fixed(),
        }


@dataclass(frozen=True, eq=False)
class Gmm:
    """A mixture a class, one row a component: `smv_gmm_model` in smvclass.h."""

    inputs: Inputs
    speech_components: int
    components: Integers = field(repr=False)

    def __post_init__(self) -> None:
        _check_count("features in its head", len(self.inputs), 1, MAX_HEAD_INPUTS)
        for count in (self.speech_components, self.music_components):
            _check_count("components a class", count, 1, MAX_COMPONENTS)
        shape = (len(self.components), self.row_words(len(self.inputs)))
        _keep(self, "components", shape, -INT16_MAX, INT16_MAX)
        for shift in self.components[:, 1]:
            _check_count("bits of shift in a component", shift, 0, 40)

    @staticmethod
    def row_words(inputs: int) -> int:
        return 2 + inputs * (inputs + 1)

    @property
    def music_components(self) -> int:
        return len(self.components) - self.speech_components
