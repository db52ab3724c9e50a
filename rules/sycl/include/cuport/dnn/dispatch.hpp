// Sends each call to the library of the device. On NVIDIA it goes to cuDNN as it is.
#pragma once

#include <cuport/dnn/miopen.hpp>
#include <cuport/dnn/onednn.hpp>

#define CUPORT_DNN_FORWARD(kind, original, parameters, arguments)                                  \
  if (detail::on_nvidia()) {                                                                       \
    static auto* function = detail::cudnn.get<status parameters>(#original);                       \
    return detail::kind(function) arguments;                                                       \
  }

namespace cuport::dnn::detail {

inline const vendor::library cudnn{"cuDNN 9", "libcudnn.so.9",
                                   "the package libcudnn9-cuda-12 or libcudnn9-cuda-13"};

// All devices of a process are one vendor's.
inline bool on_nvidia() {
  static const bool is = vendor::maker_of() == vendor::maker::nvidia;
  return is;
}

inline std::unique_ptr<engine> open_engine(worker& w) {
  if (vendor::maker_of(w.on.get_device()) == vendor::maker::amd)
    return std::make_unique<miopen_engine>(w);
  return std::make_unique<onednn_engine>(w);
}

inline void check_cudnn(status result) {
  if (result != status::success)
    throw failure(result, "");
}

// Gives cuDNN's handle the stream. The first time in a stream may allocate, so it is done before a
// capture can begin.
inline void attach(handle h) {
  if (!on_nvidia())
    return;
  void* stream = vendor::native(h->stream);
  if (!h->native)
    check_cudnn(cudnn.call<status>("cudnnCreate", &h->native));
  if (std::exchange(h->native_stream, stream) != stream)
    check_cudnn(cudnn.call<status>("cudnnSetStream", h->native, stream));
}

inline void detach(handle h) {
  if (h->native && !cuport::detail::exiting)
    check_cudnn(cudnn.call<status>("cudnnDestroy", h->native));
}

// The kinds of routine: one without a handle, one that asks the handle, and one that queues work.
template <class Function> Function* describes(Function* function) { return function; }

template <class... A> auto asks(status (*function)(A...)) {
  return [=](A... arguments) {
    auto native = []<class T>(T argument) {
      if constexpr (std::is_same_v<T, handle>)
        return attach(&given(argument)), argument->native;
      else
        return argument;
    };
    return function(native(arguments)...);
  };
}

template <class... A> auto queues(status (*function)(A...)) {
  return [=](A... arguments) {
    handle h = &given(std::get<handle>(std::tuple(arguments...)));
    return vendor::run(h->stream, [&](void*) { return detail::asks(function)(arguments...); });
  };
}

} // namespace cuport::dnn::detail
