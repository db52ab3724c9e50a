// The counters in local memory by which the tiles of a work-group wait, each by itself.
#pragma once

#pragma clang system_header // allows sycl_global_var

#include <cuport/base.hpp>

namespace cuport::backend {

struct tile_counters {
  static constexpr unsigned cleared = 0x711e5c1e;
  unsigned state, arrivals[1024 / 64];
};

#if defined(__NVPTX__) || defined(__AMDGCN__)
inline __attribute__((sycl_global_var, address_space(3),
                      loader_uninitialized)) tile_counters counters_of_tiles;
inline tile_counters& local_tile_counters() { return *(tile_counters*)&counters_of_tiles; }
#else
inline extension::work_group_static<tile_counters> counters_of_tiles;
inline tile_counters& local_tile_counters() { return *&counters_of_tiles; }
#endif

inline void clear_tile_counters() {
  if (nd_item().get_local_linear_id() == 0)
    local_tile_counters() = {tile_counters::cleared, {}};
  sycl::group_barrier(nd_item().get_group());
}

} // namespace cuport::backend
