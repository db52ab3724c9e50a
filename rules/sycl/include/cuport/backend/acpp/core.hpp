// What every source needs of AdaptiveCpp: nvcc's dialect, the running work-item, and in-order
// queues.
#pragma once

#if !defined(__ACPP_ENABLE_LLVM_SSCP_TARGET__) || defined(__ACPP_ENABLE_OMPHOST_TARGET__) ||       \
    !defined(__PIC__) || defined(__PIE__) || __is_identifier(__FUNCDNAME__)
#error                                                                                             \
    "AdaptiveCpp needs the flags that cuport's build files give it, and the generic target alone."
#endif

#if __FINITE_MATH_ONLY__
#error "AdaptiveCpp would apply the host's -ffast-math to kernels too."
#endif

#pragma clang diagnostic ignored "-Wc++11-narrowing"
#pragma clang diagnostic ignored "-Wreserved-user-defined-literal"
#ifdef CUPORT_NO_FMA // --fmad=false
#pragma clang fp contract(off)
#endif

#include <sycl/sycl.hpp>

// The standard headers that the library counts on SYCL's to bring.
#include <bit>
#include <map>
#include <optional>
#include <unordered_map>
#include <utility>

#undef SYCL_EXTERNAL // in a spelling that may follow `extern`
#define SYCL_EXTERNAL __attribute__((annotate("hipsycl_sscp_outlining")))

#define CUPORT_UNOPTIMISED_BEGIN
#define CUPORT_UNOPTIMISED_END
#define CUPORT_PROCESS_WIDE [[gnu::visibility("default")]]

// AdaptiveCpp's `sycl` only borrows its names, so those that these headers declare in it come
// first.
#include <cuport/backend/acpp/atomic.hpp>
#include <cuport/backend/acpp/group.hpp>
#include <cuport/backend/acpp/math.hpp>
#include <cuport/backend/acpp/turns.hpp>
#include <cuport/backend/acpp/usm.hpp>

#include <cuport/backend/acpp/no_device_pass.hpp>

namespace cuport::backend {

// AdaptiveCpp would print warnings into the program's output, and hold work back until a wait.
[[gnu::constructor(101)]] static void choose_settings() {
  ::setenv("ACPP_DEBUG_LEVEL", "1", false);
  ::setenv("ACPP_RT_MAX_CACHED_NODES", "0", false);
}

inline bool repeat() { return false; }

// Warps, local variables and device variables are written for the CPU alone.
inline sycl::device best_device() { return sycl::device(sycl::cpu_selector_v); }

sycl::queue make_queue(const sycl::context& context, const sycl::device& device, auto... more) {
  using namespace sycl::property::queue;
  auto rethrow = [](sycl::exception_list errors) { std::rethrow_exception(*errors.begin()); };
  return sycl::queue(context, device, rethrow, {in_order(), enable_profiling(), more...});
}

} // namespace cuport::backend
