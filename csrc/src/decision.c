/* From margins to labels: hangover, the held score, hysteresis and look-ahead.
 *
 * The label is that of the best path through two states, when each frame's score is its evidence
 * and a change of state has a cost. With two states, the Viterbi recursion is one clamped sum
 * forward and one backward. */
#include "stages.h"

#define EVIDENCE_LIMIT_Q8 256 /* no one frame outweighs many */
#define COSTED_FRAMES 50

/* Values of an entry's first word that are not evidence. */
enum { ENTRY_SILENT = -32000, ENTRY_LOST = -32001 };

static int16_t *entry_at(const smv_state *state, int age)
{
    int slot = state->history.decision.oldest + age;
    if (slot > state->lookahead_frames)
        slot -= state->lookahead_frames + 1;
    return state->decision_memory + slot * SMV_DECISION_WORDS;
}

/* Silence lets the sum fade, since the class may change freely across a gap. */
static int32_t gather(int32_t sum_q8, int16_t evidence_q8, int32_t cost_q8)
{
    sum_q8 = smv_clamp(sum_q8, -cost_q8, cost_q8);
    if (evidence_q8 == ENTRY_SILENT)
        return sum_q8 - (sum_q8 + (sum_q8 < 0 ? -7 : 7)) / 8;
    return evidence_q8 == ENTRY_LOST ? sum_q8 : sum_q8 + evidence_q8;
}

int smv_drain(smv_state *state, smv_decision *decision)
{
    const smv_decision_model *model = &state->model->decision;
    smv_decision_state *ring = &state->history.decision;
    if (ring->waiting == 0)
        return 0;

    int lead = (int)smv_min(model->lead_frames, state->lookahead_frames);
    int32_t cost_q8 =
        model->hysteresis_q8 +
        model->lookahead_cost_q8 * smv_min(state->lookahead_frames - lead, COSTED_FRAMES);
    if (lead < ring->waiting)
        ring->belief_q8 = gather(ring->belief_q8, entry_at(state, lead)[0], cost_q8);

    /* What lies ahead is worth at most the cost, so it cannot overturn a firmer belief. */
    int furthest = smv_abs(ring->belief_q8) > cost_q8 ? 0 : ring->waiting - 1;
    int32_t ahead_q8 = 0;
    for (int age = furthest; age > lead; age--)
        ahead_q8 = gather(ahead_q8, entry_at(state, age)[0], cost_q8);
    int32_t sum_q8 = ring->belief_q8 + smv_clamp(ahead_q8, -cost_q8, cost_q8);

    const int16_t *entry = entry_at(state, 0);
    decision->score_q16 = (int32_t)entry[1] * 65536 + ((int32_t)entry[2] + 32768);
    if (entry[0] == ENTRY_SILENT)
        ring->label = SMV_SILENCE;
    else if (entry[0] != ENTRY_LOST)
        ring->label = (sum_q8 != 0 ? sum_q8 : decision->score_q16) < 0 ? SMV_MUSIC : SMV_SPEECH;
    decision->label = (uint8_t)ring->label;

    ring->oldest = (int16_t)(ring->oldest == state->lookahead_frames ? 0 : ring->oldest + 1);
    ring->waiting--;
    return 1;
}

static int16_t weigh(smv_state *state, const smv_frame *frame)
{
    smv_decision_state *ring = &state->history.decision;
    if (frame->lost)
        return ENTRY_LOST;
    if (smv_is_active(state, frame)) {
        ring->hangover_frames = state->hangover_frames;
        ring->score_q16 =
            smv_clamp(frame->margin_q16, -SMV_MARGIN_LIMIT_Q16, SMV_MARGIN_LIMIT_Q16) +
            state->bias_q16;
        return (int16_t)smv_clamp(ring->score_q16 >> 8, -EVIDENCE_LIMIT_Q8, EVIDENCE_LIMIT_Q8);
    }
    if (ring->hangover_frames == 0)
        return ENTRY_SILENT;
    ring->hangover_frames--;
    return 0;
}

int smv_decide(smv_state *state, smv_frame *frame, smv_decision *decision)
{
    smv_decision_state *ring = &state->history.decision;
    int16_t *entry = entry_at(state, ring->waiting++);
    entry[0] = weigh(state, frame);
    entry[1] = (int16_t)(ring->score_q16 >> 16);
    entry[2] = (int16_t)((ring->score_q16 & 0xFFFF) - 32768);

    smv_decision due = {0, SMV_SILENCE};
    int written = ring->waiting > state->lookahead_frames && smv_drain(state, &due);
    frame->label = due.label;
    frame->score_q16 = due.score_q16;
    if (written && decision)
        *decision = due;
    return written;
}
