// Kernels that are bound by work within warps.
#include "measure.cuh"

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
namespace cg = cooperative_groups;

__global__ void warpSum(const float *in, float *total, int n) {
  float sum = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) sum += in[i];
  for (int by = warpSize / 2; by > 0; by /= 2) sum += __shfl_down_sync(~0u, sum, by);
  if (threadIdx.x % warpSize == 0) atomicAdd(total + blockIdx.x, sum);
}

__device__ float warpScan(float value) {
  for (int by = 1; by < 32; by *= 2) {
    float earlier = __shfl_up_sync(~0u, value, by);
    if (threadIdx.x % 32 >= by) value += earlier;
  }
  return value;
}

__global__ void blockScan(const float *in, float *out) {
  __shared__ float totals[32];
  int i = blockIdx.x * blockDim.x + threadIdx.x, warp = threadIdx.x / 32;
  float value = warpScan(in[i]);
  if (threadIdx.x % 32 == 31) totals[warp] = value;
  __syncthreads();
  if (warp == 0) totals[threadIdx.x] = warpScan(threadIdx.x < blockDim.x / 32 ? totals[threadIdx.x] : 0);
  __syncthreads();
  out[i] = value + (warp > 0 ? totals[warp - 1] : 0);
}

__global__ void normaliseRows(const float *in, float *out, int side) {
  int i = (blockIdx.y * blockDim.y + threadIdx.y) * side + blockIdx.x * blockDim.x + threadIdx.x;
  float sum = in[i];
  for (int by = 8; by > 0; by /= 2) sum += __shfl_xor_sync(~0u, sum, by, 16);
  out[i] = in[i] * sum + __popc(__ballot_sync(~0u, sum > 8.f));
}

__global__ void tileSums(const float *in, float *out) {
  cg::thread_block block = cg::this_thread_block();
  cg::thread_block_tile<16> tile = cg::tiled_partition<16>(block);
  int i = blockIdx.x * blockDim.x + block.thread_rank();
  float value = in[i];
  for (int round = 0; round < 8; round++) value += cg::reduce(tile, value, cg::plus<float>()) / 64;
  out[i] = value;
}

int main() {
  const int side = 8192, n = side * side;
  float *in = randomFloats(n), *out = randomFloats(n);
  measure("warp-reduction", 50, out, 1056, [&] { warpSum<<<1056, 256>>>(in, out, n); });
  measure("scan", 20, out, n, [&] { blockScan<<<n / 256, 256>>>(in, out); });
  measure("warps-in-2d", 20, out, n, [&] { normaliseRows<<<dim3(side / 16, side / 16), dim3(16, 16)>>>(in, out, side); });
  measure("group-tiles", 20, out, n, [&] { tileSums<<<n / 256, 256>>>(in, out); });
}
