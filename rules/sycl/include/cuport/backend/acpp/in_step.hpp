// The threads of a block take turns.
#pragma once

#error                                                                                             \
    "With AdaptiveCpp no warp runs in step, which volatile memory or __threadfence_block may need."
