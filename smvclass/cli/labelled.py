"""What `train` and `evaluate` share: labelled audio, and options that take lists."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from .options import Command, channel, jobs, rate, raw

if TYPE_CHECKING:
    from ..labels import Recording


def labelled_audio(command: Command) -> Command:
    """Gives the parameters `data`, `labels`, `channel`, `raw`, `rate` and `jobs`."""
    data = click.argument("data", nargs=-1, type=click.Path(path_type=Path))
    labels = click.option(
        "--labels",
        type=click.Path(dir_okay=False, path_type=Path),
        help="A label track or table, in place of folder names and the files beside the audio.",
    )
    return data(labels(channel(raw(rate(jobs(command))))))


def files_read(recordings: Iterable[Recording]) -> set[Path]:
    return {path for r in recordings for path in (r.path, r.source) if path is not None}


def numbers(*names: str, help: str) -> Callable[[Command], Command]:
    """An option of numbers, listed with commas or by repeating it. None if it is not given."""

    def parse(_: click.Context, __: click.Parameter, texts: tuple[str, ...]) -> list[float] | None:
        words = ",".join(texts).replace(",", " ").split()
        try:
            values = [float(word) for word in words]
        except ValueError:
            values = []
        if texts and not (values and all(map(math.isfinite, values))):
            raise click.BadParameter(f"{','.join(texts)!r} is not a list such as 0.05,0.1,0.2")
        return values or None

    return click.option(*names, multiple=True, callback=parse, metavar="X[,X...]", help=help)
