"""The clip cache: a folder of shelves, each one array of samples with an index."""

import json
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Clip:
    kind: str  # speech, music or noise
    source: str
    group: str  # speaker or artist: a group lies in one split
    split: str  # train or validation
    pcm: NDArray[np.int16]
    codec: str = ""  # set on a copy that has been through a lossy codec


def seeded(*names: object) -> np.random.Generator:
    """A generator that depends only on its names, so jobs can run in any order."""
    return np.random.default_rng([zlib.crc32(str(name).encode()) for name in names])


def write_shelf(cache: Path, name: str, clips: Iterable[Clip]) -> None:
    """The index is written last, so an interrupted shelf counts as missing."""
    index = []
    with (cache / f"{name}.pcm").open("wb") as samples:
        for clip in clips:
            samples.write(clip.pcm.astype("<i2").tobytes())
            index.append(vars(clip) | {"pcm": len(clip.pcm)})
    (cache / f"{name}.json").write_text(json.dumps(index))


def has_shelf(cache: Path, name: str) -> bool:
    return (cache / f"{name}.json").exists()


def read_shelves(cache: Path, pattern: str = "*") -> list[Clip]:
    clips = []
    for index in sorted(cache.glob(f"{pattern}.json")):
        samples = np.asarray(np.memmap(index.with_suffix(".pcm"), "<i2", "r"))
        start = 0
        for entry in json.loads(index.read_text()):
            end = start + entry["pcm"]
            clips.append(Clip(**entry | {"pcm": samples[start:end]}))
            start = end
    return clips
