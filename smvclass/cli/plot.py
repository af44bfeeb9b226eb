"""smvclass plot"""

from __future__ import annotations

import math
import warnings
from pathlib import Path
from typing import Any

import click

from ..api import SEGMENT_LOOKAHEAD_MS
from ..labels import read_labels
from ..labels.times import parse_seconds
from ..output import printable
from ..plot import figure
from . import options
from .source import Source, output_stems
from .streams import is_stdout, open_output

_FORMATS = ("png", "svg", "pdf", "jpg", "jpeg", "webp")


def _seconds(_: click.Context, parameter: click.Parameter, text: str | None) -> float:
    if text is None:
        return math.inf if parameter.name == "end" else 0.0
    try:
        return parse_seconds(text, set())
    except ValueError as error:
        raise click.BadParameter(str(error)) from None


@click.command("plot")
@click.argument("file", type=click.Path(dir_okay=False, readable=False, allow_dash=True))
@options.output("A PNG, SVG, PDF, JPEG or WebP file.  [default: NAME-plot.png]")
@options.models
@click.option("--truth", metavar="LABELS", help="A label file to show above the model's labels.")
@options.names("--features", help="Outputs of the first model to show, as `features` names them.")
@click.option("--start", callback=_seconds, metavar="TIME", help="In seconds, m:ss or h:mm:ss.")
@click.option("--end", callback=_seconds, metavar="TIME", help="Likewise.")
@options.analysis(SEGMENT_LOOKAHEAD_MS)
@options.min_pause
def command(
    file: str, output: Path | None, models: list[str], truth: str | None, **settings: Any
) -> None:
    """Draw the spectrogram, labels and score on one time axis.

    FILE is a recording, or - for standard input.
    """
    source = Source(file)
    target = output or Path(f"{output_stems([source])[0]}-plot.png")
    format = target.suffix[1:].lower() or "png"
    if format not in _FORMATS:
        raise click.UsageError(f"a plot's name ends in one of {', '.join(_FORMATS)}, not {format}")
    spans = None if truth is None else read_labels(truth, None if source.is_stream else file)
    inputs = [source.path, *models, *([truth] if truth else [])]
    with open_output(target, inputs) as out, source.rereadable() as audio:
        if is_stdout(target) and out.isatty():
            raise click.UsageError("a picture is not text: name a file, or use a pipe")
        drawn = figure(audio(), models=models, truth=spans, title=source.title, **settings)
        from matplotlib import rc_context

        with rc_context({"svg.fonttype": "none"}), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not")
            drawn.savefig(out, format=format)
    if output is None:
        click.echo(printable(str(target)))
