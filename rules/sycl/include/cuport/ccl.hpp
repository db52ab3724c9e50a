// NCCL's communicators and operations: by NCCL on NVIDIA, by RCCL on AMD, and elsewhere by MPI, or
// within the process.
#pragma once

#include <cuport/ccl/communicators.hpp>

namespace cuport::ccl {
namespace detail {

inline void start_group() { ++current_group.depth; }

inline void end_group() {
  expect(current_group.depth > 0, status::invalid_usage);
  --current_group.depth;
}

inline void create_scaled_sum(op* result, void* factor, data_type type, residence where,
                              comm group) {
  expect(result && factor && group);
  if (group->native)
    return native("ncclRedOpCreatePreMulSum", result, factor, type, where, group->native);
  scalar kept = {type, where == residence::device ? factor : nullptr};
  if (!kept.on_device)
    ::memcpy(&kept.bits, factor, size_of(type));
  *result = group->factors.empty() ? op::count : op(group->factors.rbegin()->first + 1);
  group->factors[*result] = kept;
}

// A group that is open may still use it.
inline void destroy_op(op which, comm group) {
  expect(group && which >= op::count);
  current_group.last.push_back([=] {
    group->native ? native("ncclRedOpDestroy", which, group->native)
                  : expect(group->factors.erase(which));
  });
}

inline void all_reduce(const void* from, void* to, size_t count, data_type type, op combine,
                       comm group, cuport_library_stream where) {
  add({pattern::all_reduce, from, to, count, type, combine, 0, group, where});
}

inline void reduce(const void* from, void* to, size_t count, data_type type, op combine, int root,
                   comm group, cuport_library_stream where) {
  add({pattern::reduce, from, to, count, type, combine, root, group, where});
}

inline void reduce_scatter(const void* from, void* to, size_t count, data_type type, op combine,
                           comm group, cuport_library_stream where) {
  add({pattern::reduce_scatter, from, to, count, type, combine, 0, group, where});
}

inline void broadcast(const void* from, void* to, size_t count, data_type type, int root,
                      comm group, cuport_library_stream where) {
  add({pattern::broadcast, from, to, count, type, op::sum, root, group, where});
}

inline void broadcast_in_place(void* data, size_t count, data_type type, int root, comm group,
                               cuport_library_stream where) {
  broadcast(data, data, count, type, root, group, where);
}

inline void all_gather(const void* from, void* to, size_t count, data_type type, comm group,
                       cuport_library_stream where) {
  add({pattern::all_gather, from, to, count, type, op::sum, 0, group, where});
}

inline void send(const void* from, size_t count, data_type type, int peer, comm group,
                 cuport_library_stream where) {
  add({pattern::send, from, nullptr, count, type, op::sum, peer, group, where});
}

inline void receive(void* to, size_t count, data_type type, int peer, comm group,
                    cuport_library_stream where) {
  add({pattern::receive, nullptr, to, count, type, op::sum, peer, group, where});
}

// These three are groups of sends and receives, so that they need no recent NCCL.
inline void all_to_all(const void* from, void* to, size_t count, data_type type, comm group,
                       cuport_library_stream where) {
  for (size_t peer = 0, share = count * size_of(type); int(peer) < given(group).size; ++peer) {
    send(static_cast<const char*>(from) + peer * share, count, type, peer, group, where);
    receive(static_cast<char*>(to) + peer * share, count, type, peer, group, where);
  }
}

inline void gather(const void* from, void* to, size_t count, data_type type, int root, comm group,
                   cuport_library_stream where) {
  const size_t share = count * size_of(type);
  send(from, count, type, root, group, where);
  for (int peer = 0; group->rank == root && peer < group->size; ++peer)
    receive(static_cast<char*>(to) + peer * share, count, type, peer, group, where);
}

inline void scatter(const void* from, void* to, size_t count, data_type type, int root, comm group,
                    cuport_library_stream where) {
  const size_t share = count * size_of(type);
  receive(to, count, type, root, group, where);
  for (int peer = 0; group->rank == root && peer < group->size; ++peer)
    send(static_cast<const char*>(from) + peer * share, count, type, peer, group, where);
}

} // namespace detail

#define CUPORT_CCL_ROUTINE(name, original, parameters, arguments)                                  \
  inline status name parameters {                                                                  \
    return detail::guarded(#original, [&] { detail::name arguments, detail::flush(); });           \
  }
CUPORT_CCL_ROUTINES(CUPORT_CCL_ROUTINE)

inline const char* error_string(status code) {
  static const char* const texts[] = {"no error",
                                      "the device's runtime failed",
                                      "a call to the system or the network failed",
                                      "internal error",
                                      "invalid argument",
                                      "invalid usage",
                                      "another process or the network failed",
                                      "in progress"};
  return code >= 0 && code < status::count ? texts[code] : "unknown status";
}

inline const char* last_error(comm group) {
  if (const vendor::library* library = detail::native_library())
    return library->call<const char*>("ncclGetLastError", group ? group->native : nullptr);
  return detail::last_failure.c_str();
}

} // namespace cuport::ccl
