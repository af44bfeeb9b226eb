"""Scores as aligned text."""

from __future__ import annotations

from collections.abc import Sequence

from ..output import printable
from ..types import Label
from .run import Evaluation, Setting
from .scores import CLASSES, Scores

_ORDER = (*CLASSES, Label.SILENCE)
_FIGURES = (
    *(f"{label} Pd" for label in _ORDER),
    *("Pe", "balanced"),
    *(f"{label} delay" for label in CLASSES),
)


def percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"


def aligned(rows: Sequence[Sequence[str]]) -> str:
    """The first column to the left, and the rest to the right."""
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return "\n".join(
        "  ".join([row[0].ljust(first), *map(str.rjust, row[1:], widths)]) for row in rows
    )


def _figures(scores: Scores) -> list[str]:
    shares = [*map(scores.pd, _ORDER), scores.pe, scores.balanced_error]
    delays = ["-" if ms is None else f"{ms:.0f} ms" for ms in map(scores.delay_ms, CLASSES)]
    return [*map(percent, shares), *delays]


def _setting(setting: Setting) -> list[str]:
    name = printable(setting.model) + " (oracle)" * setting.oracle
    return [name, "-" if setting.gamma is None else f"{setting.gamma:.4g}", f"{setting.bias:g}"]


def _details(evaluation: Evaluation, by_file: bool) -> list[str]:
    name, gamma, bias = _setting(evaluation.setting)
    title = name + f", gamma {gamma}" * (gamma != "-") + f", bias {bias}" * (bias != "0")
    confusion = [["true \\ given", *map(str, _ORDER)]]
    for true in _ORDER:
        confusion.append([str(true), *(str(evaluation.total.confusion[true, g]) for g in _ORDER)])
    blocks = [f"{title}\n{aligned(confusion)}"]
    if by_file:
        rows = [
            [printable(str(path)), *_figures(scores)] for path, scores in evaluation.files.items()
        ]
        blocks.append(aligned([["file", *_FIGURES], *rows]))
    return blocks


def format_table(evaluations: Sequence[Evaluation], by_file: bool = False) -> str:
    """Each setting's confusion matrix and files, then a row of totals for each. A sweep shows only
    the totals unless `by_file` is set."""
    models = {(evaluation.setting.model, evaluation.setting.oracle) for evaluation in evaluations}
    blocks = []
    if by_file or len(models) == len(evaluations):
        blocks = [block for evaluation in evaluations for block in _details(evaluation, by_file)]
    rows = [[*_setting(e.setting), *_figures(e.total)] for e in evaluations]
    files, total = len(evaluations[0].files), evaluations[0].total
    blocks += [
        aligned([["model", "gamma", "bias", *_FIGURES], *rows]),
        f"{total.frames:,} frames scored in {files:,} file{'s' * (files != 1)}; "
        f"{total.skipped:,} left out as pauses or unlabelled",
    ]
    return "\n\n".join(blocks) + "\n"
