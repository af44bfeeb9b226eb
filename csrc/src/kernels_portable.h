/* The kernels in plain C. They are inline so that an architecture's table can keep any of them,
 * compiled for its own instruction set. kernels.h says what each does. */
#ifndef SMV_KERNELS_PORTABLE_H
#define SMV_KERNELS_PORTABLE_H

#define SMV_KERNEL_FILE /* see target.h */
#include "fixed.h"
#include "kernels.h"
#include "tables.h"

#include <string.h>

static inline void portable_copy(void *out, const void *from, size_t bytes)
{
    memcpy(out, from, bytes);
}

static inline void portable_clear(void *out, size_t bytes)
{
    memset(out, 0, bytes);
}

/* For a core on which memset() would be ten times the size. `volatile` keeps it a loop. */
static inline void compact_clear(void *out, size_t bytes)
{
    while (bytes > 0)
        ((volatile char *)out)[--bytes] = 0;
}

static inline int portable_peak_bits(const int16_t *x, int n)
{
    uint16_t bits = 0;
    for (int i = 0; i < n; i++)
        bits |= (uint16_t)(x[i] ^ (x[i] >> 15));
    return smv_bit_length(bits);
}

static inline void portable_scale(int16_t *restrict out, const int16_t *x, int shift, int n)
{
    if (shift < 0) {
        for (int i = 0; i < n; i++)
            out[i] = (int16_t)(x[i] >> (-shift & 15));
    } else {
        int16_t gain = (int16_t)SMV_POW2(shift);
        for (int i = 0; i < n; i++)
            out[i] = (int16_t)(x[i] * gain);
    }
}

static inline void portable_window(int16_t *restrict out, const int16_t *x, const int16_t *window,
                                   int shift, int n)
{
    for (int i = 0; i < n; i++)
        out[i] = (int16_t)smv_round((int32_t)x[i] * window[i], shift);
}

static inline void portable_decimate(int16_t *restrict out, const int16_t *x, int n)
{
    for (int i = 0; i < n; i++, x += 4) {
        int16_t sum = (int16_t)((x[0] + x[6]) + 2 * (x[1] + x[5]) + 3 * (x[2] + x[4]) + 4 * x[3]);
        out[i] = (int16_t)(sum >> 4);
    }
}

/* Four rows share each load of x. */
#define SMV_PORTABLE_DOTS(name, row_type)                                                          \
    static inline void name(int32_t *out, const int16_t *x, const row_type *rows, int stride,      \
                            int count, int n)                                                      \
    {                                                                                              \
        int r = 0;                                                                                 \
        for (; r + 4 <= count; r += 4) {                                                           \
            const row_type *a = rows + (ptrdiff_t)r * stride, *b = a + stride;                     \
            const row_type *c = b + stride, *d = c + stride;                                       \
            int32_t sum_a = 0, sum_b = 0, sum_c = 0, sum_d = 0;                                    \
            for (int i = 0; i < (n & ~7); i++) {                                                   \
                sum_a += (int32_t)x[i] * (int16_t)a[i];                                            \
                sum_b += (int32_t)x[i] * (int16_t)b[i];                                            \
                sum_c += (int32_t)x[i] * (int16_t)c[i];                                            \
                sum_d += (int32_t)x[i] * (int16_t)d[i];                                            \
            }                                                                                      \
            out[r] = sum_a;                                                                        \
            out[r + 1] = sum_b;                                                                    \
            out[r + 2] = sum_c;                                                                    \
            out[r + 3] = sum_d;                                                                    \
        }                                                                                          \
        for (; r < count; r++) {                                                                   \
            const row_type *row = rows + (ptrdiff_t)r * stride;                                    \
            int32_t sum = 0;                                                                       \
            for (int i = 0; i < (n & ~7); i++)                                                     \
                sum += (int32_t)x[i] * (int16_t)row[i];                                            \
            out[r] = sum;                                                                          \
        }                                                                                          \
    }

SMV_PORTABLE_DOTS(portable_dots, int16_t)
SMV_PORTABLE_DOTS(portable_dots8, int8_t)

static inline void portable_distances(uint32_t *out, const int16_t *x, const int16_t *rows,
                                      int count, int n)
{
    for (int r = 0; r < count; r++, rows += n) {
        uint32_t sum = 0;
        for (int i = 0; i < (n & ~7); i++) {
            int16_t difference = (int16_t)(x[i] - rows[i]);
            sum += (uint32_t)((int32_t)difference * difference);
        }
        out[r] = sum;
    }
}

static inline int64_t portable_decay_sum(const uint32_t *distances, const int16_t *weights,
                                         int count, const smv_decay *decay)
{
    int64_t sum_q15 = 0;
    for (int r = 0; r < count; r++) {
        uint32_t distance = distances[r] >> decay->shift;
        distance = distance < decay->limit ? distance : decay->limit;
        uint32_t exponent_q14 = (distance * decay->gain_q26) >> 12;
        exponent_q14 = exponent_q14 < SMV_DECAY_LIMIT_Q14 ? exponent_q14 : SMV_DECAY_LIMIT_Q14;
        int32_t term_q15 = weights[r] * smv_exp2_negative_q15((int32_t)exponent_q14);
        sum_q15 += term_q15;
    }
    return sum_q15;
}

#if SMV_HAS(SMV_STAGE_SPECTRUM)

static inline const int16_t *portable_hann(int16_t *room)
{
    (void)room;
    return smv_hann_32ms_q14;
}

static inline int32_t portable_taper(int16_t *restrict out, const int16_t *x, const int16_t *window,
                                     int shift)
{
    int32_t total = 0;
    for (int i = 0; i < SMV_FFT_SAMPLES; i++) {
        int32_t value = smv_round((int32_t)x[i] * window[i] - (int32_t)x[i - 1] * window[i], shift);
        out[i] = (int16_t)value;
        total += smv_abs(value);
    }
    return total;
}

static inline void portable_rotate(int16_t *out, int16_t re, int16_t im, const int16_t *turn_q14,
                                   int shift)
{
    out[0] = (int16_t)smv_round((int32_t)re * turn_q14[0] - (int32_t)im * turn_q14[1], shift);
    out[1] = (int16_t)smv_round((int32_t)re * turn_q14[1] + (int32_t)im * turn_q14[0], shift);
}

/* One radix-2 Stockham pass, which needs no bit reversal. `span` counts words, not values. */
static inline void portable_fft_pass(int16_t *restrict out, const int16_t *in, int span)
{
    for (int group = 0; group < SMV_BINS; group += span) {
        const int16_t *a = in + group, *b = a + SMV_BINS;
        int16_t *sums = out + 2 * group, *differences = sums + span;
        for (int i = 0; i < span; i += 2) {
            sums[i] = (int16_t)(a[i] + b[i]);
            sums[i + 1] = (int16_t)(a[i + 1] + b[i + 1]);
            portable_rotate(differences + i, (int16_t)(a[i] - b[i]), (int16_t)(a[i + 1] - b[i + 1]),
                            smv_twiddle_q14 + group, 14);
        }
    }
}

static inline void portable_fft(int16_t *restrict x, int16_t *restrict scratch, int shift)
{
    /* At half-integer bins, a real DFT is one complex DFT of half the size after this rotation. */
    for (int i = 0; i < SMV_BINS; i++)
        portable_rotate(scratch + 2 * i, x[i], (int16_t)-x[i + SMV_BINS], smv_half_bin_q14 + 2 * i,
                        14 + shift);
    /* Written out, so that a compiler can fit its vectors to each span. */
    portable_fft_pass(x, scratch, 2);
    portable_fft_pass(scratch, x, 4);
    portable_fft_pass(x, scratch, 8);
    portable_fft_pass(scratch, x, 16);
    portable_fft_pass(x, scratch, 32);
    portable_fft_pass(scratch, x, 64);
    portable_fft_pass(x, scratch, 128);
}

/* Within 3% of the true magnitude. */
static inline int16_t portable_magnitude(const int16_t *bin, int floor)
{
    int16_t re = (int16_t)(bin[0] < 0 ? -bin[0] : bin[0]);
    int16_t im = (int16_t)(bin[1] < 0 ? -bin[1] : bin[1]);
    int16_t large = (int16_t)(re > im ? re : im), small = (int16_t)(re > im ? im : re);
    int16_t blend = (int16_t)(large - (large >> 3) + (small >> 1));
    return (int16_t)((large > blend ? large : blend) + floor);
}

/* Moves `size` up by `bits` if there is room. With no branch, compilers use vectors for it. */
static inline void portable_raise(int16_t *size, int16_t *octaves_q5, int bits)
{
    int16_t room = (int16_t)((int16_t)(*size - (1 << (15 - bits))) >> 15);
    *size = (int16_t)(*size + (*size & room) * ((1 << bits) - 1));
    *octaves_q5 = (int16_t)(*octaves_q5 - (room & 32 * bits));
}

static inline void portable_magnitudes(int16_t *restrict out, int16_t *restrict log_q5,
                                       const int16_t *bins, int floor, int offset_q5)
{
    for (int k = 0; k < SMV_BINS; k += 2) {
        out[k] = portable_magnitude(bins + k, floor);
        out[k + 1] = portable_magnitude(bins + SMV_FFT_SAMPLES - 2 - k, floor);
    }
    for (int k = 0; k < SMV_BINS; k++) {
        /* A binary search moves the leading one to bit 14. On bit 5 it counts as an octave. */
        int16_t size = out[k], octaves_q5 = (int16_t)(32 * 13 + offset_q5);
        portable_raise(&size, &octaves_q5, 8);
        portable_raise(&size, &octaves_q5, 4);
        portable_raise(&size, &octaves_q5, 2);
        portable_raise(&size, &octaves_q5, 1);
        log_q5[k] = (int16_t)(octaves_q5 + (size >> 9));
    }
}

/* Between two band centres, each bin rises into one triangle and falls out of the other. */
static inline void portable_mel_bands(int16_t *log_mel_q8, const int16_t *magnitudes,
                                      int32_t offset_q8)
{
    const uint8_t *edge = smv_mel_edges;
    int32_t rising_q8 = 0;
    int band = -1;
    do {
        const int16_t *next = magnitudes + edge[0], *end = magnitudes + edge[1];
        const uint8_t *rise_q8 = smv_mel_rise_q8 + *edge++;
        int32_t total = 0, band_q8 = rising_q8;
        rising_q8 = 0;
        do {
            total += *next;
            rising_q8 += (int32_t)*next * *rise_q8++;
        } while (++next != end);
        if (band >= 0) {
            int32_t log_q12 = smv_log2_q12((uint32_t)(band_q8 + total * 256 - rising_q8));
            *log_mel_q8++ = (int16_t)smv_max((log_q12 >> 4) + offset_q8, SMV_QUIETEST_MEL_Q8);
        }
    } while (++band < SMV_MEL_BANDS);
}

#endif

static inline int16_t portable_clamp(int16_t x, int16_t low, int16_t high)
{
    x = (int16_t)(x > low ? x : low);
    return (int16_t)(x < high ? x : high);
}

static inline void portable_whiten(int16_t *restrict fine_q5, const int16_t *log_q5)
{
    int16_t clipped[SMV_FINE_BINS + 2 * SMV_FINE_REACH];
    for (int k = 0; k < SMV_FINE_BINS + 2 * SMV_FINE_REACH; k++)
        clipped[k] = portable_clamp(log_q5[k], -SMV_LOG_LIMIT_Q5, SMV_LOG_LIMIT_Q5);
    for (int k = 0; k < SMV_FINE_BINS; k++) {
        int16_t sum = (int16_t)(9 * clipped[k + SMV_FINE_REACH]);
        for (int j = 0; j <= 2 * SMV_FINE_REACH; j++)
            sum = (int16_t)(sum - clipped[k + j]);
        fine_q5[k] = portable_clamp((int16_t)(sum >> 3), SMV_FINE_LOW, SMV_FINE_HIGH);
    }
}

static inline void portable_remember(int8_t *restrict row_q5, int16_t *restrict mean_q10,
                                     const int16_t *fine_q5)
{
    for (int k = 0; k < SMV_FINE_BINS; k++) {
        row_q5[k] = (int8_t)fine_q5[k];
        mean_q10[k] = (int16_t)(mean_q10[k] + fine_q5[k] - (mean_q10[k] >> 5));
    }
}

static inline void portable_tanh(int16_t *restrict out_q14, const int32_t *x_q11, int n)
{
    for (int i = 0; i < n; i++) {
        int32_t sign = x_q11[i] >> 31,
                size_q11 = smv_min((x_q11[i] ^ sign) - sign, SMV_TANH_LIMIT_Q11);
        const int16_t *entry = smv_tanh_q14 + (size_q11 >> 7);
        int32_t value_q14 = entry[0] + (((entry[1] - entry[0]) * (size_q11 & 127)) >> 7);
        out_q14[i] = (int16_t)((value_q14 ^ sign) - sign);
    }
}

#endif
