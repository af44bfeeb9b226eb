"""Writing, reading and checking vector sets."""

import shutil

import numpy as np
import pytest
import soundfile
from click.testing import CliRunner

import smvclass
from smvclass import ArgumentError, Model, OutputError, VectorError, vectors
from smvclass.cli import main
from smvclass.vectors import Event, VectorSet, control, layout
from smvclass.vectors.folder import MANIFEST, with_manifest, write_folder
from smvclass.vectors.generate import Random, generate

from . import golden
from .support import demo_pcm

SET = golden.FOLDER / "corner-svm"


def cli(*arguments, **options):
    return CliRunner().invoke(main, ["vectors", *map(str, arguments)], **options)


@pytest.fixture(scope="module")
def stored():
    return VectorSet.read(SET)


def dump(folder, tables):
    for stage, rows in tables.items():
        (folder / f"{stage}.out").write_bytes(rows.tobytes())
    return folder


def changed(stored, stage, column, frame, element=0, by=1):
    rows = stored.expected[stage].copy()
    rows[column][frame, element] += by
    return {stage: rows}


def test_the_generator_is_splitmix64():
    # The first outputs of the published algorithm from seed 0, less their lowest bit.
    published = [0xE220A8397B1DCDAF, 0x6E789E6AA1B965F4, 0x06C45D188009454F]
    assert Random(0).integers(0, 2**62 - 1, 3).tolist() == [(x >> 1) % 2**62 for x in published]


def test_a_seed_fixes_the_signal():
    first, again, other = (generate(Model(), 60, seed) for seed in (5, 5, 6))
    assert np.array_equal(first[0], again[0]) and first[1] == again[1]
    assert not np.array_equal(first[0], other[0])


def test_a_long_generated_signal_keeps_its_events_in_range():
    pcm, events = generate(Model(), 13_000)
    control.validate(events, len(pcm), has_gamma=False)


def test_own_audio_and_model_give_what_classify_gives(tmp_path):
    pcm, model = demo_pcm()[:40_001], Model.load("svm").replace(gamma=0.3)
    soundfile.write(tmp_path / "in.wav", pcm, 8000)
    model.save(tmp_path / "mine.smv")
    arguments = ("--audio", tmp_path / "in.wav", "--model", tmp_path / "mine.smv")
    assert cli("write", "--out", tmp_path / "set", *arguments).exit_code == 0

    frames = smvclass.classify(pcm, 8000, model)
    output = np.fromfile(tmp_path / "set/output.out", [("label", "<i2"), ("score", "<i4")])
    np.testing.assert_array_equal(output["label"], frames.labels)
    np.testing.assert_array_equal(output["score"], frames.scores * 2**16)
    assert (tmp_path / "set/input.pcm").read_bytes() == pcm.astype("<i2").tobytes()
    assert (tmp_path / "set/model.smv").read_bytes() == model.to_bytes()
    assert "all" in cli("check", tmp_path / "set").output


def test_a_control_track_as_people_type_it(tmp_path):
    (tmp_path / "c.txt").write_bytes(
        b"\xef\xbb\xbf#\r\n\r\n320\tLOSE  160 # one\r\n480 host_vad 1\r\n640 gamma_q24 5000\r\n"
    )
    arguments = ("--audio", "-", "--raw", "pcm16", "--rate", 8000, "--control", tmp_path / "c.txt")
    pcm = demo_pcm()[16_000:16_800].tobytes()
    assert (
        cli("write", "--out", tmp_path / "set", "-m", "svm", *arguments, input=pcm).exit_code == 0
    )
    expected = VectorSet.read(tmp_path / "set").expected
    assert expected["framing"]["lost"].ravel().tolist() == [0, 0, 1, 0, 0]
    assert expected["framing"]["host_vad"].ravel().tolist() == [0, 0, 0, 1, 1]
    assert (expected["svm"]["gamma_q24"].ravel() == 5000).tolist() == [0, 0, 0, 0, 1]


def test_a_reset_starts_afresh_even_in_mid_frame():
    pcm, model = demo_pcm()[16_000:32_000], Model.load("default")
    whole = VectorSet.record(model, pcm, [Event(1650, "reset")]).expected
    for stage, rows in VectorSet.record(model, pcm[1650:]).expected.items():
        assert whole[stage][10:].tobytes() == rows.tobytes()


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("0 gamma_q24 0.1", "line 1.*whole numbers"),
        ("0 pause", "the events are reset"),
        ("0 reset 1", "takes no value"),
        ("0 lose", "takes a value"),
        ("0 host_vad 3", "from 0 to 2"),
        ("9 reset\n8 reset", "in order"),
        ("161 reset", "ends at sample 160"),
        ("0 gamma_q24 5", "no SVM"),
    ],
)
def test_a_wrong_control_track_names_its_fault(line, cause):
    with pytest.raises(VectorError, match=cause):
        VectorSet.record(Model(), np.zeros(160, np.int16), control.parse(line))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--frames 3", "frames must be"),
        ("--model threshold --stage svm", "runs no 'svm'"),
        ("--rate 8000", "needs --audio"),
        ("--audio x.wav --seed 1", "does not go with"),
        ("--audio missing.wav", "missing.wav"),
    ],
)
def test_wrong_options_write_nothing(arguments, cause, tmp_path):
    result = cli("write", "--out", tmp_path / "set", *arguments.split())
    assert result.exit_code != 0 and cause in result.output
    assert not (tmp_path / "set").exists()


def test_no_audio_makes_no_set(tmp_path):
    with pytest.raises(ArgumentError, match="no frames"):
        vectors.write(tmp_path, audio=np.zeros(0, np.int16), rate=8000)


def test_writing_again_keeps_the_users_files(tmp_path):
    vectors.write(tmp_path, "mmcd", frames=50, stages=["lpc"])
    (tmp_path / "notes.txt").write_text("mine")
    (tmp_path / "lpc.in").write_text("mine too")
    vectors.write(tmp_path, "svm", frames=50)
    assert not (tmp_path / "gmm.out").exists() and vectors.check(tmp_path)
    assert (tmp_path / "notes.txt").read_text() + (
        tmp_path / "lpc.in"
    ).read_text() == "minemine too"
    (tmp_path / "control.txt").write_text("0 reset\n")
    with pytest.raises(OutputError, match=r"control\.txt"):
        vectors.write(tmp_path, "svm", frames=60)


@pytest.mark.parametrize("name", ["input.pcm", "model.smv", "control.txt", "layout.txt", "lpc.out"])
def test_the_manifest_guards_each_file(name, tmp_path):
    path = shutil.copytree(SET, tmp_path / "set") / name
    path.write_bytes(path.read_bytes() + b"\n")
    with pytest.raises(VectorError, match=f"{name} was changed"):
        vectors.check(tmp_path / "set")
    path.unlink()
    with pytest.raises(VectorError, match=f"cannot read .*{name}"):
        vectors.check(tmp_path / "set")


def test_a_manifest_cannot_name_a_file_outside_its_folder(tmp_path):
    (tmp_path / MANIFEST).write_bytes(with_manifest({"../other.txt": b""})[MANIFEST])
    with pytest.raises(VectorError, match="damaged at line 2"):
        vectors.check(tmp_path)
    with pytest.raises(OutputError, match="nothing was written"):
        vectors.write(tmp_path, frames=50)


def test_a_later_format_is_refused(stored):
    files = stored.files()
    files["layout.txt"] = files["layout.txt"].replace(b"vectors 1", b"vectors 2")
    with pytest.raises(VectorError, match="format '2' is unknown"):
        VectorSet.from_files(files)


def test_a_set_from_before_a_value_was_added_still_passes(stored, tmp_path):
    older = {"pitch": layout.table({"pitch_lag": stored.expected["pitch"]["pitch_lag"]})}
    VectorSet(stored.model, stored.pcm, stored.events, {**stored.expected, **older}).write(tmp_path)
    assert vectors.check(tmp_path).whole


def test_the_core_is_really_compared_with_the_set(stored, tmp_path):
    wrong = {**stored.expected, **changed(stored, "lpc", "lpc_q22", 9, 4)}
    VectorSet(stored.model, stored.pcm, stored.events, wrong).write(tmp_path)
    result = cli("check", tmp_path)
    assert result.exit_code == 1 and "frame 9, stage lpc, lpc_q22[4]" in result.output
    write_folder(tmp_path, stored.files() | {"input.pcm": stored.pcm[:-1].tobytes() + bytes(902)})
    assert cli("check", tmp_path).exit_code == 1


def test_one_bit_of_any_value_is_caught(stored, tmp_path):
    random = Random(0)
    for stage, rows in stored.expected.items():
        for column, values in layout.columns(rows).items():
            frame, element = (random.integer(0, size - 1) for size in values.shape)
            flipped = rows.copy()
            flipped[column][frame, element] ^= 1
            first = vectors.check(SET, dump(tmp_path, {**stored.expected, stage: flipped})).first
            name = layout.value_name(column, element, values.shape[1])
            right = values[frame, element]
            assert first == vectors.Difference(frame, stage, name, right ^ 1, right)


def test_the_first_difference_is_by_frame_then_by_stage_with_the_output_last(stored, tmp_path):
    dump(tmp_path, changed(stored, "output", "output_score_q16", 1))
    dump(tmp_path, changed(stored, "framing", "highpassed", 30))
    dump(tmp_path, changed(stored, "svm", "margin_q16", 20))
    dump(tmp_path, changed(stored, "pitch", "pitch_lag", 20))
    first = vectors.check(SET, tmp_path).first
    assert (first.frame, first.stage) == (20, "pitch")


def test_a_partial_dump_passes_and_says_so(stored, tmp_path):
    dump(tmp_path, {"pitch": stored.expected["pitch"][:10]})
    result = cli("check", SET, tmp_path / "pitch.out")
    assert result.exit_code == 0 and "partial; the 20 values" in result.output
    assert cli("check", SET, tmp_path, "--whole").exit_code == 1
    assert cli("check", SET, dump(tmp_path, stored.expected), "--whole").exit_code == 0


def test_a_dump_with_too_many_frames_fails(stored, tmp_path):
    rows = stored.expected["vad"]
    first = vectors.check(SET, dump(tmp_path, {"vad": np.concatenate([rows, rows[:1]])})).first
    assert first.frame == len(rows) and "no such frame" in str(first)


@pytest.mark.parametrize(
    "form",
    ["{},{},{}\n", "{}; {}; {};\r\n", "{}\t{}\t{}\n\n", '"{}","{}","{}"\r\n', " {}   {} {} \n"],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_table_of_some_values_and_frames(form, encoding, stored, tmp_path):
    lags, ks = stored.expected["pitch"]["pitch_lag"], stored.expected["lpc"]["reflection_q15"]
    rows = [("Frame", "pitch_lag", "reflection_q15[3]")]
    rows += [(n, lags[n, 0], ks[n, 3] + (n >= 21)) for n in (12, 30, 21)]
    (tmp_path / "uart.log").write_text("".join(form.format(*row) for row in rows), encoding)
    report = vectors.check(SET, tmp_path / "uart.log")
    assert report.first == vectors.Difference(
        21, "lpc", "reflection_q15[3]", ks[21, 3] + 1, ks[21, 3]
    )
    assert (report.stages["pitch"].compared, report.stages["lpc"].differing) == (3, 2)


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("pitch.out", b"", "holds no values"),
        ("a.csv", b"pitch_lag\n", "holds no values"),
        ("other.bin", b"", "holds no values"),
        ("pitch.out", bytes(6), "4-byte rows"),
        ("pich.out", bytes(4), "stages are framing"),
        ("a.csv", b"lag\n1\n", "no value 'lag'"),
        ("a.csv", b"pitch_lag,vad\n1\n", "line 2: 1 values, not 2"),
        ("a.csv", b"pitch_lag\n\nx\n", "line 3: could not convert.*'x'"),
        ("a.csv", b"frame,vad\n-1,0\n", "counted from 0"),
    ],
)
def test_a_dump_that_cannot_be_compared_is_no_pass(name, data, cause, tmp_path):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(VectorError, match=cause):
        vectors.check(SET, tmp_path)


def test_tolerances(stored, tmp_path):
    dump(tmp_path, changed(stored, "lpc", "energy_db_q8", 5, by=-3))

    def passes(*tolerances):
        return cli("check", SET, tmp_path, *(f"--tolerance={t}" for t in tolerances)).exit_code == 0

    assert passes("3") and passes("lpc=3") and passes("energy_db_q8=3")
    assert not (passes("2.9") or passes("pitch=3") or passes("lpc=3", "energy_db_q8=0"))
    assert not (passes("3", "lcp=1") or passes("nan") or passes("lpc"))
    assert vectors.check(SET, tmp_path, 3).stages["lpc"].largest_error == 3


def test_no_general_tolerance_excuses_a_label_or_nan(stored, tmp_path):
    assert not vectors.check(SET, dump(tmp_path, changed(stored, "decision", "label", 5)), 100)
    assert vectors.check(SET, tmp_path, {"label": 1})
    (tmp_path / "float.csv").write_text("margin_q16\nnan\n")
    assert not vectors.check(SET, tmp_path / "float.csv", 1e12)
