// The heap of kernels. It takes no locks, since lanes that run in step cannot wait for each other.
#pragma once

#include <cuport/runtime/dynamic.hpp>

namespace cuport::detail {

struct device_heap {
  using word = unsigned long long;
  // The unit of the heap. One stands before each block, to describe it.
  struct alignas(16) cell {
    word first, count;
  };

  cell* cells;
  word* taken; // a bit for each cell
  word size, used, cursor;

  void* take(size_t bytes, size_t alignment) {
    if (bytes / sizeof(cell) >= size)
      return nullptr;
    word count = (bytes + std::max(alignment, sizeof(cell)) + sizeof(cell) - 1) / sizeof(cell);
    if (shared_word<word>(used).load() + count > size)
      return nullptr;
    // Work-items start at different places, so that most succeed at once.
    word start = shared_word<word>(cursor).fetch_add(count) % size,
         first = claim(start, size, count);
    if (first == size)
      first = claim(0, std::min(size, start + count), count);
    if (first == size)
      return nullptr;
    shared_word<word>(used).fetch_add(count);
    sycl::atomic_fence(sycl::memory_order::acq_rel, sycl::memory_scope::device);
    cell* block = cells + first + 1;
    block += -std::uintptr_t(block) % alignment / sizeof(cell);
    block[-1] = {first, count};
    return block;
  }

  void give_back(void* block) {
    auto [first, count] = static_cast<cell*>(block)[-1];
    sycl::atomic_fence(sycl::memory_order::acq_rel, sycl::memory_scope::device);
    release(first, first + count);
    shared_word<word>(used).fetch_sub(count);
    if (word end = shared_word<word>(cursor).load(); end % size == (first + count) % size)
      shared_word<word>(cursor).compare_exchange_strong(end, first);
  }

private:
  // The bits from `at` to `end`, as far as they lie in the word of `at`.
  static word bits(word at, word end) {
    return ~word(0) >> (64 - std::min(end - at, 64 - at % 64)) << at % 64;
  }

  void release(word at, word end) {
    for (; at < end; at = (at | 63) + 1)
      shared_word<word>(taken[at / 64]).fetch_and(~bits(at, end));
  }

  // Takes the first free run between two cells. Returns its start, or else `size`.
  word claim(word first, word end, word count) {
    for (word at = first; first + count <= end;) {
      shared_word<word> map(taken[at / 64]);
      word wanted = bits(at, first + count), seen = map.load();
      if (word clash = seen & wanted) {
        release(first, at);
        at = first = (at | 63) + 1 - sycl::clz(clash);
      } else if (map.compare_exchange_strong(seen, seen | wanted)) {
        if (at = (at | 63) + 1; at >= first + count)
          return first;
      }
    }
    return size;
  }
};

inline device_variable<device_heap> heap_state;

struct heap_preparation final : preparation {
  per_device<void*> memory = {};

  size_t wanted(const device_state& device) override {
    return settings_of(device).limits[limit::malloc_heap_size];
  }

  void prepare(stream_state& s, size_t bytes) override {
    void*& all = memory[s.device.index];
    size_t cells = bytes / sizeof(device_heap::cell), map_bytes = (cells / 128 + 1) * 16;
    s.queue.wait_and_throw();
    sycl::free(all, s.queue);
    all = sycl::aligned_alloc_device(256, map_bytes + bytes, s.queue);
    detail::require(all != nullptr, status::memory_allocation);
    s.queue.memset(all, 0, map_bytes);
    auto* first = (device_heap::cell*)((char*)all + map_bytes);
    detail::set_on(s, heap_state, device_heap{first, (device_heap::word*)all, cells, 0, 0});
  }
};
inline const heap_preparation& heaps_prepared = detail::observe(new heap_preparation);

} // namespace cuport::detail
