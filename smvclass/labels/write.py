"""Write segments as a table, CSV, JSON or an Audacity track. Each of them reads back."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterable, Iterator
from typing import IO, TypeAlias

from smvclass.errors import ArgumentError
from smvclass.output import escape_controls
from smvclass.types import Segment

Results: TypeAlias = Iterable[tuple[str | os.PathLike[str], Iterable[Segment]]]

# What a spreadsheet would run as a formula, or turn into a number or date.
_NOT_TEXT = re.compile(r"""[\s=+\-@'"]|[\d.,:/e+\-% ]+$""", re.IGNORECASE)


def write_segments(out: IO[bytes], results: Results, format: str = "table") -> None:
    """Write pairs of a file name and its segments as UTF-8, each as soon as it arrives."""
    if format not in _WRITERS:
        raise ArgumentError(f"format must be one of {', '.join(_WRITERS)}, not {format!r}")
    for text in _WRITERS[format](results):
        out.write(text.encode("utf-8", "surrogateescape"))
        out.flush()


def spreadsheet_name(file: str | os.PathLike[str]) -> str:
    """A file name as a CSV cell that stays text, and is still a path to the same file."""
    name = os.fspath(file)
    if _NOT_TEXT.match(name) and not name.startswith("/"):
        name = f"./{name}"
    # Semicolons and tabs separate cells in some locales.
    return '"' + name.replace('"', '""') + '"' if re.search(r'[,;"\t\r\n]', name) else name


def _headed(header: str, texts: Iterator[str]) -> Iterator[str]:
    """Hold the header back until there is a result, so that it does not precede an error."""
    for text in texts:
        yield header + text
        header = ""


def _clock(seconds: float) -> str:
    minutes, milliseconds = divmod(round(seconds * 1000), 60_000)
    return f"{minutes // 60}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"


def _table(results: Results) -> Iterator[str]:
    def rows(file: str, segments: Iterable[Segment]) -> str:
        name = escape_controls(file)
        return "".join(
            f"{_clock(start):>12} {_clock(end):>12}  {label!s:<7} {score:+7.2f}  {name}\n"
            for start, end, label, score in segments
        )

    header = f"{'start':>12} {'end':>12}  {'label':<7} {'score':>7}  file\n"
    return _headed(header, (rows(os.fspath(file), segments) for file, segments in results))


def _csv(results: Results) -> Iterator[str]:
    def rows(name: str, segments: Iterable[Segment]) -> str:
        return "".join(
            f"{name},{start:.3f},{end:.3f},{label!s},{score:.4f}\n"
            for start, end, label, score in segments
        )

    header = "file,start,end,label,score\n"
    return _headed(header, (rows(spreadsheet_name(file), segments) for file, segments in results))


def _json(results: Results) -> Iterator[str]:
    opened = False
    for file, segments in results:
        name = os.fspath(file)
        items = ",\n  ".join(
            json.dumps(
                {
                    "file": name,
                    "start": round(start, 3),
                    "end": round(end, 3),
                    "label": str(label),
                    "score": round(score, 4),
                }
            )
            for start, end, label, score in segments
        )
        if items:
            yield (",\n  " if opened else "[\n  ") + items
            opened = True
    yield "\n]\n" if opened else "[]\n"


def _audacity(results: Results) -> Iterator[str]:
    for index, (_, segments) in enumerate(results):
        if index:
            raise ArgumentError("an Audacity track holds one recording; use csv for several")
        yield "".join(f"{start:.6f}\t{end:.6f}\t{label!s}\n" for start, end, label, _ in segments)


_WRITERS = {"table": _table, "csv": _csv, "json": _json, "audacity": _audacity}
SEGMENT_FORMATS = tuple(_WRITERS)
