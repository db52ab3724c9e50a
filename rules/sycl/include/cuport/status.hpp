// The status that runtime calls return, and each host thread's last error.
#pragma once

#include <cuport/base.hpp>
#include <cuport/runtime/status_codes.hpp>
#include CUPORT_BACKEND(linkage.hpp)

#include <utility>

#define CUPORT_RUNTIME 1
#define CUPORT_RUNTIME_VERSION 13000

namespace cuport {
namespace detail {

CUPORT_PROCESS_WIDE inline thread_local status last_error = status::success;

// Returns `result`, after making it the last error if it is one.
inline status record(status result) {
  if (result != status::success && result != status::not_ready)
    last_error = result;
  return result;
}

// Ends the enclosing `attempt` with this status, unless the condition holds.
inline void require(bool condition, status otherwise = status::invalid_value) {
  if (!condition)
    throw otherwise;
}

inline status status_of_current_exception() {
  try {
    throw;
  } catch (status thrown) {
    return thrown;
  } catch (const std::bad_alloc&) {
    return status::memory_allocation;
  } catch (const sycl::exception& error) {
    if (error.code() == sycl::errc::memory_allocation)
      return status::memory_allocation;
    // No status can say what SYCL objected to, and many programs never look at theirs.
    ::fprintf(stderr, "SYCL error: %s\n", error.what());
    if (error.code() == sycl::errc::invalid)
      return status::invalid_value;
    if (error.code() == sycl::errc::nd_range)
      return status::launch_out_of_resources;
    if (error.code() == sycl::errc::build || error.code() == sycl::errc::kernel_not_supported)
      return status::no_kernel_image_for_device;
    if (error.code() == sycl::errc::feature_not_supported)
      return status::not_supported;
    return status::launch_failure;
  } catch (const std::exception& error) {
    ::fprintf(stderr, "SYCL error: %s\n", error.what());
    return status::unknown;
  }
}

// Runs `action`, which returns a status or nothing, and may throw a status or a SYCL exception.
// A failure becomes the last error.
template <class Action> status attempt(Action&& action) {
  try {
    if constexpr (std::is_same_v<decltype(action()), status>) {
      return detail::record(action());
    } else {
      action();
      return status::success;
    }
  } catch (...) {
    return detail::record(status_of_current_exception());
  }
}

// Answers a query through the caller's pointer.
template <class T, class Query> status answer(T* result, Query&& query) {
  return detail::attempt([&] {
    detail::require(result != nullptr);
    *result = query();
  });
}

} // namespace detail

// Returns the last error and clears it.
inline status get_last_error() { return std::exchange(detail::last_error, status::success); }

inline status peek_last_error() { return detail::last_error; }

inline status get_version(int* version) {
  return detail::answer(version, [] { return CUPORT_RUNTIME_VERSION; });
}

} // namespace cuport
