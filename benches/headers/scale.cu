// An ordinary program: allocation, copies, a checked launch, shared memory and math.
#include <cstdio>
#include <vector>

__global__ void scale(float *x, float k) {
  __shared__ float tile[64];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  tile[threadIdx.x] = sqrtf(x[i]);
  __syncthreads();
  x[i] = k * tile[63 - threadIdx.x];
}

int main() {
  std::vector<float> values(1024, 4);
  float *x;
  cudaMalloc(&x, 1024 * sizeof(float));
  cudaMemcpy(x, values.data(), 1024 * sizeof(float), cudaMemcpyHostToDevice);
  scale<<<16, 64>>>(x, 3);
  if (cudaError_t status = cudaDeviceSynchronize()) puts(cudaGetErrorString(status));
  cudaMemcpy(values.data(), x, 1024 * sizeof(float), cudaMemcpyDeviceToHost);
  cudaFree(x);
  printf("%g\n", values[0]);
}
