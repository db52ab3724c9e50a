// The status that runtime calls return, with CUDA's numbers, and each host thread's last error.
#pragma once

#include <cuport/base.hpp>

#define CUPORT_RUNTIME 1
#define CUPORT_RUNTIME_VERSION 13000

namespace cuport {

// clang-format off
CUPORT_ENUM(status, success, invalid_value, memory_allocation, initialization_error, unloading,
  profiler_disabled, profiler_not_initialized, profiler_already_started, profiler_already_stopped,
  invalid_configuration, invalid_pitch_value = 12, invalid_symbol, invalid_host_pointer = 16,
  invalid_device_pointer, invalid_texture, invalid_texture_binding, invalid_channel_descriptor,
  invalid_memcpy_direction, address_of_constant, texture_fetch_failed, texture_not_bound,
  synchronization_error, invalid_filter_setting, invalid_norm_setting, mixed_device_execution,
  not_yet_implemented = 31, memory_value_too_large, stub_library = 34, insufficient_driver,
  call_requires_newer_driver, invalid_surface, duplicate_variable_name = 43, duplicate_texture_name,
  duplicate_surface_name, devices_unavailable, incompatible_driver_context = 49,
  missing_configuration = 52, prior_launch_failure, launch_max_depth_exceeded = 65,
  launch_file_scoped_tex, launch_file_scoped_surf, sync_depth_exceeded,
  launch_pending_count_exceeded, invalid_device_function = 98, no_device = 100, invalid_device,
  device_not_licensed, software_validity_not_established, startup_failure = 127,
  invalid_kernel_image = 200, device_uninitialized, map_buffer_object_failed = 205,
  unmap_buffer_object_failed, array_is_mapped, already_mapped, no_kernel_image_for_device,
  already_acquired, not_mapped, not_mapped_as_array, not_mapped_as_pointer, ecc_uncorrectable,
  unsupported_limit, device_already_in_use, peer_access_unsupported, invalid_ptx,
  invalid_graphics_context, nvlink_uncorrectable, jit_compiler_not_found, unsupported_ptx_version,
  jit_compilation_disabled, unsupported_exec_affinity, unsupported_dev_side_sync, contained,
  invalid_source = 300, file_not_found, shared_object_symbol_not_found, shared_object_init_failed,
  operating_system, invalid_resource_handle = 400, illegal_state, lossy_query,
  symbol_not_found = 500, not_ready = 600, illegal_address = 700, launch_out_of_resources,
  launch_timeout, launch_incompatible_texturing, peer_access_already_enabled,
  peer_access_not_enabled, set_on_active_process = 708, context_is_destroyed, assertion,
  too_many_peers, host_memory_already_registered, host_memory_not_registered, hardware_stack_error,
  illegal_instruction, misaligned_address, invalid_address_space, invalid_pc, launch_failure,
  cooperative_launch_too_large, tensor_memory_leak, not_permitted = 800, not_supported,
  system_not_ready, system_driver_mismatch, compat_not_supported_on_device, mps_connection_failed,
  mps_rpc_failure, mps_server_not_ready, mps_max_clients_reached, mps_max_connections_reached,
  mps_client_terminated, cdp_not_supported, cdp_version_mismatch, stream_capture_unsupported = 900,
  stream_capture_invalidated, stream_capture_merge, stream_capture_unmatched,
  stream_capture_unjoined, stream_capture_isolation, stream_capture_implicit, captured_event,
  stream_capture_wrong_thread, timeout, graph_exec_update_failure, external_device,
  invalid_cluster_size, function_not_loaded, invalid_resource_type, invalid_resource_configuration,
  unknown = 999, api_failure_base = 10000);
// clang-format on

namespace detail {

CUPORT_PROCESS_WIDE inline thread_local status last_error = status::success;

inline status record(status result) {
  return result == status::success || result == status::not_ready ? result : last_error = result;
}

// Ends the enclosing `attempt` with this status, unless the condition holds.
inline void require(bool condition, status otherwise = status::invalid_value) {
  if (!condition)
    throw otherwise;
}

// A copy or a set that passes the end of its allocation is refused in silence, as in CUDA.
inline status status_of(const std::exception& error, bool has_range = false) {
  using sycl::errc;
  auto* from_sycl = dynamic_cast<const sycl::exception*>(&error);
  auto is = [&](errc code) { return from_sycl && from_sycl->code() == code; };
  if (is(errc::memory_allocation) || dynamic_cast<const std::bad_alloc*>(&error))
    return status::memory_allocation;
  auto says = [&](const char* code) { return ::strstr(error.what(), code); };
  if (has_range && (says("INVALID_VALUE") || says("INVALID_ARGUMENT")))
    return status::invalid_value;
  ::fprintf(stderr, "SYCL error: %s\n", error.what()); // since many programs read no status
  return is(errc::invalid)                                   ? status::invalid_value
         : is(errc::nd_range)                                ? status::launch_out_of_resources
         : is(errc::build) || is(errc::kernel_not_supported) ? status::no_kernel_image_for_device
         : is(errc::feature_not_supported)                   ? status::not_supported
                                                             : status::launch_failure;
}

extern "C" [[gnu::weak]] void cuport_after_call() noexcept; // for a framework that reads results
struct whole_call {
  ~whole_call() { cuport_after_call ? cuport_after_call() : void(); }
};

// Runs `action`, which returns a status or nothing, and may throw a status or an exception.
template <bool HasRange = false, class Action> status attempt(Action&& action) try {
  whole_call call;
  if constexpr (std::is_same_v<decltype(action()), status>)
    return detail::record(action());
  else
    return action(), status::success;
} catch (status thrown) {
  return detail::record(thrown);
} catch (const std::exception& error) {
  return detail::record(status_of(error, HasRange));
}

// Answers a query through the caller's pointer.
template <class T, class Query> status answer(T* result, Query&& query) {
  return result ? detail::attempt([&] { *result = query(); }) : record(status::invalid_value);
}

} // namespace detail

inline status get_last_error() { return std::exchange(detail::last_error, status::success); }
inline status peek_last_error() { return detail::last_error; }

} // namespace cuport
