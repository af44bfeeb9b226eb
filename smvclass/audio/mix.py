"""Mix channels to mono without losing those that cancel."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from smvclass.audio.samples import Samples, copy_as_floats
from smvclass.types import FRAMES_PER_SECOND

# Channels cancel when their sum has less than this share of the loudest one's power.
_CANCELLED_POWER = 0.1
# Power is estimated from a few samples a frame, spaced unevenly so that no tone hides between.
_PROBE_POSITIONS = np.sort(np.arange(16) ** 2 * (5**0.5 - 1) / 2 % 1)


class Mixer:
    """Averages the channels, but takes the loudest alone while they cancel.

    The choice is made for each 20 ms frame from the second that ends with it, so it depends
    neither on later frames nor on how the input is chunked.
    """

    def __init__(self, rate: int, channels: int) -> None:
        self._frame_samples = rate // FRAMES_PER_SECOND
        self._probes = (_PROBE_POSITIONS * self._frame_samples).astype(np.intp)
        # A row a channel and a last one for their sum; a column a frame.
        self._recent_power = np.zeros((channels + 1, FRAMES_PER_SECOND - 1))
        # A row a channel, since adding whole channels is many times faster than summing each
        # sample's. It is kept between calls, which saves the page faults of a fresh one.
        self._buffer = np.empty((channels, 0), np.float32)
        self._held = 0

    def push(self, samples: Samples) -> NDArray[np.float32]:
        """Mix the frames that `samples` completes."""
        count = self._held + len(samples)
        if (shortfall := count - self._buffer.shape[1]) > 0:
            self._buffer = np.pad(self._buffer, ((0, 0), (0, shortfall + self._frame_samples)))
        copy_as_floats(samples.T, self._buffer[:, self._held : count])
        self._held = count % self._frame_samples
        mono = self._mix(self._buffer[:, : count - self._held])
        if self._held:
            self._buffer[:, : self._held] = self._buffer[:, count - self._held : count]
        return mono

    def flush(self) -> NDArray[np.float32]:
        """Mix the last, unfinished frame."""
        held = self._held
        return self.push(np.zeros((self._frame_samples - held, len(self._buffer))))[:held]

    def _mix(self, channels: NDArray[np.float32]) -> NDArray[np.float32]:
        if not channels.size:
            return np.empty(0, np.float32)
        frames = channels.reshape(len(channels), -1, self._frame_samples)
        mono: NDArray[np.float32] = frames[0] + frames[1]
        for channel in frames[2:]:
            mono += channel
        mono *= 1 / len(channels)

        power = self._power_over_last_second(frames)
        [cancelled] = (power[-1] < _CANCELLED_POWER * power[:-1].max(axis=0)).nonzero()
        if len(cancelled):
            # Near-ties go to the first channel: hopping between opposite phases would click.
            candidates = power[:-1, cancelled]
            loudest = (candidates >= candidates.max(axis=0) / 4).argmax(axis=0)
            mono[cancelled] = frames[loudest, cancelled]
        return mono.reshape(-1)

    def _power_over_last_second(self, frames: NDArray[np.float32]) -> NDArray[np.float64]:
        probed = frames.take(self._probes, axis=2)
        probed = np.concatenate([probed, probed.sum(axis=0, keepdims=True)])
        steps = probed[..., 1:] - probed[..., :-1]  # drops DC
        power = np.concatenate([self._recent_power, np.einsum("cfp,cfp->cf", steps, steps)], axis=1)
        self._recent_power = power[:, 1 - FRAMES_PER_SECOND :]
        # Sliding windows. NumPy's own helper would be a fifth of a packet's time.
        shape, strides = (*steps.shape[:2], FRAMES_PER_SECOND), (*power.strides, power.strides[1])
        total: NDArray[np.float64] = np.ndarray(shape, float, power, 0, strides).sum(2)
        return total
