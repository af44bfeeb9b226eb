/* Reads a set's numbers and words, and compares the core's values with them. */
#include "player.h"

#include <string.h>

#define FIELD(member, name, count, stages)                                                         \
    {name, offsetof(smv_frame, member), sizeof(((smv_frame *)0)->member) / (count), count, stages},
const smv_field smv_fields[] = {
#include "fields.h"
};
const int smv_field_count = sizeof smv_fields / sizeof *smv_fields;

const char *smv_stage_name(unsigned stage)
{
    static const char *const names[] = {
        "framing", "autocorr",  "lpc",     "pitch", "vad", "means", "spectrum", "cepstrum",
        "mmcd",    "stability", "context", "rule",  "svm", "gmm",   "decision",
    };
    int bit = 0;
    while (stage >>= 1)
        bit++;
    return names[bit];
}

int32_t smv_field_value(const smv_frame *record, const smv_field *field, int index)
{
    const void *values = (const char *)record + field->offset;
    return field->bytes == 2 ? ((const int16_t *)values)[index] : ((const int32_t *)values)[index];
}

void smv_fail(smv_report *report, const char *problem, const char *stage)
{
    if (!report->problem) {
        report->problem = problem;
        report->stage = stage;
    }
}

void smv_expect(smv_report *report, smv_source *expected, const char *stage, const smv_field *field,
                int index, int32_t got)
{
    int64_t value = 0, sign = (int64_t)1 << (8 * field->bytes - 1);
    for (int i = 0; i < field->bytes; i++) {
        int byte = expected->next(expected->context);
        if (byte == SMV_END)
            smv_fail(report, "the expected values end too soon", stage);
        value |= (int64_t)(byte & 255) << 8 * i;
    }
    value = (value ^ sign) - sign;
    if (value != got && !report->problem) {
        smv_fail(report, "a value differs", stage);
        report->value = field->name;
        report->index = field->count > 1 ? index : -1;
        report->got = got;
        report->expected = (int32_t)value;
    }
}

void smv_expect_decision(smv_report *report, smv_source *expected, const smv_decision *decision)
{
    static const smv_field label = {"output_label", 0, 2, 1, 0};
    static const smv_field score = {"output_score_q16", 0, 4, 1, 0};
    smv_expect(report, expected, "output", &label, 0, decision->label);
    smv_expect(report, expected, "output", &score, 0, decision->score_q16);
}

int smv_read_word(smv_source *source, char word[SMV_WORD_BYTES])
{
    int length = 0;
    for (;;) {
        int byte = source->next(source->context);
        if (byte == '#')
            while (byte != '\n' && byte != SMV_END)
                byte = source->next(source->context);
        if (byte == SMV_END || (byte <= ' ' && length > 0) || length == SMV_WORD_BYTES - 1) {
            word[length] = 0;
            return length > 0 && byte <= ' ';
        }
        if (byte > ' ')
            word[length++] = (char)byte;
    }
}

int smv_parse_number(const char *word, int32_t *number)
{
    const char *digits = word + (*word == '-');
    size_t count = strspn(digits, "0123456789");
    if (count == 0 || count > 10 || digits[count])
        return 0;
    int64_t size = 0;
    while (*digits)
        size = size * 10 + (*digits++ - '0');
    if (size > INT32_MAX)
        return 0;
    *number = (int32_t)(*word == '-' ? -size : size);
    return 1;
}

int smv_read_number(smv_source *source, int32_t *number)
{
    char word[SMV_WORD_BYTES];
    return smv_read_word(source, word) && smv_parse_number(word, number);
}
