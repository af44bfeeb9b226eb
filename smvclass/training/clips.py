"""Cuts labelled recordings into clips of one label, and deals them into folds."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from operator import attrgetter
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import batch
from ..audio import read
from ..errors import ArgumentError, TrainingError
from ..evaluation.run import Progress, no_progress
from ..evaluation.scores import CLASSES, stretches
from ..evaluation.truth import audible, frame_levels_db, truth_of
from ..labels import UNLABELLED, Recording
from ..types import FRAME_SAMPLES, FRAMES_PER_SECOND, Label

GROUPINGS = ("file", "folder", "span")
LEAST_SECONDS = 3  # of each class
DEFAULT_FOLDS = 5

_INAUDIBLE_DBFS = -80  # scaling this up would give only rounding noise


@dataclass(frozen=True, eq=False)
class Clip:
    """Whole frames of one label, at 8 kHz."""

    pcm: NDArray[np.int16]
    label: Label
    path: Path
    audible: NDArray[np.bool_]  # for each frame
    level_db: float

    def group(self, group_by: str) -> Hashable:
        return {"file": self.path, "folder": self.path.absolute().parent, "span": self}[group_by]


def load_clips(
    recordings: Sequence[Recording],
    jobs: int | None = 1,
    progress: Progress = no_progress,
    **reading: Any,
) -> list[Clip]:
    """`reading` goes to `audio.read`. Raises TrainingError unless both classes have enough."""
    work = partial(_clips_of, **reading)
    with closing(batch.run(work, recordings, jobs=jobs, file_of=attrgetter("path"))) as outcomes:
        shown = progress(outcomes, len(recordings), "file", "reading")
        clips = [clip for outcome in shown for clip in outcome.result()]
    labelled = {span.label for recording in recordings for span in recording.spans}
    for label in CLASSES:
        if label not in labelled:
            raise TrainingError(f"no {label} is labelled: training needs both speech and music")
        if (found := audible_seconds(clips, label)) < LEAST_SECONDS:
            raise TrainingError(
                f"too little {label}: {found:.1f} s is audible; training needs {LEAST_SECONDS} s"
            )
    return clips


def audible_seconds(clips: Sequence[Clip], label: Label) -> float:
    return sum(int(clip.audible.sum()) for clip in clips if clip.label == label) / FRAMES_PER_SECOND


def _clips_of(recording: Recording, **reading: Any) -> list[Clip]:
    pcm = read(recording.path, **reading)
    levels_db, clips = frame_levels_db(pcm), []
    for label, frames in stretches(truth_of(recording, len(pcm) // FRAME_SAMPLES)):
        level_db = float(10 * np.log10(np.mean(10 ** (levels_db[frames] / 10))))
        if label != UNLABELLED and level_db > _INAUDIBLE_DBFS:
            samples = pcm[frames.start * FRAME_SAMPLES : frames.stop * FRAME_SAMPLES]
            heard = audible(levels_db[frames])
            clips.append(Clip(samples, Label(label), recording.path, heard, level_db))
    return clips


def split_folds(
    clips: Sequence[Clip], count: int | None, group_by: str, rng: np.random.Generator
) -> list[list[Clip]]:
    """Folds of about equal length, each with both classes and all of the noise. No group is split.

    With no `count` there are five, or as many as the groups allow.
    """
    if group_by not in GROUPINGS:
        raise ArgumentError(f"group_by must be one of {', '.join(GROUPINGS)}, not {group_by!r}")
    noise = [clip for clip in clips if clip.label == Label.SILENCE]
    by_group = defaultdict(list)
    for clip in clips:
        if clip.label in CLASSES:
            by_group[clip.group(group_by)].append(clip)
    groups = list(by_group.values())
    groups = [groups[index] for index in rng.permutation(len(groups))]
    seconds = np.array([[audible_seconds(group, label) for label in CLASSES] for group in groups])

    for tried in range(DEFAULT_FOLDS, 0, -1) if count is None else [count]:
        if tried > len(groups):
            continue
        folds: list[list[Clip]] = [list(noise) for _ in range(tried)]
        loads = np.zeros((tried, len(CLASSES)))
        for index in np.argsort(-seconds.min(axis=1), kind="stable"):
            # A fold that lacks one of the group's classes comes before the emptiest.
            lacks = ((loads == 0) & (seconds[index] > 0)).sum(axis=1)
            fold = np.lexsort((loads @ seconds[index], -lacks))[0]
            folds[fold] += groups[index]
            loads[fold] += seconds[index]
        if loads.all():
            return folds
    speech, music = (seconds > 0).sum(axis=0)
    raise TrainingError(
        f"{count} folds need {count} {group_by}s of each class, but speech has {speech} and music "
        f"{music}: use fewer folds or finer groups"
    )
