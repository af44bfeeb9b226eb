/* One full-covariance Gaussian mixture a class (equation 5 of the MMCD paper). The margin is the
 * natural log of their likelihood ratio. */
#include "stages.h"

#if SMV_HAS(SMV_STAGE_GMM)

#define WHITENED_LIMIT_Q10 SMV_POW2(20)
#define HALF_SQUARE_LIMIT_Q16 SMV_POW2(29)
#define LOG2_E_Q12 5909
#define LN_2_Q12 2839

static int32_t component_log_q16(const int16_t *component, const int16_t *inputs, int count)
{
    const int16_t *mean = component + 2, *row = mean + count;
    int64_t square_q20 = 0;
    for (int r = 0; r < count; r++, row += count) {
        int64_t sum = 0;
        for (int i = 0; i < count; i++)
            sum += smv_multiply_wide((int32_t)inputs[i] - mean[i], row[i]);
        int32_t whitened_q10 =
            smv_clamp_wide(smv_round_wide(sum, component[1]), WHITENED_LIMIT_Q10);
        square_q20 += smv_multiply_wide(whitened_q10, whitened_q10);
    }
    return (int32_t)component[0] * 512 - smv_clamp_wide(square_q20 >> 5, HALF_SQUARE_LIMIT_Q16);
}

static int32_t mixture_log_q16(const int16_t *components, int component_count,
                               const int16_t *inputs, int count)
{
    int32_t logs_q16[SMV_MAX_COMPONENTS], best_q16 = INT32_MIN;
    for (int c = 0; c < component_count; c++, components += smv_component_words(count)) {
        logs_q16[c] = component_log_q16(components, inputs, count);
        best_q16 = smv_max(best_q16, logs_q16[c]);
    }
    int32_t sum_q15 = 0;
    for (int c = 0; c < component_count; c++) {
        int32_t behind_q14 = smv_min((best_q16 - logs_q16[c]) >> 2, SMV_DECAY_LIMIT_Q14);
        sum_q15 +=
            smv_exp2_negative_q15(smv_min((behind_q14 * LOG2_E_Q12) >> 12, SMV_DECAY_LIMIT_Q14));
    }
    return best_q16 + (((smv_log2_q12((uint32_t)sum_q15) - INT32_C(15) * 4096) * LN_2_Q12) >> 8);
}

int32_t smv_gmm_margin_q16(const smv_model *model, const int16_t *inputs)
{
    const smv_gmm_model *gmm = &model->gmm;
    int count = model->head_inputs.count;
    const int16_t *music = gmm->components + gmm->speech_components * smv_component_words(count);
    return mixture_log_q16(gmm->components, gmm->speech_components, inputs, count) -
           mixture_log_q16(music, gmm->music_components, inputs, count);
}

void smv_gmm(smv_state *state, smv_frame *frame)
{
    int16_t inputs[SMV_MAX_HEAD_INPUTS];
    smv_inputs_from_frame(inputs, &state->model->head_inputs, frame,
                          smv_head_input_limit(state->model));
    frame->margin_q16 = smv_gmm_margin_q16(state->model, inputs);
}

#endif
