"""Decode a file with PyAV into blocks that keep the source's time line."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import IO

import av
import numpy as np
from av.container import InputContainer

from smvclass.audio.gather import Gatherer
from smvclass.audio.samples import RAW_FORMATS, SourceBlock, checked_peak
from smvclass.audio.source import name_of, open_seekable
from smvclass.audio.truncation import is_cut_short
from smvclass.errors import ArgumentError, AudioError

# Only demuxers that recognise their content and open no other file.
_DEMUXERS = (
    "wav,w64,aiff,au,nistsphere,caf,iff,flac,wv,ape,mp3,aac,ac3,eac3,amr,ogg,"
    "mov,matroska,asf,avi,flv,mpeg,mpegts"
)
_OPTIONS = {
    "protocol_whitelist": "none",
    "format_whitelist": _DEMUXERS,
    # Large WAV packets save Python calls, but FFmpeg searches each probed one for other codecs.
    "max_size": str(1 << 15),
    "max_probe_packets": "1",
}
_SIGNATURES = (b"RIFF", b"RIFX", b"RF64", b"FORM", b"fLaC", b"OggS", b".snd", b"NIST", b"#!AM")
# Formats whose duration is read from the file, not estimated, and by how much it may be off.
_DURATION_SLACK_SECONDS = {"flac": 1e-6, "aiff": 0.02, "nistsphere": 1e-6, "caf": 0.5, "mov": 0.5}
# Formats whose last frame may be padded, so that only the container knows the true length.
_PADDED = ("mov", "ogg")
# Timestamps are rounded and jitter; only a jump beyond this is a gap.
_JITTER_SECONDS = 0.035
_MAX_GAP_SECONDS = 6 * 3600
# Undecodable packets stand for silence, until they outweigh the good ones by this much.
_MAX_DAMAGE_SECONDS = 0.5
_DAMAGE_FORGIVEN_A_SECOND = 0.05


def decode(
    source: str | os.PathLike[str] | IO[bytes], rate: int | None, raw: str | None
) -> Iterator[SourceBlock]:
    """Yield the first sound track. Every error names the file."""
    name = name_of(source)
    try:
        with open_seekable(source) as file:
            for index, block in enumerate(_decode_file(file, rate, raw)):
                if index == 0 and rate not in (None, block.rate):
                    raise ArgumentError(
                        f"{name}: its rate is {block.rate} Hz, not {rate}; leave the rate out"
                    )
                if block.samples.dtype.kind == "f":
                    checked_peak(block.samples)
                yield block
    except AudioError as error:
        raise AudioError(f"{name}: {error}") from error.__cause__
    except (OSError, av.FFmpegError) as error:
        url = "; only local files are read" if "://" in name else ""
        raise AudioError(f"{name}: cannot be read: {error.strerror or error}{url}") from error


def _decode_file(file: IO[bytes], rate: int | None, raw: str | None) -> Iterator[SourceBlock]:
    signature = file.read(4)
    if raw is None:
        if not signature:
            raise AudioError("the file is empty")
        if signature == b"RIFX":
            raise AudioError("big-endian WAV (RIFX) is not supported; save it as ordinary WAV")
        cut_short = is_cut_short(file)
        demuxer, options = None, _OPTIONS
    else:
        if signature in _SIGNATURES:
            raise AudioError("the file has a header, so it cannot be read as raw samples")
        if not signature:
            return
        cut_short = raw == "pcm16" and file.seek(0, os.SEEK_END) % 2 == 1
        demuxer, options = RAW_FORMATS[raw], {"sample_rate": str(rate)}
    file.seek(0)
    try:
        container = av.open(
            file, "r", format=demuxer, container_options=options, metadata_errors="ignore"
        )
    except (av.FFmpegError, OSError) as error:
        raise AudioError(_why_unreadable(file, cut_short)) from error
    with container:
        if not container.streams.audio:
            raise AudioError("the file has no sound track")
        yield from _Track(container, cut_short).blocks()


def _why_unreadable(file: IO[bytes], cut_short: bool) -> str:
    file.seek(0)
    head = file.read(8)
    if cut_short:
        return "the file breaks off before any audio"
    if head[4:] == b"ftyp":
        return "the MP4 index is missing or damaged; the file probably breaks off early"
    if head[:4] in _SIGNATURES:
        return "the header is damaged or incomplete"
    return "not a supported audio format; if it is headerless, give its raw encoding and rate"


class _Track:
    """One pass over a sound track. Times are in seconds from the start of the recording."""

    def __init__(self, container: InputContainer, cut_short: bool) -> None:
        self._container = container
        self._stream = container.streams.audio[0]
        if self._stream.codec_context is None:
            raise AudioError("its sample encoding is not supported")
        self._format = container.format.name.partition(",")[0]
        self._tick = float(self._stream.time_base or 0)
        self._cut_short = cut_short
        self._gatherer = Gatherer()
        self._now = 0.0
        # MP4 and Matroska count from zero. Elsewhere the first timestamp is arbitrary.
        self._origin = (container.start_time or 0) / av.time_base
        if self._format in ("mov", "matroska") and self._origin < _MAX_GAP_SECONDS:
            self._origin = 0.0
        self._stated_end = 0.0
        if self._stream.duration and self._format in (*_DURATION_SLACK_SECONDS, *_PADDED):
            ticks = (self._stream.start_time or 0) + self._stream.duration
            self._stated_end = ticks * self._tick - self._origin

    def blocks(self) -> Iterator[SourceBlock]:
        try:
            yield from self._decode_packets()
        except av.FFmpegError:
            self._cut_short = True
        except AudioError:
            yield from self._gatherer.drain()
            raise
        padding = self._now - self._stated_end if self._format in _PADDED else 0.0
        yield from self._gatherer.drain(padding)
        missing = self._stated_end - self._now
        if self._cut_short or missing > _DURATION_SLACK_SECONDS.get(self._format, np.inf):
            raise self._broken(f" of {self._stated_end:.2f} s" if missing > 0.01 else "")

    def _broken(self, detail: str) -> AudioError:
        return AudioError(f"the audio breaks off at {self._now:.2f} s{detail}")

    def _decode_packets(self) -> Iterator[SourceBlock]:
        gatherer, codec = self._gatherer, self._stream.codec_context
        is_mp3 = self._format == "mp3"
        damage = lost = damaged_at = 0.0
        for packet in self._container.demux(self._stream):
            try:
                frames = packet.decode()
            except av.FFmpegError:
                seconds = (packet.duration or 0) * self._tick
                lost += seconds
                if self._format != "amr":  # whose comfort-noise packets FFmpeg cannot decode
                    forgiven = (self._now - damaged_at) * _DAMAGE_FORGIVEN_A_SECOND
                    damage = max(0.0, damage - forgiven) + max(seconds, 0.02)
                    damaged_at = self._now
                if damage > _MAX_DAMAGE_SECONDS:
                    # Headerless PCM can pass for MP3 for a frame or two.
                    guess = ", or headerless" if is_mp3 and self._now < 1 else ""
                    raise self._broken(f": what follows is damaged{guess}") from None
                continue
            for frame in frames:
                assert isinstance(frame, av.AudioFrame)
                if is_mp3:  # the first frame after a change of rate carries the old one
                    frame.sample_rate = codec.sample_rate
                pts = frame.pts
                late = lost if pts is None else pts * self._tick - self._origin - self._now
                if lost or abs(late) > _JITTER_SECONDS:
                    yield from self._jump(late, frame)
                    lost = 0.0
                if not gatherer.add(frame):
                    yield from gatherer.drain()
                    gatherer.start(frame)
                self._now += frame.samples / frame.sample_rate
        if lost and self._format == "amr":
            yield from self._jump(lost, self._stream)
        elif lost and self._format in ("mov", "aac"):
            self._cut_short = True
        elif lost and not self._now:
            raise AudioError("none of its audio can be decoded")

    def _jump(self, seconds: float, like: av.AudioFrame | av.AudioStream) -> Iterator[SourceBlock]:
        if seconds > _MAX_GAP_SECONDS:
            raise self._broken(f": its timestamps jump by {seconds:.0f} s")
        if seconds > _MAX_DAMAGE_SECONDS and self._format == "flac":  # which has no gaps
            raise self._broken(f": the next {seconds:.2f} s are damaged")
        if seconds > 0:
            count = round(seconds * like.sample_rate)
            yield from self._gatherer.silence(count, like)
            self._now += count / like.sample_rate
        elif seconds < -1:
            self._origin += seconds  # joined recordings restart their clock
