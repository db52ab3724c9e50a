// The OpenCL runtimes that differ from Intel's for the CPU in ways that they do not report.
#pragma once

#include <cuport/base.hpp>

namespace cuport::backend {

// Costs a launch nothing where the runtime is not installed.
template <const char* Name> bool runs_on(const sycl::queue& queue) {
  constexpr auto is_it = [](const sycl::platform& it) {
    return it.get_info<sycl::info::platform::name>().starts_with(Name);
  };
  static const bool is_present = std::ranges::any_of(sycl::platform::get_platforms(), is_it);
  return is_present && is_it(queue.get_device().get_platform());
}

inline constexpr char pocl[] = "Portable Computing Language";
inline constexpr char layered_pocl[] = "Portable Computing Language, with cuport's layer";
inline constexpr char fpga_emulator[] = "Intel(R) FPGA Emulation";

CUPORT_PROCESS_WIDE inline bool counts_on_steps = false; // See in_step.hpp.

// The emulator crashes. PoCL takes each operation of a sub-group for a barrier of the work-group,
// and only cuport's layer can tell the kernels for which that is right.
inline void require_warps(const sycl::queue& queue) {
  if ((runs_on<pocl>(queue) && !runs_on<layered_pocl>(queue)) || runs_on<fpga_emulator>(queue))
    throw sycl::exception(sycl::errc::feature_not_supported,
                          "this device cannot run operations on warps");
  if (counts_on_steps && runs_on<pocl>(queue))
    throw sycl::exception(sycl::errc::feature_not_supported,
                          "on PoCL no warp runs in step, which this program's volatile memory or "
                          "__threadfence_block may need");
}

} // namespace cuport::backend
