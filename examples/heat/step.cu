#include "step.cuh"

// Spreads the atomic additions over several counters.
__device__ unsigned counter() {
  unsigned id;
  asm("mov.u32 %0, %%smid;" : "=r"(id));
  return id % counters;
}

__global__ void diffuse(const float* from, float* to, int n, float limit, int* warm) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i == 0 || i >= n - 1)
    return;
  to[i] = 0.5f * from[i] + 0.25f * (from[i - 1] + from[i + 1]);
  if (to[i] > limit)
    atomicAdd(&warm[counter()], 1);
}

void step(const float* from, float* to, int n, float limit, int* warm) {
  cudaMemset(warm, 0, counters * sizeof(int));
  diffuse<<<(n + block - 1) / block, block>>>(from, to, n, limit, warm);
}
