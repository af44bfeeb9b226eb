"""A model's settings: written in natural units, and held at the precision of the C struct."""

from __future__ import annotations

from dataclasses import dataclass, field, fields
from numbers import Real
from typing import Any, NamedTuple, cast

from ..errors import ModelError

INT16_MAX = 2**15 - 1
INT32_MAX = 2**31 - 1
MAX_FRAMES = 30_000
MAX_HANGOVER_MS = 10_000
MAX_CEPSTRAL_ORDER = 16
MAX_RANGES = 16
MAX_RANGE_HOPS = 100
MAX_WINDOW_HOPS = 500


class Format(NamedTuple):
    """A setting's fraction bits, and the range of the integer that holds it."""

    bits: int = 0
    low: int = -INT16_MAX - 1
    high: int = INT16_MAX

    @property
    def code(self) -> str:
        return "<h" if self.high <= INT16_MAX else "<i"

    def fix(self, name: str, value: object) -> int:
        low, high = self.low / 2**self.bits, self.high / 2**self.bits
        if not isinstance(value, Real) or not low <= cast(float, value) <= high:
            raise ModelError(f"{name} must be a number from {low:.6g} to {high:.6g}, not {value!r}")
        if self.bits == 0 and float(value) % 1:
            raise ModelError(f"{name} must be a whole number, not {value!r}")
        return round(float(value) * 2.0**self.bits)


GAMMA = Format(24, 1, INT32_MAX)


def _setting(default: float, *form: int) -> Any:
    return field(default=default, metadata={"format": Format(*form)})


@dataclass(frozen=True)
class Constants:
    """Settings that map one to one, in order, onto a C struct and a section of the file."""

    def __post_init__(self) -> None:
        for name, form in self.formats().items():
            fixed = form.fix(name, getattr(self, name))
            object.__setattr__(self, name, fixed / 2**form.bits if form.bits else fixed)

    @classmethod
    def formats(cls) -> dict[str, Format]:
        return {setting.name: setting.metadata["format"] for setting in fields(cls)}

    def fixed(self) -> dict[str, int]:
        """The integers, by their names in C."""
        return {
            f"{name}_q{form.bits}" if form.bits else name: form.fix(name, getattr(self, name))
            for name, form in self.formats().items()
        }


@dataclass(frozen=True)
class Vad(Constants):
    """The constants of the VAD and of c_M; `smv_vad_model` in smvclass.h explains each."""

    floor_db: float = _setting(-85, 8)
    faint_db: float = _setting(-62, 8)
    residual_snr_db: float = _setting(3.5, 8)
    energy_snr_db: float = _setting(5, 8)
    weak_snr_db: float = _setting(2, 8)
    distance: float = _setting(0.3, 12)
    periodic_corr: float = _setting(0.5, 15)
    steady_db: float = _setting(2, 8)
    steady_distance: float = _setting(0.16, 12)
    steady_corr: float = _setting(0.23, 15)
    steady_frames: int = _setting(75, 0, 0, MAX_FRAMES)
    hangover_frames: int = _setting(4, 0, 0, MAX_FRAMES)
    continuity_db: float = _setting(4, 8)
    continuity_rise: int = _setting(12)
    continuity_fall: int = _setting(48)


@dataclass(frozen=True)
class Rule(Constants):
    """The threshold head: music if mean c_pr >= `c_pr` or mean c_M > `c_m`."""

    c_pr: float = _setting(18, 16, 0, 2**26)
    c_m: float = _setting(200, 16, 0, 2**26)


@dataclass(frozen=True)
class Adaptation(Constants):
    """What is added to gamma once `run_frames` outputs in a row have agreed on a class.

    The paper's p is `music_delta` and its n is `-speech_delta`. A run of 0 keeps gamma fixed.
    """

    run_frames: int = _setting(0, 0, 0, MAX_FRAMES)
    music_delta: float = _setting(0, 24, -INT32_MAX, INT32_MAX)
    speech_delta: float = _setting(0, 24, -INT32_MAX, INT32_MAX)


@dataclass(frozen=True)
class Decision(Constants):
    """How margins become labels; `smv_decision_model` in smvclass.h explains each."""

    hangover_ms: int = _setting(100, 0, 0, MAX_HANGOVER_MS)
    hysteresis: float = _setting(0, 8, 0)
    lead_frames: int = _setting(10, 0, 0, 250)
    lookahead_cost: float = _setting(0.5, 8, 0)


@dataclass(frozen=True)
class Mmcd:
    """The spectrum's hop and the MMCD's ranges; the defaults are the paper's.

    A range (d, d) gives the mean cepstral distance at that lag.
    """

    ranges_ms: tuple[tuple[int, int], ...] = tuple(
        (d1, d2) for d2 in (150, 250) for d1 in (10, 30, 50)
    )
    hop_ms: int = 10
    order: int = 12
    window_ms: int = 1000

    def __post_init__(self) -> None:
        if self.hop_ms not in (10, 20):
            raise ModelError(f"hop_ms must be 10 or 20, not {self.hop_ms!r}")
        object.__setattr__(self, "hop_ms", int(self.hop_ms))
        object.__setattr__(self, "order", Format(0, 1, MAX_CEPSTRAL_ORDER).fix("order", self.order))
        window_ms = self._whole_hops("window_ms", self.window_ms, MAX_WINDOW_HOPS)
        object.__setattr__(self, "window_ms", window_ms)
        try:
            pairs = [(d1, d2) for d1, d2 in self.ranges_ms]
        except (TypeError, ValueError):
            raise ModelError(f"ranges_ms must be (d1, d2) pairs, not {self.ranges_ms!r}") from None
        if not 1 <= len(pairs) <= MAX_RANGES:
            raise ModelError(f"MMCD takes 1 to {MAX_RANGES} ranges, not {len(pairs)}")
        ranges_ms = tuple(
            tuple(self._whole_hops("an MMCD lag", d, MAX_RANGE_HOPS) for d in pair)
            for pair in pairs
        )
        for d1, d2 in ranges_ms:
            if not d1 <= d2 < window_ms:
                raise ModelError(f"the MMCD range {d1}-{d2} ms needs d1 <= d2 < {window_ms} ms")
        object.__setattr__(self, "ranges_ms", ranges_ms)

    def _whole_hops(self, name: str, value_ms: object, most_hops: int) -> int:
        whole_ms = Format(0, self.hop_ms, most_hops * self.hop_ms).fix(name, value_ms)
        if whole_ms % self.hop_ms:
            raise ModelError(f"{name} must be a multiple of {self.hop_ms} ms, not {whole_ms}")
        return whole_ms

    @property
    def range_hops(self) -> list[tuple[int, int]]:
        return [(d1 // self.hop_ms, d2 // self.hop_ms) for d1, d2 in self.ranges_ms]

    @property
    def features(self) -> tuple[str, ...]:
        """The name of each range's MMCD."""
        return tuple(f"mmcd_{index}" for index in range(len(self.ranges_ms)))

    def fixed(self) -> dict[str, int]:
        """The scalars of `smv_mmcd_model`."""
        return {
            "hop_samples": self.hop_ms * 8,
            "order": self.order,
            "window_hops": self.window_ms // self.hop_ms,
            "range_count": len(self.ranges_ms),
        }
