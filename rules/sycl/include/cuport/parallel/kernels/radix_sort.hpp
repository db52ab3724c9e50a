// A stable sort by digits of 8 bits, after Adinets and Merrill's Onesweep: one kernel counts all
// digits, and then one for each digit moves the keys, looking back at earlier tiles as a scan does.
#pragma once

#include <cuport/parallel/digits.hpp>
#include <cuport/parallel/kernels/tile.hpp>

namespace cuport::parallel::detail {

// Keys are unsigned or floating-point numbers, and values are unsigned numbers or void.
template <class Key, class Value> struct digit_sort {
  static constexpr bool has_values = !std::is_void_v<Value>;
  using bits = decltype(detail::digits<false>(Key()));
  using key = Key;
  using value = std::conditional_t<has_values, Value, char>;
  static constexpr int radix = 256, threads = 384, warps = threads / warp_size;
  static constexpr int widest = std::max({sizeof(Key), sizeof(value), size_t(4)});
  static constexpr int items = (has_values ? 16 : 20) * 4 / widest;
  static constexpr int tile_size = threads * items, max_passes = sizeof(Key);

  struct arrays {
    Key* keys;
    value* values;
  };

  // Keys are ordered by their digits from bit `begin` to `end`, after an exclusive or with `flip`.
  struct order {
    bits flip;
    int begin, end;
    int passes() const { return std::max<int>(1, detail::parts(end - begin, 8)); }
    unsigned digit(Key key, int pass) const {
      int shift = begin + 8 * pass, width = std::clamp(end - shift, 0, 8);
      return (detail::digits<false>(key) ^ flip) >> shift % (8 * sizeof(bits)) & ((1 << width) - 1);
    }
  };

  static constexpr index words(index n) {
    return (1 + max_passes + detail::parts(n, tile_size)) * radix;
  }
  static constexpr size_t bytes(index n) {
    return workspace::room(words(n) * sizeof(posted_word)) + workspace::room(n * sizeof(Key)) +
           workspace::room(has_values * n * sizeof(value));
  }

  // `from` stays as it is, unless it is `to`.
  static void run(device_policy where, arrays from, arrays to, index n, order by) {
    if (n <= 0)
      return;
    sycl::queue& queue = where.queue();
    workspace memory(where, bytes(n));
    auto* counters = memory.take<posted_word>(words(n));
    auto *counts = counters + radix, *posted = counts + max_passes * radix;
    arrays spare = {memory.take<Key>(n), memory.take<value>(has_values * n)};
    backend::memset(queue, counters, 0, words(n) * sizeof(posted_word));
    if (by.passes() % 2 && (from.keys == to.keys || (has_values && from.values == to.values))) {
      backend::memcpy(queue, spare.keys, from.keys, n * sizeof(Key));
      backend::memcpy(queue, spare.values, from.values, has_values * n * sizeof(value));
      from = spare;
    }
    detail::for_groups<counting_threads>(queue, std::min<index>(detail::parts(n, 8192), 1024),
                                         [=] { count_digits(from.keys, n, by, counts); });
    for (int pass = 0; pass < by.passes(); ++pass) {
      arrays next = (by.passes() - pass) % 2 ? to : spare;
      detail::for_groups<threads>(queue, detail::parts(n, tile_size), [=] {
        move_tile(from, next, n, by, pass, counters + pass, counts + pass * radix, posted);
      });
      from = next;
    }
  }

private:
  static constexpr int counting_threads = 512;

  static unsigned add_to(unsigned& counter, unsigned amount) {
    return sycl::atomic_ref<unsigned, sycl::memory_order::relaxed, sycl::memory_scope::work_group,
                            sycl::access::address_space::local_space>(counter)
        .fetch_add(amount);
  }

  // Several counters for each digit spread the lanes over the banks of local memory.
  static void count_digits(const Key* keys, index n, order by, posted_word* counts) {
    constexpr int copies = 32 / std::max(max_passes, 4), batch = 8;
    auto& seen = cuport::local<unsigned[max_passes * radix * copies]>();
    for (unsigned i = detail::thread(); i < std::size(seen); i += counting_threads)
      seen[i] = 0;
    detail::barrier();
    auto count = [&](Key key) {
      detail::unrolled<max_passes>([&](int pass) {
        add_to(seen[(pass * radix + by.digit(key, pass)) * copies + lane_id() % copies], 1);
      });
    };
    index at = index(work_item::get_group(2)) * counting_threads * batch + detail::thread();
    index step = index(work_item::get_group_range(2)) * counting_threads * batch;
    for (; at + (batch - 1) * counting_threads < n; at += step) {
      Key own[batch];
      detail::unrolled<batch>([&](int k) { own[k] = keys[at + k * counting_threads]; });
      detail::unrolled<batch>([&](int k) { count(own[k]); });
    }
#pragma unroll 1
    for (; at < n; at += counting_threads)
      count(keys[at]);
    detail::barrier();
    for (int i = detail::thread(); i < max_passes * radix; i += counting_threads) {
      unsigned sum = 0;
      detail::unrolled<copies>([&](int k) { sum += seen[i * copies + k]; });
      if (sum)
        detail::in_global(counts[i]).fetch_add(sum);
    }
  }

  // The lanes that have the same digit.
  static unsigned peers_of(unsigned digit) {
    unsigned peers = all_lanes;
    detail::unrolled<8>([&](int k) {
      bool is_set = digit >> k & 1;
      unsigned set = cuport::ballot(all_lanes, is_set);
      peers &= is_set ? set : ~set;
    });
    return peers;
  }

  // The sum of the values of the earlier work-items, among the first `radix`. All call it.
  template <class T> static T sum_before(T own, posted_word (&of_warps)[warps]) {
    std::plus<T> plus;
    T sum = detail::scan_warp(cell<T>::of(own), detail::on_cells<T>(plus)).get();
    int warp = detail::thread() / warp_size;
    if (lane_id() == warp_size - 1)
      of_warps[warp] = sum;
    detail::barrier();
    detail::unrolled<radix / warp_size - 1>([&](int k) { sum += k < warp ? T(of_warps[k]) : 0; });
    return sum - own;
  }

  // A tile posts a count for each digit. The tag tells this pass's words from earlier ones.
  static constexpr int tag_shift = 56;
  static posted_word tagged(int pass, bool is_complete, posted_word count) {
    return posted_word(2 * pass + 2 + is_complete) << tag_shift | count;
  }

  static posted_word look_back(posted_word* own, int pass) {
    posted_word before = 0;
    for (own -= radix;;) {
      posted_word word = detail::in_global(*own).load();
      if (word >> (tag_shift + 1) != unsigned(pass + 1))
        continue;
      before += word & ((1ull << tag_shift) - 1);
      if (word >> tag_shift & 1)
        return before;
      own -= radix;
    }
  }

  [[gnu::always_inline]] static void move_tile(arrays from, arrays to, index n, order by, int pass,
                                               posted_word* counter, const posted_word* counts,
                                               posted_word* posted) {
    struct memory {
      union {
        Key keys[tile_size];
        value values[tile_size];
      };
      unsigned places[warps][radix];
      index shifts[radix];
      posted_word sums[2][warps];
    };
    auto& local = cuport::local<memory>();
    const int tile = detail::next_tile(counter), self = detail::thread(), lane = lane_id();
    const int size = std::min<index>(n - index(tile) * tile_size, tile_size);
    const int first = self / warp_size * warp_size * items + lane;
    const bool has_digit = self < radix;
    unsigned* places = local.places[self / warp_size];
    auto each_item = [&](int at, int step, auto visit) __attribute__((always_inline)) {
      if (size == tile_size)
        detail::unrolled<items>([&](int k) { visit(k, at + k * step); });
      else
        detail::unrolled<items>(
            [&](int k) { at + k* step < size ? visit(k, at + k * step) : void(); });
    };

    // Each warp counts its digits. Places past the end get the last digit, and so stay last.
    Key keys[items] = {};
    unsigned marks[items];
    const Key* keys_in = from.keys + index(tile) * tile_size;
    each_item(first, warp_size, [&](int k, int at) { keys[k] = keys_in[at]; });
    detail::unrolled<radix / warp_size>([&](int k) { places[k * warp_size + lane] = 0; });
    detail::unrolled<items>([&](int k) { marks[k] = radix - 1; });
    each_item(first, warp_size, [&](int k, int) { marks[k] = by.digit(keys[k], pass); });
    sync_warp();
    detail::unrolled<items>([&](int k) { add_to(places[marks[k]], 1); });
    detail::barrier();

    // The counts become the places in the sorted tile.
    unsigned count = 0;
    posted_word* own = posted + index(tile) * radix + self;
    if (has_digit)
      detail::unrolled<warps>([&](int k) { count += local.places[k][self]; });
    if (has_digit && tile > 0)
      detail::in_global(*own).store(tagged(pass, false, count));
    const unsigned start = sum_before(count, local.sums[0]);
    if (unsigned place = start; has_digit)
      detail::unrolled<warps>([&](int k) { place += std::exchange(local.places[k][self], place); });
    posted_word before = 0;
    if (tile == 0)
      before = sum_before(has_digit ? counts[self] : 0, local.sums[1]);
    detail::barrier();

    detail::unrolled<items>([&](int k) {
      unsigned peers = peers_of(marks[k]), place = 0;
      int leader = 31 - __builtin_clz(peers), rank = __builtin_popcount(peers & ((2u << lane) - 1));
      if (lane == leader)
        place = add_to(places[marks[k]], rank);
      marks[k] = cuport::shuffle(all_lanes, place, leader) + rank - 1;
      local.keys[marks[k]] = keys[k];
    });

    value values[items] = {};
    if constexpr (has_values) {
      const value* values_in = from.values + index(tile) * tile_size;
      each_item(first, warp_size, [&](int k, int at) { values[k] = values_in[at]; });
    }
    if (has_digit) {
      before = tile > 0 ? look_back(own, pass) : before;
      detail::in_global(*own).store(tagged(pass, true, before + count));
      local.shifts[self] = before - start;
    }
    detail::barrier();

    unsigned digits[items] = {};
    each_item(self, threads, [&](int k, int at) {
      Key key = local.keys[at];
      digits[k] = by.digit(key, pass);
      to.keys[local.shifts[digits[k]] + at] = key;
    });
    if constexpr (has_values) {
      detail::barrier();
      detail::unrolled<items>([&](int k) { local.values[marks[k]] = values[k]; });
      detail::barrier();
      each_item(self, threads,
                [&](int k, int at) { to.values[local.shifts[digits[k]] + at] = local.values[at]; });
    }
  }
};

} // namespace cuport::parallel::detail
