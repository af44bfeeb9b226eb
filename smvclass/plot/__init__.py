"""Draws a recording's spectrogram, scores and labels on one time axis. It needs matplotlib."""

from __future__ import annotations

import math
import os
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ..api import MIN_PAUSE_MS, SEGMENT_LOOKAHEAD_MS
from ..audio import Audio
from ..audio.source import name_of, open_seekable
from ..errors import ArgumentError, Error
from ..frame_table import columns
from ..labels import Span
from ..model import Model, ModelSource
from ..types import FRAMES_PER_SECOND
from .analysis import analyse

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAX_PANELS = 16


def figure(
    audio: Audio,
    rate: int | None = None,
    models: ModelSource | Sequence[ModelSource] = "default",
    *,
    truth: Iterable[Span] | None = None,
    features: Iterable[str] = (),
    start: float = 0.0,
    end: float = math.inf,
    title: str | None = None,
    lookahead_ms: int = SEGMENT_LOOKAHEAD_MS,
    min_pause_ms: int = MIN_PAUSE_MS,
    **options: Any,
) -> Figure:
    """The stretch from `start` to `end` seconds, with the labels that `segment` gives.

    `features` are the first model's. The other options are `segment`'s.
    """
    if find_spec("matplotlib") is None:
        raise Error("plotting needs matplotlib: pip install matplotlib")
    from .draw import draw

    sources = [models] if isinstance(models, str | os.PathLike | Model) else list(models)
    if not sources:
        raise ArgumentError("a plot needs a model")
    loaded = list(map(Model.load, sources))
    names = [features] if isinstance(features, str) else list(features)
    shown = columns(loaded[0], names) if names else []
    if len(shown) + len(loaded) > MAX_PANELS:
        raise ArgumentError(f"a plot holds up to {MAX_PANELS} features and models together")
    if not 0 <= start < end:
        raise ArgumentError(f"the plot must start at 0 s or later, and before its end of {end} s")
    frames = range(
        int(min(start * FRAMES_PER_SECOND, 2**61)), math.ceil(min(end * FRAMES_PER_SECOND, 2**62))
    )
    if title is None:
        title = "" if isinstance(audio, np.ndarray) else name_of(audio)
    options |= {"rate": rate, "lookahead_ms": lookahead_ms}

    analyses = []
    with ExitStack() as stack:
        file = None
        if len(loaded) > 1 and not isinstance(audio, str | os.PathLike | np.ndarray):
            audio = file = stack.enter_context(open_seekable(audio))
        for index, model in enumerate(loaded):
            if file:
                file.seek(0)
            extra = [*columns(model, ["log_spectrum"]), *shown] if index == 0 else []
            analyses.append(analyse(audio, model, extra, frames, min_pause_ms, options))
    model_names = [
        f"model {index + 1}" if isinstance(source, Model) else Path(source).name
        for index, source in enumerate(sources)
    ]
    return draw(title, model_names, analyses, truth)
