"""Short seeded runs of libFuzzer, with ASan and UBSan. FUZZ_SCALE multiplies their length."""

import os
import re

import numpy as np
import pytest

from smvclass import Model
from smvclass.model import BUNDLED
from smvclass.vectors import Event, VectorSet

from . import golden
from .support import demo_pcm, random_model
from .toolchains import HARNESS, PLAYER, PROGRAMS, SANITISERS, Target, attempt, need_to_link

pytestmark = pytest.mark.toolchain

SCALE = float(os.environ.get("FUZZ_SCALE", 1))

# Tracing each comparison of the signal processing would cost ten times the speed.
FUZZER = Target(
    "clang", (*SANITISERS, "-fsanitize=fuzzer-no-link", "-fno-sanitize-coverage=trace-cmp")
)


@pytest.fixture(scope="module")
def core(tmp_path_factory):
    source = "int LLVMFuzzerTestOneInput(const char *data, long size) { return 0; }"
    need_to_link("libFuzzer (libclang-rt-dev)", "clang", "-fsanitize=fuzzer", source=source)
    return FUZZER.core(tmp_path_factory.mktemp("fuzz") / "core")


def fuzz(sources, seeds, runs, folder, reaches, **environment):
    """Also requires that the run got as far as the functions in `reaches`."""
    program = FUZZER.link(["-fsanitize=fuzzer", *sources], folder / "fuzzer")
    (corpus := folder / "corpus").mkdir()
    for index, seed in enumerate(seeds):
        (corpus / str(index)).write_bytes(seed)
    options = ("-seed=1", f"-runs={int(runs * SCALE)}", "-timeout=60", "-print_coverage=1")
    status, said = attempt(
        program, *options, corpus, cwd=folder, env=os.environ | environment, timeout_s=300 * SCALE
    )
    assert status == 0, re.sub(r"(?m)^ *(UN)?COVERED_.*\n", "", said)[-6000:]
    assert set(reaches) <= set(re.findall(r"^COVERED_FUNC: .* edges: \S+ (\w+)", said, re.M))


def test_the_model_loader_and_whatever_it_accepts(core, tmp_path):
    rng = np.random.default_rng(0)
    models = [Model.load(golden.FOLDER / name / "model.smv") for name in golden.CORNERS]
    models += [*map(Model.load, BUNDLED), *(random_model(rng, head) for head in ("svm", "gmm"))]
    seeds = [model.to_bytes()[:-4] for model in models]
    reaches = ("smv_rule", "smv_svm", "smv_gmm", "smv_context", "smv_mmcd")
    fuzz([PROGRAMS / "fuzz_model.c", *core], seeds, 15_000, tmp_path, reaches)


@pytest.mark.parametrize("name", ["default", "corner-gmm"])
def test_the_push_path(name, core, tmp_path):
    speech = demo_pcm()[8000:8700].tobytes()
    seeds = [bytes([call, 188, 2, 77, law]) + speech for call in range(9) for law in range(3)]
    reaches = ("smv_push", "smv_push_encoded", "smv_skip", "smv_flush", "smv_decide")
    model = str(golden.FOLDER / name / "model.smv")
    fuzz([PROGRAMS / "fuzz_push.c", *core], seeds, 2500, tmp_path, reaches, MODEL=model)


def test_the_vector_reader(core, tmp_path):
    events = [Event(0, "lookahead_ms", 20), Event(0, "host_vad", 2), Event(90, "encoding", 1)]
    events += [Event(170, "lose", 9), Event(200, "flush"), Event(200, "hangover_ms", 40)]
    events += [Event(210, "reset"), Event(220, "bias_q16", -5)]
    files = VectorSet.record(Model(), demo_pcm()[8000:8300], events).files()
    seed = b"".join(b"\n@@%s %s" % (name.encode(), data) for name, data in files.items())
    sources = [PROGRAMS / "fuzz_vectors.c", HARNESS / "replay.c", *PLAYER, *core]
    fuzz(sources, [seed], 10_000, tmp_path, ("smv_expect_decision", "smv_set_bias"))
