"""smvclass demo"""

from __future__ import annotations

from pathlib import Path

import click

from ..api import segment
from ..labels.write import write_segments
from ..output import atomic_write, make_room
from . import options
from .streams import open_output

RECORDING = Path(__file__).parents[1] / "data/demo.flac"


@click.command("demo")
@options.model
@options.folder("--save", help="Also copy the recording and its labels to this folder.")
def command(model: str, save: Path | None) -> None:
    """Segment a short bundled recording.

    It is synthetic, so it shows the output and says nothing about accuracy.
    """
    segments = segment(RECORDING, model=model)
    if save:
        originals = (RECORDING, RECORDING.with_suffix(".txt"))
        for original in originals:
            make_room(save / original.name)
        for original in originals:
            with atomic_write(save / original.name) as copy:
                copy.write(original.read_bytes())
    click.echo("A synthetic recording: speech, a gap, music, a gap and speech.", err=True)
    with open_output(None) as out:
        write_segments(out, [(RECORDING.name, segments)])
    click.echo("For your own recordings: smvclass segment FILE...", err=True)
