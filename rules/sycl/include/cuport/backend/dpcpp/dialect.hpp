// What nvcc only warns of, and clang would refuse.
#pragma once

#pragma clang diagnostic ignored "-Wc++11-narrowing"
#pragma clang diagnostic ignored "-Wreserved-user-defined-literal"

// CUDA programs read and write any data through vector pointers, and nvcc lets them.
#define CUPORT_MAY_ALIAS [[gnu::may_alias]]

// For a parameter that some lanes never set, as when one lane's value goes to all. Without it the
// compiler takes the branch that sets the value to be taken by every lane.
#define CUPORT_MAY_BE_UNSET [[clang::maybe_undef]]
