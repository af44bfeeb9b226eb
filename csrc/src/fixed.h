/* Rounding, saturation and wide multiplies. A port may replace any of these with an intrinsic that
 * gives the same bits. Nothing here or in the stages assumes that `int` has 32 bits. */
#ifndef SMV_FIXED_H
#define SMV_FIXED_H

#include <stdint.h>

/* C leaves this to the compiler, and every known one keeps the sign. */
typedef char smv_right_shift_is_arithmetic[(INT32_C(-1) >> 1) == -1 ? 1 : -1];

#define SMV_POW2(bits) ((int32_t)1 << (bits))

static inline int32_t smv_min(int32_t a, int32_t b)
{
    return a < b ? a : b;
}

static inline int32_t smv_max(int32_t a, int32_t b)
{
    return a > b ? a : b;
}

static inline int32_t smv_abs(int32_t x)
{
    return x < 0 ? -x : x;
}

static inline int32_t smv_clamp(int32_t x, int32_t low, int32_t high)
{
    return smv_min(smv_max(x, low), high);
}

static inline int32_t smv_clamp_wide(int64_t x, int32_t limit)
{
    return x > limit ? limit : x < -limit ? -limit : (int32_t)x;
}

static inline int16_t smv_saturate(int32_t x)
{
    return (int16_t)smv_clamp(x, INT16_MIN, INT16_MAX);
}

/* Rounds half up. The caller leaves room for the half. */
static inline int32_t smv_round(int32_t x, int shift)
{
    return (x + (SMV_POW2(shift) >> 1)) >> shift;
}

static inline int64_t smv_round_wide(int64_t x, int shift)
{
    return (x + (((int64_t)1 << shift) >> 1)) >> shift;
}

static inline int64_t smv_multiply_wide(int32_t a, int32_t b)
{
    return (int64_t)a * b;
}

/* One step of a running mean. The weight is at most 0.5. */
static inline int16_t smv_approach(int16_t mean, int16_t value, int32_t weight_q15)
{
    return (int16_t)(mean + smv_round(((int32_t)value - mean) * weight_q15, 15));
}

/* The number of bits that x takes: 0 for 0. */
static inline int smv_bit_length(uint32_t x)
{
#if defined(__GNUC__)
    return x ? (int)(8 * sizeof(long)) - __builtin_clzl(x) : 0;
#else
    int bits = 0;
    for (; x; x >>= 1)
        bits++;
    return bits;
#endif
}

/* x > 0. Within 0.0012: a cubic between powers of two. */
static inline int32_t smv_log2_q12(uint32_t x)
{
    int bits = smv_bit_length(x | 1);
    int32_t fraction_q15 = (int32_t)((x << (32 - bits)) >> 16 & 0x7FFF);
    int32_t arch_q15 = (fraction_q15 * (32768 - fraction_q15)) >> 15;
    int32_t bend_q15 = 13854 - ((fraction_q15 * 5115) >> 15);
    return (int32_t)(bits - 1) * 4096 + smv_round(fraction_q15 + ((arch_q15 * bend_q15) >> 15), 3);
}

/* 2^-x for x in 0..17, within 0.00005: a quartic between integers. */
static inline int32_t smv_exp2_negative_q15(int32_t x_q14)
{
    int32_t fraction_q14 = x_q14 & 0x3FFF;
    int32_t sum_q16 = -3500 + ((455 * fraction_q14) >> 14);
    sum_q16 = 15700 + ((sum_q16 * fraction_q14) >> 14);
    sum_q16 = -45421 + ((sum_q16 * fraction_q14) >> 14);
    sum_q16 = 65536 + ((sum_q16 * fraction_q14) >> 14);
    return ((sum_q16 >> (x_q14 >> 14)) + 1) >> 1;
}

/* The square root, rounded down. */
static inline uint32_t smv_sqrt(uint32_t x)
{
    if (x == 0)
        return 0;
    /* The first guess is within 7%, so two Newton steps end on the root or one above it. */
    int half = smv_bit_length(x) >> 1;
    uint32_t root = (((uint32_t)1 << half) + (x >> half) + 1) >> 1;
    root = (root + x / root) >> 1;
    root = (root + x / root) >> 1;
    root = root > 65535 ? 65535 : root;
    return root - (root * root > x);
}

#endif
