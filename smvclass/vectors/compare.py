"""Finds the first value at which a port leaves the expected outputs."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from ..errors import ArgumentError, VectorError
from . import layout
from .dump import Trace
from .layout import Table

ALL = "all"

# Being near means nothing for these, so only a tolerance under their own name applies.
_CATEGORIES = ("lost", "host_vad", "vad", "gate_open", "label", "output_label")


@dataclass(frozen=True)
class Difference:
    frame: int
    stage: str
    value: str
    got: float
    expected: int | None  # None past the end of the set

    def __str__(self) -> str:
        expected = "no such frame" if self.expected is None else self.expected
        return (
            f"frame {self.frame}, stage {self.stage}, {self.value}: "
            f"got {self.got:.12g}, expected {expected}"
        )


@dataclass(frozen=True)
class StageReport:
    values: int  # in the set
    compared: int
    differing: int  # by more than the tolerance
    largest_error: float


@dataclass(frozen=True)
class Report:
    first: Difference | None
    stages: Mapping[str, StageReport]

    @property
    def whole(self) -> bool:
        """Whether the dump held every value of the set."""
        return all(stage.compared == stage.values for stage in self.stages.values())

    def __bool__(self) -> bool:
        """Whether all that the dump held agrees."""
        return self.first is None


def _check_tolerances(tolerances: Mapping[str, float], expected: Mapping[str, Table]) -> None:
    columns = [column for rows in expected.values() for column in layout.columns(rows)]
    for name, steps in tolerances.items():
        if name not in (ALL, *expected, *columns):
            raise ArgumentError(f"a tolerance names a stage or value of layout.txt, not {name!r}")
        if not steps >= 0:
            raise ArgumentError(f"a tolerance is 0 or more, not {steps}")


def _tolerance(tolerances: Mapping[str, float], trace: Trace) -> float:
    names = (trace.column,) if trace.column in _CATEGORIES else (trace.column, trace.stage, ALL)
    return next((tolerances[name] for name in names if name in tolerances), 0)


def _compare_stage(
    rows: Table, traces: Iterable[Trace], tolerances: Mapping[str, float]
) -> tuple[StageReport, list[Difference]]:
    seen = {name: np.zeros(values.shape, bool) for name, values in layout.columns(rows).items()}
    differing, largest, firsts = 0, 0.0, []
    for trace in traces:
        if trace.column not in seen or trace.element >= rows[trace.column].shape[1]:
            continue  # the core has gained this value since the set was written
        column, inside = rows[trace.column], trace.frames < len(rows)
        errors = np.full(len(inside), np.nan)
        wanted = column[trace.frames[inside], trace.element]
        errors[inside] = np.abs(trace.values[inside].astype(float) - wanted)
        seen[trace.column][trace.frames[inside], trace.element] = True
        largest = float(np.fmax.reduce(errors, initial=largest))
        wrong = np.flatnonzero(~(errors <= _tolerance(tolerances, trace)))
        differing += len(wrong)
        if len(wrong):
            at = wrong[trace.frames[wrong].argmin()]
            frame = int(trace.frames[at])
            name = layout.value_name(trace.column, trace.element, column.shape[1])
            right = int(column[frame, trace.element]) if inside[at] else None
            firsts.append(Difference(frame, trace.stage, name, float(trace.values[at]), right))
    values = sum(marks.size for marks in seen.values())
    compared = sum(int(marks.sum()) for marks in seen.values())
    return StageReport(values, compared, differing, largest), firsts


def compare(
    expected: Mapping[str, Table], traces: list[Trace], tolerances: Mapping[str, float]
) -> Report:
    _check_tolerances(tolerances, expected)
    stages, differences = {}, []
    for stage, rows in expected.items():
        own = (trace for trace in traces if trace.stage == stage)
        stages[stage], firsts = _compare_stage(rows, own, tolerances)
        differences += firsts
    if not differences and not any(report.compared for report in stages.values()):
        raise VectorError("the dump holds no values: expected STAGE.out files or a CSV table")
    # Look-ahead lets a fault reach the output of an earlier frame, so the output counts last.
    first = min(differences, key=lambda d: (d.stage == layout.OUTPUT, d.frame), default=None)
    return Report(first, stages)
