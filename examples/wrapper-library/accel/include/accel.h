// An in-house wrapper around CUDA. The migrated program no longer needs it.
#pragma once

#include <cuda_runtime.h>

using AccelStream = cudaStream_t;

enum AccelDirection { ACCEL_UPLOAD, ACCEL_DOWNLOAD };

inline void* accelAlloc(size_t bytes) {
  void* memory = nullptr;
  cudaMalloc(&memory, bytes);
  return memory;
}

inline void accelRelease(void* memory) { cudaFree(memory); }

inline void accelCopy(AccelDirection, void* to, const void* from, size_t bytes) {
  cudaMemcpy(to, from, bytes, cudaMemcpyDefault);
}

inline void accelWait(AccelStream stream) { cudaStreamSynchronize(stream); }

void accelLoadPtx(const char* path);
