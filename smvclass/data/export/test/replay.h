/* Replays a whole vector set, with its own model, and compares every value. */
#ifndef SMV_REPLAY_H
#define SMV_REPLAY_H

#include "report.h"

#include <stdio.h>

/* Opens one of a set's files by its name, or gives NULL. */
typedef struct {
    FILE *(*open)(void *context, const char *name, const char *mode);
    void *context;
} smv_folder;

/* With `dump`, it writes the core's values there as STAGE.out files, and compares nothing. */
smv_report smv_replay(const smv_folder *set, const smv_folder *dump, int portable);

#endif
