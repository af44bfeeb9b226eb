/* Prints each change of label in 8 kHz, 16-bit little-endian PCM with no header:
 * example call.pcm */
#include "include/smvclass_model.h"

#include <stdio.h>

#define LOOKAHEAD_MS 0

static void show(const smv_decision *decisions, size_t count)
{
    static const char *const names[] = {"silence", "speech", "music"};
    static unsigned long frame;
    static int last = -1;
    for (size_t i = 0; i < count; i++, frame++) {
        if (decisions[i].label != last)
            printf("%lu ms\t%s\n", frame * SMV_FRAME_MS, names[decisions[i].label]);
        last = decisions[i].label;
    }
}

int main(int argc, char **argv)
{
    static smv_state state;
    static int16_t memory[SMV_MODEL_WORDS(LOOKAHEAD_MS)];
    smv_decision decisions[LOOKAHEAD_MS / SMV_FRAME_MS + 1];
    uint8_t packet[2 * SMV_FRAME_SAMPLES];
    size_t samples;

    if (argc != 2) {
        fprintf(stderr, "usage: example FILE.pcm\n");
        return 2;
    }
    FILE *file = fopen(argv[1], "rb");
    if (!file) {
        perror(argv[1]);
        return 1;
    }
    if (smv_init(&state, &smv_exported_model, LOOKAHEAD_MS, memory,
                 SMV_MODEL_WORDS(LOOKAHEAD_MS)) != SMV_OK)
        return 1;
    while ((samples = fread(packet, 2, SMV_FRAME_SAMPLES, file)) > 0)
        show(decisions, smv_push_encoded(&state, SMV_PCM16_LE, packet, samples, decisions, NULL));
    show(decisions, smv_flush(&state, decisions, NULL));
    return ferror(file) != 0;
}
