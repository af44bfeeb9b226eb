import io
import math
from fractions import Fraction

import numpy as np
import pytest

import smvclass
from smvclass.csv_rows import CsvRows
from smvclass.frame_table import columns, csv_header, write_csv_rows, write_npy
from smvclass.record import FIELDS, Feature

from .commands import rows
from .support import demo_pcm

EACH_FORMAT = {(f.dtype, f.fraction_bits): f for f in FIELDS.values() if f.name != "label"}


def lines_of(field, values, prefix=b"a", first_frame=0):
    records = np.zeros(len(values), [(field.name, field.dtype, field.shape)])
    feature = Feature(field, field.size - 1)
    feature.of(records)[:] = values
    CsvRows([feature], records.dtype).write(out := io.BytesIO(), prefix, records, first_frame)
    return out.getvalue().decode().splitlines()


@pytest.mark.parametrize("field", EACH_FORMAT.values(), ids=lambda field: field.member)
def test_text_gives_every_integer_back(field):
    limits, bits = np.iinfo(field.dtype), field.fraction_bits
    tens = np.outer([1, -1], 10 ** np.arange(10) << bits).ravel()
    edges = np.r_[tens - 1, tens, tens + 1, -1000:1000, np.arange(-500, 500) << bits // 2]
    values = np.r_[np.linspace(limits.min, limits.max, 1 << 16), edges.clip(limits.min, limits.max)]
    values = values.astype(field.dtype)
    cells = [line.split(",")[3] for line in lines_of(field, values)]
    assert np.array_equal(np.rint(np.array(cells, float) * 2**bits), values)
    places = math.ceil(bits * math.log10(2))
    assert cells == [f"{float(cell) + 0:.{places}f}" for cell in cells]
    halves_up = [(Fraction(n * 10**places, 2**bits) + Fraction(1, 2)) // 1 for n in values.tolist()]
    assert [int(cell.replace(".", "")) for cell in cells] == halves_up


def test_the_longest_rows():
    name, first = "n" * 3_000_000, 50 * 10**9 - 1
    assert lines_of(FIELDS["score"], [-(2**31)] * 2, name.encode(), first) == [
        f"{name},999999999.98,1000000000.00,-32768.00000",
        f"{name},1000000000.00,1000000000.02,-32768.00000",
    ]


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
