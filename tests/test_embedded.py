"""The Cortex-M budgets. QEMU counts instructions exactly, so nothing here is timed."""

import json
import sys

import numpy as np
import pytest
import soundfile

from bench import cortex_m
from bench.cortex_m import measure
from smvclass import Model

from .support import demo_pcm, extreme_signals
from .toolchains import CORE, ROOT, attempt, need

pytestmark = pytest.mark.toolchain

BUDGETS = {
    ("default", "cortex-m4"): {"worst": 60_000, "flash": 24_000, "ram": 6_000},
    ("default", "cortex-m0"): {"worst": 175_000, "flash": 24_000, "ram": 6_000},
    ("threshold", "cortex-m4"): {"worst": 25_000, "flash": 8_000},
}
SVM_BUDGETS = {"cortex-m4": 4_000, "cortex-m0": 15_000}


@pytest.fixture(autouse=True)
def toolchain():
    need(cortex_m.COMPILER, cortex_m.EMULATOR)


def assert_within_budget(model, core, pcm):
    figures = measure.measure(Model.load(model), core, pcm, by_stage=False)
    for name, budget in BUDGETS[model, core].items():
        assert figures[name] <= budget, name


@pytest.mark.parametrize(("model", "core"), BUDGETS)
def test_budgets_on_the_demo(model, core):
    assert_within_budget(model, core, demo_pcm())


@pytest.mark.parametrize(("model", "core"), BUDGETS)
def test_budgets_on_real_audio(shared, model, core):
    paths = sorted((shared / "corpus/dev").glob("*/*/*"))[::3]
    pcm = np.concatenate([soundfile.read(path, 16_000, dtype="int16")[0] for path in paths])
    assert_within_budget(model, core, pcm)


@pytest.mark.parametrize("core", SVM_BUDGETS)
def test_svm_budget(core):
    # No core sums more than two products an instruction, so fewer means that the SVM did not run.
    assert 16 * 64 / 2 < measure.svm_instructions(core) <= SVM_BUDGETS[core]


def test_the_command_reports_figures_that_add_up(tmp_path):
    pcm = np.concatenate(list(extreme_signals(1000).values()))
    soundfile.write(tmp_path / "extremes.wav", pcm, 8000)
    command = (sys.executable, ROOT / "bench/embedded.py", "--audio", "extremes.wav", "--json")
    cores = json.loads(cortex_m.call(command, tmp_path))
    assert {core: figures["kernels"] for core, figures in cores.items()} == {
        "cortex-m4": "dsp",
        "cortex-m0": "thumb1",
    }
    for figures in cores.values():
        assert figures["frames"] == -(-len(pcm) // 160)
        in_stages = sum(stage["mean"] for stage in figures["stages"].values())
        assert 0.9 * figures["mean"] < in_stages < figures["mean"] <= figures["worst"]
        assert figures["ram"] == figures["state"] + figures["statics"] + figures["stack"]
        assert figures["stack"] > 1024  # the FFT's two arrays
        assert figures["flash"] > len(Model.load("default").to_bytes())


def test_the_command_names_a_missing_file():
    status, said = attempt(sys.executable, ROOT / "bench/embedded.py", "--audio", "absent.wav")
    assert status == 1
    assert "absent.wav" in said
    assert "Traceback" not in said


def test_a_counter_that_is_off_is_refused(monkeypatch):
    board = cortex_m.BOARDS["cortex-m4"]
    monkeypatch.setitem(cortex_m.BOARDS, "cortex-m4", board._replace(clock_mhz=24))
    with pytest.raises(cortex_m.TargetError, match="miscounted"):
        measure.measure(Model.load("threshold"), "cortex-m4", demo_pcm()[:160])


@pytest.mark.parametrize("core", cortex_m.BOARDS)
def test_a_fault_is_never_silent(core, tmp_path):
    (tmp_path / "trap.c").write_text("int main(void) { __builtin_trap(); }\n")
    image = cortex_m.build(core, [tmp_path / "trap.c"], tmp_path / "trap.elf")
    with pytest.raises(cortex_m.TargetError, match="processor fault"):
        cortex_m.run(core, image, cwd=tmp_path)


@pytest.mark.parametrize(
    "compiler",
    [
        ["gcc"],
        ["clang"],
        ["aarch64-linux-gnu-gcc"],
        *([cortex_m.COMPILER, *cortex_m.compile_flags(core)] for core in cortex_m.BOARDS),
    ],
    ids=lambda words: "".join(words[:3]),
)
def test_the_core_converts_nothing_implicitly(compiler):
    need(compiler[0])
    warnings = ["-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Werror"]
    options = ["-std=c99", "-fsyntax-only", *warnings, f"-I{CORE}/include"]
    cortex_m.call([*compiler, *options, *CORE.glob("src/*.c")])
