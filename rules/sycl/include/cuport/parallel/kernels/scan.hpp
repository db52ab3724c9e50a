// A prefix sum in one pass, by Merrill and Garland's decoupled look-back: a tile publishes its own
// sum, adds up those of earlier tiles until it meets one that is complete, and publishes that.
#pragma once

#include <cuport/parallel/kernels/tile.hpp>

namespace cuport::parallel::detail {

template <class T> struct prefix_sum {
  // An odd number of items keeps the lanes in different banks of local memory.
  static constexpr int threads = 128, items = 140 / sizeof(cell<T>) | 1;
  static constexpr index tile_size = threads * items;
  static constexpr index words(index n) { return 1 + detail::parts(n, tile_size) * cell<T>::size; }
  static constexpr size_t bytes(index n) { return workspace::room(words(n) * sizeof(posted_word)); }

  // Calls `emit(i, sum)` with the sum of the terms up to i or, given a start, with the sum of that
  // and the terms before i. `emit` may overwrite what `term(i)` reads.
  template <class Op, class Term, class Emit, class... Start>
  static void run(device_policy where, index n, Op op, Term term, Emit emit, Start... start) {
    if (n <= 0)
      return;
    workspace memory(where, bytes(n));
    auto* posted = memory.take<posted_word>(words(n));
    backend::memset(where.queue(), posted, 0, words(n) * sizeof(posted_word));
    cell<T> first = {};
    ((first = cell<T>::of(start)), ...);
    detail::for_groups<threads>(where.queue(), detail::parts(n, tile_size), [=]() mutable {
      scan_tile<sizeof...(Start) != 0>(posted, n, first, detail::on_cells<T>(op), term, emit);
    });
  }

private:
  enum tag : unsigned { missing, own_sum, complete };
  static constexpr int warps = threads / warp_size;

  static void post(posted_word* to, tag state, const cell<T>& sum) {
    detail::unrolled<cell<T>::size>(
        [&](int k) { detail::in_global(to[k]).store(posted_word(state) << 32 | sum.words[k]); });
  }

  static tag peek(posted_word* from, cell<T>& sum) {
    unsigned tags = own_sum | complete;
    detail::unrolled<cell<T>::size>([&](int k) {
      posted_word word = detail::in_global(from[k]).load();
      sum.words[k] = word, tags &= word >> 32;
    });
    return tag(tags);
  }

  // One warp calls it. Gives lane 0 the sum of all tiles before this one.
  static cell<T> look_back(posted_word* posted, int tile, auto add) {
    cell<T> before = {}, sum = {};
    for (int nearest = tile - 1;; nearest -= warp_size) {
      posted_word* from = posted + std::max(nearest - int(lane_id()), 0) * index(cell<T>::size);
      tag state = peek(from, sum);
      while (vote_any(all_lanes, state == missing))
        state = peek(from, sum);
      unsigned done = ballot(all_lanes, state == complete);
      sum = detail::reduce_warp(sum, done ? sycl::ctz(done) + 1 : warp_size, add);
      before = nearest == tile - 1 ? sum : add(sum, before);
      if (done)
        return before;
    }
  }

  // Between an order in which neighbouring lanes have neighbouring items, and one in which a lane
  // has.
  template <bool ToRuns> [[gnu::always_inline]] static void transpose(cell<T> (&own)[items]) {
    if constexpr (items > 1) {
      cell<T>* all = local_variable<cell<T>[tile_size], prefix_sum>::get();
      all += detail::thread() / warp_size * warp_size * items;
      auto at = [](bool runs, int k) { return runs ? lane_id() * items + k : k * 32 + lane_id(); };
      detail::unrolled<items>([&](int k) { all[at(!ToRuns, k)] = own[k]; });
      sync_warp();
      detail::unrolled<items>([&](int k) { own[k] = all[at(ToRuns, k)]; });
    }
  }

  template <bool Exclusive>
  [[gnu::always_inline]] static void scan_tile(posted_word* posted, index n, cell<T> start,
                                               auto add, auto& term, auto& emit) {
    auto& sums = cuport::local<cell<T>[warps + 1]>();
    int tile = detail::next_tile(posted++), warp = detail::thread() / warp_size;
    index first = tile * tile_size + warp * warp_size * items + lane_id();
    bool is_full = (tile + 1) * tile_size <= n;

    // The last term stands in for those past the end, so the operator sees only real values.
    cell<T> own[items];
    if (is_full)
      detail::unrolled<items>([&](int k) { own[k] = cell<T>::of(term(first + k * warp_size)); });
    else
      detail::unrolled<items>(
          [&](int k) { own[k] = cell<T>::of(term(std::min(first + k * warp_size, n - 1))); });
    transpose<true>(own);
    cell<T> sum = own[0];
    detail::unrolled<items - 1>([&](int k) { sum = add(sum, own[k + 1]); });
    sum = detail::scan_warp(sum, add);
    if (lane_id() == warp_size - 1)
      sums[warp] = sum;
    cell<T> earlier_lanes = sum.template shuffled<shuffle_mode::up>(1);
    detail::barrier();

    if (warp == 0) {
      cell<T> total = sums[0], before = start;
      detail::unrolled<warps - 1>([&](int k) { total = add(total, sums[k + 1]); });
      posted_word* to = posted + tile * index(cell<T>::size);
      if (tile > 0 && lane_id() == 0)
        post(to, own_sum, total);
      if (tile > 0)
        before = look_back(posted, tile, add);
      if (lane_id() == 0) {
        post(to, complete, Exclusive || tile > 0 ? add(before, total) : total);
        sums[warps] = before;
      }
    }
    detail::barrier();

    bool has_sum = Exclusive || tile > 0;
    auto take = [&](const cell<T>& next) { sum = has_sum ? add(sum, next) : next, has_sum = true; };
    sum = sums[warps];
    for (int other = 0; other < warp; ++other)
      take(sums[other]);
    if (lane_id() > 0)
      take(earlier_lanes);
    detail::unrolled<items>([&](int k) {
      cell<T> before = sum;
      take(own[k]);
      own[k] = Exclusive ? before : sum;
    });
    transpose<false>(own);
    int left = std::min<index>(n - first, tile_size);
    detail::unrolled<items>([&](int k) {
      if (k * warp_size < left)
        emit(first + k * warp_size, own[k].get());
    });
  }
};

} // namespace cuport::parallel::detail
