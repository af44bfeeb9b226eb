/* Per-frame records as CSV text. This serves the Python package, and is no part of the core. */
#ifndef SMV_CSV_ROWS_H
#define SMV_CSV_ROWS_H

#include <stddef.h>
#include <stdint.h>

/* The room that a cell or a time may take, with what its writer scribbles past its end. */
#define SMV_CSV_CELL_BYTES 32

/* The text of a 16-bit value, from its comma on. */
typedef struct {
    char text[15];
    uint8_t length;
} smv_csv_word;

/* An hour has 80 million 16-bit values, so each is looked up. A 32-bit one is worked out. */
typedef struct {
    const smv_csv_word *words; /* 65,536 of them, or NULL for a 32-bit value */
    uint16_t offset;           /* in the record, in bytes */
    uint8_t fraction_bits;     /* up to 26 */
} smv_csv_cell;

/* Fills in the word of every 16-bit value in a Q format. A number has the fewest places that give
 * its integer back, and halves round up. */
void smv_csv_words(smv_csv_word *words, unsigned fraction_bits);

/* Writes a line for each record: `prefix`, its start and end in seconds, and its cells. Returns
 * their length. */
size_t smv_csv_rows(char *text, const char *prefix, size_t prefix_bytes, uint64_t first_frame,
                    const smv_csv_cell *cells, size_t cell_count, const char *records,
                    size_t record_bytes, size_t count);

#endif
