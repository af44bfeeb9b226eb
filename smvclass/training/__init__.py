"""Fit a model on labelled audio."""

from .estimators import BudgetSVC, MixtureClassifier, to_model

__all__ = ["BudgetSVC", "MixtureClassifier", "to_model"]
