// Sorts, scans and reductions of large arrays, through Thrust and through CUB.
#include "measure.cuh"

#include <cub/cub.cuh>
#include <thrust/execution_policy.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>

const int n = 1 << 25;

// Asks for the size of the storage once, as programs do.
template <class T, class Call> void measureCub(const char *name, T *result, int count, Call call) {
  size_t bytes = 0;
  void *storage = nullptr;
  check(call(storage, bytes));
  check(cudaMalloc(&storage, bytes));
  measure(name, 5, result, count, [&] { check(call(storage, bytes)); });
  check(cudaFree(storage));
}

int main() {
  unsigned *keys = filled<unsigned>(n, [](float r) { return unsigned(r * 16777216) * 2654435761u; });
  int *small = filled<int>(n, [](float r) { return int(r * 16); });
  int *sums = filled<int>(n, [](float) { return 0; });
  unsigned *sorted = filled<unsigned>(n, [](float) { return 0u; });
  float *floats = randomFloats(n + 1), *sortedFloats = randomFloats(n);

  measureCub("cub-reduce", sums, 1, [&](void *storage, size_t &bytes) {
    return cub::DeviceReduce::Sum(storage, bytes, small, sums, n);
  });
  measureCub("cub-scan", sums, n, [&](void *storage, size_t &bytes) {
    return cub::DeviceScan::ExclusiveSum(storage, bytes, small, sums, n);
  });
  measureCub("cub-sort", sorted, n, [&](void *storage, size_t &bytes) {
    return cub::DeviceRadixSort::SortKeys(storage, bytes, keys, sorted, n);
  });
  measureCub("cub-sort-pairs", sums, n, [&](void *storage, size_t &bytes) {
    return cub::DeviceRadixSort::SortPairs(storage, bytes, keys, sorted, small, sums, n);
  });

  measure("thrust-reduce", 5, sums, 1, [&] {
    int sum = thrust::reduce(thrust::device, small, small + n);
    check(cudaMemcpy(sums, &sum, sizeof sum, cudaMemcpyHostToDevice));
  });
  measure("thrust-scan", 5, sums, n, [&] { thrust::inclusive_scan(thrust::device, small, small + n, sums); });
  measure("thrust-sort", 3, sortedFloats, n, [&] {
    check(cudaMemcpy(sortedFloats, floats, n * sizeof(float), cudaMemcpyDeviceToDevice));
    thrust::sort(thrust::device, sortedFloats, sortedFloats + n);
  });
}
