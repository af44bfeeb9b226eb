/* The leaf kernels: the only code with a version for each architecture. Callers leave the headroom
 * that makes every sum exact in any order, so all versions give the same bits. Lengths are
 * multiples of 8, neither they nor counts are 0, and pointers need only their type's alignment. */
#ifndef SMV_KERNELS_H
#define SMV_KERNELS_H

#include "config.h"
#include "target.h"

#define SMV_FFT_SAMPLES (2 * SMV_BINS)
#define SMV_FINE_BINS 112  /* bins 4..115, or 125-3625 Hz */
#define SMV_FINE_REACH 4   /* neighbours on each side that stand for a bin's envelope */
#define SMV_FINE_LOW (-40) /* valleys are mostly noise, so they are clipped sooner than peaks */
#define SMV_FINE_HIGH 100
#define SMV_QUIETEST_MEL_Q8 (-512) /* under the rounding noise of 16-bit samples */
#define SMV_LOG_LIMIT_Q5 1023
#define SMV_DECAY_LIMIT_Q14 (INT32_C(17) << 14) /* 2^-17 rounds to 0 */
#define SMV_TANH_LIMIT_Q11 8191                 /* the table ends at 4 */

/* Turns a squared distance into an exponent of 2: min(distance >> shift, limit) * gain_q26, which
 * fits 32 bits. */
typedef struct {
    int shift;
    uint32_t limit;
    uint32_t gain_q26;
} smv_decay;

typedef struct smv_kernels {
    const char *name;

    /* memcpy(), for 16 bytes or more, in whole words. A C library's may be slow or large. */
    void (*copy)(void *out, const void *from, size_t bytes);

    /* memset() to zero. */
    void (*clear)(void *out, size_t bytes);

    /* The least b with -2^b <= x[i] < 2^b for all i. */
    int (*peak_bits)(const int16_t *x, int n);

    /* out[i] = x[i] * 2^shift, rounded down. The result fits 16 bits, and |shift| < 15. */
    void (*scale)(int16_t *out, const int16_t *x, int shift, int n);

    /* out[i] = round(x[i] * window[i] >> shift), which fits 16 bits. n is a multiple of 16. */
    void (*window)(int16_t *out, const int16_t *x, const int16_t *window, int shift, int n);

    /* out[i] = x[4i..4i+6] weighted 1 2 3 4 3 2 1, / 16 and rounded down. -2048 <= x < 2048, and
     * x[4n+3] is readable. */
    void (*decimate)(int16_t *out, const int16_t *x, int n);

    /* out[r] = sum of x[i] * rows[r * stride + i], for r < count. Absolute sums fit 32 bits. */
    void (*dots)(int32_t *out, const int16_t *x, const int16_t *rows, int stride, int count, int n);

#if SMV_HAS(SMV_STAGE_STABILITY | SMV_STAGE_CONTEXT)
    /* The same for rows of bytes, with n at most SMV_FINE_BINS. */
    void (*dots8)(int32_t *out, const int16_t *x, const int8_t *rows, int stride, int count, int n);
#endif

#if SMV_HAS(SMV_STAGE_MMCD | SMV_STAGE_SVM)
    /* out[r] = sum of (x[i] - rows[r * n + i])^2. Differences fit 15 bits, and sums 32. */
    void (*distances)(uint32_t *out, const int16_t *x, const int16_t *rows, int count, int n);
#endif

#if SMV_HAS(SMV_STAGE_SVM)
    /* The sum of weights[r] * 2^-exponent(distances[r]) in Q15, for any count. */
    int64_t (*decay_sum)(const uint32_t *distances, const int16_t *weights, int count,
                         const smv_decay *decay);
#endif

#if SMV_HAS(SMV_STAGE_SPECTRUM)
    /* The 32 ms window in Q14. A core that is short of flash unfolds it into 256 words of `room`.
     */
    const int16_t *(*hann)(int16_t *room);

    /* out[i] = round((x[i] - x[i-1]) * window[i] >> shift) for 256 samples, each at most 2^14 in
     * size; -2^shift <= 2 x[i] < 2^shift. Returns the sum of their sizes. */
    int32_t (*taper)(int16_t *out, const int16_t *x, const int16_t *window, int shift);

    /* Replaces 256 real samples by 128 complex values (re, im): the DFT of x / 2^shift at bins
     * 2k + 1/2. The sum of |x| / 2^shift is under 31800, so nothing overflows. Each complex product
     * is rounded once. `scratch` has 256 words. Both arrays are aligned as for int32_t. */
    void (*fft)(int16_t *x, int16_t *scratch, int shift);

    /* Puts fft()'s output in order of frequency as magnitudes plus `floor` (1..16), and gives their
     * piecewise-linear log2 plus `offset_q5`. */
    void (*magnitudes)(int16_t *out, int16_t *log_q5, const int16_t *bins, int floor,
                       int offset_q5);

    /* smv_log2_q12() of each mel triangle's sum, cut to Q8, plus `offset_q8`, and no less than
     * SMV_QUIETEST_MEL_Q8. The magnitudes are above 0, the sums fit 31 bits, and 256 words are
     * readable. */
    void (*mel_bands)(int16_t *log_mel_q8, const int16_t *magnitudes, int32_t offset_q8);
#endif

#if SMV_HAS(SMV_STAGE_STABILITY)
    /* The fine structure: each bin less the mean of its 8 neighbours, rounded down and clipped.
     * The logs are first clipped to SMV_LOG_LIMIT_Q5 in size. */
    void (*whiten)(int16_t *fine_q5, const int16_t *log_q5);

    /* Stores the fine structure as bytes, and moves its mean 1/32 of the way, rounding down. The
     * mean stays within 32 times the clipped range. */
    void (*remember)(int8_t *row_q5, int16_t *mean_q10, const int16_t *fine_q5);
#endif

#if SMV_HAS(SMV_STAGE_CONTEXT)
    /* Interpolates in smv_tanh_q14, rounding towards zero. |x| < 2^31. */
    void (*tanh)(int16_t *out_q14, const int32_t *x_q11, int n);
#endif
} smv_kernels;

extern const smv_kernels smv_portable_kernels;

/* Defined by the one file of kernels that suits the target, if any does. */
extern const smv_kernels smv_target_kernels;

static inline const smv_kernels *smv_best_kernels(void)
{
#if defined(SMV_AVX2)
    return __builtin_cpu_supports("avx2") ? &smv_target_kernels : &smv_portable_kernels;
#elif defined(SMV_NEON) || defined(SMV_DSP) || defined(SMV_THUMB1)
    return &smv_target_kernels;
#else
    return &smv_portable_kernels;
#endif
}

#endif
