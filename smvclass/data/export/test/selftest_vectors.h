/* The set in vectors/, as the self-test takes it. Written by `smvclass export`. */
/* clang-format off */
#include <stdint.h>

#define SELFTEST_LOOKAHEAD_MS @LOOKAHEAD_MS@

static const uint8_t selftest_control[] =
@CONTROL@;

@SELFTEST_ARRAYS@
