"""Tell from its headers that a file has lost its end, where FFmpeg would stop without a word."""

from __future__ import annotations

import os
import re
from typing import IO

# Writers that cannot seek back put 0, or a size just under 2 or 4 GiB, in the header.
_PLACEHOLDER_SIZES = (range(0x7F00_0000, 0x8000_0100), range(0xFFFF_0000, 1 << 32))
_MAX_OGG_PAGE_BYTES = 27 + 255 + 255 * 255
_MAX_WAV_CHUNKS = 1000


def is_cut_short(file: IO[bytes]) -> bool:
    """Whether the file is smaller than its own headers say."""
    size = file.seek(0, os.SEEK_END)
    head = _read_at(file, 0, 64)
    match head[:4]:
        case b"RIFF" if head[8:12] == b"WAVE":
            end = _wav_end(file)
        case b"RF64" | b"BW64":
            end = _wav_end(file, int.from_bytes(head[28:36], "little"))
        case b"RIFF":
            end = _end(8, int.from_bytes(head[4:8], "little"))
        case b"riff":
            end = _end(0, int.from_bytes(head[16:24], "little"))
        case b".snd":
            end = _end(int.from_bytes(head[4:8]), int.from_bytes(head[8:12]))
        case b"OggS":
            end = _ogg_end(file, size)
        case b"\x1a\x45\xdf\xa3":
            end = _matroska_end(_read_at(file, 0, 256))
        case _:
            end = _mp3_end(file, head)
    return end > size


def _read_at(file: IO[bytes], offset: int, count: int) -> bytes:
    file.seek(offset)
    return file.read(count)


def _end(start: int, size: int) -> int:
    unknown = size >> 62 or any(size in sizes for sizes in _PLACEHOLDER_SIZES)
    return 0 if unknown else start + size


def _wav_end(file: IO[bytes], data_size: int | None = None) -> int:
    offset = 12
    for _ in range(_MAX_WAV_CHUNKS):
        header = _read_at(file, offset, 8)
        if len(header) < 8:
            break
        size = int.from_bytes(header[4:], "little")
        offset += 8
        if header[:4] == b"data":
            return _end(offset, size if data_size is None else data_size)
        offset += size + size % 2
    return 0


def _ogg_end(file: IO[bytes], size: int) -> int:
    """The end of the last page. Its end-of-stream flag is no guide: many recorders omit it."""
    start = max(0, size - _MAX_OGG_PAGE_BYTES)
    tail = _read_at(file, start, _MAX_OGG_PAGE_BYTES)
    page = tail.rfind(b"OggS\0")
    if page < 0:
        return 0
    segments = int.from_bytes(tail[page + 26 : page + 27])
    return start + page + 27 + segments + sum(tail[page + 27 : page + 27 + segments])


def _matroska_end(head: bytes) -> int:
    """The end of the Segment element, whose size is a variable-length integer."""
    before, tag, rest = head.partition(b"\x18\x53\x80\x67")
    if not rest:
        return 0
    width = 9 - rest[0].bit_length()
    unknown = (1 << 7 * width) - 1
    size = int.from_bytes(rest[:width]) & unknown
    return 0 if size == unknown else len(before + tag) + width + size


def _mp3_end(file: IO[bytes], head: bytes) -> int:
    """The end that a Xing header states. Without one, an MP3 has no stated length."""
    start = 0
    if head.startswith(b"ID3"):
        start = 10 + sum(byte << 7 * place for place, byte in enumerate(reversed(head[6:10])))
    # Frame sync, side information, the tag, flags for "has frames and bytes", frames, bytes.
    xing = re.match(
        rb"\xff.{12,37}(?:Xing|Info)\0{3}[\x03\x07\x0b\x0f].{4}(.{4})",
        _read_at(file, start, 64),
        re.DOTALL,
    )
    # Some encoders count the ID3 tags in, so allow for the leading one and a trailing one.
    return int.from_bytes(xing[1]) - 128 if xing else 0
