/* The magnitude spectrum of the differenced signal, and its mel bands. Bin k is centred on
 * (k + 1/2) * 31.25 Hz. */
#include "stages.h"

#if SMV_HAS(SMV_STAGE_SPECTRUM)

/* `samples` are the 256 that the window covers; one before them is read too. With no
 * `window_q14` it is the 32 ms one. */
static void analyse(const smv_kernels *kernels, const int16_t *samples, int peak_bits,
                    const int16_t *window_q14, int16_t *log_spectrum_q5, int16_t *log_mel_q8)
{
    union {
        int16_t words[2][SMV_FFT_SAMPLES];
        int32_t alignment;
    } room;
    int16_t *bins = room.words[0], *scratch = room.words[1];
    int taper_shift = peak_bits + 1;
    int32_t total = kernels->taper(bins, samples, window_q14 ? window_q14 : kernels->hann(scratch),
                                   taper_shift);

    /* No bin exceeds the sum of the samples' sizes. With that sum near full scale the FFT needs no
     * shifts of its own, and is equally precise at any level. */
    int fft_shift = (int)smv_max(smv_bit_length((uint32_t)(total + (total >> 5))) - 15, 0);
    kernels->fft(bins, scratch, fft_shift);

    /* A floor 46 dB under the mean bin hides the FFT's rounding noise. */
    int floor = (int)(total >> (fft_shift + 11)) + 1;
    int exponent = taper_shift + fft_shift - 14;
    kernels->magnitudes(scratch, log_spectrum_q5, bins, floor, exponent * 32);
    kernels->mel_bands(log_mel_q8, scratch, (int32_t)(exponent - 8) * 256);
}

void smv_spectrum(smv_state *state, smv_frame *frame, int peak_bits)
{
    const int16_t *newest = state->history.framing.samples + SMV_HISTORY_SAMPLES - SMV_FFT_SAMPLES;
    const int16_t *window_q14 = NULL;
    if (smv_hops(state->model) == 2) {
        /* The history is too short to step back all 80 samples, so the window, which has zeros on
         * both sides, moves the other 48. */
        window_q14 = smv_hamming_25ms_q14;
        int earlier_bits = state->kernels->peak_bits(newest - 40, SMV_SPECTRUM_SAMPLES);
        analyse(state->kernels, newest - 32, earlier_bits, window_q14 + 48, frame->log_spectrum_q5,
                frame->log_mel_q8[1]);
    }
    analyse(state->kernels, newest, peak_bits, window_q14, frame->log_spectrum_q5,
            frame->log_mel_q8[0]);
}

#endif
