"""Checks the options that the core and the reference share, and gives them as integers."""

from __future__ import annotations

from numbers import Real

from .errors import ArgumentError, ModelError
from .model import Model
from .model.constants import GAMMA, Format
from .types import FRAME_MS

MAX_LOOKAHEAD_MS = 5000
_BIAS = Format(16, -(2**30), 2**30)


def _fixed(form: Format, name: str, value: object) -> int:
    try:
        return form.fix(name, value)
    except ModelError as error:
        raise ArgumentError(str(error)) from None


def gamma_q24(model: Model, gamma: float | None) -> int:
    """The model's own gamma unless one is given; 0 if it has no SVM."""
    if model.gamma is None:
        if gamma is not None:
            raise ArgumentError("this model has no SVM, so it has no gamma; use bias")
        return 0
    return _fixed(GAMMA, "gamma", model.gamma if gamma is None else gamma)


def bias_q16(bias: float) -> int:
    return _fixed(_BIAS, "bias", bias)


def lookahead_frames(lookahead_ms: float) -> int:
    """Rounded down, so that a label never waits longer than was asked."""
    if not isinstance(lookahead_ms, Real) or not 0 <= lookahead_ms <= MAX_LOOKAHEAD_MS:
        raise ArgumentError(f"lookahead_ms must be 0 to {MAX_LOOKAHEAD_MS}, not {lookahead_ms!r}")
    return int(lookahead_ms) // FRAME_MS
