/* Voice activity: the frame against the running means that the frame before it left. */
#include "stages.h"

#define STEADY_WEIGHT_Q15 2048
#define UNSTEADY_PENALTY 16 /* frames of steadiness that one uneven frame undoes */
#define FAINT_SPEEDUP 5
#define STEADY_SURPLUS 40 /* lets the noise means settle before an uneven frame ends the update */
#define TONAL_PENALTY 6
#define TONAL_FRAMES 100 /* this far below zero, the count says that music was taken for noise */
#define TONAL_SURPLUS 60
#define TONAL_MARGIN_Q15 3932 /* 0.12: one frame's correlation scatters more than the mean's */
#define CORR_SLOPE 4          /* Q15 for each Q8: 1/32 a dB */
#define MAX_COLOUR_DB_Q8 2304

static int stands_out(const smv_state *state, const smv_frame *frame)
{
    const smv_vad_model *limits = &state->model->vad;
    const smv_means *means = &state->history.means.last;
    int32_t snr_db_q8 = (int32_t)frame->energy_db_q8 - means->noise_energy_db_q8;
    if (snr_db_q8 > limits->energy_snr_db_q8 ||
        (int32_t)frame->residual_db_q8 - means->noise_residual_db_q8 > limits->residual_snr_db_q8)
        return 1;
    int32_t mean_snr_db_q8 = (int32_t)means->mean_energy_db_q8 - means->noise_energy_db_q8;
    return smv_min(snr_db_q8, mean_snr_db_q8) > limits->weak_snr_db_q8 &&
           (means->mean_pitch_corr_q15 > limits->periodic_corr_q15 ||
            smv_reflection_distance_q12(frame->reflection_q15, means->noise_reflection_q15) >
                limits->distance_q12);
}

/* The highest mean pitch correlation that noise can have. Coloured noise correlates by chance,
 * the more so the more of it four reflections predict; a wall of guitars is nearly white. */
static int32_t noise_corr_q15(const smv_state *state)
{
    int32_t colour_db_q8 = (int32_t)state->history.means.last.mean_energy_db_q8 -
                           state->history.vad.steady_residual_db_q8;
    return state->model->vad.steady_corr_q15 +
           CORR_SLOPE * smv_clamp(colour_db_q8, 0, MAX_COLOUR_DB_Q8);
}

/* Overrules the comparison with the noise means where they are wrong. Even, aperiodic frames count
 * up, until the sound must be noise however loud it is. Periodic frames that do not stand out count
 * down below zero, until the means must have followed music, as they do through a fade-in. */
static int overrule(smv_state *state, const smv_frame *frame, int active)
{
    const smv_vad_model *limits = &state->model->vad;
    const smv_means *means = &state->history.means.last;
    smv_vad_state *vad = &state->history.vad;

    int32_t corr_limit_q15 = noise_corr_q15(state), count = vad->steady_frames;
    int faint = means->mean_energy_db_q8 < limits->faint_db_q8;
    int even = smv_abs((int32_t)frame->residual_db_q8 - vad->steady_residual_db_q8) <
                   limits->steady_db_q8 &&
               smv_reflection_distance_q12(frame->reflection_q15, vad->steady_reflection_q15) <
                   limits->steady_distance_q12;
    int aperiodic = means->mean_pitch_corr_q15 < corr_limit_q15;
    int hum = even && faint; /* which may be periodic */
    int noisy = hum || (even && aperiodic);
    if (!active && !hum && frame->pitch_corr_q15 > corr_limit_q15 + TONAL_MARGIN_Q15)
        count -= TONAL_PENALTY;
    else if (noisy || (count < 0 && !active))
        count += faint && aperiodic ? FAINT_SPEEDUP : 1;
    else if (count > 0)
        count = smv_max(count - UNSTEADY_PENALTY, 0);
    vad->steady_frames = (int16_t)smv_clamp(count, -TONAL_FRAMES - TONAL_SURPLUS,
                                            (int32_t)limits->steady_frames + STEADY_SURPLUS);

    vad->steady_residual_db_q8 =
        smv_approach(vad->steady_residual_db_q8, frame->residual_db_q8, STEADY_WEIGHT_Q15);
    for (int i = 0; i < SMV_LPC_ORDER; i++)
        vad->steady_reflection_q15[i] = smv_approach(vad->steady_reflection_q15[i],
                                                     frame->reflection_q15[i], STEADY_WEIGHT_Q15);
    if (noisy && count >= limits->steady_frames)
        return 0;
    return active || count <= -TONAL_FRAMES;
}

void smv_vad(smv_state *state, smv_frame *frame)
{
    const smv_vad_model *limits = &state->model->vad;
    smv_vad_state *vad = &state->history.vad;
    int active;
    if (vad->started) {
        active = overrule(state, frame, stands_out(state, frame));
    } else {
        /* Nothing is known of the noise yet, and a recording may start in mid-song. */
        vad->started = 1;
        vad->steady_residual_db_q8 = frame->residual_db_q8;
        active = frame->energy_db_q8 > limits->faint_db_q8;
    }

    if (active && frame->energy_db_q8 > limits->floor_db_q8) {
        vad->hangover_frames = limits->hangover_frames;
    } else {
        active = vad->hangover_frames > 0;
        vad->hangover_frames = (int16_t)(vad->hangover_frames - active);
    }
    frame->vad = smv_unless_host_vad(frame, active);
}
