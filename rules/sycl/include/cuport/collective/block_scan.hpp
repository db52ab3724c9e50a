// Prefix sums over a block, of one item a thread or of an array.
#pragma once

#include <cuport/collective/block.hpp>

namespace cuport::collective {

template <class T, int X, method = method::raking, int Y = 1, int Z = 1, int = 0>
class block_scan : public detail::with_storage<T, X * Y * Z> {
  static constexpr int threads = X * Y * Z;

public:
  using block_scan::with_storage::with_storage;

  // The last argument, if any, receives the block's total, or is a function that turns the total
  // into a value to start from.
  template <class In, class Out, class Op, class... Last>
  void InclusiveScan(const In& in, Out& out, Op op, Last&... last) {
    scan<true>(in, out, op, nullptr, last...);
  }

  template <class In, class Out, class Op, class... Last>
  requires std::is_invocable_v<Op&, T, T>
  void ExclusiveScan(const In& in, Out& out, Op op, Last&... last) {
    scan<false>(in, out, op, nullptr, last...);
  }

  template <class In, class Out, class Op, class... Last>
  requires std::is_invocable_v<Op&, T, T>
  void ExclusiveScan(const In& in, Out& out, T start, Op op, Last&... last) {
    scan<false>(in, out, op, &start, last...);
  }

  template <class In, class Out, class... Last>
  void InclusiveSum(const In& in, Out& out, Last&... last) {
    scan<true>(in, out, std::plus<>(), nullptr, last...);
  }

  template <class In, class Out, class... Last>
  void ExclusiveSum(const In& in, Out& out, Last&... last) {
    T zero{};
    scan<false>(in, out, std::plus<>(), &zero, last...);
  }

private:
  // The sum over the earlier threads, which is not defined in the first, and that over all.
  template <bool Total, class Op> T before(T value, Op& op, T& total) {
    int rank = detail::thread_rank();
    if constexpr (detail::is_known<T, Op>) {
      auto group = this_item().get_group();
      T earlier = sycl::exclusive_scan_over_group(group, value, detail::known_t<T, Op>());
      // group_broadcast gave wrong totals here on the CPU device.
      if constexpr (Total) {
        if (rank == threads - 1)
          this->slots[0] = op(earlier, value);
        detail::barrier();
        total = this->slots[0];
        detail::barrier();
      }
      return earlier;
    } else {
      T* slots = this->slots;
#pragma unroll 1
      for (int step = 1;; step *= 2) {
        slots[rank] = value;
        detail::barrier();
        if (step >= threads)
          break;
        if (rank >= step)
          value = op(slots[rank - step], value);
        detail::barrier();
      }
      total = slots[threads - 1];
      T earlier = slots[rank ? rank - 1 : 0];
      detail::barrier();
      return earlier;
    }
  }

  template <bool Inclusive, class In, class Out, class Op, class... Last>
  void scan(const In& in, Out& out, Op op, const T* start, Last&... last) {
    constexpr int count = std::max<int>(std::extent_v<In>, 1);
    T items[count], total, seed;
    if constexpr (std::is_array_v<In>)
      std::copy_n(in, count, items);
    else
      items[0] = in;
    int rank = detail::thread_rank();
    T sum = before<sizeof...(last) != 0>(detail::fold(items, op), op, total);

    [[maybe_unused]] auto finish = [&]<class U>(U& argument) {
      if constexpr (std::is_invocable_v<U&, T>) {
        // As in CUB, the first warp calls it, and the first thread's answer counts.
        if (rank < 32)
          seed = argument(total);
        if (rank == 0)
          this->slots[0] = seed;
        detail::barrier();
        start = &(seed = this->slots[0]);
        detail::barrier();
      } else {
        argument = total;
      }
    };
    (finish(last), ...);

    if (start)
      sum = rank ? T(op(*start, sum)) : *start;
    for (int i = 0; i < count; ++i) {
      T next = i || rank || start ? T(op(sum, items[i])) : items[i];
      items[i] = Inclusive ? next : sum;
      sum = next;
    }
    if constexpr (std::is_array_v<Out>)
      std::copy_n(items, count, out);
    else
      out = items[0];
  }
};

} // namespace cuport::collective
