/* Which stages this build holds. */
#ifndef SMV_CONFIG_H
#define SMV_CONFIG_H

#include "smvclass.h"

#ifndef SMV_BUILT_STAGES
#define SMV_BUILT_STAGES 0x7FFF
#endif

/* True if any of `stages` is built. */
#define SMV_HAS(stages) (((SMV_BUILT_STAGES) & (stages)) != 0)

#endif
