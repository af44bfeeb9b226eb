"""What a recording's labels say of each frame, and which frames are pauses."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from ..errors import LabelError
from ..labels import Recording, frame_truth
from ..types import FRAME_SAMPLES, FRAMES_PER_SECOND

PAUSE_DB = 20  # this far under the loud frames around it, a frame is a pause
LOUD_PERCENTILE = 95
NEIGHBOUR_FRAMES = 30 * FRAMES_PER_SECOND
ZERO_DB = -120


def truth_of(recording: Recording, frame_count: int) -> NDArray[np.uint8]:
    """Refuses labels that cannot be this recording's, such as times in milliseconds."""
    seconds, last = frame_count / FRAMES_PER_SECOND, max(recording.spans)
    if last.start > seconds + 1 or (recording.label is None and last.end > 10 * (seconds + 1)):
        raise LabelError(
            f"{recording.source}: the label from {last.start:g} to {last.end:g} s lies past the "
            f"end of {recording.path}, which lasts {seconds:g} s"
        )
    return frame_truth(recording.spans, frame_count)


def frame_levels_db(pcm: NDArray[np.int16]) -> NDArray[np.float32]:
    """The level of each started frame about its mean, in dBFS."""
    step = NEIGHBOUR_FRAMES * FRAME_SAMPLES
    powers = [np.empty(0, np.float32)]
    for start in range(0, len(pcm), step):
        block = pcm[start : start + step]
        block = np.pad(block, (0, -len(block) % FRAME_SAMPLES), "edge")
        powers.append(block.reshape(-1, FRAME_SAMPLES).astype(np.float32).var(axis=1))
    power = np.concatenate(powers) / 32768**2
    return np.asarray(10 * np.log10(np.maximum(power, 10 ** (ZERO_DB / 10))), np.float32)


def audible(levels_db: NDArray[np.float32]) -> NDArray[np.bool_]:
    """Which frames of a stretch of speech or music are not pauses.

    A long stretch is judged in parts of up to 30 s, so that its quiet passages still count.
    """
    parts = np.array_split(levels_db, -(-len(levels_db) // NEIGHBOUR_FRAMES))
    # A part that is all pause has no loud frames of its own.
    least_db = max(_loud_db(levels_db) - 2 * PAUSE_DB, ZERO_DB + 1)
    return np.concatenate([part > max(_loud_db(part) - PAUSE_DB, least_db) for part in parts])


def _loud_db(levels_db: NDArray[np.float32]) -> float:
    return float(np.percentile(levels_db, LOUD_PERCENTILE))
