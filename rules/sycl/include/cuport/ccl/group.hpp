// Collects the calls of a group, and hands them to NCCL, to RCCL, or to the host.
#pragma once

#include <cuport/ccl/staged.hpp>
#include <cuport/library/vendor.hpp>

namespace cuport::ccl::detail {

inline const vendor::library nccl{"NCCL", "libnccl.so.2", "the package libnccl2"};
inline const vendor::library rccl{"RCCL", "librccl.so.1", "the package rccl"};

// Null on other devices. All devices of a process are one vendor's.
inline const vendor::library* native_library() {
  static const vendor::maker maker = vendor::maker_of();
  return maker == vendor::maker::nvidia ? &nccl : maker == vendor::maker::amd ? &rccl : nullptr;
}

template <class... A> void native(const char* name, A... arguments) {
  if (status result = native_library()->call<status>(name, arguments...))
    throw failure{result};
}

// Makes the thread's native calls go to the device.
inline void enter(int device) { vendor::native(&cuport::detail::device_at(device).default_stream); }

inline void call_native(const request& r, void* stream) {
  void* comm = r.group->native;
  switch (r.kind) {
  case pattern::all_reduce:
    return native("ncclAllReduce", r.from, r.to, r.count, r.type, r.combine, comm, stream);
  case pattern::reduce:
    return native("ncclReduce", r.from, r.to, r.count, r.type, r.combine, r.peer, comm, stream);
  case pattern::reduce_scatter:
    return native("ncclReduceScatter", r.from, r.to, r.count, r.type, r.combine, comm, stream);
  case pattern::broadcast:
    return native("ncclBroadcast", r.from, r.to, r.count, r.type, r.peer, comm, stream);
  case pattern::all_gather:
    return native("ncclAllGather", r.from, r.to, r.count, r.type, comm, stream);
  case pattern::send:
    return native("ncclSend", r.from, r.count, r.type, r.peer, comm, stream);
  case pattern::receive:
    return native("ncclRecv", r.to, r.count, r.type, r.peer, comm, stream);
  }
}

void in_native_group(auto&& action) {
  native("ncclGroupStart");
  try {
    action();
  } catch (...) {
    native_library()->call("ncclGroupEnd");
    throw;
  }
  native("ncclGroupEnd");
}

// The work enters the streams when the library's group ends, so all of them are open by then.
inline void run_native(const std::vector<request>& requests,
                       std::map<stream_state*, void*> open = {}) {
  auto state_of = [](const request& r) { return &cuport::detail::locate(r.where); };
  for (const request& each : requests)
    if (!open.contains(state_of(each)))
      return void(vendor::run(each.where, [&](void* stream) {
        open[state_of(each)] = stream;
        return run_native(requests, std::move(open)), 0;
      }));
  in_native_group([&] {
    for (const request& each : requests)
      call_native(each, open[state_of(each)]);
  });
}

struct open_group {
  int depth = 0;
  status first_failure = status::success;
  // Each makes a communicator, and returns what is left to do once all have been called.
  std::vector<std::function<pending()>> foundings = {};
  std::vector<request> requests = {};
  std::vector<pending> last = {};
};
CUPORT_PROCESS_WIDE inline thread_local open_group current_group;

inline void flush() {
  if (current_group.depth)
    return;
  open_group group = std::exchange(current_group, {});
  expect(!group.first_failure, group.first_failure);
  std::vector<pending> rest;
  auto found = [&] {
    for (auto& each : group.foundings)
      rest.push_back(each());
  };
  native_library() && group.foundings.size() > 1 ? in_native_group(found) : found();
  for (pending& each : rest)
    each();
  if (!group.requests.empty())
    native_library() ? run_native(group.requests) : run_staged(group.requests);
  for (pending& each : group.last)
    each();
}

CUPORT_PROCESS_WIDE inline thread_local std::string last_failure;

// A call that fails fails its group.
template <class Action> status guarded(const char* routine, Action&& action) {
  failure error = {status::success};
  try {
    action();
  } catch (const failure& thrown) {
    error = thrown;
  } catch (const std::exception& thrown) {
    error = {status::system_error, thrown.what()};
  } catch (cuport::status) {
    error = {status::device_error};
  }
  if (!error.text.empty()) // since many programs read no status
    ::fprintf(stderr, "%s: %s\n", routine, (last_failure = error.text).c_str());
  if (current_group.depth && !current_group.first_failure)
    current_group.first_failure = error.code;
  return error.code;
}

// The default stream is that of the communicator's device.
inline void add(request call) {
  expect(call.group && call.peer >= 0 && call.peer < call.group->size);
  if (uintptr_t(call.where) <= 2 &&
      cuport::detail::locate(call.where).device.index != call.group->device)
    call.where = &cuport::detail::device_at(call.group->device).default_stream;
  call.where = &cuport::detail::locate(call.where);
  current_group.requests.push_back(call);
}

} // namespace cuport::ccl::detail
