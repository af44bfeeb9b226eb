/* A stream's memory and settings. */
#include "stages.h"

#define BIAS_LIMIT_Q16 SMV_POW2(30)
#define USES(stage) (SMV_HAS(stage) && (model->stages & (stage)))

static size_t mmcd_words(const smv_model *model)
{
#if SMV_HAS(SMV_STAGE_MMCD)
    if (model->stages & SMV_STAGE_MMCD)
        return smv_mmcd_words(&model->mmcd);
#endif
    (void)model;
    return 0;
}

static size_t stability_words(const smv_model *model)
{
    return model->stages & SMV_STAGE_STABILITY ? SMV_STABILITY_WORDS : 0;
}

static size_t context_words(const smv_model *model)
{
    return model->stages & SMV_STAGE_CONTEXT ? (size_t)model->context.units : 0;
}

static int16_t whole_frames(unsigned ms)
{
    return (int16_t)smv_divide(ms, SMV_FRAME_MS);
}

size_t smv_memory_words(const smv_model *model, unsigned lookahead_ms)
{
    return mmcd_words(model) + stability_words(model) + context_words(model) +
           ((size_t)smv_divide(lookahead_ms, SMV_FRAME_MS) + 1) * SMV_DECISION_WORDS;
}

static int is_built(const smv_model *model)
{
    if (model->stages & ~(unsigned)(SMV_BUILT_STAGES))
        return 0;
    if (USES(SMV_STAGE_SPECTRUM) && model->mmcd.hop_samples < SMV_BUILT_HOP_SAMPLES)
        return 0;
    return !USES(SMV_STAGE_CEPSTRUM) || model->mmcd.order <= SMV_BUILT_CEPSTRAL_ORDER;
}

smv_status smv_init(smv_state *state, const smv_model *model, unsigned lookahead_ms,
                    int16_t *memory, size_t words)
{
    if (!state || !model || !memory || lookahead_ms > SMV_MAX_LOOKAHEAD_MS)
        return SMV_BAD_ARGUMENT;
    if (!is_built(model))
        return SMV_STAGE_NOT_BUILT;
    if (words < smv_memory_words(model, lookahead_ms))
        return SMV_TOO_LITTLE_MEMORY;

    state->model = model;
    state->kernels = smv_best_kernels();
    state->mmcd_memory = memory;
    state->stability_memory = state->mmcd_memory + mmcd_words(model);
    state->context_memory = state->stability_memory + stability_words(model);
    state->decision_memory = state->context_memory + context_words(model);
    state->gamma_q24 = model->stages & SMV_STAGE_SVM ? model->svm.gamma_q24 : 0;
    state->bias_q16 = 0;
    state->lookahead_frames = whole_frames(lookahead_ms);
    state->hangover_frames = whole_frames((unsigned)model->decision.hangover_ms);
    state->host_vad = SMV_HOST_VAD_NONE;
    smv_reset(state);
    return SMV_OK;
}

void smv_reset(smv_state *state)
{
    state->kernels->clear(&state->history, sizeof state->history);
    state->kernels->clear(state->mmcd_memory,
                          (size_t)(state->decision_memory - state->mmcd_memory) *
                              sizeof *state->mmcd_memory);
}

smv_status smv_set_gamma(smv_state *state, int32_t gamma_q24)
{
    if (gamma_q24 <= 0 || !(state->model->stages & SMV_STAGE_SVM))
        return SMV_BAD_ARGUMENT;
    state->gamma_q24 = gamma_q24;
    return SMV_OK;
}

smv_status smv_set_bias(smv_state *state, int32_t bias_q16)
{
    if (bias_q16 < -BIAS_LIMIT_Q16 || bias_q16 > BIAS_LIMIT_Q16)
        return SMV_BAD_ARGUMENT;
    state->bias_q16 = bias_q16;
    return SMV_OK;
}

smv_status smv_set_hangover(smv_state *state, unsigned hangover_ms)
{
    if (hangover_ms > SMV_MAX_HANGOVER_MS)
        return SMV_BAD_ARGUMENT;
    state->hangover_frames = whole_frames(hangover_ms);
    return SMV_OK;
}

smv_status smv_set_host_vad(smv_state *state, smv_host_vad flag)
{
    if ((unsigned)flag > SMV_HOST_VAD_ACTIVE)
        return SMV_BAD_ARGUMENT;
    state->host_vad = (int16_t)flag;
    return SMV_OK;
}

void smv_use_portable_kernels(smv_state *state)
{
    state->kernels = &smv_portable_kernels;
}

const char *smv_kernels_name(const smv_state *state)
{
    return state->kernels->name;
}
