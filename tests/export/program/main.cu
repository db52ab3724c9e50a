// Launches each kernel, and prints its arguments before and its buffers after, in hexadecimal.
#include <cstdio>
#include <map>

#include "kernels.cuh"

static std::map<const void*, size_t> sizes;

static unsigned next() {
  static unsigned state = 1;
  return (state = state * 1664525 + 1013904223) >> 8;
}

// Numbers from -range to range.
template <class T> T* numbers(size_t count, double range) {
  T* all;
  cudaMallocManaged(&all, count * sizeof(T));
  for (size_t i = 0; i < count; i++) all[i] = T((next() / 8388608.0 - 1) * range);
  sizes[all] = count * sizeof(T);
  return all;
}

template <class T> T* noise(size_t count) { return (T*)numbers<signed char>(count * sizeof(T), 127); }

static void hex(const void* data, size_t size) {
  std::printf(" %s", size ? "" : "null");
  for (size_t i = 0; i < size; i++) std::printf("%02x", ((const unsigned char*)data)[i]);
}

template <class T> void show(const T& value) { hex(&value, sizeof value); }
template <class T> void show(T* buffer) { hex(buffer, sizes[buffer]); }

template <class... T> void show_all(const char* label, T... all) {
  std::printf("%s", label);
  (show(all), ...);
  std::printf("\n");
}

#define BEFORE(name, grid, block, bytes, ...)                                                    \
  std::printf("launch %s %u %u %u %u %u %u %d\n", name, dim3(grid).x, dim3(grid).y, dim3(grid).z, \
              dim3(block).x, dim3(block).y, dim3(block).z, bytes),                                \
      show_all("before", __VA_ARGS__)
#define AFTER(...) cudaDeviceSynchronize(), show_all("after", __VA_ARGS__)
#define LAUNCH(kernel, grid, block, bytes, ...)     \
  BEFORE(#kernel, grid, block, bytes, __VA_ARGS__); \
  kernel<<<grid, block, bytes>>>(__VA_ARGS__);      \
  AFTER(__VA_ARGS__)
#define RUN(kernel, ...) LAUNCH(kernel, 2, 32, 0, __VA_ARGS__)

// The kernel's arguments are those of this function's own instances.
template <class T> void run_templates(const char* reduced, const char* chosen) {
  T *in = numbers<T>(64, 50), *out = numbers<T>(64, 50);
  BEFORE(reduced, 2, 32, 0, in, out);
  reduce<T, 2 * 16><<<2, 32>>>(in, out);
  AFTER(in, out);
  BEFORE(chosen, 2, 32, 0, in);
  choose<sizeof(T) == 8><<<2, 32>>>(in);
  AFTER(in);
}

int main() {
  float *x, *y;
  int *a, *b, *none = nullptr;
  auto fresh = [&] {
    x = numbers<float>(512, 3), y = numbers<float>(512, 3);
    a = numbers<int>(256, 90), b = numbers<int>(256, 90);
  };
  unsigned* words = noise<unsigned>(192);
  unsigned char* bytes = noise<unsigned char>(64);
  signed char* small = noise<signed char>(64);
  unsigned short* shorts = (unsigned short*)numbers<short>(64, 0);
  uint64_t* longs = noise<uint64_t>(64);
  double* doubles = numbers<double>(64, 9);
  bool *yes = numbers<bool>(64, 0), *no = numbers<bool>(64, 0);
  uchar4* image = noise<uchar4>(64);
  Mixed *mixed = noise<Mixed>(64), like = {3, true, {4, 5, 6}, {7, 8, 9, 10}, 1ll << 40};
  Weights weights = *noise<Weights>(1);
  for (int i = 0; i < 64; i++) yes[i] = i % 3 == 0, shorts[i] = 600 * i, mixed[i].on = false;
  dim3 cube(2, 2, 2), box(4, 3, 2), square(2, 2), tile(TILE, TILE);

  fresh();
  RUN(saxpy, 300, 2.5f, x, y);
  RUN(configured, a);
  RUN(bits, words);
  LAUNCH(coordinates, cube, box, 0, words);
  LAUNCH(transpose, square, tile, 0, x, y, 16);
  LAUNCH(scan, 2, 32, 256, b);
  RUN(histogram, bytes, words);
  fresh();
  RUN(atomics, a, b, x);
  RUN(division, a, b);
  RUN(narrow, small, shorts, (unsigned char)3);
  RUN(wide, longs, -5ll);
  RUN(flags, yes, no, a, true);
  fresh();
  RUN(single_math, x, y);
  RUN(double_math, doubles, x, 1.0 / 3);
  RUN(triples, (float3*)x, make_float3(1, 2, 3));
  RUN(quads, x, y);
  RUN(pixels, image);
  RUN(layout, mixed, like);
  RUN(references, a);
  RUN(control, b);
  fresh();
  RUN(methods, x);
  RUN(optional, a, none, b);
  RUN(rows, (int(*)[4])a, b);
  RUN(keywords, a, b, 4);
  RUN(overloads, a);
  RUN(large_value, weights, a);
  RUN(early_return, a, b, 41);
  RUN(aliases, (Pair*)a);
  __half* half = noise<__half>(128);
  RUN(halves, x, half, (__nv_bfloat16*)shorts, y);
  Scale scale = {-3};
  BEFORE("map_Scale", 2, 32, 0, b, scale);
  map<<<2, 32>>>(b, scale);
  AFTER(b, scale);

  float* own_taps = numbers<float>(4, 2);
  int* own_bias = numbers<int>(1, 9);
  cudaMemcpyToSymbol(taps, own_taps, sizeof(float[4]));
  cudaMemcpyToSymbol(bias, own_bias, sizeof(int));
  BEFORE("variables", 2, 32, 0, y, own_taps, own_bias);
  variables<<<2, 32>>>(y);
  AFTER(y, own_taps, own_bias);
  run_templates<int>("reduce_int_32", "choose_false_int");
  run_templates<double>("reduce_double_32", "choose_true_double");
}
