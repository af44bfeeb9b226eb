"""Chooses a head's settings on folds that it was not fitted on."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import product
from typing import Any, TypeAlias

from ..evaluation.run import Progress, no_progress
from ..evaluation.scores import Scores
from ..model import Adaptation, Model
from .estimators import one_thread
from .heads import Analysed, Head, Quantisation, fit_head, sample_rows, score_model
from .recipe import Choice, Recipe

Fold: TypeAlias = Sequence[Analysed]
HeldOut: TypeAlias = Sequence[tuple[Model, Fold]]  # models, each with programmes new to it

INNER_FOLDS = 3
RUN_FRAMES = (5, 1, 2, 3, 10, 20, 40)
STEP_SHARES = tuple(sign * s for s in (0.05, 0.1, 0.2, 0.4, 0.6, 0.8) for sign in (1, -1))

_VALIDATION_PROGRAMMES = 15  # a fold; more than half an hour


@dataclass(frozen=True)
class Fitted:
    head: Head
    model: Model  # the head's, with its adaptation
    choice: Choice
    trials: dict[Choice, float]  # the validation error of each, if there was validation
    held_out: HeldOut  # the chosen settings' validation models, with gamma fixed
    quantisation: Quantisation


def joined(folds: Iterable[Fold]) -> list[Analysed]:
    return [programme for fold in folds for programme in fold]


def without(folds: Sequence[Fold], index: int) -> list[Fold]:
    return [*folds[:index], *folds[index + 1 :]]


def validation_error(held_out: HeldOut, lookahead_ms: int = 0, balanced: bool = True) -> float:
    scores = Scores.total(score_model(model, fold, lookahead_ms) for model, fold in held_out)
    return scores.loss(balanced)


@one_thread()
def fit(folds: Sequence[Fold], recipe: Recipe, progress: Progress = no_progress) -> Fitted:
    """Fits on all `folds`, after holding them out in turn if the recipe leaves a choice."""
    choice, trials, held_out = recipe.choices[0], {}, []
    if recipe.needs_validation:
        count = min(INNER_FOLDS, len(folds))
        inner = [joined(folds[index::count]) for index in range(count)]
        splits = [
            (sample_rows(joined(without(inner, index)), recipe), _thinned(fold))
            for index, fold in enumerate(inner)
        ]
        models = {
            choice: [(fit_head(rows, recipe, choice).model, fold) for rows, fold in splits]
            for choice in progress(recipe.choices, len(recipe.choices), "setting", "searching")
        }
        trials = {
            choice: validation_error(pairs, 0, recipe.balanced) for choice, pairs in models.items()
        }
        choice = min(trials, key=trials.__getitem__)
        held_out = models[choice]
    rows = sample_rows(joined(folds), recipe)
    head = fit_head(rows, recipe, choice)
    model = head.model
    if recipe.adapt:
        adaptation = choose_adaptation(held_out, choice.gamma, recipe.balanced, progress)
        model = model.replace(adaptation=adaptation)
    return Fitted(head, model, choice, trials, held_out, head.quantisation(rows))


def _thinned(fold: Fold) -> Fold:
    count = min(len(fold), _VALIDATION_PROGRAMMES)
    return [fold[index * len(fold) // count] for index in range(count)]


def descend(
    error: Callable[..., float],
    start: Mapping[str, Any],
    lines: Sequence[Sequence[Mapping[str, Any]]],
    progress: Progress = no_progress,
) -> dict[str, Any]:
    """Coordinate descent: along each line in turn, keeps the change that lowers `error` most."""
    best, cached = dict(start), cache(error)
    for line in progress(lines, len(lines), "step", "tuning"):
        best = min([best, *(best | dict(change) for change in line)], key=lambda s: cached(**s))
    return best


def choose_adaptation(
    held_out: HeldOut, gamma: float, balanced: bool = True, progress: Progress = no_progress
) -> Adaptation:
    """The run length and the two steps, in either direction, with the least validation error.

    Which way gamma pushes decisions depends on the fitted weights, so nothing is assumed. If no
    step helps, gamma stays fixed.
    """

    def error(**settings: Any) -> float:
        adapted = [(model.replace(**settings), fold) for model, fold in held_out]
        return validation_error(adapted, 0, balanced)

    steps = [share * gamma for share in STEP_SHARES]
    opposite = [
        {"run_frames": run, "music_delta": step, "speech_delta": -step}
        for run, step in product((5, 20), steps)
    ]
    runs = [{"run_frames": run} for run in RUN_FRAMES]
    music, speech = ([{name: s} for s in (0, *steps)] for name in ("music_delta", "speech_delta"))
    start = {"run_frames": RUN_FRAMES[0], "music_delta": 0, "speech_delta": 0}
    best = descend(error, start, [opposite, music, speech, runs], progress)
    return Adaptation(**best) if best["music_delta"] or best["speech_delta"] else Adaptation()
