"""Reduces a recording of any length to what a plot's width can show."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..api import feature_blocks
from ..audio import Audio
from ..errors import ArgumentError
from ..frame_table import DECISION_COLUMNS, Column
from ..model import Model
from ..segments import Timeline
from ..types import FRAMES_PER_SECOND, Frames, Segment

MAX_POINTS = 2048

Floats = NDArray[np.float64]


class Envelope:
    """The mean, least and greatest of each `step` rows. The step doubles as rows keep coming."""

    def __init__(self, column: Column) -> None:
        self.column = column
        self.step = 1
        self.count = 0
        self._sums, self._lows, self._highs = self._blank(MAX_POINTS)

    def _blank(self, points: int) -> Floats:
        shape = (points, self.column.size)
        return np.stack([np.full(shape, fill) for fill in (0, np.inf, -np.inf)])

    def add(self, rows: NDArray[Any]) -> None:
        while self.count + len(rows) > MAX_POINTS * self.step:
            self.step *= 2
            blanks = self._blank(MAX_POINTS // 2)
            for (combine, held), blank in zip(self._parts(), blanks, strict=True):
                held[:] = np.concatenate([combine(held[::2], held[1::2]), blank])
        starts = np.arange(-(self.count % self.step), len(rows), self.step).clip(min=0)
        first = self.count // self.step
        # An image needs only the mean, and is most of the work.
        for combine, held in self._parts()[: 1 if self.column.shape else None]:
            points = held[first : first + len(starts)]
            combine(points, combine.reduceat(rows, starts, dtype=float), out=points)
        self.count += len(rows)

    def _parts(self) -> list[tuple[np.ufunc, Floats]]:
        return [(np.add, self._sums), (np.minimum, self._lows), (np.maximum, self._highs)]

    @property
    def edges(self) -> NDArray[np.intp]:
        """The first row of each point, and the end of the last."""
        return np.append(np.arange(0, self.count, self.step), self.count)

    def values(self) -> tuple[Floats, Floats, Floats]:
        """The means, lows and highs, in natural units."""
        counts = np.diff(self.edges)[:, None]
        sums, lows, highs = (
            held[: len(counts)] / 2**self.column.field.fraction_bits for _, held in self._parts()
        )
        return sums / counts, lows, highs


class Analysis(NamedTuple):
    frames: range
    segments: list[Segment]
    score: Envelope
    outputs: list[Envelope]


def analyse(
    audio: Audio,
    model: Model,
    columns: Sequence[Column],
    frames: range,
    min_pause_ms: int,
    options: Mapping[str, Any],
) -> Analysis:
    """Starts at the beginning whatever `frames` shows, since labels depend on what came before."""
    timeline, seen = Timeline(min_pause_ms), 0
    score, *outputs = envelopes = list(map(Envelope, [DECISION_COLUMNS[1], *columns]))
    for block in feature_blocks(audio, model=model, **options):
        labels = block.raw["label"].astype(np.uint8)
        timeline.add(Frames(labels, block["score"], labels > 0, seen))
        shown = block.raw[max(frames.start - seen, 0) : max(frames.stop - seen, 0)]
        if len(shown):
            for envelope in envelopes:
                envelope.add(envelope.column.of(shown))
        seen += len(labels)
        if (seen - frames.stop) * 1000 > min_pause_ms * FRAMES_PER_SECOND:
            break
    duration = seen / FRAMES_PER_SECOND
    if not score.count:
        raise ArgumentError(f"there is nothing to plot: the audio ends at {duration:g} s")
    return Analysis(frames[: score.count], timeline.segments(duration), score, outputs)
