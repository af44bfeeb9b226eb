/* The kernels for AArch64. Those that compilers vectorise well are the portable ones. kernels.h
 * says what each does. */
#include "kernels_portable.h"

#ifdef SMV_NEON

#include <arm_neon.h>

#define NEON static inline __attribute__((unused))

#define neon_copy portable_copy
#define neon_hann portable_hann
#define neon_mel_bands portable_mel_bands
#define neon_clear portable_clear

NEON int neon_peak_bits(const int16_t *x, int n)
{
    int16x8_t bits = vdupq_n_s16(0);
    for (int i = 0; i < n; i += 8) {
        int16x8_t part = vld1q_s16(x + i);
        bits = vorrq_s16(bits, veorq_s16(part, vshrq_n_s16(part, 15)));
    }
    return smv_bit_length((uint32_t)vmaxvq_s16(bits));
}

NEON void neon_scale(int16_t *out, const int16_t *x, int shift, int n)
{
    for (int i = 0; i < n; i += 8)
        vst1q_s16(out + i, vshlq_s16(vld1q_s16(x + i), vdupq_n_s16((int16_t)shift)));
}

/* smv_round() of two vectors, as one of words. */
NEON int16x8_t rounded(int32x4_t low, int32x4_t high, int shift)
{
    int32x4_t down = vdupq_n_s32(-shift);
    return vmovn_high_s32(vmovn_s32(vrshlq_s32(low, down)), vrshlq_s32(high, down));
}

NEON int32x4_t low_products(int16x8_t a, int16x8_t b)
{
    return vmull_s16(vget_low_s16(a), vget_low_s16(b));
}

NEON void neon_window(int16_t *out, const int16_t *x, const int16_t *window, int shift, int n)
{
    for (int i = 0; i < n; i += 8) {
        int16x8_t part = vld1q_s16(x + i), weights = vld1q_s16(window + i);
        vst1q_s16(out + i,
                  rounded(low_products(part, weights), vmull_high_s16(part, weights), shift));
    }
}

NEON void neon_decimate(int16_t *out, const int16_t *x, int n)
{
    for (int i = 0; i < n; i += 8, x += 32) {
        /* The weights sum to 16, so the sum fits a word. */
        int16x8x4_t early = vld4q_s16(x), late = vld4q_s16(x + 4);
        int16x8_t sum = vaddq_s16(early.val[0], late.val[2]);
        sum = vmlaq_n_s16(sum, vaddq_s16(early.val[1], late.val[1]), 2);
        sum = vmlaq_n_s16(sum, vaddq_s16(early.val[2], late.val[0]), 3);
        vst1q_s16(out + i, vshrq_n_s16(vmlaq_n_s16(sum, early.val[3], 4), 4));
    }
}

/* The three row kernels differ only in the term that they sum. */
typedef enum { WORD_PRODUCT, BYTE_PRODUCT, SQUARED_DIFFERENCE } term;

NEON SMV_ALWAYS int32x4_t add_terms(int32x4_t sums, int16x8_t x, const void *rows, ptrdiff_t at,
                                    term kind)
{
    int16x8_t row = kind == BYTE_PRODUCT ? vmovl_s8(vld1_s8((const int8_t *)rows + at))
                                         : vld1q_s16((const int16_t *)rows + at);
    if (kind == SQUARED_DIFFERENCE)
        x = row = vsubq_s16(x, row);
    return vmlal_high_s16(vmlal_s16(sums, vget_low_s16(x), vget_low_s16(row)), x, row);
}

NEON SMV_ALWAYS void sum_rows(int32_t *out, const int16_t *x, const void *rows, ptrdiff_t stride,
                              int count, int n, term kind)
{
    int r = 0;
    for (; r + 4 <= count; r += 4) {
        int32x4_t a = vdupq_n_s32(0), b = a, c = a, d = a;
        ptrdiff_t at = r * stride;
        for (int i = 0; i < n; i += 8, at += 8) {
            int16x8_t part = vld1q_s16(x + i);
            a = add_terms(a, part, rows, at, kind);
            b = add_terms(b, part, rows, at + stride, kind);
            c = add_terms(c, part, rows, at + 2 * stride, kind);
            d = add_terms(d, part, rows, at + 3 * stride, kind);
        }
        vst1q_s32(out + r, vpaddq_s32(vpaddq_s32(a, b), vpaddq_s32(c, d)));
    }
    for (; r < count; r++) {
        int32x4_t sums = vdupq_n_s32(0);
        for (int i = 0; i < n; i += 8)
            sums = add_terms(sums, vld1q_s16(x + i), rows, r * stride + i, kind);
        out[r] = vaddvq_s32(sums);
    }
}

NEON void neon_dots(int32_t *out, const int16_t *x, const int16_t *rows, int stride, int count,
                    int n)
{
    sum_rows(out, x, rows, stride, count, n, WORD_PRODUCT);
}

NEON void neon_dots8(int32_t *out, const int16_t *x, const int8_t *rows, int stride, int count,
                     int n)
{
    sum_rows(out, x, rows, stride, count, n, BYTE_PRODUCT);
}

NEON void neon_distances(uint32_t *out, const int16_t *x, const int16_t *rows, int count, int n)
{
    sum_rows((int32_t *)out, x, rows, n, count, n, SQUARED_DIFFERENCE);
}

#define neon_decay_sum portable_decay_sum

#if SMV_HAS(SMV_STAGE_SPECTRUM)

/* round((a * b - c * d) >> shift) */
NEON int16x8_t cross(int16x8_t a, int16x8_t b, int16x8_t c, int16x8_t d, int shift)
{
    return rounded(vmlsl_s16(low_products(a, b), vget_low_s16(c), vget_low_s16(d)),
                   vmlsl_high_s16(vmull_high_s16(a, b), c, d), shift);
}

NEON int32_t neon_taper(int16_t *out, const int16_t *x, const int16_t *window, int shift)
{
    int32x4_t sizes = vdupq_n_s32(0);
    for (int i = 0; i < SMV_FFT_SAMPLES; i += 8) {
        int16x8_t weights = vld1q_s16(window + i);
        int16x8_t values = cross(vld1q_s16(x + i), weights, vld1q_s16(x + i - 1), weights, shift);
        vst1q_s16(out + i, values);
        sizes = vpadalq_s16(sizes, vabsq_s16(values));
    }
    return vaddvq_s32(sizes);
}

/* The twiddle factor of each of the four values from word `at` on. */
NEON SMV_ALWAYS int16x8_t turns_for(int at, int span)
{
    int32x4_t turns = vreinterpretq_s32_s16(vld1q_s16(smv_twiddle_q14 + (at & -span)));
    return vreinterpretq_s16_s32(span == 2   ? turns
                                 : span == 4 ? vtrn1q_s32(turns, turns)
                                             : vdupq_laneq_s32(turns, 0));
}

/* Four values, each as (re, im). */
NEON int16x8_t rotate(int16x8_t x, int16x8_t turns_q14, int shift)
{
    int16x8_t signs = vreinterpretq_s16_s32(vdupq_n_s32(-0xFFFF)); /* 1, -1 */
    return cross(x, vtrn1q_s16(turns_q14, turns_q14), vrev32q_s16(x),
                 vmulq_s16(vtrn2q_s16(turns_q14, turns_q14), signs), shift);
}

NEON SMV_ALWAYS void fft_pass(int16_t *out, const int16_t *in, int span)
{
    for (int i = 0; i < SMV_BINS; i += 8) {
        int16x8_t a = vld1q_s16(in + i), b = vld1q_s16(in + i + SMV_BINS);
        int16x8_t sums = vaddq_s16(a, b), turned = rotate(vsubq_s16(a, b), turns_for(i, span), 14);
        int16x8_t first = sums, second = turned;
        if (span == 2) {
            int32x4x2_t mixed =
                vzipq_s32(vreinterpretq_s32_s16(sums), vreinterpretq_s32_s16(turned));
            first = vreinterpretq_s16_s32(mixed.val[0]);
            second = vreinterpretq_s16_s32(mixed.val[1]);
        } else if (span == 4) {
            first = vcombine_s16(vget_low_s16(sums), vget_low_s16(turned));
            second = vcombine_s16(vget_high_s16(sums), vget_high_s16(turned));
        }
        int16_t *to = out + i + (i & -span);
        vst1q_s16(to, first);
        vst1q_s16(to + (span < 8 ? 8 : span), second);
    }
}

NEON void neon_fft(int16_t *x, int16_t *scratch, int shift)
{
    for (ptrdiff_t i = 0; i < SMV_BINS; i += 8) {
        int16x8x2_t values = vzipq_s16(vld1q_s16(x + i), vnegq_s16(vld1q_s16(x + i + SMV_BINS)));
        const int16_t *turns_q14 = smv_half_bin_q14 + 2 * i;
        vst1q_s16(scratch + 2 * i, rotate(values.val[0], vld1q_s16(turns_q14), 14 + shift));
        vst1q_s16(scratch + 2 * i + 8, rotate(values.val[1], vld1q_s16(turns_q14 + 8), 14 + shift));
    }
    fft_pass(x, scratch, 2);
    fft_pass(scratch, x, 4);
    fft_pass(x, scratch, 8);
    for (int span = 16; span < SMV_BINS; span *= 4) {
        fft_pass(scratch, x, span);
        fft_pass(x, scratch, 2 * span);
    }
}

NEON void neon_magnitudes(int16_t *out, int16_t *log_q5, const int16_t *bins, int floor,
                          int offset_q5)
{
    for (int k = 0; k < SMV_BINS; k += 8) {
        int16x8_t even = vabsq_s16(vld1q_s16(bins + k));
        int32x4_t mirrored =
            vrev64q_s32(vreinterpretq_s32_s16(vld1q_s16(bins + SMV_FFT_SAMPLES - 8 - k)));
        int16x8_t odd = vabsq_s16(vreinterpretq_s16_s32(vextq_s32(mirrored, mirrored, 2)));
        int16x8_t re = vtrn1q_s16(even, odd), im = vtrn2q_s16(even, odd);
        int16x8_t large = vmaxq_s16(re, im), small = vminq_s16(re, im);
        int16x8_t blend = vsraq_n_s16(vsubq_s16(large, vshrq_n_s16(large, 3)), small, 1);
        int16x8_t size = vaddq_s16(vmaxq_s16(large, blend), vdupq_n_s16((int16_t)floor));
        vst1q_s16(out + k, size);

        /* The leading one moves to bit 14, and then to bit 5. */
        int16x8_t room = vclsq_s16(size);
        int16x8_t octaves_q5 = vmlsq_n_s16(vdupq_n_s16((int16_t)(32 * 13 + offset_q5)), room, 32);
        vst1q_s16(log_q5 + k, vsraq_n_s16(octaves_q5, vshlq_s16(size, room), 9));
    }
}

#endif

NEON int16x8_t clamp_words(int16x8_t x, int16_t low, int16_t high)
{
    return vminq_s16(vmaxq_s16(x, vdupq_n_s16(low)), vdupq_n_s16(high));
}

NEON void neon_whiten(int16_t *fine_q5, const int16_t *log_q5)
{
    for (int k = 0; k < SMV_FINE_BINS; k += 8) {
        int16x8_t sum = vdupq_n_s16(0);
        for (int j = 0; j <= 2 * SMV_FINE_REACH; j++) {
            int16x8_t log =
                clamp_words(vld1q_s16(log_q5 + k + j), -SMV_LOG_LIMIT_Q5, SMV_LOG_LIMIT_Q5);
            sum = vmlaq_n_s16(sum, log, j == SMV_FINE_REACH ? 8 : -1);
        }
        vst1q_s16(fine_q5 + k, clamp_words(vshrq_n_s16(sum, 3), SMV_FINE_LOW, SMV_FINE_HIGH));
    }
}

#define neon_remember portable_remember

/* Each instruction covers 64 bytes of a table. */
NEON int16x8_t look_up(const uint8x16x4_t *halves, uint8x16_t bytes)
{
    uint8x16_t early = vqtbl4q_u8(halves[0], bytes);
    return vreinterpretq_s16_u8(vqtbx4q_u8(early, halves[1], vsubq_u8(bytes, vdupq_n_u8(64))));
}

NEON void neon_tanh(int16_t *out_q14, const int32_t *x_q11, int n)
{
    const uint8_t *table = (const uint8_t *)smv_tanh_q14;
    uint8x16x4_t below[2] = {vld1q_u8_x4(table), vld1q_u8_x4(table + 64)};
    uint8x16x4_t above[2] = {vld1q_u8_x4(table + 2), vld1q_u8_x4(table + 66)};
    for (int i = 0; i < n; i += 8) {
        int16x8_t x = vqmovn_high_s32(vqmovn_s32(vld1q_s32(x_q11 + i)), vld1q_s32(x_q11 + i + 4));
        int16x8_t size = vminq_s16(vqabsq_s16(x), vdupq_n_s16(SMV_TANH_LIMIT_Q11));
        uint8x16_t bytes =
            vreinterpretq_u8_s16(vmlaq_n_s16(vdupq_n_s16(0x0100), vshrq_n_s16(size, 7), 0x0202));
        int16x8_t low = look_up(below, bytes), slope = vsubq_s16(look_up(above, bytes), low);
        /* The doubling multiply keeps the high half: slope * fraction / 128. */
        int16x8_t fraction_q15 = vshlq_n_s16(vandq_s16(size, vdupq_n_s16(127)), 8);
        int16x8_t value = vaddq_s16(low, vqdmulhq_s16(slope, fraction_q15));
        vst1q_s16(out_q14 + i, vbslq_s16(vcltzq_s16(x), vnegq_s16(value), value));
    }
}

#define SMV_TABLE smv_target_kernels
#define SMV_TABLE_NAME "neon"
#define SMV_KERNEL(name) neon_##name
#include "kernel_table.h"

#endif
