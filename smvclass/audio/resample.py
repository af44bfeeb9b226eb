"""Change the rate of mono audio to 8 kHz."""

from __future__ import annotations

import av
import numpy as np
from numpy.typing import NDArray

from smvclass.audio.samples import Pcm, round_to_pcm
from smvclass.types import RATE_HZ

# Longer than the filter at every permitted rate.
_TAIL_SECONDS = 0.05


class Resampler:
    """FFmpeg's resampler, giving exactly one sample for each started 1/8000 s of input."""

    def __init__(self, rate: int) -> None:
        self._rate = rate
        # A filter graph's own threads do nothing here, and hang a forked child that frees them.
        self._resampler = av.AudioResampler("flt", "mono", RATE_HZ, threads=1)
        self._taken = 0
        self._given = 0

    def push(self, mono: NDArray[np.float32]) -> Pcm:
        self._taken += len(mono)
        pcm = self._resample(mono)
        self._given += len(pcm)
        return pcm

    def flush(self) -> Pcm:
        # FFmpeg's own flush rounds the length, and drops input that is shorter than its filter.
        owed = -(-self._taken * RATE_HZ // self._rate) - self._given
        return self._resample(np.zeros(int(self._rate * _TAIL_SECONDS), np.float32))[:owed]

    def _resample(self, mono: NDArray[np.float32]) -> Pcm:
        parts = [np.empty(0, np.float32)]
        if len(mono):
            frame = av.AudioFrame("flt", "mono", len(mono))
            np.frombuffer(memoryview(frame.planes[0]), np.float32, len(mono))[:] = mono
            frame.sample_rate = self._rate
            parts += [
                np.frombuffer(memoryview(part.planes[0]), np.float32, part.samples)
                for part in self._resampler.resample(frame)
            ]
        return round_to_pcm(np.concatenate(parts))
