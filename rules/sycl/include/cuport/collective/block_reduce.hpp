// Reduction over a block. The first thread gets the result.
#pragma once

#include <cuport/backend/nvidia/neighbour.hpp>
#include <cuport/collective/block.hpp>

namespace cuport::collective {

template <class T, int X, method = method::by_warps, int Y = 1, int Z = 1, int = 0>
class block_reduce : public detail::with_storage<T, (X * Y * Z + 1) / 2> {
  static constexpr int threads = X * Y * Z;

public:
  using block_reduce::with_storage::with_storage;

  template <class Op> T Reduce(T value, Op op, int valid = threads) {
    int rank = detail::thread_rank();
    if constexpr (CUPORT_FOR_NVIDIA && threads % 32 == 0 && std::is_trivially_copyable_v<T>) {
      // SYCL's reduction would hand the result to every thread, for any size of block.
      bool is_whole = detail::is_known<T, Op> && valid >= threads;
      for (int step = 1; step < 32; step *= 2) {
        T other = nvidia::from_later_lane(value, step);
        if (is_whole || (rank % 32 + step < 32 && rank + step < valid))
          value = op(value, other);
      }
      if constexpr (threads > 32) {
        if (rank % 32 == 0)
          this->slots[rank / 32] = value;
        detail::barrier();
        if (rank == 0)
          for (int warp = 1; warp < threads / 32; ++warp)
            if (warp * 32 < valid)
              value = op(value, this->slots[warp]);
      }
      return value;
    } else if constexpr (detail::is_known<T, Op>) {
      using known = detail::known_t<T, Op>;
      return sycl::reduce_over_group(this_item().get_group(),
                                     rank < valid ? value : sycl::known_identity_v<known, T>,
                                     known());
    } else {
      // Neighbours combine first, since the operator need not commute.
      valid = std::min(valid, int(threads));
#pragma unroll 1
      for (int step = 1; step < threads; step *= 2) {
        if (rank % (2 * step) == step)
          this->slots[rank / 2] = value;
        detail::barrier();
        if (rank % (2 * step) == 0 && rank + step < valid)
          value = op(value, this->slots[(rank + step) / 2]);
        if (step == 1)
          detail::barrier();
      }
      return value;
    }
  }

  template <int N, class Op> T Reduce(const T (&items)[N], Op op) {
    return Reduce(detail::fold(items, op), op);
  }

  T Sum(T value, int valid = threads) { return Reduce(value, std::plus<>(), valid); }
  template <int N> T Sum(const T (&items)[N]) { return Reduce(items, std::plus<>()); }
};

} // namespace cuport::collective
