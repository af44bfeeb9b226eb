#include "csv_rows.h"

#include "smvclass.h"

#include <string.h>

#define FRAMES_A_SECOND (1000 / SMV_FRAME_MS)

static const uint32_t POWERS_OF_TEN[] = {1,      10,      100,      1000,      10000,
                                         100000, 1000000, 10000000, 100000000, 1000000000};

static char *put_digits(char *out, uint32_t value, unsigned count)
{
    for (unsigned place = count; place--; value /= 10)
        out[place] = (char)('0' + value % 10);
    return out + count;
}

static char *put_decimal(char *out, uint32_t whole, uint32_t fraction, unsigned places)
{
    unsigned digits = 1;
    while (digits < 10 && whole >= POWERS_OF_TEN[digits])
        digits++;
    out = put_digits(out, whole, digits);
    *out = '.';
    return put_digits(out + (places > 0), fraction, places);
}

static char *put_fixed(char *out, int32_t value, unsigned bits)
{
    uint32_t negative = value < 0, size = negative ? 0 - (uint32_t)value : (uint32_t)value;
    /* 10^places >= 2^bits, so rounding neither carries nor gives a negative zero. */
    unsigned places = (bits * 77 + 255) >> 8;
    uint64_t one = (uint64_t)1 << bits, scaled = (size & (one - 1)) * POWERS_OF_TEN[places];
    uint32_t fraction = (uint32_t)((2 * scaled + one - negative) >> (bits + 1));
    out[0] = ',';
    out[1] = '-';
    return put_decimal(out + 1 + negative, size >> bits, fraction, places);
}

static char *put_time(char *out, uint64_t frame)
{
    uint32_t hundredths = (uint32_t)(frame % FRAMES_A_SECOND) * (100 / FRAMES_A_SECOND);
    *out = ',';
    return put_decimal(out + 1, (uint32_t)(frame / FRAMES_A_SECOND), hundredths, 2);
}

void smv_csv_words(smv_csv_word *words, unsigned fraction_bits)
{
    for (int32_t value = INT16_MIN; value <= INT16_MAX; value++) {
        smv_csv_word *word = &words[(uint16_t)value];
        word->length = (uint8_t)(put_fixed(word->text, value, fraction_bits) - word->text);
    }
}

static char *put_cell(char *out, const smv_csv_cell *cell, const char *record)
{
    if (cell->words) {
        uint16_t index;
        memcpy(&index, record + cell->offset, sizeof index);
        const smv_csv_word *word = &cell->words[index];
        memcpy(out, word, sizeof *word); /* whole, so that no branch hangs on the length */
        return out + word->length;
    }
    int32_t value;
    memcpy(&value, record + cell->offset, sizeof value);
    return put_fixed(out, value, cell->fraction_bits);
}

size_t smv_csv_rows(char *text, const char *prefix, size_t prefix_bytes, uint64_t first_frame,
                    const smv_csv_cell *cells, size_t cell_count, const char *records,
                    size_t record_bytes, size_t count)
{
    char *out = text;
    for (size_t row = 0; row < count; row++, records += record_bytes) {
        memcpy(out, prefix, prefix_bytes);
        out = put_time(out + prefix_bytes, first_frame + row);
        out = put_time(out, first_frame + row + 1);
        for (size_t cell = 0; cell < cell_count; cell++)
            out = put_cell(out, &cells[cell], records);
        *out++ = '\n';
    }
    return (size_t)(out - text);
}
