/* Two streams of one model, with the best and the portable kernels, which must always agree. Their
 * memory is just large enough, so that ASan sees any overrun. */
#ifndef TEST_FUZZ_H
#define TEST_FUZZ_H

#include "check.h"
#include "smvclass.h"

#include <string.h>

typedef struct {
    smv_state states[2];
    int16_t *memory[2];
} twins;

static void start_twins(twins *pair, const smv_model *model, unsigned lookahead_ms)
{
    size_t words = smv_memory_words(model, lookahead_ms);
    for (int i = 0; i < 2; i++) {
        pair->memory[i] = malloc(words * sizeof(int16_t));
        CHECK(smv_init(pair->states + i, model, lookahead_ms, pair->memory[i], words) == SMV_OK);
    }
    smv_use_portable_kernels(pair->states + 1);
}

static void end_twins(twins *pair)
{
    CHECK(memcmp(&pair->states[0].history, &pair->states[1].history, sizeof(smv_history)) == 0);
    free(pair->memory[0]);
    free(pair->memory[1]);
}

#endif
