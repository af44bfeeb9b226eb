#include "checksums.h"

enum { CHECKSUMS, OUTPUT };

static uint16_t add_byte(uint16_t crc, unsigned byte)
{
    unsigned top = (crc >> 8 ^ byte) & 255;
    top ^= top >> 4;
    return (uint16_t)((unsigned)crc << 8 ^ top << 12 ^ top << 5 ^ top);
}

static uint16_t add_stage(uint16_t crc, const smv_frame *record, unsigned stage)
{
    for (const smv_field *field = smv_fields; field < smv_fields + smv_field_count; field++) {
        for (int i = 0; (field->stages & stage) && i < field->count; i++) {
            uint32_t value = (uint32_t)smv_field_value(record, field, i);
            for (int byte = 0; byte < field->bytes; byte++, value >>= 8)
                crc = add_byte(crc, (unsigned)value);
        }
    }
    return crc;
}

static void check_record(smv_player *player, const smv_frame *record)
{
    smv_source *checksums = (smv_source *)player->context + CHECKSUMS;
    for (unsigned stage = 1; stage <= SMV_STAGE_DECISION; stage <<= 1) {
        if (player->model->stages & stage) {
            uint16_t crc = add_stage(0, record, stage);
            if (checksums->next(checksums->context) != (uint8_t)(crc >> 8) ||
                checksums->next(checksums->context) != (uint8_t)crc)
                smv_fail(&player->report, "its checksum differs", smv_stage_name(stage));
        }
    }
}

static void check_decision(smv_player *player, const smv_decision *decision)
{
    smv_expect_decision(&player->report, (smv_source *)player->context + OUTPUT, decision);
}

void smv_play_against_checksums(smv_player *player, smv_source checksums, smv_source output)
{
    smv_source expected[2];
    expected[CHECKSUMS] = checksums;
    expected[OUTPUT] = output;
    player->on_record = check_record;
    player->on_decision = check_decision;
    player->context = expected;
    smv_play(player);
    player->context = NULL;
    if (checksums.next(checksums.context) != SMV_END || output.next(output.context) != SMV_END)
        smv_fail(&player->report, "the core gave too few frames", NULL);
}
