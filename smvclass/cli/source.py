"""A recording as it is named on the command line."""

from __future__ import annotations

import os
import stat
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any, NamedTuple

from ..audio import find_audio
from ..audio.source import open_seekable
from ..errors import ArgumentError, AudioError

STDIN = "-"


class Source(NamedTuple):
    name: str  # as it was typed, or found in a folder

    @property
    def path(self) -> str:
        """What an output must not replace."""
        return "/dev/stdin" if self.name == STDIN else self.name

    @property
    def title(self) -> str:
        """What results and messages call it."""
        return "stdin" if self.name == STDIN else self.name

    @property
    def is_stream(self) -> bool:
        """Whether only this process can read it, and perhaps only once."""
        if self.path.startswith(("/dev/stdin", "/dev/fd/", "/proc/self/")):
            return True
        try:
            return stat.S_ISFIFO(Path(self.name).stat().st_mode)
        except OSError:
            return False

    @contextmanager
    def rereadable(self) -> Iterator[Callable[[], str | IO[bytes]]]:
        """Yields a function that gives the audio from its start."""
        if not self.is_stream:
            yield lambda: self.name
            return
        if self.name == STDIN and (sys.stdin is None or sys.stdin.isatty()):
            raise AudioError("no audio is piped to standard input")
        with ExitStack() as stack:
            try:
                stream = sys.stdin.buffer if self.name == STDIN else self.name
                file: Any = stack.enter_context(open_seekable(stream))
            except OSError as error:
                raise AudioError(f"{self.title}: cannot be read: {error.strerror}") from error
            getattr(file, "raw", file).name = self.title  # for the decoder's messages

            def rewound() -> Any:
                file.seek(0)
                return file

            yield rewound


def find_sources(
    arguments: Iterable[str], raw: bool, on_error: Callable[[AudioError], None]
) -> list[Source]:
    """Each file once, in the order given, with folders expanded."""
    found: dict[object, str] = {}
    for argument in arguments:
        if not argument:  # an unset shell variable must not stand for the current folder
            on_error(AudioError("a file name is empty"))
        elif argument == STDIN:
            found[STDIN] = STDIN
        else:
            for path in find_audio([argument], raw=raw, on_error=on_error):
                found.setdefault(path, argument if path == Path(argument) else str(path))
    return list(map(Source, found.values()))


def output_stems(sources: Sequence[Source]) -> list[str]:
    """A distinct relative name for each source's results, in the sources' own folder layout."""
    paths = [Path(os.path.normpath(Path(s.name).absolute())) for s in sources if s.name != STDIN]
    root = os.path.commonpath([path.parent for path in paths] or [Path()])
    names = [path.relative_to(root) for path in paths]
    if Source(STDIN) in sources:
        names.insert(sources.index(Source(STDIN)), Path(Source(STDIN).title))
    # Without regard to case, which some disks ignore.
    uses = Counter(str(name.with_suffix("")).lower() for name in names)
    stems = [
        str(name if uses[str(name.with_suffix("")).lower()] > 1 else name.with_suffix(""))
        for name in names
    ]
    for stem, count in Counter(stems).items():
        if count > 1:
            raise ArgumentError(f"two inputs would both be written as {stem}")
    return stems
