// Leads from any function to the local memory that the launch asked for.
#pragma once

#pragma clang system_header // allows sycl_global_var

#include <cuport/backend/dpcpp/work_item.hpp>

#include <sycl/ext/oneapi/work_group_static.hpp>

namespace cuport::backend {

template <class Program>
  requires true
inline constexpr bool uses_dynamic_local<Program> = true;

#if defined(__NVPTX__) || defined(__AMDGCN__)
// These targets place an array of unknown size at the start of a kernel's only local accessor.
extern "C" __attribute__((sycl_global_var, address_space(3), aligned(128))) char cuport_dynamic[];

inline void* dynamic_local_bytes() { return (void*)cuport_dynamic; }

template <class Accessor> void publish(const Accessor& memory) {
  // Without a use, the accessor would be dropped from the kernel's arguments.
  asm volatile("" ::"r"(unsigned(size_t(&memory[0]))));
}
#elif defined(__SYCL_DEVICE_ONLY__)
using local_pointer = __attribute__((opencl_local)) char*;
inline sycl::ext::oneapi::experimental::work_group_static<local_pointer> dynamic_local_start;

inline void* dynamic_local_bytes() {
  return __builtin_assume_aligned((char*)*&dynamic_local_start, 16);
}

// Every work-item stores the same value, so none has to wait for another.
template <class Accessor> void publish(const Accessor& memory) {
  dynamic_local_start =
      (local_pointer)memory.template get_multi_ptr<sycl::access::decorated::yes>().get();
}
#else
inline void* dynamic_local_bytes() { return nullptr; }
template <class Accessor> void publish(const Accessor&) {}
#endif

template <class Program> struct dynamic_local_memory {
  struct alignas(16) chunk {
    char bytes[16];
  };
  sycl::local_accessor<chunk> memory;

  dynamic_local_memory(size_t bytes, sycl::handler& handler)
      : memory((bytes + sizeof(chunk) - 1) / sizeof(chunk), handler) {}
  void enter() const { backend::publish(memory); }
};

} // namespace cuport::backend
