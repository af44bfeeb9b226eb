"""smvclass features"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

import click

from ..api import features_of_blocks
from ..audio.samples import Pcm
from ..frame_table import FRAME_FORMATS, columns
from ..record import Records
from . import options
from .per_frame import write_frames
from .recordings import Recordings, batch_options


@click.command("features")
@batch_options(FRAME_FORMATS, lookahead_ms=0)
@options.names(
    "-n",
    "--names",
    help="The outputs to keep, such as pitch_lag,reflection_0,mmcd; `model` for the inputs of the "
    "model's head; or `all`.  [default: all but the waveform, autocorrelation and spectrum]",
)
def command(names: list[str], **given: Any) -> None:
    """Print each stage's output for every 20 ms.

    Each FILE is a recording, a folder of them, or - for standard input.
    """
    recordings = Recordings(FRAME_FORMATS, **given)
    write_frames(recordings, _records, columns(recordings.model, names))


def _records(blocks: Iterable[Pcm], **settings: Any) -> Iterator[Records]:
    return (features.raw for features in features_of_blocks(blocks, **settings))
