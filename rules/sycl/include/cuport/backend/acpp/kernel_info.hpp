// AdaptiveCpp tells nothing of a compiled kernel, so all get what a CPU allows.
#pragma once

#include <cuport/backend/acpp/device_info.hpp>
#include <cuport/backend/acpp/kernel_id.hpp>

namespace cuport::backend {

struct compiled_kernel {
  compiled_kernel(sycl::queue&, sycl::kernel_id) {}

  size_t max_threads() const { return 1024; }
  // Never defined, so that the linker says this.
  size_t private_bytes() const asm("AdaptiveCpp_cannot_tell_the_attributes_of_a_kernel");
  int registers() const { return 32; } // Programs divide by it.
  size_t static_local_bytes() const { return 0; }
  void allow_dynamic_local(int) const {}
  int resident_groups(size_t, size_t) const { return 1; } // a core runs one to its end
};

} // namespace cuport::backend
