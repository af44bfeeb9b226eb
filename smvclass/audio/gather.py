"""Collect a decoder's small frames into large NumPy blocks."""

from __future__ import annotations

from collections.abc import Iterator

import av
import numpy as np

from smvclass.audio.samples import (
    BLOCK_SAMPLES,
    MAX_CHANNELS,
    MAX_RATE_HZ,
    MIN_RATE_HZ,
    Samples,
    SourceBlock,
)
from smvclass.errors import AudioError

_DTYPES = {"u8": "u1", "s16": "i2", "s32": "i4", "s64": "i8", "flt": "f4", "dbl": "f8"}
_GATHERED_SAMPLES = 2 * BLOCK_SAMPLES

# glibc keeps freed memory only up to twice the largest array that it has seen freed. Without
# this one, faulting each block's pages in anew takes up to a fifth of an MP3's time.
np.empty(4 << 20, np.uint8)


class Gatherer:
    """Queues frames of one format inside FFmpeg, so that NumPy is called once a block."""

    def __init__(self) -> None:
        self._fifo = av.AudioFifo()
        self._count = 0
        self._last_frame_samples = 0

    def add(self, frame: av.AudioFrame) -> bool:
        """Queue `frame`, or return False if it needs `drain` and `start` instead."""
        if not 0 < self._count < _GATHERED_SAMPLES:
            return False
        try:
            self._write(frame)
        except ValueError:  # the rate, layout or sample format changed
            return False
        return True

    def start(self, frame: av.AudioFrame) -> None:
        """Begin a block with `frame`."""
        _check_limits(frame.sample_rate, frame.layout.nb_channels)
        try:
            self._write(frame)
        except ValueError:
            self._fifo = av.AudioFifo()
            self._write(frame)

    def drain(self, padding_seconds: float = 0.0) -> Iterator[SourceBlock]:
        """Yield what is queued, less any padding that lies within the last frame."""
        frame = self._fifo.read() if self._count else None
        self._count = 0
        if frame is not None:
            padding = round(padding_seconds * frame.sample_rate)
            keep = frame.samples - (padding if 0 < padding < self._last_frame_samples else 0)
            yield SourceBlock(_to_array(frame)[:keep], frame.sample_rate)

    def silence(self, count: int, like: av.AudioFrame | av.AudioStream) -> Iterator[SourceBlock]:
        """Yield what is queued, then `count` samples of silence in the format of `like`."""
        yield from self.drain()
        rate, channels = like.sample_rate, like.layout.nb_channels
        _check_limits(rate, channels)
        dtype = _widened(np.empty(0, _DTYPES[like.format.packed.name])).dtype
        for done in range(0, count, BLOCK_SAMPLES):
            length = min(BLOCK_SAMPLES, count - done)
            yield SourceBlock(np.zeros((length, channels), dtype), rate)

    def _write(self, frame: av.AudioFrame) -> None:
        frame.pts = None  # the queue would insist on exact timestamps
        self._fifo.write(frame)
        self._last_frame_samples = frame.samples
        self._count += self._last_frame_samples


def _check_limits(rate: int, channels: int) -> None:
    if not MIN_RATE_HZ <= rate <= MAX_RATE_HZ:
        raise AudioError(f"its rate of {rate} Hz is outside {MIN_RATE_HZ} to {MAX_RATE_HZ} Hz")
    if channels > MAX_CHANNELS:
        raise AudioError(f"it has {channels} channels; the limit is {MAX_CHANNELS}")


def _to_array(frame: av.AudioFrame) -> Samples:
    """Samples of shape (n, channels), as int16 or as floats of full scale 1.0."""
    channels = frame.layout.nb_channels
    dtype = np.dtype(_DTYPES[frame.format.packed.name])
    samples: Samples
    if frame.format.is_planar:
        planes = [memoryview(av.audio.plane.AudioPlane(frame, index)) for index in range(channels)]
        samples = np.stack([np.frombuffer(plane, dtype, frame.samples) for plane in planes]).T
    else:
        plane = memoryview(frame.planes[0])
        samples = np.frombuffer(plane, dtype, frame.samples * channels).reshape(-1, channels)
    return _widened(samples)


def _widened(samples: Samples) -> Samples:
    dtype = samples.dtype
    if dtype == np.uint8:
        return (samples.astype(np.int16) - 128) << 8
    if dtype.kind == "i" and dtype.itemsize > 2:
        samples = samples.astype(np.float32)
        samples *= 2.0 ** (1 - 8 * dtype.itemsize)
    return samples
