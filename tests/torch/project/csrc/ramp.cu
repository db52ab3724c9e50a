// Knows nothing of PyTorch, and uses the default stream.
#include <ramp.h>

__global__ void add_ramp(int* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    out[i] += i * FROM_NVCC;
}

int fill_ramp(int* out, int n) {
  int last = -1;
  cudaMemset(out, 0, n * sizeof(int));
  add_ramp<<<(n + BLOCK - 1) / BLOCK, BLOCK>>>(out, n);
  cudaMemcpy(&last, out + n - 1, sizeof(int), cudaMemcpyDeviceToHost);
  add_ramp<<<(n + BLOCK - 1) / BLOCK, BLOCK>>>(out, n);
  return last;
}
