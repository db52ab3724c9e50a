// Kernels whose launch says what they need. All have warps, so only a bound on their blocks counts.
#pragma once

#include <cuport/backend/acpp/launch.hpp>

namespace cuport::backend {

template <unsigned Threads, unsigned Lanes> struct needs {
  static constexpr unsigned threads = Threads, lanes = Lanes;
};

template <class Call, bool Dynamic, unsigned Threads, unsigned Lanes>
struct entry_point<Call, Dynamic, needs<Threads, Lanes>> : entry_point<Call, Dynamic> {
  static constexpr unsigned max_threads =
      Threads ? Threads : entry_point<Call, Dynamic>::max_threads;
};

inline turns::reply meet(turns::request asked) {
  if (!own_turns()) {
    ::fputs("SYCL error: with AdaptiveCpp, only cuport::launch gives a kernel warps\n", stderr);
    ::abort();
  }
  return cuport_meet(*own_turns(), asked);
}

} // namespace cuport::backend
