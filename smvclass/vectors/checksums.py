"""A set's expected values at two bytes a stage and frame, for the exported test/checksums.c."""

from __future__ import annotations

from binascii import crc_hqx

from . import layout
from .vector_set import VectorSet


def checksums(vectors: VectorSet) -> bytes:
    tables = [rows for stage, rows in vectors.expected.items() if stage != layout.OUTPUT]
    return b"".join(
        crc_hqx(rows[frame : frame + 1].tobytes(), 0).to_bytes(2, "big")
        for frame in range(len(vectors))
        for rows in tables
    )
