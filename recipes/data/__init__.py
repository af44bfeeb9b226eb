"""Training audio for the default model. See docs/training-data.md."""

from .mix import SOURCES, Mix
from .pool import Pool
from .splice import MUSIC, SILENCE, SPEECH, Programme, programme

__all__ = ["MUSIC", "SILENCE", "SOURCES", "SPEECH", "Mix", "Pool", "Programme", "programme"]
