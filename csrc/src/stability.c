/* How the sound changes. Notes hold their partials still, where a voice lets them slide; talk keeps
 * falling to the noise floor, where music seldom does. No feature depends on the absolute level. */
#include "stages.h"

#if SMV_HAS(SMV_STAGE_STABILITY)

#define BANDS_A_ZONE (SMV_MEL_BANDS / SMV_ZONES)
#define SIXTH_Q15 5461
#define LOG_LIMIT_Q8 8191
#define DEEPEST_FLOOR_Q8 2048 /* 48 dB, so that digital silence is soon forgotten */
#define DEEPEST_PEAK_DB_Q8 (INT32_C(60) * 256)
#define PEAK_DECAY_DB_Q8 20 /* 4 dB a second */
#define LARGEST_CHANGE_Q9 64

static const uint8_t zone_edges[SMV_ZONES + 1] = {0, 16, 32, 64, SMV_FINE_BINS};

/* A product with the fine structure, over that structure's energy. */
static int16_t likeness_q12(int32_t product_q10, int32_t inverse_q18)
{
    return smv_saturate(((product_q10 >> 4) * inverse_q18) >> 12);
}

static SMV_OWN_FRAME void compare_zone(smv_state *stream, const int16_t *fine_q5, int zone,
                                       smv_frame *frame)
{
    const smv_kernels *kernels = stream->kernels;
    int first = zone_edges[zone], bins = zone_edges[zone + 1] - first;
    int newest = stream->history.stability.slot;
    const int16_t *x = fine_q5 + first, *mean_q10 = stream->stability_memory + first;
    const int8_t *rows =
        (const int8_t *)(stream->stability_memory + SMV_FINE_BINS) + SMV_FINE_GAP + first;

    int32_t energy_q10, with_mean_q15, by_slot[SMV_FINE_ROWS], by_shift[5];
    kernels->dots(&energy_q10, x, x, 0, 1, bins);
    kernels->dots(&with_mean_q15, x, mean_q10, 0, 1, bins);
    kernels->dots8(by_slot, x, rows, SMV_FINE_STRIDE, SMV_FINE_ROWS, bins);
    kernels->dots8(by_shift, x, rows + newest * SMV_FINE_STRIDE - 2, 1, 5, bins);

    /* The constant stands for 2 dB of ripple, so that a flat spectrum is like nothing. */
    uint32_t damped_q10 = (uint32_t)energy_q10 + (uint32_t)bins * 128;
    int32_t inverse_q18 = (int32_t)smv_divide(UINT32_C(1) << 28, damped_q10);
    frame->peakiness_q8[zone] = (int16_t)(smv_log2_q12(damped_q10) >> 4);

    /* The octaves are 1, 2, 3-4 and 5-8 frames back. */
    unsigned back = 0;
    for (int octave = 0; octave < 4; octave++) {
        int32_t sum_q10 = 0;
        do {
            sum_q10 += by_slot[((unsigned)newest + back) % SMV_FINE_ROWS];
        } while (++back < 1U << octave);
        frame->stability_q12[zone][octave] =
            likeness_q12(sum_q10 >> (octave ? octave - 1 : 0), inverse_q18);
    }

    frame->recurrence_q12[zone] = likeness_q12(with_mean_q15 >> 5, inverse_q18);
    frame->glide_q12[zone] = likeness_q12(by_shift[1] - by_shift[3], inverse_q18);
    frame->shifted_q12[zone] = likeness_q12(
        smv_max(smv_max(by_shift[0], by_shift[1]), smv_max(by_shift[3], by_shift[4])), inverse_q18);
}

/* Falls quickly, and rises by 2^-rise_shift of the gap. Returns the level's height above it. */
static SMV_OWN_FRAME int16_t follow_floor(int16_t *floor_q8, int32_t level_q8, int rise_shift)
{
    int32_t gap_q8 = smv_min(level_q8 - *floor_q8, DEEPEST_FLOOR_Q8);
    int32_t step_q8 = gap_q8 < 0 ? gap_q8 >> 2 : (gap_q8 >> rise_shift) + 1;
    *floor_q8 = (int16_t)(level_q8 - gap_q8 + step_q8);
    return (int16_t)gap_q8;
}

static void follow_zone_level(smv_stability_state *state, int zone, smv_frame *frame)
{
    int32_t total_q8 = 0, rise_q8 = 0, change_q8 = 0;
    const int16_t *next_q8 = frame->log_mel_q8[0] + zone * BANDS_A_ZONE;
    int16_t *last_q8 = state->log_mel_q8 + zone * BANDS_A_ZONE, *end = last_q8 + BANDS_A_ZONE;
    do {
        int32_t log_q8 = smv_limit(*next_q8++, LOG_LIMIT_Q8), step_q8 = log_q8 - *last_q8;
        *last_q8++ = (int16_t)log_q8;
        total_q8 += log_q8;
        change_q8 += step_q8;
        rise_q8 += smv_max(step_q8, 0);
    } while (last_q8 != end);
    int32_t level_q8 = (total_q8 * SIXTH_Q15) >> 15;
    if (!state->started) {
        state->floor_q8[zone] = state->dip_q8[zone] = (int16_t)level_q8;
        rise_q8 = change_q8 = 0;
    }
    frame->rise_q8[zone] = (int16_t)((rise_q8 * SIXTH_Q15) >> 15);
    frame->fall_q8[zone] = (int16_t)(((rise_q8 - change_q8) * SIXTH_Q15) >> 15);
    frame->above_floor_q8[zone] = follow_floor(&state->floor_q8[zone], level_q8, 9);
    frame->above_dip_q8[zone] = follow_floor(&state->dip_q8[zone], level_q8, 4);
}

static void follow_peak_and_pitch(smv_stability_state *state, smv_frame *frame)
{
    int32_t below_db_q8 = (int32_t)state->peak_db_q8 - PEAK_DECAY_DB_Q8 - frame->energy_db_q8;
    below_db_q8 = state->started ? smv_clamp(below_db_q8, 0, DEEPEST_PEAK_DB_Q8) : 0;
    state->peak_db_q8 = (int16_t)(frame->energy_db_q8 + below_db_q8);
    frame->below_peak_db_q8 = (int16_t)below_db_q8;

    int32_t lag = smv_clamp(frame->pitch_lag, 1, 1023);
    uint32_t change_q9 = smv_divide((uint32_t)smv_abs(lag - state->pitch_lag) * 512, (uint32_t)lag);
    state->pitch_lag = (int16_t)lag;
    frame->pitch_change_q9 = (int16_t)smv_min((int32_t)change_q9, LARGEST_CHANGE_Q9);
}

void smv_stability(smv_state *stream, smv_frame *frame)
{
    smv_stability_state *state = &stream->history.stability;
    int16_t fine_q5[SMV_FINE_BINS];
    stream->kernels->whiten(fine_q5, frame->log_spectrum_q5);
    for (int zone = 0; zone < SMV_ZONES; zone++) {
        compare_zone(stream, fine_q5, zone, frame);
        follow_zone_level(state, zone, frame);
    }
    follow_peak_and_pitch(state, frame);

    state->started = 1;
    state->slot = (int16_t)(((unsigned)state->slot - 1) % SMV_FINE_ROWS);
    int8_t *rows = (int8_t *)(stream->stability_memory + SMV_FINE_BINS) + SMV_FINE_GAP;
    stream->kernels->remember(rows + state->slot * SMV_FINE_STRIDE, stream->stability_memory,
                              fine_q5);
}

#endif
