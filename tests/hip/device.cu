// Uses each kind of mapping that goes through a support header or changes a call's form.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cuComplex.h>
#include <cuda.h>
#include <cuda_fp16.h>
#include <cuda_runtime.h>
namespace cg = cooperative_groups;

#define LAYOUT(type, size, alignment) static_assert(sizeof(type) == size && alignof(type) == alignment, #type)
LAYOUT(uchar3, 3, 1);
LAYOUT(short2, 4, 4);
LAYOUT(float3, 12, 4);
LAYOUT(float4, 16, 16);
LAYOUT(double2, 16, 16);
LAYOUT(double3, 24, 8);
static_assert(warpSize == 32, "");

__device__ float atomicMax(float *address, float value) {
  return __int_as_float(atomicMax(reinterpret_cast<int *>(address), __float_as_int(value)));
}

__global__ void __launch_bounds__(64) warps(int *n, double *d, __half2 *h) {
  unsigned mask = __activemask();
  int all = 0, v = __shfl_sync(mask, threadIdx.x, 0) + __shfl_up_sync(mask, *n, 1, 8);
  *d = __shfl_down_sync(mask, *d, 2) + __shfl_xor(*d, 1) + __shfl(*d, 1) + __shfl_up(*d, 1) + __shfl_down(*d, 1);
  *h = __shfl_xor_sync(mask, *h, 4);
  __syncwarp();
  v += __any_sync(mask, v) + __all_sync(mask, v) + __uni_sync(mask, v) + __ballot_sync(mask, v);
  v += __any(v) + __all(v) + __ballot(v) + __match_any_sync(mask, *d) + __match_all_sync(mask, v, &all);
  v += __reduce_add_sync(mask, v) + __reduce_min_sync(mask, v) + __reduce_max_sync(mask, v);
  *n = __reduce_and_sync(mask, 1u * v) + __reduce_or_sync(mask, 1u * v) + __reduce_xor_sync(mask, 1u * v);
}

__global__ void groups(int *n, float2 *f) {
  cg::thread_block block = cg::this_thread_block();
  auto tile = cg::tiled_partition<16>(block);
  int v = cg::reduce(tile, *n, cg::plus<int>()) + cg::reduce(tile, *n, cg::less<int>());
  v += cg::reduce(tile, v, cg::greater<int>()) + cg::reduce(tile, v, cg::bit_and<int>());
  v += cg::inclusive_scan(tile, v, cg::bit_or<int>()) + cg::inclusive_scan(tile, v, cg::bit_xor<int>());
  cg::sync(block);
  *n = cg::exclusive_scan(tile, v);
  *f = cg::reduce(tile, *f, [](float2 a, float2 b) { return a.x < b.x ? a : b; });
}

__global__ void arithmetic(int *n, float *f, double *d, __half *h, __half2 *p, float4 *v, cuComplex *z) {
  auto i = threadIdx.x;
  i += blockIdx.x ? threadIdx.y : threadIdx.z;
  *n = __popc(i) + __popcll(i) + __ffs(*n) + __ffsll(*n) + __umul24(i, 3) + __rhadd(*n, 1) + __uhadd(i, 1);
  *n += __urhadd(i, 1) + __dp4a(n[1], n[2], 0) + min(threadIdx.x, 3) + umax(i, 2) + llmin(i, 2);
  *f = __fadd_ru(*f, 1) + __fmul_rd(*f, 3) + __fdiv_rz(*f, 3) + __fsqrt_rn(*f) + __fmaf_ru(*f, *f, 1);
  *d = __dadd_rd(*d, 1) + __dmul_ru(*d, 3) + __ddiv_rz(*d, 3) + __dsqrt_ru(*d) + __ull2double_rz(i);
  *f += rsqrtf(*f) + rsqrt(*d) + __saturatef(*f) + max(*f, 0.5) + __tanhf(*f) + __half2int_rn(*h);
  *h = __hmax(__hmin(*h, h[1]), __double2half(*d));
  *p = __hmax2(__hmin2(*p, p[1]), p[2]);
  __stcg(v, __ldcg(v + 1));
  __stwt(f, __ldcv(f + 1) + __ldca(f) + __ldcs(f) + __ldlu(f));
  __stcs(n, 1);
  *z = cuCmulf(*z, make_cuComplex(0, 1));
  atomicAdd_block(n, 1);
  atomicMax(f, 2.0f);
  __nanosleep(100);
  if (*n < 0) __trap();
}

void forms(cudaStream_t stream, cudaGraph_t graph, void **args, CUdeviceptr buffer, CUdevice device) {
  cudaEvent_t event;
  cudaGraphExec_t exec;
  cudaFuncAttributes attributes;
  float *pinned;
  int major, minor;
  cudaEventCreate(&event, cudaEventDisableTiming);
  cudaStreamWaitEvent(stream, event);
  cudaGraphInstantiate(&exec, graph);
  cudaMallocHost(&pinned, 4);
  cudaHostAlloc(&pinned, 4, cudaHostAllocMapped);
  cudaFuncGetAttributes(&attributes, warps);
  cudaFuncSetAttribute(warps, cudaFuncAttributeMaxDynamicSharedMemorySize, 1024);
  cudaFuncSetCacheConfig(warps, cudaFuncCachePreferL1);
  cudaLaunchKernel(warps, 1, 32, args);
  cudaLaunchCooperativeKernel(groups, 1, 32, args);
  cuMemAlloc(&buffer, 4);
  cuMemcpy(buffer, buffer, 4);
  cuDeviceComputeCapability(&major, &minor, device);
  cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_WARP_SIZE, device);
}

// This much runs without a GPU.
typedef float2 Complex;
inline __host__ __device__ void operator*=(Complex &a, Complex b) {
  a = make_float2(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}
inline __host__ __device__ float2 operator-(const float2 &a) { return make_float2(a.x, -a.y); }

int main() {
  Complex z = {1, 2};
  z *= z;
  float4 one{1}, two = {1, 2};
  printf("%g %g, %g %g, %g\n", (-z).x, (-z).y, one.y, two.w, max(0.25f, 0.75f));
}
