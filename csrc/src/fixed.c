/* The one copy of each primitive, for the calls that a compiler does not inline. */
#define SMV_INLINE extern inline
#include "fixed.h"
