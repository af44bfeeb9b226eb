"""Check a label file's rows, and find those that belong to a recording."""

from __future__ import annotations

import math
import operator
import os
import unicodedata
from collections import defaultdict
from collections.abc import Callable
from functools import lru_cache, partial
from itertools import pairwise, takewhile
from pathlib import Path, PureWindowsPath

from smvclass.errors import LabelError
from smvclass.labels.rows import Row, read_rows
from smvclass.labels.spans import LABEL_WORDS, Span
from smvclass.labels.times import decimal_marks, parse_seconds

# Neighbours whose shared edge was rounded in two ways do not overlap.
_ROUNDING_SECONDS = 0.0011


def read_labels(
    path: str | os.PathLike[str], audio: str | os.PathLike[str] | None = None
) -> list[Span]:
    """Read an Audacity track, a CSV or `segment`'s output, as spans in order of time.

    `audio` picks one recording from a file that has a `file` column.
    """
    return LabelFile.read(Path(path)).spans_of(None if audio is None else Path(audio))


class LabelFile:
    """Checked spans by recording name. Without a `file` column, the one name is ""."""

    def __init__(self, path: Path, rows: list[Row]) -> None:
        self.path = path
        marks = decimal_marks({time for row in rows for time in (row.start, row.end) if time})
        # A row usually starts where the last one ended.
        seconds = lru_cache(maxsize=2)(partial(parse_seconds, marks=marks))
        placed: dict[str, list[tuple[Span, str]]] = defaultdict(list)
        for row in rows:
            try:
                span = _parse(row, seconds)
            except ValueError as error:
                raise LabelError(f"{path}, {row.place}: {error}") from None
            if span:
                placed[row.file or ""].append((span, row.place))
        if not placed:
            points = "; point labels cover no time, so label regions" if rows else ""
            raise LabelError(f"{path}: holds no labels{points}")
        self.spans = {name: self._in_order(spans) for name, spans in placed.items()}
        self._names_by_leaf: dict[str, list[str]] = defaultdict(list)
        for name in filter(None, self.spans):
            self._names_by_leaf[_parts(name)[-1]].append(name)

    @classmethod
    def read(cls, path: Path) -> LabelFile:
        rows = read_rows(path)
        if rows is None:
            raise LabelError(
                f"{path}: holds no labels; expected an Audacity label track, or a table with "
                "the headings start, end and label (times in seconds), or file and label"
            )
        return cls(path, rows)

    def spans_of(self, audio: Path | None) -> list[Span]:
        """The spans of `audio`, which may be None if the file covers one recording."""
        # A sidecar stays valid when it and its recording are renamed together.
        implied = audio is None or "" in self.spans or self.path.stem in (audio.stem, audio.name)
        if implied and len(self.spans) == 1:
            return next(iter(self.spans.values()))
        if audio is None:
            raise LabelError(f"{self.path}: covers {len(self.spans)} recordings; name one of them")
        name = self.name_of(audio)
        if name is None:
            raise LabelError(f"{self.path}: has no labels for {audio}")
        return self.spans[name]

    def locate(self, name: str) -> Path | None:
        """The file that `name` points to, from this file's folder or else the current one."""
        places = (self.path.parent / name, Path(name))
        return next(filter(os.path.isfile, places), None)

    def name_of(self, audio: Path) -> str | None:
        """The entry that points to `audio`, or else the dangling one that ends most like it."""
        *folders, leaf = _parts(str(audio.absolute()))
        ranked = []
        for name in {*self._names_by_leaf[leaf], *self._names_by_leaf[Path(leaf).stem]}:
            if located := self.locate(name):
                if audio.exists() and located.samefile(audio):
                    ranked.append((math.inf, name))
            else:
                alike = map(operator.eq, reversed(_parts(name)[:-1]), reversed(folders))
                ranked.append((sum(takewhile(bool, alike)), name))
        ranked.sort(reverse=True)
        if len(ranked) > 1 and ranked[0][0] == ranked[1][0]:
            raise LabelError(
                f"{self.path}: both {ranked[1][1]} and {ranked[0][1]} could mean {audio}"
            )
        return ranked[0][1] if ranked else None

    def _in_order(self, placed: list[tuple[Span, str]]) -> list[Span]:
        placed.sort(key=lambda entry: entry[0])
        for (earlier, earlier_place), (later, place) in pairwise(placed):
            if later.start < earlier.end - _ROUNDING_SECONDS:
                raise LabelError(
                    f"{self.path}, {place}: {later.label} from {later.start:g} s overlaps "
                    f"the {earlier.label} of {earlier_place}"
                )
        return [span for span, _ in placed]


def _parts(name: str) -> list[str]:
    """Path components, as equal across systems: either slash, any case, any Unicode form."""
    return list(PureWindowsPath(unicodedata.normalize("NFC", name).lower()).parts) or [""]


def _parse(row: Row, seconds: Callable[[str], float]) -> Span | None:
    """The row's span, or None for a point label, which is a bookmark."""
    if row.file == "":
        raise ValueError("the file name is missing")
    if row.start is None or row.end is None:
        start, end = 0.0, math.inf
    else:
        start, end = seconds(row.start), seconds(row.end)
    if end < start:
        raise ValueError(f"it ends at {row.end}, before it starts at {row.start}")
    if end == start:
        return None
    if row.label.lower() not in LABEL_WORDS:
        problem = f"unknown label {row.label!r}" if row.label else "the label is missing"
        raise ValueError(f"{problem}; use one of {', '.join(LABEL_WORDS)}")
    return Span(start, end, LABEL_WORDS[row.label.lower()])
