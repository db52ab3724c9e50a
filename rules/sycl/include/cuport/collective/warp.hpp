// Reductions and prefix sums over a warp, or over each of its parts of `Width` lanes.
#pragma once

#include <cuport/collective/operators.hpp>
#include <cuport/warp.hpp>

namespace cuport::collective {

template <int Width, class T>
T shuffle_up(CUPORT_MAY_BE_UNSET T value, int distance, int first, unsigned mask) {
  T moved = cuport::detail::shuffle<backend::shuffle_mode::up>(mask, value, distance, Width);
  return int(lane_id() % Width) - distance >= first ? moved : value;
}

template <int Width, class T>
T shuffle_down(CUPORT_MAY_BE_UNSET T value, int distance, int last, unsigned mask) {
  T moved = cuport::detail::shuffle<backend::shuffle_mode::down>(mask, value, distance, Width);
  return int(lane_id() % Width) + distance <= last ? moved : value;
}

template <int Width, class T>
T shuffle_index(CUPORT_MAY_BE_UNSET T value, int lane, unsigned mask) {
  return cuport::detail::shuffle<backend::shuffle_mode::index>(mask, value, lane, Width);
}

namespace detail {

// A width that is no power of two takes the first lanes of a whole warp.
template <int Width> struct logical_warp {
  struct TempStorage {};
  logical_warp(TempStorage&) {}

protected:
  logical_warp() = default;
  static constexpr int span = power_of_two<Width>::VALUE ? Width : 32;
  static int lane() { return lane_id() % span; }
  static unsigned mask() { return ~0u >> (32 - Width) << (lane_id() - lane()); }
};

} // namespace detail

// The first lane gets the result.
template <class T, int Width = 32, int = 0> struct warp_reduce : detail::logical_warp<Width> {
  using warp_reduce::logical_warp::logical_warp;

  template <class Op> T Reduce(T value, Op op, int valid = Width) {
    valid = std::min(valid, Width);
    for (int step = 1; step < Width; step *= 2) {
      T other = cuport::detail::shuffle<backend::shuffle_mode::down>(this->mask(), value, step,
                                                                     this->span);
      if (this->lane() + step < valid)
        value = op(value, other);
    }
    return value;
  }
  T Sum(T value, int valid = Width) { return Reduce(value, std::plus<>(), valid); }
  T Max(T value, int valid = Width) { return Reduce(value, maximum(), valid); }
  T Min(T value, int valid = Width) { return Reduce(value, minimum(), valid); }

  // The first lane of each segment gets its result.
  template <class Op> T TailSegmentedReduce(T value, bool tail, Op op) {
    return up_to(value, flags(tail), op);
  }
  template <class Op> T HeadSegmentedReduce(T value, bool head, Op op) {
    return up_to(value, flags(head) >> 1, op);
  }
  T TailSegmentedSum(T value, bool tail) { return TailSegmentedReduce(value, tail, std::plus<>()); }
  T HeadSegmentedSum(T value, bool head) { return HeadSegmentedReduce(value, head, std::plus<>()); }

private:
  unsigned flags(bool flag) {
    return (cuport::ballot(this->mask(), flag) & this->mask()) >> lane_id();
  }
  template <class Op> T up_to(T value, unsigned tails, Op op) {
    return Reduce(value, op, this->lane() + sycl::ctz(tails) + 1);
  }
};

template <class T, int Width = 32, int = 0> struct warp_scan : detail::logical_warp<Width> {
  using warp_scan::logical_warp::logical_warp;

  T Broadcast(CUPORT_MAY_BE_UNSET T value, CUPORT_AFTER_UNSET unsigned lane) {
    return collective::shuffle_index<warp_scan::span>(value, lane, this->mask());
  }

  // The last argument, if any, receives the warp's total.
  template <class Op, class... Total> void InclusiveScan(T value, T& out, Op op, Total&... total) {
    for (int step = 1; step < Width; step *= 2) {
      T other = from_earlier(value, step);
      if (this->lane() >= step)
        value = op(other, value);
    }
    out = value;
    ((total = Broadcast(value, Width - 1)), ...);
  }

  template <class Op, class... Total>
    requires std::is_invocable_v<Op&, T, T>
  void ExclusiveScan(T value, T& out, Op op, Total&... total) {
    InclusiveScan(value, value, op, total...);
    out = from_earlier(value, 1);
  }

  template <class Op, class... Total>
    requires std::is_invocable_v<Op&, T, T>
  void ExclusiveScan(T value, T& out, T start, Op op, Total&... total) {
    ExclusiveScan(value, value, op, total...);
    out = this->lane() ? T(op(start, value)) : start;
  }

  template <class Op> void Scan(T value, T& inclusive, T& exclusive, Op op) {
    InclusiveScan(value, inclusive, op);
    exclusive = from_earlier(inclusive, 1);
  }

  template <class Op> void Scan(T value, T& inclusive, T& exclusive, T start, Op op) {
    ExclusiveScan(value, exclusive, start, op);
    inclusive = op(exclusive, value);
  }

  template <class... Total> void InclusiveSum(T value, T& out, Total&... total) {
    InclusiveScan(value, out, std::plus<>(), total...);
  }
  template <class... Total> void ExclusiveSum(T value, T& out, Total&... total) {
    ExclusiveScan(value, out, T(), std::plus<>(), total...);
  }

private:
  T from_earlier(T value, int distance) {
    return collective::shuffle_up<warp_scan::span>(value, distance, 0, this->mask());
  }
};

} // namespace cuport::collective
