"""A piece of General MIDI under construction, and its rendering with FluidSynth."""

import subprocess
import tempfile
from pathlib import Path

import mido
import numpy as np
from scipy import signal

from .dsp import RATE, Audio, Rng, pick

SOUNDFONTS = ("FluidR3_GM.sf2", "FluidR3_GM.sf2", "TimGM6mb.sf2")
SOUNDFONT_FOLDER = Path("/usr/share/sounds/sf2")
SECONDS = 24
DRUMS = 9  # the percussion channel
TICKS_A_SECOND = 960  # at the default tempo and resolution


class Score:
    """Times are in beats; swing, rubato and small slips are applied here."""

    def __init__(self, rng: Rng, bpm: float, swing: float, looseness: float) -> None:
        self.rng, self.bpm, self.swing, self.looseness = rng, bpm, swing, looseness
        self.bars = int(SECONDS * bpm / 240) + 1
        self.events: list[tuple[float, mido.Message]] = []
        self.channels = 0

    def seconds(self, beat: float) -> float:
        swung = beat + self.swing * (0.5 - abs(beat % 1 - 0.5)) / 3
        return float(swung + 0.2 * self.looseness * np.sin(beat * 0.7)) * 60 / self.bpm

    def send(self, second: float, kind: str, channel: int, **data: int) -> None:
        self.events.append((max(second, 0), mido.Message(kind, channel=channel, **data)))

    def instrument(self, programs: tuple[int, ...], volume: int, drums: bool = False) -> int:
        self.channels += 1
        channel = DRUMS if drums else self.channels - 1
        self.send(0, "program_change", channel, program=pick(self.rng, programs))
        volume = min(127, volume + int(self.rng.integers(-14, 15)))
        self.send(0, "control_change", channel, control=7, value=volume)
        return channel

    def note(self, channel: int, beat: float, beats: float, pitch: int, velocity: float) -> None:
        slip = self.rng.normal(0, 0.002 + 0.01 * self.looseness)
        velocity = int(np.clip(velocity + self.rng.normal(0, 8), 20, 127))
        pitch = int(np.clip(pitch, 21, 105))
        start, end = self.seconds(beat) + slip, self.seconds(beat + beats) - 0.02
        self.send(start, "note_on", channel, note=pitch, velocity=velocity)
        self.send(max(end, start + 0.03), "note_off", channel, note=pitch)

    def inflect(self, channel: int, beat: float, beats: float, bends: float) -> None:
        """Scoop or bend into a note, then add vibrato and a swell."""
        rng, start = self.rng, self.seconds(beat)
        time = np.arange(0, self.seconds(beat + beats) - start, 0.015)
        scoop = rng.uniform(0.5, 2) * (rng.random() < bends)
        vibrato = np.sin(2 * np.pi * rng.uniform(4.5, 6.5) * time) * np.minimum(time * 3, 1)
        bend = rng.uniform(0, 0.45) * vibrato - scoop * np.exp(-time / rng.uniform(0.04, 0.2))
        swell = np.interp(time, np.linspace(0, time[-1] + 0.01, 3), rng.uniform(85, 127, 3))
        for second, semitones, level in zip(start + time, bend.clip(-2, 1.9), swell, strict=True):
            self.send(second, "pitchwheel", channel, pitch=int(semitones * 4096))
            self.send(second, "control_change", channel, control=11, value=int(level))

    def render(self) -> Audio:
        track, now = mido.MidiTrack(), 0
        for second, message in sorted(self.events, key=lambda event: event[0]):
            message.time = round(second * TICKS_A_SECOND) - now
            now += message.time
            track.append(message)
        soundfont = SOUNDFONT_FOLDER / pick(self.rng, SOUNDFONTS)
        with tempfile.TemporaryDirectory() as folder:
            midi, raw = Path(folder, "piece.mid"), Path(folder, "piece.raw")
            mido.MidiFile(tracks=[track]).save(midi)
            # FluidSynth has no anti-aliasing filter, so it renders at three times the rate.
            options = f"-niq -R0 -C0 -r{3 * RATE} -Traw -Ofloat -osynth.dynamic-sample-loading=1"
            command = ["fluidsynth", *options.split(), "-F", str(raw), str(soundfont), str(midi)]
            subprocess.run(command, check=True, capture_output=True)
            stereo = np.fromfile(raw, np.float32, 2 * 3 * RATE * SECONDS)
        return np.asarray(signal.resample_poly(stereo[::2] + stereo[1::2], 1, 3))
