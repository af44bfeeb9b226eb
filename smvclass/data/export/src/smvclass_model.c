/* The exported model's data. Written by `smvclass export`. */
/* clang-format off */
#include "../include/smvclass_model.h"

/* Kernels that load several weights at once are faster on aligned ones. */
#ifdef __GNUC__
#define ALIGNED __attribute__((aligned(4)))
#else
#define ALIGNED
#endif

@ARRAYS@const smv_model smv_exported_model = @MEMBERS@;
