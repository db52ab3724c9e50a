// The results of driver calls, which programs tell apart from statuses by their type.
#pragma once

#include <cuport/status_text.hpp>

namespace cuport::driver {

CUPORT_ENUM(result, success, invalid_value, out_of_memory, not_initialized, deinitialized,
            profiler_disabled, profiler_not_initialized, profiler_already_started,
            profiler_already_stopped, stub_library = 34, device_unavailable = 46, no_device = 100,
            invalid_device, device_not_licensed, invalid_image = 200, invalid_context,
            context_already_current, map_failed = 205, unmap_failed, array_is_mapped,
            already_mapped, no_binary_for_gpu, already_acquired, not_mapped, not_mapped_as_array,
            not_mapped_as_pointer, ecc_uncorrectable, unsupported_limit, context_already_in_use,
            peer_access_unsupported, invalid_ptx, invalid_graphics_context, nvlink_uncorrectable,
            jit_compiler_not_found, unsupported_ptx_version, jit_compilation_disabled,
            unsupported_exec_affinity, unsupported_devside_sync, contained, invalid_source = 300,
            file_not_found, shared_object_symbol_not_found, shared_object_init_failed,
            operating_system, invalid_handle = 400, illegal_state, lossy_query, not_found = 500,
            not_ready = 600, illegal_address = 700, launch_out_of_resources, launch_timeout,
            launch_incompatible_texturing, peer_access_already_enabled, peer_access_not_enabled,
            primary_context_active = 708, context_is_destroyed, assertion, too_many_peers,
            host_memory_already_registered, host_memory_not_registered, hardware_stack_error,
            illegal_instruction, misaligned_address, invalid_address_space, invalid_pc,
            launch_failed, cooperative_launch_too_large, tensor_memory_leak, not_permitted = 800,
            not_supported, system_not_ready, system_driver_mismatch, compat_not_supported_on_device,
            mps_connection_failed, mps_rpc_failure, mps_server_not_ready, mps_max_clients_reached,
            mps_max_connections_reached, mps_client_terminated, cdp_not_supported,
            cdp_version_mismatch, stream_capture_unsupported = 900, stream_capture_invalidated,
            stream_capture_merge, stream_capture_unmatched, stream_capture_unjoined,
            stream_capture_isolation, stream_capture_implicit, captured_event,
            stream_capture_wrong_thread, timeout, graph_exec_update_failure, external_device,
            invalid_cluster_size, function_not_loaded, invalid_resource_type,
            invalid_resource_configuration, key_rotation, unknown = 999);

// Runs a runtime call as a driver call, which leaves the last error alone.
template <class Call> result result_of(Call&& call) {
  status before = detail::last_error;
  status outcome = detail::attempt(call);
  detail::last_error = before;
  return result(outcome);
}

inline result get_error_string(result code, const char** text) {
  *text = cuport::error_string(status(code));
  return result::success;
}

// Knows the results that the calls here can give. Any other is named as its status is.
inline result get_error_name(result code, const char** name) {
  // clang-format off
  switch (code) {
  case result::success: *name = "CUDA_SUCCESS"; break;
  case result::invalid_value: *name = "CUDA_ERROR_INVALID_VALUE"; break;
  case result::out_of_memory: *name = "CUDA_ERROR_OUT_OF_MEMORY"; break;
  case result::not_initialized: *name = "CUDA_ERROR_NOT_INITIALIZED"; break;
  case result::deinitialized: *name = "CUDA_ERROR_DEINITIALIZED"; break;
  case result::no_device: *name = "CUDA_ERROR_NO_DEVICE"; break;
  case result::invalid_device: *name = "CUDA_ERROR_INVALID_DEVICE"; break;
  case result::invalid_context: *name = "CUDA_ERROR_INVALID_CONTEXT"; break;
  case result::no_binary_for_gpu: *name = "CUDA_ERROR_NO_BINARY_FOR_GPU"; break;
  case result::peer_access_unsupported: *name = "CUDA_ERROR_PEER_ACCESS_UNSUPPORTED"; break;
  case result::invalid_handle: *name = "CUDA_ERROR_INVALID_HANDLE"; break;
  case result::illegal_state: *name = "CUDA_ERROR_ILLEGAL_STATE"; break;
  case result::not_ready: *name = "CUDA_ERROR_NOT_READY"; break;
  case result::illegal_address: *name = "CUDA_ERROR_ILLEGAL_ADDRESS"; break;
  case result::launch_out_of_resources: *name = "CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES"; break;
  case result::peer_access_already_enabled: *name = "CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED"; break;
  case result::peer_access_not_enabled: *name = "CUDA_ERROR_PEER_ACCESS_NOT_ENABLED"; break;
  case result::host_memory_already_registered: *name = "CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED"; break;
  case result::host_memory_not_registered: *name = "CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED"; break;
  case result::launch_failed: *name = "CUDA_ERROR_LAUNCH_FAILED"; break;
  case result::not_supported: *name = "CUDA_ERROR_NOT_SUPPORTED"; break;
  case result::stream_capture_unsupported: *name = "CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED"; break;
  case result::unknown: *name = "CUDA_ERROR_UNKNOWN"; break;
  default: *name = cuport::error_name(status(code));
  }
  // clang-format on
  return result::success;
}

} // namespace cuport::driver
