/* The kernels for x86-64 with AVX2. Only these functions are compiled for it, so one build runs on
 * any x86-64. kernels.h says what each does. */
#include "kernels_portable.h"

#ifdef SMV_AVX2

#include <immintrin.h>

#define AVX2 static inline __attribute__((target("avx2"), unused))
#define ALWAYS __attribute__((always_inline))

typedef __m256i vector;

AVX2 vector load(const void *from)
{
    return _mm256_loadu_si256(from);
}

AVX2 __m128i load_half(const void *from)
{
    return _mm_loadu_si128(from);
}

AVX2 void store(void *to, vector value)
{
    _mm256_storeu_si256(to, value);
}

AVX2 void store_narrow(int16_t *to, vector values)
{
    _mm_storeu_si128((void *)to, _mm_packs_epi32(_mm256_castsi256_si128(values),
                                                 _mm256_extracti128_si256(values, 1)));
}

AVX2 __m128i fold(vector sums)
{
    return _mm_add_epi32(_mm256_castsi256_si128(sums), _mm256_extracti128_si256(sums, 1));
}

AVX2 int32_t total(vector sums)
{
    __m128i half = fold(sums);
    half = _mm_add_epi32(half, _mm_shuffle_epi32(half, 0x4E));
    return _mm_cvtsi128_si32(_mm_add_epi32(half, _mm_shuffle_epi32(half, 0xB1)));
}

/* In each 128-bit lane, the totals of that lane of a, b, c and d. */
AVX2 vector lane_totals(vector a, vector b, vector c, vector d)
{
    vector ab = _mm256_add_epi32(_mm256_unpacklo_epi32(a, b), _mm256_unpackhi_epi32(a, b));
    vector cd = _mm256_add_epi32(_mm256_unpacklo_epi32(c, d), _mm256_unpackhi_epi32(c, d));
    return _mm256_add_epi32(_mm256_unpacklo_epi64(ab, cd), _mm256_unpackhi_epi64(ab, cd));
}

AVX2 vector rounded(vector x, int shift)
{
    vector half = _mm256_set1_epi32(SMV_POW2(shift) >> 1);
    return _mm256_srav_epi32(_mm256_add_epi32(x, half), _mm256_set1_epi32(shift));
}

#define avx2_copy portable_copy
#define avx2_hann portable_hann
#define avx2_clear portable_clear

AVX2 int avx2_peak_bits(const int16_t *x, int n)
{
    return portable_peak_bits(x, n);
}

AVX2 void avx2_scale(int16_t *restrict out, const int16_t *x, int shift, int n)
{
    __m128i up = _mm_cvtsi32_si128(smv_max(shift, 0)), down = _mm_cvtsi32_si128(smv_max(-shift, 0));
    int i = 0;
    for (; i + 16 <= n; i += 16)
        store(out + i, _mm256_sra_epi16(_mm256_sll_epi16(load(x + i), up), down));
    if (i < n)
        _mm_storeu_si128((void *)(out + i),
                         _mm_sra_epi16(_mm_sll_epi16(load_half(x + i), up), down));
}

AVX2 void avx2_window(int16_t *restrict out, const int16_t *x, const int16_t *window, int shift,
                      int n)
{
    for (int i = 0; i < n; i += 16) {
        vector low = _mm256_mullo_epi16(load(x + i), load(window + i));
        vector high = _mm256_mulhi_epi16(load(x + i), load(window + i));
        store(out + i, _mm256_packs_epi32(rounded(_mm256_unpacklo_epi16(low, high), shift),
                                          rounded(_mm256_unpackhi_epi16(low, high), shift)));
    }
}

/* Four outputs, each as two halves to be added. */
AVX2 vector decimated_halves(const int16_t *x)
{
    vector rising = _mm256_set1_epi64x(0x0004000300020001);
    vector falling = _mm256_set1_epi64x(0x0000000100020003);
    return _mm256_add_epi32(_mm256_madd_epi16(load(x), rising),
                            _mm256_madd_epi16(load(x + 4), falling));
}

AVX2 void avx2_decimate(int16_t *restrict out, const int16_t *x, int n)
{
    for (int i = 0; i < n; i += 8, x += 32) {
        vector sums = _mm256_hadd_epi32(decimated_halves(x), decimated_halves(x + 16));
        store_narrow(out + i, _mm256_srai_epi32(_mm256_permute4x64_epi64(sums, 0xD8), 4));
    }
}

/* The three row kernels differ only in the term that they sum. */
typedef enum { WORD_PRODUCT, BYTE_PRODUCT, SQUARED_DIFFERENCE } term;

AVX2 ALWAYS vector add_terms(vector sums, vector x, const void *rows, ptrdiff_t at, term kind,
                             int whole)
{
    const int16_t *words = rows;
    const int8_t *bytes = rows;
    vector row;
    if (kind == BYTE_PRODUCT)
        row = _mm256_cvtepi8_epi16(whole ? load_half(bytes + at)
                                         : _mm_loadl_epi64((const void *)(bytes + at)));
    else
        row = whole ? load(words + at) : _mm256_zextsi128_si256(load_half(words + at));
    if (kind == SQUARED_DIFFERENCE)
        x = row = _mm256_sub_epi16(x, row);
    return _mm256_add_epi32(sums, _mm256_madd_epi16(x, row));
}

AVX2 ALWAYS void sum_rows(int32_t *out, const int16_t *x, const void *rows, ptrdiff_t stride,
                          int count, int n, term kind)
{
    int whole = n & ~15, r = 0;
    vector zero = _mm256_setzero_si256();
    vector tail = n & 8 ? _mm256_zextsi128_si256(load_half(x + whole)) : zero;
    for (; r + 4 <= count; r += 4) {
        ptrdiff_t at = r * stride;
        vector a = zero, b = zero, c = zero, d = zero;
        for (int i = 0; i < whole; i += 16, at += 16) {
            vector part = load(x + i);
            a = add_terms(a, part, rows, at, kind, 1);
            b = add_terms(b, part, rows, at + stride, kind, 1);
            c = add_terms(c, part, rows, at + 2 * stride, kind, 1);
            d = add_terms(d, part, rows, at + 3 * stride, kind, 1);
        }
        if (n & 8) {
            a = add_terms(a, tail, rows, at, kind, 0);
            b = add_terms(b, tail, rows, at + stride, kind, 0);
            c = add_terms(c, tail, rows, at + 2 * stride, kind, 0);
            d = add_terms(d, tail, rows, at + 3 * stride, kind, 0);
        }
        _mm_storeu_si128((void *)(out + r), fold(lane_totals(a, b, c, d)));
    }
    for (; r < count; r++) {
        vector sums = n & 8 ? add_terms(zero, tail, rows, r * stride + whole, kind, 0) : zero;
        for (int i = 0; i < whole; i += 16)
            sums = add_terms(sums, load(x + i), rows, r * stride + i, kind, 1);
        out[r] = total(sums);
    }
}

AVX2 void avx2_dots(int32_t *out, const int16_t *x, const int16_t *rows, int stride, int count,
                    int n)
{
    if (stride == 1) /* a correlation, whose rows need one pointer */
        sum_rows(out, x, rows, 1, count, n, WORD_PRODUCT);
    else
        sum_rows(out, x, rows, stride, count, n, WORD_PRODUCT);
}

AVX2 void avx2_dots8(int32_t *out, const int16_t *x, const int8_t *rows, int stride, int count,
                     int n)
{
    /* The usual layer widths, with their loops unrolled. */
    if (n == 32)
        sum_rows(out, x, rows, stride, count, 32, BYTE_PRODUCT);
    else if (n == 40)
        sum_rows(out, x, rows, stride, count, 40, BYTE_PRODUCT);
    else
        sum_rows(out, x, rows, stride, count, n, BYTE_PRODUCT);
}

AVX2 void avx2_distances(uint32_t *out, const int16_t *x, const int16_t *rows, int count, int n)
{
    int r = 0;
    if (n == 8) { /* two rows a load */
        vector both = _mm256_broadcastsi128_si256(load_half(x)), zero = _mm256_setzero_si256();
        for (; r + 8 <= count; r += 8) {
            ptrdiff_t at = (ptrdiff_t)r * 8;
            vector sums = lane_totals(add_terms(zero, both, rows, at, SQUARED_DIFFERENCE, 1),
                                      add_terms(zero, both, rows, at + 16, SQUARED_DIFFERENCE, 1),
                                      add_terms(zero, both, rows, at + 32, SQUARED_DIFFERENCE, 1),
                                      add_terms(zero, both, rows, at + 48, SQUARED_DIFFERENCE, 1));
            store(out + r,
                  _mm256_permutevar8x32_epi32(sums, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7)));
        }
    }
    sum_rows((int32_t *)out + r, x, rows + (ptrdiff_t)r * n, n, count - r, n, SQUARED_DIFFERENCE);
}

AVX2 int64_t avx2_decay_sum(const uint32_t *distances, const int16_t *weights, int count,
                            const smv_decay *decay)
{
    return portable_decay_sum(distances, weights, count, decay);
}

#if SMV_HAS(SMV_STAGE_SPECTRUM)

AVX2 int32_t avx2_taper(int16_t *restrict out, const int16_t *x, const int16_t *window, int shift)
{
    vector sizes = _mm256_setzero_si256();
    for (int i = 0; i < SMV_FFT_SAMPLES; i += 16) {
        vector now = load(x + i), before = load(x + i - 1), plus = load(window + i);
        vector minus = _mm256_sub_epi16(_mm256_setzero_si256(), plus);
        vector low = _mm256_madd_epi16(_mm256_unpacklo_epi16(now, before),
                                       _mm256_unpacklo_epi16(plus, minus));
        vector high = _mm256_madd_epi16(_mm256_unpackhi_epi16(now, before),
                                        _mm256_unpackhi_epi16(plus, minus));
        vector values = _mm256_packs_epi32(rounded(low, shift), rounded(high, shift));
        store(out + i, values);
        sizes = _mm256_add_epi32(sizes,
                                 _mm256_madd_epi16(_mm256_abs_epi16(values), _mm256_set1_epi16(1)));
    }
    return total(sizes);
}

AVX2 vector swap_pairs(vector x)
{
    return _mm256_or_si256(_mm256_slli_epi32(x, 16), _mm256_srli_epi32(x, 16));
}

AVX2 vector rotate(vector x, vector turn_q14, int shift)
{
    vector conjugate = _mm256_sign_epi16(turn_q14, _mm256_set1_epi32(-0xFFFF));
    vector re = rounded(_mm256_madd_epi16(x, conjugate), shift);
    vector im = rounded(_mm256_madd_epi16(x, swap_pairs(turn_q14)), shift);
    return _mm256_blend_epi16(re, _mm256_slli_epi32(im, 16), 0xAA);
}

/* Stores the 128-bit lanes in the order low of a, low of b, high of a, high of b. */
AVX2 void store_lanes(int16_t *out, vector a, vector b)
{
    store(out, _mm256_permute2x128_si256(a, b, 0x20));
    store(out + 16, _mm256_permute2x128_si256(a, b, 0x31));
}

AVX2 ALWAYS void fft_pass(int16_t *restrict out, const int16_t *in, int span)
{
    vector lanes = _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7);
    vector group_starts = _mm256_and_si256(lanes, _mm256_set1_epi32(-span / 2));
    for (int i = 0; i < SMV_BINS; i += 16) {
        int group = i & -span;
        vector a = load(in + i), b = load(in + i + SMV_BINS);
        vector sums = _mm256_add_epi16(a, b), turned = _mm256_sub_epi16(a, b);
        if (group > 0 || span < 16) {
            vector turns = _mm256_permutevar8x32_epi32(load(smv_twiddle_q14 + group), group_starts);
            turned = rotate(turned, turns, 14);
        }
        int16_t *to = out + i + group;
        if (span == 2) {
            store_lanes(to, _mm256_unpacklo_epi32(sums, turned),
                        _mm256_unpackhi_epi32(sums, turned));
        } else if (span == 4) {
            store_lanes(to, _mm256_unpacklo_epi64(sums, turned),
                        _mm256_unpackhi_epi64(sums, turned));
        } else if (span == 8) {
            store_lanes(to, sums, turned);
        } else {
            store(to, sums);
            store(to + span, turned);
        }
    }
}

AVX2 void avx2_fft(int16_t *restrict x, int16_t *restrict scratch, int shift)
{
    for (ptrdiff_t i = 0; i < SMV_BINS; i += 16) {
        vector re = _mm256_permute4x64_epi64(load(x + i), 0xD8);
        vector im = _mm256_sub_epi16(_mm256_setzero_si256(), load(x + i + SMV_BINS));
        im = _mm256_permute4x64_epi64(im, 0xD8);
        const int16_t *turns_q14 = smv_half_bin_q14 + 2 * i;
        store(scratch + 2 * i, rotate(_mm256_unpacklo_epi16(re, im), load(turns_q14), 14 + shift));
        store(scratch + 2 * i + 16,
              rotate(_mm256_unpackhi_epi16(re, im), load(turns_q14 + 16), 14 + shift));
    }
    fft_pass(x, scratch, 2);
    fft_pass(scratch, x, 4);
    fft_pass(x, scratch, 8);
    fft_pass(scratch, x, 16);
    fft_pass(x, scratch, 32);
    fft_pass(scratch, x, 64);
    fft_pass(x, scratch, 128);
}

AVX2 void avx2_magnitudes(int16_t *restrict out, int16_t *restrict log_q5, const int16_t *bins,
                          int floor, int offset_q5)
{
    vector backward = _mm256_setr_epi32(7, 6, 5, 4, 3, 2, 1, 0);
    for (int k = 0; k < SMV_BINS; k += 16) {
        vector even = _mm256_abs_epi16(load(bins + k));
        vector odd = _mm256_abs_epi16(
            _mm256_permutevar8x32_epi32(load(bins + SMV_FFT_SAMPLES - 16 - k), backward));
        vector re = _mm256_blend_epi16(even, _mm256_slli_epi32(odd, 16), 0xAA);
        vector im = _mm256_blend_epi16(_mm256_srli_epi32(even, 16), odd, 0xAA);
        vector large = _mm256_max_epi16(re, im), small = _mm256_min_epi16(re, im);
        vector blend = _mm256_add_epi16(_mm256_sub_epi16(large, _mm256_srli_epi16(large, 3)),
                                        _mm256_srli_epi16(small, 1));
        vector size =
            _mm256_add_epi16(_mm256_max_epi16(large, blend), _mm256_set1_epi16((int16_t)floor));
        store(out + k, size);

        /* A binary search moves the leading one to bit 14. */
        vector log = _mm256_set1_epi16((int16_t)(32 * 13 + offset_q5));
        for (int step = 8; step > 0; step /= 2) {
            vector low = _mm256_cmpgt_epi16(_mm256_set1_epi16((int16_t)(1 << (15 - step))), size);
            size = _mm256_blendv_epi8(size, _mm256_slli_epi16(size, step), low);
            log = _mm256_sub_epi16(log,
                                   _mm256_and_si256(low, _mm256_set1_epi16((int16_t)(32 * step))));
        }
        store(log_q5 + k, _mm256_add_epi16(log, _mm256_srli_epi16(size, 9)));
    }
}

AVX2 vector product_q15(vector a, vector b)
{
    return _mm256_srli_epi32(_mm256_mullo_epi32(a, b), 15);
}

/* smv_log2_q12() in each lane, for x under 2^31. */
AVX2 vector log2_q12(vector x)
{
    vector octaves_q12 = _mm256_set1_epi32(30 * 4096);
    for (int step = 16; step > 0; step /= 2) {
        vector low = _mm256_cmpgt_epi32(_mm256_set1_epi32(SMV_POW2(31 - step)), x);
        vector up = _mm256_and_si256(low, _mm256_set1_epi32(step));
        x = _mm256_sllv_epi32(x, up);
        octaves_q12 = _mm256_sub_epi32(octaves_q12, _mm256_slli_epi32(up, 12));
    }
    vector fraction = _mm256_and_si256(_mm256_srli_epi32(x, 15), _mm256_set1_epi32(0x7FFF));
    vector arch = product_q15(fraction, _mm256_sub_epi32(_mm256_set1_epi32(32768), fraction));
    vector bend = _mm256_sub_epi32(_mm256_set1_epi32(SMV_LOG2_BEND_Q15),
                                   product_q15(fraction, _mm256_set1_epi32(SMV_LOG2_TILT_Q15)));
    return _mm256_add_epi32(octaves_q12,
                            rounded(_mm256_add_epi32(fraction, product_q15(arch, bend)), 3));
}

AVX2 vector triangle(const int16_t *magnitudes, int band)
{
    const int16_t *first = magnitudes + smv_mel_edges[band],
                  *weights_q8 = smv_mel_weights_q8 + 32 * band;
    return _mm256_add_epi32(_mm256_madd_epi16(load(first), load(weights_q8)),
                            _mm256_madd_epi16(load(first + 16), load(weights_q8 + 16)));
}

AVX2 __m128i four_bands(const int16_t *magnitudes, int band)
{
    return fold(lane_totals(triangle(magnitudes, band), triangle(magnitudes, band + 1),
                            triangle(magnitudes, band + 2), triangle(magnitudes, band + 3)));
}

AVX2 void avx2_mel_bands(int16_t *log_mel_q8, const int16_t *magnitudes, int32_t offset_q8)
{
    for (int band = 0; band < SMV_MEL_BANDS; band += 8) {
        vector sums = _mm256_inserti128_si256(_mm256_castsi128_si256(four_bands(magnitudes, band)),
                                              four_bands(magnitudes, band + 4), 1);
        vector log_q8 =
            _mm256_add_epi32(_mm256_srai_epi32(log2_q12(sums), 4), _mm256_set1_epi32(offset_q8));
        store_narrow(log_mel_q8 + band,
                     _mm256_max_epi32(log_q8, _mm256_set1_epi32(SMV_QUIETEST_MEL_Q8)));
    }
}

#endif

AVX2 vector clamp_words(vector x, int16_t low, int16_t high)
{
    return _mm256_min_epi16(_mm256_max_epi16(x, _mm256_set1_epi16(low)), _mm256_set1_epi16(high));
}

AVX2 void avx2_whiten(int16_t *restrict fine_q5, const int16_t *log_q5)
{
    for (int k = 0; k < SMV_FINE_BINS; k += 16) {
        vector sum = _mm256_setzero_si256();
        for (int j = 0; j <= 2 * SMV_FINE_REACH; j++) {
            vector log = clamp_words(load(log_q5 + k + j), -SMV_LOG_LIMIT_Q5, SMV_LOG_LIMIT_Q5);
            sum = j == SMV_FINE_REACH ? _mm256_add_epi16(sum, _mm256_slli_epi16(log, 3))
                                      : _mm256_sub_epi16(sum, log);
        }
        store(fine_q5 + k, clamp_words(_mm256_srai_epi16(sum, 3), SMV_FINE_LOW, SMV_FINE_HIGH));
    }
}

AVX2 void avx2_remember(int8_t *restrict row_q5, int16_t *restrict mean_q10, const int16_t *fine_q5)
{
    portable_remember(row_q5, mean_q10, fine_q5);
}

/* In each 32-bit lane, b if that lane of `index` has `bit` set, or else a. */
AVX2 vector by_bit(vector a, vector b, vector index, int bit)
{
    __m256 mask = _mm256_castsi256_ps(_mm256_slli_epi32(index, 31 - bit));
    return _mm256_castps_si256(
        _mm256_blendv_ps(_mm256_castsi256_ps(a), _mm256_castsi256_ps(b), mask));
}

/* table[index] and the entry after it, for the low four bits of `index`. A gather is slower. */
AVX2 vector entry_pairs(const int16_t *table, vector index)
{
    vector half = _mm256_srli_epi32(index, 1);
    return by_bit(_mm256_permutevar8x32_epi32(load(table), half),
                  _mm256_permutevar8x32_epi32(load(table + 1), half), index, 0);
}

AVX2 void avx2_tanh(int16_t *restrict out_q14, const int32_t *x_q11, int n)
{
    for (int i = 0; i < n; i += 8) {
        vector x = load(x_q11 + i);
        vector size = _mm256_min_epi32(_mm256_abs_epi32(x), _mm256_set1_epi32(SMV_TANH_LIMIT_Q11));
        vector index = _mm256_srli_epi32(size, 7);
        vector entries = by_bit(by_bit(entry_pairs(smv_tanh_q14, index),
                                       entry_pairs(smv_tanh_q14 + 16, index), index, 4),
                                by_bit(entry_pairs(smv_tanh_q14 + 32, index),
                                       entry_pairs(smv_tanh_q14 + 48, index), index, 4),
                                index, 5);
        /* The two entries' shares, 128 - fraction and fraction, as a pair of words. */
        vector fraction = _mm256_and_si256(size, _mm256_set1_epi32(127));
        vector shares = _mm256_add_epi32(_mm256_slli_epi32(fraction, 16),
                                         _mm256_sub_epi32(_mm256_set1_epi32(128), fraction));
        store_narrow(out_q14 + i, _mm256_sign_epi32(
                                      _mm256_srli_epi32(_mm256_madd_epi16(entries, shares), 7), x));
    }
}

#define SMV_TABLE smv_target_kernels
#define SMV_TABLE_NAME "avx2"
#define SMV_KERNEL(name) avx2_##name
#include "kernel_table.h"

#endif
