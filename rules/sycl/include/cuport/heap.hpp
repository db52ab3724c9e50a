// `malloc` and `new` in kernels, from a heap of `limit::malloc_heap_size` bytes on each device.
#pragma once

#include <cuport/runtime/device_heap.hpp>
#include <cuport/virtual_call.hpp>

// The host keeps its own heap, in functions that run on both.
namespace cuport::heap {

// For `new (cuport::heap::place) T`, which gives null if the heap is full.
inline constexpr struct place_t {
} place;

inline void* malloc(size_t bytes, size_t alignment = 16) {
  CUPORT_ON_DEVICE({ return detail::heap_state.get().take(bytes, alignment); })
  CUPORT_ELSE_ON_HOST(
      { return alignment <= 16 ? ::malloc(bytes) : ::aligned_alloc(alignment, bytes); })
}

inline void free(void* pointer) {
  CUPORT_ON_DEVICE({
    if (pointer)
      detail::heap_state.get().give_back(pointer);
  })
  CUPORT_ELSE_ON_HOST({ ::free(pointer); })
}

// What a kernel has in the place of `cuport::malloc` and `cuport::free`.
template <class T> status allocate(T** pointer, size_t bytes) {
  *pointer = static_cast<T*>(heap::malloc(bytes));
  return *pointer ? status::success : status::memory_allocation;
}
inline status release(void* pointer) { return heap::free(pointer), status::success; }

// `delete pointer`
template <class T> void destroy(T* pointer) {
  [[maybe_unused]] auto end = []<class Class>(Class& object, auto is_exact) {
    if constexpr (is_exact && std::is_class_v<Class>)
      backend::call_again<void>([&] { object.Class::~Class(); });
    heap::free((void*)std::addressof(object));
  };
  CUPORT_ON_DEVICE({
    if constexpr (std::is_void_v<T>)
      heap::free((void*)pointer);
    else if constexpr (std::has_virtual_destructor_v<T>)
      pointer ? detail::visit(*pointer, end) : void();
    else if (pointer)
      end(*pointer, std::true_type());
  })
  CUPORT_ELSE_ON_HOST({ delete pointer; })
}

// `delete[] pointer`. The compiler has put the count before elements that have a destructor.
template <class T> void destroy_array(T* pointer) {
  CUPORT_ON_DEVICE({
    using element = std::remove_all_extents_t<T>;
    if constexpr (std::is_void_v<T> || std::is_trivially_destructible_v<T>) {
      heap::free((void*)pointer);
    } else if (pointer) {
      for (size_t i = ((const size_t*)pointer)[-1]; i-- > 0;)
        backend::call_again<void>([&] { ((element*)pointer)[i].element::~element(); });
      heap::free((char*)pointer - std::max(sizeof(size_t), alignof(T)));
    }
  })
  CUPORT_ELSE_ON_HOST({ delete[] pointer; })
}

} // namespace cuport::heap

#define CUPORT_NEW(form)                                                                           \
  inline void* operator form(size_t bytes, cuport::heap::place_t) noexcept {                       \
    CUPORT_ON_DEVICE({ return cuport::heap::malloc(bytes); })                                      \
    CUPORT_ELSE_ON_HOST({ return ::operator form(bytes); })                                        \
  }                                                                                                \
  inline void* operator form(size_t bytes, std::align_val_t to, cuport::heap::place_t) noexcept {  \
    CUPORT_ON_DEVICE({ return cuport::heap::malloc(bytes, size_t(to)); })                          \
    CUPORT_ELSE_ON_HOST({ return ::operator form(bytes, to); })                                    \
  }
CUPORT_NEW(new)
CUPORT_NEW(new[])
#undef CUPORT_NEW
