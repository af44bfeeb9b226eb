/* Picks a model's features and scales them. */
#include "stages.h"

#if SMV_HAS(SMV_STAGE_CONTEXT | SMV_STAGE_SVM | SMV_STAGE_GMM)

static inline SMV_ALWAYS int16_t scaled(int16_t value, const int16_t *input, int32_t limit)
{
    /* Shifting one bit short, then rounding that bit off, is smv_round() in fewer steps. */
    int32_t result = (((((int32_t)value - input[1]) * input[2] * 2) >> input[3]) + 1) >> 1;
    return (int16_t)smv_limit(result, limit);
}

void smv_inputs_from_frame(int16_t *out, const smv_inputs *inputs, const smv_frame *frame,
                           int32_t limit)
{
    smv_pad(out, inputs->count);
    const int16_t *input = inputs->table, *end = out + inputs->count;
    do {
        const void *field = (const char *)frame + input[0];
        *out++ = scaled(*(const int16_t *)field, input, limit);
        input += SMV_INPUT_WORDS;
    } while (out != end);
}

void smv_inputs_from_row(int16_t *out, const smv_inputs *inputs, const int16_t *row, int32_t limit)
{
    smv_pad(out, inputs->count);
    for (int i = 0; i < inputs->count; i++)
        out[i] = scaled(row[i], inputs->table + i * SMV_INPUT_WORDS, limit);
}

#endif
