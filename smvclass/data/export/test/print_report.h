/* A report as a line of text, for targets that have printf. */
#ifndef SMV_PRINT_REPORT_H
#define SMV_PRINT_REPORT_H

#include "report.h"

#include <stdio.h>
#include <string.h>

/* Returns the exit status for it. */
static int smv_print_report(const char *name, const smv_report *report)
{
    if (!report->problem) {
        printf("PASS %s: %ld frames, %s kernels\n", name, (long)report->frames, report->kernels);
        return 0;
    }
    printf("FAIL %s: ", name);
    if (report->stage)
        printf("frame %ld, stage %s",
               (long)(strcmp(report->stage, "output") == 0 ? report->decisions : report->frames),
               report->stage);
    if (report->value) {
        printf(report->index < 0 ? ", %s" : ", %s[%d]", report->value, report->index);
        printf(": got %ld, expected %ld\n", (long)report->got, (long)report->expected);
    } else {
        printf("%s%s\n", report->stage ? ": " : "", report->problem);
    }
    return 1;
}

#endif
