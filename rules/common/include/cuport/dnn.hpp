// cuDNN's routines for layers, on the library of whichever device runs them.
#pragma once

#include <cuport/dnn/algorithms.hpp>
#include <cuport/dnn/dispatch.hpp>
#include <cuport/dnn/layers.hpp>
#include <cuport/dnn/routines.h>

#include <cstdio>

namespace cuport::dnn {
namespace detail {

template <class Action> status guarded(const char* routine, Action&& action) {
  // Many programs never look at their statuses.
  auto report = [&](const char* text, status code) {
    if (*text)
      std::fprintf(stderr, "%s: %s\n", routine, text);
    return code;
  };
  try {
    return action();
  } catch (const failure& error) {
    return report(error.what(), error.code);
  } catch (const std::bad_alloc&) {
    return report("out of memory", status::alloc_failed);
  } catch (const std::exception& error) {
    return report(error.what(), status::execution_failed);
  } catch (...) { // the runtime's status, after the device or a capture has failed
    return status::execution_failed;
  }
}

} // namespace detail

#define CUPORT_DNN_ROUTINE(kind, name, original, parameters, arguments)                            \
  inline status name parameters {                                                                  \
    return detail::guarded(#original, [&] {                                                        \
      CUPORT_DNN_FORWARD(kind, original, parameters, arguments)                                    \
      return detail::name arguments, status::success;                                              \
    });                                                                                            \
  }
CUPORT_DNN_ROUTINES(CUPORT_DNN_ROUTINE)

inline status create(handle* result) {
  return detail::guarded("cudnnCreate", [&] {
    auto made = std::make_unique<handle_state>();
    detail::attach(made.get());
    return detail::given(result) = made.get(), made.release(), status::success;
  });
}

inline status destroy(handle h) {
  std::unique_ptr<handle_state> owned(h);
  return detail::guarded("cudnnDestroy",
                         [&] { return h ? detail::detach(h) : void(), status::success; });
}

inline status set_stream(handle h, cuport_library_stream stream) {
  return detail::guarded("cudnnSetStream", [&] {
    return detail::given(h).stream = stream, detail::attach(h), status::success;
  });
}

inline status get_stream(handle h, cuport_library_stream* stream) {
  return h && stream ? (*stream = h->stream, status::success) : status::bad_param;
}

inline size_t version() { return CUPORT_DNN_VERSION; }

inline const char* error_string(status code) {
  // cuDNN has finer codes within each thousand.
  for (int known : {int(code), code / 1000 * 1000})
    switch (known) {
    case status::success:
      return "CUDNN_STATUS_SUCCESS";
    case status::not_initialized:
      return "CUDNN_STATUS_NOT_INITIALIZED";
    case status::version_mismatch:
      return "CUDNN_STATUS_VERSION_MISMATCH";
    case status::license_error:
      return "CUDNN_STATUS_LICENSE_ERROR";
    case status::runtime_in_progress:
      return "CUDNN_STATUS_RUNTIME_IN_PROGRESS";
    case status::runtime_fp_overflow:
      return "CUDNN_STATUS_RUNTIME_FP_OVERFLOW";
    case status::bad_param:
      return "CUDNN_STATUS_BAD_PARAM";
    case status::invalid_value:
      return "CUDNN_STATUS_INVALID_VALUE";
    case status::not_supported:
      return "CUDNN_STATUS_NOT_SUPPORTED";
    case status::arch_mismatch:
      return "CUDNN_STATUS_ARCH_MISMATCH";
    case status::runtime_prerequisite_missing:
      return "CUDNN_STATUS_RUNTIME_PREREQUISITE_MISSING";
    case status::internal_error:
      return "CUDNN_STATUS_INTERNAL_ERROR";
    case status::alloc_failed:
      return "CUDNN_STATUS_ALLOC_FAILED";
    case status::mapping_error:
      return "CUDNN_STATUS_MAPPING_ERROR";
    case status::execution_failed:
      return "CUDNN_STATUS_EXECUTION_FAILED";
    }
  return "CUDNN_UNKNOWN_STATUS";
}

// cuDNN 7's choice of one algorithm: the best of the list that fits the memory allowed.
namespace detail {
template <class Result, class Algorithm, class List, class Measure, class... Problem>
status choose(List list, Measure measure, preference wish, size_t limit, Algorithm* chosen,
              Problem... problem) {
  Result results[Algorithm::count];
  int found = 0;
  if (status failed =
          chosen ? list(problem..., Algorithm::count, &found, results) : status::bad_param)
    return failed;
  limit = wish == preference::no_workspace ? 0 : wish == preference::fastest ? SIZE_MAX : limit;
  for (int i = 0; i < found; ++i)
    if (size_t bytes;
        !results[i].status && !measure(problem..., results[i].algo, &bytes) && bytes <= limit)
      return *chosen = results[i].algo, status::success;
  return status::not_supported;
}
} // namespace detail

inline status choose_forward_algorithm(handle h, tensor x, filter w, convolution desc, tensor y,
                                       preference wish, size_t limit, forward_algorithm* chosen) {
  return detail::choose<forward_result>(list_forward_algorithms, forward_workspace, wish, limit,
                                        chosen, h, x, w, desc, y);
}

inline status choose_data_algorithm(handle h, filter w, tensor dy, convolution desc, tensor dx,
                                    preference wish, size_t limit, data_algorithm* chosen) {
  return detail::choose<data_result>(list_data_algorithms, data_workspace, wish, limit, chosen, h,
                                     w, dy, desc, dx);
}

inline status choose_filter_algorithm(handle h, tensor x, tensor dy, convolution desc, filter dw,
                                      preference wish, size_t limit, filter_algorithm* chosen) {
  return detail::choose<filter_result>(list_filter_algorithms, filter_workspace, wish, limit,
                                       chosen, h, x, dy, desc, dw);
}

} // namespace cuport::dnn
