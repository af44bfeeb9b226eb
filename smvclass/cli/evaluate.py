"""`smvclass evaluate`."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

import click

from ..model import BUNDLED
from . import options
from .labelled import files_read, labelled_audio, numbers
from .streams import open_output


@click.command("evaluate")
@options.models
@numbers("--gamma", help="The SVM's gamma, or several to sweep.")
@numbers("--bias", help="Above zero favours speech; several to sweep.")
@options.lookahead(0)
@click.option(
    "--pauses",
    type=click.Choice(["auto", "skip", "count"]),
    default="auto",
    show_default=True,
    help="Whether pauses within speech and music are scored. auto skips them only in files that "
    "have one label throughout, such as a folder's.",
)
@click.option("--oracle", is_flag=True, help="Also let the true class guide an adaptive gamma.")
@click.option("--by-file", is_flag=True, help="Add a row for each file. JSON always has them.")
@click.option(
    "-f",
    "--format",
    "form",
    type=click.Choice(["table", "json"], case_sensitive=False),
    help="[default: table, or json if the output is named so]",
)
@options.output()
@labelled_audio
def command(
    data: tuple[Path, ...],
    labels: Path | None,
    models: tuple[str, ...],
    bias: list[float] | None,
    by_file: bool,
    form: str | None,
    output: Path | None,
    **settings: Any,
) -> None:
    """Score models on labelled audio.

    DATA is recordings or folders of them. Each takes its labels from --labels, from a label track
    or table of the same name beside it, or from a folder called speech, music or silence.
    """
    from ..evaluation.run import evaluate, recordings_in
    from ..evaluation.table import format_table

    recordings = recordings_in(data, labels, settings["raw"])
    inputs = [*files_read(recordings), *(Path(name) for name in models if name not in BUNDLED)]
    with open_output(output, inputs) as file:
        results = evaluate(
            recordings, models, bias=bias or 0.0, progress=options.progress, **settings
        )
        if form == "json" or (not form and output and output.suffix.lower() == ".json"):
            text = json.dumps([result.as_dict() for result in results], indent=1) + "\n"
        else:
            text = format_table(results, by_file)
        file.write(text.encode())
