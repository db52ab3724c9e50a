// What dispatch and recursion need of the compiler.
#pragma once

#include <cuport/backend/dpcpp/launch.hpp>
#include <cuport/backend/shared/keys.hpp>

namespace cuport::backend {

// A number for a type, the same on the host and on each device.
template <class T> constexpr unsigned long long key_of = hash(__builtin_sycl_unique_stable_name(T));

template <class Result, class Body> constexpr Result run(Body& body) { return body(); }

// Every back end has a stack, but DPC++ refuses a circle of calls. It does not follow this one.
template <class Result, class Body> constexpr Result call_unseen(Body&& body) {
  constexpr Result (*callee)(Body&) = run<Result, Body>;
  return callee(body);
}

// The same for a call that may well lie on a circle. Intel's CPU device hands a function that calls
// itself no ids and no local memory, so each circle keeps two functions.
template <class Result, int Steps = 2, class Body>
#ifdef __SPIR__
[[gnu::noinline]]
#endif
Result call_again(Body&& body) {
  if constexpr (Steps > 1)
    return backend::call_again<Result, Steps - 1>(std::move(body));
  else
    return backend::call_unseen<Result>(std::move(body));
}

// NVIDIA's hardware stops a kernel that overruns its stack.
#ifdef __NVPTX__
constexpr bool guards_stack = true;
#else
constexpr bool guards_stack = false;
#endif

} // namespace cuport::backend

// A virtual destructor that other sources call comes with a deleting form, which no kernel runs.
#ifdef __SYCL_DEVICE_ONLY__
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Winline-new-delete"
inline void operator delete(void*, size_t) noexcept {}
inline void operator delete(void*, size_t, std::align_val_t) noexcept {}
#pragma clang diagnostic pop
#endif

// DPC++ cannot write a class's table for AMD. It leaves that to the source that defines the first
// virtual function, so there each class starts with one that nobody defines.
#ifdef __AMDGCN__
#define CUPORT_WITHOUT_TABLE(...) virtual void cuport_table(__VA_ARGS__*);
#else
#define CUPORT_WITHOUT_TABLE(...)
#endif
