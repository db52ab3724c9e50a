// Times cuDNN's convolutions: a large one in each direction, and a small one for the cost of a
// call.
#include <cuda_runtime.h>
#include <cudnn.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <vector>

template <class Call> void measure(const char* size, const char* name, int calls, Call call) {
  double best = 1e30;
  for (int round = 0; round < 8; ++round) {
    cudaDeviceSynchronize();
    auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < calls; ++i)
      if (cudnnStatus_t status = call())
        printf("%s\n", cudnnGetErrorString(status)), exit(1);
    cudaDeviceSynchronize();
    std::chrono::duration<double, std::milli> taken = std::chrono::steady_clock::now() - start;
    best = std::min(best, taken.count() / calls);
  }
  printf("%s_%s %.4f ms\n", size, name, best);
}

float* filled(size_t count) {
  std::vector<float> values(count);
  for (size_t i = 0; i < count; ++i)
    values[i] = i * 7919 % 1009 / 1009.0f - 0.5f;
  float* data;
  cudaMalloc(&data, count * sizeof(float));
  cudaMemcpy(data, values.data(), count * sizeof(float), cudaMemcpyHostToDevice);
  return data;
}

void convolve(cudnnHandle_t dnn, const char* size, int n, int c, int side, int calls) {
  cudnnTensorDescriptor_t image;
  cudnnFilterDescriptor_t filter;
  cudnnConvolutionDescriptor_t conv;
  cudnnCreateTensorDescriptor(&image);
  cudnnCreateFilterDescriptor(&filter);
  cudnnCreateConvolutionDescriptor(&conv);
  cudnnSetTensor4dDescriptor(image, CUDNN_TENSOR_NCHW, CUDNN_DATA_FLOAT, n, c, side, side);
  cudnnSetFilter4dDescriptor(filter, CUDNN_DATA_FLOAT, CUDNN_TENSOR_NCHW, c, c, 3, 3);
  cudnnSetConvolution2dDescriptor(conv, 1, 1, 1, 1, 1, 1, CUDNN_CROSS_CORRELATION,
                                  CUDNN_DATA_FLOAT);
  const size_t count = size_t(n) * c * side * side, bytes = 1 << 30;
  float *x = filled(count), *y = filled(count), *to = filled(count);
  float *w = filled(c * c * 9), *dw = filled(c * c * 9), one = 1, zero = 0;
  void* space;
  cudaMalloc(&space, bytes);
  measure(size, "forward", calls, [&] {
    return cudnnConvolutionForward(dnn, &one, image, x, filter, w, conv,
                                   CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_PRECOMP_GEMM, space, bytes,
                                   &zero, image, to);
  });
  measure(size, "data", calls, [&] {
    return cudnnConvolutionBackwardData(dnn, &one, filter, w, image, y, conv,
                                        CUDNN_CONVOLUTION_BWD_DATA_ALGO_1, space, bytes, &zero,
                                        image, to);
  });
  measure(size, "filter", calls, [&] {
    return cudnnConvolutionBackwardFilter(dnn, &one, image, x, image, y, conv,
                                          CUDNN_CONVOLUTION_BWD_FILTER_ALGO_1, space, bytes, &zero,
                                          filter, dw);
  });
  for (void* each : {(void*)x, (void*)y, (void*)to, (void*)w, (void*)dw, space})
    cudaFree(each);
}

int main() {
  cudnnHandle_t dnn;
  cudnnCreate(&dnn);
  convolve(dnn, "large", 64, 256, 56, 10);
  convolve(dnn, "small", 1, 8, 8, 500);
  cudnnDestroy(dnn);
}
