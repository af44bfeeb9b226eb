"""Writes one row a frame, as CSV or as a NumPy file, block by block."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from .csv_rows import CsvRows
from .errors import ArgumentError
from .labels.write import spreadsheet_name
from .model import Model
from .record import FIELDS, Feature, Field, Records
from .types import FRAMES_PER_SECOND, Frames

FRAME_FORMATS = ("csv", "npy")

# The bulky inputs of later stages, and what is constant for a recording.
_ONLY_BY_NAME = ("highpassed", "autocorr", "autocorr_exponent", "log_spectrum", "lost", "host_vad")


class Column(NamedTuple):
    """One number of a record, or the filled part of one of its arrays."""

    name: str
    field: Field
    shape: tuple[int, ...] = ()

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def features(self) -> list[Feature]:
        if not self.shape:
            return [Feature.named(self.name)]
        indices = np.ravel_multi_index(tuple(np.indices(self.shape)), self.field.shape)
        return [Feature(self.field, index) for index in np.ravel(indices).tolist()]

    def of(self, records: Records) -> NDArray[Any]:
        """Its integers, one row a record."""
        if not self.shape:
            return Feature.named(self.name).of(records)[:, None]
        filled = records[self.name][(slice(None), *map(slice, self.shape))]
        return filled.reshape(len(records), self.size)


def columns(model: Model, names: Iterable[str] = ()) -> list[Column]:
    """The named outputs, with arrays cut to the part that the model fills.

    "all" stands for every output and "model" for the head's inputs. With no names, it is all but
    the waveform, the autocorrelation and the spectrum.
    """
    stages = model.with_all_analysis.stages
    every = [name for name, field in FIELDS.items() if field.stage & stages]
    groups = {"all": every, "model": list(model.features)}
    chosen = [name for given in names for name in groups.get(given, [given])] or [
        name for name in every if name not in _ONLY_BY_NAME
    ]
    found = []
    for name in dict.fromkeys(chosen):
        feature = Feature(FIELDS[name], 0) if name in FIELDS else Feature.named(name)
        field = feature.field
        if not (field.stage & stages and feature.is_within(model.shapes)):
            raise ArgumentError(f"this model does not compute {name}")
        if name == field.name:
            found.append(Column(name, field, model.shapes.get(name, field.shape)))
        elif field.name not in chosen:
            found.append(Column(name, field))
    return found


DECISION_COLUMNS = [Column(name, FIELDS[name]) for name in ("label", "score")]


def decision_records(frames: Frames) -> Records:
    """`frames` as the records that `DECISION_COLUMNS` read."""
    records = np.empty(len(frames), [(c.name, c.field.dtype) for c in DECISION_COLUMNS])
    records["label"] = frames.labels
    records["score"] = frames.scores * 2 ** FIELDS["score"].fraction_bits
    return records


def csv_header(columns: Sequence[Column]) -> bytes:
    headings = (feature.name for column in columns for feature in column.features)
    return ",".join(["file", "start", "end", *headings]).encode() + b"\n"


def write_csv_rows(
    out: IO[bytes], file: str, blocks: Iterable[Records], columns: Sequence[Column]
) -> None:
    name = spreadsheet_name(file).encode("utf-8", "surrogateescape")
    for first, records in _numbered(blocks):
        _csv_rows(tuple(columns), records.dtype).write(out, name, records, first)


@lru_cache(maxsize=4)
def _csv_rows(columns: tuple[Column, ...], dtype: np.dtype[np.void]) -> CsvRows:
    return CsvRows([feature for column in columns for feature in column.features], dtype)


def write_npy(out: IO[bytes], blocks: Iterable[Records], columns: Sequence[Column]) -> None:
    """A structured array in natural units, which holds every value exactly. `out` must seek."""
    dtype = np.dtype([("start", "f8"), *map(_npy_field, columns)])

    def write_header(count: int) -> None:
        """NumPy pads it so that its size does not depend on the count."""
        header = {"descr": npy.dtype_to_descr(dtype), "fortran_order": False, "shape": (count,)}
        npy.write_array_header_1_0(out, header)

    write_header(count := 0)
    for first, records in _numbered(blocks):
        count = first + len(records)
        rows = np.empty(len(records), dtype)
        rows["start"] = np.arange(first, count) / FRAMES_PER_SECOND
        for column in columns:
            values = rows[column.name]
            values[:] = column.of(records).reshape(values.shape)
            if column.field.fraction_bits:
                values /= 2**column.field.fraction_bits
        out.write(rows.data)
    out.seek(0)
    write_header(count)


def _npy_field(column: Column) -> tuple[str, np.dtype[Any], tuple[int, ...]]:
    field = column.field
    dtype = np.promote_types(field.dtype, "f4") if field.fraction_bits else np.dtype(field.dtype)
    return column.name, dtype, column.shape


def _numbered(blocks: Iterable[Records]) -> Iterator[tuple[int, Records]]:
    first = 0
    for records in filter(len, blocks):
        yield first, records
        first += len(records)
