"""Write a recording's segments as WAV files, with the source's own samples."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from itertools import pairwise
from pathlib import Path

import av
import numpy as np

from smvclass.audio.reader import Audio, read_source
from smvclass.audio.samples import SourceBlock, check_channel
from smvclass.errors import ArgumentError
from smvclass.output import atomic_write, make_room
from smvclass.types import Label, Segment

_ENCODINGS = {"h": ("pcm_s16le", "s16"), "f": ("pcm_f32le", "flt"), "d": ("pcm_f64le", "dbl")}


def cut(
    audio: Audio,
    segments: Sequence[Segment],
    folder: str | os.PathLike[str],
    stem: str,
    *,
    separately: bool = False,
    rate: int | None = None,
    channel: int | None = None,
    raw: str | None = None,
) -> list[Path]:
    """Write FOLDER/LABEL/STEM.wav for each class, or `separately` STEM-0001.wav for each segment.

    `segments` are in order and do not overlap. No file is replaced, and after a failure none of
    the new ones is left. If the rate or channels change midway, STEM.2.wav carries on.
    """
    if any(a.end > b.start for a, b in pairwise(segments)):
        raise ArgumentError("the segments to cut must be in order, and must not overlap")

    def base(index: int, label: Label) -> Path:
        return Path(folder, str(label), f"{stem}-{index + 1:04}" if separately else stem)

    # Files of another run, even under another label, would pass for part of this one.
    for label in Label:
        if os.path.lexists(first := f"{base(0, label)}.wav"):
            make_room(Path(first))
    written: list[Path] = []
    try:
        with ExitStack() as stack:
            takes = {label: stack.enter_context(_Take(written)) for label in Label}
            for index, block in _pieces(read_source(audio, rate, raw=raw), segments):
                if channel is not None:
                    check_channel(channel, block.samples.shape[1])
                    block = SourceBlock(block.samples[:, [channel]], block.rate)
                label = segments[index].label
                takes[label].write(base(index, label), block)
    except BaseException:
        for path in written:
            path.unlink(missing_ok=True)
        raise
    return sorted(written)


def _pieces(
    blocks: Iterable[SourceBlock], segments: Sequence[Segment]
) -> Iterator[tuple[int, SourceBlock]]:
    """The parts of the blocks that lie in each segment, with its index."""
    index, now = 0, 0.0
    for samples, rate in blocks:
        while index < len(segments):
            start, end = (max(0, round((time - now) * rate)) for time in segments[index][:2])
            if len(piece := samples[start:end]):
                yield index, SourceBlock(piece, rate)
            if end >= len(samples):
                break
            index += 1
        now += len(samples) / rate


class _Take(ExitStack):
    """The one file of a class that is open."""

    def __init__(self, written: list[Path]) -> None:
        super().__init__()
        self._written = written
        self._base = Path()
        self._part = 0
        self._form: object = None

    def write(self, base: Path, block: SourceBlock) -> None:
        samples = np.ascontiguousarray(block.samples)
        codec, sample_format = _ENCODINGS[samples.dtype.char]
        layout = f"{samples.shape[1]} channels"
        if self._form != (form := (base, codec, block.rate, layout)):
            self._part = self._part + 1 if base == self._base else 1
            self._base, self._form = base, form
            self._start(codec, block.rate, layout)
        frame = av.AudioFrame.from_ndarray(samples.reshape(1, -1), sample_format, layout)
        frame.sample_rate = block.rate
        self._container.mux(self._stream.encode(frame))

    def _start(self, codec: str, rate: int, layout: str) -> None:
        self.close()
        path = Path(f"{self._base}.{self._part}.wav" if self._part > 1 else f"{self._base}.wav")
        make_room(path)
        file = self.enter_context(atomic_write(path))
        self._written.append(path)
        # By name, since PyAV prints a traceback if a file object's disk is full.
        self._container = av.open(f"file:{file.name}", "w", "wav", options={"rf64": "auto"})
        self.push(self._finish)
        stream = self._container.add_stream(codec, rate, layout=layout)
        assert isinstance(stream, av.AudioStream)
        self._stream = stream

    def _finish(self, failure: type[BaseException] | None, *_: object) -> None:
        with suppress(*([OSError, av.FFmpegError] if failure else [])):
            self._container.close()
