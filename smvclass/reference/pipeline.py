"""Chains the stages."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..model import Model
from ..record import DECISION, RECORD, Records, Stage
from ..types import FRAME_SAMPLES
from . import (
    autocorr,
    cepstrum,
    context,
    decision,
    framing,
    gmm,
    lpc,
    means,
    mmcd,
    pitch,
    rule,
    spectrum,
    stability,
    svm,
    vad,
)
from .fixed import wide

_BEFORE_VAD = {Stage.AUTOCORR: autocorr, Stage.LPC: lpc, Stage.PITCH: pitch}
_AFTER_VAD = {
    Stage.SPECTRUM: spectrum,
    Stage.CEPSTRUM: cepstrum,
    Stage.MMCD: mmcd,
    Stage.STABILITY: stability,
    Stage.CONTEXT: context,
    Stage.RULE: rule,
    Stage.GMM: gmm,
}
_FRONT_END_VALUES = ("energy_db", "residual_db", "pitch_lag", "pitch_corr", "host_vad", "vad")


def _vad_and_means(records: Records, model: Model, stages: Stage) -> None:
    """These two feed each other, so they take turns frame by frame."""
    detector, tracker, last = vad.Detector(model), means.Tracker(model), None
    for record, reflection_q15 in zip(records, wide(records, "reflection"), strict=True):
        frame: dict[str, Any] = {name: int(record[name]) for name in _FRONT_END_VALUES}
        frame["reflection"] = reflection_q15
        if stages & Stage.VAD:
            record["vad"] = frame["vad"] = detector.step(frame, last)
        if stages & Stage.MEANS:
            last = tracker.step(frame)
            for name, value in last.items():
                record[name] = value
        else:
            last = {name: record[name].astype(np.int64) for name in means.NAMES}


def analyse(records: Records, model: Model, stages: Stage, gamma_q24: ArrayLike) -> None:
    """Runs the stages between framing and the decision, in place, on frames that were not lost."""
    stages &= model.stages
    if len(records) == 0:
        return
    for stage, module in _BEFORE_VAD.items():
        if stages & stage:
            module.run(records, model)
    if stages & (Stage.VAD | Stage.MEANS):
        _vad_and_means(records, model, stages)
    for stage, module in _AFTER_VAD.items():
        if stages & stage:
            module.run(records, model)
    if stages & Stage.SVM:
        svm.run(records, model, np.broadcast_to(gamma_q24, len(records)))


def run(
    pcm: NDArray[np.int16],
    model: Model,
    lookahead_frames: int,
    gamma_q24: ArrayLike,
    bias_q16: ArrayLike = 0,
    host_vad: ArrayLike = 0,
    lost: ArrayLike = False,
) -> tuple[Records, Records]:
    """The records and decisions of one stream, from its start to its flush.

    `gamma_q24`, `bias_q16` and `host_vad` may have a value a frame, and `lost` one a sample.
    """
    padding = (0, -len(pcm) % FRAME_SAMPLES)
    received = ~np.pad(np.broadcast_to(np.asarray(lost, bool), len(pcm)), padding)
    samples = np.zeros(len(received), np.int64)
    samples[received] = framing.highpass(np.pad(pcm, padding)[received])
    whole = np.asarray(received.reshape(-1, FRAME_SAMPLES).all(axis=1))
    if len(whole) == 0:
        return np.zeros(0, RECORD), np.zeros(0, DECISION)

    # A lost frame repeats the record before it, which at the start is all zeros.
    analysed = np.zeros(1 + whole.sum(), RECORD)
    analysed["highpassed"][1:] = samples.reshape(-1, FRAME_SAMPLES)[whole]
    analysed["host_vad"][1:] = np.broadcast_to(host_vad, len(whole))[whole]
    analyse(analysed[1:], model, model.stages, np.broadcast_to(gamma_q24, len(whole))[whole])
    records = analysed[np.cumsum(whole)]
    records["lost"], records["host_vad"] = ~whole, host_vad
    records["highpassed"][~whole] = 0
    return records, decision.run(records, model, lookahead_frames, np.asarray(bias_q16, np.int64))
