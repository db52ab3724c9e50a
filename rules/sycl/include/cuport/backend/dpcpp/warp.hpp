// Warps of 32 lanes: NVIDIA's own instructions there, and elsewhere a sub-group or half of one.
#pragma once

#include <cuport/backend/dpcpp/needs.hpp>
#include <cuport/backend/shared/lanes.hpp>

namespace cuport::backend {

#ifdef __NVPTX__

inline unsigned lane() { return __nvvm_read_ptx_sreg_laneid(); }
inline void sync_warp(unsigned mask) { __nvvm_bar_warp_sync(mask); }
inline unsigned ballot(unsigned mask, bool vote) { return __nvvm_vote_ballot_sync(mask, vote); }
inline bool any(unsigned mask, bool vote) { return __nvvm_vote_any_sync(mask, vote); }
inline bool all(unsigned mask, bool vote) { return __nvvm_vote_all_sync(mask, vote); }

inline unsigned active_mask() {
  unsigned mask;
  asm volatile("activemask.b32 %0;" : "=r"(mask));
  return mask;
}

template <shuffle_mode Mode>
unsigned shuffle(unsigned mask, unsigned word, int operand, int width) {
  int segments = (32 - width) << 8;
  if constexpr (Mode == shuffle_mode::index)
    return __nvvm_shfl_sync_idx_i32(mask, word, operand, segments | 31);
  else if constexpr (Mode == shuffle_mode::up)
    return __nvvm_shfl_sync_up_i32(mask, word, operand, segments);
  else if constexpr (Mode == shuffle_mode::down)
    return __nvvm_shfl_sync_down_i32(mask, word, operand, segments | 31);
  else
    return __nvvm_shfl_sync_bfly_i32(mask, word, operand, segments | 31);
}

#else

inline unsigned lane() { return sub_group().get_local_linear_id() % 32; }
inline unsigned first_lane() { return sub_group().get_local_linear_id() & ~31u; }
inline void sync_warp(unsigned) { sycl::group_barrier(sub_group()); }

inline unsigned ballot(unsigned mask, bool vote) {
  unsigned long long votes = 0;
  sycl::ext::oneapi::group_ballot(sub_group(), vote).extract_bits(votes);
  return unsigned(votes >> first_lane()) & mask;
}

inline bool any(unsigned mask, bool vote) { return ballot(mask, vote) != 0; }
inline bool all(unsigned mask, bool vote) { return ballot(mask, !vote) == 0; }
inline unsigned active_mask() { return ballot(~0u, true); }

template <shuffle_mode Mode> unsigned shuffle(unsigned, unsigned word, int operand, int width) {
  int source = source_lane<Mode>(lane(), operand, width);
  word = sycl::select_from_group(sub_group(), word, first_lane() + source);
  // Programs count on NVIDIA's hardware reading 0 from a lane that has left or never was.
  return active_mask() >> source & 1 ? word : 0;
}

#endif

inline unsigned match(unsigned mask, unsigned word) {
#if defined(__NVPTX__) && __SYCL_CUDA_ARCH__ >= 700
  return __nvvm_match_any_sync_i32(mask, word);
#else
  return match_by_shuffles(mask, word);
#endif
}

#if defined(__NVPTX__) && __SYCL_CUDA_ARCH__ >= 800
inline constexpr bool reduces_in_one_step = true;
#else
inline constexpr bool reduces_in_one_step = false;
#endif

template <class T, class Operation> T reduce(unsigned mask, T value, Operation operation) {
#if defined(__NVPTX__) && __SYCL_CUDA_ARCH__ >= 800
  if constexpr (std::is_same_v<Operation, sycl::plus<T>>)
    return __nvvm_redux_sync_add(value, mask);
  if constexpr (std::is_same_v<Operation, sycl::minimum<T>>)
    return std::is_signed_v<T> ? __nvvm_redux_sync_min(value, mask)
                               : __nvvm_redux_sync_umin(value, mask);
  if constexpr (std::is_same_v<Operation, sycl::maximum<T>>)
    return std::is_signed_v<T> ? __nvvm_redux_sync_max(value, mask)
                               : __nvvm_redux_sync_umax(value, mask);
  if constexpr (std::is_same_v<Operation, sycl::bit_and<T>>)
    return __nvvm_redux_sync_and(value, mask);
  if constexpr (std::is_same_v<Operation, sycl::bit_or<T>>)
    return __nvvm_redux_sync_or(value, mask);
  if constexpr (std::is_same_v<Operation, sycl::bit_xor<T>>)
    return __nvvm_redux_sync_xor(value, mask);
#endif
  return backend::reduce_by_shuffles(mask, value, operation);
}

} // namespace cuport::backend
