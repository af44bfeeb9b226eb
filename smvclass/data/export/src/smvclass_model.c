/* The exported model's data. Written by `smvclass export`. */
#include "../include/smvclass_model.h"

@ARRAYS@const smv_model smv_exported_model = @MEMBERS@;
