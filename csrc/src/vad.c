/* Voice activity: the frame against the running means that the frame before it left. */
#include "stages.h"

#define STEADY_WEIGHT_Q15 2048
#define UNSTEADY_PENALTY 16 /* frames of steadiness that one uneven frame undoes */
#define FAINT_SPEEDUP 5
#define STEADY_SURPLUS 40 /* lets the noise means settle before an uneven frame ends the update */
#define APERIODIC_C_PR_Q9 512

/* Whether the sound has been so even and so aperiodic for so long that it must be noise. This is
 * the only way for a louder noise to be learnt, so music must not meet it. */
static int is_steady_noise(smv_state *state, const smv_frame *frame)
{
    const smv_vad_model *limits = &state->model->vad;
    const smv_means *means = &state->history.means.last;
    smv_vad_state *vad = &state->history.vad;

    int faint = means->mean_energy_db_q8 < limits->faint_db_q8;
    int even = smv_abs((int32_t)frame->residual_db_q8 - vad->steady_residual_db_q8) <
                   limits->steady_db_q8 &&
               smv_reflection_distance_q12(frame->reflection_q15, vad->steady_reflection_q15) <
                   limits->steady_distance_q12 &&
               means->mean_pitch_corr_q15 < limits->steady_corr_q15 &&
               means->mean_c_pr_q9 < APERIODIC_C_PR_Q9;
    int32_t step = !even ? -UNSTEADY_PENALTY : faint ? FAINT_SPEEDUP : 1;
    vad->steady_frames = (int16_t)smv_clamp(vad->steady_frames + step, 0,
                                            (int32_t)limits->steady_frames + STEADY_SURPLUS);

    vad->steady_residual_db_q8 =
        smv_approach(vad->steady_residual_db_q8, frame->residual_db_q8, STEADY_WEIGHT_Q15);
    for (int i = 0; i < SMV_LPC_ORDER; i++)
        vad->steady_reflection_q15[i] = smv_approach(vad->steady_reflection_q15[i],
                                                     frame->reflection_q15[i], STEADY_WEIGHT_Q15);
    return even && vad->steady_frames >= limits->steady_frames;
}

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

void smv_vad(smv_state *state, smv_frame *frame)
{
    const smv_vad_model *limits = &state->model->vad;
    smv_vad_state *vad = &state->history.vad;
    int active;
    if (vad->started) {
        int noise = is_steady_noise(state, frame);
        active = !noise && stands_out(state, frame);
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
