/* The conditioned autocorrelation of the last 30 ms. */
#include "stages.h"

#define WINDOW_SAMPLES SMV_AUTOCORR_SAMPLES
#define PEAK_BITS 12 /* the window's energy is under 2^7, so sums stay under 2^31 */

void smv_autocorr(smv_state *state, smv_frame *frame, int peak_bits)
{
    const smv_kernels *kernels = state->kernels;
    const int16_t *samples = state->history.framing.samples + SMV_HISTORY_SAMPLES - WINDOW_SAMPLES;
    int excess_bits = peak_bits - PEAK_BITS;

    /* Twelve lags, one more than is needed, are three whole groups for the kernel. */
    enum { LAGS = 12 };
    int16_t windowed[WINDOW_SAMPLES + LAGS];
    int32_t sums[LAGS];
    kernels->window(windowed, samples, smv_lpc_window_q15, 15 + excess_bits, WINDOW_SAMPLES);
    for (int i = 0; i < LAGS; i++)
        windowed[WINDOW_SAMPLES + i] = 0;
    kernels->dots(sums, windowed, windowed, 1, LAGS, WINDOW_SAMPLES);

    for (int lag = 0; lag <= SMV_LPC_ORDER; lag++)
        frame->autocorr[lag] =
            (int32_t)smv_round_wide(smv_multiply_wide(sums[lag], smv_lag_window_q30[lag]), 30);
    frame->autocorr_exponent = (int16_t)(2 * excess_bits);
}
