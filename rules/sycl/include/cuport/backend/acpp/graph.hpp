// AdaptiveCpp cannot record a queue's submissions, so a graph replays its nodes one by one.
#pragma once

#include <cuport/base.hpp>

namespace cuport::backend {

inline bool can_record(const sycl::device&) { return false; }

// The library makes one only where `can_record` holds.
struct recording {
  explicit recording(sycl::queue&) {
    throw sycl::exception(sycl::errc::feature_not_supported, "AdaptiveCpp cannot record a queue");
  }
  bool empty() const { return true; }
  std::function<void(sycl::queue&)> finish() { return nullptr; }
};

} // namespace cuport::backend
