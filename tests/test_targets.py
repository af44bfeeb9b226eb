"""The same bits on every target: C programs replay the vectors and do the comparing."""

import platform
import re
import shutil
from pathlib import Path

import numpy as np
import pytest

from bench.cortex_m import TargetError
from smvclass import Model, vectors
from smvclass.binding import Core, extension
from smvclass.export import export
from smvclass.model import BUNDLED
from smvclass.vectors.checksums import checksums

from . import golden
from .golden.refusals import SETTINGS, refused_models
from .support import random_model
from .toolchains import (
    HARNESS,
    PLAYER,
    PROGRAMS,
    REPLAY,
    SANITISED,
    SANITISERS,
    STRICT,
    Target,
    attempt,
    bare_metal,
    call,
    need,
)

pytestmark = pytest.mark.toolchain

RANDOM_SETS = [f"random-{seed}" for seed in range(10)]
HOST_KERNELS = {"x86_64": "avx2", "aarch64": "neon", "arm64": "neon"}
AVR_STACK_BYTES = 3000
AVR = Target("avr-gcc", ("-mmcu=atmega1284p", "-Os", "-ffunction-sections", "-fdata-sections"))

# Each target, and the kernels that it must choose.
TARGETS = {
    **{
        f"{compiler}{level}": (Target(compiler, (level,)), "host")
        for compiler in ("gcc", "clang")
        for level in ("-O0", "-O3")
    },
    "clang-sanitised": (SANITISED, "host"),
    "gcc-sanitised": (Target("gcc", SANITISERS), "host"),
    "aarch64": (Target("aarch64-linux-gnu-gcc", ("-O2", "-static"), "qemu-aarch64"), "neon"),
    "big-endian": (Target("powerpc-linux-gnu-gcc", ("-O2", "-static"), "qemu-ppc"), "portable"),
    "cortex-m0": (bare_metal("cortex-m0"), "thumb1"),
    "cortex-m4": (bare_metal("cortex-m4"), "dsp"),
}


def host_kernels():
    kernels, cpuinfo = HOST_KERNELS.get(platform.machine(), "portable"), Path("/proc/cpuinfo")
    if kernels == "avx2" and not (cpuinfo.exists() and "avx2" in cpuinfo.read_text().split()):
        pytest.skip("needs a processor that is known to have AVX2")
    return kernels


@pytest.fixture(scope="module")
def sets(tmp_path_factory):
    """The committed sets, a long one, some of random models, and one whose last value is wrong."""
    folder = tmp_path_factory.mktemp("sets")
    for name in golden.NAMES:
        shutil.copytree(golden.FOLDER / name, folder / name)
    vectors.write(folder / "long", seed=7)
    for seed, name in enumerate(RANDOM_SETS):
        model = random_model(np.random.default_rng(seed), "svm" if seed else "gmm")
        vectors.write(folder / name, model, frames=50, seed=seed)
    output = shutil.copytree(folder / "corner-svm", folder / "wrong") / "output.out"
    output.write_bytes(output.read_bytes()[:-1] + bytes([output.read_bytes()[-1] ^ 1]))
    return folder


@pytest.mark.parametrize("name", TARGETS)
def test_replay(name, sets, tmp_path):
    target, kernels = TARGETS[name]
    kernels = host_kernels() if kernels == "host" else kernels
    core = target.core(tmp_path / "core")
    replay = target.link([*REPLAY, *core], tmp_path / "replay")
    names = [*golden.NAMES, "long", *RANDOM_SETS]
    frames = {name: len(vectors.VectorSet.read(sets / name)) for name in names}
    for ran, options in ({"portable": ["--portable"]} | {kernels: []}).items():
        assert target.run(replay, *options, *names, cwd=sets).splitlines() == [
            f"PASS {name}: {frames[name]} frames, {ran} kernels" for name in names
        ]
    with pytest.raises(TargetError, match=r"FAIL wrong: frame \d+, stage output, output_score_q16"):
        target.run(replay, "wrong", cwd=sets)

    refused = target.link([PROGRAMS / "refused.c", *core], tmp_path / "refused")
    files = sorted(path.name for path in golden.FOLDER.glob("refused/?-*"))
    said = target.run(refused, *files, cwd=golden.FOLDER / "refused")
    assert said == f"PASS: {len(refused_models())} models and {len(SETTINGS)} settings refused\n"


def replay_on_avr(vector_set, sums, folder):
    need("avr-gcc", "simavr")
    model = vector_set.model
    vector_set.write(folder)
    (folder / "checksums").write_bytes(sums)
    ahead = max([e.value // 20 for e in vector_set.events if e.name == "lookahead_ms"], default=0)
    sizes = {
        "SMV_BUILT_STAGES": int(model.stages),
        "MODEL_BYTES": len(model.to_bytes()),
        "MEMORY_WORDS": (Core(model, ahead).state_bytes - extension()[0].sizeof("smv_state")) // 2,
        "DECISION_ROOM": ahead + 1,
    }
    target = AVR._replace(flags=(*AVR.flags, *(f"-D{k}={v}" for k, v in sizes.items())))
    # avr-libc's macros for far addresses are not ISO C.
    extras = ("-Wno-pedantic", f"-Wa,-I{folder}", "-Wl,--gc-sections")
    sources = [PROGRAMS / "avr_main.c", HARNESS / "checksums.c", *PLAYER]
    image = target.link([*extras, *sources, *target.core(folder / "core")], folder / "image.elf")
    data, bss = map(int, call(["avr-size", image]).splitlines()[1].split()[1:3])
    assert data + bss + AVR_STACK_BYTES <= 16384, "the chip has too little RAM for this model"
    # After a crash, simavr waits for a debugger.
    return attempt("simavr", "-v", "-m", "atmega1284p", "-f", "16000000", image, timeout_s=90)[1]


# The default model's weights do not fit in the chip's RAM; corner-svm runs the same stages.
@pytest.mark.parametrize("name", ["svm", "corner-svm", "corner-gmm", "corner-rule"])
def test_replay_where_int_has_16_bits(name, tmp_path):
    stored = vectors.VectorSet.read(golden.FOLDER / name)
    said = replay_on_avr(stored, checksums(stored), tmp_path)
    assert f"PASS avr: {len(stored)} frames, portable kernels" in said


def test_the_avr_replay_can_fail(tmp_path):
    stored = vectors.VectorSet.read(golden.FOLDER / "corner-rule")
    sums = bytearray(checksums(stored))
    sums[2 * (8 * 3 + 2)] ^= 1
    assert "FAIL avr: frame 3, stage lpc" in replay_on_avr(stored, sums, tmp_path)


INTEGER_HELPERS = re.compile(
    r"mem(set|cpy|cmp|move)|__aeabi_(u?idiv(mod)?|u?ldivmod|lmul|ll[sr][lr]|lasr|mem\w+)"
    r"|__(clz|ctz|popcount)[sd]i2|__gnu_thumb1_case_\w+"
)


def foreign_symbols(objects):
    """What the objects need from outside, besides integer helpers; and any variables of theirs."""
    lines = call(["arm-none-eabi-nm", "--portability", *objects]).splitlines()
    symbols = [line.split()[:2] for line in lines if " " in line and not line.endswith(":")]
    needed = {name for name, kind in symbols if kind == "U"}
    needed -= {name for name, kind in symbols if kind != "U"}
    variables = {name for name, kind in symbols if kind in "bBdDC"}
    return {name for name in needed if not INTEGER_HELPERS.fullmatch(name)} | variables


@pytest.mark.parametrize("board", ["cortex-m0", "cortex-m4"])
@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_the_core_links_no_float_heap_or_libm(board, level, tmp_path):
    """With no FPU, each float operation is a call, and so a symbol."""
    target = bare_metal(board)
    target = target._replace(flags=(*target.flags, level))
    assert foreign_symbols(target.core(tmp_path / "core")) == set()

    (tmp_path / "bad.c").write_text(
        "#include <math.h>\n#include <stdlib.h>\nint calls;\n"
        "void *bad(float x) { calls++; return malloc((size_t)(expf(x) * x)); }\n"
    )
    bad = foreign_symbols(target.compile([tmp_path / "bad.c"], tmp_path / "bad"))
    assert bad >= {"malloc", "expf", "__aeabi_fmul", "calls"}


@pytest.mark.parametrize("model", BUNDLED)
def test_each_export_builds_without_warnings(model, tmp_path):
    export(model, tmp_path)
    sources = sorted(tmp_path.glob("**/*.c"))
    clang = Target("clang", ("-fsyntax-only",))
    for target in (Target("gcc", ("-O2",)), clang, bare_metal("cortex-m4")):
        need(target.compiler)
        call([target.compiler, *STRICT, *target.flags, "-c", *sources], tmp_path)


@pytest.mark.parametrize("board", ["cortex-m0", "cortex-m4"])
def test_the_exported_self_test_passes_on_a_board(board, tmp_path):
    target = bare_metal(board)
    target.need()
    export(Model.load("default"), tmp_path)
    names = ("selftest_main.c", "selftest.c", "checksums.c", "player.c", "values.c")
    sources = [*tmp_path.glob("src/*.c"), *(tmp_path / "test" / name for name in names)]
    said = target.run(target.link(sources, tmp_path / "image.elf"), cwd=tmp_path)
    assert re.fullmatch(rf"PASS self-test: \d+ frames, {TARGETS[board][1]} kernels\n", said)


def test_a_checkout_replays_with_make_alone(tmp_path):
    need("make", "cc")
    said = call(["make", "-s", "-C", PROGRAMS, f"BUILD={tmp_path}", "CFLAGS=-DSMV_PORTABLE_ONLY"])
    assert said.count("PASS") == 2 * len(golden.NAMES) + 1
