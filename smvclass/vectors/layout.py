"""Which values each file of a set holds, and how. docs/vectors.md is the specification."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import VectorError
from ..record import FIELDS, Field, Stage

VERSION = 1
MAGIC = "smvclass-vectors"
STAGES = {str(stage.name).lower(): stage for stage in Stage}
OUTPUT = "output"  # the decisions as the caller gets them, after any look-ahead

Table = NDArray[np.void]  # a row a frame, packed and little-endian, as it is stored

_LINE = re.compile(r"(\w+\.(?:in|out)) (\w+) int(16|32) ([1-9]\d{0,2})", re.ASCII)


def stage_names(stages: Stage) -> list[str]:
    return [name for name, stage in STAGES.items() if stage & stages]


def column_name(field: Field) -> str:
    return field.member.rpartition(".")[2]


def outputs_of(stage: Stage) -> list[Field]:
    return [field for field in FIELDS.values() if field.stage & stage]


def columns_of(records: NDArray[np.void], fields: Iterable[Field]) -> dict[str, NDArray[Any]]:
    return {column_name(f): records[f.name].reshape(len(records), f.size) for f in fields}


def table(columns: Mapping[str, NDArray[Any]]) -> Table:
    """Packs int16 or int32 columns, each of shape (frames, count)."""
    row = [(name, f"<i{values.itemsize}", values.shape[1:]) for name, values in columns.items()]
    rows = np.empty(len(next(iter(columns.values()))), row)
    for name, values in columns.items():
        rows[name] = values
    return rows


def columns(rows: Table) -> dict[str, NDArray[Any]]:
    return {name: rows[name] for name in rows.dtype.names or ()}


def value_name(name: str, index: int, count: int) -> str:
    return f"{name}[{index}]" if count > 1 else name


def describe(files: Mapping[str, Table]) -> str:
    """The text of layout.txt."""
    lines = [f"{MAGIC} {VERSION}"] + [
        f"{file} {name} int{8 * values.itemsize} {values.shape[1]}"
        for file, rows in files.items()
        for name, values in columns(rows).items()
    ]
    return "\n".join(lines) + "\n"


def parse(text: str) -> dict[str, np.dtype[np.void]]:
    """The row of each file that layout.txt describes."""
    first, *lines = text.splitlines() or [""]
    magic, _, version = first.partition(" ")
    if magic != MAGIC:
        raise VectorError(f"layout.txt does not start with {MAGIC}")
    if version != str(VERSION):
        raise VectorError(f"vector format {version!r} is unknown; this smvclass reads {VERSION}")
    rows: dict[str, dict[str, tuple[str, str, tuple[int]]]] = {}
    for number, line in enumerate(lines, 2):
        match = _LINE.fullmatch(line)
        if not match or match[2] in rows.setdefault(match[1], {}):
            raise VectorError(f"layout.txt is damaged at line {number}")
        rows[match[1]][match[2]] = match[2], f"<i{int(match[3]) // 8}", (int(match[4]),)
    return {file: np.dtype(list(row.values())) for file, row in rows.items()}


def from_bytes(data: bytes, row: np.dtype[np.void], name: object) -> Table:
    if len(data) % row.itemsize:
        raise VectorError(
            f"{name} has {len(data)} bytes, which is not a whole number of {row.itemsize}-byte "
            "rows: it was cut, or its values are padded or of another width than in layout.txt"
        )
    return np.frombuffer(data, row)


def c_field_table() -> str:
    """The text of the exported test/fields.h, by which C finds the same values in its record."""
    lines = [
        f'FIELD({f.member}, "{column_name(f)}", {f.size}, 0x{f.stage:04X})' for f in FIELDS.values()
    ]
    heading = "/* Generated from smvclass/record.py: each member, its name, count and stages. */"
    return "\n".join([heading, "/* clang-format off */", *lines]) + "\n"
