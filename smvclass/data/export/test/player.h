/* Plays a vector set's input and control track through the core. It needs no heap and no stdio. */
#ifndef SMV_PLAYER_H
#define SMV_PLAYER_H

#include "report.h"
#include "smvclass.h"

#define SMV_END (-1)
#define SMV_WORD_BYTES 32

/* Bytes from anywhere: a file, flash or a serial line. */
typedef struct {
    int (*next)(void *context); /* 0..255, or SMV_END */
    void *context;
} smv_source;

/* One member of smv_frame. */
typedef struct {
    const char *name;
    int16_t offset, bytes, count; /* bytes of each value */
    uint16_t stages;
} smv_field;

extern const smv_field smv_fields[];
extern const int smv_field_count;

typedef struct smv_player {
    const smv_model *model;
    smv_source input, control;
    int portable; /* turns off AVX2, NEON and DSP kernels */

    /* Enough for the track's longest look-ahead. */
    int16_t *memory;
    size_t words;
    smv_decision *decisions;
    size_t decision_room;

    /* These judge each result. Setting report.problem stops the play. */
    void (*on_record)(struct smv_player *, const smv_frame *);
    void (*on_decision)(struct smv_player *, const smv_decision *);
    void *context;

    smv_report report;
    smv_state state;
    smv_frame record;
} smv_player;

/* Plays to the end of the input or the first problem, and fills in player->report. */
void smv_play(smv_player *player);

/* Reports a problem, unless there is one already. `stage` may be NULL. */
void smv_fail(smv_report *report, const char *problem, const char *stage);

/* Reports a value that is not the next one of `expected`. */
void smv_expect(smv_report *report, smv_source *expected, const char *stage, const smv_field *field,
                int index, int32_t got);

/* The same for a row of output.out. */
void smv_expect_decision(smv_report *report, smv_source *expected, const smv_decision *decision);

/* The name of one SMV_STAGE_ bit. */
const char *smv_stage_name(unsigned stage);

int32_t smv_field_value(const smv_frame *record, const smv_field *field, int index);

/* Both pass over blanks and # comments, and return 0 at the end or if the text does not fit. */
int smv_read_word(smv_source *source, char word[SMV_WORD_BYTES]);
int smv_read_number(smv_source *source, int32_t *number);

int smv_parse_number(const char *word, int32_t *number);

#endif
