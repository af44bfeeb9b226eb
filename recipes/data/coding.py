"""Lossy codecs. The slow ones make cached copies of both classes; the fast ones run live."""

import io
from dataclasses import replace

import av
import numpy as np
import soundfile

from .cache import Clip, seeded
from .dsp import RATE, Audio, peak_pcm, pick
from .recordings import decode

LONGEST_COPY_S = 20
# Encoder, container, options and the range of kbit/s.
CODECS: tuple[tuple[str, str, dict[str, str], tuple[int, ...]], ...] = (
    ("libopus", "ogg", {"application": "voip", "compression_level": "3"}, (8, 12, 16)),
    ("libopus", "ogg", {"application": "lowdelay", "compression_level": "3"}, (12, 16, 24)),
    ("libmp3lame", "mp3", {}, (8, 16, 24)),
    ("libmp3lame", "mp3", {}, (16, 24, 32)),
)


def coded_copy(clip: Clip, take: int) -> Clip:
    rng = seeded("coding", take)
    encoder, container_format, options, rates = pick(rng, CODECS)
    start = rng.integers(max(1, len(clip.pcm) - LONGEST_COPY_S * RATE))
    pcm = np.array(clip.pcm[None, start : start + LONGEST_COPY_S * RATE])
    frame = av.AudioFrame.from_ndarray(pcm, "s16", "mono")
    frame.sample_rate = RATE
    file = io.BytesIO()
    with av.open(file, "w", container_format) as container:
        stream = container.add_stream(encoder, RATE, options, layout="mono")
        assert isinstance(stream, av.AudioStream)
        stream.bit_rate = 1000 * pick(rng, rates)
        container.mux(stream.encode(frame) + stream.encode(None))
    file.seek(0)
    return replace(clip, pcm=peak_pcm(decode(file)), codec=encoder)


def round_trip(x: Audio, subtype: str) -> Audio:
    """Through GSM610, ULAW or ALAW."""
    file = io.BytesIO()
    soundfile.write(file, np.clip(x, -1, 1), RATE, subtype, format="WAV")
    file.seek(0)
    return np.asarray(soundfile.read(file, len(x), dtype="float32")[0])
