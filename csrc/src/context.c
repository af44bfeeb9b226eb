/* The recurrent context: a dense layer, a GRU, and the gate that tells sound from noise. */
#include "stages.h"

#if SMV_HAS(SMV_STAGE_CONTEXT)

#define HIDDEN_LIMIT_Q8 4095
#define ONE_Q14 16384

/* tanh(x / 2^halvings), by interpolation in a table of 0..4. */
static inline int32_t tanh_q14(int32_t x_q10, int halvings)
{
    int shift = 6 + halvings;
    int32_t size = smv_min(smv_abs(x_q10), SMV_POW2(6 + shift) - 1);
    const int16_t *entry = smv_tanh_q14 + (size >> shift);
    int32_t slope_q14 = entry[1] - entry[0];
    int32_t value_q14 = entry[0] + ((slope_q14 * (size & (SMV_POW2(shift) - 1))) >> shift);
    return x_q10 < 0 ? -value_q14 : value_q14;
}

static inline int16_t sigmoid_q14(int32_t x_q10)
{
    return (int16_t)((ONE_Q14 + tanh_q14(x_q10, 1)) >> 1);
}

static void dense_layer(const smv_state *state, const smv_frame *frame, int16_t *hidden_q8,
                        int32_t *sums)
{
    const smv_context_model *model = &state->model->context;
    int16_t inputs_q8[SMV_MAX_CONTEXT_INPUTS];
    int width = smv_padded(model->inputs.count), shift = model->dense.fraction_bits - 2;
    smv_inputs_from_frame(inputs_q8, &model->inputs, frame, SMV_CONTEXT_INPUT_LIMIT);
    state->kernels->dots8(sums, inputs_q8, model->dense.weights, width, model->hidden, width);
    for (int i = 0; i < (model->hidden & ~7); i++)
        hidden_q8[i] = (int16_t)smv_clamp(smv_round((sums[i] >> shift) + model->bias_q10[i], 2), 0,
                                          HIDDEN_LIMIT_Q8);
}

static void recurrent_layer(smv_state *state, smv_frame *frame)
{
    const smv_context_model *model = &state->model->context;
    int hidden = model->hidden, units = model->units & ~7;
    int new_shift = model->input.fraction_bits - 2, old_shift = model->recurrent.fraction_bits + 4;
    int16_t *state_q14 = state->context_memory;
    const int16_t *bias_q10 = model->bias_q10 + hidden;

    /* One gate at a time keeps the stack small. */
    int32_t from_new[SMV_MAX_CONTEXT_UNITS], from_old[SMV_MAX_CONTEXT_UNITS];
    int16_t hidden_q8[SMV_MAX_CONTEXT_UNITS], gates_q14[2][SMV_MAX_CONTEXT_UNITS];
    dense_layer(state, frame, hidden_q8, from_new);
    for (int gate = 0;; gate++, bias_q10 += units) {
        state->kernels->dots8(from_new, hidden_q8, model->input.weights + gate * units * hidden,
                              hidden, units, hidden);
        state->kernels->dots8(from_old, state_q14, model->recurrent.weights + gate * units * units,
                              units, units, units);
        if (gate == 2)
            break;
        for (int i = 0; i < units; i++)
            gates_q14[gate][i] =
                sigmoid_q14((from_new[i] >> new_shift) + (from_old[i] >> old_shift) + bias_q10[i]);
    }
    for (int i = 0; i < units; i++) {
        int32_t recalled_q10 = smv_saturate((from_old[i] >> old_shift) + bias_q10[units + i]);
        int32_t candidate_q14 = tanh_q14(
            (from_new[i] >> new_shift) + bias_q10[i] + ((gates_q14[0][i] * recalled_q10) >> 14), 0);
        int32_t kept_q14 = smv_round(gates_q14[1][i] * (state_q14[i] - candidate_q14), 14);
        frame->context_q14[i] = state_q14[i] = (int16_t)(candidate_q14 + kept_q14);
    }
}

void smv_context(smv_state *state, smv_frame *frame)
{
    const smv_context_model *model = &state->model->context;
    recurrent_layer(state, frame);

    int32_t sum;
    state->kernels->dots8(&sum, state->context_memory, model->gate.weights, 0, 1, model->units);
    frame->gate_q10 = smv_saturate((sum >> (model->gate.fraction_bits + 4)) +
                                   model->bias_q10[model->hidden + 4 * model->units]);
    frame->gate_open = smv_unless_host_vad(
        frame, frame->gate_q10 > 0 && frame->energy_db_q8 > state->model->vad.floor_db_q8);
}

#endif
