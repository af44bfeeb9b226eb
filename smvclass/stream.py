"""Classifies live audio, a packet at a time."""

from __future__ import annotations

from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import binding, settings
from .audio import Converter
from .errors import ArgumentError
from .model import Model, ModelSource
from .types import RATE_HZ, Frames

MAX_SKIP_SECONDS = 24 * 3600

_HOST_VAD_CODES = {None: 0, False: 1, True: 2}  # smv_host_vad
_INT16 = np.dtype(np.int16)


class Stream:
    """One stream's state. Each call returns the frames that it made final.

    At 8 kHz the results are exactly a device's, however the input is cut into chunks.
    """

    def __init__(
        self,
        model: ModelSource = "default",
        rate: int = RATE_HZ,
        encoding: str = "pcm16",
        lookahead_ms: int = 0,
        gamma: float | None = None,
        bias: float = 0.0,
    ) -> None:
        if encoding not in binding.ENCODINGS:
            choices = ", ".join(binding.ENCODINGS)
            raise ArgumentError(f"encoding must be one of {choices}, not {encoding!r}")
        self.model = Model.load(model)
        self._converter = Converter(rate)
        self._rate = int(rate)
        self._encoding = binding.ENCODINGS.index(encoding)
        self._core = binding.Core(self.model, settings.lookahead_frames(lookahead_ms))
        self._odd_byte = b""
        self._samples_in = self._samples_out = 0  # kept only while resampling
        self._host_vad: bool | None = None
        self.gamma, self.bias = gamma, bias

    def push(self, chunk: bytes | bytearray | memoryview | NDArray[Any]) -> Frames:
        """Takes bytes in the stream's encoding, or an array as `classify` does."""
        if isinstance(chunk, np.ndarray):
            if self._encoding and chunk.dtype == np.uint8 and chunk.ndim == 1:
                return self.push(chunk.tobytes())
            if self._encoding:
                raise ArgumentError(f"a G.711 stream takes bytes or uint8, not {chunk.dtype}")
            if self._odd_byte:
                raise ArgumentError("the last chunk of bytes ended in the middle of a sample")
            if self._rate == RATE_HZ and chunk.dtype is _INT16 and chunk.ndim == 1:
                return self._core.push(chunk)
            return self._push_converted(chunk)

        if type(chunk) is not bytes:
            if not isinstance(chunk, bytes | bytearray | memoryview):
                raise ArgumentError(f"a chunk is bytes or an array, not {type(chunk).__name__}")
            chunk = bytes(chunk)
        if not self._encoding and (self._odd_byte or len(chunk) & 1):
            chunk = self._odd_byte + chunk
            self._odd_byte = chunk[len(chunk) & ~1 :]
        if self._rate == RATE_HZ:
            return self._core.push_encoded(self._encoding, chunk)
        return self._push_converted(binding.decode(self._encoding, chunk))

    def _push_converted(self, samples: NDArray[Any]) -> Frames:
        pcm = self._converter.push(samples)
        self._samples_in += len(samples)
        self._samples_out += len(pcm)
        return self._core.push(pcm)

    def skip(self, samples: int) -> Frames:
        """Passes over lost samples: time moves on, the label holds and nothing adapts."""
        if not isinstance(samples, Integral) or not 0 <= samples <= MAX_SKIP_SECONDS * self._rate:
            raise ArgumentError(f"skip takes a count of samples, up to a day's, not {samples!r}")
        if self._odd_byte and samples:
            self._odd_byte = b""
        if self._rate == RATE_HZ or not samples:
            return self._core.skip(int(samples))
        # Counting from the start keeps rounding from adding up over many losses.
        tail = self._converter.flush()
        self._samples_in += int(samples)
        self._samples_out += len(tail)
        lost = max(self._samples_in * RATE_HZ // self._rate - self._samples_out, 0)
        self._samples_out += lost
        return Frames.join([self._core.push(tail), self._core.skip(lost)])

    def flush(self) -> Frames:
        """Pads the last frame with zeros and returns all that is left."""
        self._odd_byte, self._samples_in, self._samples_out = b"", 0, 0
        return Frames.join([self._core.push(self._converter.flush()), self._core.flush()])

    def reset(self) -> None:
        """Starts again at frame 0 and keeps the settings."""
        self._odd_byte, self._samples_in, self._samples_out = b"", 0, 0
        self._converter.reset()
        self._core.reset()

    @property
    def gamma(self) -> float | None:
        """The SVM's gamma, or its centre if the model adapts it. None restores the model's own."""
        return self._gamma

    @gamma.setter
    def gamma(self, gamma: float | None) -> None:
        if gamma_q24 := settings.gamma_q24(self.model, gamma):
            self._core.set("gamma", gamma_q24)
        self._gamma = self.model.gamma if gamma is None else gamma

    @property
    def bias(self) -> float:
        """Added to every margin: above zero favours speech."""
        return self._bias

    @bias.setter
    def bias(self, bias: float) -> None:
        self._core.set("bias", settings.bias_q16(bias))
        self._bias = bias

    @property
    def host_vad(self) -> bool | None:
        """A host codec's own VAD flag, used in place of ours until it is None again."""
        return self._host_vad

    @host_vad.setter
    def host_vad(self, flag: bool | None) -> None:
        self._host_vad = None if flag is None else bool(flag)
        self._core.set("host_vad", _HOST_VAD_CODES[self._host_vad])

    @property
    def kernels(self) -> str:
        """The leaf kernels in use: "portable", "avx2" or "neon"."""
        return self._core.kernels
