"""Open a path or adopt a binary file, as something that the decoder can seek in."""

from __future__ import annotations

import io
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import IO

from smvclass.errors import ArgumentError


def name_of(source: object) -> str:
    """What to call `source` in a message."""
    name = source if isinstance(source, str | os.PathLike) else getattr(source, "name", None)
    return os.fsdecode(name) if isinstance(name, str | os.PathLike) else "<input>"


@contextmanager
def open_seekable(source: str | os.PathLike[str] | IO[bytes]) -> Iterator[IO[bytes]]:
    """Yield a seekable file whose audio starts at offset 0. A caller's file stays open."""
    with ExitStack() as stack:
        file: IO[bytes]
        if isinstance(source, str | os.PathLike):
            named = stack.enter_context(io.FileIO(source))
            # Reopened without its name, so that the content alone decides the format.
            file = stack.enter_context(os.fdopen(named.fileno(), "rb", closefd=False))
        elif isinstance(source, io.TextIOBase):
            raise ArgumentError(f"{name_of(source)} is open as text; open it with mode 'rb'")
        elif hasattr(source, "read"):
            file = source
        else:
            raise ArgumentError(
                f"audio must be a path, a binary file or a NumPy array, not {type(source).__name__}"
            )
        if not (hasattr(file, "seekable") and file.seekable() and file.tell() == 0):
            # M4A keeps its index at the end, and a length can only be checked against a size.
            spool = stack.enter_context(tempfile.TemporaryFile())
            shutil.copyfileobj(file, spool)
            spool.flush()
            file = stack.enter_context(os.fdopen(spool.fileno(), "rb", closefd=False))
            file.seek(0)
        yield file
