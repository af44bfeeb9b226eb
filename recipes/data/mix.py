"""How often each source and each augmentation is used."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace

SPEECH_WEIGHTS = {
    "librispeech": 23, "fleurs": 7, "an4": 4, "emodb": 5, "speechocean": 5, "pjs-speech": 1,
    "thorsten": 0.3, "voxpopuli": 1.5, "radio": 3.5, "asterisk": 5, "fillets": 16,
    "vocoded-talk": 28,
}  # fmt: skip
# "rap" and "sung-over" are mixed when a programme is made; the rest are cached.
MUSIC_WEIGHTS = {
    "helland": 3, "app-preview": 5, "stock": 1.5, "solo": 2.5, "songs": 6, "ccmixter": 0.4,
    "classical": 1, "digabi": 2, "gcompris": 2.5, "holizna": 3, "pdx": 0.5, "pjs-song": 2.5,
    "vocadito": 0.6, "woodward": 2, "hold": 2.5, "hyperrogue": 2.5, "singularity": 2,
    "drascula": 6, "wesnoth": 5, "nexuiz": 4, "fretsonfire": 3.5,
    "midi": 18, "midi-beat": 3, "vocoded-song": 3, "rap": 8, "sung-over": 15,
}  # fmt: skip
GAP_WEIGHTS = {"gap": 66, "loud-noise": 15, "hum": 10, "tones": 11, "idle": 4}
SOURCES = (*GAP_WEIGHTS, *SPEECH_WEIGHTS, *MUSIC_WEIGHTS)

Range = tuple[float, float]


@dataclass(frozen=True)
class Mix:
    """Every plain float is a probability. Weights are relative within their class."""

    speech_weights: Mapping[str, float] = field(default_factory=SPEECH_WEIGHTS.copy)
    music_weights: Mapping[str, float] = field(default_factory=MUSIC_WEIGHTS.copy)
    gap_weights: Mapping[str, float] = field(default_factory=GAP_WEIGHTS.copy)

    # Layout
    segment_s: Range = (1.5, 14)
    gap_s: Range = (0.3, 8)
    gap: float = 0.5  # at a join
    class_change: float = 0.85  # at a join with no gap
    long_segment: float = 0.03
    long_gap: float = 0.08
    level_dbfs: Range = (-55, -8)

    # Each segment of either class
    coded: float = 0.3
    speed: float = 0.6
    equaliser: float = 0.75
    compression: float = 0.3
    clipping: float = 0.06
    own_noise: float = 0.35
    level_drift: float = 0.15
    much_quieter: float = 0.12  # than its neighbours, where the background allows
    speech_reverb: float = 0.55
    music_reverb: float = 0.3

    # Each speech segment
    short_pauses: float = 0.35
    second_talker: float = 0.12
    audience: float = 0.1
    buffeting: float = 0.12
    speech_hum: float = 0.08
    music_bed: float = 0.17

    # Each programme
    digital_silence: float = 0.12  # no white floor
    varied_floor: float = 0.4  # otherwise it is 50 dB down
    background: float = 0.45
    background_snr_db: Range = (3, 30)
    varied_noise: float = 0.85  # otherwise a real noise, as recorded
    phone: float = 0.2
    g711: float = 0.1

    @classmethod
    def plain(cls) -> "Mix":
        """Real recordings, changed only by level, floor, phone channel and noise at 15 dB SNR."""
        off = cls(**{f.name: 0.0 for f in fields(cls) if f.type is float})  # type: ignore[arg-type]
        made = ("vocoded-talk", "vocoded-song", "midi", "midi-beat", "rap", "sung-over")
        # Flatter weights, so that the few spontaneous talkers and songs count.
        speech, music = (
            {name: weight**0.5 for name, weight in weights.items() if name not in made}
            for weights in (SPEECH_WEIGHTS, MUSIC_WEIGHTS)
        )
        return replace(
            off,
            speech_weights=speech | {"voxpopuli": 4, "radio": 3},
            music_weights=music | {"woodward": 4},
            gap_weights={"gap": 1},
            segment_s=(3, 14),
            gap_s=(1, 8),
            gap=0.5,
            class_change=1.0,
            level_dbfs=(-50, -16),
            background=0.2,
            background_snr_db=(15, 15),
            phone=0.2,
        )
