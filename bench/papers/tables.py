"""The folds' results as Markdown: each figure is a mean and a standard deviation over folds."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from .mmcd import COMPONENTS, PAPER
from .svm import DELTAS, RUNS, STEPS

Folds = list[dict[str, Any]]

HEAD_NAMES = {"svc": "full SVC", "budget": "budgeted SVM"}


def over_folds(values: Any) -> tuple[Any, Any]:
    """The mean and deviation along the first axis, of the folds that have the figure."""
    known = np.ma.masked_invalid(np.array(values, float))
    return np.ma.filled(known.mean(axis=0), np.nan), np.ma.filled(known.std(axis=0, ddof=1), np.nan)


def spread(values: Any, digits: int = 1) -> Any:
    def cell(mean: float, deviation: float) -> str:
        return "-" if np.isnan(deviation) else f"{mean:.{digits}f} ± {deviation:.{digits}f}"

    return np.vectorize(cell)(*over_folds(values)).tolist()


def table(title: str, headings: Iterable[object], rows: Iterable[Iterable[object]]) -> str:
    headings = list(headings)
    lines = [headings, ["---"] * len(headings), *rows]
    return f"### {title}\n\n" + "".join(f"| {' | '.join(map(str, line))} |\n" for line in lines)


def tally(values: Iterable[object]) -> str:
    return ", ".join(f"{value} ({count})" for value, count in Counter(values).most_common())


def svm_tables(folds: Folds) -> Iterator[str]:
    rows = [
        [label, *spread([[100 * v for v in fold["branches"][label].values()] for fold in folds], 2)]
        for label in ("speech", "music")
    ]
    yield table("Branches of the rule, % of frames", ["", "c_pr >= 18", "c_M > 200"], rows)
    for head, name in HEAD_NAMES.items():
        yield f"## SVM paper, {name}\n"
        yield from _head_tables([fold[head] for fold in folds])


def _head_tables(folds: Folds) -> Iterator[str]:
    rows = [[key, tally(f"{f['chosen'][key]:.4g}" for f in folds)] for key in folds[0]["chosen"]]
    yield table("Settings chosen", ["setting", "value (folds)"], rows)

    flips = spread([fold["flips"] for fold in folds])
    rows = [["speech to music", *flips[0]], ["music to speech", *flips[1]]]
    yield table("Table 1: sign flips, %", ["delta", *DELTAS], rows)

    rows = [[label, *spread([f["runs"][label] for f in folds])] for label in folds[0]["runs"]]
    yield table("Figure 1: right after a run, %", ["run", *RUNS], rows)

    for number, guide in ((2, "eSVMo"), (3, "eSVM")):
        rows = [
            [key, *spread([[step["changes"][key] for step in f["sweep"][guide]] for f in folds])]
            for key in folds[0]["sweep"][guide][0]["changes"]
        ]
        yield table(f"Table {number}: changes under {guide}, % of frames", ["p = n", *STEPS], rows)

    sets = list(folds[0]["methods"])
    methods = list(folds[0]["methods"][sets[0]])
    values = np.array([[list(f["methods"][name].values()) for name in sets] for f in folds])
    average = values.mean(axis=1)
    cells = [*spread(values, 2), spread(average, 3)]
    rows = [
        [name, method, *cells[i][j]]
        for i, name in enumerate([*sets, "average"])
        for j, method in enumerate(methods)
    ]
    yield table("Table 4", ["set", "method", "music Pd", "speech Pd", "Pe"], rows)

    gains = average[:, [methods.index("SVM")], 2] - average[:, :, 2]
    rows = [
        [method, spread(gains[:, j], 3), f"{np.sum(gains[:, j] > 0)} of {len(folds)}"]
        for j, method in enumerate(methods)
        if method != "SVM"
    ]
    yield table("Against the SVM, fold by fold", ["method", "fall in Pe", "better in"], rows)


def mmcd_tables(settings: dict[str, Folds]) -> Iterator[str]:
    yield "## MMCD paper\n"
    rows = [
        [name, components, *cells]
        for name, folds in settings.items()
        for components, cells in zip(COMPONENTS, spread([f["singles"] for f in folds]), strict=True)
    ]
    ranges = [f"{d1}-{d2} ms" for d1, d2 in PAPER.ranges_ms]
    yield table("Table 1: single ranges, % right", ["audio", "components", *ranges], rows)

    rows = []
    for name, folds in settings.items():
        single, six = (np.array([f[key] for f in folds]) for key in ("best_single", "all_ranges"))
        error = 100 - single.mean()
        saved = f"{(six - single).mean() / error:.0%}" if error else "-"
        chosen = tally("{}-{}".format(*fold["best_range"]) for fold in folds)
        rows.append([name, chosen, spread(single), spread(six), spread(six - single), saved])
    headings = ["audio", "best range (folds)", "best single", "six ranges", "gain", "error saved"]
    yield table("Six ranges against the best one, % right", headings, rows)
