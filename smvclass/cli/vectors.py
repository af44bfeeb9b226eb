"""`smvclass vectors`"""

from __future__ import annotations

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

import click

from . import export, options

if TYPE_CHECKING:
    from ..vectors import Report


@click.group()
def command() -> None:
    """Write golden vectors, or check a port against them."""


@command.command()
@export.out
@options.model
@click.option("--frames", type=int, help="Length of the generated signal.  [default: 1500]")
@click.option("--seed", type=int, help="Seed of the generated signal.  [default: 0]")
@click.option("--audio", metavar="FILE", help="Your own audio, in place of the generated signal.")
@options.raw
@options.rate
@options.channel
@click.option(
    "--control",
    type=click.File(encoding="utf-8-sig", errors="replace"),
    help="A control track: lines of SAMPLE EVENT [VALUE].",
)
@options.names(
    "--stage", "stages", help="Also write these stages' inputs, or 'all', for use alone."
)
@click.option("--c-arrays", is_flag=True, help="Also write those stages, or all, as C headers.")
def write(out: str, control: TextIO | None, **settings: Any) -> None:
    """Write a model's input and every stage's expected output."""
    from .. import vectors

    given = {name: value for name, value in settings.items() if value is not None}
    own_audio = "audio" in given
    for name in given.keys() & (("frames", "seed") if own_audio else ("raw", "rate", "channel")):
        raise click.UsageError(f"--{name} {'does not go with' if own_audio else 'needs'} --audio")
    if given.get("audio") == "-":
        given["audio"] = sys.stdin.buffer
    events = vectors.control.parse(control.read()) if control else None
    written = vectors.write(out, events=events, **given)
    click.echo(f"Wrote {len(written)} frames to {out}.", err=True)


def _tolerances(_: click.Context, __: click.Parameter, texts: tuple[str, ...]) -> dict[str, float]:
    try:
        return {name or "all": float(n) for name, _, n in (t.rpartition("=") for t in texts)}
    except ValueError:
        raise click.BadParameter("expected a number or NAME=NUMBER, such as lpc=2") from None


def _show(report: Report) -> None:
    click.echo(f"{'stage':<10} {'values':>9} {'compared':>9} {'differing':>9}  largest error")
    for name, stage in report.stages.items():
        largest = f"{stage.largest_error:.12g}" if stage.compared else "-"
        counts = f"{stage.values:>9} {stage.compared:>9} {stage.differing:>9}"
        click.echo(f"{name:<10} {counts}  {largest}")


@command.command()
@click.argument("folder", metavar="SET", type=click.Path(path_type=Path))
@click.argument("dump", required=False)
@click.option(
    "--tolerance",
    "tolerances",
    multiple=True,
    metavar="[NAME=]STEPS",
    callback=_tolerances,
    help="Allowed error in steps of the integer: for one value, one stage or all. Repeatable.",
)
@click.option("--whole", is_flag=True, help="Fail if the dump lacks any value.")
def check(folder: Path, dump: str | None, tolerances: dict[str, float], whole: bool) -> None:
    """Name the first frame, stage and value at which DUMP differs from SET.

    DUMP is a STAGE.out file, a CSV table, or a folder of those, and may hold any part of the set.
    Without it, this installation's core is checked, and SET may be a folder of sets. The exit
    status is 1 if anything differs.
    """
    from .. import vectors

    inner = sorted(path.parent for path in folder.glob("*/layout.txt"))
    sets = [folder] if dump is not None or (folder / "layout.txt").exists() else inner or [folder]
    passed = True
    for path in sets:
        report = vectors.check(path, dump, tolerances)
        if dump is not None or not report:
            _show(report)
        compared = sum(stage.compared for stage in report.stages.values())
        values = sum(stage.values for stage in report.stages.values())
        if not report:
            verdict = f"FAIL {path}: first difference at {report.first}"
        elif report.whole:
            verdict = f"PASS {path}: all {values} values agree"
        else:
            verdict = f"{'FAIL' if whole else 'PASS'} {path}: the dump is partial; "
            verdict += f"the {compared} values that it holds, of {values}, agree"
        click.echo(verdict)
        passed &= verdict.startswith("PASS")
    if not passed:
        raise SystemExit(1)
