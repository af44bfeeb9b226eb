"""Labelled stretches of time, and the frames that they cover."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from smvclass.types import FRAMES_PER_SECOND, Label

UNLABELLED = 255
LABEL_WORDS = {str(label): label for label in Label} | {"noise": Label.SILENCE}


class Span(NamedTuple):
    """A labelled stretch, in seconds. A whole-file label ends at infinity."""

    start: float
    end: float
    label: Label


def frame_truth(spans: Iterable[Span], frame_count: int) -> NDArray[np.uint8]:
    """The label at the centre of each frame, or UNLABELLED where no span covers it."""

    def first_frame_from(seconds: float) -> int:
        frames = min(seconds * FRAMES_PER_SECOND, frame_count)
        return max(0, math.ceil(round(frames - 0.5, 6)))

    truth = np.full(frame_count, UNLABELLED, np.uint8)
    for span in spans:
        truth[first_frame_from(span.start) : first_frame_from(span.end)] = span.label
    return truth
