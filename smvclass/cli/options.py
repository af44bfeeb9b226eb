"""Options and the progress bar that several commands share. Each option is a decorator."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any, TypeVar

import click

from ..api import MIN_PAUSE_MS
from ..audio import RAW_FORMATS
from ..model.model import BUNDLED
from ..settings import MAX_LOOKAHEAD_MS

T = TypeVar("T")
Command = TypeVar("Command", bound=Callable[..., Any])

MODEL_HELP = f"A model file, or one of {', '.join(BUNDLED)}."

model = click.option(
    "-m", "--model", default="default", show_default=True, metavar="MODEL", help=MODEL_HELP
)
models = click.option(
    "-m",
    "--model",
    "models",
    multiple=True,
    default=["default"],
    show_default=True,
    metavar="MODEL",
    help=f"{MODEL_HELP} Repeat it to compare models.",
)
gamma = click.option("--gamma", type=float, help="The SVM's gamma, in place of the model's own.")
bias = click.option(
    "--bias", type=float, default=0.0, help="Above zero favours speech, below zero music."
)
channel = click.option(
    "--channel",
    type=click.IntRange(min=0),
    metavar="N",
    help="Use this channel alone, counting from 0.",
)
raw = click.option(
    "--raw",
    type=click.Choice(list(RAW_FORMATS), case_sensitive=False),
    help="The encoding of audio with no header. Needs --rate.",
)
rate = click.option("--rate", type=int, metavar="HZ", help="The rate of audio with no header.")
jobs = click.option(
    "-j",
    "--jobs",
    type=click.IntRange(min=1),
    metavar="N",
    help="Files to work on at once.  [default: all cores]",
)
min_pause = click.option(
    "--min-pause-ms",
    type=click.IntRange(min=0),
    default=MIN_PAUSE_MS,
    show_default=True,
    metavar="MS",
    help="A shorter pause counts as part of the sound before it.",
)


def folder(*names: str, help: str) -> Callable[[Command], Command]:
    kind = click.Path(file_okay=False, readable=False, path_type=Path)
    return click.option(*names, type=kind, metavar="DIR", help=help)


def names(*flags: str, help: str) -> Callable[[Command], Command]:
    """A list, given with commas or by repeating the option."""

    def split(_: click.Context, __: click.Parameter, values: Iterable[str]) -> list[str]:
        return [name for value in values for name in value.replace(",", " ").split()]

    return click.option(*flags, multiple=True, callback=split, metavar="NAME,...", help=help)


def stacked(*decorators: Callable[[Any], Any]) -> Callable[[Command], Command]:
    """Several options as one, in this order in the help."""

    def decorate(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def analysis(lookahead_ms: int) -> Callable[[Command], Command]:
    """The keywords of `smvclass.classify`, but for the model."""
    return stacked(lookahead(lookahead_ms), bias, gamma, channel, raw, rate)


def lookahead(default_ms: int | None = 0) -> Callable[[Command], Command]:
    """Gives the parameter `lookahead_ms`."""
    return click.option(
        "--lookahead-ms",
        type=click.IntRange(0, MAX_LOOKAHEAD_MS),
        default=default_ms,
        show_default=True,
        metavar="MS",
        help="How much later audio a label may depend on.",
    )


def output(
    help: str = "Write to this file instead of standard output.", **settings: Any
) -> Callable[[Command], Command]:
    """Gives the parameter `output`, a Path. `settings` go to `click.option`."""
    kind = click.Path(dir_okay=False, readable=False, path_type=Path)
    return click.option("-o", "--output", type=kind, help=help, **settings)


def progress(
    items: Iterable[T], total: int | None = None, unit: str = "file", description: str | None = None
) -> Iterator[T]:
    """`items`, with a bar on standard error if that is a terminal and they are several."""
    if total == 1 or not sys.stderr.isatty():
        yield from items
        return
    from tqdm import tqdm

    tqdm.monitor_interval = 0  # no thread, since workers may yet be forked
    yield from tqdm(items, description, total, leave=False, unit=unit, miniters=1)


def above_progress() -> AbstractContextManager[object]:
    """Lifts any bar off the terminal while lines are written."""
    if "tqdm" not in sys.modules or not sys.stderr.isatty():
        return nullcontext()
    from tqdm import tqdm

    return tqdm.external_write_mode()
