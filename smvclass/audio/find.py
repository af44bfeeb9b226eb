"""Expand folders into the audio files below them."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from smvclass.errors import AudioError

_SUFFIX_GROUPS = (
    ".wav .wave .rf64 .bwf .w64 .aif .aiff .aifc .au .snd .sph .nist .caf .8svx .flac .wv .ape",
    ".mp2 .mp3 .aac .m4a .m4b .ac3 .eac3 .amr .awb .ogg .oga .opus .spx .weba .mka .wma .3ga",
    ".mp4 .m4v .mov .3gp .mkv .webm .ogv .avi .wmv .asf .flv .mpg .mpeg .ts .mts .m2ts",
)
AUDIO_SUFFIXES = frozenset(" ".join(_SUFFIX_GROUPS).split())
_RAW_SUFFIXES = frozenset({".raw", ".pcm", ".sln", ".ul", ".ulaw", ".al", ".alaw", ".g711"})


def find_audio(paths: Iterable[str | os.PathLike[str]], *, raw: bool = False) -> list[Path]:
    """List each file once: those named outright, and the audio below each folder, sorted.

    Hidden files and folders are skipped. With `raw`, a folder gives its headerless files
    instead. A folder that gives nothing is an error.
    """
    found: list[Path] = []
    for path in map(Path, paths):
        if path.is_dir():
            below = list(_walk(path, _RAW_SUFFIXES if raw else AUDIO_SUFFIXES, frozenset()))
            if not below:
                raise AudioError(f"{path}: the folder holds no audio files")
            found += below
        else:
            found.append(path)
    return list(dict.fromkeys(found))


def _walk(folder: Path, suffixes: frozenset[str], ancestors: frozenset[Path]) -> Iterator[Path]:
    real = folder.resolve()
    if real in ancestors:  # a link that loops
        return
    try:
        entries = sorted(folder.iterdir())
    except OSError as error:
        raise AudioError(f"{folder}: cannot be read: {error.strerror}") from error
    for entry in entries:
        if entry.name.startswith("."):
            continue
        if entry.is_dir():
            yield from _walk(entry, suffixes, ancestors | {real})
        elif entry.suffix.lower() in suffixes:
            yield entry
