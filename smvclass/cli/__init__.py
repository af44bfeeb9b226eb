"""The `smvclass` command. Each subcommand is the `command` of the module of its name."""

from __future__ import annotations

import atexit
import os
import signal
import sys
from contextlib import suppress
from importlib import import_module
from typing import Any

import click

from ..errors import Error
from .streams import describe

COMMANDS = (
    *("segment", "classify", "features", "plot", "train", "evaluate"),
    *("export", "vectors", "info", "demo"),
)
_BY_SIGNAL = 128  # plus its number: the exit status that a shell shows
_SIGPIPE = 13


class _LazyGroup(click.Group):
    """Imports only the subcommand that runs, and reports our errors without a traceback."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f".{cmd_name}", __name__).command if cmd_name in COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            sys.exit(_BY_SIGNAL + signal.SIGINT)
        except BrokenPipeError:
            sys.exit(_BY_SIGNAL + _SIGPIPE)
        except (Error, OSError) as error:
            raise click.ClickException(describe(error)) from None

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        """Runs as a process of its own, which removes its unfinished files if it is told to end."""
        status: list[object] = []
        atexit.register(_finish, status)  # the first to register is the last to run
        for name in ("SIGTERM", "SIGHUP"):
            number = getattr(signal, name, None)
            if number and signal.getsignal(number) == signal.SIG_DFL:
                signal.signal(number, lambda number, _: sys.exit(_BY_SIGNAL + number))
        try:
            return super().__call__(*args, **kwargs)
        except SystemExit as end:
            status.append(end.code)
            raise


def _finish(status: list[object]) -> None:
    if not any(status):
        return
    with suppress(OSError, AttributeError):
        sys.stdout.close()  # or Python would report a failed write for a second time
    if isinstance(status[0], int) and status[0] > _BY_SIGNAL and os.name == "posix":
        # A shell stops its loop or script only if the command died of the signal.
        signal.signal(status[0] - _BY_SIGNAL, signal.SIG_DFL)
        signal.raise_signal(status[0] - _BY_SIGNAL)


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="smvclass")
def main() -> None:
    """Label audio as speech, music or silence."""
