/* Rounding, saturation and wide multiplies. A port may replace any of these with an intrinsic that
 * gives the same bits. Nothing here or in the stages assumes that `int` has 32 bits. */
#ifndef SMV_FIXED_H
#define SMV_FIXED_H

#include "target.h"

#include <stdint.h>

#ifndef SMV_INLINE
#define SMV_INLINE inline
#endif

/* Some take more flash inline than GCC reckons: SMV_LARGE ones on any Cortex-M, and SMV_SHARED ones
 * on an M0. */
#if (defined(SMV_DSP) || defined(SMV_THUMB1)) && !defined(__clang__)
#pragma GCC diagnostic ignored "-Wattributes"
#define SMV_LARGE SMV_INLINE __attribute__((noinline))
#else
#define SMV_LARGE SMV_INLINE
#endif
#ifdef SMV_THUMB1
#define SMV_SHARED SMV_LARGE
#else
#define SMV_SHARED SMV_INLINE
#endif

/* C leaves this to the compiler, and every known one keeps the sign. */
typedef char smv_right_shift_is_arithmetic[(INT32_C(-1) >> 1) == -1 ? 1 : -1];

#define SMV_POW2(bits) ((int32_t)1 << (bits))

SMV_INLINE int32_t smv_min(int32_t a, int32_t b)
{
    return a < b ? a : b;
}

SMV_INLINE int32_t smv_max(int32_t a, int32_t b)
{
    return a > b ? a : b;
}

SMV_INLINE int32_t smv_abs(int32_t x)
{
    return x < 0 ? -x : x;
}

SMV_SHARED int32_t smv_clamp(int32_t x, int32_t low, int32_t high)
{
    return smv_max(smv_min(x, high), low);
}

/* smv_clamp() to -limit..limit, in one test where x seldom gets that far. */
SMV_INLINE SMV_ALWAYS int32_t smv_limit(int32_t x, int32_t limit)
{
    if (SMV_RARELY((uint32_t)x + (uint32_t)limit > 2 * (uint32_t)limit))
        return x < 0 ? -limit : limit;
    return x;
}

SMV_SHARED int32_t smv_clamp_wide(int64_t x, int32_t limit)
{
    if (x < INT32_MIN || x > INT32_MAX)
        return x < 0 ? -limit : limit;
    return smv_limit((int32_t)x, limit);
}

SMV_INLINE int16_t smv_saturate(int32_t x)
{
#if defined(SMV_DSP)
    return (int16_t)__builtin_arm_ssat(x, 16);
#elif defined(SMV_THUMB1)
    return (int16_t)((int16_t)x == x ? x : (x >> 31) ^ INT16_MAX);
#else
    if (SMV_RARELY((uint32_t)x + 32768 > 65535))
        return x < 0 ? INT16_MIN : INT16_MAX;
    return (int16_t)x;
#endif
}

/* Rounds half up. The caller leaves room for the half. */
SMV_INLINE int32_t smv_round(int32_t x, int shift)
{
    return (x + (SMV_POW2(shift) >> 1)) >> shift;
}

SMV_INLINE int64_t smv_round_wide(int64_t x, int shift)
{
    return (x + (((int64_t)1 << shift) >> 1)) >> shift;
}

SMV_SHARED int64_t smv_multiply_wide(int32_t a, int32_t b)
{
#ifdef SMV_THUMB1
    /* Half the work of the compiler's helper, which multiplies 64 bits by 64. */
    uint32_t low = (uint32_t)(a & 0xFFFF) * (uint32_t)(b & 0xFFFF);
    int32_t first = (a >> 16) * (b & 0xFFFF) + (int32_t)(low >> 16);
    int32_t second = (a & 0xFFFF) * (b >> 16) + (first & 0xFFFF);
    int32_t high = (a >> 16) * (b >> 16) + (first >> 16) + (second >> 16);
    return (int64_t)((uint64_t)high << 32 | (uint32_t)a * (uint32_t)b);
#else
    return (int64_t)a * b;
#endif
}

/* a * b / 2^32, rounded. */
SMV_SHARED int32_t smv_multiply_high(int32_t a, int32_t b)
{
#ifdef SMV_DSP
    __asm__("smmulr %0, %0, %1" : "+r"(a) : "r"(b));
    return a;
#else
    return (int32_t)smv_round_wide(smv_multiply_wide(a, b), 32);
#endif
}

/* One step of a running mean. The weight is at most 0.5. */
SMV_SHARED int16_t smv_approach(int16_t mean, int16_t value, int32_t weight_q15)
{
    return (int16_t)(mean + smv_round(((int32_t)value - mean) * weight_q15, 15));
}

/* The number of bits that x takes: 0 for 0. */
SMV_INLINE SMV_ALWAYS int smv_bit_length(uint32_t x)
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

#define SMV_LOG2_BEND_Q15 13854
#define SMV_LOG2_TILT_Q15 5115

/* x > 0. Within 0.0014: a cubic between powers of two. */
SMV_LARGE int32_t smv_log2_q12(uint32_t x)
{
    int bits = smv_bit_length(x | 1);
    int32_t fraction_q15 = (int32_t)((x << (32 - bits)) >> 16 & 0x7FFF);
    int32_t arch_q15 = (fraction_q15 * (32768 - fraction_q15)) >> 15;
    int32_t bend_q15 = SMV_LOG2_BEND_Q15 - ((fraction_q15 * SMV_LOG2_TILT_Q15) >> 15);
    return (int32_t)(bits - 1) * 4096 + smv_round(fraction_q15 + ((arch_q15 * bend_q15) >> 15), 3);
}

/* 2^-x for x in 0..17, within 0.00005: a quartic between integers. */
SMV_SHARED int32_t smv_exp2_negative_q15(int32_t x_q14)
{
    int32_t fraction_q14 = x_q14 & 0x3FFF;
    int32_t sum_q16 = -3500 + ((455 * fraction_q14) >> 14);
    sum_q16 = 15700 + ((sum_q16 * fraction_q14) >> 14);
    sum_q16 = -45421 + ((sum_q16 * fraction_q14) >> 14);
    sum_q16 = 65536 + ((sum_q16 * fraction_q14) >> 14);
    return ((sum_q16 >> (x_q14 >> 14)) + 1) >> 1;
}

#ifdef SMV_THUMB1
/* With no divider, a bit at a time takes a tenth of the flash of the compiler's helpers. */
SMV_INLINE uint32_t smv_long_division(uint32_t rest, uint32_t digits, uint32_t divisor, int bits)
{
    do {
        rest = rest << 1 | digits >> 31;
        digits <<= 1;
        if (rest >= divisor) {
            rest -= divisor;
            digits++;
        }
    } while (--bits);
    return digits;
}
#endif

/* Rounds down. The divisor is under 2^31. */
SMV_INLINE uint32_t smv_divide(uint32_t x, uint32_t divisor)
{
#ifdef SMV_THUMB1
    return smv_long_division(0, x, divisor, 32);
#else
    return x / divisor;
#endif
}

/* x / divisor, rounded down, for x < divisor < 2^30. */
SMV_INLINE uint32_t smv_fraction_q24(uint32_t x, uint32_t divisor)
{
#if defined(SMV_THUMB1)
    return smv_long_division(x, 0, divisor, 24);
#elif UINTPTR_MAX > UINT32_MAX
    return (uint32_t)(((uint64_t)x << 24) / divisor);
#else
    /* Two digits of 12 bits, without a 64-bit helper. Each guess is right or one too low. */
    int shift = 30 - smv_bit_length(divisor);
    uint32_t rest = x << shift, quotient = 0;
    divisor <<= shift;
    for (int i = 0; i < 2; i++) {
        uint32_t digit = rest / ((divisor >> 12) + 1);
        rest = (rest << 12) - digit * divisor;
        if (rest >= divisor) {
            rest -= divisor;
            digit++;
        }
        quotient = (quotient << 12) + digit;
    }
    return quotient;
#endif
}

/* The square root, rounded down. */
SMV_INLINE uint32_t smv_sqrt(uint32_t x)
{
#ifdef SMV_THUMB1
    uint32_t root = 0;
    for (uint32_t bit = 0x8000; bit; bit >>= 1) {
        if ((root + bit) * (root + bit) <= x)
            root += bit;
    }
    return root;
#else
    if (x == 0)
        return 0;
    /* The first guess is within 7%, so two Newton steps end on the root or one above it. */
    int half = smv_bit_length(x) >> 1;
    uint32_t root = (((uint32_t)1 << half) + (x >> half) + 1) >> 1;
    root = (root + x / root) >> 1;
    root = (root + x / root) >> 1;
    root = root > 65535 ? 65535 : root;
    return root - (root * root > x);
#endif
}

#endif
