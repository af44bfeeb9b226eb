"""`smvclass train`."""

from __future__ import annotations

import dataclasses
import re
from pathlib import Path
from typing import Any

import click

from ..model import BUNDLED, Mmcd, Model
from . import options
from .labelled import files_read, labelled_audio, numbers
from .streams import is_stdout, open_output


def _ranges(_: click.Context, __: click.Parameter, text: str | None) -> Any:
    if text is None:
        return None
    words = re.sub(r"\s*[-:]\s*", "-", text).replace(",", " ").split()
    if not words or not all(re.fullmatch(r"[0-9]{1,9}(-[0-9]{1,9})?", word) for word in words):
        raise click.BadParameter(f"{text!r} is not a list such as 30-150,50-250")
    return [(int(word.split("-")[0]), int(word.split("-")[-1])) for word in words]


@click.command("train")
@click.option(
    "-o",
    "--out",
    "--output",
    "output",
    type=click.Path(dir_okay=False, readable=False, path_type=Path),
    required=True,
    help="The model file to write.",
)
@options.names(
    "--features",
    help="Any of the sets smv, mmcd and context, and the names that `features` prints.  "
    "[default: the base model's]",
)
@click.option(
    "--head",
    type=click.Choice(["budget", "svc", "gmm"], case_sensitive=False),
    help="An SVM of few vectors, a full SVC or Gaussian mixtures.  [default: budget]",
)
@click.option(
    "--base",
    metavar="MODEL",
    help="The model whose front end and decision are kept.  [default: default, or svm or mmcd "
    "for features that need no context]",
)
@click.option("--vectors", type=int, metavar="N", help="The budget of support vectors.")
@click.option("--components", type=int, metavar="N", help="Gaussians a class.  [default: 2]")
@numbers("-C", "--C", "C", help="The SVM's C, or several to search.")
@numbers("--gamma", help="Its gamma on standardised features, or several to search.")
@click.option("--search", is_flag=True, help="Search a standard grid of C and gamma.")
@click.option(
    "--adapt/--no-adapt", default=None, help="Choose an adaptive gamma on validation data."
)
@click.option(
    "--mmcd-ranges",
    callback=_ranges,
    metavar="D1-D2[,...]",
    help="Lags in ms; a single one gives the mean cepstral distance.  [default: the paper's six]",
)
@click.option("--mmcd-hop-ms", type=int, metavar="10|20", help="[default: 10]")
@click.option("--mmcd-order", type=int, metavar="N", help="Cepstral coefficients.  [default: 12]")
@click.option("--mmcd-window-ms", type=int, metavar="MS", help="[default: 1000]")
@click.option(
    "--folds",
    type=int,
    metavar="N",
    help="Folds to cross-validate on, or 0 for none.  [default: 5, or as many as there can be]",
)
@click.option(
    "--group-by",
    type=click.Choice(["file", "folder", "span"]),
    default="file",
    show_default=True,
    help="What stays within one fold. Use folder if each speaker or artist has one.",
)
@click.option(
    "--refit-context", is_flag=True, help="Refit the context stage too. Needs smvclass[context]."
)
@click.option("--max-frames", type=int, metavar="N", help="The most frames to fit the head on.")
@click.option("--seed", type=int, default=0, show_default=True, help="For every random choice.")
@labelled_audio
def command(data: tuple[Path, ...], labels: Path | None, output: Path, **settings: Any) -> None:
    """Fit a model on labelled audio.

    With no options, this refits the default model's head. DATA is labelled as for `evaluate`.
    Recordings of silence or noise fill the gaps of the programmes that it splices.
    """
    from ..evaluation.run import recordings_in
    from ..training import report, train

    names = ("ranges", "hop_ms", "order", "window_ms")
    mmcd = {name: value for name in names if (value := settings.pop(f"mmcd_{name}")) is not None}
    if mmcd:
        start = Model.load(settings["base"]).mmcd if settings["base"] else Mmcd()
        hop_ms = mmcd.get("hop_ms", start.hop_ms)
        # The paper's lags are odd multiples of 10 ms, so a 20 ms hop takes the next ones up.
        usual = [[lag + lag % 20 * (hop_ms == 20) for lag in pair] for pair in start.ranges_ms]
        ranges_ms = mmcd.pop("ranges", usual)
        settings["mmcd"] = dataclasses.replace(start, ranges_ms=ranges_ms, **mmcd)
    if is_stdout(output):
        raise click.BadParameter("a model needs a file", param_hint="--out")

    recordings = recordings_in(data, labels, settings["raw"])
    inputs = files_read(recordings)
    if settings["base"] not in (None, *BUNDLED):
        inputs.add(Path(settings["base"]))
    with open_output(output, inputs) as file:
        training = train(recordings, progress=options.progress, **settings)
        file.write(training.model.to_bytes())
    click.echo(report(training))
