"""Scores models on labelled recordings."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from itertools import product
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .. import api, batch, stages
from ..audio import read
from ..errors import ArgumentError, LabelError
from ..labels import Recording, find_labelled
from ..model import Adaptation, Model, ModelSource, Svm
from ..stream import Stream
from ..types import FRAME_SAMPLES, RATE_HZ, Frames, Label
from .scores import CLASSES, Scores, score, stretches
from .truth import audible, frame_levels_db, truth_of

PAUSES = ("auto", "skip", "count")

Paths: TypeAlias = str | os.PathLike[str] | Iterable[str | os.PathLike[str]] | list[Recording]
# Takes items, their count, their unit and what is being done; yields the items.
Progress: TypeAlias = Callable[[Iterable[Any], int | None, str, str], Iterable[Any]]


def no_progress(items: Iterable[Any], *_: object) -> Iterable[Any]:
    return items


class Setting(NamedTuple):
    """One way to run a model. With `oracle`, the true class guides gamma (the paper's eSVMo)."""

    model: str
    gamma: float | None
    bias: float
    oracle: bool = False


@dataclass(frozen=True)
class Evaluation:
    """The scores of one setting, for each recording and for all together."""

    setting: Setting
    files: dict[Path, Scores]
    total: Scores

    def as_dict(self) -> dict[str, Any]:
        files = [{"file": str(path), **scores.as_dict()} for path, scores in self.files.items()]
        return {**self.setting._asdict(), "total": self.total.as_dict(), "files": files}


def recordings_in(
    data: Paths, labels: str | os.PathLike[str] | None, raw: str | None
) -> list[Recording]:
    """`data` is files and folders, or what `find_labelled` has already made of them."""
    paths: list[Any] = [data] if isinstance(data, str | os.PathLike) else list(data)
    if paths and all(isinstance(path, Recording) for path in paths):
        return paths
    if not (recordings := find_labelled(paths, labels, raw=raw is not None)):
        raise ArgumentError("name some labelled audio, or a label file that lists it")
    return recordings


def evaluate(
    data: Paths = (),
    models: ModelSource | Sequence[ModelSource] | Mapping[str, ModelSource] = "default",
    *,
    labels: str | os.PathLike[str] | None = None,
    gamma: float | Sequence[float] | None = None,
    bias: float | Sequence[float] = 0.0,
    lookahead_ms: int = 0,
    pauses: str = "auto",
    oracle: bool = False,
    channel: int | None = None,
    raw: str | None = None,
    rate: int | None = None,
    jobs: int | None = 1,
    progress: Progress = no_progress,
) -> list[Evaluation]:
    """Scores each model at each gamma and bias. A sweep analyses the audio once a model.

    `pauses` says whether the pauses within speech and music count: "auto" skips them only where
    one label covers a whole file. `oracle` adds eSVMo for each model that adapts its gamma.
    """
    if pauses not in PAUSES:
        raise ArgumentError(f"pauses must be one of {', '.join(PAUSES)}, not {pauses!r}")
    named = _named(models)
    settings = _settings(named, gamma, bias, oracle)
    for setting in settings:  # a bad value fails here, before any audio is read
        Stream(named[setting.model], RATE_HZ, "pcm16", lookahead_ms, setting.gamma, setting.bias)
    recordings = recordings_in(data, labels, raw)

    reader = partial(read, rate=rate, channel=channel, raw=raw)
    work = partial(_score_recording, reader, named, settings, lookahead_ms, pauses)
    with closing(batch.run(work, recordings, jobs=jobs, file_of=attrgetter("path"))) as outcomes:
        shown = progress(outcomes, len(recordings), "file", "scoring")
        by_path = {outcome.item.path: outcome.result() for outcome in shown}
    evaluations = []
    for setting in settings:
        files = {path: scores[setting] for path, scores in by_path.items()}
        evaluations.append(Evaluation(setting, files, Scores.total(files.values())))
    if not evaluations[0].total.frames:
        raise LabelError("nothing to score: the labels cover no audible frame")
    return evaluations


def _named(
    models: ModelSource | Sequence[ModelSource] | Mapping[str, ModelSource],
) -> dict[str, Model]:
    if not isinstance(models, Mapping):
        listed = [models] if isinstance(models, Model | str | os.PathLike) else models
        models = {
            f"model {number}" if isinstance(model, Model) else str(model): model
            for number, model in enumerate(listed, 1)
        }
    return {name: Model.load(model) for name, model in models.items()}


def _settings(models: dict[str, Model], gamma: Any, bias: Any, oracle: bool) -> list[Setting]:
    gammas, biases = (np.ravel(values).tolist() for values in (gamma, bias))
    settings = []
    for name, model in models.items():
        adapts = isinstance(model.head, Svm) and model.head.adaptation.run_frames > 0
        own = [model.gamma] if gamma is None or model.gamma is None else gammas
        guides = [False, True] if oracle and adapts else [False]
        settings += [Setting(name, *values) for values in product(own, biases, guides)]
    if not settings:
        raise ArgumentError("nothing to score: the list of models, gammas or biases is empty")
    if gamma is not None and all(model.gamma is None for model in models.values()):
        raise ArgumentError("no model here has an SVM, so there is no gamma to set; use bias")
    if oracle and not any(setting.oracle for setting in settings):
        raise ArgumentError("the oracle needs a model that adapts its gamma, such as esvm")
    return list(dict.fromkeys(settings))


def _score_recording(
    reader: Callable[[Path], NDArray[np.int16]],
    models: dict[str, Model],
    settings: list[Setting],
    lookahead_ms: int,
    pauses: str,
    recording: Recording,
) -> dict[Setting, Scores]:
    pcm = reader(recording.path)
    truth = truth_of(recording, -(-len(pcm) // FRAME_SAMPLES))
    scored = np.ones(len(truth), bool)
    if pauses == "skip" or (pauses == "auto" and recording.label is not None):
        levels_db = frame_levels_db(pcm)
        for label, frames in stretches(truth):
            if label in CLASSES:
                scored[frames] = audible(levels_db[frames])

    scores = {}
    for name, model in models.items():
        plain = [setting for setting in settings if setting.model == name and not setting.oracle]
        for setting, given in zip(plain, _sweep(pcm, model, plain, lookahead_ms), strict=True):
            scores[setting] = score(truth, given.labels, scored)
    for setting in settings:
        if setting.oracle:
            options = (models[setting.model], lookahead_ms, setting.gamma, setting.bias)
            scores[setting] = score(
                truth, classify_with_oracle(pcm, truth, *options).labels, scored
            )
    return scores


def _sweep(
    pcm: NDArray[np.int16], model: Model, settings: list[Setting], lookahead_ms: int
) -> Iterator[Frames]:
    if len(settings) == 1:
        yield api.classify(pcm, RATE_HZ, model, lookahead_ms, settings[0].gamma, settings[0].bias)
        return
    analysed = api.features(pcm, RATE_HZ, model, names=stages.decision_inputs(model))
    for setting in settings:
        yield stages.decide(analysed, model, lookahead_ms, setting.gamma, setting.bias)


def classify_with_oracle(
    pcm: NDArray[np.int16],
    truth: NDArray[np.uint8],
    model: ModelSource = "esvm",
    lookahead_ms: int = 0,
    gamma: float | None = None,
    bias: float = 0.0,
) -> Frames:
    """The paper's eSVMo on 8 kHz samples: each frame's true class picks the step of gamma."""
    model = Model.load(model)
    if not isinstance(model.head, Svm):
        raise ArgumentError("this model has no SVM, so it has no gamma to guide")
    if len(truth) != -(-len(pcm) // FRAME_SAMPLES):
        raise ArgumentError(f"{len(truth)} true labels do not fit {len(pcm)} samples")
    adaptation, centre = model.head.adaptation, model.head.gamma if gamma is None else gamma
    steps: dict[int, float] = {
        Label.SPEECH: adaptation.speech_delta,
        Label.MUSIC: adaptation.music_delta,
    }
    stream = Stream(
        model.replace(adaptation=Adaptation()), RATE_HZ, "pcm16", lookahead_ms, centre, bias
    )
    parts = []
    for label, frames in stretches(truth):
        stream.gamma = max(centre + steps.get(label, 0), centre / 16)  # the core's own floor
        parts.append(stream.push(pcm[frames.start * FRAME_SAMPLES : frames.stop * FRAME_SAMPLES]))
    return Frames.join([*parts, stream.flush()])
