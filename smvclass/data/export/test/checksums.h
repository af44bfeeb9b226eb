/* A check for small boards: two bytes for each stage of each frame stand for its values. */
#ifndef SMV_CHECKSUMS_H
#define SMV_CHECKSUMS_H

#include "player.h"

/* `checksums` holds the CRC-16/XMODEM of each row of the stages' .out files, frame by frame, high
 * byte first. `output` holds output.out itself. */
void smv_play_against_checksums(smv_player *player, smv_source checksums, smv_source output);

#endif
