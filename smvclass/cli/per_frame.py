"""What `classify` and `features` share: a row for each frame of each recording."""

from __future__ import annotations

import os
import shutil
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile, gettempdir
from typing import IO, Any

import numpy as np

from ..audio import read_blocks
from ..audio.samples import BLOCK_SAMPLES, Pcm
from ..errors import OutputError
from ..frame_table import Column, csv_header, write_csv_rows, write_npy
from ..output import is_replaceable
from ..record import Records
from .recordings import Recordings, own_output
from .source import Source
from .streams import is_stdout

Analyse = Callable[..., Iterator[Records]]


@dataclass(frozen=True)
class _Table:
    analyse: Analyse
    reading: Mapping[str, Any]
    analysis: Mapping[str, Any]
    columns: Sequence[Column]
    format: str

    @cached_property
    def header(self) -> bytes:
        return csv_header(self.columns) if self.format == "csv" else b""

    def write(self, out: IO[bytes], source: Source, header: bytes, hold: bool = False) -> None:
        with source.rereadable() as audio:
            read = read_blocks(audio(), **self.reading)
            with _held(read) if hold else nullcontext(read) as pcm:
                out.write(header)
                blocks = self.analyse(pcm, **self.analysis)
                if self.format == "csv":
                    write_csv_rows(out, source.title, blocks, self.columns)
                else:
                    write_npy(out, blocks, self.columns)

    def write_own_file(self, job: tuple[Source, Path | None]) -> None:
        source, target = job
        assert target is not None
        with own_output(target) as out:
            self.write(out, source, self.header)

    def hold_rows(self, job: tuple[Source, Path]) -> Path:
        source, path = job
        with _naming(path), path.open("wb") as out:
            self.write(out, source, b"")
        return path


@contextmanager
def _naming(temporary: str | Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:  # not an Error, since a full disk should end the batch
        raise OSError(error.errno, error.strerror, f"cannot write {temporary}") from error


@contextmanager
def _held(blocks: Iterable[Pcm]) -> Iterator[Iterator[Pcm]]:
    """The same samples, once all are known to be readable. Rows could take nine times the room."""
    with TemporaryFile(buffering=0) as file:
        with (
            _naming(f"a file in {gettempdir()}"),
            os.fdopen(file.fileno(), "wb", closefd=False) as out,
        ):
            out.writelines(block.data for block in blocks)
        file.seek(0)
        chunks = iter(partial(file.read, 2 * BLOCK_SAMPLES), b"")
        yield (np.frombuffer(chunk, np.int16) for chunk in chunks)


def write_frames(recordings: Recordings, analyse: Analyse, columns: Sequence[Column]) -> None:
    """`analyse` takes blocks of samples and the settings, and yields records with the columns."""
    table = _Table(analyse, recordings.reading, recordings.analysis, columns, recordings.format)
    sources, output = recordings.sources, recordings.output
    if recordings.output_dir:
        jobs = list(zip(sources, recordings.own_outputs(), strict=True))
        with recordings.results(table.write_own_file, jobs) as results:
            deque(results, maxlen=0)
    else:
        to_file = output is not None and not is_stdout(output) and is_replaceable(output)
        with recordings.joint_output() as out:
            if recordings.format == "npy" and out.isatty():
                raise OutputError("npy is not text: use --output, or a pipe")
            if len(sources) == 1 and (to_file or recordings.format == "csv"):  # npy has to seek
                write = partial(table.write, out, header=table.header, hold=not to_file)
                with recordings.results(lambda job: write(*job), [(sources[0],)]) as results:
                    deque(results, maxlen=0)
            else:
                beside = output.resolve().parent if output and to_file else None
                _write_joined(recordings, table, out, beside)
    recordings.finish()


def _write_joined(recordings: Recordings, table: _Table, out: IO[bytes], disk: Path | None) -> None:
    """Rows wait on disk, so that they come in order and a recording that breaks off gives none."""
    with TemporaryDirectory(prefix=".smvclass-", dir=disk) as folder:
        jobs = [(source, Path(folder, str(n))) for n, source in enumerate(recordings.sources)]
        with recordings.results(table.hold_rows, jobs) as results:
            for index, path in enumerate(results):
                if index == 0:
                    out.write(table.header)
                with path.open("rb") as rows:
                    shutil.copyfileobj(rows, out)
                out.flush()
                path.unlink()
