// A launch that holds its arguments itself, so that a graph can keep it.
#pragma once

#include <cuport/launch.hpp>

namespace cuport::detail {

struct kept_launch {
  struct alignas(64) chunk {
    char bytes[64];
  };
  launch how;
  std::vector<chunk> call = std::vector<chunk>(how.call_size / sizeof(chunk) + 1);

  static kept_launch of(const launch& passing) {
    kept_launch kept{passing};
    ::memcpy(kept.call.data(), passing.call, passing.call_size);
    return kept;
  }

  void operator()(sycl::queue& queue) const {
    how.submit(queue, how.grid, how.block, how.local_bytes, call.data());
  }
};

} // namespace cuport::detail
