"""A model as constant C data."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..binding import Core, extension
from ..model import Context, Gmm, Inputs, Model, Rule, Svm
from ..record import Feature, Stage
from ..vectors import ctext

_DESCRIPTION_CHARACTERS = 1000  # C99 promises string literals of 4095 bytes


def _initialiser(value: Any, indent: str = "") -> str:
    if not isinstance(value, Mapping):
        return str(value)
    inner = indent + "    "
    members = (f"{inner}.{name} = {_initialiser(v, inner)},\n" for name, v in value.items())
    return "{\n" + "".join(members) + indent + "}"


def _offset(feature: Feature) -> str:
    """As an expression, since each target lays smv_frame out in its own way."""
    indices = np.unravel_index(feature.index, feature.field.shape) if feature.field.shape else ()
    return f"offsetof(smv_frame, {feature.field.member}{''.join(f'[{i}]' for i in indices)})"


class _Parts:
    """Gives each part's members, and collects the arrays that they point to."""

    def __init__(self) -> None:
        self.arrays: list[str] = []

    def array(self, name: str, values: ArrayLike, kind: str = "int16_t") -> str:
        self.arrays.append(ctext.array(f"ALIGNED static const {kind} {name}", values))
        return name

    def inputs(self, name: str, inputs: Inputs) -> dict[str, Any]:
        rows = zip(inputs.features, inputs.centres, inputs.gains, inputs.shifts, strict=True)
        lines = "".join(f"    {_offset(f)}, {c}, {g}, {s},\n" for f, c, g, s in rows)
        self.arrays.append(f"static const int16_t {name}[] = {{\n{lines}}};\n")
        return {"count": len(inputs), "table": name}

    def context(self, context: Context) -> dict[str, Any]:
        members: dict[str, Any] = {"inputs": self.inputs("context_inputs", context.inputs)}
        members |= {"hidden": context.hidden, "units": context.units}
        for name in ("dense", "input", "recurrent", "gate"):
            matrix = getattr(context, name)
            weights = self.array(f"{name}_weights", matrix.weights, "int8_t")
            members[name] = {"fraction_bits": matrix.fraction_bits, "weights": weights}
        return members | {"bias_q10": self.array("context_bias_q10", context.bias_q10)}

    def head(self, head: Rule | Svm | Gmm) -> dict[str, Any]:
        if isinstance(head, Rule):
            return {"rule": head.fixed()}
        members = {"head_inputs": self.inputs("head_inputs", head.inputs)}
        if isinstance(head, Svm):
            vectors = self.array("support_vectors", head.vectors)
            weights = self.array("support_weights", head.weights)
            return members | {"svm": {**head.fixed(), "vectors": vectors, "weights": weights}}
        gmm = {
            "speech_components": head.speech_components,
            "music_components": head.music_components,
            "components": self.array("components", head.components),
        }
        return members | {"gmm": gmm}


def definitions(model: Model) -> dict[str, str]:
    """What the templates leave open about the model."""
    parts = _Parts()
    members: dict[str, Any] = {"stages": "SMV_MODEL_STAGES", "vad": model.vad.fixed()}
    if model.stages & Stage.SPECTRUM:
        hops = parts.array("range_hops", model.mmcd.range_hops)
        members["mmcd"] = {**model.mmcd.fixed(), "range_hops": hops}
    if model.context:
        members["context"] = parts.context(model.context)
    members |= parts.head(model.head) | {"decision": model.decision.fixed()}

    state_bytes = extension()[0].sizeof("smv_state")
    words = [(Core(model, frames).state_bytes - state_bytes) // 2 for frames in (0, 1)]
    return {
        "DESCRIPTION": ctext.string(model.description[:_DESCRIPTION_CHARACTERS]),
        "STAGES": f"0x{model.stages:04X}",
        "STAGE_NAMES": ", ".join(str(stage.name).lower() for stage in model.stages),
        "HOP_SAMPLES": str(model.mmcd.fixed()["hop_samples"]),
        "CEPSTRAL_ORDER": str(model.mmcd.order),
        "WORDS": str(words[0]),
        "FRAME_WORDS": str(words[1] - words[0]),
        "ARRAYS": "".join(f"{array}\n" for array in parts.arrays),
        "MEMBERS": _initialiser(members),
    }
