// The interface of cublas.h: one handle for the process, options as letters, factors by value,
// results returned, and a status to be asked for.
#pragma once

#include <cuport/blas/handle.hpp>
#include <cuport/library/without_handle.hpp>
#include <cuport/memory.hpp>

namespace cuport::blas {

namespace detail {

CUPORT_PROCESS_WIDE inline handle shared_handle = nullptr;
CUPORT_PROCESS_WIDE inline thread_local status last_status = status::success;

} // namespace detail

inline status initialize() {
  static std::mutex mutex;
  std::lock_guard lock(mutex);
  return detail::shared_handle ? status::success : blas::create(&detail::shared_handle);
}

inline status shut_down() { return blas::destroy(std::exchange(detail::shared_handle, nullptr)); }

inline status get_last_status() { return std::exchange(detail::last_status, status::success); }

inline status set_shared_stream(cuport::stream stream) {
  blas::initialize();
  return blas::set_stream(detail::shared_handle, stream);
}

inline status allocate(int count, int element_size, void** memory) {
  if (count <= 0 || element_size <= 0)
    return status::invalid_value;
  return cuport::malloc(memory, size_t(count) * element_size) ? status::alloc_failed
                                                              : status::success;
}

inline status deallocate(void* memory) {
  return cuport::free(memory) ? status::internal_error : status::success;
}

namespace detail {

struct shared_library {
  static blas::handle handle() { return blas::initialize(), shared_handle; }
  static void keep(status result) { last_status = result ? result : last_status; }
  static operation from_letter(operation, char c) {
    return operation(std::string_view("NTC").find(c));
  }
  static fill from_letter(fill, char c) { return fill(c == 'U'); }
  static side from_letter(side, char c) { return side(c == 'R'); }
  static diagonal from_letter(diagonal, char c) { return diagonal(c == 'U'); }
};

auto call_without_handle(family, auto routine, auto... given) {
  return cuport::detail::call_with_shared_handle<shared_library>(routine, given...);
}

} // namespace detail
} // namespace cuport::blas
