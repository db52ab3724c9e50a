// Hand-written SYCL, in a context of its own, and CUDA calls take turns on one stream.
#include <cuport/stream.hpp>

__global__ void twice(int* x) { x[threadIdx.x] *= 2; }

int main() {
  sycl::device device = cuport::queue().get_device();
  sycl::queue own(sycl::context(device), device, sycl::property::queue::in_order());
  cudaStream_t stream = cuport::make_stream(own);
  int number = 0, result[4] = {}, *x;
  cuport::get_stream_device(stream, &number);
  cudaSetDevice(number);
  cudaMalloc(&x, sizeof result);

  own.parallel_for(4, [=](sycl::id<1> i) { x[i] = i + 1; });
  twice<<<1, 4, 0, stream>>>(x);
  cuport::queue(stream).single_task([=] { x[3] += 1; });
  twice<<<1, 4>>>(x);
  cudaMemcpy(result, x, sizeof result, cudaMemcpyDeviceToHost);
  cudaStreamDestroy(stream);
  cudaStreamSynchronize(cuport::make_stream(own.get_context(), device));
  cudaFree(x);
  return result[0] != 4 || result[3] != 18 || cudaGetLastError() != cudaSuccess;
}
