// Copies within the host or a device, and between them.
#pragma once

#include <cuport/parallel/loop.hpp>

namespace cuport::parallel {

namespace detail {

template <class In, class Out> Out copy(device_policy where, In first, In last, Out out) {
  constexpr bool from_host = space_of<In>() == space::host,
                 to_host = space_of<Out>() == space::host;
  using T = value_t<std::conditional_t<from_host, Out, In>>;
  index n = std::distance(first, last);
  if constexpr (contiguous<In> && array_of<Out, value_t<In>>) {
    auto serially = [&] { std::copy_n(detail::address(first), n, detail::address(out)); };
    detail::dispatch(where, serially, [&](auto& queue) {
      if (n > 0)
        queue.memcpy(detail::address(out), detail::address(first), n * sizeof(T)).wait_and_throw();
    });
  } else if constexpr (from_host == to_host) {
    detail::copy_n(where, first, n, out);
  } else if constexpr (from_host ? !array_of<In, T> : !array_of<Out, T>) {
    auto staged = std::make_unique<T[]>(n);
    if constexpr (from_host) {
      std::copy(first, last, staged.get());
      return detail::copy(where, staged.get(), staged.get() + n, out);
    } else {
      detail::copy(where, first, last, staged.get());
      return std::copy_n(staged.get(), n, out);
    }
  } else {
    auto memory = detail::buffer<T>(where, n);
    device_ptr<T> staged(memory.get());
    detail::copy(where, staged, detail::copy(where, first, last, staged), out);
  }
  if constexpr (requires { out + n; })
    return out + n;
  else
    return out;
}

} // namespace detail

template <class In, class Out> Out copy(serial_policy, In first, In last, Out out) {
  for (; first != last; ++first, ++out)
    *out = *first;
  return out;
}

// With this policy, plain pointers are the device's.
template <class In, class Out> Out copy(device_policy where, In first, In last, Out out) {
  if constexpr (detail::contiguous<In> && detail::array_of<Out, detail::value_t<In>>) {
    return detail::copy(where, first, last, out);
  } else {
    detail::copy_n(where, first, last - first, out);
    return out + (last - first);
  }
}

template <class In, class Out> Out copy(In first, In last, Out out) {
  if constexpr (detail::common_space<In, Out> == detail::space::device)
    return detail::copy(device, first, last, out);
  else
    return parallel::copy(host, first, last, out);
}

template <class In, class Out> Out copy_n(policy auto where, In first, detail::index n, Out out) {
  return parallel::copy(where, first, first + n, out);
}

template <class In, class Out> Out copy_n(In first, detail::index n, Out out) {
  return parallel::copy(first, std::next(first, n), out);
}

} // namespace cuport::parallel
