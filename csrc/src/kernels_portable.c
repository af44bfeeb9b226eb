#include "kernels_portable.h"

#define SMV_TABLE smv_portable_kernels
#define SMV_TABLE_NAME "portable"
#define SMV_KERNEL(name) portable_##name
#include "kernel_table.h"
