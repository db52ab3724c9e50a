#include <cstdio>
#include <numeric>
#include <utility>
#include <vector>

#include "step.cuh"

int main() {
  const int n = 1024;
  std::vector<float> rod(n);
  rod[n / 2] = 1000;
  float *from, *to;
  int *warm, counts[counters];
  cudaMalloc(&from, n * sizeof(float));
  cudaMalloc(&to, n * sizeof(float));
  cudaMalloc(&warm, sizeof counts);
  cudaMemcpy(from, rod.data(), n * sizeof(float), cudaMemcpyHostToDevice);
  cudaMemset(to, 0, n * sizeof(float));
  for (int i = 0; i < 200; ++i) {
    step(from, to, n, 1, warm);
    std::swap(from, to);
  }
  cudaMemcpy(rod.data(), from, n * sizeof(float), cudaMemcpyDeviceToHost);
  cudaMemcpy(counts, warm, sizeof counts, cudaMemcpyDeviceToHost);
  printf("peak %.3f, %d warm cells\n", rod[n / 2], std::accumulate(counts, counts + counters, 0));
}
