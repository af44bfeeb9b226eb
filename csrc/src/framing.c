/* Decoding, the high-pass filter, and the two frames of samples that later stages read. */
#include "stages.h"

static int16_t from_ulaw(uint8_t code)
{
    unsigned bits = code ^ 0xFFU;
    int size = (int)((((bits & 15) << 3) + 132) << (bits >> 4 & 7)) - 132;
    return (int16_t)(bits & 128 ? -size : size);
}

static int16_t from_alaw(uint8_t code)
{
    unsigned bits = code ^ 0x55U, segment = bits >> 4 & 7, step = ((bits & 15) << 4) + 8;
    int size = (int)(segment ? (step + 256) << (segment - 1) : step);
    return (int16_t)(bits & 128 ? size : -size);
}

static int16_t from_little_endian(const uint8_t *bytes)
{
    return (int16_t)(bytes[0] + (int32_t)(bytes[1] ^ 128) * 256 - 32768);
}

void smv_decode(smv_encoding encoding, const uint8_t *bytes, size_t samples, int16_t *pcm)
{
    if (encoding == SMV_ULAW) {
        for (size_t i = 0; i < samples; i++)
            pcm[i] = from_ulaw(bytes[i]);
    } else if (encoding == SMV_ALAW) {
        for (size_t i = 0; i < samples; i++)
            pcm[i] = from_alaw(bytes[i]);
    } else {
        for (size_t i = 0; i < samples; i++)
            pcm[i] = from_little_endian(bytes + 2 * i);
    }
}

/* ((1 - z^-1) / (1 - 15/16 z^-1))^2: second order, 3 dB down at 128 Hz, with no multiply. */
void smv_highpass(smv_framing_state *framing, int16_t *out, const int16_t *pcm, int count)
{
    if (!framing->primed) {
        /* Start as if the first sample had always been there, so a DC offset makes no click. */
        framing->highpass_q12[0] = (int32_t)pcm[0] * 4096;
        framing->primed = 1;
    }
    int32_t first_q12 = framing->highpass_q12[0], second_q12 = framing->highpass_q12[1];
    const int16_t *end = pcm + count;
    do {
        int32_t once_q8 = (int32_t)*pcm++ * 256 - (first_q12 >> 4);
        int32_t twice_q8 = once_q8 - (second_q12 >> 4);
        first_q12 += once_q8;
        second_q12 += twice_q8;
        *out++ = smv_saturate(smv_round(twice_q8, 8));
    } while (pcm != end);
    framing->highpass_q12[0] = first_q12;
    framing->highpass_q12[1] = second_q12;
}

void smv_keep_samples(smv_state *state, const smv_frame *frame, smv_peak_bits *bits)
{
    const smv_kernels *kernels = state->kernels;
    int16_t *samples = state->history.framing.samples;
    kernels->copy(samples, samples + SMV_FRAME_SAMPLES, sizeof frame->highpassed);
    kernels->copy(samples + SMV_FRAME_SAMPLES, frame->highpassed, sizeof frame->highpassed);

    /* Each stretch holds the one before it, so every sample is read once. */
    enum {
        AUTOCORR = SMV_HISTORY_SAMPLES - SMV_AUTOCORR_SAMPLES,
        SPECTRUM = SMV_HISTORY_SAMPLES - SMV_SPECTRUM_SAMPLES
    };
    bits->autocorr = kernels->peak_bits(samples + AUTOCORR, SMV_AUTOCORR_SAMPLES);
    bits->spectrum =
        (int)smv_max(bits->autocorr, kernels->peak_bits(samples + SPECTRUM, AUTOCORR - SPECTRUM));
    bits->pitch = (int)smv_max(bits->spectrum, kernels->peak_bits(samples, SPECTRUM));
}
