"""Labels every 20 ms of audio as speech, music or silence, with the same bits on every target."""

from importlib import import_module
from types import ModuleType

from . import stages
from .api import classify, feature_blocks, features, segment
from .errors import (
    ArgumentError,
    AudioError,
    Error,
    LabelError,
    ModelError,
    OutputError,
    TrainingError,
    VectorError,
)
from .model import Model
from .record import SMV_FEATURES, Features
from .stream import Stream
from .types import Frames, Label, Segment

__all__ = [
    "SMV_FEATURES",
    "ArgumentError",
    "AudioError",
    "Error",
    "Features",
    "Frames",
    "Label",
    "LabelError",
    "Model",
    "ModelError",
    "OutputError",
    "Segment",
    "Stream",
    "TrainingError",
    "VectorError",
    "classify",
    "feature_blocks",
    "features",
    "segment",
    "stages",
]


def __getattr__(name: str) -> ModuleType:
    """Modules that classifying does not need load on first use."""
    if name in ("reference", "training", "evaluation", "batch", "labels", "plot"):
        return import_module(f".{name}", __name__)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
