"""A vector set: a model, its input and control track, and every stage's expected output."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..errors import ArgumentError, ModelError, VectorError
from ..model import Model
from . import alone, control, layout
from .control import Event
from .folder import MANIFEST, read_folder, write_folder
from .layout import Table
from .play import Pcm, play


@dataclass(frozen=True, eq=False)
class VectorSet:
    model: Model
    pcm: Pcm
    events: Sequence[Event]
    expected: Mapping[str, Table]  # by stage, and last of all "output"

    @classmethod
    def record(cls, model: Model, pcm: Pcm, events: Sequence[Event] = ()) -> VectorSet:
        """Expects what this installation's core gives."""
        expected = play(model, pcm, events).tables(model)
        if not len(expected["framing"]):
            raise ArgumentError("the input gives no frames, so it would test nothing")
        return cls(model, pcm, events, expected)

    @classmethod
    def read(cls, folder: str | os.PathLike[str]) -> VectorSet:
        """Reads a set whose files all have the checksums of its manifest."""
        files = read_folder(Path(folder))
        try:
            return cls.from_files(files)
        except (VectorError, ModelError) as error:
            raise VectorError(f"{folder}: {error}") from None

    @classmethod
    def from_files(cls, files: Mapping[str, bytes]) -> VectorSet:
        def contents(name: str) -> bytes:
            if name not in files:
                raise VectorError(f"not a whole vector set: {MANIFEST} lists no {name}")
            return files[name]

        rows = layout.parse(contents("layout.txt").decode(errors="replace"))
        model, pcm = Model.from_bytes(contents("model.smv")), contents("input.pcm")
        if len(pcm) % 2:
            raise VectorError("input.pcm ends in the middle of a sample")
        events = control.parse(contents("control.txt").decode(errors="replace"))
        control.validate(events, len(pcm) // 2, model.gamma is not None)
        expected = {}
        for stage in [*layout.stage_names(model.stages), layout.OUTPUT]:
            if (name := f"{stage}.out") not in rows:
                raise VectorError(f"layout.txt does not describe {name}")
            expected[stage] = layout.from_bytes(contents(name), rows[name], name)
        return cls(model, np.frombuffer(pcm, "<i2").astype(np.int16), events, expected)

    def files(self, stages: Iterable[str] = (), c_arrays: bool = False) -> dict[str, bytes]:
        """The set's files, with the inputs of `stages` and, if asked, those stages as C arrays."""
        known = layout.stage_names(self.model.stages)
        stages = list(stages)
        if unknown := [stage for stage in stages if stage not in [*known, "all"]]:
            raise ArgumentError(f"this model runs no {unknown[0]!r}, only {', '.join(known)}")
        tables = {f"{stage}.out": rows for stage, rows in self.expected.items()}
        texts = {"control.txt": control.to_text(self.events)}
        if stages or c_arrays:
            played = play(self.model, self.pcm, self.events)
            for stage in known if "all" in stages or not stages else stages:
                given = alone.inputs(layout.STAGES[stage], self.model, played)
                tables[f"{stage}.in"] = given
                if c_arrays:
                    texts[f"{stage}.h"] = alone.c_arrays(stage, given, self.expected[stage])
        texts["layout.txt"] = layout.describe(tables)
        return {
            "model.smv": self.model.to_bytes(),
            "input.pcm": self.pcm.astype("<i2").tobytes(),
            **{name: text.encode() for name, text in texts.items()},
            **{name: rows.tobytes() for name, rows in tables.items()},
        }

    def write(
        self, folder: str | os.PathLike[str], stages: Iterable[str] = (), c_arrays: bool = False
    ) -> None:
        write_folder(Path(folder), self.files(stages, c_arrays))

    def __len__(self) -> int:
        return len(self.expected["framing"])
