"""Turn files and arrays into the 8 kHz 16-bit mono that the classifier takes.

PyAV is imported only to decode a file or to change the rate.
"""

from smvclass.audio.convert import Converter
from smvclass.audio.find import AUDIO_SUFFIXES, find_audio
from smvclass.audio.reader import Audio, read, read_blocks, read_source
from smvclass.audio.samples import (
    MAX_CHANNELS,
    MAX_RATE_HZ,
    MIN_RATE_HZ,
    RAW_FORMATS,
    SourceBlock,
)

__all__ = [
    "AUDIO_SUFFIXES",
    "MAX_CHANNELS",
    "MAX_RATE_HZ",
    "MIN_RATE_HZ",
    "RAW_FORMATS",
    "Audio",
    "Converter",
    "SourceBlock",
    "find_audio",
    "read",
    "read_blocks",
    "read_source",
]
