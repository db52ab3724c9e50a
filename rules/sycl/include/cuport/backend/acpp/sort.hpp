// The two sorts that the library asks of oneDPL, which is not made for AdaptiveCpp.
#pragma once

#include <cuport/base.hpp>

namespace cuport::onedpl {

namespace execution {
inline sycl::queue make_device_policy(sycl::queue queue) { return queue; }
} // namespace execution

// Each pass merges pairs of runs: a key finds its place by a search in the other run.
template <class Key, class Value, class Less>
void stable_sort_by_key(sycl::queue queue, Key* keys, Key* end, Value* values, Less less) {
  size_t n = end - keys;
  if (n < 2)
    return;
  auto release = [&](void* memory) { sycl::free(memory, queue); };
  std::unique_ptr<Key, decltype(release)> key_room(sycl::malloc_device<Key>(n, queue), release);
  std::unique_ptr<Value, decltype(release)> value_room(sycl::malloc_device<Value>(n, queue),
                                                       release);
  if (!key_room || !value_room)
    throw std::bad_alloc();
  Key* old_keys = key_room.get();
  Value* old_values = value_room.get();
  for (size_t run = 1; run < n; run *= 2) {
    queue.memcpy((void*)old_keys, keys, n * sizeof(Key));
    if (values)
      queue.memcpy(old_values, values, n * sizeof(Value));
    queue.parallel_for(sycl::range<1>(n), [=](sycl::id<1> id) {
      size_t from = id[0], own = from / run * run, other = own ^ run;
      Key *first = old_keys + std::min(other, n), *last = old_keys + std::min(other + run, n);
      Key* place = std::partition_point(first, last, [&](const Key& key) {
        return own < other ? bool(less(key, old_keys[from])) : !less(old_keys[from], key);
      });
      size_t to = std::min(own, other) + (from - own) + (place - first);
      ::memcpy((void*)(keys + to), old_keys + from, sizeof(Key));
      if (values)
        values[to] = old_values[from];
    });
  }
  queue.wait_and_throw();
}

template <class Key, class Less>
void stable_sort(sycl::queue queue, Key* keys, Key* end, Less less) {
  onedpl::stable_sort_by_key(queue, keys, end, static_cast<char*>(nullptr), less);
}

} // namespace cuport::onedpl
