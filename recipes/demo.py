"""Make the bundled demo recording and its label track.

    pip install piper-tts huggingface_hub scipy soundfile
    python recipes/demo.py

The speech is Piper's en_US-ljspeech-medium voice, which was trained on the public-domain LJ Speech
data set (Keith Ito and Linda Johnson). The music is composed and synthesised here.
"""

from __future__ import annotations

from pathlib import Path

import numpy as np
import onnxruntime
import soundfile
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from piper import PiperVoice
from scipy import signal

Wave = NDArray[np.float64]

SEED = 1
RATE_HZ = 8000
FRAME_SAMPLES = 160
OUTPUT = Path(__file__).resolve().parents[1] / "smvclass" / "data"
VOICE = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
OPENING = (
    "Good evening, and welcome back to the programme. "
    "We begin tonight with a short piece for piano, strings and bass."
)
CLOSING = (
    "That was our music for this evening. "
    "After the news, we will look at the weather for the rest of the week."
)

BEAT_SECONDS = 0.55
# A bar a row, in MIDI notes: bass, chord, and the melody as (note, beats).
BARS = [
    (48, (60, 64, 67), [(76, 1), (79, 0.5), (77, 0.5), (76, 1), (72, 1)]),
    (45, (57, 60, 64), [(81, 1.5), (79, 0.5), (76, 1), (72, 1)]),
    (50, (57, 62, 65), [(77, 1), (74, 0.5), (76, 0.5), (79, 1), (71, 1)]),
    (48, (55, 60, 64), [(74, 0.5), (76, 0.5), (72, 3)]),
]


def load_voice() -> PiperVoice:
    onnxruntime.set_seed(SEED)
    model, config = (
        hf_hub_download("rhasspy/piper-voices", name) for name in (VOICE, f"{VOICE}.json")
    )
    return PiperVoice.load(model, config)


def speak(voice: PiperVoice, text: str) -> Wave:
    pause = np.zeros(voice.config.sample_rate // 8)
    parts = [part for line in voice.synthesize(text) for part in (line.audio_float_array, pause)]
    speech = signal.resample_poly(np.concatenate(parts), RATE_HZ, voice.config.sample_rate)
    audible = np.flatnonzero(np.abs(speech) > 0.01)
    return speech[audible[0] : audible[-1]]


def note(pitch: int, seconds: float, bowed: bool, rng: np.random.Generator) -> Wave:
    """A struck string whose upper partials die first, or a bowed one with vibrato."""
    time = np.arange(int((seconds + 0.25) * RATE_HZ)) / RATE_HZ
    hertz = 440 * 2 ** ((pitch - 69 + rng.normal(0, 0.03)) / 12)
    vibrato = 1e-4 * np.sin(2 * np.pi * rng.uniform(4.5, 6) * time) if bowed else 0
    wave = np.zeros_like(time)
    for partial in range(1, int(0.45 * RATE_HZ / hertz) + 1):
        decay = 1 if bowed else np.exp(-time * (1.2 + 0.6 * partial))
        phase = 2 * np.pi * (hertz * partial * (time + vibrato) + rng.random())
        wave += decay * np.sin(phase) / partial**1.3
    attack_seconds = 0.15 if bowed else 0.005
    return wave * np.minimum(time / attack_seconds, 1) * np.minimum(time[::-1] / 0.25, 1)


def compose(rng: np.random.Generator) -> Wave:
    events = []  # beat, pitch, beats, gain, bowed
    for bar, (bass, chord, melody) in enumerate(BARS):
        beat = 4.0 * bar
        events += [(beat, bass, 2, 0.7, False), (beat + 2, bass + 7, 2, 0.5, False)]
        events += [(beat, pitch, 4, 0.16, True) for pitch in chord]
        events += [(beat + step / 2, chord[step % 3], 1, 0.3, False) for step in range(8)]
        for pitch, beats in melody:
            events.append((beat, pitch, beats, 0.8, False))
            beat += beats

    length = int((4 * len(BARS) * BEAT_SECONDS + 0.25) * RATE_HZ)
    dry = np.zeros(length + RATE_HZ)
    for beat, pitch, beats, gain, bowed in events:
        wave = note(pitch, beats * BEAT_SECONDS, bowed, rng)
        start = int((beat * BEAT_SECONDS + rng.uniform(0, 0.012)) * RATE_HZ)
        dry[start : start + len(wave)] += gain * rng.uniform(0.85, 1.1) * wave
    room = 0.02 * rng.standard_normal(RATE_HZ) * np.exp(-7 * np.arange(RATE_HZ) / RATE_HZ)
    room[0] = 1
    fade = np.minimum(np.arange(length)[::-1] / (0.2 * RATE_HZ), 1)
    return signal.fftconvolve(dry, room)[:length] * fade


def at_level(wave: Wave, dbfs: float) -> Wave:
    """Scaled to an RMS level, and padded to whole frames."""
    return np.pad(wave * 10 ** (dbfs / 20) / wave.std(), (0, -len(wave) % FRAME_SAMPLES))


def main() -> None:
    rng = np.random.default_rng(SEED)
    voice = load_voice()
    gap = np.zeros(int(1.5 * RATE_HZ))
    parts = [
        ("speech", at_level(speak(voice, OPENING), -23)),
        ("silence", gap),
        ("music", at_level(compose(rng), -23)),
        ("silence", gap),
        ("speech", at_level(speak(voice, CLOSING), -23)),
    ]
    audio = np.concatenate([wave for _, wave in parts])
    audio += rng.normal(0, 10 ** (-72 / 20), len(audio))  # real gaps are never digital zero
    soundfile.write(OUTPUT / "demo.flac", audio, RATE_HZ, "PCM_16", compression_level=1.0)

    edges = np.cumsum([0, *(len(wave) for _, wave in parts)]) / RATE_HZ
    rows = (
        f"{edges[index]:.6f}\t{edges[index + 1]:.6f}\t{label}\n"
        for index, (label, _) in enumerate(parts)
    )
    (OUTPUT / "demo.txt").write_text("".join(rows))


if __name__ == "__main__":
    main()
