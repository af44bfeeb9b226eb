"""Reads what a port wrote: files laid out as the expected ones, or a table of text."""

from __future__ import annotations

import codecs
import csv
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..errors import VectorError
from . import layout
from .layout import Table


class Trace(NamedTuple):
    """One number of a stage's output, over some frames."""

    stage: str
    column: str
    element: int
    frames: NDArray[Any]
    values: NDArray[Any]


def traces_of(stage: str, rows: Table) -> Iterator[Trace]:
    frames = np.arange(len(rows))
    for column, values in layout.columns(rows).items():
        for element in range(values.shape[1]):
            yield Trace(stage, column, element, frames, values[:, element])


def _read_text(data: bytes, name: Path, expected: Mapping[str, Table]) -> Iterator[Trace]:
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))  # as PowerShell redirects
    text = data.decode("utf-16" if wide else "utf-8-sig", errors="replace")
    lines = {n: line for n, line in enumerate(text.splitlines(), 1) if line.strip(" \t,;")}
    if not lines:
        return
    delimiter = next((mark for mark in ",;\t" if mark in lines[min(lines)]), " ")
    try:
        header, *rows = (
            next(
                csv.reader([line.strip().rstrip(",;")], delimiter=delimiter, skipinitialspace=True)
            )
            for line in lines.values()
        )
    except csv.Error as error:
        raise VectorError(f"{name}: {error}") from None
    header = [title.strip().lower() for title in header]
    places = {
        layout.value_name(column, element, values.shape[1]): (stage, column, element)
        for stage, table in expected.items()
        for column, values in layout.columns(table).items()
        for element in range(values.shape[1])
    }
    if unknown := [title for title in header if title not in places and title != "frame"]:
        raise VectorError(
            f"{name}: the set has no value {unknown[0][:40]!r}; the first line must name values as "
            "layout.txt does, such as frame,pitch_lag,reflection_q15[0]"
        )
    values = np.empty((len(rows), len(header)))
    for row, cells, number in zip(values, rows, list(lines)[1:], strict=True):
        if len(cells) != len(header):
            raise VectorError(f"{name}, line {number}: {len(cells)} values, not {len(header)}")
        try:
            row[:] = cells
        except ValueError as error:
            raise VectorError(f"{name}, line {number}: {str(error)[:80]}") from None
    frames = values[:, header.index("frame")] if "frame" in header else np.arange(len(rows))
    if not np.all((frames >= 0) & (frames < 2**31) & (frames == np.floor(frames))):
        raise VectorError(f"{name}: frames are whole numbers, counted from 0")
    for title, column in zip(header, values.T, strict=True):
        if title != "frame":
            yield Trace(*places[title], frames.astype(int), column)


def _read_file(path: Path, expected: Mapping[str, Table]) -> Iterator[Trace]:
    data = path.read_bytes()
    if path.suffix.lower() != ".out":
        return _read_text(data, path, expected)
    if (stage := path.stem.lower()) not in expected:
        raise VectorError(f"{path}: the set's stages are {', '.join(expected)}")
    return traces_of(stage, layout.from_bytes(data, expected[stage].dtype, path))


def read_dump(path: Path, expected: Mapping[str, Table]) -> list[Trace]:
    """A STAGE.out file, a table of text, or a folder's files named *.out and *.csv."""
    try:
        files = sorted(path.iterdir()) if path.is_dir() else [path]
        chosen = [f for f in files if f == path or re.fullmatch(r"(?i)[^.].*\.(out|csv)", f.name)]
        return [trace for file in chosen for trace in _read_file(file, expected)]
    except OSError as error:
        raise VectorError(f"cannot read {error.filename}: {error.strerror}") from None
