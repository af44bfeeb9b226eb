"""What `classify` and `features` share: a row for each frame of each recording."""

from __future__ import annotations

import shutil
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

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
    analysis: Mapping[str, Any]
    columns: Sequence[Column]
    format: str

    @cached_property
    def header(self) -> bytes:
        return csv_header(self.columns) if self.format == "csv" else b""

    def write_rows(self, out: IO[bytes], source: Source) -> None:
        with source.rereadable() as audio:
            blocks = self.analyse(audio(), **self.analysis)
            if self.format == "csv":
                write_csv_rows(out, source.title, blocks, self.columns)
            else:
                write_npy(out, blocks, self.columns)

    def write_own_file(self, job: tuple[Source, Path | None]) -> None:
        source, target = job
        assert target is not None
        with own_output(target) as out:
            out.write(self.header)
            self.write_rows(out, source)

    def hold_rows(self, job: tuple[Source, Path]) -> Path:
        source, path = job
        try:
            with path.open("wb") as out:
                self.write_rows(out, source)
        except OSError as error:  # not an Error, since a full disk should end the batch
            raise OSError(error.errno, error.strerror, f"cannot write {path}") from error
        return path


def write_frames(recordings: Recordings, analyse: Analyse, columns: Sequence[Column]) -> None:
    """`analyse` takes `smvclass.classify`'s arguments, and yields records that hold the columns."""
    table = _Table(analyse, recordings.analysis, columns, recordings.format)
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
            if to_file and len(sources) == 1:
                out.write(table.header)
                only = [(sources[0],)]
                with recordings.results(lambda job: table.write_rows(out, *job), only) as results:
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
