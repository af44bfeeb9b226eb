"""The `smvclass` command. Each subcommand is the `command` of the module of its name."""

from __future__ import annotations

from importlib import import_module
from typing import Any

import click

from ..errors import Error

COMMANDS = (
    *("segment", "classify", "features", "plot", "train", "evaluate"),
    *("export", "vectors", "info", "demo"),
)


class _LazyGroup(click.Group):
    """Imports only the subcommand that runs, and reports our errors without a traceback."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f".{cmd_name}", __name__).command if cmd_name in COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except Error as error:
            raise click.ClickException(str(error)) from None


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="smvclass")
def main() -> None:
    """Label audio as speech, music or silence."""
