// Kernels that are bound by global memory and its atomics.
#include "measure.cuh"

__global__ void triad(float *a, const float *b, const float *c, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) a[i] = b[i] + 3.f * c[i];
}

__global__ void stencil(const float *in, float *out, int side) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < 1 || y < 1 || x >= side - 1 || y >= side - 1) return;
  int i = y * side + x;
  out[i] = 0.5f * in[i] + 0.125f * (in[i - 1] + in[i + 1] + in[i - side] + in[i + side]);
}

// Fast only if the compiler may start all eight loads before the first store.
__global__ void scaleRestricted(const float *__restrict__ in, float *__restrict__ out) {
  int first = blockIdx.x * blockDim.x * 8 + threadIdx.x;
#pragma unroll
  for (int k = 0; k < 8; k++) out[first + k * blockDim.x] = 2.f * in[first + k * blockDim.x];
}

__global__ void largestByExchange(const float *in, float *largest, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int *cell = (int *)largest + i % (n / 4), seen = *cell, assumed;
  do {
    assumed = seen;
    seen = atomicCAS(cell, assumed, __float_as_int(fmaxf(in[i], __int_as_float(assumed))));
  } while (seen != assumed);
}

int main() {
  const int side = 8192, n = side * side;
  float *a = randomFloats(n), *b = randomFloats(n + 1), *c = randomFloats(n + 2);
  measure("bandwidth", 50, a, n, [&] { triad<<<n / 256, 256>>>(a, b, c, n); });
  measure("stencil", 50, a, n, [&] { stencil<<<dim3(side / 32, side / 8), dim3(32, 8)>>>(b, a, side); });
  measure("restrict", 50, a, n, [&] { scaleRestricted<<<n / 2048, 256>>>(b, a); });
  measure("compare-exchange", 20, a, n / 4, [&] { largestByExchange<<<n / 256, 256>>>(b, a, n); });
}
