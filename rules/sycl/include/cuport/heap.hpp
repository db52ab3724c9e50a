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
#ifdef __SYCL_DEVICE_ONLY__
  return detail::heap_state.get().take(bytes, alignment);
#else
  return alignment <= 16 ? ::malloc(bytes) : ::aligned_alloc(alignment, bytes);
#endif
}

inline void free(void* pointer) {
#ifdef __SYCL_DEVICE_ONLY__
  if (pointer)
    detail::heap_state.get().give_back(pointer);
#else
  ::free(pointer);
#endif
}

// What a kernel has in the place of `cuport::malloc` and `cuport::free`.
template <class T> status allocate(T** pointer, size_t bytes) {
  *pointer = static_cast<T*>(heap::malloc(bytes));
  return *pointer ? status::success : status::memory_allocation;
}
inline status release(void* pointer) { return heap::free(pointer), status::success; }

// `delete pointer`
template <class T> void destroy(T* pointer) {
  auto end = []<class Class>(Class& object, auto is_exact) {
    if constexpr (is_exact && std::is_class_v<Class>)
      backend::call_again<void>([&] { object.Class::~Class(); });
    heap::free((void*)std::addressof(object));
  };
  if constexpr (!detail::in_kernel)
    delete pointer;
  else if constexpr (std::is_void_v<T>)
    heap::free((void*)pointer);
  else if constexpr (std::has_virtual_destructor_v<T>)
    pointer ? detail::visit(*pointer, end) : void();
  else if (pointer)
    end(*pointer, std::true_type());
}

// `delete[] pointer`. The compiler has put the count before elements that have a destructor.
template <class T> void destroy_array(T* pointer) {
  using element = std::remove_all_extents_t<T>;
  if constexpr (!detail::in_kernel) {
    delete[] pointer;
  } else if constexpr (std::is_void_v<T> || std::is_trivially_destructible_v<T>) {
    heap::free((void*)pointer);
  } else if (pointer) {
    for (size_t i = ((const size_t*)pointer)[-1]; i-- > 0;)
      backend::call_again<void>([&] { ((element*)pointer)[i].element::~element(); });
    heap::free((char*)pointer - std::max(sizeof(size_t), alignof(T)));
  }
}

} // namespace cuport::heap

#ifdef __SYCL_DEVICE_ONLY__
#define CUPORT_NEW(form, ...) cuport::heap::malloc(__VA_ARGS__)
#else
#define CUPORT_NEW(form, ...) ::operator form(__VA_ARGS__)
#endif
inline void* operator new(size_t bytes, cuport::heap::place_t) noexcept {
  return CUPORT_NEW(new, bytes);
}
inline void* operator new[](size_t bytes, cuport::heap::place_t) noexcept {
  return CUPORT_NEW(new[], bytes);
}
#ifdef __SYCL_DEVICE_ONLY__
#define CUPORT_ALIGNMENT size_t
#else
#define CUPORT_ALIGNMENT std::align_val_t
#endif
inline void* operator new(size_t bytes, std::align_val_t to, cuport::heap::place_t) noexcept {
  return CUPORT_NEW(new, bytes, CUPORT_ALIGNMENT(to));
}
inline void* operator new[](size_t bytes, std::align_val_t to, cuport::heap::place_t) noexcept {
  return CUPORT_NEW(new[], bytes, CUPORT_ALIGNMENT(to));
}
#undef CUPORT_NEW
#undef CUPORT_ALIGNMENT
