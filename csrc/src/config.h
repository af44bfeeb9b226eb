/* What this build holds. A firmware build narrows each switch to its model, to save flash. */
#ifndef SMV_CONFIG_H
#define SMV_CONFIG_H

#include "smvclass.h"

#ifndef SMV_BUILT_STAGES
#define SMV_BUILT_STAGES 0x7FFF
#endif

/* The shortest hop of the spectrum: 160 leaves out the 25 ms window. */
#ifndef SMV_BUILT_HOP_SAMPLES
#define SMV_BUILT_HOP_SAMPLES 80
#endif

/* The highest cepstral order: each takes a row of the DCT. */
#ifndef SMV_BUILT_CEPSTRAL_ORDER
#define SMV_BUILT_CEPSTRAL_ORDER 16
#endif

/* True if any of `stages` is built. */
#define SMV_HAS(stages) (((SMV_BUILT_STAGES) & (stages)) != 0)

#endif
