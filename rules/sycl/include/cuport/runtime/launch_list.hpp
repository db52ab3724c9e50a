// What kernels have asked to be launched. The host does that once the asking kernel has ended.
#pragma once

#include <cuport/launch_needs.hpp>
#include <cuport/runtime/enrolment.hpp>

namespace cuport::detail {

// The call's bytes follow it.
struct alignas(64) listed_launch {
  unsigned long long key, size;
  launch_config config;
};

struct launch_list {
  char* bytes;
  size_t capacity, used;
  unsigned long long refused[64]; // the work-items whose last error is a refused launch

  template <class Call> void add(unsigned long long key, const launch_config& config, Call& call) {
    size_t size = sizeof(listed_launch) + (sizeof(Call) + 63) / 64 * 64;
    size_t at = shared_word<size_t>(used).fetch_add(size);
    if (at + size > capacity)
      return give_up<void>(
          "A kernel launched more than cuport::limit::pending_launch_count allows.");
    auto* entry = new (bytes + at) listed_launch{key, size, config};
    ::memcpy((void*)(entry + 1), &call, sizeof(Call));
  }

  // Puts one work-item in another's place among the refused. 0 is none.
  bool exchange(unsigned long long from, unsigned long long to) {
    for (auto& place : refused)
      if (auto seen = from;
          place == from && shared_word<unsigned long long>(place).compare_exchange_strong(seen, to))
        return true;
    return false;
  }
};
inline device_variable<launch_list> launches_listed;

struct launch_preparation final : preparation {
  using submitter = decltype(launch::submit);
  std::unordered_map<unsigned long long, submitter> kinds;
  std::recursive_mutex running; // A device has one list, so one family of kernels runs at a time.
  per_device<launch_list> empty = {};

  size_t wanted(const device_state& device) override {
    return settings_of(device).limits[limit::pending_launch_count];
  }

  // All of a grid's launches are pending at once, so there is room for more than CUDA has.
  void prepare(stream_state& s, size_t count) override {
    launch_list& list = empty[s.device.index];
    sycl::free(list.bytes, s.queue);
    list.capacity = std::max<size_t>(count * 512, 16 << 20);
    list.bytes = sycl::aligned_alloc_device<char>(64, list.capacity, s.queue);
    detail::require(list.bytes != nullptr, status::memory_allocation);
    detail::set_on(s, launches_listed, list);
  }

  // Runs what the kernel that was last submitted has listed, each with its own children.
  void run_children(sycl::queue& queue) {
    auto is_its = [&](device_state* it) { return it->device == queue.get_device(); };
    device_state& device = **std::ranges::find_if(devices(), is_its);
    variable_state& variable = symbol(launches_listed).find();
    void* place = (std::lock_guard(variable_list().mutex), variable.place_on(device).address);
    launch_list list;
    queue.memcpy(&list, place, sizeof list).wait_and_throw();
    std::vector<listed_launch> all(list.used <= list.capacity ? list.used / 64 : 0);
    if (!all.empty())
      queue.memcpy(all.data(), list.bytes, list.used);
    queue.memcpy(place, &empty[device.index], sizeof list).wait_and_throw();
    for (bool tails : {false, true})
      for (size_t at = 0; at < all.size(); at += all[at].size / 64)
        if (const launch_config& how = all[at].config; (how.stream == stream(3)) == tails)
          kinds.at(all[at].key)(queue, how.grid, how.block, how.local_bytes, &all[at + 1]);
  }
};

inline launch_preparation& nested_launches() {
  static launch_preparation& all = detail::observe(new launch_preparation);
  return all;
}

template <class Entry, auto Key>
inline const bool launch_kind_added = nested_launches().kinds.emplace(Key, Entry::submit).second;

template <class Entry, class Call> void list_launch(const launch_config& config, Call call) {
  constexpr auto key = backend::key_of<Entry>;
  (void)initialises_at_start<&launch_kind_added<Entry, key>>();
  launches_listed.get().add(key, config, call);
}

} // namespace cuport::detail

namespace cuport::backend {

template <class More> struct launches;

template <class Call, bool Dynamic, class More>
struct entry_point<Call, Dynamic, launches<More>> : entry_point<Call, Dynamic, More> {
  static void submit(sycl::queue& queue, dims grid, dims block, size_t bytes, const void* call) {
    std::lock_guard lock(detail::nested_launches().running);
    entry_point<Call, Dynamic, More>::submit(queue, grid, block, bytes, call);
    detail::nested_launches().run_children(queue);
  }
};

} // namespace cuport::backend
