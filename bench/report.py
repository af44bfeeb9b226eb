"""Collects a run's figures as the Markdown tables of docs/performance.md."""

from __future__ import annotations

import platform
from collections import defaultdict
from collections.abc import Iterator

import av
import numpy as np

import smvclass
from smvclass.batch import available_cores

_HEADINGS = {
    "peers": "| Classifier | CPU time for 20 ms | Speed against libopus |\n|---|--:|--:|",
    "ratios": "| Path | Measured as | Result | Target | Met |\n|---|---|--:|--:|---|",
    "stages": "| Stage | Model | CPU time a frame |\n|---|---|--:|",
}


class Report:
    def __init__(self) -> None:
        self._rows: dict[str, list[tuple[str, ...]]] = defaultdict(list)

    def __bool__(self) -> bool:
        return bool(self._rows)

    def row(self, table: str, *cells: str) -> None:
        self._rows[table].append(cells)

    def ratio(
        self, path: str, measure: str, ratio: float, *, least: float = 0, most: float = 0
    ) -> None:
        target, met = "", ""
        if least or most:
            target = f"≥ {least:g}x" if least else f"≤ {most:g}x"
            met = "yes" if (ratio >= least if least else ratio <= most) else "**no**"
        self.row("ratios", path, measure, f"{ratio:.{2 if ratio < 100 else 0}f}x", target, met)

    def lines(self, processor: str) -> Iterator[str]:
        yield (
            f"{processor}, {available_cores()} cores, {smvclass.Stream().kernels} kernels; "
            f"Python {platform.python_version()}, NumPy {np.__version__}, PyAV {av.__version__}."
        )
        for table, heading in _HEADINGS.items():
            if rows := self._rows.get(table):
                yield from ("", heading, *(f"| {' | '.join(row)} |" for row in rows))
