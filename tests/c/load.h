/* Model files, for the test programs. */
#ifndef TEST_LOAD_H
#define TEST_LOAD_H

#include "check.h"
#include "smvclass.h"

#define MAX_MODEL_BYTES 200000L

static uint8_t model_file[MAX_MODEL_BYTES];
static size_t model_bytes;

/* Each load takes the place of the one before. */
static inline smv_status load_model(smv_model *model, const char *path)
{
    static int16_t memory[MAX_MODEL_BYTES / 2];
    FILE *file = fopen(path, "rb");
    CHECK(file);
    model_bytes = fread(model_file, 1, sizeof model_file, file);
    fclose(file);
    return smv_model_load(model, model_file, model_bytes, memory, model_bytes / 2);
}

#endif
