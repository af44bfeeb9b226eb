"""Golden vectors: writes sets of them, and checks a port's dump against one."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from ..audio import Audio, read
from ..errors import VectorError
from ..model import Model, ModelSource
from .compare import ALL, Difference, Report, compare
from .control import Event
from .dump import read_dump, traces_of
from .generate import generate
from .play import play
from .vector_set import VectorSet

__all__ = ["Difference", "Event", "Report", "VectorSet", "check", "write"]

DEFAULT_FRAMES = 1500


def write(
    folder: str | os.PathLike[str],
    model: ModelSource = "default",
    audio: Audio | None = None,
    rate: int | None = None,
    events: Sequence[Event] | None = None,
    *,
    frames: int = DEFAULT_FRAMES,
    seed: int = 0,
    stages: Iterable[str] = (),
    c_arrays: bool = False,
    channel: int | None = None,
    raw: str | None = None,
) -> VectorSet:
    """Writes a set from `audio`, which is as for `classify`, or else from `frames` of a generated
    signal, which brings a control track of its own unless `events` gives one.

    The inputs of `stages` are written too, and with `c_arrays` a header for each of them.
    """
    model = Model.load(model)
    if audio is None:
        pcm, track = generate(model, frames, seed)
    else:
        pcm, track = read(audio, rate, channel=channel, raw=raw), []
    vectors = VectorSet.record(model, pcm, track if events is None else events)
    vectors.write(folder, stages, c_arrays)
    return vectors


def check(
    folder: str | os.PathLike[str],
    dump: str | os.PathLike[str] | None = None,
    tolerances: Mapping[str, float] | float = 0,
) -> Report:
    """Compares a whole or partial dump with a set; without one, this installation's core.

    A tolerance is in steps of the stored integer, by the name of a value, of a stage or "all".
    """
    vectors = VectorSet.read(folder)
    if dump is None:
        ours = play(vectors.model, vectors.pcm, vectors.events).tables(vectors.model)
        traces = [trace for stage, rows in ours.items() for trace in traces_of(stage, rows)]
    else:
        traces = read_dump(Path(dump), vectors.expected)
    by_name = tolerances if isinstance(tolerances, Mapping) else {ALL: tolerances}
    report = compare(vectors.expected, traces, by_name)
    if dump is None and report and not report.whole:
        raise VectorError(f"{folder} expects frames or values that this core does not give")
    return report
