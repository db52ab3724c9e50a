// Makes, splits and ends communicators.
#pragma once

#include <cuport/ccl/group.hpp>
#include <cuport/memory.hpp>

#include <random>
#include <unistd.h>

namespace cuport::ccl::detail {

// What an id holds where there is neither NCCL nor RCCL.
struct origin {
  uint64_t key;
  int process; // MPI's rank
  pid_t pid;
};

inline void get_version(int* version) {
  given(version) = CUPORT_CCL_VERSION_CODE;
  if (native_library())
    native("ncclGetVersion", version);
}

inline void get_id(id* result) {
  given(result) = {};
  if (native_library())
    return native("ncclGetUniqueId", result);
  std::random_device random;
  origin made = {uint64_t(random()) << 32 | random(), mpi::process(), ::getpid()};
  ::memcpy(result, &made, sizeof made);
}

// Every call is finished when it returns, which a program that asks for less must accept.
inline std::shared_ptr<config> blocking(const config* settings) {
  auto copy = settings ? std::make_shared<config>(*settings) : nullptr;
  if (copy)
    copy->blocking = 1;
  return copy;
}

// Counts this process's ranks in each communicator that is being made.
inline int ranks_here(uint64_t key, int change) {
  static std::mutex mutex;
  static std::map<uint64_t, int> counts;
  std::lock_guard lock(mutex);
  const int count = counts[key] += change;
  if (!count)
    counts.erase(key);
  return count;
}

inline pending join(comm made, origin from) {
  if (made->size == 1 || from.process < 0) {
    if (made->size > 1 && from.pid != ::getpid())
      throw failure{
          status::invalid_usage,
          "on this device, ranks in several processes need MPI, started before their id is made"};
    made->link = std::make_shared<local_link>(from.key, made->size, made->rank);
    return [] {};
  }
  ranks_here(from.key, 1);
  return [=, counted = std::shared_ptr<void>(nullptr, [=](void*) { ranks_here(from.key, -1); })] {
    const int here = ranks_here(from.key, 0), tag = 32767 - from.key % 4096;
    if (here == made->size)
      made->link = std::make_shared<local_link>(from.key, made->size, made->rank);
    else if (here == 1)
      made->link = mpi::join(from.process, tag, made->size, made->rank);
    else
      throw failure{status::invalid_usage,
                    "on this device a communicator lies in one process, or has one rank in each"};
  };
}

inline void found(comm* result, int size, id key, int rank, int device, const config* settings) {
  expect(result && rank >= 0 && rank < size);
  comm made = *result = new comm_state{size, rank, device};
  current_group.foundings.push_back([=, settings = blocking(settings)]() -> pending {
    if (!native_library()) {
      origin from;
      return ::memcpy(&from, &key, sizeof from), join(made, from);
    }
    enter(device);
    if (settings)
      native("ncclCommInitRankConfig", &made->native, size, key, rank, settings.get());
    else
      native("ncclCommInitRank", &made->native, size, key, rank);
    return [settings] {};
  });
}

inline void create_with(comm* result, int size, id key, int rank, config* settings) {
  found(result, size, key, rank, cuport::detail::current_device().index, settings);
}

inline void create(comm* result, int size, id key, int rank) {
  create_with(result, size, key, rank, nullptr);
}

inline void create_all(comm* results, int size, const int* devices) {
  expect(results && size > 0);
  for (int rank = 0; rank < size; ++rank)
    expect(size_t(devices ? devices[rank] : rank) < cuport::detail::devices().size());
  id key;
  get_id(&key);
  for (int rank = 0; rank < size; ++rank)
    found(results + rank, size, key, rank, devices ? devices[rank] : rank, nullptr);
}

// The ranks learn each other's colours and keys.
inline pending split_staged(comm parent, int color, int key, comm made) {
  const int own[] = {color, key};
  auto e = std::make_shared<exchange>(exchange{pattern::all_gather, data_type::i32, 2});
  e->sent.assign(reinterpret_cast<const char*>(own), reinterpret_cast<const char*>(own + 2));
  e->received.resize(parent->size * sizeof own);
  return [=, gathered = parent->link->start(*e), serial = ++parent->splits] {
    gathered();
    if (!made)
      return;
    auto* all = reinterpret_cast<const int (*)[2]>(e->received.data());
    std::vector<int> ranks;
    for (int rank = 0; rank < parent->size; ++rank)
      if (all[rank][0] == color)
        ranks.push_back(rank);
    std::ranges::stable_sort(ranks, {}, [&](int rank) { return all[rank][1]; });
    made->size = ranks.size(), made->rank = std::ranges::find(ranks, parent->rank) - ranks.begin();
    made->link = parent->link->part(ranks, made->rank, serial);
  };
}

inline void split(comm parent, int color, int key, comm* result, config* settings) {
  expect(parent && result);
  comm made = *result =
      color == CUPORT_CCL_NO_COLOR ? nullptr : new comm_state{0, 0, parent->device};
  current_group.foundings.push_back([=, settings = blocking(settings)]() -> pending {
    if (!native_library())
      return split_staged(parent, color, key, made);
    auto part = std::make_shared<void*>();
    enter(parent->device);
    native("ncclCommSplit", parent->native, color, key, part.get(), settings.get());
    return [made, part, settings] {
      if (!made)
        return;
      native("ncclCommCount", made->native = *part, &made->size);
      native("ncclCommUserRank", made->native, &made->rank);
    };
  });
}

// For what only NCCL and RCCL have to do.
template <class... A> void if_native(comm group, const char* name, A... arguments) {
  if (given(group).native)
    enter(group->device), native(name, group->native, arguments...);
}

inline void end(comm group, const char* name) {
  std::unique_ptr<comm_state> owned(group);
  if (group && !cuport::detail::exiting)
    if_native(group, name);
}

inline void destroy(comm group) { end(group, "ncclCommDestroy"); }
inline void abort(comm group) { end(group, "ncclCommAbort"); }

// Among several of one thread's communicators, it may wait for the others.
inline void finalize(comm group) {
  expect(group);
  current_group.foundings.push_back(
      [=]() -> pending { return if_native(group, "ncclCommFinalize"), [] {}; });
}

inline void get_size(comm group, int* size) { given(size) = given(group).size; }
inline void get_rank(comm group, int* rank) { given(rank) = given(group).rank; }
inline void get_device(comm group, int* device) { given(device) = given(group).device; }

inline void get_async_error(comm group, status* error) {
  given(error) = status::success;
  if_native(group, "ncclCommGetAsyncError", error);
}

inline void register_buffer(comm group, void* buffer, size_t bytes, void** registration) {
  given(registration) = buffer;
  if_native(group, "ncclCommRegister", buffer, bytes, registration);
}

inline void deregister_buffer(comm group, void* registration) {
  if_native(group, "ncclCommDeregister", registration);
}

// It is ordinary memory, which every other call of the runtime then knows.
inline void allocate(void** pointer, size_t bytes) {
  expect(!cuport::malloc(pointer, bytes), status::device_error);
}
inline void deallocate(void* pointer) { expect(!cuport::free(pointer), status::device_error); }

} // namespace cuport::ccl::detail
