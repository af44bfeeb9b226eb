"""Short seeded runs of Hypothesis. FUZZ_SCALE multiplies their length."""

import contextlib
import os
import re
import struct

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as st_numpy

import smvclass
from smvclass import Frames, Model, Stream, vectors
from smvclass.binding import extension
from smvclass.model import BUNDLED
from smvclass.vectors import Event, VectorSet
from smvclass.vectors.folder import with_manifest

from . import golden
from .golden.refusals import with_checksum
from .support import assert_same_frames, demo_pcm

PCM = demo_pcm()[8000:16_000]
MODELS = [
    (golden.FOLDER / name / "model.smv").read_bytes()[:-4] for name in (*golden.CORNERS, "esvm")
]
SET = VectorSet.record(Model(), PCM[:500], [Event(90, "lose", 9), Event(400, "lookahead_ms", 40)])

# Each limit of the format, and its neighbours.
LIMITS = (0, 2, 8, 14, 16, 30, 32, 40, 64, 80, 96, 100, 160, 250, 500, 4095, 8191, 10_000, 16_384)
EDGES = [
    sign * n + step for n in (*LIMITS, 30_000, 32_767) for sign in (1, -1) for step in (-1, 0, 1)
]
SOME_BYTES = st.binary(max_size=6)
WORDS = st.sampled_from(EDGES) | st.integers(-32_768, 32_767)


def runs(count):
    return settings(
        max_examples=int(count * float(os.environ.get("FUZZ_SCALE", 1))),
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )


@st.composite
def edited(draw, data, words=SOME_BYTES):
    data = bytearray(data)
    for _ in range(draw(st.integers(1, 3))):
        at = draw(st.integers(0, len(data)))
        data[at : at + draw(st.integers(0, 6))] = draw(words)
    return bytes(data)


def section_starts(body):
    tags = b"STAG|VAD |MMCD|CTXT|FEAT|RULE|SVM |GMM |DECN"
    return [tag.start() for tag in re.finditer(tags, body)]


@st.composite
def model_files(draw):
    """Words changed, most often among the sizes that start a section; with a right checksum."""
    body = bytearray(draw(st.sampled_from(MODELS)))
    starts = section_starts(body)
    near_a_start = st.builds(lambda a, b: a + 2 * b, st.sampled_from(starts), st.integers(2, 20))
    for _ in range(draw(st.integers(1, 2))):
        at = min(draw(near_a_start | st.integers(0, len(body))) & ~1, len(body) - 2)
        struct.pack_into("<H", body, at, draw(WORDS) % 65_536)
    return with_checksum(draw(edited(body)) if draw(st.integers(0, 9)) == 9 else body)


def loads_in_c(data):
    ffi, lib = extension()
    memory = ffi.new("int16_t[]", len(data) // 2 + 1)
    status = lib.smv_model_load(ffi.new("smv_model *"), data, len(data), memory, len(data) // 2)
    return status == lib.SMV_OK


def assert_both_loaders_agree(data):
    try:
        model = Model.from_bytes(data)
    except smvclass.Error as error:
        assert not loads_in_c(data), f"only Python refuses it: {error}"
        return None
    assert loads_in_c(data), "only C refuses it"
    return model


@pytest.mark.parametrize("body", MODELS, ids=range(len(MODELS)))
def test_python_and_c_put_each_limit_in_the_same_place(body):
    """Sweeps each word near the start of a section, and asks Python wherever C changes its mind."""
    values = sorted({-32_768, *(value for value in EDGES if abs(value) < 32_768)})
    for at in {start + step for start in section_starts(body) for step in range(8, 40, 2)}:
        files = [with_checksum(body[:at] + struct.pack("<h", v) + body[at + 2 :]) for v in values]
        loads = [None, *map(loads_in_c, files), None]
        for n, file in enumerate(files):
            if len(set(loads[n : n + 3])) > 1:
                assert_both_loaders_agree(file)


@runs(1000)
@given(model_files())
def test_python_and_c_accept_the_same_models(data):
    if model := assert_both_loaders_agree(data):
        assert len(smvclass.classify(PCM[:480], 8000, model)) == 3
        assert Model.from_bytes(model.to_bytes()).to_bytes() == model.to_bytes()


@runs(200)
@given(st.binary(max_size=60))
def test_any_bytes_as_a_model(data):
    for file in (data, with_checksum(b"SMVM\1\0\0\0" + data), with_checksum(MODELS[0][:18] + data)):
        assert_both_loaders_agree(file)


TOKENS = st.sampled_from(
    [b"\n", b" ", b"-", b"0", b"99999999999", b",", b'"', b"nan", b"\xff", b"#"]
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz")


@runs(300)
@given(st.data())
def test_a_damaged_set_gives_a_verdict_or_our_error(folder, data):
    files = SET.files()
    name = data.draw(
        st.sampled_from(["layout.txt", "control.txt"]) | st.sampled_from(sorted(files))
    )
    files[name] = data.draw(edited(files[name], TOKENS | st.binary(max_size=4)))
    files = with_manifest(files)
    if data.draw(st.integers(0, 5)) == 5:
        files["MANIFEST.sha256"] = data.draw(edited(files["MANIFEST.sha256"]))
    for file, contents in files.items():
        (folder / file).write_bytes(contents)
    with contextlib.suppress(smvclass.Error):
        report = vectors.check(folder)
        if report and name.endswith(".out"):
            assert files[name] == SET.files()[name]


@runs(300)
@given(edited(b"frame,pitch_lag,autocorr[2]\n0,20,3\n2,1e3,-4.5\n", TOKENS | st.binary(max_size=4)))
def test_a_damaged_dump_gives_a_verdict_or_our_error(folder, text):
    (folder / "dump.csv").write_bytes(text)
    with contextlib.suppress(smvclass.Error):
        assert str(vectors.check(golden.FOLDER / "corner-rule", folder / "dump.csv").first)


@runs(150)
@given(
    model=st.sampled_from(BUNDLED),
    encoding=st.sampled_from(["pcm16", "ulaw", "alaw"]),
    rate=st.sampled_from([8000, 8000, 16_000, 44_100]),
    lookahead_ms=st.integers(0, 300),
    data=edited(PCM.tobytes()),
    cuts=st.lists(st.integers(0, 16_000), max_size=12),
)
def test_a_stream_ignores_where_its_bytes_are_cut(model, encoding, rate, lookahead_ms, data, cuts):
    whole, cut = (Stream(model, rate, encoding, lookahead_ms) for _ in range(2))
    edges = [0, *sorted(cuts), None]
    parts = [cut.push(data[piece]) for piece in map(slice, edges, edges[1:])]
    expected = Frames.join([whole.push(data), whole.flush()])
    assert_same_frames(Frames.join([*parts, cut.flush()]), expected)


ODDITIES = (
    st.none()
    | st.booleans()
    | st.floats()
    | st.text(max_size=2)
    | st.lists(st.floats(), max_size=2)
)
ARRAYS = st_numpy.arrays(
    st_numpy.scalar_dtypes() | st.sampled_from(["i2", "f4", "f8", "u1"]),
    st_numpy.array_shapes(min_dims=0, max_dims=3, min_side=0, max_side=4) | st.just((400,)),
)
CALLS = st.one_of(
    st.tuples(st.just("push"), st.binary(max_size=700) | ARRAYS | ODDITIES),
    st.tuples(st.just("skip"), st.integers(-5, 3000) | st.just(10**30) | ODDITIES),
    st.tuples(
        st.sampled_from(["gamma", "bias", "host_vad"]), ODDITIES | st.integers() | st.just(10**400)
    ),
    st.tuples(st.sampled_from(["flush", "reset"])),
)


@runs(300)
@given(
    st.sampled_from(BUNDLED),
    st.sampled_from([8000, 11_025]),
    st.sampled_from(["pcm16", "ulaw"]),
    st.lists(CALLS, max_size=12),
)
def test_any_calls_on_a_stream_keep_time_or_raise_our_error(model, rate, encoding, calls):
    stream, next_frame = Stream(model, rate, encoding, lookahead_ms=40), 0
    for name, *arguments in calls:
        with contextlib.suppress(smvclass.Error):
            if name in ("gamma", "bias", "host_vad"):
                setattr(stream, name, *arguments)
            elif (frames := getattr(stream, name)(*arguments)) is None:
                next_frame = 0
            else:
                assert frames.start == next_frame
                assert np.isfinite(frames.scores).all() and set(frames.labels) <= {0, 1, 2}
                next_frame += len(frames)
