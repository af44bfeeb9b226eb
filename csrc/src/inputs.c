/* Picks a model's features and scales them. */
#include "stages.h"

#if SMV_HAS(SMV_STAGE_CONTEXT | SMV_STAGE_SVM | SMV_STAGE_GMM)

static inline int16_t scaled(int16_t value, const int16_t *input, int32_t limit)
{
    return (int16_t)smv_clamp(smv_round(((int32_t)value - input[1]) * input[2], input[3]), -limit,
                              limit);
}

static void pad(int16_t *out, int count)
{
    for (int i = count; i < smv_padded(count); i++)
        out[i] = 0;
}

void smv_inputs_from_frame(int16_t *out, const smv_inputs *inputs, const smv_frame *frame,
                           int32_t limit)
{
    const int16_t *input = inputs->table;
    int count = inputs->count;
    for (int i = 0; i < count; i++, input += SMV_INPUT_WORDS) {
        const void *field = (const char *)frame + input[0];
        out[i] = scaled(*(const int16_t *)field, input, limit);
    }
    pad(out, count);
}

void smv_inputs_from_row(int16_t *out, const smv_inputs *inputs, const int16_t *row, int32_t limit)
{
    for (int i = 0; i < inputs->count; i++)
        out[i] = scaled(row[i], inputs->table + i * SMV_INPUT_WORDS, limit);
    pad(out, inputs->count);
}

#endif
