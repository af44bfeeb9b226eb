/* The SMV running means (equations 1-6 of the SVM paper) and their two counters. */
#include "stages.h"

#define BUFFERED 5
#define BLOCK_FRAMES 32
#define FORGET_FRAMES 50
#define MAX_C_M 400
#define UNSEEN_NOISE_DB_Q8                                                                         \
    (INT32_C(25) * 256) /* how far under a first, active frame to guess it                         \
                         */

enum {
    WEIGHT_25_Q15 = 8192,
    WEIGHT_20_Q15 = 6554,
    WEIGHT_10_Q15 = 3277,
    WEIGHT_05_Q15 = 1638,
    WEIGHT_02_Q15 = 655,
    STRONG_CORR_Q15 = 20644, /* 0.63 */
    FAIR_CORR_Q15 = 14746,   /* 0.45 */
    STEADY_LAG_SPREAD = 34   /* 5 * 4 * 1.3^2: a standard deviation of 1.3 samples */
};

int16_t smv_reflection_distance_q12(const int16_t *a_q15, const int16_t *b_q15)
{
    int32_t sum_q24 = 0;
    for (int i = 0; i < SMV_LPC_ORDER; i++) {
        int32_t difference_q12 = ((int32_t)a_q15[i] - b_q15[i]) >> 3;
        sum_q24 += difference_q12 * difference_q12;
    }
    return smv_saturate(sum_q24 >> 12);
}

static void start(smv_means *means, const smv_frame *frame, int32_t faint_db_q8)
{
    means->mean_energy_db_q8 = frame->energy_db_q8;
    if (frame->vad) {
        means->noise_energy_db_q8 = means->noise_residual_db_q8 =
            smv_saturate(smv_min(frame->energy_db_q8 - UNSEEN_NOISE_DB_Q8, faint_db_q8));
    } else {
        means->noise_energy_db_q8 = frame->energy_db_q8;
        means->noise_residual_db_q8 = frame->residual_db_q8;
    }
}

static void follow_noise(smv_means *means, const smv_frame *frame)
{
    for (int i = 0; i < SMV_LPC_ORDER; i++)
        means->noise_reflection_q15[i] =
            smv_approach(means->noise_reflection_q15[i], frame->reflection_q15[i], WEIGHT_25_Q15);
    means->noise_residual_db_q8 =
        smv_approach(means->noise_residual_db_q8, frame->residual_db_q8, WEIGHT_10_Q15);
    means->noise_energy_db_q8 =
        smv_approach(means->noise_energy_db_q8, frame->energy_db_q8, WEIGHT_10_Q15);
}

/* Equation 4. Returns whether the last five frames are periodic. */
static int follow_pitch(smv_means_state *state, const smv_frame *frame)
{
    state->corrs_q15[state->slot] = frame->pitch_corr_q15;
    state->lags[state->slot] = (int16_t)smv_clamp(frame->pitch_lag, 0, 1023);
    state->slot = (int16_t)(state->slot == BUFFERED - 1 ? 0 : state->slot + 1);

    int32_t corr_sum_q15 = 0, lag_sum = 0, lag_squares = 0;
    for (int i = 0; i < BUFFERED; i++) {
        corr_sum_q15 += state->corrs_q15[i];
        lag_sum += state->lags[i];
        lag_squares += (int32_t)state->lags[i] * state->lags[i];
    }
    int16_t corr_q15 = smv_saturate(smv_round(corr_sum_q15 * WEIGHT_20_Q15, 15));
    state->last.mean_pitch_corr_q15 =
        smv_approach(state->last.mean_pitch_corr_q15, corr_q15, WEIGHT_20_Q15);
    int steady_lag = BUFFERED * lag_squares - lag_sum * lag_sum < STEADY_LAG_SPREAD;
    return corr_q15 > (steady_lag ? FAIR_CORR_Q15 : STRONG_CORR_Q15);
}

/* Equation 5. */
static void count_periodicity(smv_means_state *state, int periodic)
{
    smv_means *means = &state->last;
    int32_t earlier = state->block_frames == 0 ? 0 : smv_clamp(means->c_pr, 0, BLOCK_FRAMES - 1);
    means->c_pr = (int16_t)(earlier + periodic);
    if (++state->block_frames == BLOCK_FRAMES) {
        int32_t weight_q15 = means->c_pr > 12   ? WEIGHT_02_Q15
                             : means->c_pr > 10 ? WEIGHT_05_Q15
                                                : WEIGHT_10_Q15;
        means->mean_c_pr_q9 =
            smv_approach(means->mean_c_pr_q9, (int16_t)(means->c_pr * 512), weight_q15);
        state->block_frames = 0;
    }
    state->aperiodic_frames =
        (int16_t)(periodic ? 0 : smv_min(state->aperiodic_frames + 1, FORGET_FRAMES));
    if (state->aperiodic_frames == FORGET_FRAMES)
        means->mean_c_pr_q9 = 0;
}

/* Equation 6. Speech keeps breaking the counter's climb with its syllables; music seldom does. */
static void count_continuity(smv_means_state *state, const smv_vad_model *limits,
                             const smv_frame *frame)
{
    smv_means *means = &state->last;
    int continuous = frame->vad && smv_abs((int32_t)frame->energy_db_q8 -
                                           means->mean_energy_db_q8) < limits->continuity_db_q8;
    int32_t step = continuous ? limits->continuity_rise : -(int32_t)limits->continuity_fall;
    state->inactive_frames =
        (int16_t)(frame->vad ? 0 : smv_min(state->inactive_frames + 1, FORGET_FRAMES));
    means->c_m = (int16_t)(state->inactive_frames == FORGET_FRAMES
                               ? 0
                               : smv_clamp(means->c_m + step, 0, MAX_C_M));
    means->mean_c_m_q6 =
        smv_approach(means->mean_c_m_q6, (int16_t)(means->c_m * 64), WEIGHT_10_Q15);
}

void smv_update_means(smv_state *stream, smv_frame *frame)
{
    smv_means_state *state = &stream->history.means;
    smv_means *means = &state->last;
    if (!state->started) {
        state->started = 1;
        start(means, frame, stream->model->vad.faint_db_q8);
    }
    means->mean_energy_db_q8 =
        smv_approach(means->mean_energy_db_q8, frame->energy_db_q8, WEIGHT_25_Q15);
    if (!frame->vad)
        follow_noise(means, frame);
    means->noise_distance_q12 =
        smv_reflection_distance_q12(frame->reflection_q15, means->noise_reflection_q15);
    int periodic = follow_pitch(state, frame);
    count_periodicity(state, periodic && frame->vad);
    count_continuity(state, &stream->model->vad, frame);
    stream->kernels->copy(&frame->means, means, sizeof *means);
}
