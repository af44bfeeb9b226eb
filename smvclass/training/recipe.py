"""What to fit: the features, the head and the settings to search."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np

from ..errors import ArgumentError
from ..model import Gmm, Mmcd, Model, ModelSource, Rule, Svm
from ..model.weights import MAX_COMPONENTS, MAX_HEAD_INPUTS, MAX_SUPPORT_VECTORS
from ..record import FIELDS, SMV_FEATURES, Feature

HEADS = ("budget", "svc", "gmm")
SEARCH_C = (0.03, 0.3, 3.0)
SEARCH_GAMMA_FACTORS = (0.25, 0.5, 1.0, 2.0, 4.0)  # of 1 / the number of features
DEFAULT_VECTORS = 64
DEFAULT_FRAMES = {"budget": 40_000, "svc": 8_000, "gmm": 40_000}


class Choice(NamedTuple):
    """An SVM's settings. Its inputs are standardised, then multiplied by `scale`."""

    C: float
    gamma: float
    scale: float


@dataclass(frozen=True)
class Recipe:
    """A complete, checked plan. `Recipe.make` fills in what is not given."""

    base: Model
    front_end: Model  # computes the features
    features: tuple[str, ...]
    head: str
    vectors: int
    components: int
    choices: tuple[Choice, ...]
    adapt: bool
    balanced: bool  # the classes count equally, and not by their shares of the programmes
    max_frames: int
    seed: int

    @property
    def needs_validation(self) -> bool:
        return self.adapt or len(self.choices) > 1

    @classmethod
    def make(
        cls,
        features: str | Sequence[str] | None = None,
        head: str | None = None,
        *,
        base: ModelSource | None = None,
        mmcd: Mmcd | None = None,
        vectors: int | None = None,
        components: int | None = None,
        C: float | Sequence[float] | None = None,
        gamma: float | Sequence[float] | None = None,
        scale: float | Sequence[float] | None = None,
        search: bool = False,
        adapt: bool | None = None,
        balanced: bool = True,
        max_frames: int | None = None,
        seed: int = 0,
    ) -> Recipe:
        """docs/training.md explains each setting. The defaults refit `base`'s own kind of head."""
        words = _words(features)
        if base is None:
            plain = words and not any(word.startswith(("context", "gate")) for word in words)
            base = ("mmcd" if head == "gmm" else "svm") if plain else "default"
        base = Model.load(base)
        front_end = base.with_head(Rule())
        if mmcd is not None and mmcd != base.mmcd:
            if base.context:
                raise ArgumentError(
                    "the context stage was fitted on its own MMCD settings: to change them, name "
                    "features that do not need it, such as smv,mmcd"
                )
            front_end = front_end.replace(mmcd=mmcd)
        if not words:
            words = {Rule: ["smv"], Gmm: ["mmcd"] if mmcd else []}.get(type(base.head), [])
        names = _feature_names(words or base.features, front_end)

        head = head or ("gmm" if isinstance(base.head, Gmm) else "budget")
        if head not in HEADS:
            raise ArgumentError(f"head must be one of {', '.join(HEADS)}, not {head!r}")
        svm_only = {"C": C, "gamma": gamma, "scale": scale}
        svm_only |= {"search": search or None, "adapt": adapt or None}
        unused = {"vectors": vectors} if head != "budget" else {}
        unused |= svm_only if head == "gmm" else {"components": components}  # type: ignore[arg-type]
        if given := [name for name, value in unused.items() if value is not None]:
            raise ArgumentError(f"the {head} head does not take {' or '.join(given)}")

        same = base.head if isinstance(base.head, Svm) and names == base.features else None
        if adapt is None:
            adapt = head != "gmm" and same is not None and same.adaptation.run_frames > 0
        gammas = np.array(SEARCH_GAMMA_FACTORS if search else [1]) / len(names)
        grid = product(
            _numbers("C", C, SEARCH_C if search else [0.3], 1e-6, 1e4),
            _numbers("gamma", gamma, gammas.tolist(), 1e-4, 100),
            _numbers("scale", scale, [1], 0.01, 100),
        )
        own_vectors = min(len(same.vectors), 256) if same else DEFAULT_VECTORS
        return cls(
            base,
            front_end,
            names,
            head,
            whole("vectors", vectors, max(own_vectors, 2), 2, MAX_SUPPORT_VECTORS),
            whole("components", components, 2, 1, MAX_COMPONENTS),
            tuple(Choice(*values) for values in grid),
            adapt,
            balanced,
            whole("max_frames", max_frames, DEFAULT_FRAMES[head], 200, 10**9),
            whole("seed", seed, 0, 0, 2**32 - 1),
        )


def whole(name: str, value: object, default: int, low: int, high: int) -> int:
    if value is None:
        return default
    if not isinstance(value, Integral) or not low <= int(value) <= high:
        raise ArgumentError(f"{name} must be a whole number from {low} to {high}, not {value!r}")
    return int(value)


def _numbers(
    name: str, given: Any, default: Sequence[float], low: float, high: float
) -> list[float]:
    values = np.ravel(default if given is None else given).tolist()
    if not values or not all(isinstance(v, Real) and low <= float(v) <= high for v in values):
        raise ArgumentError(f"{name} must be from {low:g} to {high:g}, not {given!r}")
    return list(dict.fromkeys(map(float, values)))


def _words(features: str | Sequence[str] | None) -> list[str]:
    texts = [features] if isinstance(features, str) else features or []
    return " ".join(texts).lower().replace(",", " ").replace("+", " ").split()


def _feature_names(words: Sequence[str], front_end: Model) -> tuple[str, ...]:
    """A word is a set, an array of the record or one feature."""
    asked: list[Feature] = []
    for word in words:
        if word == "smv":
            found = list(map(Feature.named, SMV_FEATURES))
        elif word in FIELDS:
            found = [Feature(FIELDS[word], index) for index in range(FIELDS[word].size)]
        else:
            found = [Feature.named(word)]
        if found[0].field.group is None:
            raise ArgumentError(f"{word} cannot be a model's feature")
        found = [feature for feature in found if feature.is_within(front_end.shapes)]
        if not found or not found[0].field.stage & front_end.with_all_analysis.stages:
            raise ArgumentError(f"the base model does not compute {word}")
        asked += found
    names = tuple(dict.fromkeys(feature.name for feature in asked))
    if len(names) > MAX_HEAD_INPUTS:
        raise ArgumentError(f"a head takes at most {MAX_HEAD_INPUTS} features, not {len(names)}")
    return names
