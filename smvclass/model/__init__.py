"""Models, their parts and their files."""

from .constants import Adaptation, Decision, Mmcd, Rule, Vad
from .model import BUNDLED, Model, ModelSource
from .weights import Context, Gmm, Inputs, Matrix, Svm

__all__ = [
    "BUNDLED",
    "Adaptation",
    "Context",
    "Decision",
    "Gmm",
    "Inputs",
    "Matrix",
    "Mmcd",
    "Model",
    "ModelSource",
    "Rule",
    "Svm",
    "Vad",
]
