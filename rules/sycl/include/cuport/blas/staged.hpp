// Products of matrices that may lie on the host. They are copied whole to the current device.
#pragma once

#include <cuport/blas/level3.hpp>

namespace cuport::blas::staged {

// Settings for sharing the work out among devices.
status tune(handle h, auto...) { return h ? status::success : status::not_initialized; }

template <class T>
status gemm(handle h, operation op_a, operation op_b, index m, index n, index k, const T* alpha,
            const T* a, index lda, const T* b, index ldb, const T* beta, T* c, index ldc) {
  if (!detail::product_fits(op_a, op_b, m, n, k, lda, ldb, ldc))
    return status::invalid_value;
  return m == 0 || n == 0 ? status::success : detail::guarded<status>([&] {
    auto check = [](status result) {
      if (result)
        throw result;
    };
    auto on_device = [&](const T* matrix, index rows, index columns, index ld) {
      index count = columns ? ld * (columns - 1) + rows : 0;
      auto copy =
          std::static_pointer_cast<T>(detail::shared_device_memory((count + 1) * sizeof(T)));
      check(blas::copy_vector(count, sizeof(T), matrix, 1, copy.get(), 1));
      return copy;
    };
    auto left = on_device(a, op_a ? k : m, op_a ? m : k, lda);
    auto right = on_device(b, op_b ? n : k, op_b ? k : n, ldb);
    auto result = on_device(c, m, n, ldc);
    check(blas::gemm<T>(h, op_a, op_b, m, n, k, alpha, left.get(), lda, right.get(), ldb, beta,
                        result.get(), ldc));
    check(blas::copy_matrix(m, n, sizeof(T), result.get(), ldc, c, ldc));
  });
}

} // namespace cuport::blas::staged
