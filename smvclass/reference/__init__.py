"""The classifier in pure NumPy, equal to the C core bit for bit at every stage.

Each module is the twin of the C file of its name. It needs no compiler, and holds the whole
recording in memory.
"""

from __future__ import annotations

from .. import settings
from ..audio import Audio, read
from ..model import Model, ModelSource
from ..record import Features, Records, aligned_features
from ..types import Frames
from .pipeline import analyse, run

__all__ = ["analyse", "classify", "features", "run"]


def _run(
    audio: Audio,
    rate: int | None,
    model: Model,
    lookahead_ms: int,
    gamma: float | None,
    bias: float,
) -> tuple[Records, Frames]:
    lookahead_frames = settings.lookahead_frames(lookahead_ms)
    controls = settings.gamma_q24(model, gamma), settings.bias_q16(bias)
    records, decisions = run(read(audio, rate), model, lookahead_frames, *controls)
    labels = decisions["label"].copy()
    return records, Frames(labels, decisions["score"] / 2**16, labels != 0)


def classify(
    audio: Audio,
    rate: int | None = None,
    model: ModelSource = "default",
    lookahead_ms: int = 0,
    gamma: float | None = None,
    bias: float = 0.0,
) -> Frames:
    """The same as `smvclass.classify`."""
    return _run(audio, rate, Model.load(model), lookahead_ms, gamma, bias)[1]


def features(
    audio: Audio,
    rate: int | None = None,
    model: ModelSource = "default",
    lookahead_ms: int = 0,
    gamma: float | None = None,
    bias: float = 0.0,
) -> Features:
    """The same as `smvclass.features`."""
    model = Model.load(model).with_all_analysis
    records, frames = _run(audio, rate, model, lookahead_ms, gamma, bias)
    return aligned_features(records, frames, model.stages, model.shapes)
