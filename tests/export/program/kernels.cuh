// One kernel for each kind of construct that `cuport export` writes.
#pragma once
#include <cfloat>
#include <cooperative_groups.h>
#include <cstdint>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#define TILE 8
#define ID (blockIdx.x * blockDim.x + threadIdx.x)
#ifndef GAIN
#define GAIN 3
#endif

__global__ void saxpy(int n, float a, const float* x, float* y) {
  // Each thread takes every stride-th element.
  for (int i = ID; i < n; i += gridDim.x * blockDim.x) y[i] += a * x[i];
}

__global__ void configured(int* out) {
#ifdef NEVER_DEFINED
  out[ID] = -1;
#elif GAIN > 2 && defined(__CUDA_ARCH__)
  out[ID] *= GAIN;
#else
  out[ID] = -2;
#endif
}

__global__ void coordinates(unsigned* out) {
  uint3 t = threadIdx;
  unsigned block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  out[((block * blockDim.z + t.z) * blockDim.y + t.y) * blockDim.x + t.x] = (threadIdx.x - 1) / 2 + 7 * t.y + block * t.z;
}

__global__ void transpose(const float* in, float* out, int width) {
  __shared__ float tile[TILE][TILE + 1];
  tile[threadIdx.y][threadIdx.x] = in[(blockIdx.y * TILE + threadIdx.y) * width + blockIdx.x * TILE + threadIdx.x];
  __syncthreads();
  const float* column = &tile[0][0] + threadIdx.y;
  out[(blockIdx.x * TILE + threadIdx.y) * width + blockIdx.y * TILE + threadIdx.x] = column[threadIdx.x * (TILE + 1)];
}

template <class T, int Size> __device__ T block_sum(T value) {
  __shared__ T part[Size];
  __shared__ T total;
  part[threadIdx.x] = value;
  __syncthreads();
  for (int step = Size / 2; step > 0; step >>= 1) {
    if (threadIdx.x < step) part[threadIdx.x] += part[threadIdx.x + step];
    __syncthreads();
  }
  if (threadIdx.x == 0) total = part[0];
  __syncthreads();
  return total;
}

template <class T, int Size> __global__ void reduce(const T* in, T* out) { out[ID] = block_sum<T, Size>(in[ID]); }

__global__ void scan(int* data) {
  extern __shared__ int both[];
  auto block = cooperative_groups::this_thread_block();
  int *from = both, *to = both + blockDim.x, own = block.thread_rank();
  from[own] = data[ID];
  for (int step = 1; step < blockDim.x; step *= 2) {
    block.sync();
    to[own] = from[own] + (own >= step ? from[own - step] : 0);
    int* old = from;
    from = to;
    to = old;
  }
  data[ID] = from[own];
}

__global__ void histogram(const unsigned char* in, unsigned* bins) {
  __shared__ unsigned local[16];
  if (threadIdx.x < 16) local[threadIdx.x] = 0;
  __syncthreads();
  atomicAdd(&local[in[ID] >> 4], 1);
  __syncthreads();
  if (threadIdx.x < 16) atomicAdd(bins + threadIdx.x, local[threadIdx.x]);
}

__device__ void atomic_largest(float* address, float value) {
  int* bits = (int*)address;
  int seen = *bits, assumed;
  do {
    assumed = seen;
    seen = atomicCAS(bits, assumed, __float_as_int(fmaxf(value, __int_as_float(assumed))));
  } while (seen != assumed);
}

__global__ void atomics(const int* in, int* whole, float* real) {
  atomicMin(whole, in[ID]);
  atomicSub(&whole[1], in[ID] - 1);
  atomicXor(whole + 2, in[ID]);
  atomicAdd(real, in[ID]);
  atomic_largest(real + 1, in[ID]);
}

__global__ void division(const int* in, int* out) {
  int value = in[ID];
  value %= 7;
  out[ID] = value * 1000 + in[ID] / 3 + (in[ID] % -4) * 100 + (in[ID] < 5u) - -value;
}

__global__ void narrow(const signed char* a, unsigned short* b, unsigned char shift) {
  unsigned char low = a[ID];
  low += 200;
  b[ID] *= 1.5f;
  b[ID] ^= (low << shift) + ~a[ID] + 'a';
}

__global__ void wide(uint64_t* state, long long offset) {
  uint64_t z = state[ID] + 0x9e3779b97f4a7c15ull + offset;
  z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9ULL;
  state[ID] = (z ^ z >> 27) + sizeof(float4) + __popcll(z);
}

__global__ void bits(unsigned* data) {
  unsigned v = data[ID];
  data[ID] = __popc(v) + 37 * __clz(v) + 1009 * __ffs(v) + __brev(v) + __umulhi(v, 0xdeadbeef) + __mul24(v, -3) +
             __byte_perm(v, ~v, 0x5072);
}

__global__ void flags(const bool* in, bool* out, int* counts, bool invert) {
  bool keep = in[ID] != invert;
  out[ID] = counts[ID] & 6;
  counts[ID] = keep + 2 * !counts[ID] + (counts[ID] && in[ID] ? 4 : 0);
}

__global__ void single_math(const float* in, float* out) {
  float x = in[ID], s, c, *row = out + 8 * ID;
  sincosf(x, &s, &c);
  *row++ = expf(x) + logf(fabsf(x) + 1);
  *row++ = s + 2 * c;
  *row++ = powf(x, 3.0f);
  *row++ = tanhf(30 * x) + erff(x);
  *row++ = roundf(floorf(x * 2) / 2) + rintf(x);
  *row++ = atan2f(x, 0.5f) + hypotf(x, 2.0f) + rsqrtf(x * x + 1);
  *row++ = fminf(x, FLT_MAX) + copysignf(2.0f, x) + __saturatef(x);
  *row++ = log1pf(x * x * 1e-4f) * 1e4f + cbrtf(x);
}

__global__ void double_math(double* data, float* out, double scale) {
  data[ID] = sqrt(fabs(data[ID])) * M_PI + fma(data[ID], scale, 0.1) + max(data[ID], 0.25);
  out[ID] = (out[ID] + 1e9) - 1e9;
}

__device__ float3 operator+(float3 a, float3 b) { return make_float3(a.x + b.x, a.y + b.y, a.z + b.z); }
__device__ void operator*=(float3& a, float k) { a.x *= k, a.y *= k, a.z *= k; }
__device__ float dot(const float3& a, const float3& b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

__global__ void triples(float3* points, float3 shift) {
  float3 p = points[ID] + shift;
  p *= dot(p, shift);
  points[ID] = p;
  points[ID] *= 0.5f;
}

__global__ void quads(const float* in, float* out) {
  float4 v = reinterpret_cast<const float4*>(in + 4)[ID];
  ((float2*)out)[ID] = {v.x - v.w, v.y * v.z};
}

__global__ void pixels(uchar4* image) {
  uchar4 p = image[ID];
  image[ID] = make_uchar4((p.x + p.y + p.z) / 3, 255 - p.y, min(p.z * 2, 255), p.w);
}

struct Mixed {
  char tag;
  bool on;
  short small[3];
  int4 quad;
  long long big;
};

__global__ void layout(Mixed* all, Mixed like) {
  Mixed& own = all[ID];
  own.tag += like.tag;
  own.on = like.on && ID % 2;
  own.small[ID % 3] = like.small[2];
  own.quad.z ^= like.quad.w;
  own.big ^= like.big;
}

struct Weights {
  int of[40];
};

__global__ void large_value(Weights weights, int* out) { out[ID] = weights.of[ID % 40]; }

template <class T> struct Complex {
  T re, im = 2;
  __device__ Complex(T re) : re(re) {}
  __device__ Complex(T re, T im) : re(re) { this->im = im; }
  __device__ Complex operator*(const Complex& o) const { return {re * o.re - im * o.im, re * o.im + im * o.re}; }
  __device__ Complex& operator+=(const Complex& o) {
    re += o.re, im += o.im;
    return *this;
  }
  __device__ T norm() const { return re * re + im * im; }
};

__global__ void methods(float* data) {
  Complex<float> z(data[ID]), c{0.5f, -1};
  z += z * c;
  z += 1.0f;
  data[ID] = z.norm();
}

struct Scale {
  int by;
  __device__ int operator()(int value) const { return value * by; }
};

template <class F> __global__ void map(int* data, F function) { data[ID] = function(data[ID]); }

__device__ void order(int& low, int& high) {
  int least = min(low, high);
  high = max(low, high);
  low = least;
}

__device__ int sum(const int* values, int count = 3) {
  int total = 0;
  while (count--) total += *values++;
  return total;
}

__device__ void split(int value, int* tens, int* ones) { *tens = value / 10, *ones = value - *tens * 10; }

__global__ void references(int* data) {
  int a = data[2 * ID], b = 5, own[5] = {1, 2};
  order(a, b);
  order(data[2 * ID], data[2 * ID + 1]);
  split(a, &own[3], &b);
  data[2 * ID] += sum(own + 1) + sum(data + 2 * ID, 2) + b;
}

__device__ int kind(int) { return 1; }
__device__ int kind(unsigned) { return 2; }
__device__ int kind(double) { return 3; }
template <class T> __device__ int kind(T*) { return 4; }
template <class T> __device__ int width(T) { return sizeof(T); }
template <> __device__ int width<float>(float) { return 9; }

__global__ void overloads(int* out) {
  out[ID] = kind('a') + 10 * kind(threadIdx.x) + 100 * kind(1.0f) + 1000 * kind(out) + 10000 * width(1.0f) + 100000 * width(2.0);
}

enum Step { Halve = 2, Triple, Negate };
namespace limits {
constexpr int top = 1 << Triple;
const int bottom = -top * 2;
}

__global__ void control(int* data) {
  int v = data[ID];
  for (int i = 0, j = 9; i < j; i++, j--) {
    if (v > limits::top * 20) break;
    else if (v < limits::bottom && i == 1) continue;
    switch (i) {
      case Halve: v /= 2;
      case Triple: v *= 3; break;
      case Negate: { v = -v; break; }
      default: v++;
    }
  }
  data[ID] = v;
}

__constant__ int table[2][3] = {{1, 2, 3}, {5, 8}};
__constant__ float taps[4];
__device__ int bias;

__device__ float tap(int i) { return taps[i & 3] + bias; }
__global__ void variables(float* out) { out[ID] = tap(ID) * table[ID % 2][ID % 3]; }

__global__ void optional(const int* add, const int* missing, int* out) {
  out += ID;
  if (add) *out += add[ID];
  *out += missing != nullptr ? missing[ID] : 7;
}

__device__ const int* row_of(const int (*rows)[4], int i) { return rows[i]; }

__global__ void rows(const int matrix[][4], int* out) {
  const int *begin, *end;
  begin = row_of(matrix, ID);
  end = begin + 1 + ID % 4;
  out[ID] = end - begin;
  for (const int* p = begin; p != end; ++p) out[ID] += *p;
}

template <bool Negative, class T> __global__ void choose(T* data) {
  if constexpr (Negative) data[ID] = -data[ID];
  else data[ID] += T(1);
}

__global__ void keywords(int* input, int* global, int half) {
  int in = input[ID], local = in + half, kernel = 2, sample = local * kernel, min = sample;
  global[ID] = ::min(min, 3);
}

__global__ void early_return(const int* in, int* out, int n) {
  __shared__ int tile[32];
  if (ID >= n) return;
  int own = in[ID], width = min(32, n - (int)blockIdx.x * 32);
  for (int round = 0; round < 3; round++) {
    tile[threadIdx.x] = own;
    __syncthreads();
    own += tile[(threadIdx.x + round + 1) % width];
    out[64 + ID] += own;
    __syncthreads();
  }
  out[ID] = own;
}

// The values range from those that vanish in 16 bits to those that overflow.
__global__ void halves(const float* in, __half* half, __nv_bfloat16* brain, float* wide) {
  float value = ldexpf(in[ID], (int)ID - 36);
  half[ID] = __float2half(value);
  brain[ID] = __float2bfloat16(value);
  __half sum = __float2half(in[ID]);
  sum += sum * __float2half(0.3f);
  half[64 + ID] = -sum;
  wide[ID] = ldexpf(fminf(fabsf(__half2float(half[ID])), 1e5f) + __bfloat162float(brain[ID]), 36 - (int)ID);
}

typedef short Pair[2];
template <class T> constexpr T unit = T(3) / 2;

constexpr float one = 1, quarter = one / 4;
const int six = 6;
const int twice(six * 2);
__constant__ char letters[] = "export";

__global__ void aliases(Pair* pairs) {
  pairs[ID][ID % 2] = sizeof(Pair) * (unit<int>) + (10 * unit<float>) + twice + 400 * quarter + letters[ID % sizeof letters];
}
