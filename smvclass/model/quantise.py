"""From floating-point parameters, in the features' natural units, to the core's integers."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..errors import ModelError
from ..record import Feature
from .constants import INT16_MAX
from .weights import MAX_GAIN, Gmm, Inputs, Integers, Matrix, Svm, head_input_limit, pad_rows

Floats = NDArray[np.float64]

SMALLEST_GAMMA = 2e-6  # under this, Q24 rounds gamma by more than 1.5%
_PROBES = 1000
_ADJUSTED_WEIGHTS = 300


def _rounded(values: ArrayLike) -> Integers:
    return np.rint(values).astype(np.int64)


def _bits_to_fit(largest: float, limit: float) -> int:
    return int(np.floor(np.log2(limit / max(largest, 1e-12))))


def _steps(names: Sequence[str]) -> Floats:
    return np.array([2.0 ** -Feature.named(name).field.fraction_bits for name in names])


def quantise_inputs(names: Sequence[str], centres: ArrayLike, slopes: ArrayLike) -> Inputs:
    """Inputs that come out as the integers (value - centre) * slope."""
    steps = _steps(names)
    per_step = np.asarray(slopes) * steps
    shifts = np.minimum([_bits_to_fit(abs(slope), MAX_GAIN) for slope in per_step], 30)
    if shifts.min() < 0:
        raise ModelError(f"{names[int(shifts.argmin())]} hardly varies, so it cannot be scaled")
    fixed_centres = np.clip(_rounded(np.asarray(centres) / steps), -INT16_MAX, INT16_MAX)
    return Inputs(tuple(names), fixed_centres, _rounded(per_step * 2.0**shifts), shifts)


def input_transform(inputs: Inputs) -> tuple[Floats, Floats]:
    """The centres and slopes that the rounded inputs really have."""
    steps = _steps(inputs.names)
    return inputs.centres * steps, inputs.gains / 2.0**inputs.shifts / steps


def quantise_matrix(weights: ArrayLike) -> Matrix:
    bits = min(_bits_to_fit(np.abs(weights).max(), 127.49), 14)
    return Matrix(bits, pad_rows(_rounded(np.asarray(weights) * 2.0**bits)))


def _kernels(probes: Floats, vectors: Floats, gamma: float) -> Floats:
    """Stacked for gamma and for the values round it that a user may set."""
    squares = (probes**2).sum(axis=1)[:, None] + (vectors**2).sum(axis=1) - 2 * probes @ vectors.T
    return np.concatenate([np.exp(-gamma * factor * squares) for factor in (0.5, 1, 2)])


def _offset_rounding(exact: Floats, moved: Floats, weights: Floats, gamma: float) -> Floats:
    """Weights for the rounded vectors that give the margins of the exact ones, by least squares.

    A large C makes big terms that nearly cancel, and magnifies the vectors' rounding.
    """
    rng = np.random.default_rng(0)
    a, b = exact[rng.integers(len(exact), size=(2, _PROBES))]
    probes = a + (b - a) * rng.uniform(-0.5, 0.5, a.shape)
    error = sum(
        (_kernels(probes, exact[part], gamma) - _kernels(probes, moved[part], gamma))
        @ weights[part]
        for part in np.array_split(np.arange(len(exact)), len(exact) // 1000 + 1)
    )
    free = rng.permutation(len(exact))[:_ADJUSTED_WEIGHTS]
    basis = _kernels(probes, moved[free], gamma)
    damping = 1e-5 * _PROBES * np.eye(len(free))  # keeps the changes small
    changed = weights.copy()
    changed[free] += np.linalg.solve(basis.T @ basis + damping, basis.T @ error)
    return changed


def quantise_svm(
    names: Sequence[str],
    vectors: ArrayLike,
    scales: ArrayLike,
    weights: ArrayLike,
    intercept: float,
    gamma: float,
) -> Svm:
    """The margin is intercept + sum of weights * exp(-gamma * |(x - vectors) * scales|^2)."""
    vectors, scales, weights = (np.asarray(values, float) for values in (vectors, scales, weights))
    if not gamma >= SMALLEST_GAMMA:
        raise ModelError(f"gamma {gamma:.3g} is under {SMALLEST_GAMMA}: scale the features first")
    centres = (vectors.max(axis=0) + vectors.min(axis=0)) / 2
    if (outside := np.abs(vectors / _steps(names)).max(axis=0) > 2 * INT16_MAX).any():
        raise ModelError(
            f"the support vectors lie outside the range of {names[outside.argmax()]}: fit on the "
            "values that smvclass.features gives, in the order that `features` names"
        )
    # Inputs are clipped only far enough out for every kernel to have died away.
    reach = np.abs((vectors - centres) * scales).max()
    reach += min(2.5 / np.sqrt(gamma), 2 * reach or np.inf)
    input_bits = min(_bits_to_fit(reach, head_input_limit(len(names))), 14)
    if input_bits < 0:
        raise ModelError("the features spread too widely for 16 bits: scale them first")
    inputs = quantise_inputs(names, centres, scales * 2.0**input_bits)
    centres, slopes = input_transform(inputs)
    exact = (vectors - centres) * slopes
    weights = _offset_rounding(exact, np.rint(exact), weights, gamma / 4.0**input_bits)

    weight_bits = min(_bits_to_fit(np.abs(weights).max(), INT16_MAX), 30)
    if weight_bits < 1:
        raise ModelError(f"a weight of {np.abs(weights).max():.3g} is over 16383: lower C")
    fixed_vectors, fixed_weights = pad_rows(_rounded(exact)), _rounded(weights * 2.0**weight_bits)
    return Svm(inputs, fixed_vectors, fixed_weights, input_bits, weight_bits, gamma, intercept)


def quantise_gmm(names: Sequence[str], speech: Any, music: Any) -> Gmm:
    """From two fitted full-covariance `GaussianMixture`s."""
    weights, means, covariances, factors = (
        np.concatenate([getattr(speech, name), getattr(music, name)])
        for name in ("weights_", "means_", "covariances_", "precisions_cholesky_")
    )
    spans = 8 * np.sqrt(np.diagonal(covariances, axis1=1, axis2=2))
    low, high = (means - spans).min(axis=0), (means + spans).max(axis=0)
    half_range = np.maximum((high - low) / 2, _steps(names))
    inputs = quantise_inputs(names, (low + high) / 2, head_input_limit(len(names)) / half_range)
    centres, slopes = input_transform(inputs)

    # Whatever all components share cancels in the likelihood ratio.
    constants = np.log(weights) + np.log(np.diagonal(factors, axis1=1, axis2=2)).sum(axis=1)
    constants_q7 = np.maximum(_rounded((constants - constants.max()) * 128), -INT16_MAX)
    rows = []
    for constant_q7, mean, factor in zip(constants_q7, means, factors, strict=True):
        whitening_q10 = factor.T / slopes * 1024
        shift = min(_bits_to_fit(np.abs(whitening_q10).max(), INT16_MAX), 40)
        if shift < 0:
            raise ModelError("a Gaussian is too narrow for 16 bits: raise reg_covar")
        scaled = [(mean - centres) * slopes, whitening_q10.ravel() * 2.0**shift]
        rows.append(_rounded(np.concatenate([[constant_q7, shift], *scaled])))
    return Gmm(inputs, len(speech.weights_), np.array(rows))
