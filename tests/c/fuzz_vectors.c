/* The input is a whole vector set: each file follows "\n@@", its name and a space. */
#define _GNU_SOURCE
#include "check.h"
#include "replay.h"

#include <string.h>

#define MARK "\n@@"

typedef struct {
    const uint8_t *data;
    size_t size;
} archive;

static FILE *open_in_archive(void *context, const char *name, const char *mode)
{
    const archive *set = context;
    char heading[64];
    size_t length = (size_t)snprintf(heading, sizeof heading, MARK "%s ", name);
    uint8_t *start = memmem(set->data, set->size, heading, length);
    if (!start)
        return NULL;
    start += length;
    size_t rest = set->size - (size_t)(start - set->data);
    const uint8_t *end = memmem(start, rest, MARK, strlen(MARK));
    return fmemopen(start, end ? (size_t)(end - start) : rest, mode);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    archive set = {data, size};
    smv_folder folder = {open_in_archive, &set};
    smv_report report = smv_replay(&folder, NULL, 0);
    CHECK(report.problem || report.frames > 0);
    return 0;
}
