/* The input is a model file without its checksum. Whatever loads must then take any audio and any
 * records, with no overflow and the same bits from both sets of kernels. */
#include "fuzz.h"

#define FRAMES 3

static uint32_t crc32(const uint8_t *bytes, size_t count)
{
    static uint32_t table[256];
    for (uint32_t i = 0; !table[255]; i++) {
        table[i] = i;
        for (int bit = 0; bit < 8; bit++)
            table[i] = table[i] >> 1 ^ (table[i] & 1 ? 0xEDB88320 : 0);
    }
    uint32_t crc = UINT32_MAX;
    while (count--)
        crc = crc >> 8 ^ table[(crc ^ *bytes++) & 255];
    return ~crc;
}

/* Words of any size, of only the two extremes, or of one extreme. */
static void fill(void *out, size_t words, uint32_t *seed)
{
    uint32_t kind = *seed >> 30, shift = *seed >> 26 & 15;
    for (size_t i = 0; i < words; i++) {
        *seed = *seed * 1664525 + 1013904223;
        int extreme = (kind == 2 ? *seed >> 31 : shift & 1) ? INT16_MIN : INT16_MAX;
        int16_t word = (int16_t)(kind >= 2 ? extreme : (int16_t)(*seed >> 16) >> (kind * shift));
        memcpy((int16_t *)out + i, &word, sizeof word);
    }
}

static void exercise(const smv_model *model, uint32_t seed)
{
    twins pair;
    start_twins(&pair, model, seed % 3 * SMV_FRAME_MS);
    for (int n = 0; n < FRAMES; n++) {
        int16_t pcm[SMV_FRAME_SAMPLES];
        smv_frame records[2];
        smv_decision decision;
        int32_t margins_q16[2];
        fill(pcm, SMV_FRAME_SAMPLES, &seed);
        fill(records, sizeof *records / 2, &seed);
        records[0].lost = 0;
        memcpy(records + 1, records, sizeof *records);
        for (int i = 0; i < 2; i++) {
            smv_push(pair.states + i, pcm, SMV_FRAME_SAMPLES, &decision, NULL);
            smv_run_stages(pair.states + i, seed >> 9, records + i, 1, &decision);
            smv_margins(pair.states + i, pcm, 1, margins_q16 + i);
        }
        CHECK(memcmp(records, records + 1, sizeof *records) == 0);
        CHECK(margins_q16[0] == margins_q16[1]);
    }
    end_twins(&pair);
}

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most);

/* Most of libFuzzer's own mutations break a section's length, so three times in four this changes
 * one word instead: near the start of a section, where the sizes and shifts are. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed)
{
    srand(seed);
    if (rand() % 4 == 0)
        return LLVMFuzzerMutate(data, size, most);
    size_t at = 0;
    uint32_t length;
    for (size_t section = 8, count = 1; section + 8 <= size;
         section += (size_t)8 + length, count++) {
        memcpy(&length, data + section + 4, sizeof length);
        if (length > 0 && rand() % count == 0)
            at = section + 8 + (rand() % (length < 160 ? length : 20u << rand() % 4) & ~1u);
    }
    if (at + 2 <= size) {
        int16_t word;
        memcpy(&word, data + at, sizeof word);
        int power = 1 << rand() % 16;
        int values[] = {word + 1, word - 1, rand() % 128, power, power - 1, -power};
        word = (int16_t)values[rand() % 6];
        memcpy(data + at, &word, sizeof word);
    }
    return size;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    size_t bytes = size + 4;
    uint8_t *file = memcpy(malloc(bytes), data, size);
    int16_t *memory = malloc(bytes / 2 * sizeof *memory);
    uint32_t crc = crc32(data, size);
    for (size_t i = 0; i < 4; i++)
        file[size + i] = (uint8_t)(crc >> 8 * i);

    smv_model model;
    smv_status status = smv_model_load(&model, file, bytes, memory, bytes / 2);
    free(file);
    CHECK(status != SMV_TOO_LITTLE_MEMORY);
    if (status == SMV_OK)
        exercise(&model, crc);
    free(memory);
    return 0;
}
