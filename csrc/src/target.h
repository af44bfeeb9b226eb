/* What the compiler is building for. SMV_PORTABLE_ONLY keeps the whole core to plain C. */
#ifndef SMV_TARGET_H
#define SMV_TARGET_H

#if defined(__GNUC__) && !defined(SMV_PORTABLE_ONLY)
#if defined(__x86_64__)
#define SMV_AVX2 1
#elif defined(__aarch64__) && defined(__ARM_NEON) && !defined(__ARM_BIG_ENDIAN)
#define SMV_NEON 1
#elif defined(__ARM_FEATURE_SIMD32) && __ARM_ARCH_PROFILE == 'M' &&                                \
    defined(__ARM_FEATURE_UNALIGNED) && !defined(__ARM_BIG_ENDIAN) &&                              \
    (__GNUC__ >= 10 || defined(__clang__))
#define SMV_DSP 1 /* Cortex-M4, M7, M33 and the like */
#elif defined(__ARM_ARCH_6M__) || defined(__ARM_ARCH_8M_BASE__)
#define SMV_THUMB1 1 /* Cortex-M0, M0+ and M23 */
#endif
#endif

/* On a microcontroller the stages are compiled for size and with no call of memset(), and the
 * kernels, where the time goes, as the caller asked. Clang's pragma has no such setting. A loop
 * compiled for size is tested at its top, so the hot ones are written with `do`. */
#if (defined(SMV_DSP) || defined(SMV_THUMB1)) && defined(__OPTIMIZE__) && !defined(__clang__) &&   \
    !defined(SMV_KERNEL_FILE)
#pragma GCC optimize("Os", "no-tree-loop-distribute-patterns", "no-move-loop-invariants")
#endif

/* SMV_ALWAYS inlines a step of a hot loop. SMV_OWN_FRAME keeps a function apart, so that its arrays
 * leave the stack when it returns and its loops have the registers to themselves. SMV_RARELY
 * marks a condition that seldom holds. */
#if defined(__GNUC__)
#define SMV_RARELY(condition) __builtin_expect(condition, 0)
#define SMV_ALWAYS __attribute__((always_inline))
#define SMV_OWN_FRAME __attribute__((noinline))
#else
#define SMV_RARELY(condition) (condition)
#define SMV_ALWAYS
#define SMV_OWN_FRAME
#endif

#endif
