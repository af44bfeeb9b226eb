import io

import numpy as np
import pytest

import smvclass
from smvclass.decimals import fixed_text
from smvclass.frame_table import columns, csv_header, write_csv_rows, write_npy
from smvclass.record import FIELDS, Feature

from .commands import rows
from .support import demo_pcm


@pytest.mark.parametrize(
    ("dtype", "bits"), sorted({(field.dtype, field.fraction_bits) for field in FIELDS.values()})
)
def test_text_gives_every_integer_back(dtype, bits):
    low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
    values = np.r_[np.linspace(low, high, 1 << 16), -1000:1000].astype(dtype)
    cells = fixed_text(values, bits).tobytes().replace(b"\0", b"").decode().split(",")[:-1]
    assert np.array_equal(np.rint(np.array(cells, float) * 2**bits), values)
    places = len(cells[0].partition(".")[2])
    assert cells == [f"{float(cell) + 0:.{places}f}" for cell in cells]


@pytest.mark.parametrize("name", ["default", "mmcd"])
def test_both_formats_hold_what_the_api_gives(name):
    model, pcm = smvclass.Model.load(name), demo_pcm()[:170_000]
    expected, chosen = smvclass.features(pcm, 8000, model, 300), columns(model, ["all"])
    blocks = [block.raw for block in smvclass.feature_blocks(pcm, 8000, model, 300)]
    assert [column.name for column in chosen] == list(expected)

    write_csv_rows(text := io.BytesIO(), "a.wav", blocks, chosen)
    table = rows((csv_header(chosen) + text.getvalue()).decode())
    assert [row["end"] for row in table] == [f"{(n + 1) / 50:.2f}" for n in range(len(table))]
    assert [row["label"] for row in table] == [str(smvclass.Label(n)) for n in expected["label"]]
    for heading in table[0].keys() - {"file", "start", "end", "label"}:
        feature = Feature.named(heading)
        values = np.array([row[heading] for row in table], float) * 2**feature.field.fraction_bits
        assert np.array_equal(np.rint(values), feature.of(expected.raw)), heading
    assert set(model.features) <= table[0].keys()
    assert f"mmcd_{len(model.mmcd.ranges_ms)}" not in table[0]

    write_npy(binary := io.BytesIO(), blocks, chosen)
    stored = np.load(io.BytesIO(binary.getvalue()))
    for field, values in expected.items():
        assert np.array_equal(stored[field], values), field
