"""The papers' figures. Bands are one standard deviation over folds."""

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from .mmcd import PAPER, Windows
from .svm import RUNS, STEPS
from .tables import HEAD_NAMES, Folds, over_folds

COLOURS = {"speech": "#0072b2", "music": "#d55e00", "total": "#333333"}
PAPER_AFTER_TWO = {"speech": 59, "music": 93}
# The paper's total accuracy on metal: the rows of its Tables 2 and 3 that end right.
PAPER_SWEEP = {
    "eSVMo": (87.90, 89.33, 91.08, 92.98, 94.65, 95.37),
    "eSVM": (87.90, 88.50, 89.72, 90.86, 89.10, 84.02),
}
SCATTER_COLUMNS = (0, 5)


def panels(count: int, **sharing: Any) -> tuple[Figure, Any]:
    figure = Figure((4.4 * count, 3.4), dpi=90, layout="constrained")
    return figure, figure.subplots(1, count, squeeze=False, **sharing)[0]


def band(axes: Any, x: Any, folds: Any, name: str) -> None:
    mean, deviation = over_folds(folds)
    axes.plot(x, mean, ".-", color=COLOURS[name], label=name)
    top = np.minimum(mean + deviation, 100)
    axes.fill_between(x, mean - deviation, top, color=COLOURS[name], alpha=0.12, linewidth=0)


def run_length(folds: Folds, path: Path) -> None:
    figure, (axes,) = panels(1)
    for name, percent in PAPER_AFTER_TWO.items():
        band(axes, RUNS, [fold["svc"]["runs"][name] for fold in folds], name)
        axes.plot(2, percent, "x", color=COLOURS[name], label=f"{name}, paper")
    axes.set(xlabel="outputs in a row that agree", ylabel="next frame is of that class, %")
    axes.legend(loc="lower right", ncols=2, fontsize="small")
    figure.savefig(path)


def sweep(folds: Folds, genre: str, path: Path) -> None:
    figure = Figure((8.8, 6), dpi=90, layout="constrained")
    grid = figure.subplots(2, 2, sharex=True, sharey=True)
    for row, (head, title) in zip(grid, HEAD_NAMES.items(), strict=True):
        for axes, (guide, paper) in zip(row, PAPER_SWEEP.items(), strict=True):
            values = [[step["figures"] for step in fold[head]["sweep"][guide]] for fold in folds]
            music, speech, error = 100 * np.moveaxis(values, -1, 0)
            for name, curve in (("speech", speech), ("music", music), ("total", 100 - error)):
                band(axes, STEPS, curve, name)
            axes.plot(STEPS, paper, "x:", color=COLOURS["total"], label="total, paper")
            axes.set(title=f"{guide}, {title}, {genre}", xlabel="p = n", ylabel="right, %")
            axes.label_outer()
    grid[0, 0].legend(loc="lower left")
    figure.savefig(path)


def scatter(settings: dict[str, Windows], path: Path) -> None:
    figure, row = panels(len(settings), sharex=True, sharey=True)
    x_name, y_name = ("MMCD, {}-{} ms".format(*PAPER.ranges_ms[c]) for c in SCATTER_COLUMNS)
    for axes, (title, data) in zip(row, settings.items(), strict=True):
        for name, mask in (("music", ~data.speech), ("speech", data.speech)):
            points = data.vectors[mask][:, SCATTER_COLUMNS].T
            axes.scatter(*points, 6, COLOURS[name], alpha=0.5, linewidths=0, label=name)
        axes.set(title=title, xlabel=x_name, ylabel=y_name)
        axes.label_outer()
    row[0].legend(markerscale=2.5)
    figure.savefig(path)
