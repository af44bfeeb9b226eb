"""One stretch of speech or music, as some recording of it might have sounded."""

from dataclasses import dataclass

import numpy as np

from . import effects, noises
from .dsp import FRAME, Audio, Rng, at_level, pick, relative_db, rms, shorten_pauses, wander
from .mix import Mix
from .pool import Pool
from .tones import hum

LEAD_IN = 15 * FRAME  # made and dropped, so that a cut lands inside the reverberation
BEATS = {
    "midi-beat": 12, "nexuiz": 2, "holizna": 1.5, "hold": 1.5, "app-preview": 2, "stock": 1,
}  # fmt: skip
BACKINGS = {
    "midi": 12, "midi-beat": 1, "app-preview": 3, "digabi": 2, "drascula": 2, "fretsonfire": 1.5,
    "helland": 1, "holizna": 1.5, "hold": 1, "stock": 1, "wesnoth": 0.5, "pdx": 1,
}  # fmt: skip
SINGERS = {"vocoded-song": 7, "pjs-song": 2.5, "vocadito": 0.5}


@dataclass
class Studio:
    pool: Pool
    rng: Rng
    mix: Mix

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def take(self, source: str, samples: int, hurried: bool = False) -> Audio:
        """An excerpt at unit level, its speed and tone colour perhaps changed."""
        rng, length = self.rng, effects.fast_length(samples)
        speed = 2 ** rng.triangular(-0.38, 0, 0.38) if self.chance(self.mix.speed) else 1
        needed = effects.fast_length(length * speed)
        coded = self.chance(self.mix.coded)
        x = self.pool.excerpt(rng, source, needed * (2 if hurried else 1), coded)
        if hurried:
            x = np.resize(shorten_pauses(x, int(rng.integers(2, 9)), rng.uniform(-28, -18)), needed)
        if self.chance(self.mix.equaliser):
            x = effects.reshape(x, length, effects.random_curve(rng))
        elif needed != length:
            x = effects.reshape(x, length, effects.FLAT)
        return at_level(x[:samples])

    def any_talker(self, samples: int, hurried: bool = False) -> Audio:
        return self.take(self.pool.source(self.rng, self.mix.speech_weights), samples, hurried)

    def speech(self, source: str, samples: int) -> Audio:
        rng, mix = self.rng, self.mix
        x = self.take(source, samples, self.chance(mix.short_pauses))
        if self.chance(mix.second_talker):
            turns = np.clip(wander(rng, samples // FRAME, 50) * 150 - 40, -60, 0)
            x = x + effects.with_gains(self.any_talker(samples), turns + rng.uniform(-12, 0))
        return effects.reverberate(rng, x) if self.chance(mix.speech_reverb) else x

    def music(self, source: str, samples: int) -> Audio:
        rng = self.rng
        if source in ("rap", "sung-over"):
            if source == "rap":
                voice, backings = effects.compress(rng, self.any_talker(samples, True)), BEATS
            else:
                voice, backings = self.take(self.pool.source(rng, SINGERS), samples), BACKINGS
            if self.chance(self.mix.music_reverb):
                voice = effects.reverberate(rng, voice)
            backing = self.take(self.pool.source(rng, backings), samples)
            x: Audio = backing + at_level(voice, rng.uniform(-7, 3 if source == "rap" else 11))
        else:
            x = self.take(source, samples)
        return effects.reverberate(rng, x) if self.chance(self.mix.music_reverb) else x

    def surroundings(self, is_speech: bool, samples: int) -> list[Audio]:
        """What else the microphone heard, against a foreground at unit level."""
        pool, rng, mix = self.pool, self.rng, self.mix
        layers = []
        if self.chance(mix.own_noise):
            layers.append((noises.noise(pool, rng, samples, noises.ROOM_TONE), -40, -9))
        if is_speech and self.chance(mix.audience):
            layers.append((noises.noise(pool, rng, samples, noises.AUDIENCE), -30, -9))
        if is_speech and self.chance(mix.buffeting):
            layers.append((noises.buffeting(rng, samples), -18, 0))
        if is_speech and self.chance(mix.speech_hum):
            layers.append((hum(rng, samples), -35, -10))
        if is_speech and self.chance(mix.music_bed):
            beds = pick(rng, (BACKINGS, BEATS, mix.music_weights))
            layers.append((self.take(pool.source(rng, beds), samples), -29, -12))
        return [at_level(x, rng.uniform(low, high)) for x, low, high in layers]

    def segment(self, is_speech: bool, samples: int) -> tuple[str, Audio, Audio]:
        """The source, the sound at about unit level, and the foreground's frame levels."""
        rng, mix = self.rng, self.mix
        if is_speech:
            source = self.pool.source(rng, mix.speech_weights)
        else:
            source = self.pool.source(rng, mix.music_weights, also=("rap", "sung-over"))
        make = self.speech if is_speech else self.music
        x = make(source, samples + LEAD_IN)
        # An excerpt that is nearly all pause would be room tone turned up and called sound.
        for _ in range(3):
            if rms(x[LEAD_IN:]) > 0.5 * rms(x) and np.mean(relative_db(x) > -20) > 0.25:
                break
            x = make(source, samples + LEAD_IN)
        x = x[LEAD_IN:]
        if self.chance(mix.compression):
            x = effects.compress(rng, x)
        if self.chance(mix.clipping):
            x = effects.saturate(rng, x)
        if self.chance(mix.level_drift):
            x = effects.drift(rng, x, rng.uniform(2, 5), pick(rng, (1, 2, 4)))
        x = at_level(x)
        return source, sum(self.surroundings(is_speech, samples), x), relative_db(x)
