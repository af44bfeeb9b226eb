"""`smvclass export`"""

from __future__ import annotations

import shlex

import click

from . import options

out = click.option(
    "-o", "--out", required=True, metavar="DIR", help="The folder to write or update."
)


@click.command()
@options.model
@out
def command(model: str, out: str) -> None:
    """Write a model and the core as a folder of C.

    It holds the sources, the model as const data, an example, a self-test and build files. Your
    own files in DIR, and any that you changed, are never replaced.
    """
    from ..export import export

    export(model, out)
    click.echo(f"Wrote {out}. Test it with: make -C {shlex.quote(out)} test", err=True)
