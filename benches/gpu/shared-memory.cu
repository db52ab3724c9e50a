// Kernels that are bound by static and dynamic shared memory.
#include "measure.cuh"

constexpr int kTile = 32;

__device__ void multiply(float (*a)[kTile], float (*b)[kTile], const float *A, const float *B, float *C, int n) {
  int tx = threadIdx.x, ty = threadIdx.y, row = blockIdx.y * kTile + ty, column = blockIdx.x * kTile + tx;
  float sum = 0;
  for (int k = 0; k < n; k += kTile) {
    a[ty][tx] = A[row * n + k + tx];
    b[ty][tx] = B[(k + ty) * n + column];
    __syncthreads();
#pragma unroll
    for (int j = 0; j < kTile; j++) sum += a[ty][j] * b[j][tx];
    __syncthreads();
  }
  C[row * n + column] = sum;
}

__global__ void staticTiles(const float *A, const float *B, float *C, int n) {
  __shared__ float a[kTile][kTile], b[kTile][kTile];
  multiply(a, b, A, B, C, n);
}

__global__ void dynamicTiles(const float *A, const float *B, float *C, int n) {
  extern __shared__ float rows[][kTile];
  multiply(rows, rows + kTile, A, B, C, n);
}

__global__ void histogram(const float *in, unsigned *bins, int n) {
  __shared__ unsigned counts[256];
  counts[threadIdx.x] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    atomicAdd(&counts[int(in[i] * 256)], 1);
  __syncthreads();
  atomicAdd(&bins[threadIdx.x], counts[threadIdx.x]);
}

__global__ void treeSum(const float *in, float *sums) {
  extern __shared__ float partial[];
  unsigned t = threadIdx.x;
  partial[t] = in[blockIdx.x * blockDim.x + t];
  __syncthreads();
  for (unsigned half = blockDim.x / 2; half > 0; half /= 2) {
    if (t < half) partial[t] += partial[t + half];
    __syncthreads();
  }
  if (t == 0) sums[blockIdx.x] = partial[0];
}

int main() {
  const int side = 2048, n = 1 << 26;
  float *a = randomFloats(n), *b = randomFloats(side * side), *c = randomFloats(side * side);
  dim3 grid(side / kTile, side / kTile), block(kTile, kTile);
  measure("tiled-matmul", 10, c, side * side, [&] { staticTiles<<<grid, block>>>(a, b, c, side); });
  measure("dynamic-shared", 10, c, side * side,
          [&] { dynamicTiles<<<grid, block, 2 * kTile * kTile * sizeof(float)>>>(a, b, c, side); });
  measure("histogram", 50, (unsigned *)c, 256, [&] { histogram<<<1024, 256>>>(a, (unsigned *)c, n); });
  measure("tree-reduction", 20, c, n / 256, [&] { treeSum<<<n / 256, 256, 256 * sizeof(float)>>>(a, c); });
}
