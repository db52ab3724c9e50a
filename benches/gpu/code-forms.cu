// Constructs for which LLVM, left to itself, makes much worse code than nvcc.
#include "measure.cuh"

struct Polynomial {
  int degree;
  float coefficients[64];
};

// Each thread would copy the argument to its stack.
__global__ void evaluate(Polynomial p, const float *x, float *y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (int k = p.degree; k >= 0; k--) sum = sum * x[i] + p.coefficients[k];
  y[i] = sum;
}

struct alignas(16) Particle {
  float state[32];
};

// From 128 bytes on, a struct would be copied byte by byte.
__global__ void gather(const Particle *from, Particle *to, int count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  to[i] = from[i * 33u % count];
}

// Short loops in a nest would be unrolled twice over, at the cost of registers.
__global__ void contract(const float *__restrict__ a, const float *__restrict__ b, float *out, int side) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (int j = 0; j < side; j++)
    for (int k = 0; k < side; k++)
      if (float weight = b[j * side + k]; weight > 0.25f)
        for (int l = 0; l < side; l++) sum += weight * a[i + l * 4096 + j];
  out[i] = sum;
}

// Each sine would keep its table's coefficients in registers until the last one is done.
__global__ void turn(const float *angles, float *out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  double real[6], imaginary[6], sum = 0;
#pragma unroll
  for (int k = 0; k < 6; k++) real[k] = cos((k + 1.) * angles[i]), imaginary[k] = sin((k + 1.) * angles[i]);
#pragma unroll
  for (int k = 0; k < 6; k++) sum += real[k] * imaginary[5 - k];
  out[i] = sum;
}

// nvcc must assume that the arrays overlap. The launch shows that they do not.
__global__ void accumulate(const float *rows, const float *weights, float *sums, int count, int width) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  for (int k = 0; k < count; k++) sums[i] += weights[k] * rows[k * width + i];
}

int main() {
  const int n = 1 << 24;
  float *a = randomFloats(n), *b = randomFloats(n + 1), *out = randomFloats(n + 2), *rows, *weights;
  Polynomial p = {20, {}};
  for (int k = 0; k < 64; k++) p.coefficients[k] = 1.f / (k + 1);
  check(cudaMalloc(&rows, n * sizeof(float)));
  check(cudaMalloc(&weights, 256 * sizeof(float)));
  check(cudaMemcpy(rows, a, n * sizeof(float), cudaMemcpyDeviceToDevice));
  check(cudaMemcpy(weights, b, 256 * sizeof(float), cudaMemcpyDeviceToDevice));

  measure("large-argument", 20, out, n, [&] { evaluate<<<n / 256, 256>>>(p, a, out); });
  measure("struct-copy", 20, out, n, [&] { gather<<<n / 32 / 256, 256>>>((Particle *)a, (Particle *)out, n / 32); });
  measure("short-loops", 10, out, n / 32, [&] { contract<<<n / 32 / 256, 256>>>(a, b, out, 11); });
  measure("many-sines", 10, out, n / 4, [&] { turn<<<n / 4 / 256, 256>>>(a, out); });
  measure("separate-arrays", 20, out, n / 256, [&] { accumulate<<<n / 256 / 256, 256>>>(rows, weights, out, 256, n / 256); });
}
