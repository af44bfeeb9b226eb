"""Each stage of the core alone, on the records that the whole pipeline gave."""

import pytest

import smvclass
from smvclass.binding import Core
from smvclass.record import Stage

FRAMES = 500  # whose records stay in the cache, as one record does in a stream
PASSES = 20


@pytest.mark.parametrize("stage", list(Stage), ids=lambda stage: stage.name.lower())
def test_stage(race, report, pcm, stage):
    names = ("default", "mmcd", "threshold")
    name = next((name for name in names if stage & smvclass.Model.load(name).stages), None)
    if name is None:
        pytest.skip("no bundled model has this stage")
    model = smvclass.Model.load(name)
    records = smvclass.features(pcm, 8000, model).raw[200 : 200 + FRAMES].copy()
    core = Core(model)

    [seconds] = race(lambda: [core.run_stages(stage, records) for _ in range(PASSES)])
    report.row(
        "stages", stage.name.lower(), f"`{name}`", f"{1e9 * seconds / FRAMES / PASSES:.0f} ns"
    )
