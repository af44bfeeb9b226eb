/* The magnitude spectrum of the differenced signal, and its mel bands. Bin k is centred on
 * (k + 1/2) * 31.25 Hz. */
#include "stages.h"

#if SMV_HAS(SMV_STAGE_SPECTRUM)

#define QUIETEST_MEL_Q8 (-512) /* under the rounding noise of 16-bit samples */

/* Between two band centres, each bin rises into one triangle and falls out of the other. */
static void sum_mel_bands(int16_t *log_mel_q8, const int16_t *magnitudes, int exponent)
{
    int32_t rising_q8 = 0;
    int bin = smv_mel_edges[0];
    for (int edge = 1; edge <= SMV_MEL_BANDS + 1; edge++) {
        int32_t total = 0, next_rising_q8 = 0;
        for (; bin < smv_mel_edges[edge]; bin++) {
            total += magnitudes[bin];
            next_rising_q8 += (int32_t)magnitudes[bin] * smv_mel_rise_q8[bin];
        }
        if (edge > 1) {
            int32_t band_q8 = rising_q8 + total * 256 - next_rising_q8;
            int32_t log_q8 = (smv_log2_q12((uint32_t)band_q8) >> 4) + (int32_t)(exponent - 8) * 256;
            log_mel_q8[edge - 2] = (int16_t)smv_max(log_q8, QUIETEST_MEL_Q8);
        }
        rising_q8 = next_rising_q8;
    }
}

/* `samples` are the 256 that the window covers; one before them is read too. */
static void analyse(const smv_kernels *kernels, const int16_t *samples, const int16_t *window_q14,
                    int16_t *log_spectrum_q5, int16_t *log_mel_q8)
{
    int16_t bins[SMV_FFT_SAMPLES], scratch[SMV_FFT_SAMPLES];
    int taper_shift = kernels->peak_bits(samples - 8, SMV_FFT_SAMPLES + 8) + 1;
    int32_t total = kernels->taper(bins, samples, window_q14, taper_shift);

    /* No bin exceeds the sum of the samples' sizes. With that sum near full scale the FFT needs no
     * shifts of its own, and is equally precise at any level. */
    int fft_shift = (int)smv_max(smv_bit_length((uint32_t)(total + (total >> 5))) - 15, 0);
    kernels->fft(bins, scratch, fft_shift);

    /* A floor 46 dB under the mean bin hides the FFT's rounding noise. */
    int floor = (int)(total >> (fft_shift + 11)) + 1;
    int exponent = taper_shift + fft_shift - 14;
    kernels->magnitudes(scratch, log_spectrum_q5, bins, floor, exponent * 32);
    sum_mel_bands(log_mel_q8, scratch, exponent);
}

void smv_spectrum(smv_state *state, smv_frame *frame)
{
    const int16_t *newest = state->history.framing.samples + SMV_HISTORY_SAMPLES - SMV_FFT_SAMPLES;
    const int16_t *window_q14 = smv_hann_32ms_q14;
    if (state->model->mmcd.hop_samples != SMV_FRAME_SAMPLES) {
        /* The history is too short to step back all 80 samples, so the window, which has zeros on
         * both sides, moves the other 48. */
        window_q14 = smv_hamming_25ms_q14;
        analyse(state->kernels, newest - 32, window_q14 + 48, frame->log_spectrum_q5,
                frame->log_mel_q8[1]);
    }
    analyse(state->kernels, newest, window_q14, frame->log_spectrum_q5, frame->log_mel_q8[0]);
}

#endif
