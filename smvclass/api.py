"""Classifies whole recordings."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import numpy as np

from .audio import Audio, read_blocks
from .audio.samples import Pcm
from .binding import Core
from .errors import ArgumentError
from .model import Model, ModelSource
from .record import RECORD, Features, Records, aligned_features, field_of
from .segments import Timeline
from .types import FRAME_SAMPLES, RATE_HZ, Frames, Segment

SEGMENT_LOOKAHEAD_MS = 2000
MIN_PAUSE_MS = 700

_RECORD_BLOCK_SAMPLES = 1000 * FRAME_SAMPLES  # their records fit a processor's cache


def classify(
    audio: Audio,
    rate: int | None = None,
    model: ModelSource = "default",
    lookahead_ms: int = 0,
    gamma: float | None = None,
    bias: float = 0.0,
    *,
    channel: int | None = None,
    raw: str | None = None,
) -> Frames:
    """A label and a score for each started 20 ms.

    `audio` is a path, a binary file or an array (int16, or float with full scale 1.0; shape (n,)
    or (n, channels)), and an array needs `rate`. `bias` above zero favours speech. `channel` picks
    one channel, counting from 0. `raw` names the encoding of a file with no header.
    """
    core = Core.with_options(Model.load(model), lookahead_ms, gamma, bias)
    blocks = read_blocks(audio, rate, channel=channel, raw=raw)
    return Frames.join([*map(core.push, blocks), core.flush()])


def segment(
    audio: Audio,
    rate: int | None = None,
    model: ModelSource = "default",
    lookahead_ms: int = SEGMENT_LOOKAHEAD_MS,
    gamma: float | None = None,
    bias: float = 0.0,
    *,
    channel: int | None = None,
    raw: str | None = None,
    min_pause_ms: int = MIN_PAUSE_MS,
) -> list[Segment]:
    """The recording as labelled stretches with no gaps, in seconds.

    It takes `classify`'s options, but looks ahead, and a pause under `min_pause_ms` counts as part
    of the sound before it. A blip is no segment. It keeps the segments, and not the frames.
    """
    core = Core.with_options(Model.load(model), lookahead_ms, gamma, bias)
    timeline, samples = Timeline(min_pause_ms), 0
    for block in read_blocks(audio, rate, channel=channel, raw=raw):
        timeline.add(core.push(block))
        samples += len(block)
    timeline.add(core.flush())
    return timeline.segments(samples / RATE_HZ)


def feature_blocks(
    audio: Audio,
    rate: int | None = None,
    model: ModelSource = "default",
    lookahead_ms: int = 0,
    gamma: float | None = None,
    bias: float = 0.0,
    *,
    channel: int | None = None,
    raw: str | None = None,
    names: Iterable[str] | None = None,
) -> Iterator[Features]:
    """`features`, in consecutive blocks of up to 20 s, of which there is at least one."""
    blocks = read_blocks(audio, rate, channel=channel, raw=raw)
    yield from features_of_blocks(blocks, model, lookahead_ms, gamma, bias, names)


def features_of_blocks(
    blocks: Iterable[Pcm],
    model: ModelSource,
    lookahead_ms: int,
    gamma: float | None,
    bias: float,
    names: Iterable[str] | None = None,
) -> Iterator[Features]:
    """`feature_blocks`, of what `read_blocks` gives."""
    model = Model.load(model).with_all_analysis
    kept = _kept_fields(names, model)
    core = Core.with_options(model, lookahead_ms, gamma, bias)
    analysed: list[Records] = []
    core.records = analysed

    def decided(frames: Frames) -> Features:
        """Records wait here until look-ahead lets their decisions out."""
        records = analysed[0] if len(analysed) == 1 else _joined(analysed)
        analysed[:] = [records[len(frames) :]] if len(records) > len(frames) else []
        records = records[: len(frames)]
        if kept is not None:
            records = records[kept].astype([(name, RECORD[name]) for name in kept])
        return aligned_features(records, frames, model.stages, model.shapes)

    for block in blocks:
        for start in range(0, len(block), _RECORD_BLOCK_SAMPLES):
            yield decided(core.push(block[start : start + _RECORD_BLOCK_SAMPLES]))
    yield decided(core.flush())


def features(
    audio: Audio,
    rate: int | None = None,
    model: ModelSource = "default",
    lookahead_ms: int = 0,
    gamma: float | None = None,
    bias: float = 0.0,
    *,
    channel: int | None = None,
    raw: str | None = None,
    names: Iterable[str] | None = None,
) -> Features:
    """Every stage's output for each frame, by name.

    All analysis stages run, even those that the model does not need. That takes 225 MB an hour;
    `names` keeps only some outputs.
    """
    options = (model, lookahead_ms, gamma, bias)
    blocks = list(feature_blocks(audio, rate, *options, channel=channel, raw=raw, names=names))
    return Features(_joined([block.raw for block in blocks]), blocks[0].stages, blocks[0].shapes)


def _kept_fields(names: Iterable[str] | None, model: Model) -> list[str] | None:
    if names is None:
        return None
    names = [names] if isinstance(names, str) else names
    fields = [field_of(name) for name in names]
    if missing := [field.name for field in fields if not field.stage & model.stages]:
        raise ArgumentError(f"this model has no context stage, so no {', '.join(missing)}")
    if not fields:
        raise ArgumentError("names is empty")
    return list(dict.fromkeys(field.name for field in fields))


def _joined(parts: list[Records]) -> Records:
    """As bytes, which NumPy copies much faster than field by field."""
    return np.concatenate([part.view(np.uint8) for part in parts]).view(parts[0].dtype)
