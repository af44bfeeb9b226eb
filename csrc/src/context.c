/* The recurrent context: a dense layer, a GRU, and the gate that tells sound from noise. */
#include "stages.h"

#if SMV_HAS(SMV_STAGE_CONTEXT)

#define HIDDEN_LIMIT_Q8 4095
#define ONE_Q14 16384

enum { RESET, UPDATE, CANDIDATE };

/* sigmoid(x) = (1 + tanh(x / 2)) / 2, and x in Q10 is x / 2 in Q11. */
static inline int16_t sigmoid_q14(int16_t tanh_q14)
{
    return (int16_t)(((int32_t)ONE_Q14 + tanh_q14) >> 1);
}

static SMV_OWN_FRAME void dense_layer(const smv_state *state, const smv_frame *frame,
                                      int16_t *hidden_q8)
{
    const smv_context_model *model = &state->model->context;
    int16_t inputs_q8[SMV_MAX_CONTEXT_INPUTS];
    int32_t sums[SMV_MAX_CONTEXT_UNITS];
    int width = smv_padded(model->inputs.count), hidden = model->hidden;
    smv_inputs_from_frame(inputs_q8, &model->inputs, frame, SMV_CONTEXT_INPUT_LIMIT);
    state->kernels->dots8(sums, inputs_q8, model->dense.weights, width, hidden, width);
    int shift = model->dense.fraction_bits - 2, i = 0;
    const int16_t *bias_q10 = model->bias_q10;
    do {
        int32_t sum_q8 = smv_round((sums[i] >> shift) + bias_q10[i], 2);
        hidden_q8[i] = (int16_t)smv_clamp(sum_q8, 0, HIDDEN_LIMIT_Q8);
    } while (++i < hidden);
}

/* The tanh of one gate. The candidate replaces the reset gate, which it reads. One gate at a time
 * keeps the stack small. */
static SMV_OWN_FRAME void run_gate(const smv_state *state, int gate, const int16_t *hidden_q8,
                                   int16_t *tanh_q14)
{
    const smv_context_model *model = &state->model->context;
    int hidden = model->hidden, units = model->units, first = gate * units;
    int32_t sums[SMV_MAX_CONTEXT_UNITS], from_old[SMV_MAX_CONTEXT_UNITS];
    state->kernels->dots8(sums, hidden_q8, model->input.weights + first * hidden, hidden, units,
                          hidden);
    state->kernels->dots8(from_old, state->context_memory, model->recurrent.weights + first * units,
                          units, units, units);

    const int16_t *bias_q10 = model->bias_q10 + hidden + first;
    int new_shift = model->input.fraction_bits - 2, old_shift = model->recurrent.fraction_bits + 4;
    int32_t *sum = sums, *old = from_old, *end = sums + units;
    if (gate == CANDIDATE) {
        const int16_t *reset_q14 = tanh_q14;
        do {
            int32_t old_q10 = smv_saturate((*old++ >> old_shift) + bias_q10[units]);
            int32_t recalled_q10 = (sigmoid_q14(*reset_q14++) * old_q10) >> 14;
            *sum = 2 * ((*sum >> new_shift) + recalled_q10 + *bias_q10++);
        } while (++sum != end);
    } else {
        do {
            *sum = (*sum >> new_shift) + (*old++ >> old_shift) + *bias_q10++;
        } while (++sum != end);
    }
    state->kernels->tanh(tanh_q14, sums, units);
}

void smv_context(smv_state *state, smv_frame *frame)
{
    const smv_context_model *model = &state->model->context;
    int16_t hidden_q8[SMV_MAX_CONTEXT_UNITS], update_q14[SMV_MAX_CONTEXT_UNITS];
    int16_t *state_q14 = state->context_memory, *fresh_q14 = frame->context_q14;
    dense_layer(state, frame, hidden_q8);
    for (int gate = RESET; gate <= CANDIDATE; gate++)
        run_gate(state, gate, hidden_q8, gate == UPDATE ? update_q14 : fresh_q14);
    int units = model->units, i = 0;
    do {
        int32_t kept_q28 = sigmoid_q14(update_q14[i]) * ((int32_t)state_q14[i] - fresh_q14[i]);
        state_q14[i] = fresh_q14[i] = (int16_t)(fresh_q14[i] + smv_round(kept_q28, 14));
    } while (++i < units);

    int32_t sum;
    state->kernels->dots8(&sum, state_q14, model->gate.weights, 0, 1, units);
    frame->gate_q10 = smv_saturate((sum >> (model->gate.fraction_bits + 4)) +
                                   model->bias_q10[model->hidden + 4 * units]);
    frame->gate_open = smv_unless_host_vad(
        frame, frame->gate_q10 > 0 && frame->energy_db_q8 > state->model->vad.floor_db_q8);
}

#endif
