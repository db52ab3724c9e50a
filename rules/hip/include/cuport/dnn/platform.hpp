// What the layers that SYCL and HIP share ask of HIP.
#pragma once

#include <hip/hip_runtime.h>

#include <memory>
#include <stdexcept>

#define CUPORT_DNN_DEVICE __host__ __device__

namespace cuport::dnn::detail {

using lane = hipStream_t;
using float16 = _Float16;

inline void check(hipError_t result) {
  if (result != hipSuccess)
    throw std::runtime_error(hipGetErrorString(result));
}

template <class Kernel> __global__ void each(unsigned count, Kernel kernel) {
  if (unsigned index = blockIdx.x * blockDim.x + threadIdx.x; index < count)
    kernel(index);
}

template <class Kernel> void for_each(lane& on, unsigned count, Kernel kernel) {
  constexpr unsigned block = 256;
  void* arguments[] = {&count, &kernel};
  check(hipLaunchKernel(reinterpret_cast<const void*>(each<Kernel>),
                        dim3((count + block - 1) / block), dim3(block), arguments, 0, on));
}

inline std::shared_ptr<void> allocate(size_t bytes) {
  void* memory = nullptr;
  check(hipMalloc(&memory, bytes));
  return {memory, [](void* it) { (void)hipFree(it); }};
}

template <class Action> void enqueue(hipStream_t stream, Action action) { action(stream); }
inline void wait(hipStream_t stream) { check(hipStreamSynchronize(stream)); }

// Waits for the lane's work. The program may have destroyed the stream itself.
inline bool finish(lane&) { return hipDeviceSynchronize() == hipSuccess; }

inline void* native_stream(lane& on) { return on; }

} // namespace cuport::dnn::detail
