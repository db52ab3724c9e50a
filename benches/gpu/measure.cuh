// Input, timing and a checksum for the benchmarks. Each prints "name microseconds checksum".
#pragma once

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <vector>

inline void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  fprintf(stderr, "%s\n", cudaGetErrorString(status));
  exit(1);
}

// Device memory that holds `make(r)` for pseudo-random r in [0, 1).
template <class T, class Make> T *filled(size_t count, Make make) {
  std::vector<T> values(count);
  unsigned state = count;
  for (T &value : values) {
    state = state * 1664525 + 1013904223;
    value = make((state >> 8) / 16777216.f);
  }
  T *memory;
  check(cudaMalloc(&memory, count * sizeof(T)));
  check(cudaMemcpy(memory, values.data(), count * sizeof(T), cudaMemcpyHostToDevice));
  return memory;
}

inline float *randomFloats(size_t count) {
  return filled<float>(count, [](float r) { return r; });
}

// Times the best of five rounds. The checksum is of `result` after one call on zeros.
template <class T, class Work>
void measure(const char *name, int repeats, T *result, size_t count, Work work) {
  check(cudaMemset(result, 0, count * sizeof(T)));
  work();
  check(cudaGetLastError());
  check(cudaDeviceSynchronize());
  std::vector<T> values(count);
  check(cudaMemcpy(values.data(), result, count * sizeof(T), cudaMemcpyDeviceToHost));
  double checksum = 0, best = 1e30;
  for (size_t i = 0; i < count; i++) checksum += (i % 97 + 1) * double(float(values[i]));

  for (int round = 0; round < 5; round++) {
    auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < repeats; i++) work();
    check(cudaDeviceSynchronize());
    std::chrono::duration<double, std::micro> took = std::chrono::steady_clock::now() - start;
    if (took.count() / repeats < best) best = took.count() / repeats;
  }
  printf("%s %.3f %.9e\n", name, best, checksum);
}
