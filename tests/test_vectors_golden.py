"""The committed sets: that they are current, what they cover and what they catch."""

import json
import shutil
from collections import Counter

import numpy as np
import pytest

from smvclass import Model, ModelError, reference, vectors
from smvclass.binding import Core
from smvclass.model import BUNDLED
from smvclass.record import FIELDS, Stage
from smvclass.vectors import VectorSet, alone, layout
from smvclass.vectors.folder import read_folder
from smvclass.vectors.generate import generate
from smvclass.vectors.play import play

from . import golden
from .golden.refusals import refused_files, refused_models
from .support import assert_same_records
from .toolchains import HARNESS, HOST, PROGRAMS, REPLAY, Target, attempt, call, need

STALE = "run `python -m tests.golden` if the change is meant"


@pytest.mark.parametrize("name", golden.NAMES)
def test_the_core_gives_the_stored_values(name):
    report = vectors.check(golden.FOLDER / name)
    assert report and report.whole, f"{report.first}; {STALE}"


@pytest.mark.parametrize("name", golden.NAMES)
def test_each_set_is_what_todays_models_and_generator_give(name):
    stored, fresh = read_folder(golden.FOLDER / name), golden.record(name).files()
    assert [file for file in stored | fresh if stored.get(file) != fresh.get(file)] == [], STALE


def test_the_other_generated_files_are_current():
    assert (HARNESS / "fields.h").read_text() == layout.c_field_table(), STALE
    assert read_folder(golden.FOLDER / "refused") == refused_files(), STALE


def test_python_refuses_the_refused_models():
    for data in refused_models().values():
        with pytest.raises(ModelError):
            Model.from_bytes(data)


@pytest.mark.parametrize("name", golden.NAMES)
def test_the_reference_gives_the_stored_values(name):
    stored = VectorSet.read(golden.FOLDER / name)
    played = play(stored.model, stored.pcm, stored.events)
    starts = np.flatnonzero(played.settings["restart"])
    results = []
    for part in map(slice, starts, [*starts[1:], None]):
        settings = played.settings[part]
        results.append(
            reference.run(
                played.pcm[part].ravel(),
                stored.model.replace(hangover_ms=int(settings["hangover_ms"][0])),
                int(settings["lookahead_ms"][0]) // 20,
                settings["set_gamma_q24"],
                settings["bias_q16"],
                played.records["host_vad"][part],
                ~played.received[part].ravel(),
            )
        )
    records, decisions = map(np.concatenate, zip(*results, strict=True))
    assert_same_records(played.records, records)
    for stage in layout.stage_names(stored.model.stages):
        columns = layout.columns_of(records, layout.outputs_of(layout.STAGES[stage]))
        assert layout.table(columns).tobytes() == stored.expected[stage].tobytes()
    output = stored.expected[layout.OUTPUT]
    np.testing.assert_array_equal(output["output_label"].ravel(), decisions["label"])
    np.testing.assert_array_equal(output["output_score_q16"].ravel(), decisions["score"])


@pytest.mark.parametrize("name", BUNDLED)
def test_each_bundled_model_is_driven_through_labels_saturation_and_events(name):
    stored = VectorSet.read(golden.FOLDER / name)
    assert set(stored.expected["output"]["output_label"].ravel()) == {0, 1, 2}
    assert {-32768, 32767} <= set(stored.expected["framing"]["highpassed"].ravel())
    events = {event.name for event in stored.events}
    assert events >= {"reset", "lose", "host_vad", "bias_q16", "lookahead_ms"}
    assert ("gamma_q24" in events) == (stored.model.gamma is not None)


def set_with(stage):
    """The smallest set that runs a stage."""
    return {"rule": "corner-rule", "gmm": "corner-gmm"}.get(stage, "corner-svm")


def run_each_stage_alone(target, core, folder):
    for stage in layout.STAGES:
        VectorSet.read(golden.FOLDER / set_with(stage)).write(folder, [stage], c_arrays=True)
        names = (f"-DNAME={stage}", f"-DSTAGE={stage.upper()}", "-include", folder / f"{stage}.h")
        program = target.link([*names, PROGRAMS / "stage_alone.c", *core], folder / stage)
        assert target.run(program, folder / "model.smv").startswith("PASS")


@pytest.fixture(scope="module")
def core(tmp_path_factory):
    return HOST.core(tmp_path_factory.mktemp("host") / "core")


def test_each_stages_c_arrays_are_all_that_it_needs(core, tmp_path):
    run_each_stage_alone(HOST, core, tmp_path)


@pytest.mark.parametrize("name", BUNDLED)
def test_a_stage_reads_nothing_that_its_inputs_lack(name):
    model = Model.load(name)
    played = play(model, generate(model, 1000)[0], [])
    for stage in model.stages & ~Stage.FRAMING:
        given, records = alone.inputs(stage, model, played), np.zeros_like(played.records)
        for field in FIELDS.values():
            if (column := layout.column_name(field)) in given.dtype.names:
                records[field.name] = given[column].reshape(records[field.name].shape)
        Core(model).run_stages(stage, records)
        for field in layout.outputs_of(stage):
            np.testing.assert_array_equal(records[field.name], played.records[field.name])


def test_a_stages_input_file_holds_the_outputs_before_it(tmp_path):
    stored = vectors.write(tmp_path, "svm", frames=50, stages=["lpc"])
    row = layout.parse((tmp_path / "layout.txt").read_text())["lpc.in"]
    given = np.fromfile(tmp_path / "lpc.in", row)
    assert row.names == ("restart", "lost", "autocorr", "autocorr_exponent")
    np.testing.assert_array_equal(given["autocorr"], stored.expected["autocorr"]["autocorr"])
    assert given["restart"].sum() == 4  # the start, two resets and a change of look-ahead


@pytest.mark.toolchain
def test_the_vectors_take_95_percent_of_the_portable_cores_branches(tmp_path):
    need("gcov")
    target = Target("gcc", ("-O0", "--coverage", "-DSMV_PORTABLE_ONLY"))
    core = target.core(tmp_path / "core")
    replay = target.link([*REPLAY, *core], tmp_path / "replay")
    target.run(replay, *(golden.FOLDER / name for name in golden.NAMES))
    refused = target.link([PROGRAMS / "refused.c", *core], tmp_path / "refused")
    target.run(refused, *sorted(golden.FOLDER.glob("refused/?-*")))
    run_each_stage_alone(target, core, tmp_path / "alone")

    # A branch in a header counts once, however many files include it.
    taken = Counter()
    for unit in call(["gcov", "--branch-probabilities", "--json-format", "--stdout", *core]).split(
        "\n"
    ):
        for file in json.loads(unit)["files"] if unit else ():
            for line in file["lines"]:
                for index, branch in enumerate(line["branches"]):
                    taken[file["file"], line["line_number"], index] += branch["count"]
    missed = [place for place, count in taken.items() if not count]
    print(f"{len(taken) - len(missed)} of {len(taken)} branches; not taken:", *missed, sep="\n")
    assert len(taken) > 400 and len(missed) <= 0.05 * len(taken)


# A port's fault: the linker wraps one stage, whose first output then has one wrong bit, once.
FAULTY_STAGE = """
#include "smvclass.h"
{result} __real_{function}({parameters});
{result} __wrap_{function}({parameters})
{{
    static int calls;
    {keep} __real_{function}({arguments});
    {value} ^= ++calls == 3;
    return {returned};
}}
"""


def faulty_stage(stage):
    field = next(f for f in FIELDS.values() if f.stage & layout.STAGES[stage])
    parts = {"function": f"smv_{stage}", "result": "void", "keep": "", "returned": ""}
    parts |= {"parameters": "smv_state *state, smv_frame *frame", "arguments": "state, frame"}
    parts["value"] = f"frame->{field.member}" + "[0]" * len(field.shape)
    if stage == "framing":
        parts |= {"function": "smv_highpass", "value": "out[0]", "arguments": "state, out, pcm, n"}
        parts["parameters"] = "smv_framing_state *state, int16_t *out, const int16_t *pcm, int n"
    elif stage == "lpc":
        parts |= {"parameters": "smv_frame *frame", "arguments": "frame"}
    elif stage == "means":
        parts["function"] = "smv_update_means"
    elif stage == "decision":
        parts |= {"function": "smv_decide", "result": "int", "keep": "int n =", "returned": "n"}
        parts["parameters"] += ", smv_decision *decision"
        parts["arguments"] += ", decision"
    name = layout.value_name(layout.column_name(field), 0, field.size)
    return parts["function"], FAULTY_STAGE.format(**parts), name


@pytest.fixture(scope="module")
def replay_objects(core, tmp_path_factory):
    return [*core, *HOST.compile(REPLAY, tmp_path_factory.mktemp("host") / "replay")]


@pytest.mark.toolchain
@pytest.mark.parametrize("stage", layout.STAGES)
def test_a_one_bit_change_in_each_stage_of_the_core_is_caught(stage, replay_objects, tmp_path):
    function, source, value = faulty_stage(stage)
    (tmp_path / "fault.c").write_text(source)
    arguments = [tmp_path / "fault.c", *replay_objects, f"-Wl,--wrap={function}"]
    replay, folder = HOST.link(arguments, tmp_path / "replay"), golden.FOLDER / set_with(stage)

    status, said = attempt(replay, folder)
    HOST.run(replay, "--dump", tmp_path, folder)
    first = vectors.check(folder, tmp_path).first
    assert (first.frame, first.stage, first.value) == (2, stage, value)
    assert int(first.got) ^ first.expected == 1
    assert (status, said) == (1, f"FAIL {folder}: {first}\n")


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        ("lpc.out", lambda data: data[:-1], "stage lpc: the expected values end too soon"),
        ("lpc.out", lambda data: data + b"x", "stage lpc: the expected values go on"),
        ("input.pcm", lambda data: data[:-1], "middle of a sample"),
        ("model.smv", lambda data: data[:-1], "model.smv does not load"),
        ("control.txt", lambda data: data + b"x", "control track is damaged"),
        ("layout.txt", lambda data: data.replace(b"vectors 1", b"vectors 2"), "later release"),
        ("layout.txt", lambda data: data.replace(b"lag int16", b"lag int32"), "layout.txt"),
    ],
)
def test_the_c_reader_names_what_is_damaged(name, change, cause, replay_objects, tmp_path):
    path = shutil.copytree(golden.FOLDER / "corner-svm", tmp_path / "set") / name
    path.write_bytes(change(path.read_bytes()))
    status, said = attempt(HOST.link(replay_objects, tmp_path / "replay"), path.parent)
    assert status == 1 and cause in said


def test_c_and_python_agree_on_any_control_track(replay_objects, tmp_path):
    replay, rng = HOST.link(replay_objects, tmp_path / "replay"), np.random.default_rng(0)
    pcm = VectorSet.read(golden.FOLDER / "svm").pcm[:8000]
    for _ in range(20):
        events = []
        for sample in np.sort(rng.integers(0, 101, 25)) * 80:
            name = str(rng.choice(list(vectors.control.EVENTS)))
            limits = vectors.control.EVENTS[name]
            value = limits and int(rng.integers(limits[0], min(limits[1], 500) + 1))
            events.append(vectors.Event(int(sample), name, value))
        vectors.write(tmp_path / "set", "esvm", pcm, 8000, events)
        assert HOST.run(replay, tmp_path / "set").startswith("PASS")


def test_a_dump_never_goes_over_a_set(replay_objects, tmp_path):
    folder = shutil.copytree(golden.FOLDER / "corner-rule", tmp_path / "set")
    replay = HOST.link(replay_objects, tmp_path / "replay")
    assert attempt(replay, "--dump", folder, golden.FOLDER / "svm")[0] == 2
    assert vectors.check(folder)
