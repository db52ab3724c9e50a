// Reads through textures: filtered from an array, and plain from linear memory.
#include "measure.cuh"

__global__ void rotate(cudaTextureObject_t image, float *out, int side) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  float u = float(x) / side - 0.5f, v = float(y) / side - 0.5f;
  out[y * side + x] = tex2D<float>(image, 0.8f * u - 0.6f * v + 0.5f, 0.6f * u + 0.8f * v + 0.5f);
}

__global__ void difference(cudaTextureObject_t values, float *out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = tex1Dfetch<float>(values, i) + 0.5f * tex1Dfetch<float>(values, i + 1);
}

int main() {
  const int side = 4096, n = side * side;
  float *in = randomFloats(n), *out = randomFloats(n);
  cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  cudaArray_t array;
  check(cudaMallocArray(&array, &format, side, side));
  check(cudaMemcpy2DToArray(array, 0, 0, in, side * sizeof(float), side * sizeof(float), side, cudaMemcpyDeviceToDevice));

  cudaResourceDesc resource = {};
  resource.resType = cudaResourceTypeArray;
  resource.res.array.array = array;
  cudaTextureDesc sampling = {};
  sampling.addressMode[0] = sampling.addressMode[1] = cudaAddressModeWrap;
  sampling.filterMode = cudaFilterModeLinear;
  sampling.normalizedCoords = 1;
  cudaTextureObject_t image, values;
  check(cudaCreateTextureObject(&image, &resource, &sampling, nullptr));

  resource = {};
  resource.resType = cudaResourceTypeLinear;
  resource.res.linear.devPtr = in;
  resource.res.linear.desc = format;
  resource.res.linear.sizeInBytes = n * sizeof(float);
  sampling = {};
  check(cudaCreateTextureObject(&values, &resource, &sampling, nullptr));

  measure("texture-filtered", 50, out, n, [&] { rotate<<<dim3(side / 16, side / 16), dim3(16, 16)>>>(image, out, side); });
  measure("texture-fetch", 50, out, n, [&] { difference<<<n / 256, 256>>>(values, out); });
}
