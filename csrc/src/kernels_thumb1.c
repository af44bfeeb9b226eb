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

/* Only the assembly reads the parameters. */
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

#if SMV_HAS(SMV_STAGE_SPECTRUM)

static const int16_t *thumb1_hann(int16_t *room)
{
    for (int i = 0; i < SMV_BINS / 2; i++) {
        int16_t low_q14 = smv_hann_quarter_q14[i], *middle = room + SMV_BINS;
        room[i] = middle[SMV_BINS - 1 - i] = low_q14;
        middle[i] = middle[-1 - i] = (int16_t)(16384 - low_q14);
    }
    return room;
}

/* A complex value as re + 65536 * im, so that one addition serves both parts. */
typedef int32_t __attribute__((may_alias)) packed;

/* portable_fft_pass(), with three multiplies a turn and every turn from a quarter of a cosine.
 *
 *     r0  out    r2  cos          r4  cos - sin    r8  the span    ip  the end of the group
 *     r1  in     r3  cos + sin    lr  one half     r9  a quarter turn less the angle, in bytes */
NAKED void fft_pass(packed *out, const packed *in, int span_bytes, const int16_t *cosine_q14)
{
    /* clang-format off */
    __asm__(".syntax unified\n push {r4-r7, lr}\n mov r4, r8\n mov r5, r9\n push {r3-r5}\n"
        "mov r8, r2\n movs r4, #1\n lsls r5, r4, #13\n mov lr, r5\n lsls r4, #8\n"
    "1:  mov r9, r4\n asrs r6, r4, #31\n eors r4, r6\n subs r4, r6\n"
        "ldr r7, [sp]\n ldrsh r5, [r7, r4]\n"                                     /* -sin */
        "subs r7, r4\n adds r7, #255\n movs r4, #1\n ldrsh r2, [r7, r4]\n"
        "eors r2, r6\n subs r2, r6\n subs r3, r2, r5\n adds r4, r2, r5\n"
        "mov ip, r1\n add ip, r8\n"
    "2:  ldm r1!, {r6}\n movs r5, #252\n ldr r5, [r1, r5]\n"
        "adds r7, r6, r5\n str r7, [r0]\n subs r6, r5\n"                          /* the butterfly */
        "sxth r5, r6\n subs r6, r5\n asrs r6, #16\n"                              /* re and im */
        "adds r7, r5, r6\n muls r7, r2, r7\n add r7, lr\n"
        "muls r6, r3, r6\n subs r6, r7, r6\n asrs r6, #14\n"                      /* re, turned */
        "muls r5, r4, r5\n subs r5, r7, r5\n asrs r5, #14\n"                      /* im, turned */
        "lsls r5, #16\n adds r6, r5\n mov r5, r8\n str r6, [r0, r5]\n"
        "adds r0, #4\n cmp r1, ip\n bne 2b\n"
        "adds r0, r5\n mov r4, r9\n subs r4, r5\n subs r4, r5\n"
        "movs r5, #255\n cmn r4, r5\n bpl 1b\n"
        "pop {r3-r5}\n mov r8, r4\n mov r9, r5\n pop {r4-r7, pc}\n");
    /* clang-format on */
}

static void thumb1_fft(int16_t *x, int16_t *scratch, int shift)
{
    packed *in = (packed *)(void *)scratch, *out = (packed *)(void *)x;
    for (int i = 0; i < SMV_BINS; i++) {
        int32_t cos_q14 = smv_cosine_q14[i], sin_q14 = smv_cosine_q14[SMV_BINS - i];
        in[i] = smv_round(x[i] * cos_q14 - x[i + SMV_BINS] * sin_q14, 14 + shift) +
                smv_round(-x[i] * sin_q14 - x[i + SMV_BINS] * cos_q14, 14 + shift) * 65536;
    }
    for (int span_bytes = 4; span_bytes <= 2 * SMV_BINS; span_bytes *= 2) {
        fft_pass(out, in, span_bytes, smv_cosine_q14);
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

/* A running sum, where the portable kernel counts on vector instructions. */
static __attribute__((unused)) void thumb1_whiten(int16_t *fine_q5, const int16_t *log_q5)
{
    enum { SPAN = 2 * SMV_FINE_REACH };
    int16_t clipped[SMV_FINE_BINS + SPAN];
    int32_t sum = 0;
    for (int k = -SPAN; k < SMV_FINE_BINS; k++) {
        sum += clipped[k + SPAN] =
            (int16_t)smv_clamp(log_q5[k + SPAN], -SMV_LOG_LIMIT_Q5, SMV_LOG_LIMIT_Q5);
        if (k >= 0) {
            fine_q5[k] = (int16_t)smv_clamp((9 * clipped[k + SMV_FINE_REACH] - sum) >> 3,
                                            SMV_FINE_LOW, SMV_FINE_HIGH);
            sum -= clipped[k];
        }
    }
}

#define thumb1_mel_bands portable_mel_bands
#define thumb1_clear compact_clear
#define thumb1_peak_bits portable_peak_bits
#define thumb1_scale portable_scale
#define thumb1_window portable_window
#define thumb1_decimate portable_decimate
#define thumb1_decay_sum portable_decay_sum
#define thumb1_taper portable_taper
#define thumb1_remember portable_remember
#define thumb1_tanh portable_tanh

#define SMV_TABLE smv_target_kernels
#define SMV_TABLE_NAME "thumb1"
#define SMV_KERNEL(name) thumb1_##name
#include "kernel_table.h"

#endif
