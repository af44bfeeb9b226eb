"""Split a label file into rows of text, whatever its layout."""

from __future__ import annotations

import csv
import io
import json
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from smvclass.errors import LabelError
from smvclass.labels.spans import LABEL_WORDS

_SPACES = " "  # as a delimiter: any run of white space
_DELIMITERS = ("\t", ";", ",", "|", _SPACES)
_MAX_TITLE_ROWS = 50
_UNIT = "(time)?(s|secs?|seconds)?"
# Matched against a heading's letters and digits, in lower case. Earlier patterns win.
_HEADINGS = {
    "file": ("(audio)?file(name|path)?", "path|recording|audio"),
    "start": (f"(start|begin|onset|from){_UNIT}",),
    "end": (f"(end|stop|offset|to){_UNIT}",),
    "label": ("label", "class|category|type"),
}
_HEADERLESS = {"start": 0, "end": 1, "label": 2}
_NUMERIC = re.compile(r"[-+]?[.,]?\d[\d.,:]*(e[-+]?\d+)?", re.IGNORECASE)
_JSON = re.compile(r'\s*(\[\s*[\[{\]]|\{\s*")')


class Row(NamedTuple):
    """One label as written. A column that the file lacks is None."""

    place: str
    label: str
    start: str | None = None
    end: str | None = None
    file: str | None = None


def read_rows(path: Path) -> list[Row] | None:
    """The rows of a table or JSON array, or None if the file is not laid out as labels."""
    try:
        # Stray bytes survive, as they do in file names.
        text = path.read_bytes().decode("utf-8-sig", "surrogateescape")
    except OSError as error:
        raise LabelError(f"{path}: cannot be read: {error.strerror}") from error
    if "\0" in text:
        raise LabelError(f"{path}: not UTF-8 text (it may be UTF-16); save it as UTF-8")
    if _JSON.match(text):
        return _json_rows(path, text)
    for find_columns in (_columns_by_heading, _columns_by_content):
        for delimiter in _DELIMITERS:
            for line, cells in islice(_split(path, text, delimiter), _MAX_TITLE_ROWS):
                if columns := find_columns(cells, delimiter):
                    header = cells if columns is not _HEADERLESS else None
                    return list(_table_rows(path, text, delimiter, columns, header, line))
    return None


def _split(
    path: Path, text: str, delimiter: str, width: int = 0
) -> Iterator[tuple[int, list[str]]]:
    """Yield each row that is not blank, with its line number."""
    lines = io.StringIO(text, newline="")
    if delimiter == _SPACES:
        rows = ((number, line.split(None, width - 1)) for number, line in enumerate(lines, 1))
    else:
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        rows = ((reader.line_num, cells) for cells in reader)
    try:
        for number, cells in rows:
            if any(cells := [cell.strip() for cell in cells]):
                yield number, cells
    except csv.Error as error:
        raise LabelError(f"{path}, line {reader.line_num}: {error}") from error


def _columns_by_heading(cells: list[str], delimiter: str = "") -> dict[str, int] | None:
    words = [re.sub(r"[\W_]", "", cell.lower()) for cell in cells]
    columns: dict[str, int] = {}
    for column, patterns in _HEADINGS.items():
        for pattern in patterns:
            for index, word in enumerate(words):
                if re.fullmatch(pattern, word):
                    columns.setdefault(column, index)
    if delimiter == _SPACES and len(cells) > len(columns) + ("score" in words):
        return None  # a sentence that happens to hold the words
    timed = "start" in columns and "end" in columns
    # Times under a heading that we do not know must not pass for a whole-file label.
    whole_files = "file" in columns and not any(
        re.match("start|end|begin|stop|onset|offset|dur|time|frame", word) for word in words
    )
    return columns if "label" in columns and (timed or whole_files) else None


def _columns_by_content(cells: list[str], delimiter: str) -> dict[str, int] | None:
    if len(cells) < 2 or not all(map(_NUMERIC.fullmatch, cells[:2])):
        return None
    if delimiter == _SPACES and " ".join(cells[2:]).lower() not in LABEL_WORDS:
        return None  # a transcript: two sample numbers and a sentence
    return _HEADERLESS


def _table_rows(
    path: Path,
    text: str,
    delimiter: str,
    columns: dict[str, int],
    header: list[str] | None,
    first_line: int,
) -> Iterator[Row]:
    width = len(header or columns)
    for line, cells in _split(path, text, delimiter, width):
        if line < first_line:
            if header is None:
                _check_title(path, line, cells)
            continue
        # Audacity puts a label's frequency range on a row that starts with a backslash.
        if cells == header or cells[0] == "\\":
            continue
        if cells[0].startswith("#") and not any(cell.lower() in LABEL_WORDS for cell in cells):
            continue
        if header and any(cells[width:]):
            raise LabelError(
                f"{path}, line {line}: more cells than headings; quote any that hold {delimiter!r}"
            )
        cells += [""] * width
        yield Row(f"line {line}", **{column: cells[index] for column, index in columns.items()})


def _check_title(path: Path, line: int, cells: list[str]) -> None:
    """Refuse to skip a mistyped first label, or headings that may give the columns other uses."""
    ends_in_label = len(cells) > 1 and cells[-1].lower() in LABEL_WORDS
    if ends_in_label or sum(map(bool, cells)) >= len(_HEADERLESS):
        raise LabelError(
            f"{path}, line {line}: neither a label nor the headings start, end and label: "
            + ", ".join(cells)
        )


def _json_rows(path: Path, text: str) -> list[Row] | None:
    try:
        items = json.loads(text, parse_float=str, parse_int=str)
    except (ValueError, RecursionError) as error:
        raise LabelError(f"{path}: not valid JSON: {error}") from error
    if not isinstance(items, list):
        return None
    rows: list[Row] = []
    for number, item in enumerate(items, 1):
        columns = _columns_by_heading(list(item)) if isinstance(item, dict) else None
        if columns is None:
            if not rows:
                return None
            raise LabelError(f"{path}, item {number}: needs the keys start, end and label")
        values = ["" if value is None else str(value).strip() for value in item.values()]
        rows.append(Row(f"item {number}", **{key: values[at] for key, at in columns.items()}))
    return rows
