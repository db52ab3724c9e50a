// A reduction in two steps. The order of its operations depends on the length alone.
#pragma once

#include <cuport/parallel/kernels/tile.hpp>

namespace cuport::parallel::detail {

template <class T> struct reduction {
  static constexpr int threads = 256, items = std::clamp<int>(64 / sizeof(T), 1, 16);
  static constexpr index tile = threads * items, max_groups = 2048;
  static constexpr size_t bytes = workspace::room(max_groups * sizeof(cell<T>));

  // One work-item calls `emit` with the sum of `start` and `term(i)` for each i below n.
  template <class Op, class Term, class Emit>
  static void run(sycl::queue& queue, workspace& memory, index n, T start, Op op, Term term,
                  Emit emit) {
    // Each group takes equally many tiles, so that all end together.
    index tiles = detail::parts(n, tile);
    index groups = n > 0 ? detail::parts(tiles, detail::parts(tiles, max_groups)) : 0;
    auto* sums = memory.take<cell<T>>(max_groups);
    detail::for_groups<threads>(queue, groups, [=]() mutable {
      auto sum = of_group(n, op, [&](index i) { return cell<T>::of(term(i)); });
      if (detail::thread() == 0)
        sums[work_item::get_group(2)] = sum;
    });
    detail::for_groups<threads>(queue, 1, [=]() mutable {
      auto sum = of_group(groups, op, [&](index i) { return sums[i]; });
      if (detail::thread() == 0)
        emit(groups ? T(op(start, sum.get())) : start);
    });
  }

private:
  // Gives work-item 0 the sum of the group's tiles.
  template <class Op> [[gnu::always_inline]] static cell<T> of_group(index n, Op& op, auto term) {
    auto add = detail::on_cells<T>(op);
    index first = work_item::get_group(2) * tile, at = first + detail::thread();
    index step = work_item::get_group_range(2) * tile;
    cell<T> sum = {};
    bool has_sum = false;
    for (; at + tile - threads < n; at += step, has_sum = true) {
      cell<T> terms[items];
      detail::unrolled<items>([&](int k) { terms[k] = term(at + k * threads); });
      sum = has_sum ? add(sum, terms[0]) : terms[0];
      detail::unrolled<items - 1>([&](int k) { sum = add(sum, terms[k + 1]); });
    }
#pragma unroll 4
    for (; at < n; at += threads, has_sum = true)
      sum = has_sum ? add(sum, term(at)) : term(at);

    auto& of_warps = cuport::local<cell<T>[threads / warp_size]>();
    int busy = std::min<index>(n - first, threads), warp = detail::thread() / warp_size;
    auto in_order = [&](const cell<T>& later, const cell<T>& own) { return add(own, later); };
    sum = detail::reduce_warp(sum, std::min(busy - warp * warp_size, warp_size), in_order);
    if (lane_id() == 0)
      of_warps[warp] = sum;
    detail::barrier();
#pragma unroll 1
    for (int other = 1; detail::thread() == 0 && other * warp_size < busy; ++other)
      sum = add(sum, of_warps[other]);
    return sum;
  }
};

} // namespace cuport::parallel::detail
