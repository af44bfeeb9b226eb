"""Where results and messages go."""

from __future__ import annotations

import io
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from ..audio.find import AUDIO_SUFFIXES, RAW_SUFFIXES
from ..errors import Error, OutputError
from ..output import atomic_write, descriptor_writer, printable


def is_stdout(path: Path | None) -> bool:
    return path is None or str(path) == "-"


@contextmanager
def open_output(
    path: Path | None, inputs: Iterable[str | os.PathLike[str]] = ()
) -> Iterator[BinaryIO]:
    """Standard output for None or `-`, and else a file that is written whole or not at all."""
    if path is not None and not is_stdout(path):
        # As in `-o *.wav`, where the first recording would be lost without being an input.
        if path.suffix.lower() in AUDIO_SUFFIXES | RAW_SUFFIXES:
            raise OutputError(f"cannot write {path}: the result is not audio; use another name")
        with atomic_write(path, inputs) as file:
            yield file
        return
    if sys.stdout is None:
        raise OutputError("cannot write the result: standard output is closed")
    try:
        buffer = sys.stdout.buffer  # raw under -u, where writes may fall short
        if isinstance(buffer, io.RawIOBase) or isinstance(getattr(buffer, "raw", None), io.FileIO):
            sys.stdout.flush()
            with descriptor_writer(buffer.fileno()) as file:
                yield file
        else:
            yield buffer
            buffer.flush()
    except (BrokenPipeError, Error):
        raise
    except OSError as error:
        raise OutputError(f"cannot write the result: {describe(error)}") from error


def describe(error: Exception) -> str:
    """The cause, safe to show on a terminal."""
    text = str(error)
    if isinstance(error, OSError) and error.strerror:
        text = f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return "\n".join(map(printable, text.split("\n")))
