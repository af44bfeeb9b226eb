"""Plays samples and a control track through the core."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import binding, settings
from ..model import Model
from ..record import RECORD, Records
from ..types import FRAME_SAMPLES, Frames
from . import control, layout
from .control import Event
from .layout import Table

Pcm = NDArray[np.int16]

# What the control track comes to on each frame.
SETTINGS = np.dtype(
    [
        *((name, "i2") for name in ("drain", "restart", "lookahead_ms", "hangover_ms")),
        *((name, "i4") for name in ("set_gamma_q24", "bias_q16")),
    ]
)


class Played(NamedTuple):
    """All but `frames` have a row for each frame that completed."""

    records: Records
    frames: Frames
    settings: NDArray[np.void]
    pcm: Pcm  # decoded and padded
    received: NDArray[np.bool_]  # for each of those samples

    def tables(self, model: Model) -> dict[str, Table]:
        """Each stage's outputs, and then the decisions."""
        tables = {
            name: layout.table(layout.columns_of(self.records, layout.outputs_of(stage)))
            for name, stage in layout.STAGES.items()
            if stage & model.stages
        }
        output: dict[str, NDArray[Any]] = {
            "output_label": self.frames.labels.astype(np.int16)[:, None],
            "output_score_q16": (self.frames.scores * 2**16).astype(np.int32)[:, None],
        }
        return tables | {layout.OUTPUT: layout.table(output)}


class _Player:
    def __init__(self, model: Model) -> None:
        self.model = model
        self.records: list[Records] = []
        self.frames: list[Frames] = []
        self.settings: list[NDArray[np.void]] = []
        self.pcm: list[Pcm] = []
        self.received: list[NDArray[np.bool_]] = []
        self.now = np.zeros(1, SETTINGS)
        self.fill = self.encoding = self.losing = 0
        self.start(0)

    def start(self, lookahead_ms: int) -> None:
        self.core = binding.Core.with_options(self.model, lookahead_ms)
        self.core.records = self.records
        self.now["restart"], self.now["lookahead_ms"], self.now["bias_q16"] = 1, lookahead_ms, 0
        self.now["hangover_ms"] = self.model.decision.hangover_ms
        self.now["set_gamma_q24"] = settings.gamma_q24(self.model, None)

    def note(self, pcm: Pcm, received: bool) -> None:
        self.pcm.append(pcm)
        self.received.append(np.full(len(pcm), received))
        completed, self.fill = divmod(self.fill + len(pcm), FRAME_SAMPLES)
        if completed:
            self.settings.append(self.now.copy())
            self.now["drain"] = self.now["restart"] = 0
            self.settings.append(self.now.repeat(completed - 1))

    def take(self, words: Pcm) -> None:
        lost, words = words[: self.losing], words[self.losing :]
        self.losing -= len(lost)
        if self.encoding:
            words = binding.decode(self.encoding, words.astype(np.uint8).tobytes())
        self.frames += [self.core.skip(len(lost)), self.core.push(words)]
        self.note(lost, False)
        self.note(words, True)

    def flush(self) -> None:
        self.frames.append(self.core.flush())
        self.note(np.zeros(-self.fill % FRAME_SAMPLES, np.int16), True)
        self.now["drain"] = 1

    def reset(self) -> None:
        self.core.reset()
        self.now["restart"] = 1
        while self.fill:
            kept = max(len(self.pcm[-1]) - self.fill, 0)
            pcm, received = self.pcm.pop(), self.received.pop()
            self.fill -= len(pcm) - kept
            if kept:
                self.pcm.append(pcm[:kept])
                self.received.append(received[:kept])

    def apply(self, name: str, value: int) -> None:
        match name:
            case "reset":
                self.reset()
            case "flush":
                self.flush()
            case "lookahead_ms":
                self.flush()
                self.start(value)
            case "lose":
                self.losing = value
            case "encoding":
                self.encoding = value
            case "host_vad":
                self.core.set(name, value)
            case _:
                self.core.set(name.partition("_")[0], value)
                self.now["set_gamma_q24" if name == "gamma_q24" else name] = value


def play(model: Model, pcm: Pcm, events: Sequence[Event]) -> Played:
    control.validate(events, len(pcm), model.gamma is not None)
    player, position = _Player(model), 0
    for event in [*events, Event(len(pcm), "flush")]:
        player.take(pcm[position : event.sample])
        player.apply(event.name, event.value or 0)
        position = event.sample
    return Played(
        np.concatenate([part.view(np.uint8) for part in player.records]).view(RECORD),
        Frames.join(player.frames),
        np.concatenate([player.now[:0], *player.settings]),
        np.concatenate(player.pcm).reshape(-1, FRAME_SAMPLES),
        np.concatenate(player.received).reshape(-1, FRAME_SAMPLES),
    )
