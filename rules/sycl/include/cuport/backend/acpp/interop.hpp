// Native streams, of which the CPU has none.
#pragma once

#include <cuport/base.hpp>

namespace cuport::backend {

inline bool runs_cuda(const sycl::device&) { return false; }
inline bool runs_hip(const sycl::device&) { return false; }
inline void* native_stream(const sycl::queue&) { return nullptr; }
inline void hand_over(sycl::queue&) {}

} // namespace cuport::backend
