"""Fits one head on analysed programmes, and scores a model on them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from .. import api, stages
from ..errors import TrainingError
from ..evaluation.scores import CLASSES, Scores, score
from ..model import Model
from ..record import Feature, Features
from ..types import RATE_HZ, Label
from .estimators import BudgetSVC, Floats, MixtureClassifier, to_model
from .programmes import Programme
from .recipe import Choice, Recipe

LEAST_FRAMES = 100  # of each class


class Analysed(NamedTuple):
    """A programme, with the core's features in place of its samples."""

    features: Features
    truth: NDArray[np.uint8]
    scored: NDArray[np.bool_]
    active: NDArray[np.bool_]


class Rows(NamedTuple):
    """Frames to fit on."""

    X: Floats
    y: NDArray[np.uint8]


@dataclass(frozen=True)
class Quantisation:
    """How the core's head differs from the floating-point one, on the frames it was fitted on."""

    changed: float  # the share of decisions
    margin_rms: float
    float_error: float
    fixed_error: float


@dataclass(frozen=True)
class Head:
    model: Model
    estimator: Any  # the floating-point head, with its scaler

    def quantisation(self, rows: Rows) -> Quantisation:
        floating = -self.estimator.decision_function(rows.X)  # music is the later class
        fixed, speech = self.model.decision_function(rows.X), rows.y == Label.SPEECH
        return Quantisation(
            float(np.mean((floating >= 0) != (fixed >= 0))),
            float(np.sqrt(np.mean((floating - fixed) ** 2))),
            float(np.mean((floating >= 0) != speech)),
            float(np.mean((fixed >= 0) != speech)),
        )


def analyse(programme: Programme, front_end: Model, names: Iterable[str]) -> Analysed:
    activity = stages.decision_inputs(front_end)[-1]
    features = api.features(programme.pcm, RATE_HZ, front_end, names=[*names, activity])
    return Analysed(features, programme.truth, programme.scored, features[activity] > 0)


def sample_rows(programmes: Sequence[Analysed], recipe: Recipe) -> Rows:
    """The head sees only active frames, so it is fitted only on those."""
    rng = np.random.default_rng(recipe.seed)
    usable = np.concatenate([p.truth * (p.scored & p.active) for p in programmes])
    frames = [np.flatnonzero(usable == label) for label in CLASSES]
    for label, found in zip(CLASSES, frames, strict=True):
        if len(found) < LEAST_FRAMES:
            raise TrainingError(
                f"too little {label}: the base model takes nearly all of it for silence or noise"
            )
    pools = frames if recipe.balanced else [np.concatenate(frames)]
    count = min(recipe.max_frames // len(pools), *map(len, pools))
    picked = np.sort(np.concatenate([rng.choice(pool, count, False) for pool in pools]))
    starts = np.cumsum([0, *(len(p.truth) for p in programmes)])
    shares = np.split(picked, np.searchsorted(picked, starts[1:-1]))
    tables = [
        Features(p.features.raw[share - start], p.features.stages).matrix(recipe.features)
        for p, share, start in zip(programmes, shares, starts[:-1], strict=True)
    ]
    return Rows(np.concatenate(tables), usable[picked])


def fit_head(rows: Rows, recipe: Recipe, choice: Choice) -> Head:
    estimator: Any
    if recipe.head == "gmm":
        estimator = MixtureClassifier(recipe.components, random_state=recipe.seed).fit(*rows)
    else:
        scaler = StandardScaler().fit(rows.X)
        # The state's units share one scale, and a nearly idle one must not be magnified.
        state = np.array([Feature.named(n).field.name == "context" for n in recipe.features])
        if state.any():
            scaler.scale_[state] = np.sqrt(scaler.var_[state].mean()) or 1
        scaler.scale_ /= choice.scale
        settings: dict[str, Any] = {"C": choice.C, "gamma": choice.gamma}
        svm = SVC(**settings)
        if recipe.head == "budget":
            svm = BudgetSVC(recipe.vectors, random_state=recipe.seed, **settings)
        estimator = make_pipeline(scaler, svm.fit(scaler.transform(rows.X), rows.y))
    return Head(to_model(estimator, recipe.features, base=recipe.front_end), estimator)


def score_model(model: Model, programmes: Iterable[Analysed], lookahead_ms: int = 0) -> Scores:
    """The labels that the core gives, against the programmes' truth."""
    return Scores.total(
        score(p.truth, stages.decide(p.features, model, lookahead_ms).labels, p.scored)
        for p in programmes
    )
