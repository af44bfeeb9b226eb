"""The streaming path from samples of any rate and channel count to 8 kHz 16-bit mono."""

from __future__ import annotations

from numbers import Integral
from typing import TYPE_CHECKING

import numpy as np

from smvclass.audio.mix import Mixer
from smvclass.audio.samples import (
    Pcm,
    Samples,
    check_array,
    check_channel,
    check_rate,
    checked_peak,
    to_pcm,
)
from smvclass.errors import ArgumentError
from smvclass.types import RATE_HZ

if TYPE_CHECKING:
    from smvclass.audio.resample import Resampler


class Converter:
    """Converts arrays chunk by chunk. The result does not depend on the chunking.

    `channel`, counted from 0, picks one channel instead of mixing them.
    """

    def __init__(self, rate: int | None, channel: int | None = None) -> None:
        if channel is not None and not (isinstance(channel, Integral) and channel >= 0):
            raise ArgumentError(f"channel must be a whole number from 0, not {channel!r}")
        self.rate = check_rate(rate)
        self._channel = channel
        self.reset()

    def reset(self) -> None:
        """Forget what is held back, ready for new audio."""
        self._channels = 0
        self._mixer: Mixer | None = None
        self._resampler: Resampler | None = None

    def push(self, samples: Samples) -> Pcm:
        """Return the output that is now final. A refused chunk changes nothing."""
        samples = check_array(samples)
        if not len(samples):
            return np.empty(0, np.int16)
        channels = samples.shape[1] if samples.ndim == 2 else 1
        if self._channels not in (0, channels):
            raise ArgumentError(f"the channel count changed from {self._channels} to {channels}")
        if self._channel is not None:
            check_channel(self._channel, channels)
            samples = samples[:, self._channel] if channels > 1 else samples

        if samples.ndim == 1 and self.rate == RATE_HZ:
            pcm = to_pcm(samples)
        else:
            if samples.dtype.kind == "f":
                checked_peak(samples)
            if samples.ndim == 2:
                self._mixer = self._mixer or Mixer(self.rate, channels)
                samples = self._mixer.push(samples)
            pcm = self._resample(samples)
        self._channels = channels
        return pcm

    def flush(self) -> Pcm:
        """Return what is held back, and reset."""
        parts = [np.empty(0, np.int16)]
        if self._mixer:
            parts.append(self._resample(self._mixer.flush()))
        if self._resampler:
            parts.append(self._resampler.flush())
        self.reset()
        return np.concatenate(parts)

    def _resample(self, mono: Samples) -> Pcm:
        if self.rate == RATE_HZ:
            return to_pcm(mono)
        if self._resampler is None:
            from smvclass.audio.resample import Resampler

            self._resampler = Resampler(self.rate)
        return self._resampler.push(mono)
