"""What a model costs on a Cortex-M core: instructions a frame, flash and RAM."""

import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import smvclass
from smvclass import Model
from smvclass.export import export
from smvclass.model import Inputs, Svm
from smvclass.record import DECISION, Stage
from smvclass.types import FRAME_SAMPLES, RATE_HZ

from . import (
    BOARDS,
    COMPILER,
    HERE,
    INSTRUCTION_NS_LOG2,
    TargetError,
    build,
    call,
    compile_flags,
    run,
)

OPTIONS = ("-std=c99", "-O2", "-ffunction-sections", "-fdata-sections")
FIRMWARE_USES = ("smv_init", "smv_push", "smv_exported_model")
_FUNCTIONS = {
    Stage.FRAMING: "smv_highpass",
    Stage.MEANS: "smv_update_means",
    Stage.DECISION: "smv_decide",
}

Figures = dict[str, Any]


class Firmware:
    """A model's export, compiled for one core in `folder`."""

    def __init__(self, model: Model, core: str, folder: Path) -> None:
        self.model, self.core, self.folder = model, core, folder
        export(model, folder / "export")
        sources = sorted(folder.glob("export/src/*.c"))
        call([COMPILER, *compile_flags(core), *OPTIONS, "-c", *sources], folder)
        self.objects = sorted(folder.glob("*.o"))

    def sizes(self) -> tuple[int, int]:
        """The flash and static RAM of an image that holds nothing but the classifier."""
        image = self.folder / "alone.elf"
        roots = [f"-Wl,--require-defined={symbol}" for symbol in FIRMWARE_USES]
        linking = ["-nostartfiles", "-Wl,--gc-sections,--entry=smv_push", *roots]
        call([COMPILER, *compile_flags(self.core), *self.objects, *linking, "-o", image])
        text, data, bss = map(int, call(["arm-none-eabi-size", image]).splitlines()[1].split()[:3])
        return text + data, data + bss

    def count(
        self, pcm: NDArray[np.int16], stages: list[Stage]
    ) -> tuple[NDArray[np.uint32], list[str]]:
        """Each frame's instructions, in all and in each of `stages`; and what measure.c printed."""
        options = [
            f"-I{self.folder}/export/include",
            f"-DCLOCK_MHZ={BOARDS[self.core].clock_mhz}",
            f"-DINSTRUCTION_NS={2**INSTRUCTION_NS_LOG2}",
            f"-DCOLUMNS={1 + len(stages)}",
        ]
        if names := [_FUNCTIONS.get(stage, f"smv_{_name(stage)}") for stage in stages]:
            wrappers = (f"COUNTED({column}, {name})" for column, name in enumerate(names, 1))
            options += [f"-DBY_STAGE={' '.join(wrappers)}", *(f"-Wl,--wrap={n}" for n in names)]
        sources = [HERE / "measure.c", *self.objects]
        image = build(self.core, [*OPTIONS, *options, *sources], self.folder / "measure.elf")
        pcm.astype("<i2").tofile(self.folder / "audio.pcm")
        printed = run(self.core, image, cwd=self.folder, timeout_s=60 + len(pcm) / RATE_HZ)

        decisions = np.fromfile(self.folder / "decisions.bin", DECISION.newbyteorder("<"))
        host = smvclass.classify(pcm, RATE_HZ, self.model)
        if not (
            np.array_equal(decisions["label"], host.labels)
            and np.array_equal(decisions["score"], host.scores * 2**16)
        ):
            raise TargetError(f"the decisions on the {self.core} differ from the host's")
        counts = np.fromfile(self.folder / "counts.bin", "<u4").reshape(-1, 1 + len(stages))
        return counts, printed.split()


def _name(stage: Stage) -> str:
    return str(stage.name).lower()


def _summary(counts: NDArray[np.uint32]) -> Figures:
    return {"mean": round(float(counts.mean())), "worst": int(counts.max())}


def measure(model: Model, core: str, pcm: NDArray[np.int16], by_stage: bool = True) -> Figures:
    """The cost of `smv_push` on whole frames of `pcm`, with no look-ahead."""
    pcm = np.pad(pcm, (0, -len(pcm) % FRAME_SAMPLES))
    with tempfile.TemporaryDirectory() as folder:
        firmware = Firmware(model, core, Path(folder))
        flash, statics = firmware.sizes()
        counts, (kernels, state, stack) = firmware.count(pcm, [])
        ram = {"state": int(state), "statics": statics, "stack": int(stack)}
        figures = _summary(counts) | {"flash": flash, "ram": sum(ram.values()), **ram}
        figures |= {"kernels": kernels, "frames": len(counts)}
        if by_stage:
            # A run of its own, so that the wrappers are in none of the figures above.
            stages = list(model.stages)
            columns = firmware.count(pcm, stages)[0].T[1:]
            figures["stages"] = {
                _name(stage): _summary(column)
                for stage, column in zip(stages, columns, strict=True)
            }
    return figures


def svm_instructions(core: str, features: int = 16, vectors: int = 64) -> int:
    """The SVM stage's worst frame, scaling its inputs included, with every kernel value in play."""
    rng = np.random.default_rng(0)
    names = tuple(f"log_mel_{band}" for band in range(features))
    inputs = Inputs(names, *np.tile([[2000], [8192], [13]], features))
    support = rng.integers(-2000, 2000, (vectors, features))
    weights = rng.integers(-32767, 32768, vectors)
    model = Model(Svm(inputs, support, weights, 11, 14, gamma=0.1, intercept=0.0))
    pcm = rng.integers(-3000, 3000, RATE_HZ).astype(np.int16)
    with tempfile.TemporaryDirectory() as folder:
        return int(Firmware(model, core, Path(folder)).count(pcm, [Stage.SVM])[0][:, 1].max())
