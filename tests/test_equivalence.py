"""The C core against the NumPy reference, bit for bit at every stage."""

import subprocess
import sys

import numpy as np
import pytest
import soundfile

import smvclass
from smvclass import Frames, Model, reference, settings
from smvclass.binding import Core, extension
from smvclass.model import BUNDLED
from smvclass.record import FIELDS, HEADS, RECORD, Stage

from .support import (
    assert_same_frames,
    assert_same_records,
    demo_pcm,
    extreme_signals,
    random_model,
    random_signal,
)

EXTREMES = extreme_signals()


@pytest.fixture(autouse=True, params=["best", "portable"])
def kernels(request, monkeypatch):
    monkeypatch.setenv("SMVCLASS_KERNELS", request.param)


def check(pcm, model, **options):
    ours = smvclass.features(pcm, 8000, model, **options)
    assert_same_records(ours.raw, reference.features(pcm, 8000, model, **options).raw)
    # Without the stages that `features` adds, the decisions are the same.
    frames = smvclass.classify(pcm, 8000, model, **options)
    np.testing.assert_array_equal(frames.labels, ours["label"])
    np.testing.assert_array_equal(frames.scores, ours["score"])


@pytest.mark.parametrize("model", ["default", "mmcd", "esvm"])
@pytest.mark.parametrize("name", EXTREMES)
def test_extreme_signals(name, model):
    check(EXTREMES[name], model)


@pytest.mark.parametrize("model", BUNDLED)
def test_demo_recording(model):
    check(demo_pcm()[:120_001], model)


@pytest.mark.parametrize("model", BUNDLED)
def test_real_audio(shared, model):
    paths = sorted((shared / "corpus/dev").glob("*/*/*"))[::20]
    pcm = np.concatenate([soundfile.read(path, 24_000, dtype="int16")[0] for path in paths])
    check(pcm, model, lookahead_ms=400, bias=0.1)


@pytest.mark.parametrize("head", ["rule", "svm", "gmm"])
@pytest.mark.parametrize("seed", range(20))
def test_random_models(seed, head):
    rng = np.random.default_rng(seed)
    lookahead_ms = int(rng.choice([0, 20, 130, 1500, 5000]))
    check(random_signal(rng), random_model(rng, head), lookahead_ms=lookahead_ms, bias=rng.normal())


@pytest.mark.parametrize("seed", range(12))
def test_losses_and_controls_that_change(seed):
    rng = np.random.default_rng(seed)
    model, pcm = random_model(rng, "svm"), random_signal(rng, 10)
    pcm = pcm[: len(pcm) // 160 * 160].reshape(-1, 160)
    lost_from = np.where(rng.random(len(pcm)) < 0.2, rng.choice([0, 80], len(pcm)), 160)
    gammas_q24 = (settings.gamma_q24(model, None) * rng.uniform(0.1, 1.9, len(pcm))).astype(int) + 1
    biases_q16, flags = rng.integers(-70_000, 70_000, len(pcm)), rng.integers(3, size=len(pcm))

    core, parts = Core(model, lookahead := seed % 3 * 9), []
    core.records = []
    for n, frame in enumerate(pcm):
        for name, values in (("gamma", gammas_q24), ("bias", biases_q16), ("host_vad", flags)):
            core.set(name, values[n])
        parts += [core.push(frame[: lost_from[n]]), core.skip(160 - lost_from[n])]
    frames = Frames.join([*parts, core.flush()])

    lost = (np.arange(160) >= lost_from[:, None]).ravel()
    records, decisions = reference.run(
        pcm.ravel(), model, lookahead, gammas_q24, biases_q16, flags, lost
    )
    assert_same_records(np.concatenate(core.records), records)
    np.testing.assert_array_equal(frames.labels, decisions["label"])
    np.testing.assert_array_equal(frames.scores * 2**16, decisions["score"])


@pytest.mark.parametrize("stage", [s for s in Stage if s not in Stage.FRAMING | Stage.DECISION])
@pytest.mark.parametrize("seed", range(4))
def test_each_stage_alone_on_any_values(stage, seed):
    rng = np.random.default_rng(seed)
    head = {Stage.SVM: "svm", Stage.GMM: "gmm"}.get(stage, "rule")
    while not (model := random_model(rng, head)).stages & stage:
        pass
    records = np.zeros(120, RECORD)
    for field in FIELDS.values():
        if field.name != "lost" and not field.stage & (stage | HEADS):
            limits, shape = np.iinfo(field.dtype), records[field.name].shape
            extremes = rng.choice([limits.min, limits.max], shape)
            anything = rng.integers(limits.min, limits.max, shape) >> rng.integers(0, 16, shape)
            records[field.name] = extremes if seed == 0 else anything
    expected = records.copy()
    reference.analyse(expected, model, stage, settings.gamma_q24(model, None))
    Core(model).run_stages(stage, records)
    assert_same_records(records, expected)


def test_empty_and_short_input():
    for samples in (0, 1, 159, 161):
        pcm = np.full(samples, 9000, np.int16)
        assert_same_frames(smvclass.classify(pcm, 8000), reference.classify(pcm, 8000))
        check(pcm, "default", lookahead_ms=100)


def test_the_record_is_the_struct():
    ffi, lib = extension()
    for field in FIELDS.values():
        assert ffi.offsetof("smv_frame", *field.member.split(".")) == RECORD.fields[field.name][1]
    assert {s.name: s.value for s in Stage} == {
        s.name: getattr(lib, f"SMV_STAGE_{s.name}") for s in Stage
    }


def test_portable_kernels_can_be_forced(monkeypatch):
    monkeypatch.setenv("SMVCLASS_KERNELS", "portable")
    assert Core(Model()).kernels == "portable"


def test_the_reference_needs_no_extension():
    program = (
        "import sys; sys.modules['smvclass._core'] = None; import numpy, smvclass;"
        "print(len(smvclass.reference.classify(numpy.ones(480, 'int16'), 8000)))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "3\n"
