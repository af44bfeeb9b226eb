"""Fit a model on labelled audio."""

from .estimators import BudgetSVC, MixtureClassifier, to_model
from .recipe import Recipe
from .report import report
from .trainer import Training, train

__all__ = ["BudgetSVC", "MixtureClassifier", "Recipe", "Training", "report", "to_model", "train"]
