/* Checks the exported model and the core as your compiler built them. It needs no files, heap or
 * stdio: link selftest.c, checksums.c, player.c and values.c. */
#ifndef SMV_SELFTEST_H
#define SMV_SELFTEST_H

#include "report.h"

#ifdef __cplusplus
extern "C" {
#endif

/* It passed if `problem` is NULL. One call at a time: its memory is static. */
smv_report smv_selftest(void);

#ifdef __cplusplus
}
#endif

#endif
