"""Records as lines of CSV, through csv_rows.c."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import IO, Any

import numpy as np

from .binding import extension
from .record import RECORD, Feature, Records
from .types import Label

_ROOM_BYTES = 2 << 20  # for one write, were every number of the greatest length
_WORDS = "smv_csv_word[65536]"  # so that any 16-bit value is a safe index


class CsvRows:
    """Writes the `features` of records of one `dtype`."""

    def __init__(self, features: Sequence[Feature], dtype: np.dtype[np.void]) -> None:
        assert dtype.fields is not None
        self._dtype = dtype
        self._pointed_to: set[Any] = set()
        self._cells = extension()[0].new("smv_csv_cell[]", len(features))
        for cell, feature in zip(self._cells, features, strict=True):
            field = feature.field
            member, offset, *_ = dtype.fields[field.name]
            assert member == RECORD[field.name]
            cell.offset = offset + feature.index * member.base.itemsize
            cell.fraction_bits = field.fraction_bits
            if field.dtype == "i2":
                words = _labels() if field.name == "label" else _numbers(field.fraction_bits)
                cell.words = words
                self._pointed_to.add(words)

    def write(self, out: IO[bytes], prefix: bytes, records: Records, first_frame: int) -> None:
        """Each line is `prefix`, the frame's start and end, and the features."""
        ffi, lib = extension()
        records = np.ascontiguousarray(records, self._dtype)
        row_bytes = len(prefix) + (2 + len(self._cells)) * lib.SMV_CSV_CELL_BYTES
        step = _ROOM_BYTES // row_bytes + 1
        text = np.empty(min(step, len(records)) * row_bytes, np.uint8)
        for start in range(0, len(records), step):
            rows = records[start : start + step]
            length = lib.smv_csv_rows(
                ffi.from_buffer(text),
                *(prefix, len(prefix), first_frame + start),
                *(self._cells, len(self._cells)),
                *(ffi.from_buffer(rows.view(np.uint8)), rows.itemsize, len(rows)),
            )
            out.write(text.data[:length])


@cache
def _numbers(fraction_bits: int) -> Any:
    ffi, lib = extension()
    words = ffi.new(_WORDS)
    lib.smv_csv_words(words, fraction_bits)
    return words


@cache
def _labels() -> Any:
    texts = [f",{label!s}".encode() for label in Label]
    return extension()[0].new(_WORDS, [(text, len(text)) for text in texts])
