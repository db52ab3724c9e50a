// Reductions of a whole array, or of each of its segments, into device memory.
#pragma once

#include <cuport/collective/device.hpp>
#include <cuport/parallel/reduce.hpp>
#include <cuport/parallel/scan.hpp>

namespace cuport::collective {

namespace detail {

template <class Out, class In> result_t<Out, In> zero() { return {}; }

// The pair that an empty range gives.
template <class Op, class T> key_value_pair<int, T> no_position() {
  return {1, std::is_same_v<Op, arg_min> ? std::numeric_limits<T>::max()
                                         : std::numeric_limits<T>::lowest()};
}

template <class T, class Op, class Term, class Emit>
status reduce_to(void* storage, size_t& bytes, stream s, index n, T start, Op op, Term term,
                 Emit emit) {
  using kernels = parallel::detail::reduction<T>;
  auto action = [=](device_policy where) {
    parallel::detail::workspace memory(where, kernels::bytes);
    kernels::run(where.queue(), memory, n, start, op, term, emit);
  };
  return detail::with_storage_or_size(storage, bytes, s, action, kernels::bytes);
}

// A work-group takes each segment. `term(i, begin)` is element i of the segment that starts at
// `begin`, and `finish(segment, sum)` gets a null pointer for an empty one.
template <class T, class Begins, class Ends, class Op, class Term, class Finish>
void reduce_segments(device_policy where, index segments, Begins begins, Ends ends, Op op,
                     Term term, Finish finish) {
  constexpr int threads = 128;
  auto body = parallel::detail::ship([=](sycl::nd_item<1> item, T* sums) mutable {
    index segment = item.get_group(0), rank = item.get_local_id(0);
    index begin = detail::at(begins, segment), size = detail::at(ends, segment) - begin;
    for (index i = rank; i < size; i += threads)
      sums[rank] =
          i == rank ? T(term(begin + i, begin)) : T(op(sums[rank], term(begin + i, begin)));
#pragma unroll 1
    for (int step = threads / 2; step > 0; step /= 2) {
      sycl::group_barrier(item.get_group());
      if (rank < step && rank + step < size)
        sums[rank] = op(sums[rank], sums[rank + step]);
    }
    if (rank == 0)
      finish(segment, size > 0 ? sums : nullptr);
  });
  if (segments > 0)
    where.queue().submit([&](sycl::handler& handler) {
      sycl::local_accessor<uninitialized<T>> sums(threads, handler);
      handler.parallel_for(sycl::nd_range<1>(segments * threads, threads),
                           [=](sycl::nd_item<1> item) { body(item, &sums[0].Alias()); });
    });
}

} // namespace detail

namespace device_reduce {

template <class In, class Out, class Op, class Function, class T>
status transform_reduce(void* storage, size_t& bytes, In in, Out out, detail::index n, Op op,
                        Function f, T start, stream s = nullptr) {
  using sum = std::remove_cvref_t<decltype(op(start, f(detail::at(in, 0))))>;
  return detail::reduce_to(
      storage, bytes, s, n, sum(start), op,
      [=](detail::index i) mutable { return f(detail::at(in, i)); },
      [=](const sum& all) { detail::at(out, 0) = all; });
}

template <class In, class Out, class Op, class T>
status reduce(void* storage, size_t& bytes, In in, Out out, detail::index n, Op op, T start,
              stream s = nullptr) {
  return device_reduce::transform_reduce(storage, bytes, in, out, n, op,
                                         parallel::identity<detail::value_t<In>>(), start, s);
}

template <class In, class Out>
status sum(void* storage, size_t& bytes, In in, Out out, detail::index n, stream s = nullptr) {
  return device_reduce::reduce(storage, bytes, in, out, n, std::plus<>(),
                               detail::result_t<Out, In>(), s);
}

template <class In, class Out>
status min(void* storage, size_t& bytes, In in, Out out, detail::index n, stream s = nullptr) {
  return device_reduce::reduce(storage, bytes, in, out, n, minimum(),
                               std::numeric_limits<detail::value_t<In>>::max(), s);
}

template <class In, class Out>
status max(void* storage, size_t& bytes, In in, Out out, detail::index n, stream s = nullptr) {
  return device_reduce::reduce(storage, bytes, in, out, n, maximum(),
                               std::numeric_limits<detail::value_t<In>>::lowest(), s);
}

// The result goes to one pair, or to a value and a position.
template <class Op, class In, class Out, detail::iterator Position>
status locate(void* storage, size_t& bytes, In in, Out out, Position position, detail::index n,
              stream s = nullptr) {
  using value = detail::value_t<In>;
  using less = std::conditional_t<std::is_same_v<Op, arg_min>, std::less<>, std::greater<>>;
  using entry = parallel::detail::located<value>;
  auto none = detail::no_position<Op, value>();
  return detail::reduce_to(
      storage, bytes, s, n, entry{none.value, -1}, parallel::detail::first_least<value>(less()),
      [=](detail::index i) { return entry{detail::at(in, i), i}; },
      [=](const entry& best) {
        detail::index key = n ? best.at : none.key;
        detail::at(position, 0) = key;
        if constexpr (requires(detail::value_t<Out> pair) { pair.key; })
          detail::at(out, 0) = detail::value_t<Out>(key, best.value);
        else
          detail::at(out, 0) = best.value;
      });
}

#define CUPORT_LOCATE(name)                                                                        \
  template <class In, class Out>                                                                   \
  status name(void* storage, size_t& bytes, In in, Out pair, detail::index n,                      \
              stream s = nullptr) {                                                                \
    return device_reduce::locate<collective::name>(storage, bytes, in, pair, discard_iterator<>(), \
                                                   n, s);                                          \
  }                                                                                                \
  template <class In, class Out, detail::iterator Position>                                        \
  status name(void* storage, size_t& bytes, In in, Out out, Position position, detail::index n,    \
              stream s = nullptr) {                                                                \
    return device_reduce::locate<collective::name>(storage, bytes, in, out, position, n, s);       \
  }
CUPORT_LOCATE(arg_min)
CUPORT_LOCATE(arg_max)
#undef CUPORT_LOCATE

template <class Keys, class KeysOut, class In, class Out, class Count, class Op>
status reduce_by_key(void* storage, size_t& bytes, Keys keys, KeysOut keys_out, In in, Out out,
                     Count runs, Op op, detail::index n, stream s = nullptr) {
  return detail::with_storage_or_size(storage, bytes, s, [=](auto where) {
    detail::put(where, runs,
                parallel::reduce_by_key(where, keys, keys + n, detail::widened(in, op), keys_out,
                                        out, std::equal_to<>(), op)
                        .second -
                    out);
  });
}

template <class In, class Out, class Lengths, class Count>
status encode_runs(void* storage, size_t& bytes, In in, Out out, Lengths lengths, Count runs,
                   detail::index n, stream s = nullptr) {
  return device_reduce::reduce_by_key(storage, bytes, in, out, constant_iterator<detail::index>(1),
                                      lengths, runs, std::plus<>(), n, s);
}

} // namespace device_reduce

namespace segmented_reduce {

template <class In, class Out, class Begins, class Ends, class Op, class T>
status reduce(void* storage, size_t& bytes, In in, Out out, detail::index segments, Begins begins,
              Ends ends, Op op, T start, stream s = nullptr) {
  using detail::index;
  using sum = std::remove_cvref_t<decltype(op(start, detail::at(in, 0)))>;
  return detail::with_storage_or_size(storage, bytes, s, [=](auto where) {
    detail::reduce_segments<sum>(
        where, segments, begins, ends, op, [=](index i, index) { return detail::at(in, i); },
        [=](index segment, sum* all) mutable {
          detail::at(out, segment) = all ? op(start, *all) : sum(start);
        });
  });
}

#define CUPORT_SEGMENTED(name, op, start)                                                          \
  template <class In, class Out, class Begins, class Ends>                                         \
  status name(void* storage, size_t& bytes, In in, Out out, detail::index segments, Begins begins, \
              Ends ends, stream s = nullptr) {                                                     \
    return segmented_reduce::reduce(storage, bytes, in, out, segments, begins, ends, op(),         \
                                    start(), s);                                                   \
  }
CUPORT_SEGMENTED(sum, std::plus<>, (detail::zero<Out, In>))
CUPORT_SEGMENTED(min, minimum, std::numeric_limits<detail::value_t<In>>::max)
CUPORT_SEGMENTED(max, maximum, std::numeric_limits<detail::value_t<In>>::lowest)
#undef CUPORT_SEGMENTED

// Positions count from the start of each segment.
template <class Op, class In, class Out, class Begins, class Ends>
status locate(void* storage, size_t& bytes, In in, Out out, detail::index segments, Begins begins,
              Ends ends, stream s = nullptr) {
  using detail::index;
  using pair = key_value_pair<int, detail::value_t<In>>;
  return detail::with_storage_or_size(storage, bytes, s, [=](auto where) {
    detail::reduce_segments<pair>(
        where, segments, begins, ends, Op(),
        [=](index i, index begin) { return pair(i - begin, detail::at(in, i)); },
        [=](index segment, pair* best) {
          detail::at(out, segment) = best ? *best : detail::no_position<Op, detail::value_t<In>>();
        });
  });
}

#define CUPORT_LOCATE(name)                                                                        \
  template <class In, class Out, class Begins, class Ends>                                         \
  status name(void* storage, size_t& bytes, In in, Out out, detail::index segments, Begins begins, \
              Ends ends, stream s = nullptr) {                                                     \
    return segmented_reduce::locate<collective::name>(storage, bytes, in, out, segments, begins,   \
                                                      ends, s);                                    \
  }
CUPORT_LOCATE(arg_min)
CUPORT_LOCATE(arg_max)
#undef CUPORT_LOCATE

} // namespace segmented_reduce
} // namespace cuport::collective
