// Arithmetic on pairs of halves, and a product on the matrix units.
#include "measure.cuh"

#include <cuda_fp16.h>
#include <mma.h>
using namespace nvcuda;

__global__ void polynomial(const __half2 *in, __half2 *out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  __half2 x = in[i], step = __float2half2_rn(0.01f), sum = x;
  for (int k = 0; k < 128; k++) sum = __hfma2(sum, x, step);
  out[i] = __hadd2(sum, __hmul2(x, x));
}

__global__ void product(const __half *A, const __half *B, float *C, int n) {
  int row = (blockIdx.x * blockDim.x + threadIdx.x) / warpSize * 16, column = (blockIdx.y * blockDim.y + threadIdx.y) * 16;
  wmma::fragment<wmma::matrix_a, 16, 16, 16, __half, wmma::row_major> a;
  wmma::fragment<wmma::matrix_b, 16, 16, 16, __half, wmma::col_major> b;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> c;
  wmma::fill_fragment(c, 0.f);
  for (int k = 0; k < n; k += 16) {
    wmma::load_matrix_sync(a, A + row * n + k, n);
    wmma::load_matrix_sync(b, B + column * n + k, n);
    wmma::mma_sync(c, a, b, c);
  }
  wmma::store_matrix_sync(C + row * n + column, c, n, wmma::mem_row_major);
}

int main() {
  const int side = 2048, n = 1 << 25;
  auto make = [](float r) { return __float2half(r); };
  __half *in = filled<__half>(n, make), *out = filled<__half>(n, make);
  float *c = randomFloats(side * side);
  measure("half", 50, out, n, [&] { polynomial<<<n / 512, 256>>>((__half2 *)in, (__half2 *)out); });
  measure("wmma", 10, c, side * side,
          [&] { product<<<dim3(side / 64, side / 64), dim3(128, 4)>>>(in, in + side * side, c, side); });
}
