"""Write a file whole or not at all, and never over an input."""

from __future__ import annotations

import io
import os
import re
import shutil
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

from smvclass.errors import Error, OutputError

_DESCRIPTOR_FOLDERS = ("/dev/fd", "/proc/self/fd")
_CACHED_BYTES = 16 << 20


@contextmanager
def atomic_write(
    path: str | os.PathLike[str], inputs: Iterable[str | os.PathLike[str]] = ()
) -> Iterator[BinaryIO]:
    """Open `path` so that it changes only if the block ends without an exception.

    A link is followed and an existing file keeps its permissions. Devices, pipes and open
    descriptors such as /dev/stdout cannot be replaced, so they are written directly.
    """
    target = Path(path)
    try:
        if target.is_file():
            _refuse_inputs(target, inputs)
        descriptor = _named_descriptor(target)
        if descriptor is not None:
            # Opening it anew would truncate a file that the shell opened for appending.
            with descriptor_writer(descriptor) as file:
                yield file
        elif not is_replaceable(target):
            with target.open("wb") as file:
                yield file
        else:
            with _replacing(Path(os.path.realpath(target))) as file:
                yield file
    except (BrokenPipeError, Error):
        raise
    except OSError as error:
        raise OutputError(f"cannot write {target}: {error.strerror or error}") from error


def descriptor_writer(descriptor: int) -> BinaryIO:
    """A buffered writer that leaves `descriptor` open."""
    return io.BufferedWriter(_DrainingFile(descriptor, "wb", closefd=False))


def is_replaceable(target: Path) -> bool:
    """Whether `atomic_write` can undo a write: true of a regular file, or of none yet."""
    return _named_descriptor(target) is None and (target.is_file() or not target.exists())


def make_room(target: Path) -> None:
    """Create the folder for a file whose name we chose, and which must replace nothing."""
    if os.path.lexists(target):
        raise OutputError(f"cannot write {target}: it exists; remove it or use another folder")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise OutputError(f"cannot write {target}: {error.strerror}") from error


def printable(text: str) -> str:
    """`text` for people to read, with control characters and undecodable bytes as escapes."""
    text = text.encode("utf-8", "surrogateescape").decode("utf-8", "backslashreplace")
    return escape_controls(text)


def escape_controls(text: str) -> str:
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", lambda control: ascii(control[0])[1:-1], text)


def _refuse_inputs(target: Path, inputs: Iterable[str | os.PathLike[str]]) -> None:
    for source in map(Path, inputs):
        if source.exists() and source.samefile(target):
            raise OutputError(f"cannot write {target}: it would overwrite the input {source}")


def _named_descriptor(target: Path) -> int | None:
    """The descriptor that a name such as /dev/stdout or /dev/fd/3 stands for."""
    if target.is_symlink() and target.parent == Path("/dev"):
        target = target.parent / target.readlink()
    if str(target.parent) in _DESCRIPTOR_FOLDERS and target.name.isdecimal():
        return int(target.name)
    return None


class _DrainingFile(io.FileIO):
    """Sends a large file to disk as it grows, so that it neither fills memory nor stalls fsync."""

    _cached_bytes = 0

    def write(self, data: Any) -> int:
        count = super().write(data)
        self._cached_bytes += count
        if self._cached_bytes > _CACHED_BYTES and hasattr(os, "posix_fadvise"):
            self._cached_bytes = 0
            with suppress(OSError):  # it is only advice
                os.posix_fadvise(self.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
        return count


@contextmanager
def _replacing(target: Path) -> Iterator[BinaryIO]:
    replaces = target.exists()
    if replaces and not target.stat().st_mode & stat.S_IWUSR:
        raise OutputError(f"cannot write {target}: it is read-only")
    draft = target.with_name(f".smvclass-{os.urandom(8).hex()}.part")
    try:
        with io.BufferedWriter(_DrainingFile(str(draft), "xb")) as file:
            if replaces:
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
