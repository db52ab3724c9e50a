// Small matrix products, with each matrix spread over the lanes of a warp.
#pragma once

#include <cuport/backend/nvidia/wmma.hpp>
#include <cuport/half.hpp>
#include <cuport/warp.hpp>

namespace cuport::tensor::wmma {

struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;

enum layout_t { mem_row_major, mem_col_major };

namespace precision {
// A float of which only the upper 19 bits count.
struct tf32;
} // namespace precision

using cuport::round_to_tf32;

template <class Use, int M, int N, int K, class T, class Layout = void> struct alignas(8) fragment {
  using element_type = std::conditional_t<std::is_same_v<T, precision::tf32>, float, T>;
  using storage_element_type = element_type;

  static constexpr char use = std::is_same_v<Use, matrix_a>   ? 'a'
                              : std::is_same_v<Use, matrix_b> ? 'b'
                                                              : 'c';
  static constexpr int distinct = (use == 'a' ? M * K : use == 'b' ? K * N : M * N) / 32;
  // Operands of half repeat their elements, as they do in the hardware.
  static constexpr int num_elements = use != 'c' && std::is_same_v<T, half> ? 16 : distinct;
  static constexpr int num_storage_elements = num_elements;

  element_type x[num_elements];

  // Without matrix hardware: where this lane's element i lies in memory. Each four lanes share the
  // rows of a and of the accumulator, and the columns of b.
  static size_t offset(int i, unsigned stride, bool by_column) {
    size_t group = lane_id() / 4, member = lane_id() % 4, row, column;
    if constexpr (use == 'c') {
      row = group + i / 2 % (M / 8) * 8;
      column = 2 * member + i % 2 + i / 2 / (M / 8) * 8;
    } else {
      row = group + i % distinct / (K / 4) * 8;
      column = member + i % (K / 4) * 4;
    }
    return by_column == (use == 'b') ? row * stride + column : column * stride + row;
  }
};

template <class Fragment>
void fill_matrix(Fragment& matrix, typename Fragment::element_type value) {
  for (auto& element : matrix.x)
    element = value;
}

template <class Use, int M, int N, int K, class T, class Layout,
          class F = fragment<Use, M, N, K, T, Layout>>
void load_matrix(fragment<Use, M, N, K, T, Layout>& matrix, const typename F::element_type* from,
                 unsigned stride, layout_t layout = layout_t(std::is_same_v<Layout, col_major>)) {
  CUPORT_ON_MATRIX_HARDWARE(nvidia::tile<F::use, M, N, K, typename F::element_type> tile;
                            return layout ? nvidia::load_fragment<1>(tile, matrix.x, from, stride)
                                          : nvidia::load_fragment<0>(tile, matrix.x, from, stride));
  sync_warp();
  for (int i = 0; i < F::num_elements; i++)
    matrix.x[i] = from[F::offset(i, stride, layout)];
  sync_warp();
}

template <int M, int N, int K, class T>
void store_matrix(std::type_identity_t<T>* to, const fragment<accumulator, M, N, K, T>& matrix,
                  unsigned stride, layout_t layout) {
  CUPORT_ON_MATRIX_HARDWARE(nvidia::tile<'c', M, N, K, T> tile;
                            return layout ? nvidia::store_fragment<1>(tile, to, matrix.x, stride)
                                          : nvidia::store_fragment<0>(tile, to, matrix.x, stride));
  sync_warp();
  for (int i = 0; i < matrix.num_elements; i++)
    to[matrix.offset(i, stride, layout)] = matrix.x[i];
  sync_warp();
}

// d = a * b + c. Integers wrap around unless `saturate` is set.
template <int M, int N, int K, class D, class T, class ALayout, class BLayout, class C>
void multiply_add_matrix(fragment<accumulator, M, N, K, D>& d,
                         const fragment<matrix_a, M, N, K, T, ALayout>& a,
                         const fragment<matrix_b, M, N, K, T, BLayout>& b,
                         const fragment<accumulator, M, N, K, C>& c, bool saturate = false) {
  using element = std::remove_cvref_t<decltype(a.x[0])>;
  constexpr bool whole = std::is_integral_v<D>;
  CUPORT_ON_MATRIX_HARDWARE(
      nvidia::tile<'a', M, N, K, element> tile;
      constexpr int layouts =
          2 * std::is_same_v<ALayout, col_major> + std::is_same_v<BLayout, col_major>;
      return saturate ? nvidia::multiply_fragments<layouts, whole>(tile, d.x, a.x, b.x, c.x)
                      : nvidia::multiply_fragments<layouts, 0>(tile, d.x, a.x, b.x, c.x));
  using wide = std::conditional_t<whole, int, std::conditional_t<sizeof(D) == 8, double, float>>;
  auto fetch = [](element x, int lane) {
    if constexpr (std::is_same_v<T, precision::tf32>)
      x = std::bit_cast<float>(std::bit_cast<unsigned>(x) & ~0x1fffu);
    return cuport::shuffle(~0u, wide(x), lane);
  };
  int lane = lane_id();
  std::conditional_t<whole, int64_t, wide> sums[M * N / 32];
  for (int i = 0; i < M * N / 32; i++)
    sums[i] = wide(c.x[i]);
  for (int k = 0; k < K; k++) {
    wide rows[M / 8];
    for (int r = 0; r < M / 8; r++)
      rows[r] = fetch(a.x[r * (K / 4) + k / 4], lane / 4 * 4 + k % 4);
    for (int n = 0; n < N / 4; n++) {
      wide column = fetch(b.x[n / 2 * (K / 4) + k / 4], (lane % 4 * 2 + n % 2) * 4 + k % 4);
      for (int r = 0; r < M / 8; r++)
        sums[(n / 2 * (M / 8) + r) * 2 + n % 2] += rows[r] * column;
    }
  }
  for (int i = 0; i < M * N / 32; i++) {
    if constexpr (whole)
      sums[i] = saturate ? std::clamp<int64_t>(sums[i], INT_MIN, INT_MAX) : sums[i];
    d.x[i] = sums[i];
  }
}

} // namespace cuport::tensor::wmma
