// Prefix sums of, and selections from, a whole array.
#pragma once

#include <cuport/collective/device.hpp>
#include <cuport/parallel/select.hpp>

namespace cuport::collective {

namespace device_scan {

template <class In, detail::iterator Out, class Op>
status inclusive_scan(void* storage, size_t& bytes, In in, Out out, Op op, detail::index n,
                      stream s = nullptr) {
  using sum = std::remove_cvref_t<decltype(op(detail::at(in, 0), detail::at(in, 0)))>;
  return detail::with_storage_or_size(
      storage, bytes, s,
      [=](auto where) {
        parallel::transform_inclusive_scan(where, in, in + n, out, parallel::identity<sum>(), op);
      },
      parallel::detail::prefix_sum<sum>::bytes(n));
}

template <class In, detail::iterator Out, class Op, class T>
status exclusive_scan(void* storage, size_t& bytes, In in, Out out, Op op, T start, detail::index n,
                      stream s = nullptr) {
  using sum = std::remove_cvref_t<decltype(op(start, detail::at(in, 0)))>;
  return detail::with_storage_or_size(
      storage, bytes, s,
      [=](auto where) { parallel::exclusive_scan(where, in, in + n, out, sum(start), op); },
      parallel::detail::prefix_sum<sum>::bytes(n));
}

template <class In, detail::iterator Out>
status inclusive_sum(void* storage, size_t& bytes, In in, Out out, detail::index n,
                     stream s = nullptr) {
  return device_scan::inclusive_scan(storage, bytes, in, out, std::plus<>(), n, s);
}

template <class In, detail::iterator Out>
status exclusive_sum(void* storage, size_t& bytes, In in, Out out, detail::index n,
                     stream s = nullptr) {
  return device_scan::exclusive_scan(storage, bytes, in, out, std::plus<>(), detail::value_t<In>(),
                                     n, s);
}

// Each also works in place.
#define CUPORT_IN_PLACE(name)                                                                      \
  template <class In, class Next, class... Rest>                                                   \
    requires(!detail::iterator<Next>)                                                              \
  status name(void* storage, size_t& bytes, In data, Next next, Rest... rest) {                    \
    return device_scan::name(storage, bytes, data, data, next, rest...);                           \
  }
CUPORT_IN_PLACE(inclusive_scan)
CUPORT_IN_PLACE(exclusive_scan)
CUPORT_IN_PLACE(inclusive_sum)
CUPORT_IN_PLACE(exclusive_sum)
#undef CUPORT_IN_PLACE

template <class Keys, class In, class Out, class Op, class Same = std::equal_to<>>
status inclusive_scan_by_key(void* storage, size_t& bytes, Keys keys, In in, Out out, Op op,
                             detail::index n, Same same = {}, stream s = nullptr) {
  return detail::with_storage_or_size(storage, bytes, s, [=](auto where) {
    parallel::inclusive_scan_by_key(where, keys, keys + n, detail::widened(in, op), out, same, op);
  });
}

template <class Keys, class In, class Out, class Op, class T, class Same = std::equal_to<>>
status exclusive_scan_by_key(void* storage, size_t& bytes, Keys keys, In in, Out out, Op op,
                             T start, detail::index n, Same same = {}, stream s = nullptr) {
  return detail::with_storage_or_size(storage, bytes, s, [=](auto where) {
    auto values = detail::widened(in, op);
    parallel::exclusive_scan_by_key(where, keys, keys + n, values, out,
                                    detail::value_t<decltype(values)>(start), same, op);
  });
}

template <class Keys, class In, class Out, class Same = std::equal_to<>>
status inclusive_sum_by_key(void* storage, size_t& bytes, Keys keys, In in, Out out,
                            detail::index n, Same same = {}, stream s = nullptr) {
  return device_scan::inclusive_scan_by_key(storage, bytes, keys, in, out, std::plus<>(), n, same,
                                            s);
}

template <class Keys, class In, class Out, class Same = std::equal_to<>>
status exclusive_sum_by_key(void* storage, size_t& bytes, Keys keys, In in, Out out,
                            detail::index n, Same same = {}, stream s = nullptr) {
  return device_scan::exclusive_scan_by_key(storage, bytes, keys, in, out, std::plus<>(),
                                            detail::value_t<In>(), n, same, s);
}

} // namespace device_scan

namespace device_select {

template <class In, class Out, detail::iterator Count, class Test>
status where(void* storage, size_t& bytes, In in, Out out, Count count, detail::index n, Test test,
             stream s = nullptr) {
  return detail::with_storage_or_size(storage, bytes, s, [=](auto policy) {
    detail::put(policy, count, parallel::copy_if(policy, in, in + n, out, test) - out);
  });
}

template <class In, class Count, class Test>
status where(void* storage, size_t& bytes, In data, Count count, detail::index n, Test test,
             stream s = nullptr) {
  return detail::with_storage_or_size(storage, bytes, s, [=](auto policy) {
    detail::put(policy, count,
                parallel::remove_if(policy, data, data + n, std::not_fn(test)) - data);
  });
}

template <class In, class Flags, class Out, detail::iterator Count>
status flagged(void* storage, size_t& bytes, In in, Flags flags, Out out, Count count,
               detail::index n, stream s = nullptr) {
  return detail::with_storage_or_size(storage, bytes, s, [=](auto policy) {
    detail::put(policy, count,
                parallel::copy_if(policy, in, in + n, flags, out, std::identity()) - out);
  });
}

template <class In, class Flags, class Count>
status flagged(void* storage, size_t& bytes, In data, Flags flags, Count count, detail::index n,
               stream s = nullptr) {
  return detail::with_storage_or_size(storage, bytes, s, [=](auto policy) {
    detail::put(policy, count,
                parallel::remove_if(policy, data, data + n, flags, std::logical_not<>()) - data);
  });
}

template <class In, class Out, class Count>
status unique(void* storage, size_t& bytes, In in, Out out, Count count, detail::index n,
              stream s = nullptr) {
  return detail::with_storage_or_size(storage, bytes, s, [=](auto policy) {
    detail::put(policy, count, parallel::unique_copy(policy, in, in + n, out) - out);
  });
}

template <class Keys, class In, class KeysOut, class Out, class Count>
status unique_by_key(void* storage, size_t& bytes, Keys keys, In in, KeysOut keys_out, Out out,
                     Count count, detail::index n, stream s = nullptr) {
  return detail::with_storage_or_size(storage, bytes, s, [=](auto policy) {
    detail::put(policy, count,
                parallel::unique_by_key_copy(policy, keys, keys + n, in, keys_out, out).second -
                    out);
  });
}

} // namespace device_select

// The elements that are not chosen fill the output from its end.
namespace device_partition {

template <class In, class Out, class Count, class Test>
status where(void* storage, size_t& bytes, In in, Out out, Count count, detail::index n, Test test,
             stream s = nullptr) {
  return detail::with_storage_or_size(storage, bytes, s, [=](auto policy) {
    auto rest = parallel::make_reverse_iterator(out + n);
    detail::put(policy, count,
                parallel::partition_copy(policy, in, in + n, out, rest, test).first - out);
  });
}

template <class In, class Flags, class Out, class Count>
status flagged(void* storage, size_t& bytes, In in, Flags flags, Out out, Count count,
               detail::index n, stream s = nullptr) {
  return detail::with_storage_or_size(storage, bytes, s, [=](auto policy) {
    auto rest = parallel::make_reverse_iterator(out + n);
    detail::put(
        policy, count,
        parallel::partition_copy(policy, in, in + n, flags, out, rest, std::identity()).first -
            out);
  });
}

} // namespace device_partition
} // namespace cuport::collective
