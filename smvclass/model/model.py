"""The model: data that says which stages run, and with what constants."""

from __future__ import annotations

import dataclasses
import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..errors import ArgumentError, ModelError
from ..output import atomic_write
from ..record import ANALYSIS, FIELDS, FRONT_END, Feature, Shapes, Stage
from ..types import FRAME_MS
from . import file
from .constants import Decision, Mmcd, Rule, Vad
from .weights import Context, Gmm, Svm

BUNDLED = ("default", "svm", "esvm", "mmcd", "threshold")
BUNDLED_FOLDER = Path(__file__).parents[1] / "models"

ModelSource: TypeAlias = "Model | str | os.PathLike[str]"

_HEAD_STAGES = {Rule: Stage.RULE, Svm: Stage.SVM, Gmm: Stage.GMM}


@dataclass(frozen=True, eq=False)
class Model:
    """A classifier. It never changes, so streams and threads may share it."""

    head: Rule | Svm | Gmm = field(default_factory=Rule)
    vad: Vad = field(default_factory=Vad)
    mmcd: Mmcd = field(default_factory=Mmcd)
    context: Context | None = None
    decision: Decision = field(default_factory=Decision)
    description: str = ""
    extra_stages: Stage = FRONT_END  # analysis to run even if no feature needs it

    def __post_init__(self) -> None:
        names = self.features + (self.context.inputs.names if self.context else ())
        for feature in map(Feature.named, names):
            lacks_context = feature.field.stage == Stage.CONTEXT and not self.context
            ranged = feature.field.stage in Stage.MMCD | Stage.CONTEXT
            if lacks_context or (ranged and not feature.is_within(self.shapes)):
                raise ModelError(f"the model's stages do not compute its feature {feature.name}")

    @classmethod
    def load(cls, name_or_path: ModelSource) -> Model:
        """A bundled model by its name, or a model file."""
        if isinstance(name_or_path, Model):
            return name_or_path
        if not isinstance(name_or_path, str | os.PathLike):
            raise ArgumentError(f"a model is a name, a path or a Model, not {name_or_path!r}")
        if isinstance(name_or_path, str) and name_or_path in BUNDLED:
            return _bundled(name_or_path)
        try:
            with Path(name_or_path).open("rb") as stored:
                return _decoded(stored.read(file.MAX_FILE_BYTES + 1))
        except OSError as error:
            raise ModelError(
                f"model {name_or_path}: {error.strerror}; "
                f"the bundled models are {', '.join(BUNDLED)}"
            ) from None
        except ValueError as error:
            raise ModelError(f"{name_or_path}: {error}") from None

    @classmethod
    def from_bytes(cls, data: bytes) -> Model:
        return file.decode(bytes(data), cls)

    @classmethod
    def from_sklearn(
        cls,
        estimator: Any,
        features: Sequence[str] | None = None,
        *,
        speech_class: object = None,
        base: ModelSource | None = None,
    ) -> Model:
        """Quantises a fitted RBF `SVC`, alone or after scalers in a pipeline.

        `features` names its columns, which are in the units of `smvclass.features`. The speech
        class is the one called "speech" or 1, unless `speech_class` says otherwise. `base` is the
        model that computed the features; it gives everything but the head.
        """
        from .from_sklearn import svm_from_sklearn

        head = svm_from_sklearn(estimator, features, speech_class)
        return cls.load(_implied_base(head) if base is None else base).with_head(head)

    def to_bytes(self) -> bytes:
        return self._encoded

    def save(self, path: str | os.PathLike[str]) -> None:
        with atomic_write(path) as stored:
            stored.write(self.to_bytes())

    def with_head(self, head: Rule | Svm | Gmm) -> Model:
        """This front end under another head."""
        return dataclasses.replace(self, head=head, description="", extra_stages=FRONT_END)

    def replace(self, **settings: Any) -> Model:
        """A copy with any of its parts or their settings changed, such as `c_m=150`,
        `hangover_ms=200`, `gamma=0.2` or `run_frames=5, music_delta=0.02, speech_delta=-0.02`."""

        def changed(part: Any, **inner: Any) -> Any:
            names = [f.name for f in dataclasses.fields(part) if f.name in settings]
            return dataclasses.replace(part, **inner | {name: settings.pop(name) for name in names})

        head = self.head
        inner = {"adaptation": changed(head.adaptation)} if isinstance(head, Svm) else {}
        parts = {name: changed(getattr(self, name)) for name in ("vad", "mmcd", "decision")}
        model: Model = changed(self, head=changed(head, **inner), **parts)
        if settings:
            raise ArgumentError(f"this model has no setting {', '.join(settings)}")
        return model

    def decision_function(self, X: ArrayLike, gamma: float | None = None) -> NDArray[np.float64]:
        """The core's margin for each row of `features`: above zero is speech."""
        from ..stages import margins

        return margins(self, X, gamma)

    @property
    def features(self) -> tuple[str, ...]:
        """The names of the head's inputs, in order."""
        return ("mean_c_pr", "mean_c_m") if isinstance(self.head, Rule) else self.head.inputs.names

    @property
    def gamma(self) -> float | None:
        return self.head.gamma if isinstance(self.head, Svm) else None

    @cached_property
    def stages(self) -> Stage:
        """The stages that the core runs for it."""
        stages = FRONT_END | (self.extra_stages & ANALYSIS) | Stage.DECISION
        stages |= _HEAD_STAGES[type(self.head)]
        if not isinstance(self.head, Rule):
            stages |= self.head.inputs.stages
        if self.context:
            stages |= Stage.CONTEXT | self.context.inputs.stages
        if stages & Stage.MMCD:
            stages |= Stage.CEPSTRUM
        if stages & (Stage.CEPSTRUM | Stage.STABILITY):
            stages |= Stage.SPECTRUM
        return stages

    @cached_property
    def shapes(self) -> Shapes:
        """How much it fills of those arrays of the record whose size is the model's to choose."""
        hops, ranges = FRAME_MS // self.mmcd.hop_ms, len(self.mmcd.ranges_ms)
        return {
            "log_mel": (hops, FIELDS["log_mel"].shape[1]),
            "cepstrum": (hops, self.mmcd.order),
            "mcd": (ranges,),
            "mmcd": (ranges,),
            "context": (self.context.units if self.context else 0,),
        }

    @cached_property
    def with_all_analysis(self) -> Model:
        """The same classifier, which also runs the analysis stages that it does not need."""
        return dataclasses.replace(self, extra_stages=ANALYSIS)

    @cached_property
    def _encoded(self) -> bytes:
        return file.encode(self)


@lru_cache(maxsize=8)
def _decoded(data: bytes) -> Model:
    """Decoding takes as long as classifying 15 s. Keyed by content, this is never stale."""
    return Model.from_bytes(data)


@cache
def _bundled(name: str) -> Model:
    return Model.load(BUNDLED_FOLDER / f"{name}.smv")


def _implied_base(head: Svm) -> Model:
    """The bundled model that must have computed the head's features."""
    default, stages = _bundled("default"), head.inputs.stages
    if stages & Stage.CONTEXT:
        return default
    if stages & ~FRONT_END and all(f.is_within(default.shapes) for f in head.inputs.features):
        raise ModelError(
            "spectral features depend on the model that computed them: name it, as in "
            "base='default' or base='mmcd'"
        )
    return _bundled("svm")
