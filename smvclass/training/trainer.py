"""From labelled audio to a quantised model and a measure of it."""

from __future__ import annotations

import dataclasses
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, nullcontext
from dataclasses import dataclass
from typing import Any

import numpy as np

from .. import api, batch
from ..errors import ArgumentError, TrainingError
from ..evaluation.run import Paths, Progress, no_progress, recordings_in
from ..evaluation.scores import Scores, score
from ..labels import UNLABELLED
from ..model import Model, Rule
from ..types import RATE_HZ, Label
from .clips import Clip, audible_seconds, load_clips, split_folds
from .heads import Analysed, Quantisation, analyse, score_model
from .programmes import Layout, Programme, splice
from .recipe import Choice, Recipe, whole
from .tuning import fit, without

# The gate learns from the gaps what is noise, however loud.
_LOUD_GAPS = Layout(gap_noise_chance=0.6, gap_noise_db=(-30, 3))


@dataclass(frozen=True)
class Training:
    """A fitted model, and what is known of it."""

    model: Model
    estimator: Any  # the floating-point head, with its scaler
    recipe: Recipe
    choice: Choice
    trials: dict[Choice, float]  # the validation error of each setting that was searched
    quantisation: Quantisation
    seconds: dict[Label, float]  # of audible input
    group_by: str
    fold_scores: list[Scores]  # of a model fitted, and tuned, without that fold
    base_scores: list[Scores]  # of the base model on the same folds


def train(
    data: Paths = (),
    features: str | Sequence[str] | None = None,
    head: str | None = None,
    *,
    labels: str | os.PathLike[str] | None = None,
    folds: int | None = None,
    group_by: str = "file",
    refit_context: bool = False,
    channel: int | None = None,
    raw: str | None = None,
    rate: int | None = None,
    jobs: int | None = 1,
    progress: Progress = no_progress,
    **settings: Any,
) -> Training:
    """Fits a head on labelled audio; `settings` are those of `Recipe.make`.

    It cross-validates on `folds` folds: by default five, or as many as the data allows, and none
    if `folds` is 0. The same arguments always give the same model.
    """
    recipe = Recipe.make(features, head, **settings)
    if folds is not None and (folds := whole("folds", folds, 0, 0, 1000)) == 1:
        raise ArgumentError("folds must be 2 or more, or 0 for no cross-validation")
    if folds == 2 and recipe.needs_validation:
        raise ArgumentError("choosing settings within each fold needs 3 or more folds, or 0")
    refit = _context_refitter(recipe) if refit_context else None
    recordings = recordings_in(data, labels, raw)
    clips = load_clips(recordings, jobs, progress, rate=rate, channel=channel, raw=raw)
    parts = split_folds(clips, folds or None, group_by, np.random.default_rng(recipe.seed))
    if recipe.needs_validation and len(parts) < 2:
        raise TrainingError(
            f"choosing settings needs 2 or more {group_by}s of each class: add some, or group finer"
        )

    # A fold is scored only if there are others left to fit on, and to validate on.
    tested = len(parts) if folds != 0 and len(parts) > 1 + recipe.needs_validation else 0
    if refit:
        tested = min(tested, 1)  # the context stage is refitted once, so it must not see that fold
        programmes = [
            (p.pcm, np.where(p.scored, p.truth, UNLABELLED).astype(np.uint8))
            for index in range(tested, len(parts))
            for p in _programmes(parts, index, recipe, _LOUD_GAPS)
        ]
        front_end = refit(programmes, recipe.base, seed=recipe.seed).with_head(Rule())
        recipe = dataclasses.replace(recipe, front_end=front_end)

    analysed, base_scores = _analyse_folds(parts, recipe, tested, jobs, progress)
    fitted = fit(analysed, recipe, progress)
    fold_scores = [
        score_model(fit(without(analysed, index), recipe, progress).model, analysed[index])
        for index in progress(range(tested), tested, "fold", "cross-validating")
    ]
    seconds = {label: audible_seconds(clips, label) for label in Label}
    description = (
        f"Fitted on {seconds[Label.SPEECH]:.0f} s of speech and {seconds[Label.MUSIC]:.0f} s of "
        f"music, with seed {recipe.seed}."
    )
    return Training(
        fitted.model.replace(description=description),
        fitted.head.estimator,
        recipe,
        fitted.choice,
        fitted.trials,
        fitted.quantisation,
        seconds,
        group_by,
        fold_scores,
        [Scores.total(scores) for scores in base_scores],
    )


def _analyse_folds(
    parts: list[list[Clip]], recipe: Recipe, tested: int, jobs: int | None, progress: Progress
) -> tuple[list[list[Analysed]], list[list[Scores]]]:
    """Each fold's programmes, and the base model's scores on those of the first `tested`."""

    def work(job: tuple[int, Programme]) -> tuple[int, Analysed, Scores | None]:
        index, programme = job
        scores = None
        if index < tested:
            given = api.classify(programme.pcm, RATE_HZ, recipe.base).labels
            scores = score(programme.truth, given, programme.scored)
        return index, analyse(programme, recipe.front_end, recipe.features), scores

    analysed: list[list[Analysed]] = [[] for _ in parts]
    base_scores: list[list[Scores]] = [[] for _ in range(tested)]
    spliced = ((i, p) for i in range(len(parts)) for p in _programmes(parts, i, recipe, Layout()))
    # Two threads keep up with the splicing, which has to draw its random numbers in order.
    with (
        nullcontext() if jobs == 1 else ThreadPoolExecutor(2) as threads,
        closing(batch.run(work, spliced, threads, jobs=1)) as outcomes,
    ):
        for outcome in progress(outcomes, None, "programme", "analysing"):
            index, programme, scores = outcome.result()
            analysed[index].append(programme)
            if scores is not None:
                base_scores[index].append(scores)
    return analysed, base_scores


def _programmes(
    parts: list[list[Clip]], index: int, recipe: Recipe, layout: Layout
) -> Iterator[Programme]:
    return splice(parts[index], np.random.default_rng([recipe.seed, index]), layout)


def _context_refitter(recipe: Recipe) -> Callable[..., Model]:
    if not recipe.base.context:
        raise ArgumentError("the base model has no context stage to refit")
    from .context import refit

    return refit
