// Turns a call into a SYCL kernel, and submits it.
#pragma once

#include <cuport/backend/dpcpp/file_id.hpp>
#include <cuport/backend/dpcpp/work_item.hpp>
#include <cuport/dims.hpp>

#define CUPORT_ALWAYS_INLINE [[gnu::always_inline]] inline

// A kernel that stayed a function of its own would not know its pointers to be global ones.
#define CUPORT_INLINE_CALL [[clang::always_inline]]

namespace cuport::backend {

#ifdef __SYCL_DEVICE_ONLY__
inline constexpr bool is_device_pass = true;
#else
inline constexpr bool is_device_pass = false;
#endif

template <class Program> struct dynamic_local_memory;

struct no_local_memory {
  no_local_memory(size_t, sycl::handler&) {}
  void enter() const {}
};

template <class Call, class Memory> struct entry_point {
  Call call;
  [[no_unique_address]] Memory memory;

  void operator()(sycl::nd_item<3>) const {
    if (!is_device_pass) // spares the host's optimiser a copy of every kernel
      return;
    memory.enter();
    call();
  }

  auto get(sycl::ext::oneapi::experimental::properties_tag) const {
    using namespace sycl::ext::oneapi::experimental;
#if defined(__SPIR__)
    if constexpr (uses_warps<Call>)
      return properties{sub_group_size<CUPORT_SUB_GROUP_SIZE>};
    else
#elif defined(__NVPTX__)
    if constexpr (Call::max_threads != 0)
      return properties{max_linear_work_group_size<Call::max_threads>};
    else
#endif
      return properties{};
  }
};

template <class Call>
using kernel_for =
    entry_point<Call, std::conditional_t<uses_dynamic_local<Call>, dynamic_local_memory<Call>,
                                         no_local_memory>>;

inline bool runs_spir(const sycl::queue& queue) {
  sycl::backend backend = queue.get_backend();
  return backend != sycl::backend::ext_oneapi_cuda && backend != sycl::backend::ext_oneapi_hip;
}

// See `true_local_range` for `with_shape`.
inline sycl::nd_range<3> make_range(dims grid, dims block, bool with_shape) {
  sycl::range<3> groups(grid.z, grid.y, grid.x), shape(block.z, block.y, block.x);
  if (!with_shape)
    return {groups * shape, shape};
  sycl::range<3> local =
      block.x % CUPORT_SUB_GROUP_SIZE ? sycl::range<3>(1, 1, shape.size()) : shape;
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wdeprecated-declarations"
  return {groups * local, local, shape};
#pragma clang diagnostic pop
}

// Makes no event, which would cost more than a small kernel.
template <class Call>
void submit(sycl::queue& queue, dims grid, dims block, size_t local_bytes, const void* call) {
  auto range = backend::make_range(grid, block, uses_warps<Call> && backend::runs_spir(queue));
  sycl::ext::oneapi::experimental::submit(queue, [&](sycl::handler& handler) {
    handler.parallel_for(range,
                         kernel_for<Call>{*static_cast<const Call*>(call), {local_bytes, handler}});
  });
}

template <class Call> sycl::kernel_id kernel_id() {
  return sycl::get_kernel_id<kernel_for<Call>>();
}

} // namespace cuport::backend
