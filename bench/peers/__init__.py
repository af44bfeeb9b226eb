"""Other classifiers. Each function prepares a call that analyses `pcm`, or skips the benchmark."""

from __future__ import annotations

import subprocess
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest

from bench.recordings import resampled
from smvclass.audio.samples import Pcm
from smvclass.types import FRAME_SAMPLES, RATE_HZ


class OwnSeconds(float):
    """What a call returns if it has timed itself."""


def libopus(pcm: Pcm, folder: Path) -> Callable[[], OwnSeconds]:
    """Its analysis loop alone, on input that is already at 16 kHz."""
    archive = subprocess.check_output(["cc", "-print-file-name=libopus.a"], text=True).strip()
    if not Path(archive).is_file():
        pytest.skip("needs libopus.a, from libopus-dev")
    source, program = Path(__file__).with_name("opus_loop.c"), folder / "opus_loop"
    subprocess.run(["cc", "-O2", source, archive, "-lm", "-o", program], check=True)
    wide, frames = resampled(pcm, 16000).tobytes(), len(pcm) // FRAME_SAMPLES

    def run() -> OwnSeconds:
        seconds, valid = subprocess.check_output([program, str(frames)], input=wide).split()
        assert int(valid) > 0.99 * frames
        return OwnSeconds(seconds)

    return run


def webrtc_vad(pcm: Pcm) -> Callable[[], None]:
    """Mode 3 at 8 kHz, through its Python binding."""
    vad = pytest.importorskip("webrtcvad", reason="needs webrtcvad-wheels").Vad(3)
    packets = [frame.tobytes() for frame in pcm.reshape(-1, FRAME_SAMPLES)]

    def run() -> None:
        assert sum(vad.is_speech(packet, RATE_HZ) for packet in packets)

    return run


def silero(pcm: Pcm) -> Callable[[], None]:
    """The streaming model at 8 kHz, on one thread of ONNX Runtime."""
    runtime = pytest.importorskip("onnxruntime", reason="needs onnxruntime")
    package = find_spec("silero_vad")  # not imported, which would load PyTorch
    if package is None or package.origin is None:
        pytest.skip("needs silero-vad")
    options = runtime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    model = Path(package.origin).with_name("data") / "silero_vad.onnx"
    session = runtime.InferenceSession(model, options)
    hop, overlap = 256, 32
    samples = np.pad(pcm.astype(np.float32) / 32768, (overlap, hop))
    windows = [samples[None, at : at + overlap + hop] for at in range(0, len(pcm), hop)]

    def run() -> None:
        state, rate, most = np.zeros((2, 1, 128), np.float32), np.array(RATE_HZ, np.int64), 0.0
        for window in windows:
            speech, state = session.run(None, {"input": window, "state": state, "sr": rate})
            most = max(most, speech.item())
        assert most > 0.5

    return run
