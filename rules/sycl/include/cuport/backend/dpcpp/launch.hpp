// Turns a call into a SYCL kernel, and submits it.
#pragma once

#include <cuport/base.hpp>
#include <cuport/dims.hpp>

#ifndef CUPORT_SUB_GROUP_SIZE
#define CUPORT_SUB_GROUP_SIZE 32 // for kernels with warps on SPIR devices; 64 is there for tests
#endif
// A kernel that stayed a function of its own would not know its pointers to be global ones.
#define CUPORT_INLINE_CALL [[clang::always_inline]]

namespace cuport::backend {

constexpr unsigned long long hash(const char* text, unsigned long long seed = 1) {
  for (; *text; ++text)
    seed = (seed ^ *text) * 1099511628211u;
  return seed;
}

// DPC++ names kernels by their types, and would take two files' internal kernels for one.
[[maybe_unused]] static char file_marker;
constexpr auto file_id = hash(__builtin_sycl_unique_stable_id(file_marker));

// Where a SPIR kernel's dynamic local memory starts.
inline extension::work_group_static<__attribute__((opencl_local)) char*> dynamic_local_start;

template <class Call, bool Dynamic, unsigned Lanes> struct entry_point {
  Call call;
  block_shape shape;
  std::conditional_t<Dynamic, sycl::local_accessor<sycl::uint4>, bool> memory;

  // Every work-item stores the same values, so none has to wait for another.
  void operator()(sycl::nd_item<3>) const {
#if defined(__SPIR__)
    launched_shape = Lanes ? shape : block_shape();
    if constexpr (Dynamic)
      dynamic_local_start = (__attribute__((opencl_local)) char*)&memory[0];
    call();
#elif defined(__SYCL_DEVICE_ONLY__)
    if constexpr (Dynamic) // Without a use, the accessor would be dropped.
      asm volatile("" ::"r"(unsigned(size_t(&memory[0]))));
    call();
#endif
  }

  auto get(extension::properties_tag) const {
    using namespace extension;
#if defined(__SPIR__)
    if constexpr (Lanes != 0)
      return properties{sub_group_size<std::max<unsigned>(Lanes, CUPORT_SUB_GROUP_SIZE)>};
    else
#elif defined(__NVPTX__)
    if constexpr (Call::needs::threads != 0)
      return properties{max_linear_work_group_size<Call::needs::threads>};
    else
#endif
      return properties{};
  }
};

template <class> inline constexpr unsigned header_lanes = 0; // warp.hpp switches it on
// Makes no event, which would cost more than a small kernel.
template <class Call, bool Dynamic,
          unsigned Lanes = Call::needs::lanes ? Call::needs::lanes : header_lanes<Call>>
void submit(sycl::queue& queue, dims grid, dims block, size_t bytes, const void* call) {
  if (Lanes == 64 && !queue.get_device().is_cpu())
    return backend::submit<Call, Dynamic, std::min(Lanes, 32u)>(queue, grid, block, bytes, call);
  sycl::range<3> groups(grid.z, grid.y, grid.x), local(block.z, block.y, block.x);
  entry_point<Call, Dynamic, Lanes> kernel{*static_cast<const Call*>(call), {}, {}};
  if (Lanes && local.size() != block.x && queue.get_backend() != sycl::backend::ext_oneapi_cuda &&
      queue.get_backend() != sycl::backend::ext_oneapi_hip)
    kernel.shape = {block.z, block.y, block.x}, local = {1, 1, local.size()};
  extension::submit(queue, [&](sycl::handler& handler) {
    if constexpr (Dynamic)
      kernel.memory = {(bytes + 15) / 16, handler};
    handler.parallel_for(sycl::nd_range<3>(groups * local, local), kernel);
  });
}

} // namespace cuport::backend
