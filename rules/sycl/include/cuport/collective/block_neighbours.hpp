// Collectives that compare each of a block's items with the one before or after it.
#pragma once

#include <cuport/collective/block.hpp>

namespace cuport::collective {

namespace detail {

template <class T, int Threads> class neighbours : public with_storage<T, Threads> {
public:
  using neighbours::with_storage::with_storage;

protected:
  // Sets each output to `f(item, neighbour, item's position)`. The neighbour is `Side` (1 or -1)
  // away; past the block's edge it is `beyond`, and without that the output is `alone(item)`.
  template <int Side, int N, class Out, class Function, class Alone, class... Beyond>
  void compare(const T (&in)[N], Out (&out)[N], Function f, Alone alone, Beyond... beyond) {
    int rank = thread_rank();
    T items[N];
    std::copy_n(in, N, items);
    this->slots[rank] = items[Side < 0 ? N - 1 : 0];
    barrier();
    for (int i = 0; i < N; ++i)
      if (unsigned(i + Side) < N)
        out[i] = f(items[i], items[i + Side], rank * N + i);
      else if (unsigned(rank + Side) < Threads)
        out[i] = f(items[i], this->slots[rank + Side], rank * N + i);
      else if constexpr (sizeof...(beyond) != 0)
        out[i] = f(items[i], T(beyond)..., rank * N + i);
      else
        out[i] = alone(items[i]);
    barrier();
  }
};

} // namespace detail

template <class T, int X, int Y = 1, int Z = 1, int = 0>
struct block_adjacent_difference : detail::neighbours<T, X * Y * Z> {
  using block_adjacent_difference::neighbours::neighbours;

  template <int N, class Out, class Op, class... Beyond>
  void SubtractLeftPartialTile(const T (&in)[N], Out (&out)[N], Op op, int valid,
                               Beyond... beyond) {
    auto f = [&](const T& x, const T& left, int at) {
      return at < valid ? Out(op(x, left)) : Out(x);
    };
    this->template compare<-1>(in, out, f, std::identity(), beyond...);
  }

  template <int N, class Out, class Op, class... Beyond>
  void SubtractRightPartialTile(const T (&in)[N], Out (&out)[N], Op op, int valid,
                                Beyond... beyond) {
    auto f = [&](const T& x, const T& right, int at) {
      return at + 1 < valid ? Out(op(x, right)) : Out(x);
    };
    this->template compare<1>(in, out, f, std::identity(), beyond...);
  }

  template <int N, class Out, class Op, class... Beyond>
  void SubtractLeft(const T (&in)[N], Out (&out)[N], Op op, Beyond... beyond) {
    SubtractLeftPartialTile(in, out, op, INT_MAX, beyond...);
  }

  template <int N, class Out, class Op, class... Beyond>
  void SubtractRight(const T (&in)[N], Out (&out)[N], Op op, Beyond... beyond) {
    SubtractRightPartialTile(in, out, op, INT_MAX, beyond...);
  }
};

template <class T, int X, int Y = 1, int Z = 1, int = 0>
class block_discontinuity : public detail::neighbours<T, X * Y * Z> {
  // The test may also take the position of the second item.
  template <class Test> static bool apply(Test& test, const T& a, const T& b, int position) {
    if constexpr (std::is_invocable_v<Test&, T, T, int>)
      return test(a, b, position);
    else
      return test(a, b);
  }

public:
  using block_discontinuity::neighbours::neighbours;

  template <int N, class Flag, class Test, class... Beyond>
  void FlagHeads(Flag (&flags)[N], const T (&in)[N], Test test, Beyond... beyond) {
    auto f = [&](const T& x, const T& left, int at) { return apply(test, left, x, at); };
    this->template compare<-1>(
        in, flags, f, [](const T&) { return true; }, beyond...);
  }

  template <int N, class Flag, class Test, class... Beyond>
  void FlagTails(Flag (&flags)[N], const T (&in)[N], Test test, Beyond... beyond) {
    auto f = [&](const T& x, const T& right, int at) { return apply(test, x, right, at + 1); };
    this->template compare<1>(
        in, flags, f, [](const T&) { return true; }, beyond...);
  }

  template <int N, class Flag, class Test>
  void FlagHeadsAndTails(Flag (&heads)[N], Flag (&tails)[N], const T (&in)[N], Test test) {
    FlagHeads(heads, in, test);
    FlagTails(tails, in, test);
  }

  template <int N, class Flag, class Test>
  void FlagHeadsAndTails(Flag (&heads)[N], T previous, Flag (&tails)[N], T next, const T (&in)[N],
                         Test test) {
    FlagHeads(heads, in, test, previous);
    FlagTails(tails, in, test, next);
  }
};

} // namespace cuport::collective
