"""Random excerpts from one split of the cache."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Literal

import numpy as np

from .cache import Clip, read_shelves
from .dsp import Audio, Rng


def weighted(rng: Rng, weights: Mapping[str, float]) -> str:
    ends = np.cumsum(list(weights.values()))
    return list(weights)[int(np.searchsorted(ends, rng.random() * ends[-1], "right"))]


class Pool:
    def __init__(self, cache: str | Path, split: Literal["train", "validation", "all"]) -> None:
        clips = [clip for clip in read_shelves(Path(cache)) if split in (clip.split, "all")]
        if not clips:
            raise ValueError(f"no {split!r} clips in {cache}; run python -m recipes.data")
        self.sources = {clip.source for clip in clips}
        self.clips: dict[tuple[str, bool], list[Clip]] = defaultdict(list)
        for clip in clips:
            self.clips[clip.source, bool(clip.codec)].append(clip)
        # By the root of the length, so that a long track counts more but does not take over.
        self.odds = {
            key: np.cumsum([len(clip.pcm) ** 0.5 for clip in group])
            for key, group in self.clips.items()
        }

    def source(self, rng: Rng, weights: Mapping[str, float], also: tuple[str, ...] = ()) -> str:
        """One of the weighted sources that this split has, or of `also`."""
        known = self.sources.union(also)
        return weighted(rng, {name: weight for name, weight in weights.items() if name in known})

    def excerpt(self, rng: Rng, source: str, samples: int, coded: bool = False) -> Audio:
        """A short clip is repeated, so that a segment's length says nothing of its source."""
        key = source, coded and (source, True) in self.odds
        ends = self.odds[key]
        pcm = self.clips[key][int(np.searchsorted(ends, rng.random() * ends[-1]))].pcm
        if len(pcm) < samples:
            pcm = np.tile(pcm, samples // len(pcm) + 2)
        start = rng.integers(len(pcm) - samples + 1)
        return pcm[start : start + samples] / np.float32(32768)
