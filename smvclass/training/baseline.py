"""Fits the threshold baseline. The paper fixes its rule, but leaves the counter c_M undefined."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from .. import api
from ..evaluation.scores import Scores, score
from ..model import Model, Rule
from ..types import RATE_HZ, Label
from .heads import Analysed
from .programmes import Programme
from .tuning import descend

_WIDTHS_DB = (2, 3, 4, 5, 6, 7, 8, 10)
_RISES = (1, 2, 3, 4, 6, 8, 12, 16)
_FALL_RATIOS = (1, 2, 3, 4, 6, 8, 12, 16, 24)


def fit_continuity(programmes: Sequence[Programme], base: Model, balanced: bool = True) -> Model:
    """The published rule on `base`'s front end, with the constants of c_M that suit it best."""

    def model(width_db: float, rise: int, ratio: int) -> Model:
        return base.with_head(Rule()).replace(
            continuity_db=width_db, continuity_rise=rise, continuity_fall=rise * ratio
        )

    def error(**settings: int) -> float:
        candidate = model(**settings)
        scores = Scores.total(
            score(p.truth, api.classify(p.pcm, RATE_HZ, candidate).labels, p.scored)
            for p in programmes
        )
        return scores.loss(balanced)

    # A wider band needs a steeper fall, so the two move together first.
    both = [{"width_db": w, "ratio": r} for w, r in zip(_WIDTHS_DB, _FALL_RATIOS, strict=False)]
    rises = [{"rise": rise} for rise in _RISES]
    ratios = [{"ratio": ratio} for ratio in _FALL_RATIOS]
    widths = [{"width_db": width} for width in _WIDTHS_DB]
    start = {"width_db": 4, "rise": 2, "ratio": 4}
    return model(**descend(error, start, [rises, both, ratios, widths, rises]))


def rule_branches(programmes: Sequence[Analysed], label: Label) -> dict[str, float]:
    """The share of a class's active frames on which each branch of the published rule fires."""
    rule, names = Rule(), ("mean_c_pr", "mean_c_m")
    c_pr, c_m = np.concatenate(
        [p.features.matrix(names)[(p.truth == label) & p.scored & p.active] for p in programmes]
    ).T
    return {"c_pr": float(np.mean(c_pr >= rule.c_pr)), "c_m": float(np.mean(c_m > rule.c_m))}
