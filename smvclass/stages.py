"""The core's stages, each usable alone on a host codec's own values.

Values are in natural units, one row a frame. An integer in a stage's Q format is exact here once
divided by its power of two, and the results' `raw` attribute gives integers back.
"""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .binding import Core
from .errors import ArgumentError
from .model import Model, ModelSource
from .record import (
    FIELDS,
    HEADS,
    RECORD,
    Feature,
    Features,
    Records,
    Shapes,
    Stage,
    aligned_features,
    field_of,
    to_fixed,
)
from .types import Frames

__all__ = ["Stage", "decide", "decision_inputs", "lpc", "margins", "run", "running_means"]

_BLOCK_FRAMES = 1000


def _to_records(values: Mapping[str, ArrayLike], shapes: Shapes) -> Records:
    columns = {}
    for name, value in values.items():
        if name not in FIELDS:
            raise ArgumentError(f"the record has no {name!r}; it has {', '.join(FIELDS)}")
        field = FIELDS[name]
        columns[name] = column = to_fixed(value, field)
        shape = column.shape[1:]
        if column.ndim != 1 + len(field.shape) or shape not in (field.shape, shapes.get(name)):
            raise ArgumentError(
                f"{name} needs the shape (frames, *{field.shape}), not {column.shape}"
            )
    lengths = {name: len(column) for name, column in columns.items()}
    if len(set(lengths.values())) != 1:
        raise ArgumentError(f"every value needs one row a frame, but the lengths are {lengths}")
    records = np.zeros(max(lengths.values()), RECORD)
    for name, column in columns.items():
        records[name][(slice(None), *map(slice, column.shape[1:]))] = column
    return records


def run(
    stages: Stage,
    values: Mapping[str, ArrayLike],
    model: ModelSource = "default",
    lookahead_ms: int = 0,
    gamma: float | None = None,
    bias: float = 0.0,
) -> Features:
    """Runs `stages`, from a fresh state, on the named outputs of earlier ones. Those not given are
    zero. The result holds the whole record."""
    model = Model.load(model).with_all_analysis
    if missing := stages & ~model.stages:
        raise ArgumentError(f"this model has no stage {missing.name}")
    records = _to_records(values, model.shapes)
    core = Core.with_options(model, lookahead_ms, gamma, bias)
    frames = Frames.join([core.run_stages(stages, records), core.flush()])
    if stages & Stage.DECISION:
        return aligned_features(records, frames, model.stages, model.shapes)
    return Features(records, model.stages, model.shapes)


def lpc(autocorr: ArrayLike) -> Features:
    """LPC, reflection coefficients and energies from lags 0 to 10, of shape (frames, 11) and any
    scale. For `energy_db` to be dBFS, they are of 16-bit samples under a G.729-like window."""
    try:
        lags = np.atleast_2d(np.asarray(autocorr, float))
    except (TypeError, ValueError) as error:
        raise ArgumentError(f"autocorr must be numbers: {error}") from None
    exponents = np.frexp(lags[:, :1])[1] - 31
    values = {"autocorr": np.ldexp(lags, -exponents), "autocorr_exponent": exponents.ravel()}
    return run(Stage.LPC, values, "threshold")


def running_means(
    energy_db: ArrayLike,
    reflection: ArrayLike,
    residual_db: ArrayLike,
    pitch_lag: ArrayLike,
    pitch_corr: ArrayLike,
    vad: ArrayLike,
    model: ModelSource = "svm",
) -> Features:
    """The six SMV running means, with c_pr and c_M, from another front end's analysis."""
    values = {"energy_db": energy_db, "reflection": reflection, "residual_db": residual_db}
    values |= {"pitch_lag": pitch_lag, "pitch_corr": pitch_corr, "vad": vad}
    return run(Stage.MEANS, values, model)


def margins(model: Model, rows: ArrayLike, gamma: float | None = None) -> NDArray[np.float64]:
    """The head's margin for each row of `model.features`."""
    try:
        table = np.atleast_2d(np.asarray(rows, float))
    except (TypeError, ValueError) as error:
        raise ArgumentError(f"the features must be a table of numbers: {error}") from None
    if table.shape[1:] != (len(model.features),):
        raise ArgumentError(f"expected the columns {model.features}, not the shape {table.shape}")
    if not np.isfinite(table).all():
        raise ArgumentError("the features hold NaN or infinity")
    scales = [2.0 ** Feature.named(name).field.fraction_bits for name in model.features]
    fixed = np.clip(np.rint(table * scales), -32768, 32767).astype(np.int16)
    return Core.with_options(model, gamma=gamma).margins_q16(fixed) / 2**16


def decision_inputs(model: Model) -> list[str]:
    """The outputs that `decide` needs, for `features(..., names=...)`."""
    return [*model.features, "gate_open" if model.context else "vad"]


def decide(
    analysed: Features,
    model: ModelSource = "default",
    lookahead_ms: int = 0,
    gamma: float | None = None,
    bias: float = 0.0,
) -> Frames:
    """Runs only the head and the decision again, so a sweep need not analyse its audio twice. The
    features must come from a model with the same front end."""
    model = Model.load(model)
    needed = decision_inputs(model)
    if missing := [name for name in needed if name not in analysed]:
        raise ArgumentError(f"the features lack {', '.join(missing)}")
    names = {field_of(name).name for name in needed}
    core = Core.with_options(model, lookahead_ms, gamma, bias)
    records, parts = np.zeros(min(_BLOCK_FRAMES, len(analysed.raw)), RECORD), []
    for start in range(0, len(analysed.raw), _BLOCK_FRAMES):
        block = analysed.raw[start : start + _BLOCK_FRAMES]
        for name in names:
            records[name][: len(block)] = block[name]
        parts.append(core.run_stages(HEADS | Stage.DECISION, records[: len(block)]))
    return Frames.join([*parts, core.flush()])
