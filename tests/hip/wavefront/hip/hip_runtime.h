// Stands in for HIP: 64 host threads are the lanes of one wavefront, all of them active.
#pragma once

#include <barrier>

#define __device__
#define __builtin_amdgcn_fence(order, scope)
#define __builtin_amdgcn_wave_barrier()

inline thread_local unsigned this_lane;
inline std::barrier<> in_step(64);
inline int registers[64];

inline unsigned __lane_id() { return this_lane; }

inline int __shfl(int value, int source) {
  registers[this_lane] = value;
  in_step.arrive_and_wait();
  value = registers[source];
  in_step.arrive_and_wait();
  return value;
}

inline unsigned long long __ballot(int predicate) {
  registers[this_lane] = predicate != 0;
  in_step.arrive_and_wait();
  unsigned long long votes = 0;
  for (int lane = 0; lane < 64; ++lane)
    votes |= static_cast<unsigned long long>(registers[lane]) << lane;
  in_step.arrive_and_wait();
  return votes;
}
