"""The per-frame record (`smv_frame` in smvclass.h): its fields, their stages and their IDs."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from enum import IntFlag
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .errors import ArgumentError
from .types import Frames

Records = NDArray[np.void]
Shapes = Mapping[str, tuple[int, ...]]


class Stage(IntFlag):
    """The stages, in the order in which they run."""

    FRAMING = 0x0001
    AUTOCORR = 0x0002
    LPC = 0x0004
    PITCH = 0x0008
    VAD = 0x0010
    MEANS = 0x0020
    SPECTRUM = 0x0040
    CEPSTRUM = 0x0080
    MMCD = 0x0100
    STABILITY = 0x0200
    CONTEXT = 0x0400
    RULE = 0x0800
    SVM = 0x1000
    GMM = 0x2000
    DECISION = 0x4000


FRONT_END = Stage(Stage.SPECTRUM - 1)
ANALYSIS = Stage(Stage.CONTEXT - 1)
HEADS = Stage.RULE | Stage.SVM | Stage.GMM


@dataclass(frozen=True)
class Field:
    """One member of the record. Those with a `group` can be a model's features."""

    member: str  # as C spells it
    stage: Stage  # that writes it
    shape: tuple[int, ...]
    group: int | None
    dtype: str
    name: str  # without the Q format
    fraction_bits: int

    @property
    def size(self) -> int:
        return math.prod(self.shape)


def _field(
    stage: Stage, member: str, *shape: int, group: int | None = None, dtype: str = "i2"
) -> Field:
    name, _, bits = member.removeprefix("means.").partition("_q")
    return Field(member, stage, shape, group, dtype, name, int(bits or 0))


# In the struct's order. Stored models hold the groups, so a group is never reused or renumbered:
# a feature whose arithmetic changes takes a new one.
FIELDS = {
    field.name: field
    for field in (
        _field(Stage.FRAMING, "highpassed", 160),
        _field(Stage.FRAMING, "lost"),
        _field(Stage.FRAMING, "host_vad"),
        _field(Stage.AUTOCORR, "autocorr", 11, dtype="i4"),
        _field(Stage.AUTOCORR, "autocorr_exponent"),
        _field(Stage.LPC, "energy_db_q8", group=0),
        _field(Stage.LPC, "lpc_q22", 10, dtype="i4"),
        _field(Stage.LPC, "reflection_q15", 10, group=1),
        _field(Stage.LPC, "residual_db_q8", group=2),
        _field(Stage.LPC, "prediction_gain_db_q8", group=3),
        _field(Stage.PITCH, "pitch_lag", group=4),
        _field(Stage.PITCH, "pitch_corr_q15", group=5),
        _field(Stage.VAD, "vad", group=6),
        _field(Stage.MEANS, "means.mean_energy_db_q8", group=7),
        _field(Stage.MEANS, "means.noise_reflection_q15", 10, group=8),
        _field(Stage.MEANS, "means.noise_distance_q12", group=9),
        _field(Stage.MEANS, "means.noise_residual_db_q8", group=10),
        _field(Stage.MEANS, "means.noise_energy_db_q8", group=11),
        _field(Stage.MEANS, "means.mean_pitch_corr_q15", group=12),
        _field(Stage.MEANS, "means.c_pr", group=13),
        _field(Stage.MEANS, "means.mean_c_pr_q9", group=14),
        _field(Stage.MEANS, "means.c_m", group=15),
        _field(Stage.MEANS, "means.mean_c_m_q6", group=16),
        _field(Stage.SPECTRUM, "log_spectrum_q5", 128, group=17),
        _field(Stage.SPECTRUM, "log_mel_q8", 2, 24, group=18),
        _field(Stage.CEPSTRUM, "cepstrum_q8", 2, 16, group=19),
        _field(Stage.MMCD, "mcd_q8", 16, group=20),
        _field(Stage.MMCD, "mmcd_q8", 16, group=21),
        _field(Stage.STABILITY, "peakiness_q8", 4, group=22),
        _field(Stage.STABILITY, "stability_q12", 4, 4, group=23),
        _field(Stage.STABILITY, "recurrence_q12", 4, group=24),
        _field(Stage.STABILITY, "glide_q12", 4, group=25),
        _field(Stage.STABILITY, "shifted_q12", 4, group=26),
        _field(Stage.STABILITY, "rise_q8", 4, group=27),
        _field(Stage.STABILITY, "fall_q8", 4, group=28),
        _field(Stage.STABILITY, "above_floor_q8", 4, group=29),
        _field(Stage.STABILITY, "above_dip_q8", 4, group=30),
        _field(Stage.STABILITY, "below_peak_db_q8", group=31),
        _field(Stage.STABILITY, "pitch_change_q9", group=32),
        _field(Stage.CONTEXT, "context_q14", 64, group=33),
        _field(Stage.CONTEXT, "gate_q10", group=34),
        _field(Stage.CONTEXT, "gate_open"),
        _field(Stage.DECISION, "label"),
        _field(Stage.DECISION, "score_q16", dtype="i4"),
        _field(HEADS, "margin_q16", dtype="i4"),
        _field(HEADS, "gamma_q24", dtype="i4"),
    )
}
RECORD = np.dtype([(field.name, field.dtype, field.shape) for field in FIELDS.values()], align=True)
DECISION = np.dtype([("score", "i4"), ("label", "u1")], align=True)

SMV_FEATURES = (
    "mean_energy_db",
    "noise_distance",
    "noise_residual_db",
    "mean_pitch_corr",
    "mean_c_pr",
    "mean_c_m",
)


@dataclass(frozen=True)
class Feature:
    """One number of the record, named `pitch_lag` or, in an array, `mmcd_0` (row by row)."""

    field: Field
    index: int

    @classmethod
    def named(cls, name: str) -> Feature:
        field, index = FIELDS.get(name), 0
        if field is None and (match := re.fullmatch(r"(\w+)_(0|[1-9]\d*)", str(name))):
            field, index = FIELDS.get(match[1]), int(match[2])
        if field is None or index >= field.size or (name == field.name) == bool(field.shape):
            known = ", ".join(
                f"{f.name}_0..{f.size - 1}" if f.shape else f.name
                for f in FIELDS.values()
                if f.group is not None
            )
            raise ArgumentError(f"unknown feature {name!r}; the features are {known}")
        return cls(field, index)

    @property
    def name(self) -> str:
        return f"{self.field.name}_{self.index}" if self.field.shape else self.field.name

    def is_within(self, shapes: Shapes) -> bool:
        """Whether it lies in the part of its array that a model fills."""
        position = np.unravel_index(self.index, self.field.shape or 1)
        return bool(np.less(position, shapes.get(self.field.name, self.field.size)).all())

    def of(self, records: Records) -> NDArray[Any]:
        """Its integer value in each record."""
        return records[self.field.name].reshape(len(records), self.field.size)[:, self.index]


def field_of(name: str) -> Field:
    """The field that holds `name`, be that a whole field or one element of it."""
    return FIELDS.get(name) or Feature.named(name).field


def to_fixed(values: ArrayLike, field: Field) -> NDArray[Any]:
    """Values in natural units, rounded to the field's Q format."""
    try:
        scaled = np.rint(np.asarray(values, float) * 2.0**field.fraction_bits)
    except (TypeError, ValueError) as error:
        raise ArgumentError(f"{field.name} must be numbers: {error}") from None
    if not np.isfinite(scaled).all():
        raise ArgumentError(f"{field.name} holds NaN or infinity")
    limits = np.iinfo(field.dtype)
    return np.asarray(np.clip(scaled, limits.min, limits.max), field.dtype)


class Features(Mapping[str, NDArray[Any]]):
    """Stage outputs by name, one row a frame, in natural units.

    `raw` holds the core's integers, in arrays of the record's full size. Here those named in
    `shapes` are cut to the part that the model fills.
    """

    def __init__(self, raw: Records, stages: Stage, shapes: Shapes | None = None) -> None:
        self.raw = raw
        self.stages = stages
        self.shapes = shapes or {}
        self._names = [name for name in raw.dtype.names or () if FIELDS[name].stage & stages]

    def __getitem__(self, name: str) -> NDArray[Any]:
        try:
            feature = None if name in FIELDS else Feature.named(name)
        except ArgumentError:
            raise KeyError(name) from None
        field = feature.field if feature else FIELDS[name]
        if field.name not in self._names or (feature and not feature.is_within(self.shapes)):
            raise KeyError(name)
        filled = (slice(None), *map(slice, self.shapes.get(name, ())))
        values = feature.of(self.raw) if feature else self.raw[name][filled]
        return values / 2.0**field.fraction_bits if field.fraction_bits else values.astype(int)

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    def __repr__(self) -> str:
        return f"<Features of {len(self.raw)} frames: {', '.join(self)}>"

    def matrix(self, names: Iterable[str]) -> NDArray[np.float64]:
        """One column for each named feature, as scikit-learn and `decision_function` take them."""
        features = [Feature.named(name) for name in names]
        if missing := [feature.name for feature in features if feature.name not in self]:
            raise ArgumentError(f"these features were not computed: {', '.join(missing)}")
        return np.column_stack([self[feature.name] for feature in features]).astype(float)


def aligned_features(records: Records, frames: Frames, stages: Stage, shapes: Shapes) -> Features:
    """Gives each record its own frame's decision, which look-ahead had put in a later one."""
    names = records.dtype.names or ()
    if "label" in names:
        records["label"] = frames.labels
    if "score" in names:
        records["score"] = frames.scores * 2**16
    return Features(records, stages, shapes)
