/* The stages. Each reads earlier stages' fields of `frame` and writes its own. */
#ifndef SMV_STAGES_H
#define SMV_STAGES_H

#include "fixed.h"
#include "kernels.h"
#include "tables.h"

#define SMV_HISTORY_SAMPLES (2 * SMV_FRAME_SAMPLES)
#define SMV_MIN_LAG 20
#define SMV_MAX_LAG 143
#define SMV_MARGIN_LIMIT_Q16 (SMV_POW2(30) - 1) /* leaves room for the bias */
#define SMV_INPUT_WORDS 4
#define SMV_CONTEXT_INPUT_LIMIT 2047
#define SMV_DECISION_WORDS 3 /* for each frame of look-ahead */

#define SMV_FINE_ROWS 8
#define SMV_FINE_GAP 2 /* zeros round each row of history, for shifted reads */
#define SMV_FINE_STRIDE (SMV_FINE_BINS + SMV_FINE_GAP)
#define SMV_STABILITY_WORDS (SMV_FINE_BINS + (SMV_FINE_ROWS * SMV_FINE_STRIDE + SMV_FINE_GAP) / 2)

#define SMV_AUTOCORR_SAMPLES 240
#define SMV_SPECTRUM_SAMPLES                                                                       \
    (SMV_FFT_SAMPLES + 8) /* the difference reads one before the window                            \
                           */

/* The peak_bits() of the newest samples that each stage reads. */
typedef struct {
    int autocorr, spectrum, pitch;
} smv_peak_bits;

/* `out` may be `pcm`, and `count` is above 0. */
void smv_highpass(smv_framing_state *framing, int16_t *out, const int16_t *pcm, int count);
void smv_keep_samples(smv_state *state, const smv_frame *frame, smv_peak_bits *bits);

void smv_autocorr(smv_state *state, smv_frame *frame, int peak_bits);
void smv_lpc(smv_frame *frame);
void smv_pitch(smv_state *state, smv_frame *frame, int peak_bits);
void smv_vad(smv_state *state, smv_frame *frame);
void smv_update_means(smv_state *state, smv_frame *frame);
void smv_spectrum(smv_state *state, smv_frame *frame, int peak_bits);
void smv_cepstrum(smv_state *state, smv_frame *frame);
void smv_mmcd(smv_state *state, smv_frame *frame);
void smv_stability(smv_state *state, smv_frame *frame);
void smv_context(smv_state *state, smv_frame *frame);
void smv_rule(smv_state *state, smv_frame *frame);
void smv_svm(smv_state *state, smv_frame *frame);
void smv_gmm(smv_state *state, smv_frame *frame);

/* Both return 1 if they wrote a decision. Draining writes one that waits for look-ahead. */
int smv_decide(smv_state *state, smv_frame *frame, smv_decision *decision);
int smv_drain(smv_state *state, smv_decision *decision);

int16_t smv_reflection_distance_q12(const int16_t *a_q15, const int16_t *b_q15);
size_t smv_mmcd_words(const smv_mmcd_model *mmcd);

/* Both scale and clip a model's inputs, and pad them with zeros to a multiple of 8. */
void smv_inputs_from_frame(int16_t *out, const smv_inputs *inputs, const smv_frame *frame,
                           int32_t limit);
void smv_inputs_from_row(int16_t *out, const smv_inputs *inputs, const int16_t *row, int32_t limit);

int32_t smv_rule_margin_q16(const smv_rule_model *rule, int16_t mean_c_pr_q9, int16_t mean_c_m_q6);
int32_t smv_svm_margin_q16(const smv_state *state, const int16_t *inputs, int32_t gamma_q24);
int32_t smv_gmm_margin_q16(const smv_model *model, const int16_t *inputs);

/* How many spectra a frame has: 1 or 2. */
static inline int smv_hops(const smv_model *model)
{
    return SMV_BUILT_HOP_SAMPLES < SMV_FRAME_SAMPLES && model->mmcd.hop_samples < SMV_FRAME_SAMPLES
               ? 2
               : 1;
}

static inline int smv_padded(int count)
{
    return (count + 7) & ~7;
}

/* Fills a row of `count` values with zeros to its padded width. */
static inline void smv_pad(int16_t *row, int count)
{
    for (; count & 7; count++)
        row[count] = 0;
}

static inline int32_t smv_component_words(int inputs)
{
    return 2 + (int32_t)inputs * (inputs + 1);
}

/* The largest input for which squared distances still fit 32 bits. */
static inline int32_t smv_head_input_limit(const smv_model *model)
{
    return model->head_inputs.count <= 16 ? 8191 : 4095;
}

static inline int smv_is_active(const smv_state *state, const smv_frame *frame)
{
    return (state->model->stages & SMV_STAGE_CONTEXT ? frame->gate_open : frame->vad) != 0;
}

/* The host's flag if it gave one, or else ours. */
static inline int16_t smv_unless_host_vad(const smv_frame *frame, int active)
{
    return (int16_t)(frame->host_vad == SMV_HOST_VAD_NONE ? active
                                                          : frame->host_vad == SMV_HOST_VAD_ACTIVE);
}

#endif
