"""The recordings, dealt into folds so that each fold has some of every genre and source."""

from collections import defaultdict
from dataclasses import dataclass
from math import inf
from pathlib import Path

import numpy as np

from smvclass import Label, TrainingError
from smvclass.audio import find_audio
from smvclass.labels import Recording, Span
from smvclass.training.clips import Clip, load_clips


@dataclass(frozen=True)
class Item:
    clip: Clip
    kind: str  # the first folder below the one that was named: a genre, or a kind of speech
    fold: int


def load(speech: Path, music: Path, folds: int, seed: int) -> list[Item]:
    kinds, recordings = {}, []
    for label, root in ((Label.SPEECH, speech), (Label.MUSIC, music)):
        for path in find_audio([root]):
            parts = path.relative_to(root).parts
            kinds[path] = parts[0] if len(parts) > 1 else "all"
            recordings.append(Recording(path, [Span(0, inf, label)]))
    by_kind = defaultdict(list)
    for clip in load_clips(recordings):
        by_kind[clip.label, kinds[clip.path]].append(clip)
    rng, items = np.random.default_rng(seed), []
    for (_, kind), clips in sorted(by_kind.items()):
        for index in rng.permutation(len(clips)):
            items.append(Item(clips[index], kind, len(items) % folds))
    for label in (Label.SPEECH, Label.MUSIC):
        if not in_every_fold(select(items, label), folds):
            raise TrainingError(f"{folds} folds need {folds} recordings of {label}")
    return items


def select(items: list[Item], label: Label, *kinds: str) -> list[Item]:
    """Those of a class, and of the kinds if any are named."""
    return [i for i in items if i.clip.label == label and (not kinds or i.kind in kinds)]


def in_every_fold(items: list[Item], folds: int) -> bool:
    return len({item.fold for item in items}) == folds
