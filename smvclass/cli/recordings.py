"""What `segment`, `classify` and `features` share: many recordings in, ordered results out."""

from __future__ import annotations

import sys
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

import click

from .. import batch, settings
from ..audio.samples import check_rate
from ..errors import Error
from ..model import Model
from ..output import atomic_write, make_room
from . import options
from .source import Source, find_sources, output_stems
from .streams import describe, open_output

Job = TypeVar("Job", bound=tuple[Source, *tuple[Any, ...]])
Value = TypeVar("Value")

SUFFIXES = {"table": ".txt", "audacity": ".txt", "csv": ".csv", "json": ".json", "npy": ".npy"}
_FORMAT_OF_SUFFIX = {suffix: format for format, suffix in SUFFIXES.items() if suffix != ".txt"}


def batch_options(formats: Sequence[str], lookahead_ms: int) -> Callable[[Any], Any]:
    """The parameters of `Recordings`."""
    return options.stacked(
        click.argument("files", nargs=-1, required=True, metavar="FILE..."),
        click.option(
            "-f",
            "--format",
            type=click.Choice(formats, case_sensitive=False),
            help=f"[default: by the output's extension, else {formats[0]}]",
        ),
        options.output(),
        options.folder("--output-dir", help="Write one result for each recording in this folder."),
        options.model,
        options.analysis(lookahead_ms),
        options.jobs,
    )


class Recordings:
    """A command's inputs and settings. A bad setting is refused once, before any work."""

    def __init__(
        self,
        formats: Sequence[str],
        *,
        files: Sequence[str],
        format: str | None,
        output: Path | None,
        output_dir: Path | None,
        model: str,
        jobs: int | None,
        **analysis: Any,
    ) -> None:
        if output and output_dir:
            raise click.UsageError("give --output or --output-dir, not both")
        implied = _FORMAT_OF_SUFFIX.get(output.suffix.lower()) if output else None
        self.format = format or implied or formats[0]
        if self.format not in formats:
            raise click.UsageError(f"this command writes {' or '.join(formats)}, not {implied}")
        self.model = Model.load(model)
        settings.gamma_q24(self.model, analysis["gamma"])
        settings.bias_q16(analysis["bias"])
        if analysis["rate"] is not None:
            check_rate(analysis["rate"])
        elif analysis["raw"]:
            raise click.UsageError("--raw needs --rate, such as --rate 8000")
        self.reading: Mapping[str, Any] = {n: analysis.pop(n) for n in ("rate", "channel", "raw")}
        self.analysis: Mapping[str, Any] = {"model": self.model, **analysis}
        self.output, self.output_dir = output, output_dir
        self._failures = self._successes = 0
        self.sources = find_sources(files, bool(self.reading["raw"]), self._report)
        self._inputs = [model, *(source.path for source in self.sources)]
        self._workers = 1 if any(source.is_stream for source in self.sources) else jobs
        if self.format in ("audacity", "npy") and len(self.sources) > 1 and not output_dir:
            raise click.UsageError(
                f"the {self.format} format holds one recording, but there are "
                f"{len(self.sources)}: use --output-dir, or --format csv"
            )

    @cached_property
    def stems(self) -> list[str]:
        return output_stems(self.sources)

    def own_outputs(self) -> Sequence[Path | None]:
        """Each recording's file under --output-dir."""
        if self.output_dir is None:
            return [None] * len(self.sources)
        return [self.output_dir / (stem + SUFFIXES[self.format]) for stem in self.stems]

    @contextmanager
    def joint_output(self) -> Iterator[BinaryIO]:
        """Left as it was if no recording gives a result."""
        with open_output(self.output, self._inputs) as file:
            yield file
            if not self._successes:
                self.finish()

    def results(
        self, function: Callable[[Job], Value], jobs: Sequence[Job]
    ) -> closing[Generator[Value, None, None]]:
        """The values, in order. Each failure is reported in its place."""
        return closing(self._results(function, jobs))

    def _results(
        self, function: Callable[[Job], Value], jobs: Sequence[Job]
    ) -> Generator[Value, None, None]:
        outcomes = batch.run(function, jobs, jobs=self._workers, file_of=lambda job: job[0].path)
        with closing(outcomes):
            for outcome in options.progress(outcomes, len(jobs)):
                if outcome.error is None:
                    self._successes += 1
                    with options.above_progress():
                        yield outcome.result()
                else:
                    self._report(outcome.error)

    def _report(self, error: Error) -> None:
        self._failures += 1
        with options.above_progress():
            click.echo(f"Error: {describe(error)}", err=True)

    def finish(self) -> None:
        """Exits with status 1 if anything failed."""
        if self._failures:
            if (total := self._failures + self._successes) > 1:
                click.echo(f"{self._failures} of {total} inputs failed.", err=True)
            sys.exit(1)


@contextmanager
def own_output(target: Path) -> Iterator[BinaryIO]:
    """One recording's file under --output-dir."""
    make_room(target)
    with atomic_write(target) as file:
        yield file
