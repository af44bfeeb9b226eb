"""What each stage reads, so that a port can be tested one stage at a time."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..model import Model
from ..record import FIELDS, Feature, Field, Stage
from . import ctext, layout
from .layout import Table
from .play import Played

_VAD_MEANS = (
    "mean_energy_db noise_reflection noise_residual_db noise_energy_db mean_pitch_corr mean_c_pr"
)
_READS = {
    Stage.FRAMING: "host_vad",
    Stage.AUTOCORR: "highpassed",
    Stage.LPC: "autocorr autocorr_exponent",
    Stage.PITCH: "highpassed",
    Stage.VAD: f"host_vad energy_db reflection residual_db {_VAD_MEANS}",
    Stage.MEANS: "energy_db reflection residual_db pitch_lag pitch_corr vad",
    Stage.SPECTRUM: "highpassed",
    Stage.CEPSTRUM: "log_mel",
    Stage.MMCD: "cepstrum",
    Stage.STABILITY: "energy_db pitch_lag log_spectrum log_mel",
    Stage.CONTEXT: "host_vad energy_db",
    Stage.DECISION: "margin",
}
_SETTINGS = {
    Stage.SVM: ("set_gamma_q24",),
    Stage.DECISION: ("drain", "lookahead_ms", "hangover_ms", "bias_q16"),
}


def _fields_read(stage: Stage, model: Model) -> list[Field]:
    names = {"lost", *_READS.get(stage, "").split()}
    if stage in Stage.RULE | Stage.SVM | Stage.DECISION:
        names.add("gate_open" if model.context else "vad")
    if stage in Stage.RULE | Stage.SVM | Stage.GMM:
        names |= {Feature.named(name).field.name for name in model.features}
    if stage == Stage.CONTEXT and model.context:
        names |= {feature.field.name for feature in model.context.inputs.features}
    return [field for name, field in FIELDS.items() if name in names]


def inputs(stage: Stage, model: Model, played: Played) -> Table:
    """A row a frame with all that the stage needs, its share of the control track included."""
    columns: dict[str, NDArray[Any]] = {
        name: played.settings[name][:, None] for name in ("restart", *_SETTINGS.get(stage, ()))
    }
    columns |= layout.columns_of(played.records, _fields_read(stage, model))
    if stage == Stage.FRAMING:
        received_first = np.argsort(~played.received, axis=1, kind="stable")
        columns["received"] = played.received.sum(axis=1, keepdims=True, dtype=np.int16)
        columns["pcm"] = np.take_along_axis(played.pcm * played.received, received_first, axis=1)
    return layout.table(columns)


def c_arrays(name: str, given: Table, expected: Table) -> str:
    """A header with an array for each column."""
    members = {layout.column_name(field): field.member for field in FIELDS.values()}
    frames = f"{name.upper()}_FRAMES"
    parts = [
        f"/* The {name} stage's inputs and expected outputs, from `smvclass vectors write`. */\n"
        f"#include <stdint.h>\n\n#define {frames} {len(given)}\n"
    ]
    for side, rows in (("in", given), ("out", expected)):
        pairs = []
        for column, values in layout.columns(rows).items():
            array = f"{name}_{side}_{column}"
            declaration = f"static const int{8 * values.itemsize}_t {array}[{frames}]"
            parts.append(ctext.rows(declaration, values))
            if column in members:
                pairs.append(f" \\\n    X({members[column]}, {array})")
        parts.append(
            "/* Each array that is a member of smv_frame, with that member. */\n"
            f"#define {name.upper()}_{side.upper()}PUTS(X){''.join(pairs)}\n"
        )
    return "\n".join(parts)
