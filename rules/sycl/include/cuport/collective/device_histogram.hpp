// Histograms of a whole array. Samples outside the levels are not counted.
#pragma once

#include <cuport/collective/device.hpp>
#include <cuport/parallel/search.hpp>

namespace cuport::collective::device_histogram {

template <class In, class Count, class Bin>
status count(void* storage, size_t& bytes, In in, Count* bins, int levels, detail::index n,
             stream s, Bin bin_of) {
  return detail::with_storage_or_size(storage, bytes, s, [=](auto where) {
    where.queue().memset(bins, 0, (levels - 1) * sizeof(Count));
    detail::for_n(where, n, [=](detail::index i) {
      if (detail::index bin = bin_of(detail::at(in, i)); bin >= 0 && bin < levels - 1)
        ++sycl::atomic_ref<Count, sycl::memory_order::relaxed, sycl::memory_scope::device>(
            bins[bin]);
    });
  });
}

template <class In, class Count, class Level>
status even(void* storage, size_t& bytes, In in, Count* bins, int levels, Level low, Level high,
            detail::index n, stream s = nullptr) {
  using T = std::common_type_t<Level, detail::value_t<In>>;
  return device_histogram::count(
      storage, bytes, in, bins, levels, n, s, [=](T sample) -> detail::index {
        if (!(sample >= low && sample < high))
          return -1;
        if constexpr (std::is_integral_v<T>)
          return (std::uint64_t(sample) - low) * (levels - 1) / (std::uint64_t(high) - low);
        else
          return (sample - low) * (T(levels - 1) / T(high - low));
      });
}

template <class In, class Count, class Level>
status ranges(void* storage, size_t& bytes, In in, Count* bins, int levels, const Level* bounds,
              detail::index n, stream s = nullptr) {
  return device_histogram::count(storage, bytes, in, bins, levels, n, s, [=](Level sample) {
    std::less<> less;
    return parallel::detail::rank<true>(bounds, levels, sample, less) - 1;
  });
}

// The first `Active` channels of pixels that have `Channels` samples each.
#define CUPORT_CHANNELS(name, ...)                                                                 \
  status result = status::success;                                                                 \
  for (int c = 0; c < Active && !result; ++c) {                                                    \
    auto sample = [=](detail::index i) -> detail::value_t<In> {                                    \
      return detail::at(in, i * Channels + c);                                                     \
    };                                                                                             \
    auto channel = parallel::make_transform_iterator(counting_iterator<detail::index>(0), sample); \
    result =                                                                                       \
        device_histogram::name(storage, bytes, channel, bins[c], levels[c], __VA_ARGS__, n, s);    \
  }                                                                                                \
  return result

template <int Channels, int Active, class In>
status even_channels(void* storage, size_t& bytes, In in, const auto& bins, const auto& levels,
                     const auto& low, const auto& high, detail::index n, stream s = nullptr) {
  CUPORT_CHANNELS(even, low[c], high[c]);
}

template <int Channels, int Active, class In>
status ranges_channels(void* storage, size_t& bytes, In in, const auto& bins, const auto& levels,
                       const auto& bounds, detail::index n, stream s = nullptr) {
  CUPORT_CHANNELS(ranges, bounds[c]);
}
#undef CUPORT_CHANNELS

} // namespace cuport::collective::device_histogram
