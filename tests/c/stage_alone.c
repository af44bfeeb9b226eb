/* Runs one stage on its C arrays, as a port would:
 * cc -include lpc.h -DNAME=lpc -DSTAGE=LPC stage_alone.c ... && ./a.out model.smv */
#include "load.h"

#include <string.h>

#define PASTE_WORDS(a, b) a##b
#define PASTE(a, b) PASTE_WORDS(a, b)
#define MASK PASTE(SMV_STAGE_, STAGE)
#define GIVEN(column) PASTE(NAME, _in_##column)[n]
#define FILL(member, array) memcpy(&frame.member, &array[n], sizeof frame.member);
#define EXPECT(member, array) CHECK(memcmp(&frame.member, &array[n], sizeof frame.member) == 0);

static smv_model model;
static smv_state state;
static smv_frame frame;
static smv_decision decisions[SMV_MAX_LOOKAHEAD_MS / SMV_FRAME_MS + 1];

static void restart(unsigned lookahead_ms)
{
    static int16_t memory[16384];
    CHECK(smv_init(&state, &model, lookahead_ms, memory, 16384) == SMV_OK);
    memset(&frame, 0, sizeof frame);
}

static void prepare(int n)
{
#if MASK == SMV_STAGE_DECISION
    if (GIVEN(drain))
        smv_flush(&state, decisions, NULL);
    if (GIVEN(restart))
        restart((unsigned)GIVEN(lookahead_ms));
    CHECK(smv_set_hangover(&state, (unsigned)GIVEN(hangover_ms)) == SMV_OK);
    CHECK(smv_set_bias(&state, GIVEN(bias_q16)) == SMV_OK);
#else
    if (GIVEN(restart))
        restart(0);
#endif
#if MASK == SMV_STAGE_SVM
    CHECK(smv_set_gamma(&state, GIVEN(set_gamma_q24)) == SMV_OK);
#endif
    PASTE(STAGE, _INPUTS)
    (FILL)
#if MASK == SMV_STAGE_FRAMING
        if (frame.lost)
    {
        /* Only a stream can filter part of a frame. */
        size_t received = (size_t)GIVEN(received);
        smv_push(&state, GIVEN(pcm), received, decisions, NULL);
        smv_skip(&state, SMV_FRAME_SAMPLES - received, decisions, NULL);
        memset(frame.highpassed, 0, sizeof frame.highpassed);
    }
    else
    {
        FILL(highpassed, framing_in_pcm)
    }
#endif
}

/* A head gives the same margin for a row of features as for the record. */
static void check_row(void)
{
    int16_t row[SMV_MAX_HEAD_INPUTS] = {frame.means.mean_c_pr_q9, frame.means.mean_c_m_q6};
    int32_t margin_q16;
    for (int i = 0; i < model.head_inputs.count; i++)
        memcpy(row + i, (const char *)&frame + model.head_inputs.table[4 * i], sizeof *row);
    if (frame.gamma_q24)
        smv_set_gamma(&state, frame.gamma_q24);
    smv_margins(&state, row, 1, &margin_q16);
    CHECK(margin_q16 == frame.margin_q16);
}

int main(int argc, char **argv)
{
    CHECK(argc == 2 && load_model(&model, argv[1]) == SMV_OK);
    for (int n = 0; n < PASTE(STAGE, _FRAMES); n++) {
        prepare(n);
        smv_run_stages(&state, MASK, &frame, 1, n % 2 ? decisions : NULL);
        PASTE(STAGE, _OUTPUTS)
        (EXPECT) if (MASK != SMV_STAGE_DECISION && frame.margin_q16 != 0 && !frame.lost)
            check_row();
    }
    printf("PASS %d frames\n", PASTE(STAGE, _FRAMES));
    return 0;
}
