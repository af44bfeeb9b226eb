#include "selftest.h"

#include "../include/smvclass_model.h"
#include "checksums.h"
#include "selftest_vectors.h"

typedef struct {
    const uint8_t *next, *end;
} span;

#define SPAN(array)                                                                                \
    {                                                                                              \
        array, array + sizeof array                                                                \
    }

static int next_in_span(void *context)
{
    span *bytes = context;
    return bytes->next < bytes->end ? *bytes->next++ : SMV_END;
}

static smv_source source_of(span *bytes)
{
    smv_source source = {next_in_span, bytes};
    return source;
}

smv_report smv_selftest(void)
{
    static smv_player player;
    static int16_t memory[SMV_MODEL_WORDS(SELFTEST_LOOKAHEAD_MS)];
    static smv_decision decisions[SELFTEST_LOOKAHEAD_MS / SMV_FRAME_MS + 1];
    span input = SPAN(selftest_input), checksums = SPAN(selftest_checksums);
    span output = SPAN(selftest_output), control = SPAN(selftest_control);
    control.end--; /* the string's terminator */

    player.model = &smv_exported_model;
    player.input = source_of(&input);
    player.control = source_of(&control);
    player.memory = memory;
    player.words = sizeof memory / sizeof *memory;
    player.decisions = decisions;
    player.decision_room = sizeof decisions / sizeof *decisions;
    smv_play_against_checksums(&player, source_of(&checksums), source_of(&output));
    return player.report;
}
