// Plans for Fourier transforms, which are named by integers.
#pragma once

#include <cuport/data_type.hpp>
#include <cuport/library/forward.hpp>

#define CUPORT_FFT 1
#define CUPORT_FFT_VERSION 12000

namespace cuport::fft {

CUPORT_ENUM(status, success, invalid_plan, alloc_failed, invalid_type, invalid_value,
            internal_error, execution_failed, setup_failed, invalid_size, unaligned_data,
            incomplete_parameters, invalid_device, parse_error, no_workspace, not_implemented,
            license_error, not_supported, missing_dependency, compiler_failure, linker_failure,
            shared_heap_failure);
// C is float2, R float, Z double2 and D double.
CUPORT_ENUM(type, c2c = 0x29, r2c = 0x2a, c2r = 0x2c, z2z = 0x69, d2z = 0x6a, z2d = 0x6c);

inline constexpr int forward = -1, inverse = 1;

using plan = int;
using real = float;
using double_real = double;

namespace detail {

struct family : vendor::family_defaults {
  using status = fft::status;
  static inline const vendor::library nvidia{"cuFFT", "libcufft.so.12 libcufft.so.11", "libcufft"},
      amd{"hipFFT", "libhipfft.so.0", "hipfft"};
  static constexpr const char *nvidia_prefix = "cufft", *amd_prefix = "hipfft";
  static constexpr status no_handle = status::invalid_plan, lacking = status::not_supported;
};

using sizes = std::vector<std::int64_t>;

// Where the elements of the input or the output lie. No extents stand for the usual layout.
struct layout {
  sizes extents;
  std::int64_t stride = 1, distance = 0;
};

// cuFFT names a plan by an int, which is then the low half of `native`.
struct plan_state : vendor::session {
  fft::type type{};
  sizes lengths;
  std::int64_t batch = 1;
  layout in, out;
  bool has_native = false;
  // oneMath fixes the queue, the direction of the layouts, and whether a transform is in place,
  // when it plans. That is known only once the plan runs.
  struct prepared {
    sycl::queue queue;
    bool forward, in_place;
    std::shared_ptr<void> descriptor;
  };
  std::vector<prepared> ready;

  status plan_natively() {
    if (!has_native)
      if (status failed = vendor::entry<family, "Create">::call(&native))
        return failed;
    has_native = true;
    auto first = [](sizes& all) { return all.empty() ? nullptr : all.data(); };
    size_t workspace = 0;
    return vendor::entry<family, "MakePlanMany64">::call(
        native, int(lengths.size()), lengths.data(), first(in.extents), in.stride, in.distance,
        first(out.extents), out.stride, out.distance, type, batch, &workspace);
  }

  ~plan_state() {
    if (has_native)
      vendor::entry<family, "Destroy">::call(native);
    if (!cuport::detail::exiting)
      for (prepared& p : ready)
        p.queue.wait();
  }
};

struct plan_table {
  std::mutex mutex;
  std::vector<std::shared_ptr<plan_state>> plans{nullptr};
};

CUPORT_PROCESS_WIDE inline plan_table& table() {
  static plan_table& all = *new plan_table;
  return all;
}

inline std::shared_ptr<plan_state> find(plan p) {
  std::lock_guard lock(table().mutex);
  return size_t(p) < table().plans.size() ? table().plans[p] : nullptr;
}

} // namespace detail

inline status create(plan* made) {
  if (!made)
    return status::invalid_value;
  auto& [mutex, plans] = detail::table();
  std::lock_guard lock(mutex);
  *made = std::find(plans.begin() + 1, plans.end(), nullptr) - plans.begin();
  plans.resize(std::max<size_t>(plans.size(), *made + 1));
  plans[*made] = std::make_shared<detail::plan_state>();
  return status::success;
}

inline status destroy(plan p) {
  auto state = detail::find(p);
  if (!state)
    return status::invalid_plan;
  std::lock_guard lock(detail::table().mutex);
  detail::table().plans[p].reset();
  return status::success;
}

inline status set_stream(plan p, cuport::stream stream) {
  auto state = detail::find(p);
  if (state)
    state->stream = stream;
  return state ? status::success : status::invalid_plan;
}

// Each plan has a workspace of its own.
template <class T> status set_workspace(plan p, T) {
  return detail::find(p) ? status::success : status::invalid_plan;
}

template <class... Arguments> status workspace_size(Arguments... arguments) {
  size_t* bytes = std::get<sizeof...(arguments) - 1>(std::tie(arguments...));
  if (bytes)
    *bytes = 0;
  return bytes ? status::success : status::invalid_value;
}

inline status get_version(int* version) {
  if (version)
    *version = CUPORT_FFT_VERSION;
  return version ? status::success : status::invalid_value;
}

template <class Size>
status set_up(plan p, int rank, const Size* lengths, const std::type_identity_t<Size>* in_extents,
              long long in_stride, long long in_distance,
              const std::type_identity_t<Size>* out_extents, long long out_stride,
              long long out_distance, type kind, long long batch, size_t* workspace) {
  auto state = detail::find(p);
  if (!state)
    return status::invalid_plan;
  if (int single = kind & ~0x40; single != type::c2c && single != type::r2c && single != type::c2r)
    return status::invalid_type;
  if (rank < 1 || rank > 3 || !lengths || batch < 1 ||
      *std::min_element(lengths, lengths + rank) < 1)
    return status::invalid_size;
  state->type = kind;
  state->lengths.assign(lengths, lengths + rank);
  state->batch = batch;
  if (in_extents && out_extents) {
    state->in = {{in_extents, in_extents + rank}, in_stride, in_distance};
    state->out = {{out_extents, out_extents + rank}, out_stride, out_distance};
  }
  if (workspace)
    *workspace = 0;
  return vendor::serving() == vendor::maker::other ? status::success : state->plan_natively();
}

inline status set_up_1d(plan p, int n, type kind, int batch, size_t* workspace) {
  return set_up(p, 1, &n, nullptr, 1, 0, nullptr, 1, 0, kind, batch, workspace);
}

inline status set_up_2d(plan p, int rows, int columns, type kind, size_t* workspace) {
  int lengths[] = {rows, columns};
  return set_up(p, 2, lengths, nullptr, 1, 0, nullptr, 1, 0, kind, 1, workspace);
}

inline status set_up_3d(plan p, int planes, int rows, int columns, type kind, size_t* workspace) {
  int lengths[] = {planes, rows, columns};
  return set_up(p, 3, lengths, nullptr, 1, 0, nullptr, 1, 0, kind, 1, workspace);
}

// For types that are given as the input's and the output's. Half precision is not supported.
inline status set_up_typed(plan p, int rank, const long long* lengths, const long long* in_extents,
                           long long in_stride, long long in_distance, data_type in,
                           const long long* out_extents, long long out_stride,
                           long long out_distance, data_type out, long long batch,
                           size_t* workspace, data_type precision) {
  bool wide = precision == data_type::complex_f64;
  if (!wide && precision != data_type::complex_f32)
    return status::not_supported;
  int kind = in != precision ? type::r2c : out != precision ? type::c2r : type::c2c;
  return set_up(p, rank, lengths, in_extents, in_stride, in_distance, out_extents, out_stride,
                out_distance, type(kind | wide * 0x40), batch, workspace);
}

namespace detail {

template <class SetUp> status create_with(plan* made, SetUp set_up) {
  if (status failed = fft::create(made))
    return failed;
  status result = set_up(*made);
  if (result)
    fft::destroy(*made);
  return result;
}

} // namespace detail

inline status plan_1d(plan* made, int n, type kind, int batch) {
  return detail::create_with(made, [&](plan p) { return set_up_1d(p, n, kind, batch, nullptr); });
}

inline status plan_2d(plan* made, int rows, int columns, type kind) {
  return detail::create_with(made,
                             [&](plan p) { return set_up_2d(p, rows, columns, kind, nullptr); });
}

inline status plan_3d(plan* made, int planes, int rows, int columns, type kind) {
  return detail::create_with(
      made, [&](plan p) { return set_up_3d(p, planes, rows, columns, kind, nullptr); });
}

inline status plan_many(plan* made, int rank, const int* lengths, const int* in_extents,
                        int in_stride, int in_distance, const int* out_extents, int out_stride,
                        int out_distance, type kind, int batch) {
  return detail::create_with(made, [&](plan p) {
    return set_up(p, rank, lengths, in_extents, in_stride, in_distance, out_extents, out_stride,
                  out_distance, kind, batch, nullptr);
  });
}

} // namespace cuport::fft
