// AdaptiveCpp takes every pointer on the CPU for a host allocation, but CUDA's rules for copies
// depend on the kind. So these functions keep a list.
#pragma once

#include <sycl/sycl.hpp>

#include <map>

namespace cuport::backend {

class allocation_list {
public:
  struct entry {
    size_t bytes;
    sycl::usm::alloc kind;
  };

  void* add(size_t alignment, size_t bytes, sycl::usm::alloc kind) {
    void* memory = nullptr;
    if (bytes == 0 || ::posix_memalign(&memory, std::max<size_t>(alignment, 256), bytes) != 0)
      return nullptr;
    std::lock_guard lock(mutex);
    all[uintptr_t(memory)] = {bytes, kind};
    return memory;
  }

  void remove(void* memory) {
    std::lock_guard lock(mutex);
    if (memory && all.erase(uintptr_t(memory)) == 0)
      throw sycl::exception(sycl::errc::invalid, "no allocation starts at this pointer");
    ::free(memory);
  }

  // The part of its allocation that starts at the pointer.
  entry rest(const void* pointer) {
    std::lock_guard lock(mutex);
    if (auto found = all.lower_bound(uintptr_t(pointer)); found != all.end())
      if (size_t offset = uintptr_t(pointer) - found->first; offset < found->second.bytes)
        return {found->second.bytes - offset, found->second.kind};
    return {SIZE_MAX, sycl::usm::alloc::unknown};
  }

private:
  std::mutex mutex;
  std::map<uintptr_t, entry, std::greater<>> all;
};

CUPORT_PROCESS_WIDE inline allocation_list& usm() {
  static allocation_list& list = *new allocation_list;
  return list;
}

inline void require_room(const void* pointer, size_t bytes) {
  if (usm().rest(pointer).bytes < bytes)
    throw sycl::exception(sycl::errc::invalid, "INVALID_VALUE: the range leaves its allocation");
}

inline void memcpy(sycl::queue& queue, void* to, const void* from, size_t bytes) {
  require_room(to, bytes), require_room(from, bytes);
  if (bytes != 0)
    queue.memcpy(to, from, bytes);
}

inline void memset(sycl::queue& queue, void* to, int value, size_t bytes) {
  require_room(to, bytes);
  if (bytes != 0)
    queue.memset(to, value, bytes);
}

} // namespace cuport::backend

// There is one device, so a queue or a context among the arguments adds nothing.
namespace sycl {

#define CUPORT_ALLOCATORS(kind)                                                                    \
  template <class T = void>                                                                        \
  T* aligned_alloc_##kind(size_t alignment, size_t count, const auto&...) {                        \
    using element = std::conditional_t<std::is_void_v<T>, char, T>;                                \
    size_t bytes = count > SIZE_MAX / sizeof(element) ? 0 : count * sizeof(element);               \
    return static_cast<T*>(cuport::backend::usm().add(alignment, bytes, usm::alloc::kind));        \
  }                                                                                                \
  template <class T = void> T* malloc_##kind(size_t count, const auto&...) {                       \
    return sycl::aligned_alloc_##kind<T>(0, count);                                                \
  }
CUPORT_ALLOCATORS(device)
CUPORT_ALLOCATORS(host)
CUPORT_ALLOCATORS(shared)
#undef CUPORT_ALLOCATORS

inline void* aligned_alloc(size_t alignment, size_t bytes, const queue&, usm::alloc kind) {
  return cuport::backend::usm().add(alignment, bytes, kind);
}
inline void* aligned_alloc(size_t alignment, size_t bytes, const device&, const context&,
                           usm::alloc kind) {
  return cuport::backend::usm().add(alignment, bytes, kind);
}

void free(void* memory, const auto&) { cuport::backend::usm().remove(memory); }

inline usm::alloc get_pointer_type(const void* pointer, const context&) {
  return cuport::backend::usm().rest(pointer).kind;
}

} // namespace sycl
