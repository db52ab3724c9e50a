// Where an algorithm runs: as its first argument says, or else where its iterators point.
#pragma once

#include <cuport/stream.hpp>

#include <iterator>
#include <system_error>
#include <tuple>

#define CUPORT_PARALLEL_VERSION 300000

namespace cuport::parallel {

struct serial_policy {};

struct device_policy {
  cuport::stream stream = nullptr;
  bool waits = true;
  sycl::queue* given_queue = nullptr; // in place of the stream's
  void* storage = nullptr;            // for the algorithm's own use, if it is enough
  size_t storage_size = 0;

  sycl::queue& queue() const { return given_queue ? *given_queue : cuport::queue(stream); }
  constexpr device_policy on(cuport::stream s) const { return {s, waits}; }
  // Temporary memory does not come from the allocator.
  template <class Allocator> constexpr device_policy operator()(Allocator&&) const { return *this; }
};

inline constexpr serial_policy host, seq;
inline constexpr device_policy device, device_async{nullptr, false};

// The category of a std::system_error that holds a cuport::status.
inline const std::error_category& status_category() {
  static struct : std::error_category {
    const char* name() const noexcept override { return "cuport"; }
    std::string message(int code) const override { return "status " + std::to_string(code); }
  } category;
  return category;
}

template <class T>
concept policy = std::is_same_v<T, serial_policy> || std::is_same_v<T, device_policy>;

namespace detail {

using index = std::ptrdiff_t;

// In a mix of iterators, the greatest counts.
enum class space { anywhere, host, device };

template <class T>
concept has_space = requires {
  T::space;
  typename T::iterator_category;
};

template <class T> constexpr space space_of() {
  if constexpr (has_space<T>)
    return T::space;
  else if constexpr (requires { typename std::iterator_traits<T>::iterator_category; })
    return space::host;
  else
    return space::anywhere;
}

template <class... T> constexpr space common_space = std::max({space::anywhere, space_of<T>()...});

template <class... Arguments>
using policy_for =
    std::conditional_t<common_space<Arguments...> == space::host, serial_policy, device_policy>;

template <class Iterator> using value_t = typename std::iterator_traits<Iterator>::value_type;

// An element, as code that runs where it lies sees it.
template <class Iterator> constexpr decltype(auto) at(const Iterator& it, index i) {
  if constexpr (has_space<Iterator>)
    return it.template element<true>(i);
  else
    return *(it + i);
}

// What tells an overload that takes a further range from one that takes a function or a value.
template <class T>
concept iterator = requires {
  typename std::iterator_traits<T>::iterator_category;
}
&&!std::is_function_v<std::remove_pointer_t<T>>;

} // namespace detail
} // namespace cuport::parallel

// Adds the overload that has no policy.
#define CUPORT_CHOOSE_POLICY(name)                                                                 \
  template <class First, class... Rest>                                                            \
  requires(!policy<First>) auto name(First first, Rest... rest) {                                  \
    return parallel::name(detail::policy_for<First, Rest...>(), first, rest...);                   \
  }
