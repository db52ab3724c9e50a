// Kernels on the CPU reach all of the host's memory, so nothing needs pinning or placing.
#pragma once

#include <cuport/base.hpp>

namespace cuport::backend {

inline void pin(const sycl::queue&, void*, size_t, unsigned) {}
inline void unpin(const sycl::queue&, void*) {}
inline void* map_pinned(const sycl::device&, void* pointer) { return pointer; }
inline void advise(const sycl::device&, const void*, size_t, int, bool) {}

} // namespace cuport::backend
