"""The C core's objects. Every pointer that crosses into it is taken here, from a checked array."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import cache
from threading import Lock
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from . import settings
from .errors import ArgumentError, Error, ModelError
from .model import Model
from .record import DECISION, RECORD, Records, Stage
from .types import FRAME_MS, FRAME_SAMPLES, Frames

ENCODINGS = ("pcm16", "ulaw", "alaw")  # in the order of smv_encoding

_SCORE_STEP = np.array(2.0**-16)
_native_models: WeakKeyDictionary[Model, tuple[Any, Any]] = WeakKeyDictionary()


@cache
def extension() -> tuple[Any, Any]:
    """cffi's `ffi` and `lib`, loaded on first use so that the reference runs without them."""
    try:
        from ._core import ffi, lib
    except ImportError as error:
        raise Error(f"the C core is not built ({error}): install the package with pip") from None
    if ffi.sizeof("smv_frame") != RECORD.itemsize:
        raise Error("the C core was built from other sources: install the package again")
    return ffi, lib


def _native(model: Model) -> tuple[Any, Any]:
    """The model's struct and the memory that it points into."""
    if (native := _native_models.get(model)) is None:
        ffi, lib = extension()
        data = model.to_bytes()
        native = ffi.new("smv_model *"), ffi.new("int16_t[]", len(data) // 2)
        if status := lib.smv_model_load(native[0], data, len(data), native[1], len(native[1])):
            raise ModelError(
                f"the core refused the model: {ffi.string(ffi.cast('smv_status', status))}"
            )
        _native_models[model] = native
    return native


class Core:
    """One `smv_state`. The GIL is released in C, so a lock keeps its calls one at a time."""

    def __init__(self, model: Model, lookahead_frames: int = 0) -> None:
        self._ffi, self._lib = ffi, lib = extension()
        self._model = _native(model)
        self._lock = Lock()
        self._state = ffi.new("smv_state *")
        lookahead_ms = lookahead_frames * FRAME_MS
        words = lib.smv_memory_words(self._model[0], lookahead_ms)
        self._memory = ffi.new("int16_t[]", words)
        self._check(lib.smv_init(self._state, self._model[0], lookahead_ms, self._memory, words))
        if os.environ.get("SMVCLASS_KERNELS") == "portable":
            lib.smv_use_portable_kernels(self._state)
        self._make_room(lookahead_frames + 64)
        self._next_frame = 0
        self.records: list[Records] | None = None  # set to a list to collect each call's

    @classmethod
    def with_options(
        cls, model: Model, lookahead_ms: int = 0, gamma: float | None = None, bias: float = 0.0
    ) -> Core:
        core = cls(model, settings.lookahead_frames(lookahead_ms))
        if gamma is not None:
            core.set("gamma", settings.gamma_q24(model, gamma))
        core.set("bias", settings.bias_q16(bias))
        return core

    def _check(self, status: int) -> None:
        if status:
            name = self._ffi.string(self._ffi.cast("smv_status", status))
            raise ArgumentError(f"the core refused a setting: {name}")

    def _make_room(self, frames: int) -> None:
        decisions = np.empty(frames, DECISION)
        self._decisions = self._ffi.from_buffer("smv_decision[]", decisions)
        self._labels, self._scores_q16 = decisions["label"], decisions["score"]
        self._room_samples = (frames - 1) * FRAME_SAMPLES

    def _run(self, function: Callable[..., int], samples: int, *arguments: Any) -> Frames:
        """Calls a function that takes `samples` and ends with `decisions, records`."""
        with self._lock:
            if samples > self._room_samples:
                self._make_room(samples // FRAME_SAMPLES + 2)
            records = self._ffi.NULL
            if self.records is not None:
                completed = self._lib.smv_frames_completed_by(self._state, samples)
                self.records.append(np.empty(completed, RECORD))
                records = self._ffi.from_buffer("smv_frame[]", self.records[-1])
            count = function(self._state, *arguments, self._decisions, records)
            start = self._next_frame
            self._next_frame = start + count
            labels = self._labels[:count].copy()
            return Frames(
                labels, self._scores_q16[:count] * _SCORE_STEP, labels.astype(bool), start
            )

    def push(self, pcm: NDArray[np.int16]) -> Frames:
        if pcm.dtype != np.int16 or pcm.ndim != 1:
            raise ArgumentError("the core takes a one-dimensional int16 array")
        if not ((flags := pcm.flags).c_contiguous and flags.aligned):
            pcm = pcm.copy()
        samples = len(pcm)
        return self._run(
            self._lib.smv_push, samples, self._ffi.from_buffer("int16_t[]", pcm), samples
        )

    def push_encoded(self, encoding: int, data: bytes) -> Frames:
        samples = len(data) if encoding else len(data) >> 1
        return self._run(self._lib.smv_push_encoded, samples, encoding, data, samples)

    def skip(self, samples: int) -> Frames:
        return self._run(self._lib.smv_skip, samples, samples)

    def flush(self) -> Frames:
        return self._run(self._lib.smv_flush, FRAME_SAMPLES - 1)

    def reset(self) -> None:
        with self._lock:
            self._lib.smv_reset(self._state)
            self._next_frame = 0

    def set(self, setting: str, value: int) -> None:
        """Calls smv_set_gamma, _bias, _hangover or _host_vad."""
        with self._lock:
            self._check(getattr(self._lib, f"smv_set_{setting}")(self._state, value))

    def run_stages(self, stages: Stage, records: Records) -> Frames:
        """Runs the stages on the records in place."""
        flags = records.flags
        if records.dtype != RECORD or not (records.ndim == 1 and flags.carray):
            raise ArgumentError("records must be a writable, contiguous array of record.RECORD")
        pointer, count = self._ffi.from_buffer("smv_frame[]", records), len(records)

        def call(state: Any, decisions: Any, _: Any) -> int:
            return int(self._lib.smv_run_stages(state, stages, pointer, count, decisions))

        return self._run(call, count * FRAME_SAMPLES)

    def margins_q16(self, rows: NDArray[np.int16]) -> NDArray[np.int32]:
        rows = np.ascontiguousarray(rows, np.int16)
        if rows.shape[1:] != (self._model[0].head_inputs.count or 2,):
            raise ArgumentError("the rows do not match the model's features")
        margins = np.empty(len(rows), np.int32)
        pointers = (
            self._ffi.from_buffer("int16_t[]", rows),
            self._ffi.from_buffer("int32_t[]", margins),
        )
        self._lib.smv_margins(self._state, pointers[0], len(rows), pointers[1])
        return margins

    @property
    def kernels(self) -> str:
        return str(self._ffi.string(self._lib.smv_kernels_name(self._state)).decode())

    @property
    def state_bytes(self) -> int:
        """The state and its memory, with this host's pointer size."""
        return int(self._ffi.sizeof("smv_state") + self._ffi.sizeof(self._memory))


def decode(encoding: int, data: bytes) -> NDArray[np.int16]:
    ffi, lib = extension()
    pcm = np.empty(len(data) if encoding else len(data) >> 1, np.int16)
    lib.smv_decode(encoding, data, len(pcm), ffi.from_buffer("int16_t[]", pcm))
    return pcm
