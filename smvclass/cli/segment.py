"""smvclass segment"""

from __future__ import annotations

from collections import deque
from collections.abc import Mapping
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import click

from ..api import SEGMENT_LOOKAHEAD_MS, segment
from ..labels.write import SEGMENT_FORMATS, write_segments
from ..types import Segment
from . import options
from .recordings import Recordings, batch_options, own_output
from .source import Source


class _Job(NamedTuple):
    source: Source
    output: Path | None
    stem: str  # of its audio files


@click.command("segment")
@batch_options(SEGMENT_FORMATS, SEGMENT_LOOKAHEAD_MS)
@options.min_pause
@options.folder("--split-classes", help="Also write each class's audio, as DIR/speech/NAME.wav.")
@options.folder(
    "--split-segments", help="Also write each segment's audio, as DIR/speech/NAME-0001.wav."
)
def command(split_classes: Path | None, split_segments: Path | None, **given: Any) -> None:
    """Print a timeline of speech, music and silence.

    Each FILE is a recording, a folder of them, or - for standard input.
    """
    if split_classes and split_segments:
        raise click.UsageError("give --split-classes or --split-segments, not both")
    split = split_classes or split_segments
    recordings = Recordings(SEGMENT_FORMATS, **given)
    stems = recordings.stems if split else [""] * len(recordings.sources)
    jobs = list(map(_Job, recordings.sources, recordings.own_outputs(), stems))
    settings = (recordings.reading, recordings.analysis, recordings.format)
    work = partial(_segment, *settings, split, bool(split_segments))
    with recordings.results(work, jobs) as results:
        if recordings.output_dir:
            deque(results, maxlen=0)
        else:
            with recordings.joint_output() as out:
                write_segments(out, results, recordings.format)
    recordings.finish()


def _segment(
    reading: Mapping[str, Any],
    analysis: Mapping[str, Any],
    format: str,
    split: Path | None,
    separately: bool,
    job: _Job,
) -> tuple[str, list[Segment]]:
    with (
        own_output(job.output) if job.output else nullcontext() as out,
        job.source.rereadable() as audio,
    ):
        segments = segment(audio(), **reading, **analysis)
        if split:
            from ..audio.cut import cut

            cut(audio(), segments, split, job.stem, separately=separately, **reading)
        if out:
            write_segments(out, [(job.source.title, segments)], format)
    return job.source.title, segments
