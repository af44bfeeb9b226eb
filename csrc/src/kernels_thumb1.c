/* The kernels for Cortex-M0 and its kin, whose instructions reach only eight registers. kernels.h
 * says what each does. */
#include "kernels_portable.h"

#ifdef SMV_THUMB1

typedef int16_t __attribute__((may_alias)) any_word;

static void thumb1_copy(void *out, const void *from, size_t bytes)
{
    while (bytes) {
        bytes -= 2;
        *(any_word *)((char *)out + bytes) =
            *(const volatile any_word *)((const char *)from + bytes);
    }
}

/* Compilers do not keep sums in the high registers, which is worth nearly half of the time here.
 *
 *     r1  x                  r6  an index that counts down    r8, r9, ip, lr  the rows' sums
 *     r2..r5  four rows      r7  x[i]
 *
 * A row's element has 2^`log2_size` bytes. Along a row of bytes, r1 moves as well as the index, so
 * that x advances twice as fast. */
/* clang-format off */
#define SUM_ROWS(setup, start, term, step)                                                         \
    __asm__(".syntax unified\n push {r4-r7, lr}\n mov r4, r8\n mov r5, r9\n" setup                 \
        "push {r0, r1, r3-r7}\n" /* from sp: out, x, stride, r8, r9, count, n */                   \
    "1:  ldr r1, [sp, #4]\n ldr r6, [sp, #24]\n subs r6, #1\n" start                               \
        "ldr r7, [sp, #8]\n adds r3, r2, r7\n"                                                     \
        "ldr r0, [sp, #20]\n subs r0, #4\n blt 3f\n str r0, [sp, #20]\n"                           \
        "adds r4, r3, r7\n adds r5, r4, r7\n"                                                      \
        "movs r0, #0\n mov r8, r0\n mov r9, r0\n mov ip, r0\n mov lr, r0\n"                        \
    "2:  ldrsh r7, [r1, r6]\n"                                                                     \
        term("r2") "add r8, r0\n" term("r3") "add r9, r0\n"                                        \
        term("r4") "add ip, r0\n" term("r5") "add lr, r0\n"                                        \
        step "bpl 2b\n"                                                                            \
        "mov r1, r8\n mov r2, r9\n mov r3, ip\n mov r4, lr\n"                                      \
        "ldr r0, [sp]\n stm r0!, {r1-r4}\n"                                                        \
        "ldr r7, [sp, #8]\n adds r2, r5, r7\n"                                                     \
    "6:  str r0, [sp]\n b 1b\n"                                                                    \
    "3:  adds r0, #3\n blt 5f\n str r0, [sp, #20]\n movs r4, #0\n" /* the last rows, singly */     \
    "4:  ldrsh r7, [r1, r6]\n" term("r2") "adds r4, r0\n" step "bpl 4b\n"                          \
        "ldr r0, [sp]\n stm r0!, {r4}\n movs r2, r3\n b 6b\n"                                      \
    "5:  pop {r0, r1, r3-r7}\n mov r8, r4\n mov r9, r5\n pop {r4-r7, pc}\n")

#define COUNT_AND_N "ldr r6, [sp, #20]\n ldr r7, [sp, #24]\n"
#define WORD_PRODUCT(row) "ldrsh r0, [" row ", r6]\n muls r0, r7, r0\n"
#define BYTE_PRODUCT(row) "ldrsb r0, [" row ", r6]\n muls r0, r7, r0\n"
#define SQUARED_DIFFERENCE(row) "ldrsh r0, [" row ", r6]\n subs r0, r7\n muls r0, r0, r0\n"
/* clang-format on */

#define NAKED static __attribute__((naked, unused))

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"

NAKED void thumb1_dots(int32_t *out, const int16_t *x, const int16_t *rows, int stride, int count,
                       int n)
{
    SUM_ROWS(COUNT_AND_N "lsls r3, #1\n", "lsls r6, #1\n", WORD_PRODUCT, "subs r6, #2\n");
}

NAKED void thumb1_dots8(int32_t *out, const int16_t *x, const int8_t *rows, int stride, int count,
                        int n)
{
    SUM_ROWS(COUNT_AND_N, "adds r1, r6\n", BYTE_PRODUCT, "subs r1, #1\n subs r6, #1\n");
}

NAKED void thumb1_distances(uint32_t *out, const int16_t *x, const int16_t *rows, int count, int n)
{
    SUM_ROWS("movs r6, r3\n ldr r7, [sp, #20]\n lsls r3, r7, #1\n", "lsls r6, #1\n",
             SQUARED_DIFFERENCE, "subs r6, #2\n");
}

#pragma GCC diagnostic pop

#if SMV_HAS(SMV_STAGE_SPECTRUM)

/* A complex value as re + 65536 * im, so that one addition serves both parts. */
typedef int32_t __attribute__((may_alias)) packed;

/* The turn by -pi * angle / 256, ready for a product with three multiplies. */
typedef struct {
    int32_t cos_q14, cos_plus_sin_q14, sin_less_cos_q14;
} turn;

static inline __attribute__((always_inline)) turn turn_by(int angle)
{
    int32_t cos_q14 = angle <= 128 ? smv_cosine_q14[angle] : -smv_cosine_q14[256 - angle];
    int32_t sin_q14 = -smv_cosine_q14[angle <= 128 ? 128 - angle : angle - 128];
    turn result = {cos_q14, cos_q14 + sin_q14, sin_q14 - cos_q14};
    return result;
}

static inline __attribute__((always_inline)) packed rotate(int32_t re, int32_t im, turn by,
                                                           int shift)
{
    int32_t shared = (re + im) * by.cos_q14;
    shared += SMV_POW2(shift - 1);
    return ((shared - im * by.cos_plus_sin_q14) >> shift) +
           ((shared + re * by.sin_less_cos_q14) >> shift) * 65536;
}

static __attribute__((noinline)) void butterflies(packed *out, const packed *in, int span,
                                                  int angle)
{
    turn by = turn_by(angle);
    const packed *end = in + span;
    do {
        packed difference = in[0] - in[SMV_BINS / 2];
        out[0] = 2 * in[0] - difference;
        int32_t re = (int16_t)difference;
        out[span] = rotate(re, (difference - re) >> 16, by, 14);
        out++;
    } while (++in != end);
}

static void thumb1_fft(int16_t *x, int16_t *scratch, int shift)
{
    packed *in = (packed *)(void *)scratch, *out = (packed *)(void *)x;
    for (int i = 0; i < SMV_BINS; i++)
        in[i] = rotate(x[i], -x[i + SMV_BINS], turn_by(i), 14 + shift);
    for (int span = 1; span < SMV_BINS; span *= 2) {
        for (int group = 0; group < SMV_BINS / 2; group += span)
            butterflies(out + 2 * group, in + group, span, 4 * group);
        packed *written = out;
        out = in;
        in = written;
    }
    /* A negative real part has borrowed from the imaginary one. */
    for (int i = 0; i < SMV_BINS; i++)
        in[i] += (in[i] & 0x8000) * 2;
}

static void thumb1_magnitudes(int16_t *out, int16_t *log_q5, const int16_t *bins, int floor,
                              int offset_q5)
{
    for (int k = 0; k < SMV_BINS; k++) {
        const int16_t *bin = bins + (k & 1 ? k ^ 255 : k);
        int32_t large = smv_abs(bin[0]), small = smv_abs(bin[1]);
        if (large < small) {
            int32_t swapped = large;
            large = small;
            small = swapped;
        }
        int32_t size = large + smv_max((small >> 1) - (large >> 3), 0) + floor;
        out[k] = (int16_t)size;

        /* There is no instruction to find the leading one. It ends on bit 5. */
        int32_t octaves_q5 = offset_q5 - 32;
        for (size *= 32; size >> 8; size >>= 3)
            octaves_q5 += 3 * 32;
        for (; size >> 6; size >>= 1)
            octaves_q5 += 32;
        log_q5[k] = (int16_t)(octaves_q5 + size);
    }
}

#endif

#define thumb1_clear compact_clear
#define thumb1_peak_bits portable_peak_bits
#define thumb1_scale portable_scale
#define thumb1_window portable_window
#define thumb1_decimate portable_decimate
#define thumb1_decay_sum portable_decay_sum
#define thumb1_taper portable_taper
#define thumb1_whiten portable_whiten
#define thumb1_remember portable_remember
#define thumb1_tanh portable_tanh

#define SMV_TABLE smv_target_kernels
#define SMV_TABLE_NAME "thumb1"
#define SMV_KERNEL(name) thumb1_##name
#include "kernel_table.h"

#endif
