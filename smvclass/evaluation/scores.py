"""Counts how a recording's labels compare with its truth."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..errors import ArgumentError
from ..labels import UNLABELLED
from ..types import FRAME_MS, Label

CLASSES = (Label.SPEECH, Label.MUSIC)
SETTLED_FRAMES = 10


@dataclass(frozen=True, eq=False)
class Scores:
    """Frame counts, and the figures that follow from them. One with no frames behind it is None."""

    confusion: NDArray[np.int64]  # [true label, given label]
    delays_ms: dict[Label, list[int]]  # one for each stretch of speech or music
    skipped: int = 0  # frames that are unlabelled or pauses

    @classmethod
    def total(cls, parts: Iterable[Scores]) -> Scores:
        parts = list(parts)
        return cls(
            sum((part.confusion for part in parts), np.zeros((3, 3), np.int64)),
            {label: [ms for part in parts for ms in part.delays_ms[label]] for label in CLASSES},
            sum(part.skipped for part in parts),
        )

    @property
    def frames(self) -> int:
        return int(self.confusion.sum())

    def pd(self, label: Label) -> float | None:
        """The share of that label's frames that were given it."""
        frames = self.confusion[label].sum()
        return float(self.confusion[label, label] / frames) if frames else None

    @property
    def pe(self) -> float | None:
        """The share of all speech and music frames that were given another label."""
        frames = self.confusion[1:].sum()
        return float(1 - self.confusion.diagonal()[1:].sum() / frames) if frames else None

    @property
    def balanced_error(self) -> float | None:
        """The mean of the speech and the music miss rates, whatever their shares of the audio."""
        speech, music = map(self.pd, CLASSES)
        return None if speech is None or music is None else 1 - (speech + music) / 2

    def loss(self, balanced: bool) -> float:
        """The balanced error or Pe, to rank settings by: the worst there is if it has no frames."""
        error = self.balanced_error if balanced else self.pe
        return 1.0 if error is None else error

    def delay_ms(self, label: Label) -> float | None:
        """The median time from the start of a stretch to ten right labels in a row."""
        return float(np.median(self.delays_ms[label])) if self.delays_ms[label] else None

    def as_dict(self) -> dict[str, Any]:
        return {
            "frames": self.frames,
            "skipped_frames": self.skipped,
            "pd": {str(label): self.pd(label) for label in Label},
            "pe": self.pe,
            "balanced_error": self.balanced_error,
            "delay_ms": {str(label): self.delay_ms(label) for label in CLASSES},
            "confusion": {
                str(true): {str(given): int(self.confusion[true, given]) for given in Label}
                for true in Label
            },
        }


def stretches(truth: NDArray[np.uint8]) -> Iterator[tuple[int, slice]]:
    """Each run of one value, and the frames that it covers."""
    starts = np.flatnonzero(np.diff(truth, prepend=-1)).tolist()
    for start, end in zip(starts, [*starts[1:], len(truth)], strict=False):
        yield int(truth[start]), slice(start, end)


def score(truth: ArrayLike, labels: ArrayLike, scored: ArrayLike | None = None) -> Scores:
    """Compares a label a frame. Frames do not count where `truth` is UNLABELLED or `scored` is
    false."""
    truth, labels = np.asarray(truth), np.asarray(labels)
    scored = np.ones(truth.shape, bool) if scored is None else np.asarray(scored, bool)
    if truth.ndim != 1 or not truth.shape == labels.shape == scored.shape:
        raise ArgumentError(
            f"truth, labels and scored need one value a frame, not the shapes {truth.shape}, "
            f"{labels.shape} and {scored.shape}"
        )
    scored = scored & (truth != UNLABELLED)
    true, given = truth[scored], labels[scored]
    if not all(np.isin(values, (0, 1, 2), kind="sort").all() for values in (true, given)):
        raise ArgumentError("a label is 0 for silence, 1 for speech or 2 for music")
    pairs = 3 * true.astype(np.uint8) + given.astype(np.uint8)

    delays_ms: dict[Label, list[int]] = {label: [] for label in CLASSES}
    for label, frames in stretches(truth):
        if label in CLASSES and scored[frames].any():
            right = labels[frames][scored[frames].argmax() :] == label
            delays_ms[Label(label)].append(_frames_to_settle(right) * FRAME_MS)
    return Scores(np.bincount(pairs, minlength=9).reshape(3, 3), delays_ms, len(truth) - len(true))


def _frames_to_settle(right: NDArray[np.bool_]) -> int:
    """The whole stretch, if the label never does."""
    start = right.tobytes().find(b"\1" * min(SETTLED_FRAMES, len(right)))
    return len(right) if start < 0 else start
