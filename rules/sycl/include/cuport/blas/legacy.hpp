// The interface of cublas.h: one handle for the process, options as letters, factors by value,
// results returned, and a status to be asked for.
#pragma once

#include <cuport/blas/handle.hpp>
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

// Holds an argument in the form that the parameter `P` of the routine with a handle wants.
template <class P> struct adapted {
  using value_type = std::remove_cv_t<std::remove_pointer_t<P>>;

  template <class Given> adapted(Given given) {
    if constexpr (std::is_enum_v<P>)
      passed = P(std::string_view(letters()).find(::toupper(given)));
    else if constexpr (!std::is_pointer_v<P> || std::is_convertible_v<Given, P>)
      passed = given;
    else if constexpr (!std::is_const_v<std::remove_pointer_t<P>>)
      passed = nullptr;
    else
      factor = given, passed = &factor;
  }
  adapted(const adapted&) = delete;

  static constexpr const char* letters() {
    return std::is_same_v<P, operation> ? "NTC"
           : std::is_same_v<P, fill>    ? "LU"
           : std::is_same_v<P, side>    ? "LR"
                                        : "NU";
  }

  value_type factor;
  P passed;
};

template <class... P, class... Given>
auto call_without_handle(family, status (*routine)(handle, P...), Given... given) {
  using parameters = std::tuple<P...>;
  auto call = [&]<size_t... I>(std::index_sequence<I...>, auto... all) {
    blas::initialize();
    if (status failed =
            routine(shared_handle, adapted<std::tuple_element_t<I, parameters>>(all).passed...))
      last_status = failed;
  };
  constexpr auto places = std::index_sequence_for<P...>();
  if constexpr (sizeof...(Given) == sizeof...(P)) {
    call(places, given...);
  } else if constexpr (sizeof...(Given) + 2 == sizeof...(P)) { // trmm, which works in place
    std::tuple arguments{given...};
    call(places, given..., std::get<sizeof...(Given) - 2>(arguments),
         std::get<sizeof...(Given) - 1>(arguments));
  } else {
    std::remove_pointer_t<std::tuple_element_t<sizeof...(Given), parameters>> result{};
    call(places, given..., &result);
    return result;
  }
}

} // namespace detail
} // namespace cuport::blas
