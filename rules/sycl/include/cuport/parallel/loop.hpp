// What the algorithms are made of: a loop, on the host or a device, and temporary arrays.
#pragma once

#include <cuport/parallel/functional.hpp>
#include <cuport/parallel/pointer.hpp>
#include <cuport/runtime/kernel_call.hpp>
#include CUPORT_BACKEND(side.hpp)

namespace cuport::parallel::detail {

// A function object as a kernel takes it, even if it is not trivially copyable or changes itself
// when called. `File` keeps apart the kernels for two files' internal types of one name.
template <class Function, auto File = backend::file_id> struct shipped {
  static constexpr bool plain = std::is_trivially_copyable_v<Function>;
  std::conditional_t<plain, Function, cuport::detail::argument<Function>> held;

  template <class... Arguments> auto operator()(Arguments&&... arguments) const {
    if constexpr (plain)
      return Function(held)(std::forward<Arguments>(arguments)...);
    else
      return Function(held.get())(std::forward<Arguments>(arguments)...);
  }
};

template <class Function> shipped<Function> ship(const Function& function) {
  if constexpr (shipped<Function>::plain)
    return {function};
  else
    return {cuport::detail::argument<Function>::of(function)};
}

// Calls `serially()` or `in_parallel(queue)`. Inside a kernel every policy is serial.
template <class Serial, class Parallel> auto dispatch(serial_policy, Serial serially, Parallel) {
  return serially();
}

template <class Serial, class Parallel>
auto dispatch(device_policy where, [[maybe_unused]] Serial serially, Parallel in_parallel) {
  CUPORT_ON_DEVICE({
    // The compiler's device pass must still see the kernels that the host submits.
    [[maybe_unused]] auto never = [&] { in_parallel(where.queue()); };
    return serially();
  })
  CUPORT_ELSE_ON_HOST({
    if (status fault = where.given_queue ? status::success
                                         : cuport::detail::locate(where.stream).device.fault.load())
      throw std::system_error(fault, status_category());
    try {
      return in_parallel(where.queue());
    } catch (const sycl::exception& error) {
      throw std::system_error(status::launch_failure, status_category(), error.what());
    }
  })
}

template <class Body> struct loop {
  Body body;
  index count;
  void operator()(sycl::nd_item<1> item) const {
    if (index i = item.get_global_id(0); i < count)
      body(i);
  }
};

template <policy P, class Body> void for_n(P where, index n, Body body) {
  auto serially = [&] {
    for (index i = 0; i < n; ++i)
      body(i);
  };
  detail::dispatch(where, serially, [&](auto& queue) {
    constexpr size_t group = 256;
    if (n > 0)
      queue.parallel_for(sycl::nd_range<1>((n + group - 1) / group * group, group),
                         loop<shipped<Body>>{detail::ship(body), n});
    if constexpr (std::is_same_v<P, device_policy>)
      if (where.waits)
        queue.wait_and_throw();
  });
}

// For a step that another one follows.
constexpr serial_policy unsynchronized(serial_policy where) { return where; }
constexpr device_policy unsynchronized(device_policy where) {
  return {where.stream, false, where.given_queue};
}

template <class T> std::unique_ptr<T[]> buffer(serial_policy, index n) {
  return std::make_unique<T[]>(n);
}

template <class T> cuport::detail::scratch<T> buffer(device_policy where, index n) {
  return {where.queue(), size_t(n)};
}

template <class T> T read(serial_policy, const T* element) { return *element; }

template <class T> T read(device_policy where, const T* element) {
  return cuport::detail::fetch(where.queue(), element);
}

template <policy P, class In, class Out> void copy_n(P where, In from, index n, Out to) {
  detail::for_n(where, n, [=](index i) { detail::at(to, i) = detail::at(from, i); });
}

// An argument such as `v[0]`, read once and not by each work-item.
template <class T> T plain(const T& value) { return value; }
template <class T> auto plain(const device_reference<T>& element) { return element.value(); }

template <class T> auto equals(const T& wanted) {
  return [wanted = detail::plain(wanted)](const auto& x) { return x == wanted; };
}

template <class A, class B> void exchange(const A& a, index i, const B& b, index j) {
  value_t<A> first = detail::at(a, i);
  detail::at(a, i) = detail::at(b, j);
  detail::at(b, j) = first;
}

// The least i for which `test(i)` holds, or n.
template <policy P, class Test> index find_n(P where, index n, Test test) {
  auto serially = [&] {
    index i = 0;
    while (i < n && !test(i))
      ++i;
    return i;
  };
  return detail::dispatch(where, serially, [&](auto& queue) {
    cuport::detail::scratch<index> found(queue, 1);
    cuport::detail::send(queue, found.get(), n);
    detail::for_n(unsynchronized(where), n, [=, least = found.get()](index i) mutable {
      sycl::atomic_ref<index, sycl::memory_order::relaxed, sycl::memory_scope::device> best(*least);
      if (test(i) && i < best.load())
        best.fetch_min(i);
    });
    return cuport::detail::fetch(queue, found.get());
  });
}

// Runs `action` on a range as an array of its values, and writes any changes back.
template <policy P, class Iterator, class Action>
void as_array(P where, Iterator first, index n, Action action) {
  if constexpr (contiguous<Iterator>) {
    action(detail::address(first));
  } else {
    auto values = detail::buffer<value_t<Iterator>>(where, n);
    detail::copy_n(unsynchronized(where), first, n, values.get());
    action(values.get());
    detail::copy_n(where, values.get(), n, first);
  }
}

} // namespace cuport::parallel::detail
