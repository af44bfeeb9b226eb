"""Builds ordinary C programs for bare-metal Cortex-M cores, and runs them under QEMU."""

import shutil
import subprocess
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).parent
COMPILER = "arm-none-eabi-gcc"
EMULATOR = "qemu-system-arm"
INSTRUCTION_NS_LOG2 = 7  # of virtual time, so a timer ticks at least twice for each instruction


class Board(NamedTuple):
    options: tuple[str, ...]
    clock_mhz: int


# The micro:bit's memories are enlarged to those of link.ld.
_MICROBIT_MEMORY = ("-global", "nrf51-soc.flash-size=0x400000")
_MICROBIT_MEMORY += ("-global", "nrf51-soc.sram-size=0x100000")
BOARDS = {
    "cortex-m4": Board(("-M", "mps2-an386"), 25),
    "cortex-m0": Board(("-M", "microbit", *_MICROBIT_MEMORY), 16),
}


class TargetError(Exception):
    """A program did not build, or did not run to a successful end."""


def missing_tools() -> list[str]:
    return [tool for tool in (COMPILER, EMULATOR) if not shutil.which(tool)]


def compile_flags(core: str) -> list[str]:
    return ["-mthumb", f"-mcpu={core}", "-mfloat-abi=soft", "--specs=nano.specs"]


def link_flags() -> list[str]:
    """What turns a `main` into an image. These go last on the command line."""
    return [
        *("-nostartfiles", "--specs=rdimon.specs", "-Wl,--gc-sections"),
        *("-T", str(HERE / "link.ld"), str(HERE / "startup.c")),
    ]


def call(command: Iterable[str | Path], cwd: Path | None = None, timeout_s: float = 600) -> str:
    """A command's output. Any failure raises, with all that the command said."""
    words = [str(word) for word in command]
    try:
        done = subprocess.run(
            words,
            cwd=cwd,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=timeout_s,
            check=True,
        )
    except subprocess.TimeoutExpired:
        raise TargetError(f"{words[0]} was still running after {timeout_s} s") from None
    except subprocess.CalledProcessError as error:
        said = error.stdout[-4000:] + error.stderr[-4000:]
        raise TargetError(f"{words[0]} exited with {error.returncode}:\n{said}") from None
    return done.stdout


def build(core: str, arguments: Iterable[str | Path], image: Path) -> Path:
    """Compiles and links `arguments`: sources, objects, libraries and compiler options."""
    call([COMPILER, *compile_flags(core), *arguments, *link_flags(), "-o", image])
    return image


def run(core: str, image: Path, *arguments: str, cwd: Path, timeout_s: float = 600) -> str:
    """The program's standard output. It opens files relative to `cwd`."""
    if any(" " in word or "," in word for word in arguments):
        raise TargetError("semihosting cannot pass an argument with a space or a comma")
    semihosting = ",arg=".join(["enable=on,target=native", "image", *arguments])
    command = [
        *(EMULATOR, *BOARDS[core].options),
        *("-display", "none", "-serial", "none", "-monitor", "none", "-nic", "none"),
        *("-icount", f"shift={INSTRUCTION_NS_LOG2},align=off,sleep=off"),
        *("-semihosting-config", semihosting, "-kernel", image.resolve()),
    ]
    return call(command, cwd, timeout_s)
