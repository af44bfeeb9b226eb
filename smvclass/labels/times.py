"""Times as people type them: seconds with either decimal mark, m:ss or h:mm:ss."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable
from itertools import filterfalse

_SECONDS = re.compile(r"\+?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?")
_DECIMALS = re.compile(r"([.,])\d+$")
_CLOCK = re.compile(r"(?:(\d+):(?=[0-5]?\d:))?(\d+):([0-5]\d(?:[.,]\d+)?)")
_GROUPED = re.compile(r"[1-9]\d{0,2}([\s.,'\u2019])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")
# 1,234 and 1.234 are each a little over one in some countries and over a thousand in others.
_TWO_READINGS = re.compile(r"[1-9]\d{0,2}([.,])\d{3}")


def decimal_marks(times: Iterable[str]) -> set[str]:
    """The decimal marks that a file's times leave no doubt about."""
    clear = filterfalse(_TWO_READINGS.fullmatch, times)
    return {mark[1] for mark in map(_DECIMALS.search, clear) if mark}


def parse_seconds(text: str, marks: set[str]) -> float:
    """Read one time from a file that uses `marks`. A ValueError says what is wrong with it."""
    time = text.lower().removesuffix("s").strip()
    if doubtful := _TWO_READINGS.fullmatch(time):
        if doubtful[1] not in (marks or {"."}):
            whole, rest = time.split(doubtful[1])
            raise ValueError(
                f"the time {text!r} is ambiguous; write {whole}{rest} or {whole}.{rest}0"
            )
    elif grouped := _GROUPED.fullmatch(time):
        time = time.replace(grouped[1], "")
    if _SECONDS.fullmatch(time) and math.isfinite(seconds := float(time.replace(",", "."))):
        return seconds
    if clock := _CLOCK.fullmatch(time):
        hours, minutes, seconds = (float(part.replace(",", ".")) for part in clock.groups("0"))
        return round(hours * 3600 + minutes * 60 + seconds, 9)
    if not text:
        raise ValueError("a time is missing")
    raise ValueError(f"{text!r} is not a time; write seconds from 0, or h:mm:ss")
