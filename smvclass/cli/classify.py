"""smvclass classify"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

import click

from ..audio.samples import Pcm
from ..binding import Core
from ..frame_table import DECISION_COLUMNS, FRAME_FORMATS, decision_records
from ..record import Records
from .per_frame import write_frames
from .recordings import Recordings, batch_options


@click.command("classify")
@batch_options(FRAME_FORMATS, lookahead_ms=0)
def command(**given: Any) -> None:
    """Print a label and a score for every 20 ms.

    Each FILE is a recording, a folder of them, or - for standard input. A score above zero means
    speech, and below zero music.
    """
    write_frames(Recordings(FRAME_FORMATS, **given), _decisions, DECISION_COLUMNS)


def _decisions(blocks: Iterable[Pcm], **settings: Any) -> Iterator[Records]:
    """`smvclass.classify`, a block at a time."""
    core = Core.with_options(**settings)
    yield from map(decision_records, map(core.push, blocks))
    yield decision_records(core.flush())
