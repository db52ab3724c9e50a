// Copies that the threads of a group share among them.
#pragma once

#include <cuport/async_copy.hpp>
#include <cuport/groups.hpp>

namespace cuport::groups {

template <class Group, class T, class Size>
void memcpy_async(const Group& group, T* to, const T* from, Size bytes) {
  detail::copy_share<true>(to, from, bytes, group.thread_rank(), group.size());
  commit_copies();
}

// The counts are of elements, and the smaller one holds.
template <class Group, class T, class ToCount, class FromCount>
void memcpy_async(const Group& group, T* to, ToCount room, const T* from, FromCount count) {
  groups::memcpy_async(group, to, from, std::min<size_t>(room, count) * sizeof(T));
}

// Waits for all but the `Latest` copies.
template <unsigned Latest, class Group> void wait_prior(const Group& group) {
  wait_for_copies(Latest);
  group.sync();
}

template <class Group> void wait(const Group& group) { groups::wait_prior<0>(group); }

} // namespace cuport::groups
