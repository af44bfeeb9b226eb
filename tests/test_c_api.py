"""The C API as a firmware engineer meets it, from C."""

import numpy as np
import pytest

from smvclass.model import BUNDLED
from smvclass.model.model import BUNDLED_FOLDER

from .support import demo_pcm
from .toolchains import PROGRAMS, SANITISED, Target

pytestmark = pytest.mark.toolchain


def test_refusals_change_nothing_and_calls_stay_within_their_room(tmp_path):
    program = SANITISED.link(
        [PROGRAMS / "api.c", *SANITISED.core(tmp_path / "core")], tmp_path / "api"
    )
    for name in BUNDLED:
        assert SANITISED.run(program, BUNDLED_FOLDER / f"{name}.smv") == "PASS\n"


def test_a_stream_passes_2_to_the_32_samples_unchanged(tmp_path):
    target = Target("cc", ("-O3",))
    program = target.link(
        [PROGRAMS / "long_stream.c", *target.core(tmp_path / "core")], tmp_path / "long"
    )
    hum = 3000 * np.sin(np.arange(60_000) * 0.2)  # steady enough for the rule to call it music
    np.concatenate([hum, demo_pcm()]).astype(np.int16).tofile(tmp_path / "round.pcm")
    said = target.run(program, BUNDLED_FOLDER / "threshold.smv", tmp_path / "round.pcm")
    samples, *frames_of_each_label = map(int, said.split())
    assert samples > 2**32 and min(frames_of_each_label) > 0
