"""Read a path, a binary file or an array, in blocks or whole."""

from __future__ import annotations

import math
import os
from collections.abc import Iterator
from fractions import Fraction
from itertools import groupby
from typing import IO, TypeAlias

import numpy as np

from smvclass.audio.convert import Converter
from smvclass.audio.samples import (
    BLOCK_SAMPLES,
    RAW_FORMATS,
    Pcm,
    Samples,
    SourceBlock,
    check_array,
    check_rate,
    checked_peak,
)
from smvclass.audio.source import name_of
from smvclass.errors import ArgumentError, AudioError
from smvclass.types import RATE_HZ

Audio: TypeAlias = str | os.PathLike[str] | IO[bytes] | Samples


def read(
    audio: Audio, rate: int | None = None, *, channel: int | None = None, raw: str | None = None
) -> Pcm:
    """All of `read_blocks` as one array."""
    blocks = list(read_blocks(audio, rate, channel=channel, raw=raw))
    return blocks[0] if len(blocks) == 1 else np.concatenate([np.empty(0, np.int16), *blocks])


def read_blocks(
    audio: Audio, rate: int | None = None, *, channel: int | None = None, raw: str | None = None
) -> Iterator[Pcm]:
    """Yield `audio` as contiguous blocks of 8 kHz mono int16, in bounded memory.

    An array needs `rate`, and so does a headerless file, whose encoding `raw` names: "pcm16"
    (little-endian), "ulaw" or "alaw". `channel`, counted from 0, picks one channel instead of
    mixing them. A file that breaks off raises AudioError after yielding what can be read.
    """
    if isinstance(audio, np.ndarray) and raw is None:
        return filter(len, _convert_array(check_array(audio), Converter(rate, channel)))
    return filter(len, _convert_file(read_source(audio, rate, raw=raw), channel, name_of(audio)))


def read_source(
    audio: Audio, rate: int | None = None, *, raw: str | None = None
) -> Iterator[SourceBlock]:
    """Yield `audio` at its own rate and channels, on the same time line as `read_blocks`.

    A few files change their rate or channel count between blocks.
    """
    if raw is not None and raw not in RAW_FORMATS:
        raise ArgumentError(f"raw must be one of {', '.join(RAW_FORMATS)}, not {raw!r}")
    if isinstance(audio, np.ndarray):
        if raw is not None:
            raise ArgumentError("raw describes a headerless file, not an array")
        return _array_source(check_array(audio), check_rate(rate))
    if raw is not None or rate is not None:
        rate = check_rate(rate)
    from smvclass.audio.decode import decode

    return decode(audio, rate, raw)


def _slices(samples: Samples) -> Iterator[Samples]:
    return (samples[at : at + BLOCK_SAMPLES] for at in range(0, len(samples), BLOCK_SAMPLES))


def _array_source(samples: Samples, rate: int) -> Iterator[SourceBlock]:
    for block in _slices(samples):
        if block.dtype.kind == "f":
            checked_peak(block)
        yield SourceBlock(block.reshape(len(block), -1), rate)


def _convert_array(samples: Samples, converter: Converter) -> Iterator[Pcm]:
    mono_pcm = samples.ndim == 1 and samples.dtype.kind == "i"
    if mono_pcm and converter.rate == RATE_HZ and samples.flags.c_contiguous:
        yield converter.push(samples)
    else:
        yield from map(converter.push, _slices(samples))
        yield converter.flush()


def _convert_file(blocks: Iterator[SourceBlock], channel: int | None, name: str) -> Iterator[Pcm]:
    seconds = Fraction(0)
    given = 0
    for (rate, _), run in groupby(blocks, lambda block: (block.rate, block.samples.shape[1])):
        converter = Converter(rate, channel)
        try:
            for block in run:
                try:
                    pcm = converter.push(block.samples)
                except ArgumentError as error:
                    raise ArgumentError(f"{name}: {error}") from None
                seconds += Fraction(len(block.samples), rate)
                given += len(pcm)
                yield pcm
        except AudioError:
            yield converter.flush()
            raise
        # Each run rounds its length up, which must not add up over many changes of rate.
        tail = converter.flush()[: max(0, math.ceil(seconds * RATE_HZ) - given)]
        given += len(tail)
        yield tail
