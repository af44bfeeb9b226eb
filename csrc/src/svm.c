/* The RBF SVM (equations 8 and 9 of the SVM paper), and the guide that adapts its gamma. */
#include "stages.h"

#if SMV_HAS(SMV_STAGE_SVM)

#define VECTORS_A_CALL 64
#define LOG2_E_Q14 23637

/* Splits gamma * log2(e) into a 13-bit gain and a shift, so that each vector takes one 32-bit
 * multiply whatever gamma is. At the limit, every kernel has died away. */
static smv_decay decay_for(int32_t gamma_q24, int input_bits)
{
    int bits = smv_bit_length((uint32_t)gamma_q24 | 1);
    uint32_t mantissa_q15 = (uint32_t)gamma_q24 << (32 - bits) >> 17;
    int down = 10 + 2 * input_bits - bits, up = (int)smv_clamp(-down, 0, 19);
    smv_decay decay;
    decay.shift = (int)smv_clamp(down, 0, 31);
    decay.limit = (UINT32_C(1) << 19) >> up;
    decay.gain_q26 = ((mantissa_q15 * LOG2_E_Q14 + 65536) >> 17) << up;
    return decay;
}

int32_t smv_svm_margin_q16(const smv_state *state, const int16_t *inputs, int32_t gamma_q24)
{
    const smv_svm_model *svm = &state->model->svm;
    int width = smv_padded(state->model->head_inputs.count);
    smv_decay decay = decay_for(gamma_q24, svm->input_bits);
    const int16_t *vectors = svm->vectors, *weights = svm->weights;
    int64_t sum = SMV_POW2(svm->weight_bits) >> 2; /* rounds the shift below */
    for (int32_t left = svm->count; left > 0;) {
        uint32_t distances[VECTORS_A_CALL];
        int count = (int)smv_min(left, VECTORS_A_CALL);
        state->kernels->distances(distances, inputs, vectors, count, width);
        sum += state->kernels->decay_sum(distances, weights, count, &decay);
        vectors += count * width;
        weights += count;
        left -= count;
    }
    return smv_clamp_wide((sum >> (svm->weight_bits - 1)) + svm->intercept_q16,
                          SMV_MARGIN_LIMIT_Q16);
}

static int32_t gamma_in_force_q24(const smv_state *state)
{
    const smv_svm_model *svm = &state->model->svm;
    int segment = state->history.svm.segment_label;
    int32_t delta_q24 = segment == SMV_MUSIC    ? svm->music_delta_q24
                        : segment == SMV_SPEECH ? svm->speech_delta_q24
                                                : 0;
    /* The caller may have set a centre that is smaller than the step down. */
    int32_t moved_q24 = state->gamma_q24 + smv_min(delta_q24, INT32_MAX - state->gamma_q24);
    return smv_max(moved_q24, ((state->gamma_q24 - 1) >> 4) + 1);
}

/* A run of agreeing outputs starts a segment, which lasts until a run of the other class. */
static void follow_segment(smv_svm_state *guide, int run_frames, int32_t margin_q16)
{
    int16_t label = margin_q16 < 0 ? SMV_MUSIC : SMV_SPEECH;
    guide->run_frames =
        (int16_t)(label == guide->run_label ? smv_min((int32_t)guide->run_frames + 1, run_frames)
                                            : 1);
    guide->run_label = label;
    if (guide->run_frames == run_frames)
        guide->segment_label = label;
}

void smv_svm(smv_state *state, smv_frame *frame)
{
    const smv_model *model = state->model;
    frame->gamma_q24 = gamma_in_force_q24(state);
    frame->margin_q16 = 0;
    if (!smv_is_active(state, frame))
        return;
    int16_t inputs[SMV_MAX_HEAD_INPUTS];
    smv_inputs_from_frame(inputs, &model->head_inputs, frame, smv_head_input_limit(model));
    frame->margin_q16 = smv_svm_margin_q16(state, inputs, frame->gamma_q24);
    if (model->svm.run_frames > 0)
        follow_segment(&state->history.svm, model->svm.run_frames, frame->margin_q16);
}

#endif
