"""The values that classification returns, and the time base that they share."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

RATE_HZ = 8000
FRAME_SAMPLES = 160
FRAME_MS = 20
FRAMES_PER_SECOND = 50


class Label(IntEnum):
    """What a frame holds. `str()` gives the lower-case word."""

    SILENCE = 0
    SPEECH = 1
    MUSIC = 2

    def __str__(self) -> str:
        return self.name.lower()


class Segment(NamedTuple):
    """A stretch of one label, in seconds, with the mean score of its frames."""

    start: float
    end: float
    label: Label
    score: float


@dataclass(eq=False, slots=True)
class Frames:
    """Decisions for consecutive 20 ms frames, the first of which has index `start`."""

    labels: NDArray[np.uint8]
    scores: NDArray[np.float64]
    active: NDArray[np.bool_]
    start: int = 0

    def __len__(self) -> int:
        return len(self.labels)

    @classmethod
    def join(cls, parts: Iterable[Frames]) -> Frames:
        """Consecutive results as one."""
        parts = list(parts) or [cls(np.empty(0, np.uint8), np.empty(0), np.empty(0, bool))]
        filled = [part for part in parts if len(part)] or parts[:1]
        if len(filled) == 1:
            return filled[0]
        return cls(
            np.concatenate([part.labels for part in filled]),
            np.concatenate([part.scores for part in filled]),
            np.concatenate([part.active for part in filled]),
            filled[0].start,
        )
