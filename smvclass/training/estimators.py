"""The two heads that scikit-learn lacks, as estimators, and the way from any head to a Model."""

from __future__ import annotations

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.mixture import GaussianMixture
from sklearn.svm import SVC, LinearSVC
from sklearn.utils import check_random_state, gen_batches
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data
from threadpoolctl import ThreadpoolController

from ..errors import ModelError, TrainingError
from ..model import Model, ModelSource
from ..model.from_sklearn import speech_index, steps_of
from ..model.quantise import quantise_gmm

Floats = NDArray[np.float64]

_ROWS_A_CENTRE = 200  # k-means gains nothing from more
_BATCH_ROWS = 10_000
_THREAD_POOLS = ThreadpoolController()


@contextmanager
def one_thread() -> Iterator[None]:
    """Threads add up k-means' sums in the order that they finish, so one seed would give many
    models. Fits of this size are also faster without them."""
    with _THREAD_POOLS.limit(limits=1):
        yield


class _TwoClasses(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A margin above zero means `classes_[1]`."""

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags

    def _training_rows(self, X: ArrayLike, y: ArrayLike) -> tuple[Floats, NDArray[np.intp]]:
        rows, y = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(y)
        self.classes_, classes = np.unique(y, return_inverse=True)
        if len(self.classes_) != 2:
            raise TrainingError(
                f"Only binary classification is supported. The data has {len(self.classes_)} "
                f"class{'es' * (len(self.classes_) > 1)}: {self.classes_}"
            )
        return rows, classes

    def _rows(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        return np.asarray(validate_data(self, X, dtype=np.float64, reset=False))

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        positive = self.decision_function(X) > 0
        return np.asarray(self.classes_[positive.astype(int)])


class BudgetSVC(_TwoClasses):
    """An RBF SVM with at most `n_vectors` support vectors, fitted in time linear in the rows.

    The vectors are k-means centres, half from each class, and their weights are a linear SVM on
    the kernels. `C`, `gamma` and `class_weight` are as in `SVC`; like it, this wants scaled inputs.
    """

    support_vectors_: Floats
    dual_coef_: Floats
    intercept_: Floats
    gamma_: float

    def __init__(
        self,
        n_vectors: int = 64,
        *,
        C: float = 1.0,
        gamma: float | str = "scale",
        class_weight: Any = None,
        random_state: Any = 0,
    ) -> None:
        self.n_vectors = n_vectors
        self.C = C
        self.gamma = gamma
        self.class_weight = class_weight
        self.random_state = random_state

    @one_thread()
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        if not isinstance(self.n_vectors, Integral) or self.n_vectors < 2:
            raise TrainingError(f"n_vectors must be 2 or more, not {self.n_vectors!r}")
        if self.gamma != "scale" and not (isinstance(self.gamma, Real) and float(self.gamma) > 0):
            raise TrainingError(f"gamma must be above 0 or 'scale', not {self.gamma!r}")
        rows, classes = self._training_rows(X, y)
        rng = check_random_state(self.random_state)
        spread = rows.shape[1] * rows.var() or 1.0
        self.gamma_ = float(1 / spread if self.gamma == "scale" else self.gamma)
        self.support_vectors_ = np.concatenate(
            [_centres(rows[classes == c], (self.n_vectors + c) // 2, rng) for c in (0, 1)]
        )
        # Centred kernels keep liblinear's penalty on the intercept from mattering.
        kernels = self._kernels(rows)
        means = kernels.mean(axis=0)
        kernels -= means
        linear = LinearSVC(C=self.C, class_weight=self.class_weight, dual=False)
        linear.fit(kernels, self.classes_[classes])
        self.dual_coef_ = linear.coef_
        self.intercept_ = linear.intercept_ - linear.coef_ @ means
        return self

    def _kernels(self, rows: Floats) -> Floats:
        return np.asarray(rbf_kernel(rows, self.support_vectors_, gamma=self.gamma_))

    def decision_function(self, X: ArrayLike) -> Floats:
        rows = self._rows(X)
        batches = gen_batches(len(rows), _BATCH_ROWS)
        sums = [self._kernels(rows[batch]) @ self.dual_coef_[0] for batch in batches]
        return np.asarray(np.concatenate(sums) + self.intercept_[0])

    def _as_svc(self) -> Any:
        """The same function, in the attributes of an `SVC` that the quantiser reads."""
        svc = SVC()
        for name in ("support_vectors_", "dual_coef_", "intercept_", "classes_", "n_features_in_"):
            setattr(svc, name, getattr(self, name))
        svc._gamma = self.gamma_
        return svc


def _centres(rows: Floats, count: int, rng: np.random.RandomState) -> Floats:
    rows = rows[rng.permutation(len(rows))[: count * _ROWS_A_CENTRE]]
    means = KMeans(min(count, len(rows)), n_init=1, max_iter=50, random_state=rng)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # of repeated rows
        return np.unique(means.fit(rows).cluster_centers_, axis=0)


class MixtureClassifier(_TwoClasses):
    """A full-covariance Gaussian mixture for each class, with equal priors.

    The margin is the natural log of the likelihood ratio. `reg_covar` is added to each variance as
    a share of that feature's own, so the inputs need no scaling.
    """

    def __init__(
        self, n_components: int = 2, *, reg_covar: float = 1e-4, random_state: Any = 0
    ) -> None:
        self.n_components = n_components
        self.reg_covar = reg_covar
        self.random_state = random_state

    @one_thread()
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        rows, classes = self._training_rows(X, y)
        rng = check_random_state(self.random_state)
        scales = np.where(np.ptp(rows, axis=0) > 0, rows.std(axis=0), 1)
        self.mixtures_ = []
        for c in (0, 1):
            mixture = GaussianMixture(
                self.n_components, reg_covar=self.reg_covar, max_iter=300, random_state=rng
            ).fit(rows[classes == c] / scales)
            mixture.means_ *= scales
            mixture.covariances_ *= np.outer(scales, scales)
            mixture.precisions_ /= np.outer(scales, scales)
            mixture.precisions_cholesky_ /= scales[:, None]
            self.mixtures_.append(mixture)
        return self

    def decision_function(self, X: ArrayLike) -> Floats:
        rows = self._rows(X)
        negative, positive = (mixture.score_samples(rows) for mixture in self.mixtures_)
        return np.asarray(positive - negative)


def to_model(
    estimator: Any, features: Sequence[str], *, base: ModelSource, speech_class: object = None
) -> Model:
    """`Model.from_sklearn`, which here also takes a `MixtureClassifier`."""
    *scalers, head = steps_of(estimator) or [None]
    if isinstance(head, _TwoClasses) and not hasattr(head, "classes_"):
        raise ModelError(f"{type(head).__name__} has not been fitted")
    if not isinstance(head, MixtureClassifier):
        return Model.from_sklearn(estimator, features, speech_class=speech_class, base=base)

    if scalers:
        raise ModelError("a MixtureClassifier scales its own inputs: fit it with no step before it")
    if len(features) != head.n_features_in_:
        raise ModelError(f"it has {head.n_features_in_} columns, but {len(features)} are named")
    speech = speech_index(head.classes_.tolist(), speech_class)
    gmm = quantise_gmm(features, head.mixtures_[speech], head.mixtures_[1 - speech])
    return Model.load(base).with_head(gmm)
