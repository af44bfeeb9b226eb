"""What a training run came to, in words."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from ..evaluation.scores import CLASSES, Scores
from ..evaluation.table import aligned, percent
from ..model import Gmm, Svm
from ..types import Label
from .trainer import Training

_ENOUGH_SECONDS = 120


def report(training: Training) -> str:
    facts = "\n".join(f"{name:12}{text}" for name, text in _facts(training))
    blocks = [facts, _search(training), _validation(training), "\n".join(_cautions(training))]
    return "\n\n".join(filter(None, blocks))


def _facts(training: Training) -> Iterator[tuple[str, str]]:
    model, cost = training.model, training.quantisation
    names, head = model.features, model.head
    kinds = {"speech": Label.SPEECH, "music": Label.MUSIC, "noise": Label.SILENCE}
    yield "audio", ", ".join(f"{training.seconds[c]:,.0f} s of {word}" for word, c in kinds.items())
    shown = names if len(names) <= 12 else (*names[:2], "...", names[-1])
    yield "features", f"{len(names)}: {', '.join(shown)}"
    if isinstance(head, Gmm):
        yield "head", f"Gaussian mixtures of {head.speech_components} components a class"
    if isinstance(head, Svm):
        settings = f"C {training.choice.C:.4g}, gamma {head.gamma:.4g}"
        yield "head", f"RBF SVM of {len(head.vectors):,} vectors, {settings}"
        if (steps := head.adaptation).run_frames:
            moves = f"{steps.music_delta:+.4g} in music, {steps.speech_delta:+.4g} in speech"
            yield "adaptation", f"gamma {moves}, after a run of {steps.run_frames}"
        elif training.recipe.adapt:
            yield "adaptation", "none: no step lowered the validation error"
    yield "size", f"{len(model.to_bytes()):,} bytes"
    yield (
        "quantising",
        f"changed {cost.changed:.2%} of decisions (margins by {cost.margin_rms:.2g} RMS); "
        f"training error {cost.float_error:.2%} before, {cost.fixed_error:.2%} after",
    )


def _search(training: Training) -> str:
    if len(training.trials) < 2:
        return ""
    rows = [
        [f"{c.C:.4g}", f"{c.gamma:.4g}", "* " * (c == training.choice) + f"{error:.2%}"]
        for c, error in training.trials.items()
    ]
    return aligned([["C", "gamma", "validation error"], *rows])


def _errors(folds: Sequence[Scores]) -> list[float]:
    return [fold.balanced_error or 0.0 for fold in folds]


def _validation(training: Training) -> str:
    count = len(training.fold_scores)
    if not count:
        return "Not cross-validated."
    rows = [["", "speech Pd", "music Pd", "error"]]
    for name, folds in (("new model", training.fold_scores), ("base model", training.base_scores)):
        errors, total = _errors(folds), Scores.total(folds)
        spread = f" +- {np.std(errors, ddof=1):.1%}" if count > 1 else ""
        rows.append(
            [name, *(percent(total.pd(c)) for c in CLASSES), f"{np.mean(errors):.1%}{spread}"]
        )
    return f"Held out by {training.group_by}, {count} fold{'s' * (count > 1)}:\n{aligned(rows)}"


def _cautions(training: Training) -> Iterator[str]:
    for label in CLASSES:
        if training.seconds[label] < _ENOUGH_SECONDS:
            yield f"With under two minutes of {label}, expect the model to fit only audio like it."
    if sum(_errors(training.base_scores)) < sum(_errors(training.fold_scores)):
        yield "The base model does better on this audio than the new one."
