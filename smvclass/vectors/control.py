"""The control track: what happens to a stream, and before which sample."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple

from ..errors import VectorError
from ..model.constants import INT32_MAX, MAX_HANGOVER_MS
from ..settings import MAX_LOOKAHEAD_MS

# The range of each event's value, if it takes one.
EVENTS = {
    "reset": None,
    "flush": None,
    "lose": (1, INT32_MAX),
    "gamma_q24": (1, INT32_MAX),
    "bias_q16": (-(2**30), 2**30),
    "hangover_ms": (0, MAX_HANGOVER_MS),
    "host_vad": (0, 2),
    "lookahead_ms": (0, MAX_LOOKAHEAD_MS),
    "encoding": (0, 2),
}

_LINE = re.compile(r"(\d{1,10})\s+(\w+)(?:\s+(-?\d{1,10}))?", re.ASCII)


class Event(NamedTuple):
    """It takes effect just before the input's sample of this index."""

    sample: int
    name: str
    value: int | None = None

    def __str__(self) -> str:
        return " ".join(str(part) for part in self if part is not None)


def parse(text: str) -> list[Event]:
    events = []
    for number, line in enumerate(text.splitlines(), 1):
        if words := line.partition("#")[0].strip():
            if not (match := _LINE.fullmatch(words)):
                raise VectorError(
                    f"control track, line {number}: expected SAMPLE EVENT [VALUE] in whole "
                    f"numbers, such as '800 gamma_q24 1677722', not {words[:80]!r}"
                )
            value = None if match[3] is None else int(match[3])
            events.append(Event(int(match[1]), match[2].lower(), value))
    return events


def to_text(events: Iterable[Event]) -> str:
    return "# sample event value\n" + "".join(f"{event}\n" for event in events)


def validate(events: Iterable[Event], samples: int, has_gamma: bool) -> None:
    earliest = 0
    for event in events:
        limits = EVENTS.get(event.name)
        if event.name not in EVENTS:
            fault = f"the events are {', '.join(EVENTS)}"
        elif limits is None and event.value is not None:
            fault = "it takes no value"
        elif limits and (event.value is None or not limits[0] <= event.value <= limits[1]):
            fault = f"it takes a value from {limits[0]} to {limits[1]}"
        elif event.sample < earliest:
            fault = "events must be in order of time"
        elif event.sample > samples:
            fault = f"the input ends at sample {samples}"
        elif event.name == "gamma_q24" and not has_gamma:
            fault = "this model has no SVM, so it has no gamma"
        else:
            earliest = event.sample
            continue
        raise VectorError(f"control track, '{event}': {fault}")
