// What the collectives of a whole device share, and their iterators and allocator.
#pragma once

#include <cuport/collective/operators.hpp>
#include <cuport/library/deferred.hpp>
#include <cuport/parallel/iterators.hpp>
#include <cuport/parallel/kernels/tile.hpp>

namespace cuport::collective {

template <class T, class = std::ptrdiff_t> using counting_iterator = parallel::counting_iterator<T>;
template <class T, class = std::ptrdiff_t> using constant_iterator = parallel::constant_iterator<T>;
template <class = std::ptrdiff_t> using discard_iterator = parallel::discard_iterator<>;
template <class T, class Function, class Iterator, class = std::ptrdiff_t>
using transform_iterator = parallel::transform_iterator<Function, Iterator, T>;

// Pairs each element with its position.
template <class Iterator, class Offset = std::ptrdiff_t,
          class T = parallel::detail::value_t<Iterator>>
struct indexed_iterator
    : parallel::iterators::adaptor<indexed_iterator<Iterator, Offset, T>, Offset,
                                   key_value_pair<Offset, T>, key_value_pair<Offset, T>,
                                   parallel::detail::space::device> {
  indexed_iterator(Iterator values, Offset start = 0)
      : indexed_iterator::adaptor(start), values(values) {}
  template <bool Direct> key_value_pair<Offset, T> element(std::ptrdiff_t i) const {
    return {Offset(this->position + i),
            T(parallel::iterators::element_of<Direct>(values, this->position + i))};
  }
  Iterator values;
};

// Keeps nothing for later.
struct device_allocator {
  device_allocator(auto...) {}
  status DeviceAllocate(void** pointer, size_t bytes, stream = nullptr) {
    return cuport::malloc(pointer, bytes);
  }
  status DeviceAllocate(int device, void** pointer, size_t bytes, stream = nullptr) {
    return cuport::detail::answer(pointer, [&] {
      return cuport::detail::allocate(bytes, sycl::usm::alloc::device,
                                      cuport::detail::device_at(device));
    });
  }
  status DeviceFree(void* pointer) { return cuport::free(pointer); }
  status DeviceFree(int, void* pointer) { return cuport::free(pointer); }
  status SetMaxCachedBytes(size_t) { return status::success; }
  status FreeAllCached() { return status::success; }
};

namespace detail {

using parallel::device_policy;
using parallel::detail::iterator, parallel::detail::at, parallel::detail::for_n,
    parallel::detail::index, parallel::detail::value_t;

// A call without storage asks how much it needs. An action that says 0 finds its own, and waits.
// It may run later, or again, so it must hold by value all that it uses.
template <class Action>
status with_storage_or_size(void* storage, size_t& bytes, stream s, Action action,
                            size_t needed = 0) {
  size_t wanted = needed ? needed + parallel::detail::workspace::alignment : 1;
  if (!storage) {
    bytes = wanted;
    return status::success;
  }
  // A caller that offers less has guessed, and may not have even that.
  bool suffices = needed && bytes >= wanted;
  auto work = [=](sycl::queue& queue) {
    action(device_policy{s, false, &queue, suffices ? storage : nullptr, bytes});
  };
  return cuport::detail::attempt([&] {
    if (suffices)
      cuport::detail::enqueue(s, node_type::library, work);
    else
      cuport::detail::enqueue_waiting(s, work);
  });
}

template <class Out, class T> void put(device_policy where, Out out, T value) {
  detail::for_n(where, 1, [=](index) { detail::at(out, 0) = value; });
}

// The same values, in the type that `op` adds them up in.
template <class In, class Op> auto widened(In in, Op op) {
  using sum = std::remove_cvref_t<decltype(op(detail::at(in, 0), detail::at(in, 0)))>;
  return parallel::make_transform_iterator(in, parallel::identity<sum>());
}

// The type to compute in: the output's, unless it takes anything.
template <class Out, class In>
using result_t = std::conditional_t<std::is_same_v<value_t<Out>, parallel::iterators::discarded>,
                                    value_t<In>, value_t<Out>>;

} // namespace detail
} // namespace cuport::collective
