"""smvclass info"""

from __future__ import annotations

import dataclasses
import json
import shutil
import textwrap
from collections.abc import Iterator
from typing import Any

import click

from ..binding import Core
from ..model import Gmm, Model, Svm
from ..model.model import BUNDLED
from ..output import printable
from . import options
from .streams import open_output

_KEY_WIDTH = 22


@click.command("info", epilog=f"MODEL: {options.MODEL_HELP}")
@click.argument("name", metavar="[MODEL]", required=False)
@click.option("-m", "--model", hidden=True, help="As the other commands name it.")
@options.lookahead()
@click.option("-f", "--format", type=click.Choice(["table", "json"], False), default="table")
def command(name: str | None, model: str | None, lookahead_ms: int, format: str) -> None:
    """Show a model's features, stages, sizes and settings."""
    if name and model:
        raise click.UsageError("name one model")
    facts = _facts(name or model or "default", lookahead_ms)
    text = json.dumps(facts, indent=2) if format == "json" else "\n".join(_lines(facts))
    with open_output(None) as out:
        out.write(f"{text}\n".encode())


def _facts(name: str, lookahead_ms: int) -> dict[str, Any]:
    model = Model.load(name)
    core = Core.with_options(model, lookahead_ms)
    facts: dict[str, Any] = {
        "model": name,
        "description": model.description,
        "stages": [str(stage.name).lower() for stage in model.stages],
        "kernels": core.kernels,
        "file_bytes": len(model.to_bytes()),
        "state_bytes": core.state_bytes,
        "lookahead_ms": lookahead_ms,
        "bundled_models": BUNDLED,
        "head": _head_facts(model),
    }
    if context := model.context:
        layers = (context.dense, context.input, context.recurrent, context.gate)
        facts["context"] = {
            "features": context.inputs.names,
            "dense_units": context.hidden,
            "recurrent_units": context.units,
            "weights": sum(layer.weights.size for layer in layers),
        }
    facts["decision"] = dataclasses.asdict(model.decision)
    if "mmcd" in facts["stages"]:
        facts["mmcd"] = dataclasses.asdict(model.mmcd)
    return facts | {"vad": dataclasses.asdict(model.vad)}


def _head_facts(model: Model) -> dict[str, Any]:
    head = model.head
    facts = {"kind": type(head).__name__.lower(), "features": model.features}
    if isinstance(head, Svm):
        adaptation = dataclasses.asdict(head.adaptation) if head.adaptation.run_frames else {}
        return facts | {"support_vectors": len(head.vectors), "gamma": head.gamma} | adaptation
    if isinstance(head, Gmm):
        counts = ("speech_components", "music_components")
        return facts | {count: getattr(head, count) for count in counts}
    return facts | dataclasses.asdict(head)


def _lines(facts: dict[str, Any], indent: str = "") -> Iterator[str]:
    width = min(max(shutil.get_terminal_size().columns, 60), 100)
    for key, value in facts.items():
        if isinstance(value, dict):
            yield from ("", key, *_lines(value, "  "))
        else:
            first = f"{indent}{key} ".ljust(_KEY_WIDTH)
            yield from textwrap.wrap(
                printable(_text(value)),
                width,
                initial_indent=first,
                subsequent_indent=" " * _KEY_WIDTH,
                break_long_words=False,
                break_on_hyphens=False,
            )


def _text(value: object, separator: str = ", ") -> str:
    if isinstance(value, list | tuple):
        return separator.join(_text(item, "-") for item in value)
    return f"{value:.4g}" if isinstance(value, float) else str(value)
