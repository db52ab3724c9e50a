// Passes a BLAS call on to oneMath.
#pragma once

#include <cuport/backend/onemath_blas.hpp>
#include <cuport/blas/options.hpp>

namespace cuport::blas::detail {

namespace routines = onemath::blas::column_major;

// Marks an argument that follows the handle's pointer mode.
template <class T> struct factor { const T* pointer; };
template <class T> factor(const T*) -> factor<T>;

template <class T> auto hold(handle, T argument) { return detail::native(argument); }
template <class T> scalar<T> hold(handle h, factor<T> argument) {
  return {argument.pointer, h->scalars == pointer_mode::device};
}

template <class T> T pass(sycl::queue&, T held) { return held; }
template <class T> auto pass(sycl::queue& queue, scalar<T> held) { return held.get(queue); }

// Calls `routine(queue, arguments...)`, with oneMath's types, in the handle's stream.
template <class Routine, class... Arguments>
status call(handle h, bool valid, Routine routine, Arguments... arguments) {
  return detail::submit<status>(h, valid, [&] {
    return [routine, ... held = detail::hold(h, arguments)](sycl::queue& queue) {
      routine(queue, detail::pass(queue, held)...);
    };
  });
}

// Device memory for a result on its way to the host.
template <class T> T* result_slot(handle h) {
  if (!h->result)
    h->result = shared_device_memory(sizeof(double2));
  return static_cast<T*>(h->result.get());
}

// For a routine whose last argument is a result that follows the pointer mode.
template <class T, class Routine, class... Arguments>
status call_for(T* result, handle h, bool empty, Routine routine, Arguments... arguments) {
  auto compute = [=](sycl::queue& queue, native_t<T>* to) {
    if (empty)
      queue.memset(to, 0, sizeof(T));
    else
      routine(queue, detail::native(arguments)..., to);
  };
  if (!h || !result || h->scalars == pointer_mode::device)
    return detail::call(h, result != nullptr, compute, result);
  return guarded<status>([&] {
    sycl::queue& queue = ordered_queue(locate(h->stream));
    auto slot = result_slot<native_t<T>>(h);
    compute(queue, slot);
    queue.memcpy(result, slot, sizeof(T)).wait_and_throw();
  });
}

} // namespace cuport::blas::detail

#define CUPORT_ROUTINE(name)                                                                       \
  [](sycl::queue& queue, auto... arguments) {                                                      \
    detail::routines::name(backend::in_turn(queue), arguments...);                                 \
  }
