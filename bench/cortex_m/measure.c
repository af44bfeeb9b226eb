/* Classifies audio.pcm with the exported model, and writes the instructions that each frame took
 * to counts.bin and its decision to decisions.bin. CLOCK_MHZ and INSTRUCTION_NS describe the
 * emulator. With BY_STAGE, the linker passes each stage's call through a wrapper that counts it. */
#include "smvclass_model.h"

#include <stdio.h>

#define SYSTICK ((volatile uint32_t *)0xE000E010)
#define SYSTICK_MASK 0xFFFFFFU
enum { CONTROL, RELOAD, VALUE };
enum { ENABLE = 1, CORE_CLOCK = 4, WRAPPED = 1 << 16 };

#define PAINTED_WORDS 2048
#define PAINT 0xA5C3E187U

static uint32_t counts[COLUMNS], reading_cost;

static inline uint32_t now(void)
{
    __asm__ volatile("" ::: "memory");
    uint32_t ticks = SYSTICK[VALUE];
    __asm__ volatile("" ::: "memory");
    return ticks;
}

static uint32_t instructions(uint32_t before, uint32_t after)
{
    const uint32_t divisor = CLOCK_MHZ * INSTRUCTION_NS;
    uint64_t ticks = (before - after) & SYSTICK_MASK;
    return (uint32_t)((ticks * 1000 + divisor / 2) / divisor) - reading_cost;
}

/* Two instructions a turn, and nothing else between the readings. */
static uint32_t count_loop(uint32_t turns)
{
    uint32_t before, after;
    __asm__ volatile(".syntax unified\n ldr %0, [%3]\n 1: subs %2, #1\n bne 1b\n ldr %1, [%3]"
                     : "=&l"(before), "=&l"(after), "+l"(turns)
                     : "l"(SYSTICK + VALUE)
                     : "cc");
    return instructions(before, after);
}

/* An emulator that does not count instructions gives figures that look plausible. */
static int calibrate(void)
{
    SYSTICK[RELOAD] = SYSTICK_MASK;
    SYSTICK[VALUE] = 0;
    SYSTICK[CONTROL] = ENABLE | CORE_CLOCK;
    reading_cost = count_loop(1000) - 2000;
    return reading_cost <= 2 && count_loop(7) == 14 && count_loop(123456) == 246912;
}

#ifdef BY_STAGE
/* No stage takes more than four arguments, so this fits them all. */
#define COUNTED(column, function)                                                                  \
    int __real_##function(int, int, int, int);                                                     \
    int __wrap_##function(int a, int b, int c, int d)                                              \
    {                                                                                              \
        uint32_t before = now();                                                                   \
        int result = __real_##function(a, b, c, d);                                                \
        counts[column] += instructions(before, now());                                             \
        return result;                                                                             \
    }
BY_STAGE
#endif

static inline volatile uint32_t *stack_pointer(void)
{
    uint32_t *pointer;
    __asm__ volatile("mov %0, sp" : "=r"(pointer));
    return pointer;
}

/* Returns the bytes of stack that the call took, or 0 if it outran the timer or the paint. */
static __attribute__((noinline)) size_t push(smv_state *state, const int16_t *pcm,
                                             smv_decision *decision)
{
    static int words_clean = 0;
    volatile uint32_t *bottom = stack_pointer() - PAINTED_WORDS;
    for (int i = words_clean; i < PAINTED_WORDS; i++)
        bottom[i] = PAINT;

    SYSTICK[VALUE] = 0;
    while (SYSTICK[VALUE] == 0)
        continue;
    uint32_t before = now();
    smv_push(state, pcm, SMV_FRAME_SAMPLES, decision, NULL);
    uint32_t after = now();
    int wrapped = SYSTICK[CONTROL] & WRAPPED;

    for (words_clean = 0; bottom[words_clean] == PAINT;)
        words_clean++;
    counts[0] = instructions(before, after);
    return wrapped || words_clean == 0 ? 0 : (size_t)(PAINTED_WORDS - words_clean) * sizeof *bottom;
}

static int fail(const char *message)
{
    fprintf(stderr, "%s\n", message);
    return 1;
}

int main(void)
{
    static smv_state state;
    static int16_t memory[SMV_MODEL_WORDS(0)], pcm[SMV_FRAME_SAMPLES];
    FILE *audio = fopen("audio.pcm", "rb");
    FILE *counts_file = fopen("counts.bin", "wb"), *decisions_file = fopen("decisions.bin", "wb");
    if (!audio || !counts_file || !decisions_file)
        return fail("a file did not open");
    if (!calibrate())
        return fail("the emulator miscounted a loop of known length");
    if (smv_init(&state, &smv_exported_model, 0, memory, SMV_MODEL_WORDS(0)) != SMV_OK)
        return fail("the core refused the model");

    size_t most_stack = 0;
    while (fread(pcm, sizeof pcm, 1, audio) == 1) {
        smv_decision decision;
        for (int column = 0; column < COLUMNS; column++)
            counts[column] = 0;
        size_t stack = push(&state, pcm, &decision);
        if (stack == 0)
            return fail("a frame took more instructions or stack than can be measured");
        most_stack = stack > most_stack ? stack : most_stack;
        fwrite(counts, sizeof *counts, COLUMNS, counts_file);
        fwrite(&decision, sizeof decision, 1, decisions_file);
    }
    printf("%s %u %u\n", smv_kernels_name(&state), (unsigned)(sizeof state + sizeof memory),
           (unsigned)most_stack);
    return fclose(counts_file) || fclose(decisions_file);
}
