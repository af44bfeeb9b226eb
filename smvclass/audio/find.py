"""Expand folders into the audio files below them."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from smvclass.errors import AudioError

_SUFFIX_GROUPS = (
    ".wav .wave .rf64 .bwf .w64 .aif .aiff .aifc .au .snd .sph .nist .caf .8svx .flac .wv .ape",
    ".mp2 .mp3 .aac .m4a .m4b .ac3 .eac3 .amr .awb .ogg .oga .opus .spx .weba .mka .wma .3ga",
    ".mp4 .m4v .mov .3gp .mkv .webm .ogv .avi .wmv .asf .flv .mpg .mpeg .ts .mts .m2ts",
)
AUDIO_SUFFIXES = frozenset(" ".join(_SUFFIX_GROUPS).split())
RAW_SUFFIXES = frozenset({".raw", ".pcm", ".sln", ".ul", ".ulaw", ".al", ".alaw", ".g711"})


def _raise(error: AudioError) -> None:
    raise error


def find_audio(
    paths: Iterable[str | os.PathLike[str]],
    *,
    raw: bool = False,
    on_error: Callable[[AudioError], None] = _raise,
) -> list[Path]:
    """List each file once: those named outright, and the audio below each folder, sorted.

    Hidden files and folders are skipped. With `raw`, a folder gives its headerless files
    instead. A folder that gives nothing or cannot be read is an error, which `on_error` may take.
    """
    suffixes = RAW_SUFFIXES if raw else AUDIO_SUFFIXES

    def walk(folder: Path, ancestors: frozenset[Path]) -> Iterator[Path]:
        real = folder.resolve()
        if real in ancestors:  # a link that loops
            return
        try:
            entries = sorted(folder.iterdir())
        except OSError as error:
            on_error(AudioError(f"{folder}: cannot be read: {error.strerror}"))
            return
        for entry in entries:
            if entry.name.startswith("."):
                continue
            if _is_folder(entry):
                yield from walk(entry, ancestors | {real})
            elif entry.suffix.lower() in suffixes:
                yield entry

    found: list[Path] = []
    for path in map(Path, paths):
        files = list(walk(path, frozenset())) if _is_folder(path) else [path]
        if not files:
            on_error(AudioError(f"{path}: the folder holds no audio files"))
        found += files
    return list(dict.fromkeys(found))


# Unlike Path.is_dir it never raises, so a name that is too long fails only when it is read.
_is_folder = os.path.isdir
