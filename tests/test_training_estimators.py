import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import check_estimator
from threadpoolctl import threadpool_limits

from smvclass import ModelError, TrainingError
from smvclass.training import BudgetSVC, MixtureClassifier, to_model

NAMES = ["mean_energy_db", "mean_pitch_corr"]


@pytest.fixture(scope="module")
def rings():
    """One class inside the other, in two features of very different scales."""
    points = np.random.default_rng(0).standard_normal((2000, 2))
    inner = np.hypot(*points.T) < 1.2
    return points * [8, 0.1] + [-30, 0.5], np.where(inner, "speech", "music")


@pytest.mark.parametrize("estimator", [BudgetSVC(16), MixtureClassifier(1)], ids=repr)
def test_follows_scikit_learn_conventions(estimator):
    check_estimator(estimator, on_skip=None)


def test_budget_is_kept_and_costs_little(rings):
    X, y = rings
    budget, full = (
        make_pipeline(StandardScaler(), head).fit(X[:1000], y[:1000])
        for head in (BudgetSVC(15), SVC())
    )
    assert len(budget[-1].support_vectors_) == 15 < len(full[-1].support_vectors_) / 5
    assert budget.score(X[1000:], y[1000:]) > full.score(X[1000:], y[1000:]) - 0.02


@pytest.mark.parametrize("names", [("speech", "music"), (1, 2)])
@pytest.mark.parametrize(
    "estimator",
    [
        GridSearchCV(make_pipeline(StandardScaler(), BudgetSVC(16)), {"budgetsvc__C": [0.1, 1]}),
        MixtureClassifier(3),
    ],
    ids=["budget", "mixture"],
)
def test_the_core_gives_the_estimators_margins(rings, estimator, names):
    X, y = rings[0], np.where(rings[1] == "speech", *names)
    margins = estimator.fit(X, y).decision_function(X) * (1 if names[0] == "speech" else -1)
    ours = to_model(estimator, NAMES, base="svm").decision_function(X)
    np.testing.assert_allclose(ours, margins, atol=0.02, rtol=0.01)
    assert np.mean((ours > 0) == (y == names[0])) > 0.9


def test_refusals_name_the_cause(rings):
    X, y = rings
    with pytest.raises(TrainingError, match="n_vectors"):
        BudgetSVC(1).fit(X, y)
    with pytest.raises(TrainingError, match="gamma"):
        BudgetSVC(gamma=0).fit(X, y)
    with pytest.raises(ModelError, match="not been fitted"):
        to_model(BudgetSVC(), NAMES, base="svm")
    with pytest.raises(ModelError, match="scales its own"):
        to_model(make_pipeline(StandardScaler(), MixtureClassifier()).fit(X, y), NAMES, base="svm")
    with pytest.raises(ModelError, match="2 columns, but 1"):
        to_model(MixtureClassifier().fit(X, y), NAMES[:1], base="svm")


@pytest.mark.parametrize("estimator", [BudgetSVC(), MixtureClassifier()], ids=repr)
def test_a_fit_does_not_depend_on_the_number_of_cores(estimator, monkeypatch):
    X = np.random.default_rng(0).standard_normal((8000, 6))
    monkeypatch.setenv("OMP_NUM_THREADS", "8")  # or scikit-learn stops at this machine's cores
    margins = []
    for threads in (1, 8):
        with threadpool_limits(threads):
            estimator.fit(X, X[:, 0] * X[:, 1] > 0)
        margins.append(estimator.decision_function(X))
    assert np.array_equal(*margins)
