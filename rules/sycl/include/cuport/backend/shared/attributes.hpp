// What some declarations and blocks must tell the compiler.
#pragma once

// CUDA programs read and write any data through vector pointers, and nvcc lets them.
#define CUPORT_MAY_ALIAS [[gnu::may_alias]]

// For a parameter that some lanes never set, as when one lane's value goes to all. Without it the
// compiler takes the branch that sets the value to be taken by every lane.
#define CUPORT_MAY_BE_UNSET [[clang::maybe_undef]]
// In a method, for the next parameter: the compiler counts `this`, and looks one place too far.
#define CUPORT_AFTER_UNSET CUPORT_MAY_BE_UNSET

// At the start of a block: each operation in it is rounded on its own.
#define CUPORT_EXACT_FP _Pragma("clang fp reassociate(off) reciprocal(off) contract(off)")

// Before a loop. SPIR is left to the device's own compiler, since the CPU's would take seconds.
#ifdef __SPIR__
#define CUPORT_UNROLL
#else
#define CUPORT_UNROLL _Pragma("unroll")
#endif

// A definition that several files may hold, and that is kept even if none of them calls it.
#define CUPORT_ONE_OF_MANY [[gnu::weak]]
