"""From margins to labels: hangover, the held score, hysteresis and look-ahead."""

from __future__ import annotations

import numpy as np

from ..model import Model
from ..record import DECISION, Records
from ..types import FRAME_MS, Label
from .fixed import MARGIN_LIMIT_Q16, Integers, clamp, wide
from .inputs import is_active


def _gather(sum_q8: int, evidence_q8: int | None, cost_q8: int) -> int:
    """One step of the two-state Viterbi recursion. Silence (None) lets the sum fade."""
    sum_q8 = min(max(sum_q8, -cost_q8), cost_q8)
    if evidence_q8 is None:
        return abs(sum_q8) * 7 // 8 * (1 if sum_q8 > 0 else -1)
    return sum_q8 + evidence_q8


def _weigh(
    records: Records, model: Model, bias_q16: Integers
) -> tuple[list[int | None], list[int]]:
    """Each frame's evidence, and its score."""
    fresh_q16 = (clamp(wide(records, "margin"), MARGIN_LIMIT_Q16) + bias_q16).tolist()
    evidence_q8: list[int | None] = []
    scores_q16, held_q16, hangover_frames = [], 0, 0
    for n, active in enumerate(is_active(records, model)):
        if records["lost"][n]:
            evidence_q8.append(0)
        elif active:
            held_q16, hangover_frames = fresh_q16[n], model.decision.hangover_ms // FRAME_MS
            evidence_q8.append(min(max(held_q16 >> 8, -256), 256))
        else:
            evidence_q8.append(0 if hangover_frames > 0 else None)
            hangover_frames -= 1
        scores_q16.append(held_q16)
    return evidence_q8, scores_q16


def run(records: Records, model: Model, lookahead_frames: int, bias_q16: Integers) -> Records:
    """Returns every frame's decision. A record takes the one that came out on its frame."""
    constants = model.decision.fixed()
    lead = min(constants["lead_frames"], lookahead_frames)
    cost_q8 = constants["hysteresis_q8"]
    cost_q8 += constants["lookahead_cost_q8"] * min(lookahead_frames - lead, 50)
    evidence_q8, scores_q16 = _weigh(records, model, bias_q16)

    decisions = np.zeros(len(records), DECISION)
    belief_q8, label = 0, Label.SILENCE
    for n, score_q16 in enumerate(scores_q16):
        known = evidence_q8[n + lead : n + lookahead_frames + 1]
        if known:
            belief_q8 = _gather(belief_q8, known[0], cost_q8)
        ahead_q8 = 0
        for later_q8 in reversed(known[1:]):
            ahead_q8 = _gather(ahead_q8, later_q8, cost_q8)
        sum_q8 = belief_q8 + _gather(ahead_q8, 0, cost_q8)
        if evidence_q8[n] is None:
            label = Label.SILENCE
        elif not records["lost"][n]:
            label = Label.MUSIC if (sum_q8 or score_q16) < 0 else Label.SPEECH
        decisions[n] = score_q16, label

    for name in ("label", "score"):
        records[name] = np.pad(decisions[name], (lookahead_frames, 0))[: len(records)]
    return decisions
