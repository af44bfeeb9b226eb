"""Turns labels into a timeline for people."""

from __future__ import annotations

from dataclasses import dataclass, replace
from numbers import Real

import numpy as np

from .errors import ArgumentError
from .types import FRAME_MS, FRAMES_PER_SECOND, Frames, Label, Segment

MIN_SOUND_FRAMES = 7  # less than this is a click, or the model's first guess, and not a word


@dataclass(slots=True)
class _Run:
    label: int
    start: int
    end: int
    scored_frames: int
    score_sum: float


def _extend(runs: list[_Run], run: _Run) -> None:
    if runs and runs[-1].label == run.label:
        runs[-1].end = run.end
        runs[-1].scored_frames += run.scored_frames
        runs[-1].score_sum += run.score_sum
    else:
        runs.append(run)


def _without_blips(runs: list[_Run]) -> list[_Run]:
    """A blip joins a sound that it touches, or else the silence round it."""
    kept: list[_Run] = []
    for index, run in enumerate(runs):
        label = run.label
        if label != Label.SILENCE and run.scored_frames < MIN_SOUND_FRAMES:
            neighbours = [other.label for other in (*kept[-1:], *runs[index + 1 : index + 2])]
            label = next(filter(None, neighbours), Label.SILENCE) if neighbours else label
        _extend(kept, replace(run, label=label))
    return kept


class Timeline:
    """Collects consecutive frames as runs of one label."""

    def __init__(self, min_pause_ms: float) -> None:
        if not isinstance(min_pause_ms, Real) or not min_pause_ms >= 0:
            raise ArgumentError(f"min_pause_ms must be 0 or more, not {min_pause_ms!r}")
        self._min_pause_frames: float = float(min_pause_ms) / FRAME_MS
        self._runs: list[_Run] = []

    def add(self, frames: Frames) -> None:
        if len(frames) == 0:
            return
        starts = np.flatnonzero(np.diff(frames.labels, prepend=-1))
        edges = (np.append(starts, len(frames)) + frames.start).tolist()
        sums = np.add.reduceat(frames.scores, starts).tolist()
        for index, label in enumerate(frames.labels[starts].tolist()):
            start, end = edges[index : index + 2]
            self._append(_Run(label, start, end, end - start, sums[index]))

    def _append(self, run: _Run) -> None:
        runs = self._runs
        if run.label != Label.SILENCE and len(runs) > 1 and self._is_short_pause(runs[-1]):
            runs.pop()
            runs[-1].end = run.start
        _extend(runs, run)

    def _is_short_pause(self, run: _Run) -> bool:
        return run.label == Label.SILENCE and run.end - run.start < self._min_pause_frames

    def segments(self, duration_s: float) -> list[Segment]:
        """The last one ends with the audio, not with its padded frame."""
        return [
            Segment(
                run.start / FRAMES_PER_SECOND,
                min(run.end / FRAMES_PER_SECOND, duration_s),
                Label(run.label),
                run.score_sum / run.scored_frames,
            )
            for run in _without_blips(self._runs)
        ]
