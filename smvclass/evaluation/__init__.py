"""Score models on labelled audio."""

from .run import Evaluation, Setting, classify_with_oracle, evaluate
from .scores import Scores, score
from .table import format_table

__all__ = [
    "Evaluation",
    "Scores",
    "Setting",
    "classify_with_oracle",
    "evaluate",
    "format_table",
    "score",
]
