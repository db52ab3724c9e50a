// PTX's instructions on a warp's matrices. Each lane holds the same elements on every device.
#pragma once

#include <cuport/backend/nvidia/matrix.hpp>
#include <cuport/ptx_memory.hpp>
#include <cuport/warp.hpp>

namespace cuport::ptx {

template <class Register, int Count> using registers = std::array<Register, Count>;

// An element's type: its width, the register that holds it, and its value there.
template <class Register, int Bits, class Value> struct element {
  using word = Register;
  static constexpr int bits = Bits, per_word = 8 * sizeof(word) / Bits;
  static auto at(word held, int index) {
    if constexpr (std::is_floating_point_v<word>)
      return held;
    else if constexpr (std::is_integral_v<Value>)
      return (long long)(Value(held << (32 - Bits * (index + 1))) >> (32 - Bits));
    else if constexpr (std::is_same_v<Value, sycl::half>)
      return float(sycl::bit_cast<sycl::half>(uint16_t(held >> 16 * index)));
    else
      return sycl::bit_cast<float>(Bits == 16 ? held >> 16 * index << 16 : held & ~0x1fffu);
  }
};
#define CUPORT_ELEMENT(NAME, ...)                                                                  \
  struct NAME : element<__VA_ARGS__> {                                                             \
    static constexpr std::string_view name = #NAME;                                                \
  }
CUPORT_ELEMENT(f16, uint32_t, 16, sycl::half);
CUPORT_ELEMENT(bf16, uint32_t, 16, float);
CUPORT_ELEMENT(tf32, uint32_t, 32, float);
CUPORT_ELEMENT(f32, float, 32, float);
CUPORT_ELEMENT(f64, double, 64, double);
CUPORT_ELEMENT(s32, uint32_t, 32, int32_t);
CUPORT_ELEMENT(s8, uint32_t, 8, int32_t);
CUPORT_ELEMENT(u8, uint32_t, 8, uint32_t);
CUPORT_ELEMENT(s4, uint32_t, 4, int32_t);
CUPORT_ELEMENT(u4, uint32_t, 4, uint32_t);
#undef CUPORT_ELEMENT

// A lane's share of a matrix of so many elements.
template <class T, int Elements>
using fragment = registers<typename T::word, Elements / 32 / T::per_word>;

// `a * b + c`, of M by K and K by 8. Four neighbouring lanes hold a row of `a`, or a column of `b`.
template <int M, int K, class C, class A, class B, bool Saturates = false>
fragment<C, M * 8> multiply_add(fragment<A, M * K> a, fragment<B, K * 8> b, fragment<C, M * 8> c) {
  if constexpr (nvidia::has_product<M, K, A>) {
    return nvidia::multiply_add<M, K, C, A, B, Saturates>(a, b, c);
  } else {
    int row = lane_id() / 4, column = lane_id() % 4 * 2;
    fragment<C, M * 8> d = {};
    for (int i = 0; i < M / 4; i++) {
      auto sum = C::at(c[i / C::per_word], i % C::per_word);
      for (size_t span = 0; span < b.size(); span++)
        for (int lane = 0; lane < 4; lane++) {
          auto left = cuport::shuffle(~0u, a[span * (M / 8) + i / 2], 4 * row + lane);
          auto right = cuport::shuffle(~0u, b[span], 4 * (column + i % 2) + lane);
          for (int k = 0; k < A::per_word; k++)
            sum += A::at(left, k) * B::at(right, k);
        }
      if constexpr (C::per_word == 2)
        d[i / 2] |= uint32_t(sycl::bit_cast<uint16_t>(sycl::half(sum))) << i % 2 * 16;
      else if constexpr (Saturates)
        d[i] = std::clamp<long long>(sum, INT_MIN, INT_MAX);
      else
        d[i] = sum;
    }
    return d;
  }
}

inline registers<uint32_t, 1> transpose_matrix(registers<uint32_t, 1> given) {
  if constexpr (nvidia::capability >= 750)
    return {nvidia::transpose_matrix(given[0])};
  int lane = lane_id(), source = lane % 4 * 8 + lane / 8, shift = lane / 4 % 2 * 16;
  uint32_t low = cuport::shuffle(~0u, given[0], source) >> shift;
  return {(low & 0xffff) | cuport::shuffle(~0u, given[0], source + 4) >> shift << 16};
}

// Eight lanes each give the address of a row of one matrix.
template <bool IsLocal> unsigned row_address(auto base, int offset) {
  return IsLocal ? unsigned(size_t(base)) + offset : local_address(at<char>(base, offset));
}
inline uint32_t& own_part(unsigned rows, int matrix) {
  return *local_at<uint32_t>(cuport::shuffle(~0u, rows, 8 * matrix + lane_id() / 4),
                             lane_id() % 4 * 4);
}

template <int Count, bool Transposes, bool IsLocal>
registers<uint32_t, Count> load_matrices(auto base, int offset = 0) {
  registers<uint32_t, Count> all;
  unsigned rows = row_address<IsLocal>(base, offset);
  if constexpr (nvidia::capability >= 750) {
    nvidia::move_matrices<true, Count, Transposes>(all.data(), rows);
  } else {
    sync_warp();
    for (int i = 0; i < Count; i++)
      all[i] = Transposes ? transpose_matrix({own_part(rows, i)})[0] : own_part(rows, i);
    sync_warp();
  }
  return all;
}

template <int Count, bool Transposes, bool IsLocal>
void store_matrices(registers<uint32_t, Count> all, auto base, int offset = 0) {
  unsigned rows = row_address<IsLocal>(base, offset);
  if constexpr (nvidia::capability >= 900) {
    nvidia::move_matrices<false, Count, Transposes>(all.data(), rows);
  } else {
    for (int i = 0; i < Count; i++)
      own_part(rows, i) = Transposes ? transpose_matrix({all[i]})[0] : all[i];
    sync_warp();
  }
}

} // namespace cuport::ptx
