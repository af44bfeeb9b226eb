/* The outcome of a self-test or a replay. */
#ifndef SMV_REPORT_H
#define SMV_REPORT_H

#include <stdint.h>

typedef struct {
    const char *problem; /* NULL on a pass */
    const char *kernels;
    int32_t frames, decisions; /* that were right, so also the index of a wrong one */
    const char *stage;         /* where the problem is; NULL if in none */
    const char *value;         /* the value that differs, if known; the rest then describe it */
    int index;                 /* -1 unless it is in an array */
    int32_t got, expected;
} smv_report;

#endif
