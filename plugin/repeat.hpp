// A short cut past SYCL's handler, which takes a third as long again as the launch itself.
//
// The support headers offer each launch here first. If it is refused they submit it to SYCL, and
// when it arrives, the plug-in learns its kernel, its queue and the places of its arguments.
// It arrived at once, so SYCL held nothing back on that queue. That stays so until the epoch ends.
#pragma once

#include "kernel.hpp"

#include <optional>
#include <utility>

namespace plugin {

// SYCL's description of a member of a kernel's object.
struct member {
  enum : int { value = 1, pointer = 3 } kind;
  int size, offset;
};

class repeats {
public:
  // SYCL's name for the kernel, and a number for its queue.
  using key = std::pair<const char*, size_t>;

  // Null once the thread is ending, as when a static object's destructor launches a kernel.
  static repeats* of_thread() {
    thread_local bool has_ended = false;
    thread_local struct owner {
      repeats own;
      ~owner() { has_ended = true; }
    } held;
    return has_ended ? nullptr : &held.own;
  }

  bool offer(key which, member (*describe)(int), unsigned count, char* object, const unsigned* grid,
             const unsigned* block) {
    awaited = {which, describe, count, epoch};
    auto found = known.find(which);
    if (known_in != awaited->epoch || found == known.end())
      return false;
    auto& [queue, kernel, offsets] = found->second;
    void* arguments[max_members];
    for (size_t i = 0; i < offsets.size(); ++i)
      arguments[i] = object + offsets[i];
    // SYCL's way tries a failed launch again, and reports it.
    if (driver::launch.attempt(kernel, grid[0], grid[1], grid[2], block[0], block[1], block[2], 0,
                               queue->stream(), arguments, nullptr))
      return false;
    awaited.reset();
    return true;
  }

  void learn(ur_queue_handle_t queue, ur_kernel_handle_t kernel) {
    auto offered = std::exchange(awaited, std::nullopt);
    if (!offered || offered->epoch != epoch || kernel->name != offered->which.first)
      return;
    if (std::exchange(known_in, offered->epoch) != offered->epoch)
      known.clear();
    if (auto offsets = offsets_of(*offered, kernel->arguments))
      known[offered->which] = {queue, kernel->on(queue->device).function, std::move(*offsets)};
  }

private:
  static constexpr unsigned max_members = 64;

  struct offered_launch {
    key which;
    member (*describe)(int);
    unsigned count;
    uint64_t epoch;
  };
  struct known_launch {
    ur_queue_handle_t queue;
    driver::function kernel;
    std::vector<int> offsets;
  };

  // The compiler drops unused members. Which ones is plain if it kept all of a size, or none.
  static std::optional<std::vector<int>> offsets_of(const offered_launch& offered,
                                                    const std::vector<argument>& passed) {
    std::vector<int> offsets;
    for (unsigned i = 0; i < offered.count; ++i) {
      member one = offered.describe(i);
      auto is_alike = [&](const argument& it) { return it.value.size() == size_t(one.size); };
      if (one.kind != member::value && one.kind != member::pointer)
        return {};
      if (std::none_of(passed.begin(), passed.end(), is_alike))
        continue;
      if (offsets.size() == std::min<size_t>(passed.size(), max_members) ||
          !is_alike(passed[offsets.size()]))
        return {};
      offsets.push_back(one.offset);
    }
    return offsets.size() == passed.size() ? std::optional(offsets) : std::nullopt;
  }

  std::optional<offered_launch> awaited;
  std::map<key, known_launch> known;
  uint64_t known_in = 0;
};

extern "C" [[gnu::visibility("default")]] bool
cuport_repeat(const char* name, member (*describe)(int), unsigned count, size_t queue, char* object,
              const unsigned* grid, const unsigned* block) noexcept try {
  repeats* own = repeats::of_thread();
  return own && own->offer({name, queue}, describe, count, object, grid, block);
} catch (...) {
  return false;
}

// For a submission that SYCL may hold back without a word to the plug-in.
extern "C" [[gnu::visibility("default")]] bool cuport_end_repeats() noexcept { return ++epoch; }

} // namespace plugin
