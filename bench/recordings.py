"""Recordings of any length, made cheaply by repeating the demo recording."""

from __future__ import annotations

from fractions import Fraction
from itertools import cycle
from pathlib import Path

import av
import numpy as np
from scipy import signal

from smvclass.audio import read
from smvclass.audio.samples import Pcm
from smvclass.cli.demo import RECORDING
from smvclass.types import RATE_HZ

# Codec, rate and layout, as each is commonly met.
KINDS = {
    "wav": ("pcm_s16le", 16000, "mono"),
    "flac": ("flac", 16000, "mono"),
    "mp3": ("libmp3lame", 44100, "stereo"),
    "m4a": ("aac", 44100, "stereo"),
}


def sound(seconds: float) -> Pcm:
    """Speech and music at 8 kHz with no gap, in which a stage could rest."""
    demo = read(RECORDING)
    seconds_of_demo = demo[: len(demo) // RATE_HZ * RATE_HZ].reshape(-1, RATE_HZ)
    levels = seconds_of_demo.reshape(-1, 10, RATE_HZ // 10).std(axis=2)
    loud = seconds_of_demo[np.median(levels, axis=1) > 300]
    return np.resize(loud, round(seconds * RATE_HZ))


def resampled(pcm: Pcm, rate: int) -> Pcm:
    wide = signal.resample_poly(pcm.astype(np.float32), rate, RATE_HZ)
    return wide.clip(-32768, 32767).astype(np.int16)


def write(path: Path, seconds: float) -> Path:
    """A file of the kind that its extension names."""
    codec, rate, layout = KINDS[path.suffix[1:]]
    mono = resampled(read(RECORDING), rate)
    samples = np.column_stack([mono, mono // 2]) if layout == "stereo" else mono
    total = round(seconds * rate)
    with av.open(str(path), "w") as container:
        stream = container.add_stream(codec, rate, layout=layout)

        def encode(count: int) -> list[av.Packet]:
            frame = av.AudioFrame.from_ndarray(samples[:count].reshape(1, -1), "s16", layout)
            frame.sample_rate = rate
            return stream.encode(frame)

        if layout == "mono":
            for done in range(0, total, len(mono)):
                container.mux(encode(total - done))
            container.mux(stream.encode(None))
        else:  # encoding hours would take minutes, so the packets repeat
            payloads = cycle(list(map(bytes, encode(len(mono)))))
            size, tick = stream.codec_context.frame_size, Fraction(1, rate)
            for time in range(0, total, size):
                packet = av.Packet(next(payloads))
                packet.stream, packet.time_base, packet.duration = stream, tick, size
                packet.pts = packet.dts = time
                container.mux(packet)
    return path
