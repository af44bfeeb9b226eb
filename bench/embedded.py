"""Instructions a frame, flash and RAM on a Cortex-M4 and a Cortex-M0, under QEMU.

The tables are Markdown. docs/embedded.md has the method.
"""

import json
from importlib.resources import files

import click
import cortex_m
from cortex_m.measure import Figures, measure, svm_instructions

import smvclass
from smvclass.audio import read

ROWS = {
    "mean": "Instructions a frame, mean",
    "worst": "Instructions a frame, worst",
    "flash": "Flash, bytes",
    "ram": "RAM, bytes",
    "state": "of which state",
    "statics": "of which statics",
    "stack": "of which stack",
    "svm_16x64": "Instructions for an SVM of 16 features by 64 vectors",
}


def table(heading: list[str], rows: dict[str, list[int]]) -> str:
    cells = [heading, *([name, *(f"{n:,}" for n in row)] for name, row in rows.items())]
    first, *others = (max(map(len, column)) for column in zip(*cells, strict=True))
    lines = [[name.ljust(first), *map(str.rjust, row, others)] for name, *row in cells]
    lines.insert(1, ["-" * first, *(":".rjust(width, "-") for width in others)])
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def report(model: str, cores: dict[str, Figures]) -> str:
    totals = {label: [core[key] for core in cores.values()] for key, label in ROWS.items()}
    columns = [(core, kind) for core in cores for kind in ("mean", "worst")]
    stages = {
        stage: [cores[core]["stages"][stage][kind] for core, kind in columns]
        for stage in cores["cortex-m4"]["stages"]
    }
    heading = ["Instructions by stage", *map(" ".join, columns)]
    return f"{table([f'`{model}`', *cores], totals)}\n\n{table(heading, stages)}"


@click.command(help=__doc__)
@click.option("--model", default="default", show_default=True, help="A bundled name or a file.")
@click.option("--audio", metavar="FILE", help="A recording.  [default: the bundled demo]")
@click.option("--json", "as_json", is_flag=True, help="Print JSON in place of the tables.")
def main(model: str, audio: str | None, as_json: bool) -> None:
    if missing := cortex_m.missing_tools():
        raise click.ClickException(f"not installed: {', '.join(missing)}; see docs/embedded.md")
    try:
        loaded = smvclass.Model.load(model)
        pcm = read(audio or str(files("smvclass") / "data/demo.flac"))
        if len(pcm) == 0:
            raise click.ClickException(f"{audio} holds no samples")
        cores = {
            core: measure(loaded, core, pcm) | {"svm_16x64": svm_instructions(core)}
            for core in cortex_m.BOARDS
        }
    except (smvclass.Error, cortex_m.TargetError) as error:
        raise click.ClickException(str(error)) from None
    click.echo(json.dumps(cores, indent=2) if as_json else report(model, cores))


if __name__ == "__main__":
    main()
