// Kernels that are bound by arithmetic, or by tables in constant and device variables.
#include "measure.cuh"

constexpr int kTaps = 64;
__constant__ float taps[kTaps];
__device__ float palette[256];

__global__ void convolve(const float *in, float *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n - kTaps) return;
  float sum = 0;
#pragma unroll
  for (int j = 0; j < kTaps; j++) sum += taps[j] * in[i + j];
  out[i] = sum;
}

__global__ void lookUp(const float *in, float *out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = palette[int(in[i] * 256)];
}

__global__ void transcend(const float *in, float *out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float v = in[i] + 1.5f;
  for (int j = 0; j < 16; j++) v = sqrtf(expf(-v) + logf(v + 2.f)) / (v + 1.f) + sinf(v);
  out[i] = v;
}

__global__ void approximate(const float *in, float *out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float v = in[i] + 1.5f;
  for (int j = 0; j < 16; j++) v = __fdividef(__expf(-v) + __logf(v + 2.f), v + 1.f) + __sinf(v) + rsqrtf(v + 1.f);
  out[i] = v;
}

__global__ void attract(const double4 *bodies, double *pull, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  double4 self = bodies[i];
  double sum = 0;
  for (int j = 0; j < n; j++) {
    double4 other = bodies[j];
    double x = other.x - self.x, y = other.y - self.y, z = other.z - self.z;
    double distance = sqrt(x * x + y * y + z * z + 0.01);
    sum += other.w * fabs(x) / (distance * distance * distance);
  }
  pull[i] = sum;
}

int main() {
  const int n = 1 << 25, bodies = 1 << 16;
  float *in = randomFloats(n), *out = randomFloats(n);
  double *positions = filled<double>(4 * bodies, [](float r) { return r; });
  check(cudaMemcpyToSymbol(taps, in, sizeof taps, 0, cudaMemcpyDeviceToDevice));
  check(cudaMemcpyToSymbol(palette, in, sizeof palette, 0, cudaMemcpyDeviceToDevice));
  measure("constant-memory", 20, out, n, [&] { convolve<<<n / 256, 256>>>(in, out, n); });
  measure("device-variable", 50, out, n, [&] { lookUp<<<n / 256, 256>>>(in, out); });
  measure("math", 10, out, n, [&] { transcend<<<n / 256, 256>>>(in, out); });
  measure("math-intrinsics", 10, out, n, [&] { approximate<<<n / 256, 256>>>(in, out); });
  measure("double-math", 5, (double *)out, bodies,
          [&] { attract<<<bodies / 128, 128>>>((double4 *)positions, (double *)out, 4096); });
}
