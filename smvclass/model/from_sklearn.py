"""Reads a user's fitted scikit-learn SVM."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.sparse import issparse
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import MaxAbsScaler, MinMaxScaler, RobustScaler, StandardScaler
from sklearn.svm import SVC, NuSVC

from ..errors import ModelError
from ..types import Label
from .quantise import quantise_svm
from .weights import Svm

_SCALERS = (StandardScaler, MinMaxScaler, MaxAbsScaler, RobustScaler)


def steps_of(estimator: Any) -> list[Any]:
    """What it runs, in order, with searches and nested pipelines unwrapped."""
    estimator = getattr(estimator, "best_estimator_", estimator)
    if isinstance(estimator, Pipeline):
        return [inner for _, step in estimator.steps for inner in steps_of(step)]
    if hasattr(estimator, "dual_coef_") and hasattr(estimator, "_as_svc"):  # a fitted BudgetSVC
        return [estimator._as_svc()]
    return [] if estimator is None or isinstance(estimator, str) else [estimator]


def speech_index(classes: list[Any], speech_class: object) -> int:
    words = [name.strip().lower() if isinstance(name, str) else name for name in classes]
    if speech_class is not None:
        if speech_class not in classes:
            raise ModelError(f"speech_class {speech_class!r} is not one of the classes {classes}")
        return classes.index(speech_class)
    for speech, music in (("speech", "music"), (Label.SPEECH, Label.MUSIC)):
        if speech in words:
            return words.index(speech)
        if music in words:
            return 1 - words.index(music)
    raise ModelError(f"cannot tell which of the classes {classes} is speech: pass speech_class")


def svm_from_sklearn(estimator: Any, features: Sequence[str] | None, speech_class: object) -> Svm:
    *scalers, svc = steps_of(estimator) or [None]
    if not isinstance(svc, SVC | NuSVC):
        raise ModelError(f"expected an SVC, alone or after scalers, not {type(svc).__name__}")
    if svc.kernel != "rbf":
        raise ModelError(f"the SVC's kernel must be 'rbf', not {svc.kernel!r}")
    for step in (*scalers, svc):
        if step is not svc and (not isinstance(step, _SCALERS) or getattr(step, "clip", False)):
            raise ModelError(f"{step!r} is not a plain scaler, so the core cannot run it")
        if not hasattr(step, "n_features_in_"):
            raise ModelError(f"{type(step).__name__} has not been fitted")
    if len(svc.classes_) != 2:
        raise ModelError(f"the SVC must have two classes, speech and music, not {svc.classes_}")

    if features is None:
        features = getattr(estimator, "feature_names_in_", ())
    names = [features] if isinstance(features, str) else list(features)
    if len(names) != svc.n_features_in_:
        raise ModelError(f"the SVC has {svc.n_features_in_} columns, but {len(names)} are named")

    # Scalers are affine, so two points show what they do together.
    probes = np.outer([0.0, 1.0], np.ones(len(names)))
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # about column names
        for scaler in scalers:
            probes = np.asarray(scaler.transform(probes))
    offsets, scales = probes[0], probes[1] - probes[0]

    vectors, weights = (
        array.toarray() if issparse(array) else array
        for array in (svc.support_vectors_, svc.dual_coef_)
    )
    sign = 1 if speech_index(svc.classes_.tolist(), speech_class) == 1 else -1
    gamma = svc._gamma  # the only place where scikit-learn keeps what "scale" came to
    return quantise_svm(
        names,
        (vectors - offsets) / scales,
        scales,
        sign * weights[0],
        sign * svc.intercept_[0],
        gamma,
    )
