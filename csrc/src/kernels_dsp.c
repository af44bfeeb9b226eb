/* The kernels for Arm's 32-bit SIMD instructions (Cortex-M4, M7, M33), which work on a pair of
 * words in one register. kernels.h says what each does. */
#include "kernels_portable.h"

#ifdef SMV_DSP

#include <arm_acle.h>

#define KERNEL static __attribute__((unused)) /* a build may leave out its stage */
#define ALWAYS static inline __attribute__((always_inline, unused))
#define NAKED static __attribute__((naked, noinline, unused))
#define UNROLLED _Pragma("GCC unroll 4")

typedef int16x2_t pair; /* the earlier word is the low half */
typedef pair __attribute__((aligned(1), may_alias)) any_pair;

ALWAYS pair load(const void *from)
{
    return *(const any_pair *)from;
}

ALWAYS void store(void *to, pair value)
{
    *(any_pair *)to = value;
}

/* Stops the compiler from rearranging the arithmetic round a value, where that costs it more. */
#define KEEP(value) __asm__("" : "+r"(value))

/* Loads and moves on, in one instruction. */
ALWAYS pair next_pair(const int16_t **from)
{
    pair value;
    __asm__("ldr %0, [%1], #4" : "=&r"(value), "+r"(*from) : "m"(*(const any_pair *)*from));
    return value;
}

ALWAYS pair both(int32_t word)
{
    return (pair)(((uint32_t)word & 0xFFFF) * 0x10001);
}

/* ACLE has no intrinsic for these, and GCC does not find them. */
#define INSTRUCTION(name, text)                                                                    \
    ALWAYS pair name(pair a, pair b)                                                               \
    {                                                                                              \
        pair result;                                                                               \
        __asm__(text : "=r"(result) : "r"(a), "r"(b) : "cc");                                      \
        return result;                                                                             \
    }
INSTRUCTION(low_halves, "pkhbt %0, %1, %2, lsl #16")
INSTRUCTION(high_halves, "pkhtb %0, %2, %1, asr #16")
INSTRUCTION(low_q14_and_high, "pkhtb %0, %2, %1, asr #14")
INSTRUCTION(low_q5_and_high, "pkhtb %0, %2, %1, asr #5")
INSTRUCTION(shift_down, "lsr %0, %1, %2") /* unlike C's, by 32 or more too */

/* __ssub16() sets the flags that __sel() reads, but Clang drops it if its result is unused. */
ALWAYS pair choose(pair a, pair b, pair if_at_least, pair otherwise)
{
    pair result;
    __asm__("ssub16 %0, %1, %2\n sel %0, %3, %4"
            : "=&r"(result)
            : "r"(a), "r"(b), "r"(if_at_least), "r"(otherwise)
            : "cc");
    return result;
}

ALWAYS pair larger(pair a, pair b)
{
    return choose(a, b, a, b);
}

ALWAYS pair sizes(pair x)
{
    pair result;
    __asm__("ssub16 %0, %2, %1\n sel %0, %0, %1" : "=&r"(result) : "r"(x), "r"(0) : "cc");
    return result;
}

KERNEL int dsp_peak_bits(const int16_t *x, int n)
{
    /* A word's highest bit that differs from the one below is its last sign bit. */
    uint32_t changes = 0;
    const int16_t *end = x + n;
    do {
        UNROLLED
        for (int i = 0; i < 4; i++, x += 2)
            changes |= (uint32_t)load(x) ^ (uint32_t)load(x) << 1;
    } while (x != end);
    return 31 - __builtin_clz(((changes | changes >> 16) & 0xFFFF) | 1);
}

KERNEL void dsp_scale(int16_t *out, const int16_t *x, int shift, int n)
{
    int32_t gain_q16 = SMV_POW2(16 + shift);
    const int16_t *end = x + n;
    do {
        UNROLLED
        for (int i = 0; i < 4; i++, x += 2, out += 2)
            store(out, low_halves(__smlawb(gain_q16, load(x), 0), __smlawt(gain_q16, load(x), 0)));
    } while (x != end);
}

KERNEL void dsp_window(int16_t *out, const int16_t *x, const int16_t *window, int shift, int n)
{
    int32_t half = SMV_POW2(shift) >> 1;
    const int16_t *end = x + n;
    do {
        UNROLLED
        for (int i = 0; i < 2; i++, out += 2) {
            pair samples = next_pair(&x), weights = next_pair(&window);
            KEEP(out);
            store(out, low_halves(__smlabb(samples, weights, half) >> shift,
                                  __smlatt(samples, weights, half) >> shift));
        }
    } while (x != end);
}

KERNEL void dsp_decimate(int16_t *out, const int16_t *x, int n)
{
    const int16_t *end = out + n;
    int32_t rising = __smlad(load(x + 2), 0x40003, __smuad(load(x), 0x20001));
    do {
        x += 4;
        pair first = load(x), second = load(x + 2);
        *out++ = (int16_t)(__smlabb(second, 0x20001, __smlad(first, 0x20003, rising)) >> 4);
        rising = __smlad(second, 0x40003, __smuad(first, 0x20001));
    } while (out != end);
}

/* The three row kernels take every register, and compilers spill them. `four` and `one` add eight
 * terms or fewer to the sums of that many rows, and move r1 and r2 past them.
 *
 *     r0  out    r2  the first row        r4..r7   the sums    ip  three strides
 *     r1  x      r3  the stride in bytes  r8..r11  spare       lr  the end of x
 *
 * `setup` leaves the count in r8, n in r9, and a row's length in bytes in r10; it may take
 * `stacked` bytes of the stack. */
/* clang-format off */
#define SUM_ROWS(setup, before_four, four, after_four, one, stacked)                               \
    __asm__("push {r4-r11, lr}\n" setup                                                            \
        "add lr, r1, r9, lsl #1\n add r8, r0, r8, lsl #2\n add ip, r3, r3, lsl #1\n"               \
        "sub r9, r3, r10\n subs r2, r9\n"                                                          \
        "movs r4, #0\n movs r5, #0\n movs r6, #0\n movs r7, #0\n"                                  \
        "push {r1, r4-r9}\n" /* x, four zeros, the end of out, and the gap between rows */         \
    "1:  ldm sp, {r1, r4-r9}\n add r2, r9\n sub r8, r0\n cmp r8, #16\n blt 3f\n" before_four       \
    "2:" four "cmp r1, lr\n bne 2b\n"                                                              \
        "stm r0!, {r4-r7}\n" after_four "b 1b\n"                                                   \
    "3:  cmp r8, #0\n beq 5f\n"                                                                    \
    "4:" one "cmp r1, lr\n bne 4b\n"                                                               \
        "stm r0!, {r4}\n b 1b\n"                                                                   \
    "5:  add sp, #28 + " stacked "\n pop {r4-r11, pc}\n")

#define EACH_OF_FOUR_ROWS(terms)                                                                   \
    "ldr r10, [r2, r3]\n" terms("r5") "ldr r10, [r2, r3, lsl #1]\n" terms("r6")                    \
    "ldr r10, [r2, ip]\n" terms("r7") "ldr r10, [r2], #4\n" terms("r4")
#define TWICE(text) text text
#define QUOTED(value) #value
#define TEXT(value) QUOTED(value)

#define NEXT_PAIR "ldr r8, [r1], #4\n"
#define NEXT_PAIRS "ldrd r8, r9, [r1], #8\n"
#define NEXT_OF_ROW "ldr r10, [r2], #4\n"
#define WORD_PRODUCTS(sum) "smlad " sum ", r8, r10, " sum "\n"
#define BYTE_PRODUCTS(sum)                                                                         \
    "sxtb16 r11, r10\n smlad " sum ", r8, r11, " sum "\n"                                          \
    "sxtb16 r10, r10, ror #8\n smlad " sum ", r9, r10, " sum "\n"
#define SQUARED_DIFFERENCES(sum) "ssub16 r10, r8, r10\n smlad " sum ", r10, r10, " sum "\n"

/* At a stride of one word, what rows 2 and 3 load now is what rows 0 and 1 need next. */
#define FOUR_LAGS(row_0, row_1, row_2, row_3)                                                      \
    "ldr ip, [r1], #4\n ldr " row_2 ", [r2, #4]!\n ldr " row_3 ", [r2, #2]\n"                      \
    "smlad r4, ip, " row_0 ", r4\n smlad r5, ip, " row_1 ", r5\n"                                  \
    "smlad r6, ip, " row_2 ", r6\n smlad r7, ip, " row_3 ", r7\n"

/* Only the assembly reads the parameters. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

NAKED void dsp_dots(int32_t *out, const int16_t *x, const int16_t *rows, int stride, int count,
                    int n)
{
    SUM_ROWS("ldrd r8, r9, [sp, #36]\n lsls r3, #1\n lsl r10, r9, #1\n",
             "cmp r3, #2\n bne 4f\n ldr r8, [r2]\n ldr r9, [r2, #2]\n",
             TWICE(FOUR_LAGS("r8", "r9", "r10", "r11") FOUR_LAGS("r10", "r11", "r8", "r9")),
             "adds r2, #6\n",
             TWICE(TWICE(NEXT_PAIR NEXT_OF_ROW WORD_PRODUCTS("r4"))), "0");
}

/* Bytes unpack as (0, 2) and (1, 3), so x is first put on the stack in that order. */
NAKED void dsp_dots8(int32_t *out, const int16_t *x, const int8_t *rows, int stride, int count,
                     int n)
{
    SUM_ROWS("ldrd r8, r9, [sp, #36]\n mov r10, r9\n add lr, r1, r9, lsl #1\n"
             "sub sp, #" TEXT(SMV_FINE_BINS) " * 2\n mov ip, sp\n"
         "0:  ldr r6, [r1], #4\n ldr r7, [r1], #4\n"
             "pkhbt r4, r6, r7, lsl #16\n pkhtb r5, r7, r6, asr #16\n"
             "ldr r7, [r1], #4\n ldr r11, [r1], #4\n"
             "pkhbt r6, r7, r11, lsl #16\n pkhtb r7, r11, r7, asr #16\n stm ip!, {r4-r7}\n"
             "cmp r1, lr\n bne 0b\n mov r1, sp\n",
             "",
             TWICE(NEXT_PAIRS EACH_OF_FOUR_ROWS(BYTE_PRODUCTS)), "add r2, ip\n",
             NEXT_PAIRS NEXT_OF_ROW BYTE_PRODUCTS("r4"),
             TEXT(SMV_FINE_BINS) " * 2");
}

NAKED void dsp_distances(uint32_t *out, const int16_t *x, const int16_t *rows, int count, int n)
{
    SUM_ROWS("mov r8, r3\n ldr r9, [sp, #36]\n lsl r3, r9, #1\n mov r10, r3\n", "",
             TWICE(NEXT_PAIR EACH_OF_FOUR_ROWS(SQUARED_DIFFERENCES)), "add r2, ip\n",
             NEXT_PAIR NEXT_OF_ROW SQUARED_DIFFERENCES("r4"), "0");
}

/* From the end. The first 16 bytes may overlap those after them. */
NAKED void dsp_copy(void *out, const void *from, size_t bytes)
{
    __asm__("add r0, r2\n add r1, r2\n subs r2, #16\n"
        "1:" TWICE(TWICE("ldr r3, [r1, #-4]!\n str r3, [r0, #-4]!\n")) "subs r2, #16\n bge 1b\n"
            "cmn r2, #16\n it eq\n bxeq lr\n"
            "subs r0, r2\n subs r1, r2\n movs r2, #0\n b 1b\n");
}

/* clang-format on */

KERNEL int64_t dsp_decay_sum(const uint32_t *distances, const int16_t *weights, int count,
                             const smv_decay *decay)
{
    int64_t sum_q15 = 0;
    const uint32_t *end = distances + count;
    do {
        uint32_t distance = *distances++ >> decay->shift;
        uint32_t exponent_q26 =
            (distance < decay->limit ? distance : decay->limit) * decay->gain_q26;
        /* smv_exp2_negative_q15(), with a step of Horner's rule in one instruction. */
        int32_t fraction_q14 = (int32_t)(exponent_q26 >> 12 & 0x3FFF);
        int32_t fraction_q16 = fraction_q14 * 4;
        int32_t sum_q16 = __smlawb(fraction_q16, 455, -3500);
        sum_q16 = __smlawb(fraction_q16, __smlawb(fraction_q16, sum_q16, 15700), -45421);
        sum_q16 = 65536 + ((sum_q16 * fraction_q14) >> 14);
        sum_q15 +=
            (int64_t)*weights++ * ((shift_down(sum_q16, (int32_t)(exponent_q26 >> 26)) + 1) >> 1);
    } while (distances != end);
    return sum_q15;
}

#if SMV_HAS(SMV_STAGE_SPECTRUM)

KERNEL int32_t dsp_taper(int16_t *out, const int16_t *x, const int16_t *window, int shift)
{
    /* The gain puts the result in the high half. Only its negative is sure to fit a word. */
    pair minus_gain = both(-SMV_POW2(16 - shift));
    int32_t total = 0, half = 0x8000;
    KEEP(half);
    const int16_t *end = x + SMV_FFT_SAMPLES;
    do {
        int32_t first = __smusd(load(x - 1), minus_gain) * *window++ + half;
        KEEP(window);
        pair values = high_halves(first, __smusd(load(x), minus_gain) * *window++ + half);
        KEEP(window);
        store(out, values);
        total = __smlad(sizes(values), both(1), total);
        out += 2, x += 2;
    } while (x != end);
    return total;
}

#define HALF_Q14 8192

ALWAYS pair rotate(pair x, pair turn_q14)
{
    return low_q14_and_high(__smlsd(x, turn_q14, HALF_Q14),
                            (pair)((uint32_t)__smladx(x, turn_q14, HALF_Q14) << 2));
}

/* Samples i and i + 128 as one complex value, turned by half a bin. */
ALWAYS pair half_bin_value(const int16_t *x, pair turn, int32_t half, int shift)
{
    pair conjugate = low_halves(x[0], x[SMV_BINS]);
    return low_halves(__smlad(conjugate, turn, half) >> shift,
                      __smlsdx(conjugate, turn, half) >> shift);
}

/* Times -j: a turn that is a quarter of a circle further on. */
ALWAYS pair quarter_on(pair turn_q14)
{
    return __ssax(0, turn_q14);
}

/* smv_half_bin_q14 at word `at`, as if it went on to twice its length. This spares the flash of
 * smv_twiddle_q14. */
ALWAYS pair twiddle(int at)
{
    pair turn_q14 = load(smv_half_bin_q14 + (at & 255));
    return at < 2 * SMV_BINS ? turn_q14 : quarter_on(turn_q14);
}

/* Two of the portable kernel's passes in one, with the same roundings. `span` counts words. */
static SMV_OWN_FRAME void fft_passes(int16_t *out, const int16_t *in, int span)
{
    for (int group = 0; group < SMV_BINS / 2; group += span, out += 3 * span) {
        pair turn = load(smv_half_bin_q14 + 4 * group), later_turn = quarter_on(turn);
        pair second_turn = twiddle(8 * group);
        const int16_t *end = in + span;
        do {
            pair c = load(in + SMV_BINS), a = next_pair(&in);
            pair early_sum = __sadd16(a, c), early_turned = rotate(__ssub16(a, c), turn);
            pair b = load(in - 2 + SMV_BINS / 2), d = load(in - 2 + 3 * SMV_BINS / 2);
            pair late_sum = __sadd16(b, d), late_turned = rotate(__ssub16(b, d), later_turn);
            store(out + span, __sadd16(early_turned, late_turned));
            store(out + 3 * span, rotate(__ssub16(early_turned, late_turned), second_turn));
            store(out + 2 * span, rotate(__ssub16(early_sum, late_sum), second_turn));
            store(out, __sadd16(early_sum, late_sum));
            out += 2;
        } while (in != end);
    }
}

/* The turn by half a bin, and the pass after it. */
static SMV_OWN_FRAME void first_pass(int16_t *out, const int16_t *x, int shift)
{
    int32_t half = HALF_Q14 << shift;
    const int16_t *turns_q14 = smv_half_bin_q14;
    int at = 0;
    do {
        KEEP(at);
        pair b = half_bin_value(x + SMV_BINS / 2, load(turns_q14 + SMV_BINS), half, 14 + shift);
        pair a = half_bin_value(x++, next_pair(&turns_q14), half, 14 + shift);
        store(out + 2, rotate(__ssub16(a, b), twiddle(at)));
        store(out, __sadd16(a, b));
        out += 4;
        KEEP(out);
        at += 8;
    } while (at != 4 * SMV_BINS);
}

KERNEL void dsp_fft(int16_t *x, int16_t *scratch, int shift)
{
    first_pass(scratch, x, shift);
    fft_passes(x, scratch, 4);
    fft_passes(scratch, x, 16);
    /* The last two passes turn only by quarters. */
    enum { QUARTER = SMV_BINS / 2 };
    const int16_t *in = scratch;
    do {
        pair b = load(in + QUARTER), c = load(in + 2 * QUARTER), d = load(in + 3 * QUARTER);
        pair a = next_pair(&in);
        pair early = __ssub16(a, c), late = __ssub16(b, d);
        store(x + QUARTER, __ssax(early, late));
        store(x + 3 * QUARTER, __sasx(early, late));
        early = __sadd16(a, c), late = __sadd16(b, d);
        store(x + 2 * QUARTER, __ssub16(early, late));
        store(x, __sadd16(early, late));
        x += 2;
    } while (in != scratch + QUARTER);
}

/* The leading one lands on bit 5, and so counts as one more octave. */
ALWAYS int32_t log_q5_less_30_octaves(uint32_t size)
{
    int zeros = __builtin_clz(size);
    uint32_t leading = size << zeros >> 26;
    KEEP(leading);
    return (int32_t)leading - 32 * zeros;
}

KERNEL void dsp_magnitudes(int16_t *out, int16_t *log_q5, const int16_t *bins, int floor,
                           int offset_q5)
{
    const int16_t *mirrored = bins + SMV_FFT_SAMPLES;
    pair eighths = both(0x1FFF);
    KEEP(eighths);
    pair floors = both(floor), offsets_q5 = both(offset_q5 + 30 * 32);
    do {
        pair even = sizes(next_pair(&bins));
        mirrored -= 2;
        KEEP(mirrored);
        pair odd = sizes(load(mirrored));
        pair re = low_halves(even, odd), im = high_halves(even, odd);
        pair large = larger(re, im), small = re ^ im ^ large;
        pair blend = __sadd16(large - (large >> 3 & eighths), __shadd16(small, 0));
        pair size = larger(large, blend) + floors;
        store(out, size);
        store(log_q5, __sadd16(low_halves(log_q5_less_30_octaves((uint16_t)size),
                                          log_q5_less_30_octaves((uint32_t)size >> 16)),
                               offsets_q5));
        out += 2, log_q5 += 2;
    } while (bins != mirrored);
}

#endif

ALWAYS pair saturate_11_bits(pair x)
{
    __asm__("ssat16 %0, #11, %0" : "+r"(x) : : "cc");
    return x;
}

KERNEL void dsp_whiten(int16_t *fine_q5, const int16_t *log_q5)
{
    /* Saturation stops at -1024, so it is done on both sides of a change of sign. */
    int16_t negated[SMV_FINE_BINS + 2 * SMV_FINE_REACH];
    for (int k = 0; k < SMV_FINE_BINS + 2 * SMV_FINE_REACH; k += 2)
        store(negated + k, saturate_11_bits(__ssub16(0, saturate_11_bits(load(log_q5 + k)))));
    pair sum = 0;
    for (int k = 0; k < 2 * SMV_FINE_REACH - 1; k++)
        sum = __sadd16(sum, load(negated + k));
    const int16_t *first = negated;
    for (int k = 0; k < SMV_FINE_BINS; k += 2, first += 2) {
        sum = __sadd16(__sadd16(sum, load(first + 7)), load(first + 8));
        pair centre = load(first + SMV_FINE_REACH);
        pair fine = __ssub16(__shadd16(__shadd16(__shsub16(sum, centre), 0), 0), centre);
        fine = larger(fine, both(SMV_FINE_LOW));
        store(fine_q5 + k, choose(fine, both(SMV_FINE_HIGH), both(SMV_FINE_HIGH), fine));
        sum = __ssub16(__ssub16(sum, load(first)), load(first + 1));
    }
}

KERNEL void dsp_remember(int8_t *row_q5, int16_t *mean_q10, const int16_t *fine_q5)
{
    const int16_t *end = fine_q5 + SMV_FINE_BINS;
    do {
        pair fine = next_pair(&fine_q5), mean = load(mean_q10);
        pair mean_q5 = low_q5_and_high((int16_t)mean, mean >> 5);
        row_q5[1] = (int8_t)(fine >> 16);
        row_q5[0] = (int8_t)fine;
        row_q5 += 2;
        KEEP(row_q5);
        store(mean_q10, __ssub16(__sadd16(mean, fine), mean_q5));
        mean_q10 += 2;
    } while (fine_q5 != end);
}

KERNEL void dsp_tanh(int16_t *out_q14, const int32_t *x_q11, int n)
{
    const int32_t *end = x_q11 + n;
    int32_t moved = 0xFFFF, all = 128;
    KEEP(moved);
    KEEP(all);
    do {
        int32_t sign = *x_q11 >> 31;
        int32_t size_q11 = (int32_t)__usat((*x_q11++ ^ sign) - sign, 13);
        pair shares = (size_q11 & 127) * moved + all; /* 128 - fraction, and fraction */
        int32_t value_q14 = __smuad(load(smv_tanh_q14 + (size_q11 >> 7)), shares) >> 7;
        *out_q14++ = (int16_t)((value_q14 ^ sign) - sign);
    } while (x_q11 != end);
}

#define dsp_mel_bands portable_mel_bands
#define dsp_clear compact_clear
#define dsp_hann portable_hann

#define SMV_TABLE smv_target_kernels
#define SMV_TABLE_NAME "dsp"
#define SMV_KERNEL(name) dsp_##name
#include "kernel_table.h"

#endif
