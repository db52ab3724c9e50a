// A histogram of a block's items, in local or global memory.
#pragma once

#include <cuport/collective/block.hpp>

namespace cuport::collective {

template <class T, int X, int Items, int Bins, method = method::sorting, int Y = 1, int Z = 1,
          int = 0>
struct block_histogram {
  struct TempStorage {};
  block_histogram() = default;
  block_histogram(TempStorage&) {}

  template <class Count> void InitHistogram(Count* bins) {
    for (int i = detail::thread_rank(); i < Bins; i += X * Y * Z)
      bins[i] = 0;
  }

  template <class Count> void Composite(const T (&items)[Items], Count* bins) {
    detail::barrier();
    for (const T& item : items)
      ++sycl::atomic_ref<Count, sycl::memory_order::relaxed, sycl::memory_scope::device>(
          bins[item]);
    detail::barrier();
  }

  template <class Count> void Histogram(const T (&items)[Items], Count* bins) {
    InitHistogram(bins);
    Composite(items, bins);
  }
};

} // namespace cuport::collective
