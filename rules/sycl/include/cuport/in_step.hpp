// Says that a source counts on the threads of a warp running in step, with no call between them.
#pragma once

#ifdef __ADAPTIVECPP__
#error                                                                                             \
    "With AdaptiveCpp no warp runs in step, which volatile memory or __threadfence_block may need."
#endif
