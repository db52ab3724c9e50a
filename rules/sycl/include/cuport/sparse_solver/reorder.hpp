// Orders of a sparse matrix's rows and columns. All arrays lie on the host.
#pragma once

#include <cuport/sparse_solver/handle.hpp>

#include <set>

namespace cuport::sparse_solver {
namespace portable {

inline status is_symmetric(handle h, int n, int, properties p, const int* starts, const int* ends,
                           const int* columns, int* answer) {
  return detail::on_host(h, [&](detail::exchange) {
    int base = detail::base_of(p);
    std::set<std::pair<int, int>> all;
    for (int i = 0; i < n; ++i)
      for (int at = starts[i]; at < ends[i]; ++at)
        all.emplace(i, columns[at - base] - base);
    *answer = std::ranges::all_of(all, [&](auto it) { return all.count({it.second, it.first}); });
  });
}

inline status order_by_band(handle h, int n, int, properties p, const int* offsets,
                            const int* columns, int* order) {
  return detail::on_host(h, [&](detail::exchange io) {
    io.write(order, detail::narrow_order(io.read(n, n, detail::base_of(p), offsets, columns)));
  });
}

inline status order_by_dissection(handle h, int n, int entries, properties p, const int* offsets,
                                  const int* columns, const std::int64_t* /*options*/, int* order) {
  return portable::order_by_band(h, n, entries, p, offsets, columns, order);
}

// `map` has a number for each entry, which moves with it.
inline status permute(handle h, int m, int n, int entries, properties p, int* offsets, int* columns,
                      const int* row_order, const int* column_order, int* map,
                      void* /*workspace*/) {
  return detail::on_host(h, [&](detail::exchange io) {
    int base = detail::base_of(p);
    auto a = io.read(m, n, base, offsets, columns, map);
    detail::order unused(entries);
    io.write(detail::permuted(a, io.read(row_order, m), io.read(column_order, n)), base, offsets,
             columns, map ? map : unused.data());
  });
}

inline status permute_size(handle h, int, int, int, properties, const int*, const int*, const int*,
                           const int*, size_t* bytes) {
  return detail::on_host(h, [&](detail::exchange) { *bytes = 1; });
}

} // namespace portable

CUPORT_SOLVER_ROW(is_symmetric, "XcsrissymHost", is_symmetric);
CUPORT_SOLVER_ROW(permute, "XcsrpermHost", permute);
CUPORT_SOLVER_ROW(permute_size, "Xcsrperm_bufferSizeHost", permute_size);
CUPORT_SOLVER_ROW(order_by_band, "XcsrsymrcmHost", order_by_band);
CUPORT_SOLVER_ROW(order_by_degree, "XcsrsymmdqHost", order_by_band);
CUPORT_SOLVER_ROW(order_by_approximate_degree, "XcsrsymamdHost", order_by_band);
CUPORT_SOLVER_ROW(order_by_dissection, "XcsrmetisndHost", order_by_dissection);

} // namespace cuport::sparse_solver
