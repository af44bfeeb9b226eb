/* api MODEL: the refusals that tests/golden/refused cannot hold, and the room that calls need.
 * Memory is from malloc, so that ASan sees any overrun. */
#include "load.h"

#include <string.h>

static smv_model model;
static smv_state state;

static void check_loader(void)
{
    smv_model other, untouched;
    size_t words = model_bytes / 2;
    int16_t *memory = malloc(words * sizeof *memory);
    memset(&other, 0x5A, sizeof other);
    memcpy(&untouched, &other, sizeof other);
    CHECK(smv_model_load(NULL, model_file, model_bytes, memory, words) == SMV_BAD_ARGUMENT);
    CHECK(smv_model_load(&other, NULL, model_bytes, memory, words) == SMV_BAD_ARGUMENT);
    CHECK(smv_model_load(&other, model_file, model_bytes, NULL, words) == SMV_BAD_ARGUMENT);

    size_t step = model_bytes / 400 + 1;
    for (size_t at = 0; at < model_bytes; at += step) {
        uint8_t *cut = memcpy(malloc(at + 1), model_file, at);
        CHECK(smv_model_load(&other, cut, at, memory, words) ==
              (at < 12 ? SMV_NOT_A_MODEL : SMV_DAMAGED_MODEL));
        free(cut);
        model_file[at] ^= (uint8_t)(1 << at % 8);
        CHECK(smv_model_load(&other, model_file, model_bytes, memory, words) ==
              (at < 4 ? SMV_NOT_A_MODEL : SMV_DAMAGED_MODEL));
        model_file[at] ^= (uint8_t)(1 << at % 8);
    }
    CHECK(memcmp(&other, &untouched, sizeof other) == 0);

    /* Each size ends where the allocation does. Only the rule has no arrays. */
    size_t size = 0;
    smv_status status;
    while ((status = smv_model_load(&other, model_file, model_bytes, memory + words - size,
                                    size)) == SMV_TOO_LITTLE_MEMORY)
        size = size + step < words ? size + step : words;
    CHECK(status == SMV_OK && (size > 0 || model.stages & SMV_STAGE_RULE));
    free(memory);
}

static int16_t *check_init(unsigned lookahead_ms)
{
    size_t words = smv_memory_words(&model, lookahead_ms);
    int16_t *memory = malloc(words * sizeof *memory);
    CHECK(smv_init(NULL, &model, 0, memory, words) == SMV_BAD_ARGUMENT);
    CHECK(smv_init(&state, NULL, 0, memory, words) == SMV_BAD_ARGUMENT);
    CHECK(smv_init(&state, &model, 0, NULL, words) == SMV_BAD_ARGUMENT);
    CHECK(smv_init(&state, &model, SMV_MAX_LOOKAHEAD_MS + 1, memory, SIZE_MAX) == SMV_BAD_ARGUMENT);
    CHECK(smv_init(&state, &model, lookahead_ms, memory, words - 1) == SMV_TOO_LITTLE_MEMORY);
    CHECK(smv_init(&state, &model, lookahead_ms, memory, words) == SMV_OK);
    return memory;
}

static void check_gamma(void)
{
    smv_state before;
    memcpy(&before, &state, sizeof state);
    CHECK(smv_set_gamma(&state, 0) == SMV_BAD_ARGUMENT);
    CHECK(smv_set_gamma(&state, -1) == SMV_BAD_ARGUMENT);
    CHECK(memcmp(&before, &state, sizeof state) == 0);
    CHECK(smv_set_gamma(&state, 1) == (model.stages & SMV_STAGE_SVM ? SMV_OK : SMV_BAD_ARGUMENT));
}

/* The header says how much room each call needs. */
static void check_room(size_t lookahead_frames)
{
    static const int16_t pcm[300 * SMV_FRAME_SAMPLES + 1];
    size_t samples = sizeof pcm / sizeof *pcm, frames = smv_frames_completed_by(&state, samples);
    smv_decision *decisions = malloc(frames * sizeof *decisions);
    smv_frame *records = malloc(frames * sizeof *records);
    CHECK(frames == 300);
    CHECK(smv_push(&state, pcm, 0, decisions, records) == 0);
    CHECK(smv_push(&state, pcm, samples, decisions, records) == frames - lookahead_frames);
    CHECK(smv_flush(&state, decisions + frames - lookahead_frames - 1, records + frames - 1) ==
          lookahead_frames + 1);
    CHECK(smv_flush(&state, decisions, records) == 0);
    free(decisions);
    free(records);
}

int main(int argc, char **argv)
{
    CHECK(argc == 2 && load_model(&model, argv[1]) == SMV_OK);
    check_loader();
    for (unsigned ms = 0; ms <= SMV_MAX_LOOKAHEAD_MS; ms += SMV_MAX_LOOKAHEAD_MS) {
        int16_t *memory = check_init(ms);
        check_gamma();
        check_room(ms / SMV_FRAME_MS);
        free(memory);
    }
    printf("PASS\n");
    return 0;
}
