// What nvcc only warns of, and clang would refuse.
#pragma once

#pragma clang diagnostic ignored "-Wc++11-narrowing"
#pragma clang diagnostic ignored "-Wreserved-user-defined-literal"

// CUDA programs read and write any data through vector pointers, and nvcc lets them.
#define CUPORT_MAY_ALIAS [[gnu::may_alias]]
