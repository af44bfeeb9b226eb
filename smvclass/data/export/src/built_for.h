/* Leaves out what the exported model does not need. Written by `smvclass export`.
 * Compile with -DSMV_BUILT_STAGES=0x7FFF for a core that can run any model. */
/* clang-format off */
#ifndef SMV_BUILT_STAGES
#define SMV_BUILT_STAGES @STAGES@
#define SMV_BUILT_HOP_SAMPLES @HOP_SAMPLES@
#define SMV_BUILT_CEPSTRAL_ORDER @CEPSTRAL_ORDER@
#endif
