// Turns a call into a SYCL kernel, and submits it.
#pragma once

#include <cuport/base.hpp>
#include <cuport/dims.hpp>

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

// What a SPIR kernel's launch leaves for shape.hpp and dynamic_local.hpp.
using block_shape = std::array<unsigned, 3>;
inline extension::work_group_static<block_shape> launched_shape;
inline extension::work_group_static<__attribute__((opencl_local)) char*> dynamic_local_start;

// A submission is compiled once for all kernels. It makes no event, which would cost more.
using add_kernel = void(sycl::handler&, sycl::nd_range<3>, void* kernel, size_t bytes);
inline void (*before_kernel)(sycl::queue&, add_kernel*, void*, sycl::range<3>); // See variable.hpp.
[[gnu::noinline]] inline void submit(sycl::queue& queue, add_kernel* add, void* kernel, dims grid,
                                     dims block, size_t bytes) {
  sycl::range<3> groups(grid.z, grid.y, grid.x), local(block.z, block.y, block.x);
  before_kernel ? before_kernel(queue, add, kernel, local) : void();
  extension::submit(queue, [&](sycl::handler& h) { add(h, {groups * local, local}, kernel, bytes); });
}

template <class K> void start(sycl::queue& queue, K kernel, dims grid, dims block, size_t bytes) {
  using namespace sycl::detail;
  auto add = [](sycl::handler& handler, sycl::nd_range<3> range, void* kernel, size_t bytes) {
    if constexpr (std::is_class_v<decltype(K::memory)>)
      static_cast<K*>(kernel)->memory = {(bytes + 15) / 16, handler};
    handler.parallel_for(range, *static_cast<K*>(kernel));
  };
  if (!repeat(getKernelName<K>(), getKernelParamDesc<K>, getKernelNumParams<K>(),
              std::hash<sycl::queue>()(queue), (void*)&kernel, &grid, &block))
    backend::submit(queue, add, &kernel, grid, block, bytes);
}

template <class Call, bool Dynamic, class... Needs> struct entry_point {
  static constexpr unsigned max_threads = 1024;
  Call call;
  std::conditional_t<Dynamic, sycl::local_accessor<sycl::uint4>, bool> memory = {};
  void operator()(sycl::nd_item<3>) const { run({}); }

  // Every work-item stores the same values, so none has to wait for another.
  [[gnu::always_inline]] void run([[maybe_unused]] block_shape shape) const {
#if defined(__SPIR__)
    launched_shape = shape;
    if constexpr (Dynamic)
      dynamic_local_start = (__attribute__((opencl_local)) char*)&memory[0];
    call();
#elif defined(__SYCL_DEVICE_ONLY__)
    if constexpr (Dynamic) // Without a use, the accessor would be dropped.
      asm volatile("" ::"r"(unsigned(size_t(&memory[0]))));
    call();
#endif
  }

  static void submit(sycl::queue& queue, dims grid, dims block, size_t bytes, const void* call) {
    backend::start(queue, entry_point{*static_cast<const Call*>(call)}, grid, block, bytes);
  }
};

} // namespace cuport::backend
