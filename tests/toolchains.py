"""Builds and runs C programs, for the host and for other targets."""

import os
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

import pytest

from bench import cortex_m
from bench.cortex_m import call

ROOT = Path(__file__).resolve().parents[1]
CORE = ROOT / "csrc"
HARNESS = ROOT / "smvclass/data/export/test"
PROGRAMS = ROOT / "tests/c"
PLAYER = [HARNESS / "player.c", HARNESS / "values.c"]
REPLAY = [HARNESS / "replay_main.c", HARNESS / "replay.c", *PLAYER]

STRICT = ("-std=c99", "-Wall", "-Wextra", "-Wpedantic", "-Werror")
SANITISERS = ("-g", "-O1", "-fsanitize=address,undefined", "-fno-sanitize-recover=all")


def need(*tools):
    if missing := [tool for tool in tools if not shutil.which(tool)]:
        pytest.skip(f"needs {', '.join(missing)}")


def need_to_link(what, compiler, *flags, source="int main(void) { return 0; }"):
    """Skips if a library or a compiler's run-time is not installed."""
    need(compiler)
    command = [compiler, "-xc", "-", *flags, "-o", os.devnull]
    if subprocess.run(command, input=source, text=True, capture_output=True).returncode:
        pytest.skip(f"needs {what}")


def attempt(*command, timeout_s=300, **options):
    """For a command that may fail: its exit status and all that it said."""
    done = subprocess.run(
        [str(word) for word in command],
        capture_output=True,
        text=True,
        timeout=timeout_s,
        **options,
    )
    return done.returncode, done.stdout + done.stderr


class Target(NamedTuple):
    compiler: str
    flags: tuple[str, ...]
    emulator: str = ""
    board: str = ""  # of bench.cortex_m

    def need(self):
        need(self.compiler, *filter(None, [self.emulator]))
        if any(flag.startswith("-fsanitize") for flag in self.flags):
            need_to_link(f"{self.compiler}'s sanitisers", self.compiler, SANITISERS[2])

    def compile(self, sources, folder):
        """Objects, in a folder of their own."""
        self.need()
        folder.mkdir(parents=True)
        call([self.compiler, *STRICT, *self.flags, "-I", CORE / "include", "-c", *sources], folder)
        return sorted(folder.glob("*.o"))

    def core(self, folder):
        return self.compile(sorted(CORE.glob("src/*.c")), folder)

    def link(self, arguments, program):
        includes = ("-I", CORE / "include", "-I", HARNESS)
        last = cortex_m.link_flags() if self.board else []
        call([self.compiler, *STRICT, *self.flags, *includes, *arguments, *last, "-o", program])
        return program

    def run(self, program, *arguments, cwd=None):
        if self.board:
            return cortex_m.run(self.board, program, *map(str, arguments), cwd=cwd)
        return call([*filter(None, [self.emulator]), program, *arguments], cwd)


def bare_metal(board):
    flags = ("-O2", *cortex_m.compile_flags(board))
    return Target(cortex_m.COMPILER, flags, cortex_m.EMULATOR, board)


HOST = Target("cc", ("-O1",))
SANITISED = Target("clang", SANITISERS)
