"""Change the rate of mono audio to 8 kHz."""

from __future__ import annotations

import av
import numpy as np
from av.audio.plane import AudioPlane
from numpy.typing import NDArray

from smvclass.audio.samples import Pcm, Samples, copy_as_floats, round_to_pcm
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
        self._input: NDArray[np.float32] = np.empty(0, np.float32)

    def push(self, mono: Samples) -> Pcm:
        self._taken += len(mono)
        pcm = self._resample(mono)
        self._given += len(pcm)
        return pcm

    def flush(self) -> Pcm:
        # FFmpeg's own flush rounds the length, and drops input that is shorter than its filter.
        owed = -(-self._taken * RATE_HZ // self._rate) - self._given
        return self._resample(np.zeros(int(self._rate * _TAIL_SECONDS), np.float32))[:owed]

    def _resample(self, mono: Samples) -> Pcm:
        if not len(mono):
            return np.empty(0, np.int16)
        if len(mono) != len(self._input):  # a stream's packets are alike, and FFmpeg copies them
            self._frame = av.AudioFrame("flt", "mono", len(mono))
            self._frame.sample_rate = self._rate
            self._input = _samples_of(self._frame)
        copy_as_floats(mono, self._input)
        parts = list(map(_samples_of, self._resampler.resample(self._frame)))
        return round_to_pcm(
            parts[0] if len(parts) == 1 else np.concatenate([self._input[:0], *parts])
        )


def _samples_of(frame: av.AudioFrame) -> NDArray[np.float32]:
    return np.frombuffer(memoryview(AudioPlane(frame, 0)), np.float32, frame.samples)
