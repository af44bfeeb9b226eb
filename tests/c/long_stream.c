/* long_stream MODEL PCM: repeats the samples until 2^32 have passed. Once the stream has settled,
 * each round must give the same decisions and end in the same state. */
#include "load.h"

#include <string.h>

/* A whole number of the 32-frame blocks, and of the turns of each ring in the state. */
#define ROUND_FRAMES 960
#define ROUND_SAMPLES (ROUND_FRAMES * SMV_FRAME_SAMPLES)
#define SETTLING_ROUNDS 50

int main(int argc, char **argv)
{
    static smv_model model;
    static smv_state state;
    static smv_history settled_history;
    static int16_t memory[16384], pcm[ROUND_SAMPLES];
    static smv_decision settled[ROUND_FRAMES], decisions[ROUND_FRAMES];
    CHECK(argc == 3 && load_model(&model, argv[1]) == SMV_OK);
    FILE *file = fopen(argv[2], "rb");
    CHECK(file && fread(pcm, sizeof pcm, 1, file) == 1);
    CHECK(smv_init(&state, &model, 100, memory, 16384) == SMV_OK);

    for (int round = 0; round < SETTLING_ROUNDS; round++)
        smv_push(&state, pcm, ROUND_SAMPLES, settled, NULL);
    memcpy(&settled_history, &state.history, sizeof settled_history);

    uint64_t samples = 0;
    for (; samples <= (UINT64_C(1) << 32); samples += ROUND_SAMPLES) {
        CHECK(smv_push(&state, pcm, ROUND_SAMPLES, decisions, NULL) == ROUND_FRAMES);
        for (int n = 0; n < ROUND_FRAMES; n++)
            CHECK(decisions[n].label == settled[n].label &&
                  decisions[n].score_q16 == settled[n].score_q16);
        CHECK(memcmp(&settled_history, &state.history, sizeof settled_history) == 0);
    }
    int counts[3] = {0, 0, 0};
    for (int n = 0; n < ROUND_FRAMES; n++)
        counts[decisions[n].label]++;
    printf("%llu %d %d %d\n", (unsigned long long)samples, counts[0], counts[1], counts[2]);
    return 0;
}
