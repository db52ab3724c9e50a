// Whether the hardware lets a barrier pass without the work-items that have finished.
#pragma once

namespace cuport::backend {

#if defined(__NVPTX__) || defined(__AMDGCN__)
inline constexpr bool barriers_skip_finished_items = true;
#else
inline constexpr bool barriers_skip_finished_items = false;
#endif

// Whether a barrier can count a condition at no further cost.
#ifdef __NVPTX__
inline constexpr bool counts_at_barriers = true;
#else
inline constexpr bool counts_at_barriers = false;
#endif

} // namespace cuport::backend
