// Local memory that a function can reach without a parameter.
#pragma once

#include <cuport/backend/dpcpp/work_item.hpp>

namespace cuport::backend {

// Each instance of this function has memory of its own, however often it is called.
template <size_t Bytes, size_t Alignment, class Tag> void* local_bytes() {
  struct alignas(Alignment) bytes {
    unsigned char data[Bytes];
  };
  return sycl::ext::oneapi::group_local_memory_for_overwrite<bytes>(nd_item().get_group())->data;
}

} // namespace cuport::backend
