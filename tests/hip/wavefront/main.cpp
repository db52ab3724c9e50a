// Each half of a wavefront must act as a warp of its own.
#include <cuport/warp.hpp>

#include <atomic>
#include <cstdio>
#include <thread>
#include <vector>

static std::atomic<int> checks, failures;

#define CHECK(holds) (++checks, (holds) || (++failures, std::printf("%d: %s\n", t, #holds)))

static void run(int t) {
  using namespace cuport;
  this_lane = t;
  const unsigned full = ~0u;
  const int lane = t % 32, first = t - lane;
  CHECK(shfl_sync(full, t, 3) == first + 3);
  CHECK(shfl_sync(full, t, 35) == first + 3);
  CHECK(shfl_sync(full, t + 0.1, 9, 8) == t / 8 * 8 + 1 + 0.1);
  CHECK(shfl_up_sync(full, t, 2) == (lane < 2 ? t : t - 2));
  CHECK(shfl_up_sync(full, t, 1, 4) == (t % 4 == 0 ? t : t - 1));
  CHECK(shfl_down_sync(full, t, 16) == (lane < 16 ? t + 16 : t));
  CHECK(shfl_down_sync(full, t, 3, 8) == (t % 8 < 5 ? t + 3 : t));
  CHECK(shfl_xor_sync(full, t, 17) == (t ^ 17));
  // A segment may read from an earlier one, but not from a later.
  CHECK(shfl_xor_sync(full, t, 8, 8) == (t & ~8));
  CHECK(ballot_sync(full, t == 1 || t == 63) == (t < 32 ? 2u : 1u << 31));
  CHECK(ballot_sync(0xff, 1) == 0xff);
  CHECK(any_sync(full, t == 40) == (t >= 32));
  CHECK(all_sync(full, t != 40) == (t < 32));
  CHECK(uni_sync(full, t == 40) == (t < 32));
  CHECK(activemask() == full);
  CHECK(match_any_sync(full, t % 4) == 0x11111111u << t % 4);
  int all_match = -1;
  CHECK(match_all_sync(full, t == 40, &all_match) == (t < 32 ? full : 0) && all_match == (t < 32));
  CHECK(reduce_add_sync(full, t) == 496 + 32 * first);
  CHECK(reduce_max_sync(0x00f0, t) == first + 7);
  CHECK(reduce_min_sync(full, -t) == -first - 31);
}

int main() {
  {
    std::vector<std::jthread> lanes;
    for (int t = 0; t < 64; ++t)
      lanes.emplace_back(run, t);
  }
  std::printf("%d checks, %d failures\n", checks.load(), failures.load());
}
