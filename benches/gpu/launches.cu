// The cost of the host's calls: launches, in a program that times events, and copies on streams.
#include "measure.cuh"

__global__ void nothing(float *out) {
  if (threadIdx.x == 0) *out = 1;
}

__global__ void relax(const float *in, float *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = 0.5f * (in[i] + in[(i + 1) % n]);
}

int main() {
  const int n = 1 << 21, parts = 4, total = parts * n;
  float *a = randomFloats(total), *b = randomFloats(total), *c = randomFloats(n), *pinned, elapsed;
  cudaEvent_t start, stop;
  cudaEventCreate(&start);
  cudaEventCreate(&stop);
  cudaEventRecord(start);
  measure("empty-launch", 20000, b, 1, [&] { nothing<<<1, 32>>>(b); });
  cudaEventRecord(stop);
  cudaEventSynchronize(stop);
  check(cudaEventElapsedTime(&elapsed, start, stop));

  measure("small-launches", 20, b, n, [&] {
    relax<<<n / 256, 256>>>(a, b, n);
    for (int step = 0; step < 50; step++) {
      relax<<<n / 256, 256>>>(b, c, n);
      relax<<<n / 256, 256>>>(c, b, n);
    }
  });

  check(cudaMallocHost(&pinned, 2 * total * sizeof(float)));
  check(cudaMemcpy(pinned, a, total * sizeof(float), cudaMemcpyDeviceToHost));
  cudaStream_t streams[parts];
  for (cudaStream_t &stream : streams) cudaStreamCreate(&stream);
  measure("overlapped-copies", 10, b, total, [&] {
    for (int part = 0; part < parts; part++) {
      int first = part * n;
      cudaMemcpyAsync(a + first, pinned + first, n * sizeof(float), cudaMemcpyHostToDevice, streams[part]);
      relax<<<n / 256, 256, 0, streams[part]>>>(a + first, b + first, n);
      cudaMemcpyAsync(pinned + total + first, b + first, n * sizeof(float), cudaMemcpyDeviceToHost, streams[part]);
    }
  });
}
