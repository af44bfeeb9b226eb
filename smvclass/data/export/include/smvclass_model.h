/* The exported model. Written by `smvclass export`.
 *
 *     static smv_state state;
 *     static int16_t memory[SMV_MODEL_WORDS(0)];
 *     smv_init(&state, &smv_exported_model, 0, memory, SMV_MODEL_WORDS(0));
 */
/* clang-format off */
#ifndef SMVCLASS_MODEL_H
#define SMVCLASS_MODEL_H

#include "smvclass.h"

#ifdef __cplusplus
extern "C" {
#endif

#define SMV_MODEL_DESCRIPTION @DESCRIPTION@

/* @STAGE_NAMES@ */
#define SMV_MODEL_STAGES @STAGES@

/* smv_memory_words() as a constant expression. */
#define SMV_MODEL_WORDS(lookahead_ms) (@WORDS@u + (lookahead_ms) / SMV_FRAME_MS * @FRAME_WORDS@u)

extern const smv_model smv_exported_model;

#ifdef __cplusplus
}
#endif

#endif
