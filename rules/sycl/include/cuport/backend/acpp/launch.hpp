// Turns a call into a SYCL kernel, and submits it.
#pragma once

#include <cuport/base.hpp>
#include <cuport/dims.hpp>

#define CUPORT_INLINE_CALL

namespace cuport::backend {

constexpr unsigned long long hash(std::string_view text) {
  unsigned long long sum = 1;
  for (char letter : text)
    sum = (sum ^ letter) * 1099511628211u;
  return sum;
}

// A number for a type. Only the linker's name tells all instances of a template apart.
template <class T> constexpr auto hash_name() { return hash(__FUNCDNAME__); }
template <class T> constexpr unsigned long long key_of = hash_name<T>();

// Two folders may each compile a `main.cpp`, hence the time.
constexpr auto file_id = hash(__BASE_FILE__ __TIME__);

template <class Call, bool Dynamic, class... Needs> struct entry_point {
  static constexpr unsigned max_threads = 1024;

  // As bytes, since AdaptiveCpp passes each member by itself, and so loses what is between them.
  alignas(Call) alignas(8) unsigned long long words[(sizeof(Call) + 7) / 8];
  unsigned shape[3];

  void operator()(sycl::nd_item<3>) const {
    turns& block = *cuport_begin_turns(shape, __builtin_frame_address(0));
    do {
      // Each thread may change its own arguments.
      alignas(Call) unsigned char own[sizeof(Call)];
      __builtin_memcpy(own, words, sizeof own);
      (*reinterpret_cast<const Call*>(own))();
    } while (!block.has_waited && block.step());
    if (block.has_waited)
      cuport_meet(block, {turns::end, 0});
    block.is_running = false;
  }

  static void submit(sycl::queue& queue, dims grid, dims block, size_t bytes, const void* call) {
    entry_point kernel = {{}, {block.z, block.y, block.x}};
    ::memcpy(kernel.words, call, sizeof(Call));
    queue.submit([&](sycl::handler& handler) {
      sycl::local_accessor<char> dynamic_local(bytes, handler);
      handler.parallel_for(sycl::nd_range<3>({grid.z, grid.y, grid.x}, {1, 1, 1}), kernel);
    });
  }
};

} // namespace cuport::backend
