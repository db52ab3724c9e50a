// Device memory for a call's own use.
#pragma once

#include <cuport/base.hpp>

#include <deque>
#include <mutex>

namespace cuport::detail {

// The driver takes longer to allocate than most algorithms run, so the latest blocks are kept.
class spare_blocks {
public:
  static constexpr size_t alignment = 256;

  struct block {
    sycl::context context;
    sycl::device device;
    size_t size;
    void* start;
  };

  block take(sycl::queue& queue, size_t size) {
    std::lock_guard lock(mutex);
    block wanted = {queue.get_context(), queue.get_device(), std::max(size, least_size), nullptr};
    for (auto it = kept.begin(); it != kept.end(); ++it)
      if (it->size >= size && it->context == wanted.context && it->device == wanted.device) {
        wanted = *it;
        kept.erase(it);
        return wanted;
      }
    keep_at_most(0);
    room = wanted.device.get_info<sycl::info::device::global_mem_size>() / share_of_memory;
    wanted.start = sycl::aligned_alloc_device(alignment, wanted.size, queue);
    if (!wanted.start)
      throw std::bad_alloc();
    return wanted;
  }

  void give_back(const block& used) {
    std::lock_guard lock(mutex);
    kept.push_back(used);
    keep_at_most(room);
  }

private:
  static constexpr size_t least_size = 64 << 10, share_of_memory = 256;

  void keep_at_most(size_t bytes) {
    std::erase_if(kept, [&](const block& it) {
      if (it.size > bytes)
        return sycl::free(it.start, it.context), true;
      return bytes -= it.size, false;
    });
  }

  std::mutex mutex;
  std::deque<block> kept;
  size_t room = 0;
};

CUPORT_PROCESS_WIDE inline spare_blocks& spares() {
  static spare_blocks& all = *new spare_blocks; // SYCL may end before a destructor would run.
  return all;
}

// Uninitialised device memory. Its end waits for the queue.
template <class T> class scratch {
public:
  static_assert(alignof(T) <= spare_blocks::alignment);

  scratch(sycl::queue& queue, size_t count)
      : queue(queue), memory(spares().take(queue, count * sizeof(T))) {}
  scratch(const scratch&) = delete;
  ~scratch() {
    queue.wait();
    spares().give_back(memory);
  }
  T* get() const { return static_cast<T*>(memory.start); }

private:
  sycl::queue& queue;
  spare_blocks::block memory;
};

} // namespace cuport::detail
