// Floating-point expressions as nvcc treats them, whatever the compiler's default is: never
// reordered, and in device code a multiply fuses with an add even across statements.
// CUPORT_FAST_MATH stands for --use_fast_math, and CUPORT_NO_FMA for --fmad=false.
#pragma once

#ifndef CUPORT_FAST_MATH
#pragma clang fp reassociate(off) reciprocal(off)
#endif

#if defined(CUPORT_NO_FMA)
#pragma clang fp contract(off)
#elif defined(__SYCL_DEVICE_ONLY__)
#pragma clang fp contract(fast)
#endif

// At the start of a block: each operation in it is rounded on its own.
#define CUPORT_EXACT_FP _Pragma("clang fp reassociate(off) reciprocal(off) contract(off)")
