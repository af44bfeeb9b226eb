/* Open-loop pitch: a search at 2 kHz, refined at 8 kHz. */
#include "stages.h"

#define PEAK_BITS 11 /* 160 products stay under 2^30 */
#define COARSE_SAMPLES 80
#define COARSE_WINDOW 40
#define COARSE_LONGEST 36
#define COARSE_LAGS 32
#define FIRST_TILT 96
#define FINE_LAGS 8

/* The best lag at 2 kHz. Row i of the sums is lag COARSE_LONGEST - i. */
static int coarse_lag(const smv_kernels *kernels, const int16_t *padded)
{
    int16_t coarse[COARSE_SAMPLES];
    int32_t sums[COARSE_LAGS + 1];
    kernels->decimate(coarse, padded, COARSE_SAMPLES);
    const int16_t *newest = coarse + COARSE_SAMPLES - COARSE_WINDOW;
    kernels->dots(sums, newest, newest - COARSE_LONGEST, 1, COARSE_LAGS + 1, COARSE_WINDOW);

    /* The tilt prefers a period to its multiples. Its low five bits are the row, which so rides in
     * those of each score, and the search is one maximum. */
    int32_t best = FIRST_TILT, tilt = FIRST_TILT + 1;
    const int32_t *sum = sums;
    do {
        /* A true peak between two samples is higher than either. */
        int32_t peak = (sum[1] + (smv_abs(sum[0] - sum[2]) >> 3)) >> 10;
        best = smv_max(best, (peak * 32 + 1) * tilt);
        sum++;
    } while (++tilt < FIRST_TILT + COARSE_LAGS);
    return COARSE_LONGEST - (int)(best & 31);
}

static int16_t normalise_q15(int32_t product, int32_t energy_a, int32_t energy_b)
{
    if (product <= 0)
        return 0;
    uint32_t norm = smv_sqrt((uint32_t)energy_a) * smv_sqrt((uint32_t)energy_b);
    if ((uint32_t)product >= norm)
        return INT16_MAX;
    int shift = (int)smv_max(smv_bit_length(norm) - 16, 0);
    return smv_saturate((int32_t)smv_divide((uint32_t)product >> shift << 15, norm >> shift));
}

void smv_pitch(smv_state *state, smv_frame *frame, int peak_bits)
{
    const smv_kernels *kernels = state->kernels;
    const int16_t *samples = state->history.framing.samples;

    /* Zeros go before the samples, so that the last 2 kHz sample ends with the frame. */
    int16_t padded[3 + SMV_HISTORY_SAMPLES + 1];
    int16_t *scaled = padded + 3;
    padded[0] = padded[1] = padded[2] = scaled[SMV_HISTORY_SAMPLES] = 0;
    kernels->scale(scaled, samples, PEAK_BITS - peak_bits, SMV_HISTORY_SAMPLES);

    int longest = (int)smv_clamp(4 * coarse_lag(kernels, padded) + 4, SMV_MIN_LAG + FINE_LAGS - 1,
                                 SMV_MAX_LAG);
    const int16_t *newest = scaled + SMV_FRAME_SAMPLES;
    int32_t sums[FINE_LAGS];
    kernels->dots(sums, newest, newest - longest, 1, FINE_LAGS, SMV_FRAME_SAMPLES);
    int32_t best = 0;
    for (int row = 0; row < FINE_LAGS; row++)
        best = smv_max(best, (sums[row] & ~INT32_C(7)) + row);
    int row = (int)(best & 7), lag = longest - row;

    int32_t energy, lagged_energy;
    kernels->dots(&energy, newest, newest, 0, 1, SMV_FRAME_SAMPLES);
    kernels->dots(&lagged_energy, newest - lag, newest - lag, 0, 1, SMV_FRAME_SAMPLES);
    frame->pitch_lag = (int16_t)lag;
    frame->pitch_corr_q15 = normalise_q15(sums[row], energy, lagged_energy);
}
