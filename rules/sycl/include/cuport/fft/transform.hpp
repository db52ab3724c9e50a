// Runs a plan. Neither direction is scaled.
#pragma once

#include <cuport/backend/onemath_dft.hpp>
#include <cuport/fft/plan.hpp>
#include <cuport/library/math_call.hpp>

namespace cuport::fft {

namespace detail {

using namespace cuport::detail;
namespace dft = onemath::dft;

// The strides, after a leading offset of 0, and the distance between transforms. `row` is the
// length of the last dimension in the usual layout.
inline std::pair<sizes, std::int64_t> spacing(const layout& l, sizes lengths, std::int64_t row) {
  lengths.back() = row;
  const sizes& extents = l.extents.empty() ? lengths : l.extents;
  sizes strides(extents.size() + 1);
  std::int64_t step = l.stride;
  for (size_t i = extents.size(); i > 0; step *= extents[--i])
    strides[i] = step;
  return {strides, l.extents.empty() ? step : l.distance};
}

template <class Descriptor>
Descriptor& prepare(plan_state& p, sycl::queue& queue, bool real, bool forward, bool in_place) {
  for (auto& r : p.ready)
    if (r.queue == queue && r.forward == forward && r.in_place == in_place)
      return *static_cast<Descriptor*>(r.descriptor.get());
  std::int64_t n = p.lengths.back(), kept = real ? n / 2 + 1 : n;
  auto signal = spacing(forward ? p.in : p.out, p.lengths, real && in_place ? 2 * kept : n);
  auto spectrum = spacing(forward ? p.out : p.in, p.lengths, kept);
  auto made = std::make_shared<Descriptor>(p.lengths);
  using enum dft::config_param;
  made->set_value(PLACEMENT,
                  in_place ? dft::config_value::INPLACE : dft::config_value::NOT_INPLACE);
  made->set_value(FWD_STRIDES, backend::dft_strides(signal.first));
  made->set_value(BWD_STRIDES, backend::dft_strides(spectrum.first));
  if (p.batch > 1) {
    made->set_value(NUMBER_OF_TRANSFORMS, p.batch);
    made->set_value(FWD_DISTANCE, signal.second);
    made->set_value(BWD_DISTANCE, spectrum.second);
  }
  made->commit(queue);
  p.ready.push_back({queue, forward, in_place, made});
  return *made;
}

// The signal is real or complex; the spectrum is complex.
template <class Signal, class Spectrum>
void run(plan_state& p, sycl::queue& queue, Signal* signal, Spectrum* spectrum, bool forward) {
  constexpr bool real = !std::is_same_v<Signal, Spectrum>;
  using descriptor =
      dft::descriptor<sizeof(Spectrum) == 8 ? dft::precision::SINGLE : dft::precision::DOUBLE,
                      real ? dft::domain::REAL : dft::domain::COMPLEX>;
  bool in_place = static_cast<void*>(signal) == spectrum;
  auto& d = prepare<descriptor>(p, backend::in_turn(queue), real, forward, in_place);
  if (in_place)
    forward ? dft::compute_forward(d, signal) : dft::compute_backward(d, signal);
  else
    forward ? dft::compute_forward(d, signal, spectrum)
            : dft::compute_backward(d, spectrum, signal);
}

} // namespace detail

// A real transform has one direction only.
template <class In, class Out> status execute(plan p, In* in, Out* out, int direction) {
  using namespace detail;
  constexpr int single = !is_complex<In> ? type::r2c : !is_complex<Out> ? type::c2r : type::c2c;
  auto state = detail::find(p);
  if (!state || state->lengths.empty())
    return status::invalid_plan;
  if (!in || !out || (direction != forward && direction != inverse))
    return status::invalid_value;
  if ((state->type & 0x40) != (sizeof(real_t<In>) == 8) * 0x40 || (state->type & ~0x40) != single)
    return status::invalid_plan;
  auto work = [=](sycl::queue& queue) {
    if constexpr (single == type::r2c)
      detail::run(*state, queue, in, native(out), true);
    else if constexpr (single == type::c2r)
      detail::run(*state, queue, out, native(in), false);
    else if (direction == forward)
      detail::run(*state, queue, native(in), native(out), true);
    else
      detail::run(*state, queue, native(out), native(in), false);
  };
  auto portable = [&](auto...) {
    return detail::submit<status>(state, true, [&] { return work; });
  };
  if constexpr (single == type::c2c)
    return vendor::forward<family, "- - ExecC2C ExecZ2Z", In>(portable, state.get(), in, out,
                                                              direction);
  else
    return vendor::forward<family, "ExecR2C ExecD2Z ExecC2R ExecZ2D", In>(portable, state.get(), in,
                                                                          out);
}

#define CUPORT_TRANSFORM(name, In, Out)                                                            \
  inline status name(plan p, In* in, Out* out, int direction = forward) {                          \
    return execute(p, in, out, direction);                                                         \
  }
CUPORT_TRANSFORM(c2c, float2, float2)
CUPORT_TRANSFORM(r2c, float, float2)
CUPORT_TRANSFORM(c2r, float2, float)
CUPORT_TRANSFORM(z2z, double2, double2)
CUPORT_TRANSFORM(d2z, double, double2)
CUPORT_TRANSFORM(z2d, double2, double)
#undef CUPORT_TRANSFORM

// Takes the types from the plan.
inline status execute_any(plan p, void* in, void* out, int direction) {
  auto as = [&]<class In, class Out>(In, Out) {
    return fft::execute(p, static_cast<In*>(in), static_cast<Out*>(out),
                        std::is_same_v<In, Out> ? direction : forward);
  };
  auto state = detail::find(p);
  switch (state ? state->type : type{}) {
  case type::c2c:
    return as(float2(), float2());
  case type::r2c:
    return as(float(), float2());
  case type::c2r:
    return as(float2(), float());
  case type::z2z:
    return as(double2(), double2());
  case type::d2z:
    return as(double(), double2());
  case type::z2d:
    return as(double2(), double());
  }
  return status::invalid_plan;
}

} // namespace cuport::fft
