// Handles of the sparse solvers, and the way of a matrix to the host. cuSOLVER serves NVIDIA's
// GPUs. All other devices wait for their stream, and solve on the host.
#pragma once

#include <cuport/library/math_call.hpp>
#include <cuport/solver/handle.hpp>
#include <cuport/sparse/handle.hpp>
#include <cuport/sparse_solver/matrix.hpp>

namespace cuport::sparse_solver {

using solver::status;
using properties = const sparse::properties_state*;

namespace types {
struct context : vendor::session {};
} // namespace types
using handle = types::context*;

namespace detail {

using cuport::detail::native_t, cuport::detail::real_t;

struct family : solver::detail::family {
  static constexpr const char* nvidia_prefix = "cusolverSp";
  static constexpr bool has_amd = false, leaves_its_stream = true;
};

// Its arrays may lie on the host or on the device.
struct exchange {
  sycl::queue& queue;

  template <class T> std::vector<native_t<T>> read(const T* from, int count) const {
    require(count >= 0 && (from || !count));
    return cuport::detail::fetch(queue, cuport::detail::native(from), count);
  }

  template <class T> void write(T* to, const std::vector<native_t<T>>& values) const {
    require(to || values.empty());
    queue.memcpy(to, values.data(), values.size() * sizeof(T)).wait_and_throw();
  }

  // Without `values`, each term holds its position in the arrays.
  template <class T = int>
  matrix<native_t<T>> read(int rows, int width, int base, const int* offsets, const int* columns,
                           const T* values = nullptr) const {
    require(rows > 0 && width > 0);
    order starts = read(offsets, rows + 1), all = read(columns, starts.back() - base);
    auto numbers = read(values, values ? all.size() : 0);
    require(starts[0] == base && std::ranges::is_sorted(starts));
    matrix<native_t<T>> result(rows);
    for (int i = 0; i < rows; ++i)
      for (int at = starts[i] - base; at < starts[i + 1] - base; ++at) {
        require(all[at] >= base && all[at] - base < width);
        result[i].push_back({all[at] - base, values ? numbers[at] : native_t<T>(at)});
      }
    return result;
  }

  template <class T>
  void write(const matrix<native_t<T>>& a, int base, int* offsets, int* columns, T* values) const {
    order starts = {base}, all;
    std::vector<native_t<T>> numbers;
    for (const auto& terms : a) {
      for (auto [j, value] : terms)
        all.push_back(j + base), numbers.push_back(value);
      starts.push_back(all.size() + base);
    }
    write(offsets, starts), write(columns, all), write(values, numbers);
  }

  static void require(bool holds) {
    if (!holds)
      throw status::invalid_value;
  }
};

inline int base_of(properties p) {
  exchange::require(p);
  if (sparse::get_structure(p) != sparse::structure::general)
    throw status::matrix_type_not_supported;
  return sparse::get_base(p);
}

// Calls `action(exchange)` once the stream's earlier work is done.
status on_host(const vendor::session* h, auto action) {
  using namespace cuport::detail;
  if (!h)
    return status::not_initialized;
  return guarded<status>([&] {
    cuport::detail::wait(locate(h->stream));
    action(exchange{locate(h->stream).queue});
  });
}

template <auto Function> struct calls {
  status operator()(auto... arguments) const { return Function(arguments...); }
};

// cuSOLVER's function of this name on NVIDIA's GPUs, and `Portable` elsewhere.
template <vendor::stem Stem, auto Portable, class T = float>
inline constexpr vendor::routine<family, Stem, T, calls<Portable>,
                                 std::remove_pointer_t<decltype(Portable)>>
    either{};

} // namespace detail

inline status create(handle* h) { return vendor::create_handle<detail::family>(h); }
inline status destroy(handle h) { return vendor::destroy_handle<detail::family>(h); }
inline status set_stream(handle h, cuport::stream s) { return vendor::set_stream<status>(h, s); }
inline status get_stream(handle h, cuport::stream* stream) {
  return cuport::detail::get<status>(h, &types::context::stream, stream);
}

} // namespace cuport::sparse_solver

// The rows of the tables. Several may share a portable function.
#define CUPORT_SOLVER_ROW(name, stem, function)                                                    \
  inline constexpr auto name = detail::either<stem, portable::function>
#define CUPORT_SOLVER_TYPED_ROW(name, stem, function)                                              \
  template <class T> inline constexpr auto name = detail::either<stem, portable::function<T>, T>
