"""Splices clips into programmes of speech, music and gaps, as the SVM paper does.

The running means take seconds to rise. Fitted on the clips as they come, a model would learn the
time since the start, and with it that the longer files are music.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.signal import butter, sosfilt

from ..evaluation.scores import CLASSES
from ..types import FRAME_SAMPLES, FRAMES_PER_SECOND, RATE_HZ, Label
from .clips import Clip

Samples = NDArray[np.float32]
Range = tuple[float, float]

_SLACK_FRAMES = FRAMES_PER_SECOND  # a segment may end this far from its plan, with its clip
_UNSCORED_GAP_FRAMES = 25  # the hangover's
_LEVEL_SPREAD_DB = 3
_LEAST_PROGRAMMES = 3


class Programme(NamedTuple):
    pcm: NDArray[np.int16]
    truth: NDArray[np.uint8]  # the label of each frame's segment
    scored: NDArray[np.bool_]  # false in pauses and at the start of gaps


@dataclass(frozen=True)
class Layout:
    """The ranges from which a programme is drawn. The defaults treat both classes alike."""

    segments: int = 5  # of each class
    speech_s: Range = (3, 25)
    music_s: Range = (3, 25)
    gap_s: Range = (1, 10)
    gap_chance: float = 0.6  # before each segment
    alternate: bool = False
    level_dbfs: Range = (-48, -13)
    floor_db: Range = (-65, -30)  # white noise throughout, against the level
    background_chance: float = 0.2  # of recorded noise throughout
    background_db: Range = (-35, -12)
    gap_noise_chance: float = 0.25  # of recorded noise in a gap
    gap_noise_db: Range = (-40, -10)
    highpass_chance: float = 0.4  # so that bass, which a telephone removes, does not mean music
    highpass_hz: Range = (100, 400)


class _Deck:
    """Deals out all of its clips, in pieces, before it shuffles them again."""

    def __init__(self, clips: list[Clip], rng: np.random.Generator) -> None:
        self.clips, self._rng = clips, rng
        self._pieces: deque[tuple[Clip, int]] = deque()
        self.used_all = False

    def deal(self, frames: int, slack: int = 0) -> tuple[Samples, NDArray[np.bool_]]:
        """Samples at 0 dBFS, and which frames are audible."""
        samples: list[Samples] = []
        heard = []
        while frames > slack or not samples:
            if not self._pieces:
                order = self._rng.permutation(len(self.clips))
                self._pieces.extend((self.clips[index], 0) for index in order)
            clip, start = self._pieces.popleft()
            end = len(clip.audible)
            if end - start > frames + slack:
                end = start + frames
                self._pieces.append((clip, end))
            pcm = clip.pcm[start * FRAME_SAMPLES : end * FRAME_SAMPLES]
            samples.append((pcm - np.float32(pcm.mean())) * _gain(-clip.level_db))
            heard.append(clip.audible[start:end])
            frames -= end - start
            self.used_all |= not self._pieces
        return np.concatenate(samples), np.concatenate(heard)


def _gain(db: float) -> np.float32:
    return np.float32(10 ** (db / 20))


def splice(
    clips: Sequence[Clip],
    rng: np.random.Generator,
    layout: Layout = Layout(),
) -> Iterator[Programme]:
    """Programmes that use every clip of speech and music; the shorter class is repeated."""
    decks = {label: _Deck([clip for clip in clips if clip.label == label], rng) for label in Label}
    made = 0
    while made < _LEAST_PROGRAMMES or not all(decks[label].used_all for label in CLASSES):
        yield _programme(decks, rng, layout)
        made += 1


def _programme(decks: dict[Label, _Deck], rng: np.random.Generator, layout: Layout) -> Programme:
    def frames_in(seconds: Range) -> int:
        return max(1, round(rng.uniform(*seconds) * FRAMES_PER_SECOND))

    def noise(frames: int, chance: float, db: Range) -> Samples:
        if not decks[Label.SILENCE].clips or rng.random() >= chance:
            return np.zeros(frames * FRAME_SAMPLES, np.float32)
        return decks[Label.SILENCE].deal(frames)[0] * _gain(rng.uniform(*db))

    order = np.tile(rng.permutation(CLASSES), layout.segments)
    parts = []
    for label in map(Label, order if layout.alternate else rng.permutation(order)):
        if rng.random() < layout.gap_chance:
            frames = frames_in(layout.gap_s)
            gap = noise(frames, layout.gap_noise_chance, layout.gap_noise_db)
            parts.append((gap, np.zeros(frames), np.arange(frames) >= _UNSCORED_GAP_FRAMES))
        seconds = layout.speech_s if label == Label.SPEECH else layout.music_s
        sound, heard = decks[label].deal(frames_in(seconds), _SLACK_FRAMES)
        sound *= _gain(rng.uniform(-_LEVEL_SPREAD_DB, _LEVEL_SPREAD_DB))
        parts.append((sound, np.full(len(heard), label), heard))

    samples, truth, scored = map(np.concatenate, zip(*parts, strict=True))
    floor = rng.standard_normal(len(samples), np.float32)
    samples += floor * (32768 * _gain(rng.uniform(*layout.floor_db)))
    samples += noise(len(truth), layout.background_chance, layout.background_db)
    if rng.random() < layout.highpass_chance:
        highpass = butter(4, rng.uniform(*layout.highpass_hz), "highpass", fs=RATE_HZ, output="sos")
        samples = sosfilt(highpass, samples)
    samples *= _gain(rng.uniform(*layout.level_dbfs))
    pcm = np.clip(np.rint(samples), -32768, 32767).astype(np.int16)
    return Programme(pcm, truth.astype(np.uint8), scored)
